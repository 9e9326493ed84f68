// A part of syntax.ts: reads the declaration of a variable, a parameter, a function or a class.
import { readBody } from "./syntax-control.ts";
import { nameOfValue, readExpression } from "./syntax-expression.ts";
import { ASSIGNMENT, CASCADE } from "./syntax-languages.ts";
import type { Form } from "./syntax-languages.ts";
import { DECLARING, FUNCTION_WORDS } from "./syntax-lookahead.ts";
import {
  addBody,
  addNode,
  formOf,
  isAtEnd,
  isAtLineEnd,
  take,
  takeGroup,
  takeIf,
} from "./syntax-parser.ts";
import type { Parser } from "./syntax-parser.ts";
import { readAttributes } from "./syntax-statement.ts";
import { nextToken } from "./syntax-tokens.ts";
import type { Token } from "./syntax-tokens.ts";
import { nameBefore, readSimpleType, readType } from "./syntax-types.ts";

/** A `member` has no keyword. It is a function if it turns out to have parameters. */
export type Declared =
  Extract<Form, "variable" | "function" | "class" | "module" | "alias"> | "member" | "parameter";

/** What has been read of a declaration. */
interface Declaration {
  kind: Declared;
  readonly first: Token;
  /** Its tokens up to the keyword or the type, with each of which a pattern may start. */
  readonly starts: Token[];
  /** The first token of what is given a value: the name, or brackets that take the value apart. */
  target: Token | undefined;
  name: string | undefined;
  hasParameters: boolean;
}

export function readDeclaration(parser: Parser, kind: Declared): void {
  const first = parser.token;
  const declaration: Declaration = {
    kind,
    first,
    starts: [],
    target: undefined,
    name: kind === "function" || kind === "class" ? nameOfValue(parser, first) : undefined,
    hasParameters: false,
  };
  for (let token = first; token.text !== parser.stopWord; token = parser.token) {
    if (token.isOnNewLine && token !== first && endsAtThisLine(parser)) break;
    if (!PART_READERS[token.kind](parser, declaration)) break;
  }
  if (declaration.target) addNode(parser, declaration.target, "item");
}

/** Whether the next braces end the declaration, and do not take a value apart. */
function isBody({ last, language }: Parser, { kind, target, name }: Declaration): boolean {
  if (kind === "parameter") return false;
  if (kind !== "variable") return true;
  const hasValue = target === undefined && name !== undefined && last.text !== ",";
  return language.lambdaParameters !== undefined || last.text === "else" || hasValue;
}

function readBodyOf(parser: Parser, { kind, name, hasParameters }: Declaration): void {
  const { language, level, head } = parser;
  if (kind === "function") return readBody(parser, kind, head, "statements", name);
  if (kind === "class") return readBody(parser, kind, head, "members", name);
  // C's `extern "C" {` holds what a namespace does.
  if (kind === "module" || (parser.last.kind === "string" && !hasParameters)) {
    const contents = language.has.typeFirst ? "members" : "statements";
    return readBody(parser, kind === "module" ? kind : "block", head, contents, name);
  }
  // The braces of a Swift variable compute it.
  const isComputed = kind === "variable" && language.lambdaParameters !== undefined;
  const isConstant =
    level.contents === "members" && !language.has.structLiterals && isEnumConstant(parser, name);
  if (isConstant) return readBody(parser, "class", head, "members", name);
  const isFunction = hasParameters || isComputed || name === "init";
  const isValue = !isFunction && language.has.structLiterals && parser.last.kind === "word";
  readBody(parser, isFunction ? "function" : "block", head, isValue ? "list" : "statements", name);
}

/** Whether a member is a constant of an enum, which may have arguments and a body of its own. */
function isEnumConstant({ statement, level }: Parser, name = ""): boolean {
  const outer = level.group?.statement;
  if (!outer || statement.first.text !== name || name === "static") return false;
  const head = level.source.code.slice(outer.start, level.start);
  return /\benum\b/.test(head) && outer.bodies.at(-1)?.name !== name;
}

function endsAtThisLine(parser: Parser): boolean {
  return isAtLineEnd(parser) && !/^(?:,|extends|implements|where)$/.test(parser.last.text);
}

/** Reads the next part of a declaration, and returns whether more may follow. */
type PartReader = (parser: Parser, declaration: Declaration) => boolean;

const PART_READERS: Record<Token["kind"], PartReader> = {
  word: readWord,
  string: readWord,
  operator: readPunctuation,
  group(parser, declaration) {
    if (parser.token.text === "{" && isBody(parser, declaration)) {
      const isBodyOfIf = parser.isInHead && declaration.kind === "variable";
      if (!isBodyOfIf) readBodyOf(parser, declaration);
      return false;
    }
    if (!takeUnmarkedType(parser, declaration)) readBrackets(parser, declaration);
    return true;
  },
  text: () => false,
  end: () => false,
};

