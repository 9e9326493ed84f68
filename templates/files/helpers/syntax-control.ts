// A part of syntax.ts: reads an `if`, a loop, a `switch` or a `try`, with its head and body.
import { readExpression } from "./syntax-expression.ts";
import type { Form } from "./syntax-languages.ts";
import { addBody, addNode, isAtEnd, take, takeGroup, takeIf } from "./syntax-parser.ts";
import type { Body, Parser } from "./syntax-parser.ts";
import { bracketAround, isAt } from "./syntax-source.ts";
import { readAttributes, readItem } from "./syntax-statement.ts";
import { nextToken } from "./syntax-tokens.ts";
import type { Contents, Token } from "./syntax-tokens.ts";
import { readType } from "./syntax-types.ts";

export const CONTROL_FORMS = new Set(
  "if for while do try clause block switch match case".split(" "),
);

/** Reads an `if`, a loop, a `try` or the like, and returns whether the keyword started one. */
export function readControl(parser: Parser, form: Form, isValue: boolean): boolean {
  const { token: keyword, language } = parser;
  const has = language.has;
  if (form === "case") return !isValue && readCase(parser);
  if (!CONTROL_FORMS.has(form)) return false;
  if (isValue && (form === "clause" || has.indentation)) return false;
  const next = nextToken(keyword);
  if (form === "block" && next.kind === "word" && next.text !== "move") return false;
  if (form === "block" && !isAt(BLOCK_START, parser.level.source.code, next.start)) return false;
  take(parser, "keyword");

  if (form === "for" || form === "while") {
    readLoopHead(parser, form);
    if (has.bareHeads || parser.last.kind === "group") readBody(parser, "loop", keyword.start);
  } else if (form === "do") {
    readBody(parser, "loop", keyword.start);
    if (nextToken(parser.token).text === "while") takeIf(parser, ";");
    if (takeIf(parser, "while", "keyword")) readLoopHead(parser, "while", !has.bareHeads);
  } else if (form === "switch" || form === "match") {
    readHead(parser, "list");
    const hasArms = form === "match" || (isValue && has.patterns && has.typeFirst);
    if (parser.token.text === "{") takeGroup(parser, hasArms ? "arms" : "statements");
  } else {
    readClauses(parser, keyword, form);
  }
  return true;
}

