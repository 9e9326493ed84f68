// A part of syntax.ts: reads the tokens between one pair of brackets. Inner brackets, with all that
// they hold, are one token, so only the code near a possible match is ever read.
import type { Language } from "./syntax-languages.ts";
import type { Statement, Node } from "./syntax-parser.ts";
import { isAt, partnerOf } from "./syntax-source.ts";
import type { Source, Span } from "./syntax-source.ts";

/** What a pair of brackets holds. The statement around them decides that. */
export type Contents =
  | "statements"
  | "lambda" // Parameters, and then statements.
  | "loopHead"
  | "members"
  | "arms"
  | "list"
  | "parameters"
  | "types"
  | "element";

/** The text between one pair of brackets, or the whole file. */
export interface Level extends Span {
  readonly source: Source;
  readonly contents: Contents;
  readonly group: Token | undefined;
  /** How many brackets are around it. */
  readonly depth: number;
  readonly lexer: RegExp;
  /** Tokens that start from here on need a closer look: the level's end, and all in an element. */
  readonly plainEnd: number;
  /** The statement that was last looked up, from which the next search goes on. */
  recent: Statement | undefined;
  /** In a JSX element, the offset past the opening tag, once that has been read. */
  childrenStart: number;
}

export interface Token extends Span {
  /** `text` is a word between JSX tags, and `end` stands after the last token of a level. */
  kind: "word" | "operator" | "string" | "group" | "text" | "end";
  /** Of a group, only the opening bracket. That of a JSX element is `<>`. */
  text: string;
  readonly level: Level;
  isSpaced: boolean;
  isOnNewLine: boolean;
  readonly previous: Token | undefined;
  next: Token | undefined;
  // The parser fills in the rest.
  statement: Statement | undefined;
  /** `suffix` is for brackets that are no value: those of a call, an index or a cast. */
  role: "keyword" | "member" | "declared" | "suffix" | undefined;
  contents: Contents | undefined;
  /** The largest node that starts with this token, and the largest that ends with it. */
  starts: Node | undefined;
  ends: Node | undefined;
}

const LETTER = String.raw`\w$\u00aa-\u1fff\u2070-\ufefe`;
const NUMBER = String.raw`\d(?:[eE][-+]\d|'\w|\.(?![.a-zA-Z_$])|\w)*`;
const STRING_PREFIX = `[rRbBfFuULtc8]{1,3}#*["']`;
const QUOTE = String.raw`[rRbBfFuULtc8]{0,3}#*(?:"""|'''|["'\x60])`;
const OPERATOR = String.raw`\.\.[.=]?|[=!]==?|(?:\*\*|<<|>>>?|&&|\|\||\?\?)=?|[-=]>|::|\+\+|--`;
const ASSIGNMENT = "[-+*/%&|^<>:]=";

/** Its groups: the gap, a line end in it, the language's own token, a word, a quote, the rest. */
function lexerOf(language: Language): RegExp {
  const gap = String.raw`((?:[^\S\n]+|\\\r?\n)*(\n\s*(?:\\\r?\n\s*)*)?)`;
  const own = language.tokens?.source ?? "(?!)";
  const word = `(?!${STRING_PREFIX})(?:${NUMBER}|[${LETTER}]+)`;
  const other = `[,;()[\\]{}]|${OPERATOR}|${ASSIGNMENT}|[^]?`;
  return new RegExp(`${gap}(?:(${own})|(${word})|(${QUOTE})|(${other}))`, "y");
}

export function nextToken(token: Token): Token {
  return token.next ?? readToken(token.level, token.end, token);
}

/**
 * The first token of a level at or after `at`. Every token passes here, and in QuickJS a regular
 * expression costs as much as a dozen branches, so brackets and separators are read without one.
 */