function readPunctuation(parser: Parser, declaration: Declaration): boolean {
  const token = parser.token;
  const text = token.text;
  const has = parser.language.has;
  const kind = declaration.kind;
  if (text === ",") {
    const isOneOfMany = kind === "member" && !declaration.hasParameters && !has.typeFirst;
    if (parser.isInList || isOneOfMany || (kind === "variable" && parser.isInHead)) return false;
    take(parser);
    if (!has.bareLists) declaration.target = undefined;
  } else if (text === "=" || (text === "=>" && has.arrowBodies)) {
    readValue(parser, declaration);
  } else if (text === ":" && has.indentation && (kind === "function" || kind === "class")) {
    readBody(parser, kind, parser.head, "statements", declaration.name);
    return false;
  } else if (text === ":" || text === "->") {
    readAfterColon(parser, declaration, take(parser).text);
  } else if (text === ";") {
    return false;
  } else if (!takeUnmarkedType(parser, declaration)) {
    readAttributes(parser);
    if (parser.token === token) take(parser);
  }
  return true;
}

function readWord(parser: Parser, declaration: Declaration): boolean {
  const token = parser.token;
  const last = parser.last;
  const text = token.text;
  if (!parser.language.reserved.has(text)) {
    if (!takeUnmarkedType(parser, declaration)) readName(parser, declaration, last);
  } else if (DECLARING.has(formOf(parser, token)) && startsAnew(parser, declaration)) {
    declaration.starts.push(take(parser, "keyword"));
    declaration.target = undefined;
    // `init`, `constructor` and the like are also the name.
    if (declaration.kind === "function" && !FUNCTION_WORDS.has(text)) declaration.name = text;
  } else if (
    declaration.hasParameters &&
    FUNCTION_WORDS.has(text) &&
    !parser.language.has.typeLast
  ) {
    return false;
  } else if (text === "operator" && parser.language.has.typeFirst) {
    declaration.name = take(parser).text;
    if (nextToken(parser.token).text === "(") take(parser);
    while (parser.token.kind === "operator" && !isAtEnd(parser)) take(parser);
  } else if (token !== declaration.first && takesValue(parser, declaration)) {
    take(parser, "keyword");
    readInHead(parser, declaration.kind === "class");
  } else if (text === "else" && parser.isInHead) {
    return false;
  } else if (!takeUnmarkedType(parser, declaration)) {
    readName(parser, declaration, last);
  }
  return true;
}

/** Whether a keyword is one here. In Go's `var f func()` it starts a type, and so after `f()`. */
function startsAnew({ language }: Parser, { name, hasParameters, starts }: Declaration): boolean {
  return !hasParameters && !(language.has.typeLast && starts.length > 0 && name !== undefined);
}

function takeUnmarkedType(parser: Parser, declaration: Declaration): boolean {
  const isImplemented = parser.last.text === "for" && declaration.kind === "class";
  const mayBeType =
    isImplemented || (parser.language.has.typeLast && expectsType(parser, declaration));
  if (!mayBeType || !readSimpleType(parser)) return false;
  if (isImplemented) declaration.name = nameBefore(parser.token);
  return true;
}

/** Whether the type comes next that Go writes after a name or after parameters. */
function expectsType({ last }: Parser, { kind, name, hasParameters }: Declaration): boolean {
  if (kind === "function" || kind === "member") {
    if (hasParameters || kind === "function") return hasParameters;
    if (nextToken(last).text === "(") return false;
  }
  return name !== undefined && last.text !== ",";
}

/** Whether the next word has a value after it, as `of` has in `for (const a of b)`. */
function takesValue({ token, level, language }: Parser, { kind, target }: Declaration): boolean {
  const { text } = token;
  if (text === "in" || text === "of") return level.contents === "loopHead" && target !== undefined;
  if (text === "extends") return kind === "class" && language.has.objectTypes === true;
  return text === "by" && language.has.properties === true;
}

function readInHead(parser: Parser, isInHead: boolean): void {
  const before = { isInHead: parser.isInHead, isInList: parser.isInList };
  Object.assign(parser, { isInHead, isInList: true });
  readExpression(parser, CASCADE);
  Object.assign(parser, before);
}

const CONTINUES_NAME = new Set([".", "::", "<"]);
/** The name of these is the word after the keyword. That of others is their last word. */
const NAMED_FIRST = new Set<Declared>(["class", "module", "alias"]);

/** Reads a modifier, a type or the name. Which of them it was shows only in what follows. */
function readName(parser: Parser, declaration: Declaration, before: Token): void {
  const token = parser.token;
  // A name that is followed by `[` or `(` is not a type with them.
  const isType = parser.language.has.typeFirst || CONTINUES_NAME.has(nextToken(token).text);
  const isLong = isType && readSimpleType(parser);
  const word = isLong ? nameBefore(parser.token) : take(parser, "declared").text;
  if (NAMED_FIRST.has(declaration.kind)) {
    if (before.role === "keyword") parser.target = declaration.name = word;
  } else if (parser.language.has.arrowBodies && before.text === "get" && token !== before) {
    Object.assign(declaration, { name: word, hasParameters: true });
  } else if (!declaration.hasParameters) {
    if (declaration.target) declaration.starts.push(declaration.target);
    if (before.text !== "," || !declaration.target) declaration.target = token;
    declaration.name = word;
    if (isLong && /^[*&]+$/.test(before.text)) addNode(parser, before, "item");
  }
}

