// A part of syntax.ts: finds the statement and the token at an offset, and indented blocks.
import { HAS_LINES, HOLDS_STATEMENTS } from "./syntax-parser.ts";
import type { Statement } from "./syntax-parser.ts";
import {
  beforeGap,
  bracketAround,
  captureAt,
  isAt,
  partnerOf,
  pastGap,
  startOfLine,
} from "./syntax-source.ts";
import type { Source } from "./syntax-source.ts";
import { parseFrom } from "./syntax-statement.ts";
import { levelIn, newLevel, nextToken, readToken } from "./syntax-tokens.ts";
import type { Level, Token } from "./syntax-tokens.ts";
import { yamlTokenAt } from "./syntax-yaml.ts";

/** No written code is nested as deeply, but text with unclosed brackets can be. */
export const MAX_LEVELS = 200;
const NEAR = 120;

/**
 * The innermost token that holds an offset, with its statement read. There is none if `mayEnter`
 * refuses brackets on the way to it, which then need not be read.
 */
export function tokenAt(
  source: Source,
  offset: number,
  mayEnter?: (level: Level) => boolean,
): Token | undefined {
  if (source.language.family === "yaml") return yamlTokenAt(source, offset);
  const recent = source.recent;
  if (recent?.start === offset && recent.kind !== "group") return recent;
  // Where places lie close together, going on from the last one saves the search for brackets.
  const from = recent && (recent.end <= offset ? recent.end : recent.start);
  let level = from! <= offset && offset - from! < NEAR ? recent!.level : undefined;
  while (level && level.end <= offset) level = level.group?.level;
  const token = innermostIn(level ?? levelAround(source, offset), offset, !level, mayEnter);
  const isInString = token?.kind === "string" && token.start < offset;
  return isInString ? innermostIn(levelAround(source, offset), offset, true) : token;
}

/** Goes down through the brackets that hold an offset. */
function innermostIn(
  outer: Level,
  offset: number,
  isOwn: boolean,
  mayEnter?: (level: Level) => boolean,
): Token | undefined {
  let token = tokenIn(outer, offset, isOwn);
  for (let depth = 0; token?.kind === "group" && depth < MAX_LEVELS; depth++) {
    if (offset === token.start || offset === token.end - 1) break;
    const level = levelIn((outer.source.recent = token));
    token = mayEnter?.(level) === false ? undefined : tokenIn(level, offset, false);
  }
  if (token) outer.source.recent = token;
  return token;
}

/** The level of the innermost brackets around an offset. Those around it are read first. */
function levelAround(source: Source, offset: number): Level {
  const { levels, code } = source;
  const unread: number[] = [];
  let level: Level | undefined;
  let open = bracketAround(source, offset);
  while (!(level = levels.get(open)) && open >= 0 && unread.length < MAX_LEVELS) {
    unread.push(open);
    open = bracketAround(source, open);
  }
  if (!level) {
    level = newLevel(source, open + 1, code.length, "statements");
    levels.set(open, level);
  }
  for (open of unread.reverse()) {
    const group = innermostIn(level, open, true);
    if (group) level = levelIn(group, open);
  }
  return level;
}

/**
 * The token of this level that holds an offset. If the offset `isOwn`, and in no inner brackets,
 * the statements long before it need not be read.
 */
export function tokenIn(level: Level, offset: number, isOwn: boolean): Token | undefined {
  let statement = level.recent;
  if (!statement || offset < statement.start || statement.end + SHORT_WAY < offset) {
    const from = statement && statement.end <= offset ? statement.end : level.start;
    const isFar = isOwn && offset - from > SHORT_WAY;
    const start = isFar ? statementStartNear(level, from, offset) : from;
    if (start > from || from === level.start) statement = parseFrom(readToken(level, start));
  }
  while (statement!.end <= offset) {
    const next = nextToken(statement!.last);
    if (next.kind === "end") return undefined;
    statement = next.statement ?? parseFrom(next);
  }
  level.recent = statement;
  let token = statement!.first;
  // A long statement is not walked from its start for each of its places.
  const recent = level.source.recent;
  if (recent?.statement === statement && recent!.start <= offset) token = recent!;
  while (token.end <= offset) token = token.next!;
  return token.start <= offset && token.kind !== "end" ? token : undefined;
}

/** Reading this much forwards is quicker than searching backwards for a better start. */
const SHORT_WAY = 60;
/** How many brackets, separators and lines a statement is read back through. */
const MAX_PIECES = 60;
/** And through how many characters outside brackets. */
const MAX_LENGTH = 1000;
const PIECE_BEFORE = /(?<=([^;,\n)\]}]{0,200}))/y;

/** The start of the statement that holds `offset`, or of one shortly before it, from `from` on. */
function statementStartNear(level: Level, from: number, offset: number): number {
  const { source, contents } = level;
  const { code } = source;
  if (contents === "element" || contents === "loopHead") return from;
  let at = offset;
  for (let pieces = 0, length = 0; pieces < MAX_PIECES && length < MAX_LENGTH; pieces++) {
    if (at - from <= SHORT_WAY) return from;
    const piece = captureAt(PIECE_BEFORE, code, at)!;
    at -= piece.length;
    length += piece.trim().length;
    if (at <= from) return from;
    const char = code[at - 1]!;
    if (")]}".includes(char)) {
      const open = partnerOf(source, at - 1);
      at = open < 0 ? at - 1 : open;
    } else if (char === "\n") {
      const end = beforeGap(code, at);
      if (startsStatement(level, end, pastGap(code, at))) return Math.max(from, at - 1);
      at = end;
    } else if (endsStatement(level, at - 1, pieces)) {
      return at;
    } else {
      at--;
    }
  }
  return Math.max(from, at);
}

