// A part of syntax.ts: reads a type.
import {
  addBody,
  addNode,
  isAtLineEnd,
  MAX_DEPTH,
  take,
  takeGroup,
  takeIf,
} from "./syntax-parser.ts";
import type { Parser } from "./syntax-parser.ts";
import { isAt } from "./syntax-source.ts";
import { nextToken } from "./syntax-tokens.ts";
import type { Token } from "./syntax-tokens.ts";

/** Reads a type with its unions and bounds, and returns whether there was one. */
export function readType(parser: Parser): boolean {
  const first = parser.token;
  if (!readSimpleType(parser)) return false;
  while (parser.language.typeInfixes.has(parser.token.text) && !isAtLineEnd(parser)) {
    const { text } = take(parser);
    readSimpleType(parser);
    // TypeScript's `A extends B ? C : D`.
    if (text === "extends" && parser.depth++ < MAX_DEPTH && takeIf(parser, "?")) {
      if (readType(parser) && takeIf(parser, ":")) readType(parser);
    }
    addNode(parser, first, "type");
  }
  return true;
}

/** Reads a type that has no binary operator. */
export function readSimpleType(parser: Parser): boolean {
  if (parser.depth >= MAX_DEPTH) return false;
  const first = parser.token;
  parser.depth++;
  if (takePrefix(parser)) {
    if (!isAtLineEnd(parser) || first.kind === "operator") readSimpleType(parser);
  } else if (takeBase(parser)) {
    do addNode(parser, first, "type");
    while (takeSuffix(parser));
  }
  parser.depth--;
  addNode(parser, first, "type");
  return parser.token !== first;
}

function takePrefix(parser: Parser): boolean {
  const { token, language } = parser;
  const { text } = token;
  if (text === "@" || (text === "extern" && nextToken(token).kind === "string")) {
    take(parser);
  } else if (language.has.typeLast && (text === "[" || text === "map")) {
    takeIf(parser, "map");
  } else if (text === "<" || (text === "for" && nextToken(token).text === "<")) {
    if (takeIf(parser, "for") === false && nextToken(token).text !== "(") return false;
  } else if (!language.typePrefixes.has(text)) {
    // A lifetime after `&`.
    if (text[0] !== "'" || token.kind !== "word" || parser.last.text !== "&") return false;
  }
  take(parser);
  return true;
}

function takeBase(parser: Parser): boolean {
  const { token, language } = parser;
  if (token.kind === "operator" || token.kind === "end") return false;
  if (token.text === "{" && !language.has.objectTypes) return false;
  if (token.kind === "group") takeGroup(parser, token.text === "{" ? "members" : "types");
  else take(parser);
  if (!language.has.typeLast) return true;

  if (token.text === "func" && parser.token.text === "(") {
    takeGroup(parser, "types");
    if (!parser.token.isOnNewLine) readSimpleType(parser);
  } else if (/^(?:struct|interface)$/.test(token.text) && parser.token.text === "{") {
    const group = takeGroup(parser, "members");
    addBody(parser, "class", { start: parser.head, end: group.start }, group, parser.target);
  }
  return true;
}

function takeSuffix(parser: Parser): boolean {
  const { token, last, language } = parser;
  const { text } = token;
  if (token.isOnNewLine) return false;
  if (text === "." || text === "::") {
    take(parser);
    if (parser.token.kind === "word") take(parser, "member");
    // Kotlin's `A.() -> B`.
    else if (parser.token.text === "(") takeGroup(parser, "types");
  } else if (token.kind === "group") {
    if (text === "{" || (text === "(" && !language.typeFunctions.has(nameBefore(token)))) {
      return false;
    }
    if (text === "[" && token.isSpaced) return false;
    takeGroup(parser, text === "[" && holdsValues(token) ? "list" : "types");
  } else if (last.text === "(" && isResultArrow(parser, token)) {
    while (parser.token.kind === "word") take(parser);
    take(parser);
    readType(parser);
  } else {
    // With a space before it, `?` is an operator.
    if (!language.typeSuffixes.has(text) || (token.isSpaced && /^[?!]/.test(text))) return false;
    take(parser);
  }
  return true;
}

/** The size of an array is a value, and so is the call in Python's `Annotated[A, b()]`. */
function holdsValues({ level, start, end }: Token): boolean {
  const { language, code } = level.source;
  if (language.has.indentation) return code.slice(start, end).includes("(");
  return language.has.typeFirst === true;
}

const PARAMETERS = /\(\s*(?:[).{[]|[\w$]+\s*[:,?)])/y;

function isResultArrow({ language, level, last }: Parser, token: Token): boolean {
  let arrow = token;
  while (arrow.text === "async" || arrow.text === "throws") arrow = nextToken(arrow);
  if (language.has.typeFirst || arrow.text !== (language.arrow ?? "->")) return false;
  // In `(a): (B | C) => d`, the arrow is that of the function.
  return arrow.text === "->" || isAt(PARAMETERS, level.source.code, last.start);
}

/** The word before a token, past any type arguments. */
export function nameBefore({ previous }: Token): string {
  const name = previous?.kind === "group" && previous.text !== "(" ? previous.previous : previous;
  return name?.kind === "word" ? name.text : "";
}
