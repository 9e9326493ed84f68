// A part of syntax.ts: the matcher. It compares a pattern's parts with tokens, from left to right.
import { lazyRegExp } from "./code.ts";
import { endOfIndentedBlock, indentAt, tokenIn } from "./syntax-layout.ts";
import { HOLDS_STATEMENTS } from "./syntax-parser.ts";
import { isLiteral, partsOfString } from "./syntax-pattern.ts";
import type { Part, Template } from "./syntax-pattern.ts";
import { bracketAround, captureAt, partnerOf, pastGap } from "./syntax-source.ts";
import type { Source, Span } from "./syntax-source.ts";
import { parsedAfter } from "./syntax-statement.ts";
import { isUnclosed, levelIn, nextToken, readToken, squeezed } from "./syntax-tokens.ts";
import type { Level, Token } from "./syntax-tokens.ts";

export interface Capture extends Span {
  readonly name: string;
}

export interface Found extends Span {
  readonly captures: Capture[];
  readonly last: Token;
}

export interface Attempt {
  readonly source: Source;
  readonly template: Template;
  /** The holes that have been filled so far. */
  readonly captures: Capture[];
  /** Whether the conditions on its hole allow a capture. */
  allows(capture: Capture): boolean;
  /** For a run before a comma: what the item that ends it must have, if that is known. */
  soughtAfter(run: Part, parts: Part[]): RegExp | undefined;
  /** Hears of each mismatch, for an explanation. */
  onMiss?: (reason: Miss, part: Part, token: Token) => void;
}

/**
 * The token is not the part, is `extra` in the part's brackets, `differs` from what the same hole
 * was before, or ends code that fits all parts and is `noWhole`.
 */
export type Miss = "other" | "extra" | "differs" | "noWhole";

/** Parts that are matched one after the other: those of a group, or of the whole pattern. */
interface Row {
  readonly attempt: Attempt;
  readonly parts: Part[];
  /** The token at which the match starts. The row of a group has none. */
  readonly first?: Token;
  /** The token that the part at `anchorIndex` must be. That is -1 if any will do. */
  readonly anchor?: Token | undefined;
  readonly anchorIndex: number;
  /** Matches whatever is left, once the parts are used up. `next` is the token after them. */
  finish(next: Token): boolean;
}

/** Calls `accept` for each way in which the pattern matches with this anchor, until it agrees. */
export function matchAt(attempt: Attempt, anchor: Token, accept: (found: Found) => boolean): void {
  const { template } = attempt;
  for (const first of startsBefore(template, template.anchor, anchor)) {
    if (matchFrom(attempt, first, anchor, accept)) return;
  }
}

/** The tokens at which the parts before `index` may start, the farthest first. */
function startsBefore(template: Template, index: number, token: Token): Token[] {
  if (index === 0) return [token];
  const { previous, statement } = token;
  const { kind } = template.parts[index - 1]!;
  if (kind === "run") return [statement!.first];
  if (!previous || previous.statement !== statement) return [];
  const firsts: Token[] = [];
  for (let node = kind === "hole" ? previous.ends : undefined; node; node = node.sameEnd) {
    if (node.kind !== "item" && node.first !== firsts.at(-1)) firsts.push(node.first);
  }
  if (firsts.at(-1) !== previous) firsts.push(previous);
  return index === 1 ? firsts : firsts.flatMap((first) => startsBefore(template, index - 1, first));
}

/** As `matchAt`, for a match that starts at `first`. Returns whether `accept` agreed. */
export function matchFrom(
  attempt: Attempt,
  first: Token,
  anchor: Token | undefined,
  accept: (found: Found) => boolean,
): boolean {
  const { parts, wholeKinds } = attempt.template;
  const opener = parts[0]!;
  // `a.f(x)` is no `f($X)`, and a method that is called `catch` is no `catch`.
  const isKeyword = opener.token.role === "keyword" && parts.length > 1;
  const isOtherWord = first.role === "member" || (first.role === "declared" && isKeyword);
  const isWrong = opener.kind === "literal" && isOtherWord && first.text === opener.token.text;

  const finish = (next: Token): boolean => {
    const last = next.previous!;
    const end = last.text === ";" && last !== first ? last.previous! : last;
    if (isWrong || (wholeKinds && !isNode(first, end, wholeKinds))) {
      attempt.onMiss?.("noWhole", parts.at(-1)!, last);
      return false;
    }
    return accept({ start: first.start, end: last.end, last, captures: attempt.captures.slice() });
  };
  const anchorIndex = anchor ? attempt.template.anchor : -1;
  return matchRow({ attempt, parts, first, anchor, anchorIndex, finish }, 0, first);
}