const BLOCK_START = /(?:move\s*|\([^;{]*\)\s*)?\{/y;

/** Reads the rest of an `if` or a `try`, with each `else`, `catch` and `finally`. */
function readClauses(parser: Parser, first: Token, form: Form): void {
  const { has } = parser.language;
  const innerIfs: Token[] = [];
  for (let keyword = first; ; keyword = take(parser, "keyword")) {
    if (keyword.text === "else" && !has.indentation && takeIf(parser, "if", "keyword")) {
      innerIfs.unshift((keyword = parser.last));
    }
    if (keyword.text === "on") readType(parser);
    else if (keyword.text !== "else") {
      const contents = keyword.text === "catch" ? "parameters" : "list";
      readHead(parser, keyword.text === "try" ? "loopHead" : contents);
    }
    const hasBody = keyword.text !== "guard" && parser.token.text !== "catch";
    if (hasBody) readBody(parser, "block", first.start);
    if (has.indentation) return;

    const isAfterSemicolon = parser.token.text === ";";
    const next = isAfterSemicolon ? nextToken(parser.token) : parser.token;
    const isClause =
      form === "if" ? next.text === "else" : /^(?:catch|finally|on)$/.test(next.text);
    // Kotlin's `else ->` is the next arm of a `when`.
    if (!isClause || keyword.text === "else" || nextToken(next).text === "->") break;
    if (isAfterSemicolon) take(parser);
  }
  for (const inner of innerIfs) addNode(parser, inner, "item");
}

/** Reads what stands between a keyword and its body. Returns the offset after its first `;`. */
function readHead(parser: Parser, contents: Contents): number | undefined {
  const has = parser.language.has;
  if (!has.bareHeads) {
    const text = parser.token.text;
    if (text !== "(") {
      if (text !== "await" && text !== "constexpr") return undefined;
      take(parser, "keyword");
    }
    const { start, end } = takeGroup(parser, contents);
    if (contents !== "loopHead") return undefined;
    const at = start + parser.level.source.code.slice(start, end).indexOf(";");
    return at > start && bracketAround(parser.level.source, at) === start ? at : undefined;
  }
  const keyword = parser.last.text;
  const { token: first, isInHead, isInList, endsAtLine } = parser;
  const stop = has.indentation ? ":" : keyword === "guard" ? "else" : "{";
  let semicolon: number | undefined;
  const isRepeat = keyword === "while" && parser.last.previous?.text === "{" && endsAtLine;
  Object.assign(parser, { isInHead: true, isInList: false });
  while (parser.token.text !== stop && parser.token.kind !== "end") {
    const token = parser.token;
    if (token.isOnNewLine && (has.indentation || isRepeat)) break;
    if (token.text === ";") {
      if (!has.headClauses) break;
      semicolon ??= token.start;
    }
    if (token === first && keyword === "for" && !has.headClauses) readLoopVariables(parser);
    else if (startsPattern(parser)) readPattern(parser, /^(?:=|in)$/);
    else if (!has.headClauses && /^(?:in|where)$/.test(token.text)) take(parser, "keyword");
    else if (!readExpression(parser)) take(parser);
  }
  if (semicolon === undefined) addNode(parser, first, "item");
  Object.assign(parser, { isInHead, isInList });
  return semicolon;
}

export function readLoopVariables(parser: Parser): void {
  const first = parser.token;
  while (!/^(?:in|[{:;]|)$/.test(parser.token.text)) takeGroup(parser, "parameters");
  addNode(parser, first, "item");
  if (parser.token === first) take(parser);
}

/** Reads a loop's head. The part of it that is run again and again belongs to the loop. */
function readLoopHead(parser: Parser, form: Form, isParenthesized = false): void {
  const { last: keyword, token: first, language, level } = parser;
  const semicolon = readHead(parser, form === "for" ? "loopHead" : "list");
  const last = parser.last;
  if (last === keyword || parser.isLookingAhead) return;
  // Go's `for a < b {` is a `while`.
  const text = language.has.headClauses && level.source.code.slice(first.start, last.end);
  const repeatsAll = form === "while" || (text && !/\brange\b/.test(text));
  const start = semicolon ?? (repeatsAll ? first.start : undefined);
  if (start === undefined) return;
  const group = isParenthesized || !language.has.bareHeads ? last : undefined;
  const head = { start: keyword.start, end: last.end };
  parser.statement.bodies.push({
    kind: "loop",
    head,
    name: undefined,
    group,
    start,
    end: last.end,
  });
}

/** Reads a block, or the one statement that stands for it. */
export function readBody(
  parser: Parser,
  kind: Body["kind"],
  headStart: number,
  contents: Contents = "statements",
  name?: string,
): void {
  const head = { start: headStart, end: parser.last.end };
  if (parser.language.has.indentation) {
    if (!takeIf(parser, ":")) return;
    const first = parser.token;
    const { end } = parser.last;
    parser.statement.block = { kind, head, name, group: undefined, start: end, end };
    while (!parser.token.isOnNewLine && parser.token.kind !== "end") {
      if (!takeIf(parser, ";")) readItem(parser, "statements");
    }
    return addBody(parser, kind, head, first, name);
  }
  const first = parser.token;
  if (first.text === "{") takeGroup(parser, contents);
  else if (isAtEnd(parser)) return;
  // In a Dart list, the body of a `for` or an `if` is an item.
  else readItem(parser, parser.isInList && parser.language.has.typeFirst ? "list" : "statements");
  if (kind !== "block") addBody(parser, kind, head, first, name);
}

/** Reads `case a:` or `default:`. What follows is a statement of its own. */
function readCase(parser: Parser): boolean {
  const { token, language } = parser;
  if (token.text === "default" && !/^(?::|->)$/.test(nextToken(token).text)) return false;
  take(parser, "keyword");
  parser.stopWord = "->";
  if (language.has.patterns) readPattern(parser, /^:$/);
  while (!isAtEnd(parser) && !takeIf(parser, ":") && !takeIf(parser, "->")) {
    if (!readExpression(parser)) take(parser);
  }
  parser.stopWord = "";
  return true;
}

/** Whether the `case` of Swift's `if case` or of Dart's `if (a case B())` comes next. */
export function startsPattern({ token, language }: Parser): boolean {
  return token.text === "case" && language.has.patterns === true && language.forms.has("case");
}

/** Reads what takes a value apart, up to its guard or up to `end`. */
export function readPattern(parser: Parser, end: RegExp): void {
  const first = parser.token;
  while (!isAtEnd(parser) && !end.test(parser.token.text)) {
    if (/^(?:if|when|where)$/.test(parser.token.text)) break;
    takeGroup(parser, "parameters");
  }
  addNode(parser, first, "item");
  if (!isAtEnd(parser) && !end.test(parser.token.text)) take(parser, "keyword");
}

/** Reads an arm of a `match` or a `when`. */
export function readArm(parser: Parser): void {
  const { language } = parser;
  const arrow = language.has.patterns ? "=>" : "->";
  readAttributes(parser);
  parser.stopWord = arrow;
  if (language.has.patterns) readPattern(parser, /^=>$/);
  while (parser.token.kind !== "end" && !takeIf(parser, arrow)) {
    if (language.typeOperators.has(parser.token.text) && take(parser)) readType(parser);
    else if (language.precedence.has(parser.token.text) || !readExpression(parser)) take(parser);
  }
  parser.stopWord = "";
  if (language.has.typeFirst) readExpression(parser);
  else if (parser.token.text === "{") takeGroup(parser, "statements");
  else if (!isAtEnd(parser)) readItem(parser, "statements");
}
