// A part of syntax.ts: goes through a file for the matches of a rule, which is a pattern with all
// that narrows it.
import { lastOutOfReach } from "./syntax-edit.ts";
import type { SmallEdit } from "./syntax-edit.ts";
import { languageOf } from "./syntax-languages.ts";
import { endOfIndentedBlock, MAX_LEVELS, tokenAt } from "./syntax-layout.ts";
import { matchAt, matchFrom } from "./syntax-match.ts";
import type { Attempt, Capture, Found } from "./syntax-match.ts";
import { readTemplate, wordsOf } from "./syntax-pattern.ts";
import type { Part, Template } from "./syntax-pattern.ts";
import { nearest, scopeAround, scopeOfLevel } from "./syntax-scopes.ts";
import type { ScopeQuery, ScopeSearch } from "./syntax-scopes.ts";
import { beginning, beginningOf, markOf, sieveOf } from "./syntax-sieve.ts";
import type { Beginnings } from "./syntax-sieve.ts";
import { isAt, partnerOf, sourceOf } from "./syntax-source.ts";
import type { Searchable, Source, Span } from "./syntax-source.ts";
import { parsedAfter } from "./syntax-statement.ts";
import type { Level } from "./syntax-tokens.ts";

export interface Rule {
  readonly text: string;
  /** `text` with its strings blanked. */
  readonly code: string;
  readonly conditions: Condition[];
  readonly scopes: ScopeCondition[];
  readonly sequels: Sequel[];
  readonly pointAt?: string;
}

/** What the text of a hole must match or hold, or must not. */
export interface Condition {
  readonly name: string;
  readonly test: RegExp | Rule[];
  readonly isWanted: boolean;
}

export interface ScopeCondition extends ScopeSearch {
  readonly isWanted: boolean;
}

/** What must follow a match, or must not: at once, or else anywhere later in a scope. */
export interface Sequel {
  readonly rules: Rule[];
  readonly within: ScopeSearch | undefined;
  readonly isWanted: boolean;
}

/** A match, with the place at which its scopes are taken. */
export interface Hit extends Found {
  readonly source: Source;
  readonly anchor: number;
}

export interface SearchOptions {
  /** The part of the file that a match must lie in. */
  span?: Span;
  edit?: SmallEdit | undefined;
  /** What the holes of these names must repeat. */
  captures?: Capture[];
}

let lastSource: Source | undefined;

/** All patterns of a detector share what is known of a file. */
export function sharedSource(event: Searchable): Source {
  const { text, file } = event;
  if (lastSource?.text !== text || lastSource.ext !== file.ext) lastSource = sourceOf(event);
  return lastSource;
}

/** A rule as one language reads it. */
interface Reading {
  readonly template: Template;
  readonly mark: string;
  readonly sieve: RegExp;
  /** The opening bracket of the first group from the anchor on. */
  readonly bracket: string | undefined;
  readonly beginnings: Beginnings;
  readonly sought: Map<Part, RegExp | undefined>;
}

const readings = new WeakMap<Rule, Map<string, Reading>>();