function isNode(first: Token, last: Token, kinds: string[]): boolean {
  for (let node = last.ends; node; node = node.sameEnd) {
    if (node.first === first && kinds.includes(node.kind)) return true;
  }
  return false;
}

function matchRow(row: Row, index: number, token: Token): boolean {
  const { attempt, parts } = row;
  const part = parts[index];
  if (!part) return row.finish(token);
  if (!token.statement && token.kind !== "end") parsedAfter(token.previous!);
  if (index === row.anchorIndex && token !== row.anchor) return false;
  if (part.kind === "run") return matchRun(row, index, token);
  if (token.text === ";" && skipsSemicolon(part, token, index)) {
    return matchRow(row, index, nextToken(token));
  }
  if (token.statement?.first === token && index > 0 && !mayGoOnTo(row, part, token)) return false;
  if (part.kind === "hole") return matchHole(row, index, token);

  if (part.kind === "string") {
    const { prefix, start, contents } = partsOfString(token.text);
    if (token.kind === "string" && prefix === partsOfString(part.token.text).prefix) {
      const from = token.start + start;
      return matchWith(row, index, from, from + contents.length, token);
    }
  } else if (token.text === part.token.text && token.kind === part.token.kind) {
    if (token.kind !== "group") return matchRow(row, index + 1, nextToken(token));
    return matchGroup(attempt, part, token, () => matchRow(row, index + 1, nextToken(token)));
  } else if (token.kind === "end" && isLiteral(part, ",") && parts[index + 1]?.kind === "run") {
    // `f(a, $$$)` matches `f(a)`.
    return matchRow(row, index + 1, token);
  }
  attempt.onMiss?.("other", part, token);
  return false;
}

/** A match goes on into the next statement only where the pattern does, and as far indented. */
function mayGoOnTo({ attempt, parts, first }: Row, { token: own }: Part, token: Token): boolean {
  if (!first || token.previous?.text === ",") return true;
  if (own.previous?.statement === own.statement && !opensIndentedBlock(own)) return false;
  if (!attempt.source.language.has.indentation || !own.isOnNewLine) return true;
  const step = (from: Token, to: Token): number => Math.sign(indentOf(to) - indentOf(from));
  return step(first, token) === step(parts[0]!.token, own);
}

function indentOf({ level, start }: Token): number {
  return indentAt(level.source.code, start);
}

/** A pattern may leave out the semicolon between two statements, and before an `else`. */
function skipsSemicolon({ token: own }: Part, token: Token, index: number): boolean {
  if (index === 0 || own.text === ";" || token.level.contents === "loopHead") return false;
  return own.isOnNewLine || own.text === "else";
}

function matchGroup(attempt: Attempt, group: Part, token: Token, goOn: () => boolean): boolean {
  if (isUnclosed(token)) return false;
  const { parts } = group;
  const level = levelIn(token);
  const finish = (next: Token): boolean => {
    // A comma or a semicolon before the closing bracket is optional.
    const isSeparator = next.kind === "operator" && (next.text === "," || next.text === ";");
    if ((isSeparator ? nextToken(next) : next).kind === "end") return goOn();
    attempt.onMiss?.("extra", group, next);
    return false;
  };
  const row: Row = { attempt, parts, anchorIndex: -1, finish };
  // Much is often in brackets that the pattern asks nothing of, and it need not be read.
  if (parts.length === 1 && parts[0]!.kind === "run") return matchRest(row, 0, level, goOn);
  const start = pastGap(attempt.source.code, level.start);
  const isList = !HOLDS_STATEMENTS[level.contents] && parts[0]?.kind === "run";
  const sought = isList && isLiteral(parts[1], ",") && attempt.soughtAfter(parts[0]!, parts);
  if (sought) return matchItems(row, 0, level, start, sought);
  return matchRow(row, 0, tokenIn(level, start, true) ?? readToken(level, level.end));
}

/** Gives the run at `index` all of a span. */
function matchRest(row: Row, index: number, { start, end }: Span, goOn: () => boolean): boolean {
  const { name } = row.parts[index]!;
  if (name === "") return goOn();
  const { code } = row.attempt.source;
  const first = Math.min(pastGap(code, start), end);
  const last = first + code.slice(first, end).trimEnd().length;
  return withCapture(row.attempt, { name, start: first, end: last }, goOn);
}

