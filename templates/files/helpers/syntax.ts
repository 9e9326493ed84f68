// Finds code by a pattern with holes, and knows the loops, functions and classes around it.
// It needs code.ts and the files named syntax-*.ts, which `wa add syntax` copies with it.
import { codeOnly, lineIndex } from "./code.ts";
import { matchesAt } from "./syntax-match.ts";
import type { Found } from "./syntax-match.ts";
import { checkPattern, readTemplate, wordsOf } from "./syntax-pattern.ts";
import type { Condition, Template } from "./syntax-pattern.ts";
import { SCOPE_KINDS, scopeAround } from "./syntax-scopes.ts";
import type { Enclosure, Scope, ScopedLayout, ScopeKind } from "./syntax-scopes.ts";
import { boundOfLoop, loopStarts, pastLoopWords } from "./syntax-statement.ts";
import { isAt, languageOf, partnerOf } from "./syntax-tokens.ts";

export type { Match, Pattern, Scope, ScopeKind };

/** A write, read or delete event. */
export interface Searchable {
  text: string;
  file: { ext: string };
  written?: readonly { line: number }[];
}

/** A kind of scope, a description of which every given part must hold, or any one of a list. */
export type ScopeQuery =
  ScopeKind | { kind?: ScopeKind; head?: RegExp; attribute?: RegExp } | ScopeQuery[];

export interface InsideOptions {
  /** Scopes past which the search does not go. */
  stopAt?: ScopeQuery;
}

/**
 * Reads code with holes: `$NAME` for one expression, and `$$$` or `$$$NAME` for any run.
 * Call it at the top level, so that a mistake in the pattern stops the detector from loading.
 */
export function pattern(text: string): Pattern {
  const code = checkPattern(text);
  return new Pattern({ text, code, conditions: [], inside: [], notInside: [] });
}

interface Rule {
  text: string;
  /** `text` with its strings blanked. */
  code: string;
  conditions: Condition[];
  inside: { wanted: ScopeQuery; stopAt: ScopeQuery }[];
  notInside: ScopeQuery[];
  pointAt?: string;
}

/** Each method but `find` returns a narrower pattern, and leaves this one as it is. */
class Pattern {
  readonly #rule: Rule;

  constructor(rule: Rule) {
    this.#rule = rule;
  }

  /** Keeps the matches in which the text of the hole `name` matches `expression`. */
  where(name: string, expression: RegExp): Pattern {
    return this.#withCondition({ name, expression, mustMatch: true });
  }

  /** Keeps the matches in which the text of the hole `name` does not match `expression`. */
  whereNot(name: string, expression: RegExp): Pattern {
    return this.#withCondition({ name, expression, mustMatch: false });
  }

