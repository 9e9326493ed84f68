// Searches in a command line's text, and maps the offsets of an unquoted word back into it.

export type OffsetMap = (offset: number, isEnd?: boolean) => number;

export const ESCAPE =
  /\\(?:[abeEfnrtv\\'"?]|x[\dA-Fa-f]{1,2}|u[\dA-Fa-f]{1,4}|U[\dA-Fa-f]{1,8}|[0-7]{1,3})/g;
export const CONTROLS: Record<string, string> = {
  a: "\x07",
  b: "\b",
  e: "\x1b",
  E: "\x1b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};
const CONTINUATION = /\\\r?\n/g;
const MAX_MATCH_LENGTH = 300;

/** The character that an escape of `$'…'` stands for. */
export function unescaped(escape: string): string {
  const char = escape[1]!;
  if (char >= "0" && char <= "7") return String.fromCharCode(parseInt(escape.slice(1), 8));
  if (!"xuU".includes(char)) return CONTROLS[char] ?? char;
  const codePoint = parseInt(escape.slice(2), 16);
  return codePoint <= 0x10ffff ? String.fromCodePoint(codePoint) : escape;
}

/** Maps the offsets of an unquoted word to those of its quoted form, between `start` and `end`. */
export function offsetsIn(text: string, start: number, end: number, word: string): OffsetMap {
  if (text.startsWith(word, start)) return (offset) => start + offset;
  if (text.startsWith(word, start + 1)) return (offset) => start + 1 + offset;
  let at = start;
  if (text.startsWith("$'", start)) at += 2;
  else if ((text[start] === '"' || text[start] === "'") && word[0] !== text[start]) at++;
  // Unquoting only drops characters, except that `$'…'` writes a line end or a tab as an escape,
  // and that words are joined with a blank where there was a tab.
  const offsets: number[] = [];
  const { length } = word;
  for (let placed = 0; placed < length && at < end; at++) {
    const char = word[placed];
    const written = text[at]!;
    const isEscaped = written !== char && text[at - 1] === "\\" && CONTROLS[written] === char;
    if (written === char || isEscaped || (written === "\t" && char === " ")) offsets[placed++] = at;
  }
  // What follows an escape such as `\x41` cannot be placed, and gets the whole word.
  return (offset, isEnd) => offsets[offset] ?? (isEnd ? end - 1 : start);
}

/** A word with its quotes, but without the backslashes that continue a line. */
export function asWritten(text: string, start: number, end: number): string {
  const written = text.slice(start, end);
  return written.includes("\n") ? written.replace(CONTINUATION, "") : written;
}

/** `text` as a finding's `match` may have it: its first line, and at most 300 units. */
export function asMatch(text: string): string {
  if (text.length <= MAX_MATCH_LENGTH && !text.includes("\n")) return text.trim();
  const line = text.slice(0, MAX_MATCH_LENGTH).split("\n", 1)[0]!;
  const endsInHalfAnEmoji = (line.charCodeAt(line.length - 1) & 0xfc00) === 0xd800;
  return (endsInHalfAnEmoji ? line.slice(0, -1) : line).trim();
}

export function lineEndLength(text: string, at: number): number {
  return text[at] === "\n" ? 1 : text[at] === "\r" && text[at + 1] === "\n" ? 2 : 0;
}

/** Whether a backslash joins the line that ends at `lineEnd` with the next. */
export function isContinued(text: string, lineEnd: number): boolean {
  if (lineEnd >= text.length) return false;
  const last = text[lineEnd - 1] === "\r" ? lineEnd - 2 : lineEnd - 1;
  let backslashes = 0;
  while (text[last - backslashes] === "\\") backslashes++;
  return backslashes % 2 === 1;
}

export function indexOrEnd(text: string, char: string, from: number): number {
  const index = text.indexOf(char, from);
  return index < 0 ? text.length : index;
}

/** Like `indexOrEnd`, for a `char` that no backslash escapes. */
export function unescapedIndex(text: string, char: string, from: number): number {
  let at = from;
  while (at < text.length && text[at] !== char) at += text[at] === "\\" ? 2 : 1;
  return Math.min(at, text.length);
}

/** Where the sticky `pattern` ends if it matches at `at`, and else `at`. */
export function endOfMatch(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : at;
}
