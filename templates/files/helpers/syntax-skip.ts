// A part of syntax.ts: tells how much of a file the scopes of a rule rule out, so that the search
// can pass over it unread. Whether a place is in a scope is decided by syntax-scopes.ts alone.
import type { Language } from "./syntax-languages.ts";
import { tokenAt } from "./syntax-layout.ts";
import { nearest, scopeAround, scopeOfLevel } from "./syntax-scopes.ts";
import type { ScopeQuery, ScopeSearch } from "./syntax-scopes.ts";
import { isAt, partnerOf } from "./syntax-source.ts";
import type { Source } from "./syntax-source.ts";
import type { Level } from "./syntax-tokens.ts";

export interface ScopeCondition extends ScopeSearch {
  readonly isWanted: boolean;
}

/** A condition during one search through a file. */
export interface ScopeFilter {
  readonly condition: ScopeCondition;
  /** Finds the keywords of the wanted scopes, if each such scope comes after one. */
  readonly keywords: RegExp | undefined;
  /** No scope of a keyword that has been passed reaches beyond this offset. */
  reach: number;
}

/** The forms of statement that make each kind of scope, where only keywords do. */
const FORMS_OF_KIND: Record<string, string[]> = {
  loop: ["for", "while", "do"],
  module: ["module"],
};

function formsOf(query: ScopeQuery): (string | undefined)[] {
  if (Array.isArray(query)) return query.flatMap(formsOf);
  return FORMS_OF_KIND[(typeof query === "string" ? query : query.kind) ?? ""] ?? [undefined];
}

export function filterOf(condition: ScopeCondition, { forms, has }: Language): ScopeFilter {
  const wanted = formsOf(condition.wanted);
  // The `for` of a comprehension comes after what it repeats.
  const isKnown = condition.isWanted && !wanted.includes(undefined) && !has.indentation;
  // A language may have no such keyword, and then nothing is found.
  const words = ["(?!)"];
  for (const [word, form] of isKnown ? forms : []) {
    // With its bracket, a keyword is seldom found in a comment.
    const hasBracket = !has.bareHeads && (form === "for" || form === "while");
    if (wanted.includes(form)) words.push(hasBracket ? `${word}(?=\\s*[(/]|\\s+await)` : word);
  }
  const keywords = isKnown ? new RegExp(`\\b(?:${words.join("|")})\\b`, "g") : undefined;
  return { condition, keywords, reach: 0 };
}

/** The offset of the first keyword from `from` on, or the end of the text. */
export function nextKeyword(keywords: RegExp, text: string, from: number): number {
  keywords.lastIndex = from;
  return keywords.exec(text)?.index ?? text.length;
}

/** How far from `at` on the scopes allow no match, or -1 if they allow one at `at`. */
export function lastRuledOut(filters: ScopeFilter[], source: Source, at: number): number {
  if (filters.length === 0) return -1;
  let last = -1;
  for (let index = 0; index < filters.length; index++) {
    if (!filters[index]!.keywords) continue;
    last = lastOutOfKeywords(filters[index]!, source, at);
    if (last >= 0) return last;
  }
  // Brackets can often be ruled out as a whole, such as those of a test module.
  const token = tokenAt(source, at, (level) => {
    for (let index = 0; index < filters.length && last < 0; index++) {
      last = lastRuledOutIn(level, filters[index]!, at);
    }
    return last < 0;
  });
  if (!token) return Math.max(at, last);

  const innermost = scopeAround(source, at);
  for (let index = 0; index < filters.length; index++) {
    const condition = filters[index]!.condition;
    const scope = nearest(innermost, condition);
    if ((scope !== null) !== condition.isWanted) return Math.max(at, (scope?.end ?? 0) - 1);
  }
  return -1;
}

/** Just before the next keyword, if the statements of all earlier ones end before `at`. Else -1. */
function lastOutOfKeywords(filter: ScopeFilter, source: Source, at: number): number {
  while (filter.reach <= at) {
    const start = nextKeyword(filter.keywords!, source.code, filter.reach);
    if (start > at) return start - 1;
    filter.reach = boundOfStatement(source, start);
  }
  return -1;
}

/** After so many, the statement is taken to have no bound. */
const MAX_BRACKETS = 50;
const TO_BRACKET = /[^()[\]{}]*/y;
const NEXT_STATEMENT = /[ \t\r]*\n\s*(?!(?:else|catch|finally|on|as)\b)[\w}@#]/y;

/** An offset that the statement at `start` does not pass: a `}` with a new statement after it. */
function boundOfStatement(source: Source, start: number): number {
  const { code } = source;
  for (let at = start, count = 0; count < MAX_BRACKETS && isAt(TO_BRACKET, code, at); count++) {
    const bracket = TO_BRACKET.lastIndex;
    if (!"([{".includes(code[bracket] ?? ")")) return bracket;
    at = partnerOf(source, bracket) + 1;
    if (at === 0) break;
    if (code[bracket] === "{" && isAt(NEXT_STATEMENT, code, at)) return at;
  }
  return code.length;
}

/** The keyword may be at the place itself, and its bracket a little later. */
const NEAR = 100;

/** As `lastRuledOut`, as far as that shows before the brackets around `at` are read. */
function lastRuledOutIn(level: Level, { condition, keywords }: ScopeFilter, at: number): number {
  if (!condition.isWanted) {
    const unwanted = nearest(scopeOfLevel(level, at), condition);
    return unwanted ? unwanted.end - 1 : -1;
  }
  // Brackets in a body are most likely in a wanted scope.
  if (!keywords || (level.group!.statement!.bodies[0]?.start ?? Infinity) <= at) return -1;
  if (nearest(scopeOfLevel(level, at), condition)) return -1;
  // A wanted scope can only start inside, at one of its keywords.
  const before = level.source.code.slice(level.start, Math.min(level.end, at + NEAR));
  return before.search(keywords) < 0 ? at : -1;
}
