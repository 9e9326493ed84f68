// A part of syntax.ts: reads a statement, or an item of whatever else brackets hold.
import { CONTROL_FORMS, readArm, readControl } from "./syntax-control.ts";
import { readDeclaration } from "./syntax-declaration.ts";
import { readExpression, readOperators, readSuffixes } from "./syntax-expression.ts";
import { readElement, readListItem } from "./syntax-items.ts";
import { ASSIGNMENT } from "./syntax-languages.ts";
import { declaredByKeyword, isTypedDeclaration } from "./syntax-lookahead.ts";
import {
  addBody,
  addNode,
  formOf,
  isAtEnd,
  isAtLineEnd,
  MAX_DEPTH,
  parserAt,
  take,
  takeGroup,
  takeIf,
} from "./syntax-parser.ts";
import type { Parser, Statement } from "./syntax-parser.ts";
import { isAt } from "./syntax-source.ts";
import { nextToken } from "./syntax-tokens.ts";
import type { Contents, Token } from "./syntax-tokens.ts";
import { readType } from "./syntax-types.ts";

const SEPARATORS = new Set(",;");

/** Reads the statement or the item that starts with this token. */
export function parseFrom(first: Token): Statement {
  const parser = parserAt(first);
  readItem(parser, first.level.contents);
  if (SEPARATORS.has(parser.token.text) && !SEPARATORS.has(first.text)) take(parser);
  const statement = parser.statement;
  const last = parser.last;
  statement.last = last;
  statement.end = last.end;
  return statement;
}

/** The token after this one, with its statement read. */
export function parsedAfter(token: Token): Token {
  const next = nextToken(token);
  if (!next.statement && next.kind !== "end") parseFrom(next);
  return next;
}

/** Reads at least one token, unless the level has no more. */
export function readItem(parser: Parser, contents: Contents): void {
  const first = parser.token;
  const directive = parser.language.directive;
  if (directive && isAt(directive, parser.level.source.code, first.start)) {
    readDirective(parser);
  } else if (parser.depth < MAX_DEPTH && !SEPARATORS.has(first.text)) {
    parser.depth++;
    READERS[contents](parser);
    parser.depth--;
  }
  if (parser.token === first) take(parser);
  addNode(parser, first, "item");
}