function matchHole(row: Row, index: number, token: Token): boolean {
  const { attempt, parts } = row;
  const isInGroup = row.first === undefined;
  const following = parts[index + 1];
  if (!following && opensIndentedBlock(token)) return matchRun(row, index, token);
  // Only the code after which the pattern can go on is tried. An explanation wants each miss.
  const wanted = following?.kind === "literal" && !attempt.onMiss ? following.token.text : "";
  const lasts: Token[] = [];
  let last: Token | undefined;
  for (let node = token.starts; node; node = node.sameStart) {
    if (node.last !== last && mayFollow((last = node.last), wanted)) lasts.push(last);
  }
  if (last !== token && isValue(token) && mayFollow(token, wanted)) lasts.push(token);
  if (lasts.length === 0) attempt.onMiss?.("other", parts[index]!, token);
  // A hole takes as little as it can, but at the end of the pattern as much as it can.
  if (!following && !isInGroup) lasts.splice(attempt.template.wholeKinds ? lasts.length : 1);
  else if (lasts.length > 1) lasts.reverse();
  return lasts.some(({ end }, at) => matchWith(row, index, token.start, end, lasts[at]!));
}

function mayFollow(last: Token, wanted: string): boolean {
  const { text } = last.next ?? nextToken(last);
  return text === wanted || wanted === "" || text === "" || text === ";";
}

function isValue({ kind, role }: Token): boolean {
  return kind !== "operator" && kind !== "end" && role !== "keyword" && role !== "suffix";
}

/** Whether a token is the first of the block after a colon, as in Python. */
function opensIndentedBlock({ previous }: Token): boolean {
  return previous?.text === ":" && previous.statement!.block?.start === previous.end;
}

/** Whether a token of a JSX tag goes on with a name or an attribute, as in `Form.Item` or `a=`. */
function continuesInTag({ level, kind, text, start }: Token): boolean {
  const isInTag = level.contents === "element" && start < level.childrenStart;
  return isInTag && kind === "operator" && ".-:=".includes(text);
}

/** How many tokens a run outside brackets may take. */
const MAX_RUN = 2000;

function matchRun(row: Row, index: number, first: Token): boolean {
  const { attempt, parts } = row;
  const isInGroup = row.first === undefined;
  const { level, previous } = first;
  const run = parts[index]!;
  const following = parts[index + 1];
  if (continuesInTag(first)) {
    attempt.onMiss?.("other", run, first);
    return false;
  }
  if (!following && isInGroup) {
    const end = readToken(level, level.end);
    return matchRest(row, index, { start: first.start, end: level.end }, () => row.finish(end));
  }
  const isBeforeComma = isLiteral(following, ",");
  const isInList = isBeforeComma && !HOLDS_STATEMENTS[level.contents];
  const sought = isInList && isInGroup ? attempt.soughtAfter(run, parts) : undefined;
  if (sought) return matchItems(row, index, level, first.start, sought);

  let limit = level.end;
  if (opensIndentedBlock(first)) {
    limit = endOfIndentedBlock(attempt.source, previous!.statement!);
    const isClause = following && /^(?:else|elif|except|finally)$/.test(following.token.text);
    const last =
      following && !isClause ? undefined : tokenIn(level, startOfLast(attempt.source, limit), true);
    if (last) return matchWith(row, index, first.start, last.end, last);
  } else if (!isInGroup && previous?.statement === first.statement) {
    limit = first.statement?.end ?? limit;
  } else if (!isInGroup && !following) {
    limit = index === 0 || previous?.text === ";" ? first.statement!.end : first.start;
  }
  const endBefore = (token: Token, next: number): boolean => {
    const end = token === first ? first.start : (token.previous?.end ?? token.start);
    const capture = { name: run.name, start: first.start, end };
    return withCapture(attempt, capture, () => matchRow(row, next, token));
  };
  // `f($$$, a)` matches `f(a)`.
  if (isBeforeComma && endBefore(first, index + 2)) return true;

  const wanted = following?.kind === "literal" ? following.token.text : undefined;
  const isOneStatement = !isInGroup && limit === first.statement?.end;
  let token = first;
  for (let count = 0; token.kind !== "end" && token.end <= limit; token = parsedAfter(token)) {
    const mayEnd = following && token.role !== "member" && (wanted ?? token.text) === token.text;
    if (mayEnd && endBefore(token, index + 1)) return true;
    const isSeparator = token.end === limit && /^[;,]$/.test(token.text);
    if ((isOneStatement && isSeparator) || (!isInGroup && count++ === MAX_RUN)) break;
  }
  return endBefore(token, index + 1);
}

