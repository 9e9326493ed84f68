// A part of syntax.ts: says why a rule finds nothing on a line. No normal run comes here.
import { tokenAt } from "./syntax-layout.ts";
import { matchFrom } from "./syntax-match.ts";
import type { Miss } from "./syntax-match.ts";
import type { Part } from "./syntax-pattern.ts";
import { nearest, scopeAround, searchFor } from "./syntax-scopes.ts";
import type { ScopeQuery } from "./syntax-scopes.ts";
import { attemptOf, holds, isMet, readingOf, search } from "./syntax-search.ts";
import type { Hit, Rule } from "./syntax-search.ts";
import { startOfLine } from "./syntax-source.ts";
import type { Source, Span } from "./syntax-source.ts";
import type { Token } from "./syntax-tokens.ts";

/** A sentence, and how near the rule came to a finding. */
export interface Explanation {
  readonly sentence: string;
  readonly nearness: number;
}

const MATCHED = 1e9;
/** How many lines above the given one a match or a near miss may start. */
const LINES_ABOVE = 30;
/** How many tokens are tried as the start of a near miss. */
const MAX_STARTS = 300;

export function explain(rule: Rule, source: Source, line: number): Explanation {
  const lines = source.text.split("\n");
  const offsetOf = (number: number): number => {
    return lines.slice(0, Math.max(0, number - 1)).reduce((sum, text) => sum + text.length + 1, 0);
  };
  const own = { start: offsetOf(line), end: offsetOf(line + 1) };
  const from = offsetOf(line - LINES_ABOVE);
  const subject = `The pattern ${quoted(rule.text)}`;
  const hitOnLine = (tried: Rule): Hit | undefined => {
    const span = { start: from, end: source.text.length };
    for (const hit of search(tried, () => source, source, { span })) {
      if (hit.start < own.end && hit.end > own.start) return hit;
      if (source.lineOf(hit.anchor) > line + LINES_ABOVE) break;
    }
    return undefined;
  };
  const found = hitOnLine(rule);
  const hit = found ?? hitOnLine({ ...rule, conditions: [], scopes: [], sequels: [] });
  if (hit) {
    const but = found ? "" : `, but ${whyDropped(rule, hit)}`;
    const sentence = `${subject} matches ${shown(source, hit)}${but}.`;
    return { sentence, nearness: found ? Infinity : MATCHED };
  }
  const miss = nearestMiss(rule, source, from, own);
  if (miss) return { ...miss, sentence: `${subject} ${miss.sentence}.` };
  const { mark } = readingOf(rule, source.ext);
  const at = source.text.slice(0, own.end).indexOf(mark, own.start);
  const isBlanked = at >= 0 && source.code[at] === " ";
  const problem = isBlanked ? "is in a comment or a string" : "is not on this line";
  return { sentence: `${subject} needs ${quoted(mark)}, which ${problem}.`, nearness: +isBlanked };
}

/** The first thing that narrows the rule, and that a match of its bare pattern fails. */
function whyDropped(rule: Rule, hit: Hit): string {
  const { source, captures } = hit;
  for (const condition of rule.conditions) {
    const { name, test, isWanted } = condition;
    const capture = captures.find((other) => other.name === name)!;
    if (isMet(condition, source, capture)) continue;
    const call = `${isWanted ? "where" : "whereNot"}("${name}", ${textOf(test)})`;
    return `${call} drops it: $${name} is ${quoted(source.text.slice(capture.start, capture.end))}`;
  }
  const innermost = scopeAround(source, hit.anchor);
  for (const condition of rule.scopes) {
    const { wanted, stopAt, isWanted } = condition;
    const scope = nearest(innermost, condition);
    if ((scope !== null) === isWanted) continue;
    const call = `${isWanted ? "inside" : "notInside"}(${queryText(wanted)})`;
    const isStopped = nearest(innermost, searchFor(wanted));
    const cause = scope ?? (isStopped && nearest(innermost, searchFor(stopAt ?? [])));
    if (!cause) return `${call} drops it: no such scope is around it`;
    const place = `the ${cause.kind} ${quoted(cause.head)}`;
    return `${call} drops it: ${scope ? `it is in ${place}` : `the search stops at ${place}`}`;
  }
  const sequel = rule.sequels.find((one) => !holds(one, hit));
  if (!sequel) return "its conditions hold for no one way of matching";
  return `${sequel.isWanted ? "followedBy" : "notFollowedBy"}(${textOf(sequel.rules)}) drops it`;
}