export function readingOf(rule: Rule, ext: string): Reading {
  const byExtension = readings.get(rule) ?? new Map<string, Reading>();
  let reading = byExtension.get(ext);
  if (reading) return reading;
  const template = readTemplate(rule.text, ext);
  const beginnings: Beginnings = new Map();
  for (const { name, test, isWanted } of rule.conditions) {
    const start = isWanted && !Array.isArray(test) && beginningOf(test);
    if (start) beginnings.set(name, start);
  }
  const sieve = sieveOf(template, beginnings);
  const texts = template.parts.slice(template.anchor).map(({ token }) => token.text);
  const bracket = texts.find((text) => /^[([{]$/.test(text));
  reading = { template, mark: markOf(template), sieve, bracket, beginnings, sought: new Map() };
  readings.set(rule, byExtension.set(ext, reading));
  return reading;
}

export function attemptOf(rule: Rule, source: Source, captures: Capture[] = []): Attempt {
  const { template, beginnings, sought } = readingOf(rule, source.ext);
  return {
    source,
    template,
    captures: captures.slice(),
    allows(capture) {
      // This runs for every near miss, and an iterator costs more than the test.
      for (let index = 0; index < rule.conditions.length; index++) {
        const condition = rule.conditions[index]!;
        if (condition.name === capture.name && !isMet(condition, source, capture)) return false;
      }
      return true;
    },
    soughtAfter(run, parts) {
      if (!sought.has(run)) {
        const item = parts.slice(parts.indexOf(run) + 2);
        const rest = item[0]?.kind === "hole" ? item.slice(1) : item;
        const isKnown = rest[0]?.kind === "literal" && !/^[,;]$/.test(rest[0].token.text);
        sought.set(run, isKnown ? new RegExp(beginning(rest, beginnings)) : undefined);
      }
      return sought.get(run);
    },
  };
}

export function isMet({ test, isWanted }: Condition, source: Source, span: Span): boolean {
  const holds = Array.isArray(test)
    ? test.some((rule) => !search(rule, () => source, source, { span }).next().done)
    : source.text.slice(span.start, span.end).search(test) >= 0;
  return holds === isWanted;
}

/** The matches of a rule, by their anchors. `read` is called only if there may be one. */
export function* search(
  rule: Rule,
  read: () => Source,
  { text, ext }: Pick<Source, "text" | "ext">,
  { span, edit, captures }: SearchOptions,
): Generator<Hit, void> {
  const from = span?.start ?? 0;
  const part = span ? text.slice(from, span.end) : text;
  // A shell script often quotes other code, which is no reason to refuse the pattern.
  const isShell = languageOf(ext).family === "shell";
  for (const word of wordsOf(rule.code)) {
    if (!(isShell ? read().code : part).includes(word)) return;
  }
  const keywords = rule.scopes.map((scope) => keywordsOf(scope, ext));
  for (const words of keywords) if (words && !words.test(text)) return;

  const { mark, sieve, bracket } = readingOf(rule, ext);
  let attempt: Attempt | undefined;
  for (let index = part.indexOf(mark); index >= 0; index = part.indexOf(mark, index + 1)) {
    const at = from + index;
    if (!isAt(sieve, text, at)) continue;
    attempt ??= attemptOf(rule, read(), captures);
    const source = attempt.source;
    // A comment or a string has been blanked.
    if (source.code[at] === " ") continue;
    const level = source.recent?.level;
    if (level && level.depth >= MAX_LEVELS && level.start <= at && at < level.end) {
      index = level.end - from;
      continue;
    }
    let ruledOutTo = edit ? lastOutOfReach(edit, source, at) : -1;
    if (ruledOutTo < at) ruledOutTo = lastRuledOut(rule, keywords, source, at);
    if (ruledOutTo < at && bracket) ruledOutTo = lastBeforeUnclosed(source, bracket, at);
    if (ruledOutTo >= at) {
      index = ruledOutTo - from;
      continue;
    }
    for (const found of waysAt(rule, attempt, at)) {
      if (!span || (span.start <= found.start && found.end <= span.end)) yield found;
    }
  }
}

/** The next such bracket if it is never closed, since no match passes it. Otherwise -1. */
function lastBeforeUnclosed(source: Source, bracket: string, at: number): number {
  const open = source.code.indexOf(bracket, at);
  if (open < 0) return source.code.length;
  return partnerOf(source, open) < 0 ? open : -1;
}

/** More than a detector may yield, so that the search for the rest is seldom needed. */
const FIRST_WAYS = 32;

/** The first way of matching at an anchor, or one for each place of the hole that is pointed at. */
function* waysAt(rule: Rule, attempt: Attempt, at: number): Generator<Hit, void> {
  const { source } = attempt;
  const anchor = tokenAt(source, at);
  if (anchor?.start !== at) return;
  const given = new Set<number>();
  for (const most of rule.pointAt ? [FIRST_WAYS, Infinity] : [1]) {
    const hits: Hit[] = [];
    matchAt(attempt, anchor, (found) => {
      const { start, end } = found.captures.find(({ name }) => name === rule.pointAt) ?? found;
      const hit = { ...found, source, anchor: at };
      if (given.has(start) || !rule.sequels.every((sequel) => holds(sequel, hit))) return false;
      given.add(start);
      return hits.push({ ...hit, start, end }) >= most;
    });
    yield* hits;
    if (hits.length < most) return;
  }
}

export function holds({ rules, within, isWanted }: Sequel, hit: Hit): boolean {
  const { source, captures, last } = hit;
  const follows = (rule: Rule): boolean => {
    if (within) {
      const scope = nearest(scopeAround(source, hit.anchor), within);
      const blockEnd = scope?.opener && endOfIndentedBlock(source, scope.opener);
      const span = { start: last.end, end: blockEnd ?? scope?.end ?? source.text.length };
      return !search(rule, () => source, source, { span, captures }).next().done;
    }
    let next = parsedAfter(last);
    if (next.text === ";") next = parsedAfter(next);
    if (next.kind === "end") return false;
    return matchFrom(attemptOf(rule, source, captures), next, undefined, (found) => {
      const sequel = { ...found, source, anchor: next.start };
      const isInScope = lastRuledOut(rule, [], source, next.start) < 0;
      return isInScope && rule.sequels.every((further) => holds(further, sequel));
    });
  };
  return rules.some(follows) === isWanted;
}

/** The forms of statement that make each kind of scope, where only keywords do. */
const FORMS_OF_KIND: Record<string, string[]> = {
  loop: ["for", "while", "do"],
  module: ["module"],
};

/** Finds the keywords that start a wanted scope, if all such scopes have one before them. */
type Keywords = RegExp | undefined;

function keywordsOf({ wanted, isWanted }: ScopeCondition, ext: string): Keywords {
  const formsOf = (query: ScopeQuery): (string | undefined)[] => {
    if (Array.isArray(query)) return query.flatMap(formsOf);
    return FORMS_OF_KIND[(typeof query === "string" ? query : query.kind) ?? ""] ?? [undefined];
  };
  const forms = formsOf(wanted);
  const language = languageOf(ext);
  // The `for` of a comprehension comes after what it repeats.
  if (!isWanted || forms.includes(undefined) || language.has.indentation) return undefined;
  const words = [...language.forms].filter(([, form]) => forms.includes(form));
  return new RegExp(String.raw`\b(?:${words.map(([word]) => word).join("|")})\b`);
}

/** How far from `at` on the scopes allow no match, or -1 if they allow one at `at`. */
function lastRuledOut({ scopes }: Rule, keywords: Keywords[], source: Source, at: number): number {
  if (scopes.length === 0) return -1;
  let last = -1;
  // Brackets can often be ruled out as a whole, such as those of a test module.
  const token = tokenAt(source, at, (level) => {
    for (let index = 0; index < scopes.length && last < 0; index++) {
      last = lastRuledOutIn(level, scopes[index]!, keywords[index], at);
    }
    return last < 0;
  });
  if (!token) return Math.max(at, last);

  const innermost = scopeAround(source, at);
  for (let index = 0; index < scopes.length; index++) {
    const condition = scopes[index]!;
    const scope = nearest(innermost, condition);
    if ((scope !== null) === condition.isWanted) continue;
    if (scope) return Math.max(at, scope.end - 1);
    const words = keywords[index];
    if (!words || token.statement!.bodies.length > 0) return at;
    return nextOf(words, source.code, at + 1, token.level.end) - 1;
  }
  return -1;
}

/** As `lastRuledOut`, as far as that shows before the brackets around `at` are read. */
function lastRuledOutIn(
  level: Level,
  condition: ScopeCondition,
  words: Keywords,
  at: number,
): number {
  if (!condition.isWanted) {
    const unwanted = nearest(scopeOfLevel(level, at), condition);
    return unwanted ? unwanted.end - 1 : -1;
  }
  // Brackets in a body are most likely in a wanted scope.
  if (!words || (level.group!.statement!.bodies[0]?.start ?? Infinity) <= at) return -1;
  const scope = scopeOfLevel(level, at);
  if (nearest(scope, condition)) return -1;
  // A wanted scope can only start inside, at one of its keywords.
  const next = nextOf(words, level.source.code, level.start, level.end);
  return next > at ? Math.min(next, scope?.end ?? next) - 1 : -1;
}

const MAX_SKIP = 4000;

/** The offset of the next keyword before `to`, or one up to which there is none. */
function nextOf(words: RegExp, code: string, from: number, to: number): number {
  const piece = code.slice(from, Math.min(to, from + MAX_SKIP));
  const index = piece.search(words);
  // The piece may end inside a keyword.
  return from + (index >= 0 ? index : piece.length - (piece.length === MAX_SKIP ? 20 : 0));
}