const BEFORE_TARGET = new Set([",", "auto", "&", "&&"]);

function readBrackets(parser: Parser, declaration: Declaration): void {
  const token = parser.token;
  const last = parser.last;
  const text = token.text;
  const has = parser.language.has;
  const kind = declaration.kind;
  const first = declaration.first;
  const followsKeyword = last.role === "keyword" || token === first || BEFORE_TARGET.has(last.text);
  if (text === "<") {
    take(parser);
  } else if (has.declarators && /^\(\s*[\w:]*\*\w*\)\s*\(/.test(codeFrom(token))) {
    // A pointer to a function.
    takeGroup(parser, "types");
  } else if (has.typeLast && followsKeyword && text === "(" && kind !== "function") {
    // Go's `var ( … )`.
    takeGroup(parser, "members");
  } else if (kind === "function" || (kind === "member" && text === "(")) {
    // Go's `func (a A) name()` has its receiver first.
    const isReceiver = has.receivers && followsKeyword && nextToken(nextToken(token)).text === "(";
    const hasArguments =
      kind === "member" && !has.typeFirst && isEnumConstant(parser, declaration.name);
    takeGroup(parser, hasArguments ? "list" : "parameters");
    if (text === "(" && !isReceiver) declaration.hasParameters = true;
  } else if (kind === "class") {
    takeGroup(parser, has.indentation ? "list" : "parameters");
  } else if (text === "(" && /^[gs]et$/.test(last.text) && has.properties) {
    takeGroup(parser, "parameters");
    declaration.hasParameters = true;
  } else {
    takeGroup(parser, text === "[" && has.typeFirst && !followsKeyword ? "list" : "parameters");
    if (followsKeyword) Object.assign(declaration, { target: token, name: "" });
    else if (declaration.target) addNode(parser, declaration.target, "item");
  }
}

function codeFrom({ level, start }: Token): string {
  return level.source.code.slice(start, start + 100);
}

function readAfterColon(parser: Parser, declaration: Declaration, mark: string): void {
  const { language, level } = parser;
  const { kind, hasParameters } = declaration;
  const hasInitializers = hasParameters && mark === ":" && language.has.initializerLists;
  const callsOther = hasParameters && /^(?:this|super)$/.test(parser.token.text);
  if (hasInitializers || (callsOther && !language.has.objectTypes)) {
    do readInitializer(parser);
    while (takeIf(parser, ","));
  } else if (language.has.typeFirst && level.contents === "loopHead") {
    readExpression(parser);
  } else if (kind === "class") {
    do if (readType(parser) && !parser.token.isOnNewLine) takeIf(parser, "(");
    while (takeIf(parser, ","));
  } else if (kind === "parameter" && parser.token.kind === "group" && isPatternLevel(parser)) {
    takeGroup(parser, "parameters");
  } else {
    readType(parser);
  }
}

/** Whether this is inside `{ a: { b = c() } }`, where a name's colon is followed by no type. */
function isPatternLevel({ level }: Parser): boolean {
  return level.group?.text === "{";
}

/** Reads C++'s `a(1)` or `a{1}`, or Dart's `a = 1` or `super(1)`, after a constructor's colon. */
function readInitializer(parser: Parser): void {
  if (parser.language.has.declarators) {
    if (readSimpleType(parser) && parser.token.kind === "group") takeGroup(parser, "list");
    return;
  }
  if (nextToken(parser.token).text === "=") {
    take(parser, "declared");
    take(parser);
  }
  readInHead(parser, true);
}

/** Reads the `=` or the `=>`, and what follows it. */
function readValue(parser: Parser, declaration: Declaration): void {
  const { kind, target, name, hasParameters } = declaration;
  const isTyped = kind === "parameter" || parser.language.has.properties;
  if (target && isTyped) addNode(parser, target, "item");
  const isArrow = take(parser).text !== "=";
  const head = { start: parser.head, end: parser.last.end };
  const value = parser.token;
  parser.target = name;
  if (kind === "alias" || kind === "class") readType(parser);
  else readExpression(parser, parser.isInHead ? CASCADE : ASSIGNMENT);
  if (hasParameters && (isArrow || !parser.language.has.typeFirst)) {
    addBody(parser, "function", head, value, name);
  }
  if (target) addNode(parser, target, "binding");
  // The `let` of `if let` is a condition.
  const starts = parser.isInHead ? [] : declaration.starts.splice(0).reverse();
  for (const start of starts) addNode(parser, start, "declaration");
  declaration.target = undefined;
}
