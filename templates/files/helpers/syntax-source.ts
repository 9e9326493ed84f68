// A part of syntax.ts: a file's text, and the brackets around a place in it.
import { codeOnly, lineIndex, matchingBracket } from "./code.ts";
import { languageOf } from "./syntax-languages.ts";
import type { Language } from "./syntax-languages.ts";
import type { Level, Token } from "./syntax-tokens.ts";

/** A write, read or delete event. */
export interface Searchable {
  text: string;
  file: { ext: string };
  written?: readonly { line: number }[];
}

export interface Span {
  start: number;
  end: number;
}

/** A text with what has been found out about it. Each part is read when it is first needed. */
export interface Source {
  readonly text: string;
  /** `text` without comments, strings and JSX text. Each JSX element is in square brackets. */
  readonly code: string;
  readonly ext: string;
  readonly language: Language;
  lineOf(offset: number): number;
  /** By the offset of their opening bracket. The whole file is at -1. */
  readonly levels: Map<number, Level>;
  readonly bracketsAround: Map<number, number>;
  /** The token that was last looked up. */
  recent: Token | undefined;
  partners: Map<number, number>;
  /** How many characters were passed in search of partners. Infinity once all are known. */
  searched: number;
}

export function sourceOf({ text, file: { ext } }: Searchable): Source {
  let lineOf: Source["lineOf"] | undefined;
  return {
    text,
    code: codeOnly(text, ext, { blankJsxText: true, bracketJsx: true }),
    ext,
    language: languageOf(ext),
    lineOf: (offset) => (lineOf ??= lineIndex(text))(offset),
    levels: new Map(),
    bracketsAround: new Map(),
    recent: undefined,
    partners: new Map(),
    searched: 0,
  };
}

/** Whether a sticky expression matches at this offset. */
export function isAt(expression: RegExp, text: string, at: number): boolean {
  expression.lastIndex = at;
  return expression.test(text);
}

/** What the first group of a sticky expression captures at this offset. */
export function captureAt(expression: RegExp, text: string, at: number): string | undefined {
  expression.lastIndex = at;
  return expression.exec(text)?.[1];
}

const GAP = /(?:\s+|\\\r?\n)*/y;
const GAP_BEFORE = /(?<=([\s\\]*))/y;

/** The offset of the first token at or after `at`. */
export function pastGap(code: string, at: number): number {
  const char = code[at]!;
  if (char > " " && char <= "~" && char !== "\\") return at;
  return isAt(GAP, code, at) ? GAP.lastIndex : at;
}

/** The offset just after the last token before `at`. */
export function beforeGap(code: string, at: number): number {
  return at - (captureAt(GAP_BEFORE, code, at) ?? "").length;
}

export function startOfLine(code: string, at: number): number {
  return at > 0 ? code.lastIndexOf("\n", at - 1) + 1 : 0;
}

/** As `matchingBracket`, but deep or unclosed brackets are not searched again and again. */
export function partnerOf(source: Source, at: number): number {
  const code = source.code;
  const known = source.partners.get(at);
  if (known !== undefined || source.searched === Infinity) return known ?? -1;
  const partner = matchingBracket(code, at);
  // Near brackets are quicker to find again than to keep.
  if (partner > at && partner - at < 100) return partner;
  if (partner >= 0) source.partners.set(at, partner).set(partner, at);
  source.searched += partner < 0 ? code.length : Math.abs(partner - at);
  if (source.searched > 8 * code.length) {
    source.partners = allPartners(code);
    source.searched = Infinity;
  }
  return partner;
}

function allPartners(code: string): Map<number, number> {
  const partners = new Map<number, number>();
  for (const [opening, closing] of ["()", "[]", "{}"]) {
    const stack: number[] = [];
    let open = code.indexOf(opening!);
    let close = code.indexOf(closing!);
    for (; close >= 0; close = code.indexOf(closing!, close + 1)) {
      for (; open >= 0 && open < close; open = code.indexOf(opening!, open + 1)) stack.push(open);
      const partner = stack.pop();
      if (partner !== undefined) partners.set(partner, close).set(close, partner);
    }
  }
  return partners;
}

const PIECE_SIZE = 128;
const BEFORE_LAST_BRACKET = /(?<=([^()[\]{}]*))/y;
/** Where blocks are indented, no brackets hold these words. */
const OUTSIDE_BRACKETS = /\s(?:def|class|return|import) /;

/** The offset of the innermost bracket that is open at `offset`, or -1. */
export function bracketAround(source: Source, offset: number): number {
  const { code, language, bracketsAround: known } = source;
  // The walk stops at round offsets and at the brackets that it skips, so a later one meets it.
  const passed: number[] = [];
  let open: number | undefined;
  for (let at = offset; (open = known.get(at)) === undefined;) {
    passed.push(at);
    const text = code.slice(at - 1 - ((at - 1) % PIECE_SIZE), at);
    const piece = captureAt(BEFORE_LAST_BRACKET, text, text.length)!;
    at -= piece.length;
    if (at === 0 || (language.has.indentation && OUTSIDE_BRACKETS.test(piece))) open = -1;
    else if (piece.length === text.length) continue;
    else if ("([{".includes(code[at - 1]!)) open = at - 1;
    else {
      const partner = partnerOf(source, at - 1);
      at = partner < 0 ? at - 1 : partner;
    }
    if (open !== undefined) break;
  }
  for (let index = 0; index < passed.length; index++) known.set(passed[index]!, open);
  return open;
}
