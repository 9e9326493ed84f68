// A part of syntax.ts: tries a pattern at one place, from its anchor outwards.
import { endOfIndentedBlock } from "./syntax-layout.ts";
import type { Layout } from "./syntax-layout.ts";
import { isLiteral, powerOf } from "./syntax-pattern.ts";
import type { Condition, Group, Hole, Literal, Part, Run, Template } from "./syntax-pattern.ts";
import { areJoined, beforeGap, expressionEnds, hasLineEndBetween } from "./syntax-tokens.ts";
import { isAt, isMember, isSuffix, MEMBER, pastGap, pastWord } from "./syntax-tokens.ts";
import { squeezed, tokenAt } from "./syntax-tokens.ts";
import type { Direction, Source, Span, Token } from "./syntax-tokens.ts";

export interface Capture extends Span {
  name: string;
}

export interface Found extends Span {
  captures: Capture[];
}

interface Attempt {
  source: Layout;
  conditions: Condition[];
  captures: Capture[];
}

/** Parts that are matched one after the other: those of a group, or one side of the anchor. */
interface Row {
  attempt: Attempt;
  parts: Part[];
  direction: Direction;
  limit: number;
  /** The opening bracket of the group, or nothing at the top of the pattern. */
  bracket: string;
  /** Matches whatever is left of the pattern, once the row has ended at an offset. */
  finish(at: number): boolean;
}

/** The first `most` ways in which the pattern matches with its anchor here. */
export function matchesAt(source: Layout, template: Template, at: number, most: number): Found[] {
  const { parts, anchor, conditions } = template;
  const attempt: Attempt = { source, conditions, captures: [] };
  const ways: Found[] = [];
  let end = at;
  const finish = (start: number): boolean => {
    const found = { start: pastGap(source.code, start), end, captures: attempt.captures.slice() };
    if (!standsAlone(source, parts, found)) return false;
    ways.push(found);
    return ways.length >= most;
  };
  const before: Row = { attempt, parts, direction: "backwards", limit: 0, bracket: "", finish };
  const after: Row = {
    attempt,
    parts,
    direction: "forwards",
    limit: source.code.length,
    bracket: "",
    finish(rowEnd) {
      end = rowEnd;
      return matchRow(before, anchor - 1, at);
    },
  };
  if (!isInsideToken(source, template.mark, at)) matchRow(after, anchor, at);
  return ways;
}

