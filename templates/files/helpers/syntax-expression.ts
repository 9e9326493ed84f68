// A part of syntax.ts: reads an expression, by the precedence of its operators.
import { readControl } from "./syntax-control.ts";
import { readDeclaration } from "./syntax-declaration.ts";
import { ASSIGNMENT, CASCADE, LIST, TERNARY, UNARY } from "./syntax-languages.ts";
import {
  addBody,
  addNode,
  formOf,
  isAtLineEnd,
  lookAhead,
  MAX_DEPTH,
  take,
  takeGroup,
  takeIf,
} from "./syntax-parser.ts";
import type { Parser } from "./syntax-parser.ts";
import { isAt } from "./syntax-source.ts";
import { readItem } from "./syntax-statement.ts";
import { nextToken } from "./syntax-tokens.ts";
import type { Token } from "./syntax-tokens.ts";
import { readSimpleType, readType } from "./syntax-types.ts";

/** Reads an expression that has no operator looser than `loosest`, if there is one. */
export function readExpression(parser: Parser, loosest = ASSIGNMENT): boolean {
  const first = parser.token;
  if (parser.depth >= MAX_DEPTH) return false;
  parser.depth++;
  if (isPlainName(parser, first)) {
    take(parser);
    readSuffixes(parser, first);
  } else {
    readOperand(parser);
  }
  const isThere = parser.token !== first;
  if (isThere && !ENDS_VALUE.has(parser.token.text)) readOperators(parser, first, loosest);
  parser.depth--;
  return isThere;
}

/** Most operands are a name and nothing more, and need none of the other tests. */
export function isPlainName({ language }: Parser, token: Token): boolean {
  if (token.kind !== "word" || language.reserved.has(token.text)) return false;
  const text = nextToken(token).text;
  return text !== language.arrow && text !== "@";
}

const ENDS_VALUE = new Set(["", ";", ":"]);
const NO_SUFFIX = new Set([...ENDS_VALUE, ",", "="]);

/** Reads what follows the operand that starts with `first`. */
export function readOperators(parser: Parser, first: Token, loosest: number): void {
  const { language } = parser;
  for (;;) {
    const precedence = precedenceOfNext(parser);
    if (precedence < loosest || isAtLineEnd(parser)) return;
    const before = parser.last;
    const { text } = take(parser);
    if (precedence === ASSIGNMENT) {
      parser.target = before.text;
      if (!readExpression(parser)) return;
    } else if (precedence === LIST) {
      do if (!isAtLineEnd(parser) || !language.has.indentation) readExpression(parser, LIST + 1);
      while (takeIf(parser, ","));
    } else if (precedence === CASCADE) {
      if (parser.token.kind === "word") take(parser, "member");
      readSuffixes(parser, first);
      if (precedenceOfNext(parser) === ASSIGNMENT && take(parser)) readExpression(parser, TERNARY);
    } else if (precedence === TERNARY) {
      readExpression(parser, text === "if" ? TERNARY + 1 : ASSIGNMENT);
      if (!takeIf(parser, text === "if" ? "else" : ":")) return;
      // A cascade goes on from the whole conditional.
      readExpression(parser, language.has.arrowBodies || text === "if" ? TERNARY : ASSIGNMENT);
    } else if (language.typeOperators.has(text)) {
      // In Rust's `a as T + 1`, the `+` adds.
      (language.typeInfixes.has("+") ? readSimpleType : readType)(parser);
    } else {
      const groupsFromRight = text === language.rightAssociative;
      const hasRight = readExpression(parser, groupsFromRight ? precedence : precedence + 1);
      // Only a range may lack its right side.
      if (!hasRight && !text.startsWith("..")) return;
    }
    addNode(parser, first, "expression");
  }
}

/** Words that end an expression where any other word is an operator. */
const NO_INFIX = /^(?:by|where|get|set|private|internal|protected)$/;

/** The precedence of the next token as a binary operator, or 0. */
function precedenceOfNext(parser: Parser): number {
  const { token, language } = parser;
  const { text, kind } = token;
  if (text === parser.stopWord || kind === "group") return 0;
  const precedence = language.precedence.get(text);
  if (precedence !== undefined) return precedence;
  const { has } = language;
  if (text === ",") return has.bareLists && !parser.isInList ? LIST : 0;
  if (text === "?") return has.ternary ? TERNARY : 0;
  if (text === ".." || text === "?..") return CASCADE;
  if (kind !== "word") return 0;
  if (text === "if") return has.indentation ? TERNARY : 0;
  const isNamed = has.namedInfixes && !language.forms.has(text) && !NO_INFIX.test(text);
  return isNamed ? language.precedence.get("to")! : 0;
}

