// A part of syntax.ts: finds the brackets and the indented blocks around a place.
import {
  beforeGap,
  hasLineEndBetween,
  isAt,
  captureAt,
  partnerOf,
  tokenAt,
} from "./syntax-tokens.ts";
import type { Source } from "./syntax-tokens.ts";

/** A source with what is known of its layout. Each part is read when it is first needed. */
export interface Layout extends Source {
  bracketsAround?: Map<number, number>;
  heads?: { list: Head[]; starts: number[] };
}

/** The line that starts an indented block. */
export interface Head {
  start: number;
  indent: number;
  parent: Head | undefined;
}

const PIECE_SIZE = 128;
const BEFORE_LAST_BRACKET = /(?<=([^()[\]{}]*))/y;
/** No brackets of Python hold these words. */
const PYTHON_STATEMENT = /\s(?:def|class|return|import) /;

/** The offset of the innermost bracket that is open at `offset`, or -1. */
export function bracketAround(layout: Layout, offset: number): number {
  const { code, language } = layout;
  const known = (layout.bracketsAround ??= new Map<number, number>());
  // The walk stops at round offsets and at the brackets that it skips, so a later one meets it.
  const passed: number[] = [];
  let open: number | undefined;
  for (let at = offset; (open = known.get(at)) === undefined;) {
    passed.push(at);
    const text = code.slice(at - 1 - ((at - 1) % PIECE_SIZE), at);
    const piece = captureAt(BEFORE_LAST_BRACKET, text, text.length)!;
    at -= piece.length;
    if (at === 0 || (language.name === "py" && PYTHON_STATEMENT.test(piece))) open = -1;
    else if (piece.length === text.length) continue;
    else if ("([{".includes(code[at - 1]!)) open = at - 1;
    else {
      const partner = partnerOf(layout, at - 1);
      at = partner < 0 ? at - 1 : partner;
    }
    if (open !== undefined) break;
  }
  for (let index = 0; index < passed.length; index++) known.set(passed[index]!, open);
  return open;
}

/** The index of the last of these rising numbers that is below `limit`, or -1. */
function lastBelow(numbers: number[], limit: number): number {
  let low = 0;
  let high = numbers.length;
  if (high > 0 && numbers[high - 1]! < limit) return high - 1;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (numbers[middle]! < limit) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

const PYTHON_WORDS = "async|def|class|for|while|if|elif|else|try|except|finally|with|match|case";
const PYTHON_HEAD = `^\\uFEFF?([ \\t]*)(?=(?:${PYTHON_WORDS})\\b)`;
const YAML_HEAD = /^\uFEFF?((?: |- )*)(?=[^\s:-][^\n:]*:[ \t\r]*$)/gm;

/** The head of the innermost indented block that holds an offset outside any brackets. */
export function headAround(layout: Layout, offset: number): Head | undefined {
  const { list, starts } = (layout.heads ??= readHeads(layout));
  const lineStart = startOfStatement(layout, offset);
  let head: Head | undefined = list[lastBelow(starts, offset + 1)];
  if (head && head.start >= lineStart) {
    // The body may be on the head's own line, as in `if a: b()`. A `while` repeats its head too.
    const colon = colonOf(layout, head);
    const isRepeated = head.start < offset && layout.code.startsWith("while", head.start);
    return isRepeated || (colon >= 0 && colon < offset) ? head : head.parent;
  }
  const indent = indentAt(layout.code, lineStart);
  while (head && head.indent >= indent) head = head.parent;
  return head;
}

function readHeads(layout: Layout): NonNullable<Layout["heads"]> {
  const list: Head[] = [];
  const starts: number[] = [];
  const expression = layout.language.name === "py" ? new RegExp(PYTHON_HEAD, "gm") : YAML_HEAD;
  for (const found of layout.code.matchAll(expression)) {
    const start = found.index + found[0].length;
    // A comprehension and a conditional expression have such words too.
    const mayBeInBrackets = isAt(
      /(?:for|if|else|async|match|case)\b(?!.*:\s*$)/my,
      layout.code,
      start,
    );
    if (mayBeInBrackets && bracketAround(layout, start) >= 0) continue;
    const indent = found[1]!.length;
    let parent: Head | undefined = list[list.length - 1];
    while (parent && parent.indent >= indent) parent = parent.parent;
    list.push({ start, indent, parent });
    starts.push(start);
  }
  return { list, starts };
}

/** The offset of the colon that ends a head, or -1 for a line such as `match = a`. */
export function colonOf(source: Source, head: Head): number {
  let token = tokenAt(source, head.start, "forwards");
  while (token && token.text !== ":") {
    const next = tokenAt(source, token.end, "forwards");
    if (next && hasLineEndBetween(source, token, next)) return -1;
    token = next;
  }
  return token?.start ?? -1;
}

/** The start of the first of the lines that brackets, backslashes and strings join to this one. */
function startOfStatement(layout: Layout, offset: number): number {
  const { code } = layout;
  for (let at = offset; ;) {
    const lineStart = at > 0 ? code.lastIndexOf("\n", at - 1) + 1 : 0;
    const bracket = bracketAround(layout, lineStart);
    const quotes = /^\s*("""|''')(?!\s*\1)/.exec(code.slice(lineStart, at))?.[1];
    const stringStart = quotes && lineStart > 0 ? code.lastIndexOf(quotes, lineStart - 1) : -1;
    if (bracket >= 0) at = bracket;
    else if (isAt(/(?<=\\\r?\n)/y, code, lineStart)) at = lineStart - 1;
    else if (stringStart >= 0) at = stringStart;
    else return lineStart;
  }
}

function indentAt(code: string, lineStart: number): number {
  return captureAt(/\uFEFF?((?:[ \t]|- )*)/y, code, lineStart)!.length;
}

/** The end of the last token of the Python block whose colon is just before `offset`. */
export function endOfIndentedBlock(layout: Layout, offset: number): number {
  const { code } = layout;
  const indent = indentAt(code, startOfStatement(layout, offset));
  const lessIndented = new RegExp(String.raw`\n[ \t]{0,${indent}}(?!"""|''')\S`, "g");
  lessIndented.lastIndex = offset;
  let found = lessIndented.exec(code);
  // The line may start with an interpolation of a string, or lie between brackets.
  while (found && (found[0].endsWith("{") || bracketAround(layout, found.index) >= 0)) {
    found = lessIndented.exec(code);
  }
  return Math.max(offset, beforeGap(code, found?.index ?? code.length));
}