/** The attempt on a line that gets furthest through the pattern. */
function nearestMiss(rule: Rule, source: Source, from: number, own: Span): Explanation | undefined {
  const attempt = attemptOf({ ...rule, conditions: [] }, source);
  const { parts, anchor } = attempt.template;
  const anchorStart = parts[anchor]!.token.start;
  let best: Explanation | undefined;
  for (const first of tokensIn(source, from, own.end)) {
    attempt.onMiss = (reason, part, token) => {
      const { start, end } = part.token;
      const reached = { other: start, differs: start, extra: end - 1, noWhole: end }[reason];
      const isOnLine = first.start >= own.start || token.start >= own.start;
      const nearness = 2 + reached + (first.start >= own.start ? 0.5 : 0);
      if (!isOnLine || reached <= anchorStart || nearness <= (best?.nearness ?? 0)) return;
      best = { sentence: missText(source, first, part, token, reason), nearness };
    };
    matchFrom(attempt, first, undefined, () => false);
  }
  return best;
}

function missText(source: Source, first: Token, part: Part, token: Token, reason: Miss): string {
  const before = { start: first.start, end: reason === "noWhole" ? token.end : token.start };
  const fits = `fits ${shown(source, before)}`;
  if (reason === "noWhole") {
    const role = first.role === "member" ? "a member of something else" : undefined;
    return `${fits}, but that is ${role ?? "a declaration, a type, or not a whole expression"}`;
  }
  const close = token.level.group && source.text[token.level.end];
  const end = close ? quoted(close) : "the end of the code";
  const found = token.kind === "end" ? end : quoted(source.text.slice(token.start, token.end));
  const place = placeOf(source, token.start);
  if (reason === "differs")
    return `${fits}, but $${part.name} is other code this time, at ${place}`;
  const expected = reason === "extra" ? end : quoted(part.token.text.replace("<>", "<"));
  return `${fits}, then expects ${expected} and finds ${found} at ${place}`;
}

/** The tokens that start between two offsets, at any depth. */
function tokensIn(source: Source, from: number, to: number): Token[] {
  const tokens: Token[] = [];
  const starts = [...source.code.slice(from, to).matchAll(/[\w$]+|\S/g)].slice(-MAX_STARTS);
  for (const { index } of starts) {
    const token = tokenAt(source, from + index);
    if (token?.start === from + index) tokens.push(token);
  }
  return tokens;
}

const LONGEST_QUOTE = 60;

function quoted(text: string): string {
  const line = text.trim().replace(/\s+/g, " ");
  const half = LONGEST_QUOTE / 2;
  const short = line.length > LONGEST_QUOTE ? `${line.slice(0, half)}…${line.slice(-half)}` : line;
  return `\`${short}\``;
}

function shown(source: Source, { start, end }: Span): string {
  return `${quoted(source.text.slice(start, end))} at ${placeOf(source, start)}`;
}

function placeOf(source: Source, at: number): string {
  return `${source.lineOf(at)}:${at - startOfLine(source.text, at) + 1}`;
}

function textOf(test: RegExp | Rule[]): string {
  return Array.isArray(test) ? test.map(({ text }) => quoted(text)).join(" or ") : String(test);
}

function queryText(query: ScopeQuery): string {
  if (typeof query === "string") return `"${query}"`;
  if (Array.isArray(query)) return `[${query.map(queryText).join(", ")}]`;
  const parts = Object.entries(query).map(([key, value]) => {
    return `${key}: ${typeof value === "string" ? `"${value}"` : value}`;
  });
  return `{ ${parts.join(", ")} }`;
}
