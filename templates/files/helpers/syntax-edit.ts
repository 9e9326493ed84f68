// A part of syntax.ts: tells which places an edit touches, and which are out of its reach.
import { isAt } from "./syntax-source.ts";
import type { Source } from "./syntax-source.ts";

/** An edit that wrote few of a file's lines, so that most places need no closer look. */
export interface SmallEdit {
  written: readonly { line: number }[];
  /** The end of the last line that was found to be within its reach. */
  inReachTo: number;
  shortStatement: RegExp;
}

const CHARACTERS_PER_WRITTEN_LINE = 400;
const LINES_IN_REACH = 50;
/** The start of a line that belongs to the statement above, whose indent is group 1. */
const GOES_ON = String.raw`\1[ \t]|[ \t]*(?:[)\]}.{\r\n]|(?:else|elif|catch|except|finally)\b)`;
/** The lines of a statement that is too short to reach an edit from outside its reach. */
const SHORT_STATEMENT = String.raw`([ \t]*)[^\s)\]}.][^\n]*\n(?:(?=${GOES_ON})[^\n]*\n){0,49}`;

export function smallEdit(written: SmallEdit["written"], text: string): SmallEdit | undefined {
  if (written.length * CHARACTERS_PER_WRITTEN_LINE > text.length) return undefined;
  const shortStatement = new RegExp(`${SHORT_STATEMENT}(?!${GOES_ON})`, "y");
  return { written, inReachTo: -1, shortStatement };
}

/** The end of the statement on the line of `at`, if that is short and far from the edit, or -1. */
export function lastOutOfReach(edit: SmallEdit, source: Source, at: number): number {
  if (at <= edit.inReachTo) return -1;
  const line = source.lineOf(at);
  const reach = { line: line - LINES_IN_REACH, endLine: line + LINES_IN_REACH };
  const lineStart = source.text.lastIndexOf("\n", at) + 1;
  const { written, shortStatement } = edit;
  if (!touchesWrittenLine(reach, written) && isAt(shortStatement, source.code, lineStart)) {
    return shortStatement.lastIndex - 1;
  }
  const lineEnd = source.text.indexOf("\n", at);
  edit.inReachTo = lineEnd < 0 ? source.text.length : lineEnd;
  return -1;
}

export function touchesWrittenLine(
  { line, endLine }: { line: number; endLine: number },
  written: readonly { line: number }[],
): boolean {
  // Written lines are in order.
  let low = 0;
  let high = written.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (written[middle]!.line < line) low = middle + 1;
    else high = middle;
  }
  return low < written.length && written[low]!.line <= endLine;
}