export function readToken(level: Level, at: number, previous?: Token): Token {
  const code = level.source.code;
  const start = code[at] === " " ? at + 1 : at;
  const token: Token = {
    kind: "word",
    text: "",
    start,
    end: start + 1,
    level,
    isSpaced: start > at,
    isOnNewLine: false,
    previous,
    next: undefined,
    statement: undefined,
    role: undefined,
    contents: undefined,
    starts: undefined,
    ends: undefined,
  };
  if (previous) previous.next = token;
  const char = code[start]!;
  if (start >= level.plainEnd) {
    if (start < level.end || level.contents === "element") lex(token, at);
    else finishAtEdge(token, at, undefined);
  } else if (ALONE[char] || (char === "." && code[start + 1] !== ".")) {
    finishPunctuation(token, char);
  } else {
    lex(token, at);
  }
  return token;
}

function lex(token: Token, at: number): void {
  const level = token.level;
  const lexer = level.lexer;
  lexer.lastIndex = at;
  const found = lexer.exec(level.source.code) ?? ["", ""];
  token.start = at + found[1]!.length;
  token.end = lexer.lastIndex;
  token.isSpaced = token.start > at;
  token.isOnNewLine = found[2] !== undefined;
  if (token.start >= level.plainEnd && finishAtEdge(token, at, found[6])) return;
  if (found[4] !== undefined) token.text = found[4];
  else if (found[6] !== undefined) finishPunctuation(token, found[6]);
  else if (found[5] !== undefined) finishString(token, found[5]);
  else finishOwn(token, found[3]!);
}

/** Characters that are never the start of a longer token. */
const ALONE: Record<string, true> = { "(": true, "[": true, "{": true, ",": true, ";": true };
const OPENING = new Set("([{");

function finishPunctuation(token: Token, text: string): void {
  const level = token.level;
  const start = token.start;
  const source = level.source;
  token.kind = "operator";
  token.text = text;
  if (OPENING.has(text)) {
    // Brackets that are never closed hold all that follows.
    const close = partnerOf(source, start) >>> 0;
    token.kind = "group";
    token.end = (close < level.end ? close : level.end) + 1;
    if (source.text[start] === "<") token.text = "<>";
  } else if (text === "<" && source.language.has.angles && start < level.childrenStart) {
    const isOperand =
      token.previous?.kind !== "operator" && !source.language.forms.has(token.previous?.text ?? "");
    const close = closingAngle(level, start, isOperand && token.isSpaced);
    if (close >= 0) Object.assign(token, { kind: "group", end: close + 1 });
  } else if (token.end > level.end) {
    // The `>` that closes type arguments is no part of the operator before it.
    token.text = source.code.slice(start, (token.end = level.end));
  }
}

function finishString(token: Token, opening: string): void {
  const { source, end } = token.level;
  const close = endOfString(source, opening, token.end);
  token.kind = close < 0 || close > end ? "operator" : "string";
  if (token.kind === "string") token.end = close;
  token.text = source.text.slice(token.start, token.end);
}