function readOperand(parser: Parser): void {
  const first = parser.token;
  const language = parser.language;
  const text = first.text;
  // C's `sizeof(a)` is written as a call, and `sizeof a` as an operator.
  const isCall = text === "sizeof" && nextToken(first).text === "(";
  const loosest = isCall ? undefined : language.prefixes.get(text);
  const form = loosest === undefined ? formOf(parser, first) : undefined;
  if (loosest !== undefined) {
    take(parser);
    // C++'s `delete[] a`.
    if (text === "delete" && language.has.declarators) takeIf(parser, "[");
    readExpression(parser, text === "-" ? (language.precedence.get("**") ?? UNARY) : loosest);
  } else if (form === "jump") {
    readJump(parser);
  } else if (first.kind === "end" || readLambda(parser)) {
    return;
  } else if (takeLambdaLabel(parser)) {
    return readOperand(parser);
  } else if (form === "optional") {
    take(parser);
    const value = parser.token;
    readPrimary(parser, undefined);
    do {
      addNode(parser, value, "expression");
      addNode(parser, first, "expression");
    } while (takeSuffix(parser));
    return;
  } else if (language.has.casts && text === "(" && isCast(parser)) {
    takeGroup(parser, "types", "suffix");
    if (takeIf(parser, "{", "suffix")) return readSuffixes(parser, first);
    readExpression(parser, UNARY);
  } else if (language.has.typeLast && /^(?:\[|map|chan|struct|interface)$/.test(text)) {
    // A type is a value only with its items, or as a conversion.
    readSimpleType(parser);
    if (takeIf(parser, "{", "suffix") || takeIf(parser, "(", "suffix")) readSuffixes(parser, first);
    return;
  } else {
    readPrimary(parser, form);
    if (parser.token !== first) readSuffixes(parser, first);
    return;
  }
  addNode(parser, first, "expression");
}

/** Reads `return`, `throw` or the like, with its value. */
function readJump(parser: Parser): void {
  const keyword = take(parser, "keyword");
  // Kotlin's `return@label`.
  if (!parser.token.isSpaced && takeIf(parser, "@")) take(parser);
  if (keyword.text === "yield" && !takeIf(parser, "*")) takeIf(parser, "from");
  if (!parser.token.isOnNewLine || !parser.endsAtLine) readExpression(parser);
}

function readPrimary(parser: Parser, form: ReturnType<typeof formOf>): void {
  const { token, language } = parser;
  const { text, kind } = token;
  const { has } = language;
  if (form === "new" && nextToken(token).kind !== "operator") {
    readNew(parser);
  } else if (text === "async" && formOf(parser, nextToken(token)) === "function") {
    readDeclaration(parser, "function");
  } else if (form === "function" || (form === "class" && !has.typeFirst)) {
    readDeclaration(parser, form);
  } else if (form === "variable" && parser.isInHead) {
    readDeclaration(parser, form);
  } else if (form !== undefined && readControl(parser, form, true)) {
    // An `if` or a `match` can be a value.
  } else if (text === "{") {
    const isLiteral = parser.last.text === "<" || parser.last.text === "const";
    if (parser.isInHead && !language.lambdaParameters && !isLiteral) return;
    if (language.lambdaParameters) readBraceLambda(parser);
    else takeGroup(parser, has.blockValues ? "statements" : "list");
  } else if (text === "<" && kind === "group") {
    // Type arguments before a value, as in `<int>[1]` and `<T>value`.
    take(parser);
    if (parser.token.kind !== "operator") readPrimary(parser, undefined);
  } else if (kind !== "operator") {
    if (form !== "clause") take(parser);
  } else if (text === "." || text === "...") {
    // Swift's `.name`, and Python's `...`.
    take(parser);
    if (text === "." && parser.token.kind === "word") take(parser, "member");
  }
}

function readNew(parser: Parser): void {
  const keyword = take(parser, "keyword");
  if (formOf(parser, parser.token) === "class") return readDeclaration(parser, "class");
  if (!takeIf(parser, "(") || parser.token.kind === "word") readSimpleType(parser);
  const hasArguments = takeIf(parser, "(", "suffix");
  if (parser.token.text !== "{" || !parser.language.has.typeFirst) return;
  addNode(parser, keyword, "expression");
  const group = takeGroup(parser, hasArguments ? "members" : "list", "suffix");
  if (hasArguments) addBody(parser, "class", { start: parser.head, end: group.start }, group);
}

/** What only a type can be: it ends in `*` or `&`, or in the name of a number type. */
const SURELY_A_TYPE =
  /^[\w\s:<>,*]*(?:[*&]|\b(?:int|char|long|short|float|double|byte|void|unsigned|bool)|_t)\s*$/;
const MAYBE_A_TYPE = /^\s*[\w$:][\w$\s:.,?*&<>[\]]*$/;

function isCast({ token, language, level, endsAtLine }: Parser): boolean {
  const next = nextToken(token);
  if (token.end - token.start > 200 || (next.isOnNewLine && endsAtLine)) return false;
  if (next.kind === "word") return !language.precedence.has(next.text);
  const inner = level.source.code.slice(token.start + 1, token.end - 1);
  if (next.kind === "string" || /^[({!~]$/.test(next.text)) return MAYBE_A_TYPE.test(inner);
  if (!language.prefixes.has(next.text)) return false;
  // `(T) &a` has a space on one side at most, and `(a) & b` has one on both.
  const hugsOperand = /^[-*&]$/.test(next.text) && !nextToken(next).isSpaced;
  return SURELY_A_TYPE.test(inner) || (hugsOperand && /^[A-Z]\w*$/.test(inner));
}

/** Reads the members, calls and indexes after the operand that starts with `first`. */
export function readSuffixes(parser: Parser, first: Token): void {
  do addNode(parser, first, "expression");
  while (!NO_SUFFIX.has(parser.token.text) && takeSuffix(parser));
}

function takeSuffix(parser: Parser): boolean {
  const token = parser.token;
  const last = parser.last;
  const language = parser.language;
  const text = token.text;
  const kind = token.kind;
  if (language.memberOperators.has(text)) return takeMember(parser);
  if (token.isOnNewLine && parser.endsAtLine) return false;
  if (text === "(") return take(parser, "suffix") === token;
  if (text === "{" || takeLambdaLabel(parser)) return takeBraces(parser);
  if (kind === "group") {
    if (text === "<>" || (text === "<" && last.kind !== "word")) return false;
    take(parser, "suffix");
  } else if (kind === "string" || (last.kind === "string" && kind === "word")) {
    // Strings in a row are one, also with C's macros between them. A template touches its tag.
    const isJoined = kind === last.kind || language.has.textMacros;
    if (!isJoined && (token.isSpaced || kind === "word")) return false;
    take(parser);
  } else if (text === "!" && language.has.macros && nextToken(token).kind === "group") {
    take(parser);
    takeGroup(parser, parser.token.text === "{" ? "statements" : "list", "suffix");
  } else if (last.text === "macro_rules" && takeIf(parser, "!")) {
    take(parser, "declared");
    takeGroup(parser, "statements", "suffix");
  } else {
    if (!language.postfixes.has(text) || token.isOnNewLine) return false;
    if (token.isSpaced && (text === "?" || text === "!")) return false;
    take(parser);
  }
  return true;
}

function takeMember(parser: Parser): boolean {
  if (parser.token.isOnNewLine && isAtLineEnd(parser)) return false;
  const { text } = take(parser);
  if (parser.token.kind === "group") {
    // Java has `a.<T>f()`, Go `a.(T)`, and JavaScript `a?.(b)`.
    const group = takeGroup(parser, text === "." ? "types" : "list", "suffix");
    if (text !== "." || group.text !== "<") return true;
  }
  if (parser.token.kind !== "operator") take(parser, "member");
  return true;
}

/** Takes the label of Kotlin's `name@{ … }`. */
function takeLambdaLabel(parser: Parser): boolean {
  const { token, language, level } = parser;
  if (!language.has.atLabels || !isAt(/\w+@ ?\{/y, level.source.code, token.start)) return false;
  take(parser);
  return takeIf(parser, "@");
}

/** Swift's `var a = 1 { didSet { … } }`. */
const OBSERVERS = /\{\s*(?:willSet|didSet)\b/y;

/** Takes the braces after an operand, if they are its fields or its last argument. */
function takeBraces(parser: Parser): boolean {
  const { token, last, language, level } = parser;
  if (!language.lambdaParameters) {
    const followsName = last.kind === "word" || last.text === "<" || last.text === "[";
    if (!language.has.structLiterals || parser.isInHead || !followsName) return false;
    takeGroup(parser, "list", "suffix");
    return true;
  }
  if (isAt(OBSERVERS, level.source.code, token.start)) return false;
  const next = nextToken(token);
  if (parser.isInHead && (next.isOnNewLine || !/^[{.,]$/.test(next.text))) return false;
  readBraceLambda(parser, "suffix");
  // Swift's `a { … } label: { … }`.
  while (!parser.token.isOnNewLine && isAt(/\w+: *\{/y, level.source.code, parser.token.start)) {
    take(parser);
    take(parser);
    readBraceLambda(parser, "suffix");
  }
  return true;
}

function readBraceLambda(parser: Parser, role?: Token["role"]): void {
  const name = nameOfValue(parser, parser.token);
  const group = takeGroup(parser, "lambda", role);
  addBody(parser, "function", { start: parser.head, end: group.start }, group, name);
}

/** The name that the value which starts with `first` is given, as in `name = () => …`. */
export function nameOfValue({ target }: Parser, first: Token): string | undefined {
  return NAMES_VALUE.has(first.previous?.text) ? target : undefined;
}

const NAMES_VALUE = new Set<string | undefined>(["=", ":", ":="]);

/** Reads a function without a name that starts with its parameters, if there is one. */
function readLambda(parser: Parser): boolean {
  const { token: first, language } = parser;
  if (!startsLambda(parser)) return false;
  const name = nameOfValue(parser, first);
  takeLambdaHead(parser);
  const head = { start: parser.head, end: parser.last.end };
  const body = parser.token;
  const hasBlock = body.text === "{" && !language.has.indentation;
  const isValue = parser.last.text === "=>" && language.has.arrowBodies;
  if (hasBlock && !isValue) takeGroup(parser, "statements");
  else readExpression(parser, language.has.indentation ? TERNARY : ASSIGNMENT);
  addBody(parser, "function", head, body, name);
  // A lambda with a block may be called at once.
  if (hasBlock && !parser.token.isSpaced) readSuffixes(parser, first);
  else addNode(parser, first, "expression");
  return true;
}

function startsLambda(parser: Parser): boolean {
  const token = parser.token;
  const arrow = parser.language.arrow;
  const isMarked = token.text === "async" || token.text === "move";
  const first = isMarked ? nextToken(token) : token;
  if (first.text === arrow) return isMarked && arrow !== parser.stopWord;
  if (parser.language.forms.get(first.text) === "lambda") return true;
  if (first.text === "[")
    return parser.language.has.bracketLambdas === true && lookAhead(parser, takeLambdaHead);
  if (arrow === undefined || arrow === parser.stopWord) return false;
  if (first.text !== "(" && first.text !== "<" && first.kind !== "word") return false;
  const { text } = nextToken(first);
  if (text === arrow) return first.kind === "group" || !parser.language.has.unmarkedLambdas;
  return first.kind === "group" && AFTER_PARAMETERS.has(text) && lookAhead(parser, takeLambdaHead);
}

/** What else may follow the parameters of a lambda, or its type parameters. */
const AFTER_PARAMETERS = new Set(["(", ":", "{", "async", "sync"]);

/** Takes all that stands before a lambda's body, and returns whether it is that. */
function takeLambdaHead(parser: Parser): boolean {
  const { arrow, has, forms } = parser.language;
  if (nextToken(parser.token).text !== arrow) takeIf(parser, "async");
  if (arrow === undefined) takeIf(parser, "move");
  const { text, kind } = parser.token;
  if (forms.get(text) === "lambda") return takeMarkedParameters(parser);
  if (text === "[" && has.bracketLambdas) {
    take(parser);
    if (parser.token.text === "(") takeGroup(parser, "parameters");
    while (parser.token.kind === "word") take(parser);
    if (takeIf(parser, "->")) readType(parser);
    return parser.token.text === "{";
  }
  if (arrow === undefined) return false;
  if (kind === "word" && !has.unmarkedLambdas) return take(parser) && takeIf(parser, arrow);
  takeIf(parser, "<");
  if (takeGroup(parser, "parameters").text !== "(") return false;
  if (has.objectTypes && takeIf(parser, ":")) readType(parser);
  if (!has.unmarkedLambdas) return takeIf(parser, arrow);
  if (takeIf(parser, "async") || takeIf(parser, "sync")) takeIf(parser, "*");
  return takeIf(parser, arrow) || (parser.token.text === "{" && !parser.isInHead);
}

/** Takes Python's `lambda a, b:`, or Rust's `|a, b| -> T`. */
function takeMarkedParameters(parser: Parser): boolean {
  const { text } = take(parser, "keyword");
  if (text !== "||") {
    const { stopWord, isInList } = parser;
    const close = text === "|" ? "|" : ":";
    Object.assign(parser, { stopWord: close, isInList: true });
    while (parser.token.text !== close && parser.token.kind !== "end") {
      if (!takeIf(parser, ",") && !takeIf(parser, ";")) readItem(parser, "parameters");
    }
    Object.assign(parser, { stopWord, isInList });
    if (!takeIf(parser, close)) return false;
  }
  if (takeIf(parser, "->")) readType(parser);
  return true;
}