  /** Keeps the matches that such a scope holds. */
  inside(wanted: ScopeQuery, { stopAt = [] }: InsideOptions = {}): Pattern {
    checkQuery([wanted, stopAt]);
    return new Pattern({ ...this.#rule, inside: [...this.#rule.inside, { wanted, stopAt }] });
  }

  /** Keeps the matches that no such scope holds. */
  notInside(unwanted: ScopeQuery): Pattern {
    checkQuery(unwanted);
    return new Pattern({ ...this.#rule, notInside: [...this.#rule.notInside, unwanted] });
  }

  /** Gives a match for each piece of code that the hole `name` can stand for, and points there. */
  pointAt(name: string): Pattern {
    checkName(this.#rule.text, name);
    return new Pattern({ ...this.#rule, pointAt: name });
  }

  /** The matches that touch a written line, or all of them with `everywhere` or on a read. */
  *find(event: Searchable, { everywhere = false } = {}): Generator<Match, void> {
    const rule = this.#rule;
    const { text } = event;
    const written = everywhere ? undefined : event.written;
    if (written?.length === 0) return;
    for (const word of wordsOf(rule.code)) if (!text.includes(word)) return;

    const language = languageOf(event.file.ext);
    const needsLoop = language.isLikeC && rule.inside.some(({ wanted }) => wanted === "loop");
    const loops: Loops | undefined = needsLoop
      ? { starts: loopStarts(text), passed: 0, bound: -1 }
      : undefined;
    const from = loops ? loops.starts[0] : 0;
    if (from === undefined) return;

    const template = readTemplate({ text: rule.text, code: rule.code, language }, rule.conditions);
    const { mark, sieve, bracket } = template;
    const { pointAt } = rule;
    const inside = rule.inside.map(({ wanted, stopAt }) => searchFor(wanted, stopAt));
    const notInside = rule.notInside.length > 0 ? searchFor(rule.notInside, []) : undefined;
    const edit = written && smallEdit(written, text);
    let file: File | undefined;
    for (let at = text.indexOf(mark, from); at >= 0; at = text.indexOf(mark, at + 1)) {
      sieve.lastIndex = at;
      if (!sieve.test(text)) continue;
      file ??= fileOf(event);
      // A comment or a string has been blanked.
      if (file.code[at] !== text[at]) continue;
      let ruledOutTo = edit ? lastOutOfReach(edit, file, at) : -1;
      if (ruledOutTo < at && loops) ruledOutTo = lastBeforeLoop(loops, file, at);
      if (ruledOutTo < at) ruledOutTo = lastRuledOut(inside, notInside, file, at);
      if (ruledOutTo < at && bracket) ruledOutTo = lastBeforeUnclosed(file, bracket, at);
      if (ruledOutTo >= at) {
        at = ruledOutTo;
        continue;
      }
      const ways = matchesAt(file, template, at, pointAt ? FIRST_WAYS : 1);
      if (ways.length === 0) continue;
      for (const found of pointAt ? placesOf(ways, pointAt, file, template, at) : ways) {
        const match = new Match(file, found, at);
        if (!written || touchesWrittenLine(match, written)) yield match;
      }
    }
  }

  #withCondition(condition: Condition): Pattern {
    checkName(this.#rule.text, condition.name);
    return new Pattern({ ...this.#rule, conditions: [...this.#rule.conditions, condition] });
  }
}

function checkName(text: string, name: string): void {
  const holes: string[] = text.match(/\$[A-Z_][A-Z\d_]*/g) ?? [];
  if (holes.includes(`$${name}`)) return;
  const names = [...new Set(holes)].map((hole) => `"${hole.slice(1)}"`).join(", ");
  const advice = names ? `Its holes are: ${names}.` : "Give one a name, such as $NAME.";
  throw new Error(`The pattern \`${text}\` has no hole named "${name}". ${advice}`);
}

function checkQuery(query: ScopeQuery): void {
  if (Array.isArray(query)) return query.forEach(checkQuery);
  const kind = typeof query === "string" ? query : query.kind;
  if (kind === undefined || SCOPE_KINDS.includes(kind)) return;
  throw new Error(`"${kind}" is no kind of scope. The kinds are: ${SCOPE_KINDS.join(", ")}.`);
}

/** An edit that wrote few of a file's lines, so that most places need no closer look. */
interface SmallEdit {
  written: readonly { line: number }[];
  /** The end of the last line that was found to be within its reach. */
  inReachTo: number;
  shortStatement: RegExp;
}

const CHARACTERS_PER_WRITTEN_LINE = 400;
const LINES_IN_REACH = 50;
/** The start of a line that belongs to the statement above, whose indent is group 1. */
const GOES_ON = String.raw`\1[ \t]|[ \t]*(?:[)\]}.{\r\n]|(?:else|elif|catch|except|finally)\b)`;
/** The lines of a statement that is too short to reach an edit from outside its reach. */
const SHORT_STATEMENT = String.raw`([ \t]*)[^\s)\]}.][^\n]*\n(?:(?=${GOES_ON})[^\n]*\n){0,49}`;

function smallEdit(written: SmallEdit["written"], text: string): SmallEdit | undefined {
  if (written.length * CHARACTERS_PER_WRITTEN_LINE > text.length) return undefined;
  const shortStatement = new RegExp(`${SHORT_STATEMENT}(?!${GOES_ON})`, "y");
  return { written, inReachTo: -1, shortStatement };
}

/** The end of the statement on the line of `at`, if that is short and far from the edit, or -1. */
function lastOutOfReach(edit: SmallEdit, file: File, at: number): number {
  if (at <= edit.inReachTo) return -1;
  file.lineOf ??= lineIndex(file.text);
  const line = file.lineOf(at);
  const reach = { line: line - LINES_IN_REACH, endLine: line + LINES_IN_REACH };
  const lineStart = file.text.lastIndexOf("\n", at) + 1;
  const { written, shortStatement } = edit;
  if (!touchesWrittenLine(reach, written) && isAt(shortStatement, file.code, lineStart)) {
    return shortStatement.lastIndex - 1;
  }
  const lineEnd = file.text.indexOf("\n", at);
  edit.inReachTo = lineEnd < 0 ? file.text.length : lineEnd;
  return -1;
}

/** The next such bracket if it is never closed, since no match passes it. Otherwise -1. */
function lastBeforeUnclosed(file: File, bracket: string, at: number): number {
  const open = file.code.indexOf(bracket, at);
  if (open < 0) return file.code.length;
  return partnerOf(file, open) < 0 ? open : -1;
}

/** Where loops may start, how many of those were passed, and how far the passed ones may reach. */
interface Loops {
  starts: Int32Array;
  passed: number;
  bound: number;
}

/** How far from `at` on no loop can be, or -1. That is much quicker to tell than the scopes. */
function lastBeforeLoop(loops: Loops, file: File, at: number): number {
  while (loops.bound <= at) {
    const start = loops.starts[loops.passed] ?? file.code.length;
    if (start >= at) return Math.max(at, start - 1);
    // The `await` of `for await` is not in that loop.
    if (file.code[at] === "a" && pastLoopWords(file.code, start) > at) return at;
    loops.passed++;
    if (start >= loops.bound && file.code[start] !== " ") loops.bound = boundOfLoop(file, start);
  }
  return -1;
}

/** How far from `at` on the scopes allow no match, or -1 if they allow one at `at`. */
function lastRuledOut(
  inside: Search[],
  notInside: Search | undefined,
  file: File,
  at: number,
): number {
  if (inside.length === 0 && !notInside) return -1;
  const innermost = scopeAround(file, at);
  for (const search of inside) if (!nearest(innermost, search)) return lastOfWords(file.code, at);
  const unwanted = notInside && nearest(innermost, notInside);
  if (!unwanted) return -1;
  // One step passes a whole test module.
  const close = unwanted.open < 0 ? -1 : partnerOf(file, unwanted.open);
  return close > at ? close : lastOfWords(file.code, at);
}

const PLAIN_WORDS = /(?:(?!(?:do|else|while|lambda)\b)[\w$]+[. ]*){1,100}/y;

/** The last offset of the words from `at` on, among which no scope can start or end. */
function lastOfWords(code: string, at: number): number {
  return isAt(PLAIN_WORDS, code, at) ? PLAIN_WORDS.lastIndex - 1 : at;
}

/** More than a detector may yield, so that the search for the rest is seldom needed. */
const FIRST_WAYS = 32;

/** One way of matching for each place of the hole that the pattern points at. */
function* placesOf(
  firstWays: Found[],
  hole: string,
  file: File,
  template: Template,
  at: number,
): Generator<Found> {
  const given = new Set<number>();
  function* newPlaces(ways: Found[]): Generator<Found> {
    for (const { captures } of ways) {
      const { start, end } = captures.find(({ name }) => name === hole)!;
      if (!given.has(start)) yield { start, end, captures };
      given.add(start);
    }
  }
  yield* newPlaces(firstWays);
  if (firstWays.length === FIRST_WAYS) yield* newPlaces(matchesAt(file, template, at, Infinity));
}

const LONGEST_QUOTE = 300;

/** A place where a pattern matches. It can be yielded as a finding. */
class Match {
  readonly line: number;
  readonly endLine: number;
  /** As much of the first line of `text` as a finding may quote. */
  readonly match: string | undefined;
  readonly text: string;
  readonly #file: File;
  readonly #found: Found;
  readonly #anchor: number;

  constructor(file: File, found: Found, anchor: number) {
    this.#file = file;
    this.#found = found;
    this.#anchor = anchor;
    this.text = file.text.slice(found.start, found.end);
    const lineEnd = this.text.indexOf("\n");
    file.lineOf ??= lineIndex(file.text);
    this.line = file.lineOf(found.start);
    this.endLine = lineEnd < 0 ? this.line : file.lineOf(found.end - 1);
    const quoted = this.text.slice(0, Math.min(lineEnd >>> 0, LONGEST_QUOTE));
    // The cut may have split an emoji, and a hole may stand for nothing.
    this.match = quoted.replace(/[\uD800-\uDBFF]$/, "").trim() || undefined;
  }

  /** The text that `$NAME` or `$$$NAME` stands for. */
  capture(name: string): string {
    const capture = this.#found.captures.find((other) => other.name === name);
    if (!capture) throw new Error(`The pattern has no hole named "${name}".`);
    return this.#file.text.slice(capture.start, capture.end);
  }

  /** Everything that holds the match, from the inside out. */
  scopes(): Scope[] {
    const scopes: Scope[] = [];
    for (let scope = scopeAround(this.#file, this.#anchor); scope; scope = scope.outer()) {
      scopes.push({ kind: scope.kind, head: scope.head, attributes: scope.attributes });
    }
    return scopes;
  }

  /** The nearest such scope that holds the match. */
  inside(wanted: ScopeQuery, { stopAt = [] }: InsideOptions = {}): Scope | undefined {
    checkQuery([wanted, stopAt]);
    const scope = nearest(scopeAround(this.#file, this.#anchor), searchFor(wanted, stopAt));
    if (!scope) return undefined;
    return { kind: scope.kind, head: scope.head, attributes: scope.attributes };
  }
}

/** A search for the nearest scope that is wanted, unless one to stop at is as near or nearer. */
interface Search {
  wanted: ScopeQuery;
  stopAt: ScopeQuery;
  /** What it found from each scope that it has passed, so that deep nesting is climbed once. */
  answers: Map<Enclosure, Enclosure | null>;
}

function searchFor(wanted: ScopeQuery, stopAt: ScopeQuery): Search {
  return { wanted, stopAt, answers: new Map() };
}

/** No written code is nested as deeply, but text with unclosed brackets can be. */
const MOST_SCOPES = 200;

function nearest(innermost: Enclosure | undefined, search: Search): Enclosure | null {
  const passed: Enclosure[] = [];
  let answer: Enclosure | null = null;
  for (let scope = innermost; scope && passed.length < MOST_SCOPES; scope = scope.outer()) {
    const known = search.answers.get(scope);
    if (known !== undefined) {
      answer = known;
      break;
    }
    passed.push(scope);
    if (fits(scope, search.stopAt)) break;
    if (fits(scope, search.wanted)) {
      answer = scope;
      break;
    }
  }
  for (const scope of passed) search.answers.set(scope, answer);
  return answer;
}

function fits(scope: Enclosure, query: ScopeQuery): boolean {
  if (typeof query === "string") return scope.is(query);
  if (Array.isArray(query)) {
    for (let index = 0; index < query.length; index++) if (fits(scope, query[index]!)) return true;
    return false;
  }
  const { kind, head, attribute } = query;
  if (kind && !scope.is(kind)) return false;
  if (head && scope.head.search(head) < 0) return false;
  return !attribute || scope.attributes.some((text) => text.search(attribute) >= 0);
}

function touchesWrittenLine(
  { line, endLine }: { line: number; endLine: number },
  written: readonly { line: number }[],
): boolean {
  // Written lines are in order.
  let low = 0;
  let high = written.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (written[middle]!.line < line) low = middle + 1;
    else high = middle;
  }
  return low < written.length && written[low]!.line <= endLine;
}

/** What is known of a file. All patterns share it. */
interface File extends ScopedLayout {
  ext: string;
  lineOf?: (offset: number) => number;
}

let lastFile: File | undefined;

function fileOf({ text, file: { ext } }: Searchable): File {
  if (lastFile?.text !== text || lastFile.ext !== ext) {
    const code = codeOnly(text, ext, { blankJsxText: true });
    lastFile = { text, ext, code, language: languageOf(ext), scopes: new Map() };
  }
  return lastFile;
}