function finishOwn(token: Token, text: string): void {
  // A regex literal is blank between its slashes.
  const isRegex = text.startsWith("/ ");
  token.kind = isRegex ? "string" : /^['#\w]/.test(text) ? "word" : "operator";
  const { source } = token.level;
  token.text = isRegex ? source.text.slice(token.start, token.end) : text.replace(/\s+/, " ");
}

/** Finishes a token that is the end of its level, or that is particular to JSX. */
function finishAtEdge(token: Token, at: number, punctuation: string | undefined): boolean {
  const { level, start } = token;
  const mayBeText = at >= level.childrenStart && token.isSpaced;
  const word = mayBeText ? /\S+/.exec(level.source.text.slice(at, start)) : null;
  if (word) {
    token.kind = "text";
    token.text = word[0];
    token.end = (token.start = at + word.index) + word[0].length;
  } else if (start >= level.end) {
    token.kind = "end";
    token.text = "";
    token.start = token.end = level.end;
  } else {
    if (punctuation === undefined || punctuation === "<" || OPENING.has(punctuation)) return false;
    token.kind = "operator";
    token.text = punctuation[0]!;
    token.end = start + 1;
    if (token.text === ">") level.childrenStart = token.end;
  }
  return true;
}

export function isUnclosed(group: Token): boolean {
  return group.end > group.level.end;
}

/** The end of a blanked string, past any interpolation, or -1. `from` is just after `opening`. */
function endOfString(source: Source, opening: string, from: number): number {
  const { code } = source;
  const quote = opening.length === 1 ? opening : opening.replace(/^[\w#]+/, "");
  const hashes = opening.length === 1 ? 0 : opening.split("#").length - 1;
  for (let at = from; at > 0;) {
    const close = code.indexOf(quote, at);
    if (close < 0) break;
    const bracket = close === at ? -1 : code.slice(at, close).search(/[{(]/);
    if (bracket < 0) return close + quote.length + hashes;
    at = partnerOf(source, at + bracket) + 1;
  }
  return -1;
}

const MAX_TYPE_PIECES = 50;
/** What type arguments are made of, apart from brackets. `&&` is in them only as in `T&&>`. */
const TYPE_TEXT = /(?:[^<>()[\]{};&|=-]{1,200}|[-=]>?|&&(?=\s*[>,.])|&(?!&)|\|(?!\|)){0,20}/y;

/** The `>` that closes type arguments which open at `open`, or -1 if that `<` compares. */
function closingAngle({ source, end }: Level, open: number, followsSpace: boolean): number {
  const { code } = source;
  if (followsSpace && code[open + 1]! <= " ") return -1;
  let depth = 1;
  for (let at = open, pieces = 0; at >= 0 && pieces < MAX_TYPE_PIECES; pieces++) {
    isAt(TYPE_TEXT, code, at + 1);
    at = TYPE_TEXT.lastIndex;
    const char = at < end ? code[at] : ";";
    if (char === "<") depth++;
    else if (char === "(" || char === "[" || char === "{") at = partnerOf(source, at);
    else if (char !== ">") break;
    else if (--depth === 0) return isAt(/> ?\d|>= \d/y, code, at) ? -1 : at;
  }
  return -1;
}

/** The level inside a group, or inside the bracket at `open` of a string's interpolation. */
export function levelIn(group: Token, open = group.start): Level {
  const source = group.level.source;
  const known = source.levels.get(open);
  if (known) return known;
  let { contents = "list" as Contents } = group;
  let end = group.end - 1;
  if (open !== group.start) [contents, end] = ["list", partnerOf(source, open)];
  else if (group.text[0] === "<") contents = group.text === "<" ? "types" : "element";
  const level = newLevel(source, open + 1, end, contents, group);
  source.levels.set(open, level);
  return level;
}

export function newLevel(
  source: Source,
  start: number,
  end: number,
  contents: Contents,
  group?: Token,
): Level {
  return {
    source,
    start,
    end,
    contents,
    group,
    depth: group ? group.level.depth + 1 : 0,
    lexer: (source.language.lexer ??= lexerOf(source.language)),
    plainEnd: contents === "element" ? start : end,
    recent: undefined,
    childrenStart: Infinity,
  };
}

/** The text of a span without its comments, and with `gap` in place of each piece of layout. */
export function squeezed(source: Source, span: Span, gap: string): string {
  const { code, text } = source;
  const level = newLevel(source, span.start, span.end, "list");
  const whole = code.slice(span.start, span.end);
  if (gap === " " && !/["'`/[]|[^\S ]| {2}/.test(whole)) return whole.trim();
  const piece = /[^"'`/]*/y;
  let result = "";
  for (let at = span.start; at < span.end;) {
    const rest = code.slice(at, span.end);
    const plain = isAt(piece, rest, 0) ? rest.slice(0, piece.lastIndex) : "";
    // The brackets that stand for JSX elements go back to what they were.
    const restored = plain.replace(/[[\]]/g, (_, index: number) => text[at + index]!);
    result += restored.replace(/\s+/g, gap);
    at += plain.length;
    if (at >= span.end) break;
    const { kind, end } = readToken(level, at);
    result += kind === "string" ? text.slice(at, end) : code[at];
    at = kind === "string" ? end : at + 1;
  }
  return result.trim();
}