/** An offset in the token that ends at `end`, and in none of its brackets. */
function startOfLast(source: Source, end: number): number {
  const open = ")]}".includes(source.code[end - 1]!) ? partnerOf(source, end - 1) : -1;
  return open < 0 ? end - 1 : open;
}

/** Ends the run at `index` before each item of a list that has what it seeks. */
function matchItems(row: Row, index: number, level: Level, start: number, sought: RegExp): boolean {
  const { attempt, parts } = row;
  const { text, code } = attempt.source;
  for (let from = start; ;) {
    const distance = text.slice(from, level.end + 1).search(sought);
    if (distance < 0) return false;
    const at = from + distance;
    const isLead = code[at] === text[at] && !isFalseLead(row, index + 2, at);
    const isOwn = isLead && bracketAround(attempt.source, at) < level.start;
    const token = isOwn ? tokenIn(level, at, true) : undefined;
    const item = token?.start === at ? token.statement : undefined;
    from = Math.max(at + 1, (item ?? token)?.end ?? 0);
    if (!item || item.start < start) continue;
    const end = Math.max(start, code.lastIndexOf(",", item.start));
    const capture = { name: parts[index]!.name, start, end };
    if (withCapture(attempt, capture, () => matchRow(row, index + 2, item.first))) return true;
  }
}

const SIMPLE_GROUP = String.raw`\([^()]*\)|\[(?:[^[\]]|\[[^[\]]*\])*\]|\{[^{}]*\}`;
/** A piece of an item that surely is one. A comma could also be that of `A<B, C>` or a lambda. */
const PLAIN = String.raw`(?:[^,()[\]{}<>|]|${SIMPLE_GROUP}){1,80}`;
const PLAIN_BEFORE = lazyRegExp(`(?<=[,([{](${PLAIN}))`, "y");
const PLAIN_AFTER = lazyRegExp(`(${PLAIN})[,)\\]}]`, "y");

/**
 * Whether the item with the operator at `at` fails the conditions on `$KEY = $VALUE`, whose first
 * part is at `index`. Most items do, and this tells so without reading them.
 */
function isFalseLead({ attempt, parts }: Row, index: number, at: number): boolean {
  const key = parts[index]!;
  if (key.kind !== "hole") return false;
  const code = attempt.source.code;
  const fails = (name: string, start: number, piece: string | undefined): boolean => {
    if (piece === undefined || piece.includes("lambda")) return false;
    const end = start + piece.trimEnd().length;
    return !attempt.allows({ name, start: end - piece.trim().length, end });
  };
  const before = captureAt(PLAIN_BEFORE(), code, at);
  if (before && fails(key.name, at - before.length, before)) return true;
  const value = parts[index + 2];
  if (value?.kind !== "hole" || !isLiteral(parts[index + 3], ",")) return false;
  const start = at + parts[index + 1]!.token.text.length;
  return fails(value.name, start, captureAt(PLAIN_AFTER(), code, start));
}

/** Gives the hole at `index` a span, and matches the rest of the row after the token `last`. */
function matchWith(row: Row, index: number, start: number, end: number, last: Token): boolean {
  const { attempt, parts } = row;
  const part = parts[index]!;
  const capture = { name: part.name, start, end };
  if (attempt.onMiss && !repeats(attempt, capture)) attempt.onMiss("differs", part, last);
  return withCapture(attempt, capture, () => matchRow(row, index + 1, nextToken(last)));
}

function withCapture(attempt: Attempt, capture: Capture, goOn: () => boolean): boolean {
  if (capture.name === "") return goOn();
  if (!attempt.allows(capture) || !repeats(attempt, capture)) return false;
  attempt.captures.push(capture);
  const isMatch = goOn();
  attempt.captures.pop();
  return isMatch;
}

/** Whether a capture has the text that its hole has had before, if it must. */
function repeats({ source, captures }: Attempt, capture: Capture): boolean {
  const { name } = capture;
  let index = captures.length;
  while (index > 0 && captures[index - 1]!.name !== name) index--;
  const earlier = captures[index - 1];
  return !earlier || name[0] === "_" || spelling(source, earlier) === spelling(source, capture);
}

function spelling(source: Source, span: Span): string {
  // The contents of a string are all blank in the code.
  return squeezed(source, span, "") || source.text.slice(span.start, span.end);
}