const STATEMENT_START = /(?!(?:else|catch|finally|while|on)\b)[A-Za-z_@#]/y;
const WORD_BEFORE = /(?<=([\w$]*) ?)/y;

/** Whether a line that starts at `start` surely starts a statement. The last one ends at `end`. */
function startsStatement({ source, contents }: Level, end: number, start: number): boolean {
  const { code, language } = source;
  const { continuation, forms, precedence, prefixes } = language;
  const last = code[end - 1] ?? ";";
  if (last === ",") return !HOLDS_STATEMENTS[contents] && !language.has.indentation;
  if (!HAS_LINES[contents]) return false;
  if (code.slice(end, start).includes("\\")) return false;
  if (language.has.indentation) return isAt(/[A-Za-z_@]/y, code, start);
  if (!isAt(STATEMENT_START, code, start)) return false;
  if (!continuation) return last === ";" || (last === "}" && !isAt(/where\b/y, code, start));
  if (isAt(continuation, code, start) || !/[\w"'`;)\]}]/.test(last)) return false;
  // The line before must not end in a keyword, or in the head of an `if` or a loop.
  const wordEnd = last === ")" ? Math.max(0, partnerOf(source, end - 1)) : end;
  const word = captureAt(WORD_BEFORE, code, wordEnd)!;
  if (forms.has(word) || precedence.has(word) || prefixes.has(word)) return false;
  return !/^(?:extends|implements|where|by)$/.test(word);
}

/** Whether the separator at `at` surely ends a statement or an item. */
function endsStatement({ source, contents }: Level, at: number, piecesPassed: number): boolean {
  const { code, language } = source;
  // A comma may be one of `A<B, C>` or `|a, b|`. After several, it is taken for one of a list.
  if (code[at] === ",") return piecesPassed > 8 && !HOLDS_STATEMENTS[contents];
  if (code[at] !== ";" || language.has.headClauses || language.has.indentation) return false;
  if (language.directive && isAt(/(?<=(?:#|\\\r?\n)[^\n]{0,200})/y, code, at)) return false;
  return !isAt(/\s*(?:else|while)\b/y, code, at + 1);
}

/** The line that starts an indented block. */
export interface Head {
  readonly start: number;
  readonly indent: number;
  readonly parent: Head | undefined;
}

const BLOCK_WORDS = "async|def|class|for|while|if|elif|else|try|except|finally|with|match|case";
const CODE_HEAD = `^\\uFEFF?([ \\t]*)(?=(?:${BLOCK_WORDS})\\b)`;
const YAML_HEAD = String.raw`^\uFEFF?((?: |- )*)(?=[^\s:-][^\n:]*:[ \t\r]*$)`;
/** A comprehension and a conditional expression start lines with these words too. */
const MAY_BE_IN_BRACKETS = /(?:for|if|else|async|match|case)\b(?!.*:\s*$)/my;

const headsBySource = new WeakMap<Source, Head[]>();

/** The head of the innermost indented block that holds a statement. */
export function headAround(source: Source, { start }: Statement): Head | undefined {
  const heads = headsBySource.get(source) ?? readHeads(source);
  let low = 0;
  for (let high = heads.length; low < high;) {
    const middle = (low + high) >> 1;
    if (heads[middle]!.start < start) low = middle + 1;
    else high = middle;
  }
  const indent = indentAt(source.code, start);
  let head: Head | undefined = heads[low - 1];
  while (head && head.indent >= indent) head = head.parent;
  return head;
}

function readHeads(source: Source): Head[] {
  const { code, language } = source;
  const heads: Head[] = [];
  const expression = new RegExp(language.family === "yaml" ? YAML_HEAD : CODE_HEAD, "gm");
  for (const found of code.matchAll(expression)) {
    const start = found.index + found[0].length;
    if (isAt(MAY_BE_IN_BRACKETS, code, start) && bracketAround(source, start) >= 0) continue;
    const indent = found[1]!.length;
    let parent: Head | undefined = heads[heads.length - 1];
    while (parent && parent.indent >= indent) parent = parent.parent;
    heads.push({ start, indent, parent });
  }
  headsBySource.set(source, heads);
  return heads;
}

export function indentAt(code: string, at: number): number {
  return captureAt(/\uFEFF?((?:[ \t]|- )*)/y, code, startOfLine(code, at))!.length;
}

/** The end of the last token of the indented block that a statement opens. */
export function endOfIndentedBlock(source: Source, { start, end }: Statement): number {
  const { code } = source;
  const indent = indentAt(code, start);
  const lessIndented = new RegExp(String.raw`\n[ \t]{0,${indent}}(?!"""|''')\S`, "g");
  lessIndented.lastIndex = end;
  let found = lessIndented.exec(code);
  // The line may start with an interpolation of a string, or lie between brackets.
  while (found && (found[0].endsWith("{") || bracketAround(source, found.index) >= 0)) {
    found = lessIndented.exec(code);
  }
  return Math.max(end, beforeGap(code, found?.index ?? code.length));
}