const READERS: Record<Contents, (parser: Parser) => void> = {
  statements: readStatement,
  lambda(parser) {
    const { language, level, token } = parser;
    const parameters = language.lambdaParameters!;
    const { code } = level.source;
    const isFirst = token.start < level.start + 200 && !code.slice(level.start, token.start).trim();
    if (!isFirst || !isAt(parameters, code.slice(level.start - 1, level.start + 400), 0)) {
      return readStatement(parser);
    }
    const end = level.start - 1 + parameters.lastIndex;
    while (parser.token.start < end && parser.token.kind !== "end") takeGroup(parser, "parameters");
  },
  loopHead(parser) {
    parser.isInList = false;
    const isFirst = parser.token.previous?.text !== ";";
    if (isFirst && (declaredByKeyword(parser) || isTypedDeclaration(parser))) {
      return readDeclaration(parser, "variable");
    }
    if (isFirst) parser.stopWord = "in";
    do readExpression(parser);
    while (
      takeIf(parser, ",") ||
      takeIf(parser, "in", "keyword") ||
      takeIf(parser, "of", "keyword")
    );
  },
  members(parser) {
    readAttributes(parser);
    if (parser.language.has.typeFirst && isLabel(parser)) return takeLabel(parser);
    if (isMacroCall(parser)) return void readExpression(parser);
    const isMethod = parser.language.has.methodsInObjects;
    readDeclaration(parser, (!isMethod && declaredByKeyword(parser)) || "member");
  },
  arms: readArm,
  list: readListItem,
  parameters(parser) {
    if (ATTRIBUTE_MARKS.has(parser.token.text)) readAttributes(parser);
    const { language, token } = parser;
    // In `T a(1, f(2));`, what looks like parameters are arguments.
    const isValue = language.has.typeFirst && !/^(?:[{[]|this|super)$/.test(token.text);
    if (isValue && !isTypedDeclaration(parser)) readListItem(parser);
    else readDeclaration(parser, "parameter");
  },
  types(parser) {
    while (!isAtEnd(parser)) if (!readType(parser)) take(parser);
  },
  element: readElement,
};

function readStatement(parser: Parser): void {
  const outerHead = parser.head;
  parser.head = parser.token.start;
  if (ATTRIBUTE_MARKS.has(parser.token.text)) readAttributes(parser);
  const first = parser.token;
  const form = formOf(parser, first);
  if (form === undefined) readWithoutKeyword(parser);
  else if (CONTROL_FORMS.has(form) && readControl(parser, form, false)) {
    continueAsValue(parser, first);
  } else if (form === "export") readExport(parser);
  else if (form === "import" && nextToken(first).isSpaced) readImport(parser);
  else if (form === "jump" || form === "case" || !readKeywordDeclaration(parser)) {
    const isType = parser.language.typePrefixes.has(first.text) && isTypedDeclaration(parser);
    if (isType) readDeclaration(parser, "member");
    else readExpressions(parser);
  }
  parser.head = outerHead;
}

/** Reads a statement that starts with a name, a modifier, a bracket or an operator. */
function readWithoutKeyword(parser: Parser): void {
  const { token: first, language } = parser;
  const has = language.has;
  const next = nextToken(first);
  if (first.kind !== "word") {
    const isBlock = first.text === "{" && !has.indentation && !language.lambdaParameters;
    if (isBlock) return void takeGroup(parser, "statements");
  } else if (next.text === "." || next.text === "!") {
    // Only a type with its package makes this a declaration.
  } else if (isLabel(parser)) {
    return has.indentation ? readDeclaration(parser, "variable") : takeLabel(parser);
  } else if (first.text === "pub" && isAt(PUBLIC_IMPORT, parser.level.source.code, first.end)) {
    while (parser.token.text !== "use" && parser.token.kind !== "end") take(parser);
    return readImport(parser);
  } else if (MODIFIES_LOOP.has(first.text) && (next.text === "for" || next.text === "with")) {
    // Python's `async for`, and Dart's `await for`.
    take(parser, "keyword");
    return readStatement(parser);
  } else if (!language.prefixes.has(first.text) && readKeywordDeclaration(parser)) {
    return;
  }
  if (has.typeFirst && isTypedDeclaration(parser)) readDeclaration(parser, "member");
  else readExpressions(parser);
}

function readExpressions(parser: Parser): void {
  do readExpression(parser);
  while (parser.token.text === "," && !parser.isInList && take(parser));
  // Python's `self.a: T = b`.
  if (parser.token.text === ":" && parser.language.has.indentation) {
    readDeclaration(parser, "variable");
  }
}

function readKeywordDeclaration(parser: Parser): boolean {
  const first = parser.token;
  const declared = declaredByKeyword(parser);
  if (declared === undefined) return false;
  readDeclaration(parser, declared);
  // Go's `func() { … }()`.
  if (parser.token.text === "(" && !parser.token.isSpaced) readSuffixes(parser, first);
  return true;
}

function readExport(parser: Parser): void {
  take(parser, "keyword");
  const isDefault = takeIf(parser, "default", "keyword");
  const isList = isAt(/(?:type\s*)?[{*]/y, parser.level.source.code, parser.token.start);
  const first = parser.token;
  if (isList && !isDefault) readImport(parser);
  else if (isList || !readKeywordDeclaration(parser)) readExpression(parser);
  addNode(parser, first, "item");
}

const PUBLIC_IMPORT = /(?:\([\w :]*\))? use /y;
const MODIFIES_LOOP = new Set(["async", "await"]);
const ATTRIBUTE_MARKS = new Set("@#");
const AFTER_CONTROL = new Set([".", "?.", "?", "?:"]);

/** Goes on after a statement that turns out to be an operand, as `match a { … }.b()` does. */
function continueAsValue(parser: Parser, first: Token): void {
  if (!AFTER_CONTROL.has(parser.token.text) || isAtLineEnd(parser)) return;
  readSuffixes(parser, first);
  readOperators(parser, first, ASSIGNMENT);
}

/** Whether this is Rust's `name!`, or a name in capitals with arguments and no body after them. */
function isMacroCall({ token, language }: Parser): boolean {
  if (language.has.macros) return token.kind === "word" && nextToken(token).text === "!";
  if (!language.has.textMacros) return false;
  if (!/^(?:[A-Z][A-Z\d]{2}\w*|static_assert)$/.test(token.text)) return false;
  const call = nextToken(token);
  return call.text === "(" && /^(?:;|->|\.)$/.test(nextToken(call).text);
}

function isLabel({ token }: Parser): boolean {
  if (token.kind !== "word") return false;
  const next = nextToken(token);
  return next.text === ":" || (next.text === "@" && !next.isSpaced && nextToken(next).isSpaced);
}

function takeLabel(parser: Parser): void {
  take(parser, "declared");
  take(parser);
}

/** Reads any `@name(…)` and `#[…]`. */
export function readAttributes(parser: Parser): void {
  const kind = parser.language.has.decorators ? "expression" : "type";
  for (;;) {
    const mark = parser.token;
    if (!ATTRIBUTE_MARKS.has(mark.text)) return;
    const { text } = nextToken(mark);
    if (text === "[" || text === "!") {
      take(parser);
      if (text === "!") take(parser);
      takeGroup(parser, "types");
    } else if (takeIf(parser, "@")) {
      if (parser.token.text === "interface") return;
      const name = take(parser);
      while (!parser.token.isSpaced && /^[.:(<]$/.test(parser.token.text)) {
        addNode(parser, name, kind);
        if (take(parser, "suffix").kind !== "group") take(parser, "member");
      }
      addNode(parser, name, kind);
    } else return;
  }
}

function readImport(parser: Parser): void {
  if (parser.token.kind === "word") take(parser, "keyword");
  let first = parser.token;
  while (!isAtEnd(parser) && (parser.token === first || !isAtLineEnd(parser))) {
    const path = parser.token;
    if (path.text === "from") addNode(parser, first, "item");
    // The `import` of `from a import b` starts no statement.
    do takeGroup(parser, "types", path.text === "import" ? "member" : undefined);
    while (!parser.token.isSpaced && !isAtEnd(parser) && parser.token.text !== ",");
    addNode(parser, path, "item");
    if (path.text === "import") first = parser.token;
    takeIf(parser, ",");
  }
  addNode(parser, first, "item");
}

/** Reads a line for the preprocessor. What a `#define` stands for is code. */
function readDirective(parser: Parser): void {
  const first = take(parser);
  const isOnLine = (): boolean => !parser.token.isOnNewLine && parser.token.kind !== "end";
  const word = first.text === "#" ? take(parser, "keyword").text : first.text;
  const name = word === "define" ? take(parser, "declared") : undefined;
  if (name && !parser.token.isSpaced) takeGroup(parser, "parameters");
  if (!name && !word.endsWith("if")) while (isOnLine()) takeGroup(parser, "types");
  const head = { start: first.start, end: parser.last.end };
  const body = parser.token;
  const language = { ...parser.language, continuation: /(?!)/y, directive: undefined };
  Object.assign(parser, { language, endsAtLine: true });
  while (isOnLine()) {
    readItem(parser, formOf(parser, parser.token) ? "statements" : "list");
  }
  if (name) addBody(parser, "macro", head, body, name.text);
}
