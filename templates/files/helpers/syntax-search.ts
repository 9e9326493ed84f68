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
import { nearest, scopeAround } from "./syntax-scopes.ts";
import type { ScopeSearch } from "./syntax-scopes.ts";
import { beginning, beginningOf, markOf, sieveOf } from "./syntax-sieve.ts";
import type { Beginnings } from "./syntax-sieve.ts";
import { filterOf, lastRuledOut, nextKeyword } from "./syntax-skip.ts";
import type { ScopeCondition, ScopeFilter } from "./syntax-skip.ts";
import { isAt, partnerOf, sourceOf } from "./syntax-source.ts";
import type { Searchable, Source, Span } from "./syntax-source.ts";
import { parsedAfter } from "./syntax-statement.ts";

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
  const words = wordsOf(rule.code);
  if (!words.every((word) => part.includes(word))) return;
  // A shell script often quotes other code, which is no reason to refuse the pattern.
  const isShell = languageOf(ext).family === "shell";
  if (isShell && !words.every((word) => read().code.includes(word))) return;
  const filters = filtersOf(rule, ext);
  let first = 0;
  for (const { keywords } of filters) {
    if (keywords) first = Math.max(first, nextKeyword(keywords, text, 0) - from);
  }

  const { mark, sieve, bracket } = readingOf(rule, ext);
  let attempt: Attempt | undefined;
  for (let index = part.indexOf(mark, first); index >= 0; index = part.indexOf(mark, index + 1)) {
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
    if (ruledOutTo < at) ruledOutTo = lastRuledOut(filters, source, at);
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

function filtersOf({ scopes }: Rule, ext: string): ScopeFilter[] {
  return scopes.map((condition) => filterOf(condition, languageOf(ext)));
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
      const isInScope = lastRuledOut(filtersOf(rule, source.ext), source, next.start) < 0;
      return isInScope && rule.sequels.every((further) => holds(further, sequel));
    });
  };
  return rules.some(follows) === isWanted;
}
