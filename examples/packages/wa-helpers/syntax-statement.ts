// A part of syntax.ts: finds where the statement around a place starts, and where loops end.
import { beforeGap, captureAt, isAt, partnerOf, tokenAt } from "./syntax-tokens.ts";
import type { Source } from "./syntax-tokens.ts";

export interface Statement {
  start: number;
  /** Its code up to the place, on one line and with nothing between brackets: `if () f()`. */
  outline: string;
  /** The loops and the unnamed functions of the statement that hold the place, innermost first. */
  bodies: Body[];
}

interface Body {
  kind: "loop" | "function";
  /** Where its head starts, unless that is where the statement does. */
  start?: number;
  end: number;
}

/** The state of reading back. */
interface Walk extends Statement {
  readonly source: Source;
  readonly place: number;
  /** Whether statements can stand at the place, as they cannot in round brackets. */
  readonly isInBlock: boolean;
  /** What lies between an `else` and its `if` does not hold the place. */
  openElses: number;
  /** A comma ends the body of an unnamed function, but not that of a loop. */
  isPastComma: boolean;
}

/** No head has more, and a long list is not read again for each of its items. */
const MOST_PIECES = 40;
const PIECE = /(?<=([^;,\n(){}[\]]{0,200}))/y;

/** `open` is the bracket around the place, or -1. */
export function statementBefore(source: Source, place: number, open: number): Statement {
  const { code } = source;
  const walk: Walk = {
    source,
    place,
    isInBlock: open < 0 || code[open] === "{",
    start: place,
    outline: "",
    bodies: [],
    openElses: 0,
    isPastComma: false,
  };
  for (let count = 0; count < MOST_PIECES; count++) {
    takePiece(walk);
    const stop = code[walk.start - 1];
    if (stop === ")" || stop === "]" || (stop === "}" && continuesBlock(walk))) {
      if (!takeBrackets(walk)) break;
    } else if (continuesPast(walk, stop)) {
      walk.outline = (stop === "\n" ? " " : stop) + walk.outline;
      walk.start--;
    } else break;
  }
  addLambda(walk);
  return walk;
}

/** Takes the code back to the last bracket, separator or line end. */
function takePiece(walk: Walk): void {
  const { code, language } = walk.source;
  const piece = captureAt(PIECE, code, walk.start)!;
  walk.start -= piece.length;
  walk.outline = piece + walk.outline;
  if (!language.isLikeC) return;
  const arrow = piece.lastIndexOf(language.name === "java" ? "->" : "=>");
  if (arrow >= 0 && !walk.isPastComma && walk.openElses === 0) {
    if (!leavesArrow(walk.outline.slice(arrow + 2))) {
      walk.bodies.push({ kind: "function", end: walk.start + arrow + 2 });
    }
  }
  const word = /^\s*(?:\w+:\s*)?(else\s*)?(do\b(?!\s*:))?/.exec(piece)!;
  if (word[2] && walk.openElses === 0 && !/\bwhile\s*(?:\(\)|$)/.test(walk.outline)) {
    const end = walk.start + word[0].length;
    walk.bodies.push({ kind: "loop", start: end - 2, end });
  }
  if (word[1] && /\belse\b/.test(piece)) walk.openElses++;
}

/** Whether the outline after an arrow has left its body, as that of `a ? () => b : c` has. */
function leavesArrow(rest: string): boolean {
  return /^\s*\{\}|^[^?]*:/.test(rest);
}

function takeBrackets(walk: Walk): boolean {
  const { source } = walk;
  const { code, language } = source;
  const close = walk.start - 1;
  const open = partnerOf(source, close);
  if (open < 0) return false;
  const mayControl = walk.isInBlock && language.isLikeC && code[close] === ")";
  const control = mayControl ? controlBefore(code, open) : undefined;
  if (control?.word === "if") walk.openElses = Math.max(0, walk.openElses - 1);
  else if (control && walk.openElses === 0 && !endsDo(source, control.start)) {
    walk.bodies.push({ kind: "loop", start: control.start, end: walk.start });
  }
  walk.outline = code[open]! + code[close]! + walk.outline;
  walk.start = open;
  return true;
}

/** Adds the Rust closure or the Python lambda that the outline ends in, if any. */
function addLambda({ source, outline, bodies, place }: Walk): void {
  const { name } = source.language;
  const isClosure =
    name === "rs" &&
    outline.includes("|") &&
    /(?:^|[=,:]|=>|\bmove|\breturn|\basync)\s*\|[^|]*\|[^,]*$/.test(outline);
  const isLambda = name === "py" && /\blambda\b.*:[^,]*$/.test(outline);
  if (!isClosure && !isLambda) return;
  // A closure's block is the closure, also after a return type.
  const isBlock = isClosure && /\|\s*(?:->.*)?$/.test(outline);
  bodies.push({ kind: "function", end: isBlock ? place : beforeGap(source.code, place) - 1 });
}

/** The `if`, `for` or `while` that owns this bracket. */
export function controlBefore(
  code: string,
  open: number,
): { word: string; start: number } | undefined {
  const spaced = captureAt(/(?<=(?<![\w$.])((?:if|while|for(?:\s+await)?)\s*))/y, code, open);
  return spaced ? { word: spaced.trimEnd(), start: open - spaced.length } : undefined;
}