/** Whether the anchor is only the end of a longer token, as `=` is of `<=`. */
function isInsideToken(source: Source, mark: string, at: number): boolean {
  const isWord = /^[\w$]/.test(mark);
  if (isWord) return isAt(/(?<=[\u00aa-\u1fff\u2070-\ufefe#])/y, source.code, at);
  if (!isAt(/(?<=[-=!<>+*/%&|^:?.])[-=<>+*/&|:?.]/y, source.code, at)) return false;
  return tokenAt(source, at + mark.length, "backwards")?.start !== at;
}

function matchRow(row: Row, index: number, at: number): boolean {
  const part = row.parts[index];
  if (!part) return row.finish(at);
  if (part.kind === "hole") return matchHole(row, index, at, part);
  if (part.kind === "run") return matchRun(row, index, at, part);

  const forwards = row.direction === "forwards";
  const next = forwards ? index + 1 : index - 1;
  if (forwards && part.kind === "literal" && part.token.kind === "word") {
    const end = pastWord(row.attempt.source.code, at, part.token.text);
    return end >= 0 && matchRow(row, next, end);
  }
  const token = tokenIn(row, at);
  if (!token) {
    // `f(a, $$$)` matches `f(a)`.
    const isBeforeRun = isLiteral(part, ",") && row.parts[next]?.kind === "run";
    return isBeforeRun && matchRow(row, next, at);
  }
  const past = forwards ? token.end : token.start;
  if (part.kind === "string") {
    const contents = { name: part.name, start: token.start + 1, end: token.end - 1 };
    return token.kind === "string" && token.text[0] !== "/" && matchWith(contents, row, next, past);
  }
  if (token.text !== part.token.text || token.kind !== part.token.kind) return false;
  if (part.kind === "literal") return matchRow(row, next, past);
  return matchGroup(row.attempt, part, token, () => matchRow(row, next, past));
}

function tokenIn(row: Row, at: number): Token | undefined {
  const token = tokenAt(row.attempt.source, at, row.direction);
  return row.direction === "forwards" && token && token.end > row.limit ? undefined : token;
}

function matchGroup(attempt: Attempt, group: Group, token: Token, goOn: () => boolean): boolean {
  const limit = token.end - 1;
  const finish = (at: number): boolean => {
    if (at === limit) return goOn();
    const ending = /\s*(?:[,;]\s*)?/y;
    return isAt(ending, attempt.source.code, at) && ending.lastIndex >= limit && goOn();
  };
  const { parts } = group;
  const inner: Row = { attempt, parts, direction: "forwards", limit, bracket: token.text, finish };
  return matchRow(inner, 0, token.start + 1);
}

function matchHole(row: Row, index: number, at: number, { name, power }: Hole): boolean {
  const { attempt, direction, limit, bracket } = row;
  const next = direction === "forwards" ? index + 1 : index - 1;
  const spansLines = bracket !== "" && bracket !== "{";
  const ends = expressionEnds(attempt.source, at, { direction, limit, spansLines, power });
  // A hole at the edge of the pattern or before a comma takes all that it can.
  const following = row.parts[next];
  const takesAll = !following || isLiteral(following, ",");
  const wanted = !takesAll && next > index && "token" in following ? following.token.text : "";
  const { source } = attempt;
  for (const end of takesAll ? ends.slice(-1) : ends) {
    if (wanted && !source.text.startsWith(wanted, pastGap(source.code, end))) continue;
    if (matchWith(captureOf(source, name, at, end), row, next, end)) return true;
  }
  return false;
}

function matchRun(row: Row, index: number, at: number, { name, sought }: Run): boolean {
  const { attempt, parts, direction, bracket } = row;
  const { source } = attempt;
  const forwards = direction === "forwards";
  const step = forwards ? 1 : -1;
  const following = parts[index + step];
  const endAt = (end: number, next = index + step): boolean => {
    return matchWith(captureOf(source, name, at, end), row, next, end);
  };
  if (!following && bracket) return endAt(row.limit);
  if (!bracket && forwards && source.language.name === "py" && isLiteral(parts[index - 1], ":")) {
    return endAt(endOfIndentedBlock(source, at));
  }
  if (bracket && sought) return matchItems(row, index, at, sought, endAt);
  // `f($$$, a)` matches `f(a)`.
  if (isLiteral(following, ",") && endAt(at, index + 2 * step)) return true;

  const wanted = following && "token" in following ? following.token.text : undefined;
  let end = at;
  let last: Token | undefined;
  for (let token = tokenIn(row, at); token; token = tokenIn(row, end)) {
    // A run does not end in the middle of `a.b`.
    const mayEnd = following && !(last?.role === "infix" && last.power === MEMBER);
    if (mayEnd && (wanted === undefined || wanted === token.text) && endAt(end)) return true;
    if (!bracket && (token.text === ";" || (last && startsStatement(source, last, token)))) break;
    end = forwards ? token.end : token.start;
    last = token;
  }
  return endAt(end);
}

/** Ends the run at `index` before each item of a list that may have what it seeks. */
function matchItems(
  row: Row,
  index: number,
  from: number,
  sought: RegExp,
  endAt: (end: number, next?: number) => boolean,
): boolean {
  const { text, code } = row.attempt.source;
  let itemStart = from;
  for (let searchFrom = from; ; ) {
    const distance = text.slice(searchFrom, row.limit + 1).search(sought);
    if (distance < 0) return false;
    const soughtAt = searchFrom + distance;
    itemStart += lengthOfPlainItems(code.slice(itemStart, soughtAt));
    if (isFalseLead(row, index + 2, itemStart, soughtAt)) {
      searchFrom = soughtAt + 1;
      continue;
    }
    do {
      // `f($$$, a)` matches `f(a)`.
      if (itemStart === from ? endAt(from, index + 2) : endAt(itemStart - 1)) return true;
      let token = tokenIn(row, itemStart);
      while (token && token.text !== ",") token = tokenIn(row, token.end);
      if (!token) return false;
      itemStart = token.end;
    } while (itemStart <= soughtAt);
    searchFrom = itemStart;
  }
}

const LONGEST_PLAIN_ITEM = 200;
/** An item of a list, unless it may hold a comma, as `A<B, C>` and a lambda do. */
const PLAIN_ITEM =
  String.raw`(?:(?!lambda)[^,()[\]{}<|]|\([^()]*\)|\[[^[\]]*\]|\{[^{}]*\})` +
  `{0,${LONGEST_PLAIN_ITEM}}`;
const PLAIN_ITEMS = new RegExp(`(?:${PLAIN_ITEM},){0,50}`, "y");
const REST_OF_PLAIN_ITEM = new RegExp(String.raw`${PLAIN_ITEM}(?=[,)\]}])`, "y");
const AFTER_OPEN_BRACKET = /(?<=\([^()]*|\[[^[\]]*|\{[^{}]*)/y;
const INNER_BRACKETS = /\([^()]*\)|\[[^[\]]*\]/g;

/**
 * Whether what was found plainly starts no match: it lies in inner brackets, or a hole beside it
 * may not stand for what is there. `index` is that of the item's first part.
 */
function isFalseLead(row: Row, index: number, itemStart: number, soughtAt: number): boolean {
  const { attempt, parts } = row;
  const { source } = attempt;
  if (soughtAt - itemStart > LONGEST_PLAIN_ITEM) return false;
  const before = source.code.slice(itemStart, soughtAt);
  if (isAt(AFTER_OPEN_BRACKET, before, before.length)) return true;
  if (before.includes(",") && before.replace(INNER_BRACKETS, "").includes(",")) return false;

  const key = parts[index]!;
  if (key.kind !== "hole") return false;
  if (!meetsConditions(attempt, captureOf(source, key.name, itemStart, soughtAt))) return true;

  const value = parts[index + 2];
  if (value?.kind !== "hole" || !isLiteral(parts[index + 3], ",")) return false;
  const valueStart = soughtAt + (parts[index + 1] as Literal).token.text.length;
  if (!isAt(REST_OF_PLAIN_ITEM, source.code, valueStart)) return false;
  const valueEnd = REST_OF_PLAIN_ITEM.lastIndex;
  return !meetsConditions(attempt, captureOf(source, value.name, valueStart, valueEnd));
}

function lengthOfPlainItems(code: string): number {
  if (!code.includes(",")) return 0;
  let length = 0;
  while (isAt(PLAIN_ITEMS, code, length) && PLAIN_ITEMS.lastIndex > length) {
    length = PLAIN_ITEMS.lastIndex;
  }
  return length;
}

function startsStatement(source: Source, one: Token, other: Token): boolean {
  const left = one.start < other.start ? one : other;
  const right = left === one ? other : one;
  const goesOn = left.text === "," || areJoined(source, left, right);
  return !goesOn && hasLineEndBetween(source, left, right);
}

/** What lies between two offsets, without the layout and the comments at its ends. */
function captureOf({ code }: Source, name: string, one: number, other: number): Capture {
  const from = one < other ? one : other;
  const to = one < other ? other : one;
  if (name === "") return { name, start: from, end: to };
  const start = Math.min(pastGap(code, from), to);
  return { name, start, end: code[to - 1]! > " " ? to : Math.max(start, beforeGap(code, to)) };
}

/** Takes a capture if it is allowed, and matches the row from its part `next` on. */
function matchWith(capture: Capture, row: Row, next: number, at: number): boolean {
  const { source, captures } = row.attempt;
  if (capture.name === "") return matchRow(row, next, at);
  if (!meetsConditions(row.attempt, capture)) return false;
  for (let index = 0; index < captures.length; index++) {
    const earlier = captures[index]!;
    const mustRepeat = earlier.name === capture.name && capture.name[0] !== "_";
    if (mustRepeat && spelling(source, earlier) !== spelling(source, capture)) return false;
  }
  captures.push(capture);
  const isMatch = matchRow(row, next, at);
  captures.pop();
  return isMatch;
}

function meetsConditions({ source, conditions }: Attempt, capture: Capture): boolean {
  // This runs for every near miss, and an iterator costs more than the test.
  for (let index = 0; index < conditions.length; index++) {
    const { name, expression, mustMatch } = conditions[index]!;
    if (name !== capture.name) continue;
    const matches = source.text.slice(capture.start, capture.end).search(expression) >= 0;
    if (matches !== mustMatch) return false;
  }
  return true;
}

function spelling(source: Source, span: Span): string {
  // The contents of a string are all blank in the code.
  return squeezed(source, span, "") || source.text.slice(span.start, span.end);
}

/** Whether the code around a match leaves it whole: `a.f(x)` and `def f(x)` are no `f($X)`. */
function standsAlone(source: Source, parts: Part[], span: Span): boolean {
  const first = parts[0]!;
  const last = parts[parts.length - 1]!;
  const opener = "token" in first ? first.token : undefined;
  if (opener?.kind === "word" && isMember(source.code, span.start)) return false;
  // The `await` of `for await (…)` has no operand.
  const isAwait = opener?.text === "await" && parts.length > 1;
  if (isAwait && isAt(/(?<=\bfor\s+)/y, source.code, span.start)) return false;
  const { name } = source.language;
  if (opener?.role === "keyword" || name === "sh" || name === "yaml") return true;
  if (opener && opener.kind !== "word" && continuesOperand(source, opener, span.start))
    return false;

  let loosest = MEMBER;
  for (const part of parts) loosest = Math.min(loosest, powerOf(part) || MEMBER);
  if (loosest === MEMBER) {
    const isCall = last.kind === "group" && last.token.text === "(" && opener?.role !== "prefix";
    return !isCall || !isDeclaration(source, span);
  }

  // An operator next to the match must not hold its first or last operand more tightly.
  if (opener?.role === "operand") {
    const previous = tokenAt(source, span.start, "backwards");
    const isOperator = previous?.role === "infix" || previous?.role === "prefix";
    if (isOperator && previous.power >= loosest) return false;
  }
  if (!("token" in last) || last.token.role !== "operand") return true;
  const next = tokenAt(source, span.end, "forwards");
  if (!next) return true;
  if (next.role === "infix") return next.power <= loosest;
  return !isSuffix(source, tokenAt(source, span.end, "backwards")!, next);
}

/** Whether the start of a match belongs to the operand before it, as in `a[0]` and `a - 1`. */
function continuesOperand(source: Source, opener: Token, start: number): boolean {
  const own = tokenAt(source, start, "forwards")!;
  if (opener.kind === "operator") return opener.role === "prefix" && own.role !== "prefix";
  const previous = tokenAt(source, start, "backwards");
  return own.kind === "group" && previous?.role === "operand" && isSuffix(source, previous, own);
}

const AFTER_DECLARING_WORD = /(?<=\b(?:def|fn|func?|function\s*\*?|class|new|struct)\s+)/y;
/** A type or a modifier, as in `void f()` and `static f()`. */
const AFTER_OTHER_WORD = /(?<=\w[>\]]?[ \t]+)/y;
const BEFORE_METHOD_BODY = /[ \t]*\{|:[^;\n]*\{[ \t\r]*\n/y;

/** Whether what looks like a call declares a function, or follows a `new`. */
function isDeclaration(source: Source, { start, end }: Span): boolean {
  const { code, language } = source;
  if (isAt(AFTER_OTHER_WORD, code, start)) {
    if (isAt(AFTER_DECLARING_WORD, code, start)) return true;
    const previous = tokenAt(source, start, "backwards");
    if (language.isLikeC && language.name !== "kt" && previous?.role === "operand") return true;
  }
  // A Go method has its receiver between `func` and its name.
  if (language.name === "go") return isAt(/(?<=\bfunc \([^()\n]*\) )/y, code, start);
  if (!language.isLikeC || language.name === "kt") return false;
  return isAt(BEFORE_METHOD_BODY, code, end) && !isAt(/(?<=(?:case|extends) )/y, code, start);
}
