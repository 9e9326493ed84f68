// A part of syntax.ts: the state of the parser, and what it records. It reads one statement at a
// time, and never fails: a token that fits no rule is passed over. Functions that run for
// every token do not destructure, which in QuickJS takes three jumps.
import type { Form, Language } from "./syntax-languages.ts";
import { isAt } from "./syntax-source.ts";
import type { Span } from "./syntax-source.ts";
import { nextToken, readToken } from "./syntax-tokens.ts";
import type { Contents, Level, Token } from "./syntax-tokens.ts";

/** Tokens that belong together, so that a hole can stand for them. */
export interface Node {
  /** A `binding` gives a name a value, and is no assignment. An `item` is any other whole. */
  readonly kind: "expression" | "type" | "binding" | "declaration" | "item";
  readonly first: Token;
  readonly last: Token;
  /** The next smaller nodes that have the same first token, and the same last one. */
  readonly sameStart: Node | undefined;
  readonly sameEnd: Node | undefined;
}

/** A statement, or an item of a list, with its `;` or `,`. */
export interface Statement extends Span {
  readonly first: Token;
  last: Token;
  /** Its functions, loops and classes, the inner before the outer. */
  readonly bodies: Body[];
  /** The indented block that it opens. */
  block: Body | undefined;
}

export interface Body extends Span {
  readonly kind: "function" | "loop" | "class" | "module" | "macro" | "block";
  readonly head: Span;
  readonly name: string | undefined;
  /** The brackets that are the body, if it has any. */
  readonly group: Token | undefined;
}

export interface Parser {
  readonly level: Level;
  readonly language: Language;
  readonly statement: Statement;
  /** The token to read next, and the one that was read last. */
  token: Token;
  last: Token;
  /** The start of the innermost statement. */
  head: number;
  /** The name that the value being read is given. */
  target: string | undefined;
  /** Whether a comma ends what is being read. */
  isInList: boolean;
  /** Whether a line end can end it. */
  endsAtLine: boolean;
  /** Whether a `{` opens the body of an `if`, a loop or a class, and is no part of a value. */
  isInHead: boolean;
  /** An operator that ends an expression here, such as the `in` of a `for`. */
  stopWord: string;
  isLookingAhead: boolean;
  depth: number;
  tokensLeft: number;
}

/** A longer statement is read as several. These limits keep the time and the stack small. */
const MAX_TOKENS = 2000;
export const MAX_DEPTH = 100;

export function parserAt(first: Token): Parser {
  const level = first.level;
  const start = first.start;
  const language = level.source.language;
  const isInList = !HOLDS_STATEMENTS[level.contents];
  return {
    level,
    language,
    statement: { start, end: start, first, last: first, bodies: [], block: undefined },
    token: first,
    last: first,
    head: start,
    target: undefined,
    isInList,
    endsAtLine: HAS_LINES[level.contents] === true && language.continuation !== undefined,
    isInHead: false,
    stopWord: "",
    isLookingAhead: false,
    depth: 0,
    tokensLeft: level.contents === "element" ? Infinity : MAX_TOKENS,
  };
}

type ByContents = Partial<Record<Contents, true>>;
export const HOLDS_STATEMENTS: ByContents = { statements: true, lambda: true, members: true };
export const HAS_LINES: ByContents = { ...HOLDS_STATEMENTS, arms: true };

/** Moves past the next token, and returns it. */
export function take(parser: Parser, role?: Token["role"]): Token {
  const token = parser.token;
  const level = parser.level;
  if (token.kind === "end") return token;
  token.statement = parser.statement;
  token.role = role;
  parser.last = token;
  if (parser.tokensLeft-- <= 0) parser.token = readToken(level, level.end);
  else parser.token = token.next ?? readToken(level, token.end, token);
  return token;
}

/** Moves past the next token if it has this text. */
export function takeIf(parser: Parser, text: string, role?: Token["role"]): boolean {
  if (parser.token.text !== text) return false;
  take(parser, role);
  return true;
}

export function takeGroup(parser: Parser, contents: Contents, role?: Token["role"]): Token {
  parser.token.contents = contents;
  return take(parser, role);
}

/** Records the tokens from `first` to the last one read as a node. */
export function addNode(parser: Parser, first: Token, kind: Node["kind"]): void {
  const last = parser.last;
  if (parser.isLookingAhead || parser.token === first) return;
  first.starts = last.ends = { kind, first, last, sameStart: first.starts, sameEnd: last.ends };
}

/** Records the text from `first` to the last token read as the body of something. */
export function addBody(
  parser: Parser,
  kind: Body["kind"],
  head: Span,
  first: Token,
  name?: string,
): void {
  if (parser.isLookingAhead || parser.token === first) return;
  const group = first === parser.last && first.text === "{" ? first : undefined;
  const start = group ? first.start + 1 : first.start;
  parser.statement.bodies.push({ kind, head, name, group, start, end: parser.last.end });
}

/** The result of `read`, which leaves no trace. */
export function lookAhead(parser: Parser, read: (copy: Parser) => boolean): boolean {
  const { token, last, tokensLeft, isLookingAhead } = parser;
  parser.isLookingAhead = true;
  const result = read(parser);
  for (let one: Token | undefined = token; one?.statement; one = one.next) {
    one.statement = one.contents = undefined;
  }
  parser.token = token;
  parser.last = last;
  parser.tokensLeft = tokensLeft;
  parser.isLookingAhead = isLookingAhead;
  return result;
}

/** Whether a line end before the next token ends the statement. */
export function isAtLineEnd({ token, endsAtLine, language, level }: Parser): boolean {
  if (!token.isOnNewLine) return false;
  if (language.directive && isAt(language.directive, level.source.code, token.start)) return true;
  return endsAtLine && !isAt(language.continuation!, level.source.code, token.start);
}

/** Whether the statement, or the item of a list, has no more tokens. */
export function isAtEnd({ token: { text }, isInList }: Parser): boolean {
  return text === "," ? isInList : text === "" || text === ";";
}

/** What a token starts, if it is a keyword here. */
export function formOf({ language }: Parser, token: Token): Form | undefined {
  const form = language.forms.get(token.text);
  if (form === undefined || !language.softKeywords.has(token.text)) return form;
  const next = nextToken(token);
  const isName = next.kind === "word" && !language.precedence.has(next.text) && next.text !== "of";
  return (isName || next.kind === "string") && !next.isOnNewLine ? form : undefined;
}