/** Whether the `while` that starts here follows the block of a `do`. */
function endsDo(source: Source, start: number): boolean {
  const { code } = source;
  const end = beforeGap(code, start);
  if (code[start] !== "w" || code[end - 1] !== "}") return false;
  return isAt(/(?<=\bdo\s*)/y, code, Math.max(0, partnerOf(source, end - 1)));
}

/** Whether the statement started before the `}` at which the walk is. */
function continuesBlock({ source, place, outline }: Walk): boolean {
  if (/^\s*(?:[>,.=?:)]|\|[| ]|&[& ]|\[\]|(?:else|catch|finally|as)\b)/.test(outline)) return true;
  // In `f(): { a: A } {`, the first block is a type.
  return outline === " " && source.code[place] === "{";
}

/** Whether the statement started before this separator or line end. */
function continuesPast(walk: Walk, stop: string | undefined): boolean {
  const { source, outline, place } = walk;
  if (stop === "\n") return walk.openElses > 0 || continuesLine(walk);
  const isHead = source.code[place] === "{";
  if (stop === ";") {
    const isGoHead = isHead && source.language.name === "go" && outline.trim() !== "";
    return isGoHead || /^\s*else\b/.test(outline);
  }
  if (stop !== ",") return false;
  const isInTypeArguments = /^[^<]*(?<![-=]|\S )>/.test(outline);
  if (isInTypeArguments) return true;
  walk.isPastComma = true;
  if (!source.language.isLikeC && /^[^|]*\|(?:[^|]*$|\s)|^[\w\s=*]*:/.test(outline)) {
    // The comma may be one between the parameters of a lambda.
    if (!isAt(/[ \t\r]*\n/y, source.code, walk.start)) return true;
  }
  if (!walk.isInBlock) return false;
  if (!isAt(/[ \t\r]*\n/y, source.code, walk.start)) return true;
  // The bounds after Rust's `where` have a line each.
  return (
    isHead &&
    source.language.name === "rs" &&
    /^\s*(?:$|(?=[A-Z&'<(]|for<)[^=]*?[^:]: )/.test(outline)
  );
}

const CONTINUES_LINE = /^\s*(?:[.?:&|+=>]|->|(?:extends|implements|catch|finally)\b)/;
const AFTER_UNFINISHED_LINE = /(?<=[=.,&|?:<*]|=>|(?<![+-])[+-]|\b(?:else|do))/y;

function continuesLine(walk: Walk): boolean {
  const { source, outline, place } = walk;
  const { code, language } = source;
  if (language.name === "py") return !walk.isInBlock;
  if (language.name === "sh" || language.name === "yaml") return false;
  // The gap is one step, however many lines of comments it has.
  const end = beforeGap(code, walk.start);
  const lineStart = code.lastIndexOf("\n", end - 1) + 1;
  let goesOn: boolean;
  if (end === 0 || ";{".includes(code[end - 1]!)) goesOn = false;
  else if (language.name === "c") goesOn = !isAt(/\s*(?:#|\w+:\s)/y, code, lineStart);
  else if (/^(?:rs|java|dart)$/.test(language.name) || !walk.isInBlock) goesOn = true;
  else if (CONTINUES_LINE.test(outline) || (code[place] === "{" && outline.trim() === ""))
    goesOn = true;
  else if (code[end - 1] !== ")") goesOn = isAt(AFTER_UNFINISHED_LINE, code, end);
  else goesOn = language.isLikeC && !!controlBefore(code, Math.max(0, partnerOf(source, end - 1)));
  if (goesOn && code[end - 1] === "}" && !continuesBlock(walk)) return false;
  if (goesOn) walk.start = end + 1;
  return goesOn;
}

/**
 * In a language like C, the offsets at which a loop may start. `text` still has its comments and
 * strings, so that a file without loops need not be scanned.
 */
export function loopStarts(text: string): number[] {
  const start = /(?<![\w$.])(?:(?:for|while)\s*(?:[(/]|await)|do\b)/y;
  const starts: number[] = [];
  for (const word of ["while", "do", "for"]) {
    // Every `do` has a `while`.
    if (word === "do" && starts.length === 0) continue;
    for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
      start.lastIndex = at;
      if (start.test(text)) starts.push(at);
    }
  }
  return starts.sort((left, right) => left - right);
}

/** An offset that the loop which starts here does not pass. */
export function boundOfLoop(source: Source, start: number): number {
  const { code } = source;
  const wordEnd = start + captureAt(/(\w*(?:\s+await\b)?\s*)/y, code, start)!.length;
  const hasHead = code[start] !== "d" && code[wordEnd] === "(";
  let end = hasHead ? Math.max(wordEnd, partnerOf(source, wordEnd) + 1) : wordEnd;
  let token = tokenAt(source, end, "forwards");
  if (token?.text === "{") return token.end;
  for (; token; token = tokenAt(source, end, "forwards")) {
    end = token.end;
    if (token.text === ";" && !isAt(/\s*(?:else|while)\b/y, code, end)) return end;
  }
  // The loop ends with the brackets around it, or has a bracket that is never closed.
  return isAt(/\s*[([{]/y, code, end) ? code.length : end;
}
