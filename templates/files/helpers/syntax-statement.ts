// A part of syntax.ts: finds where the statement around a place starts, and where loops end.
import { beforeGap, captureAt, isAt, partnerOf, pastGap } from "./syntax-tokens.ts";
import type { Language, Source } from "./syntax-tokens.ts";

/** What has been read of a statement. It is read backwards from a place, and only on demand. */
export interface Statement {
  readonly source: Source;
  readonly place: number;
  /** The bracket around the place, or -1. */
  readonly open: number;
  /** Whether statements can stand at the place, as they cannot in round brackets. */
  readonly isInBlock: boolean;
  start: number;
  /** Its code up to the place, on one line and with nothing between brackets: `if () f()`. */
  outline: string;
  /** The loops and the unnamed functions of the statement that hold the place, innermost first. */
  bodies: Body[];
  /** 0 once the start has been reached. */
  piecesLeft: number;
  /** What lies between an `else` and its `if` does not hold the place. */
  openElses: number;
  /** A comma ends the body of an unnamed function, but not that of a loop. */
  isPastComma: boolean;
}

interface Body {
  kind: "loop" | "function";
  /** Where its head starts, unless that is where the statement does. */
  start?: number;
  end: number;
}

/** No head has more, and a long list is not read again for each of its items. */
const MOST_PIECES = 40;
const PIECE = /(?<=([^;,\n(){}[\]]{0,200}))/y;

/** `open` is the bracket around the place, or -1. */
export function statementBefore(source: Source, place: number, open: number): Statement {
  return {
    source,
    place,
    open,
    isInBlock: open < 0 || source.code[open] === "{",
    start: place,
    outline: "",
    bodies: [],
    piecesLeft: MOST_PIECES,
    openElses: 0,
    isPastComma: false,
  };
}

/** The loop or unnamed function of a statement that has `index` others between it and the place. */
export function bodyAt(walk: Statement, index: number): Body | undefined {
  const { source, place, open, bodies } = walk;
  const { isLikeC } = source.language;
  const mayHaveLoop = isLikeC && walk.isInBlock;
  if (!mayHaveLoop && !mayHaveLambda(walk)) return undefined;
  if (!isLikeC) return readToStart(walk).bodies[index];
  // A body that started before an earlier place, and holds this one, would have held that too.
  const plainPlaces = (source.plainPlaces ??= new Map<number, number>());
  const earlier = plainPlaces.get(open) ?? -1;
  const farthest = earlier <= place ? earlier : -1;
  while (walk.piecesLeft > 0 && bodies.length <= index && walk.start >= farthest) stepBack(walk);
  if (bodies.length === 0) plainPlaces.set(open, place);
  return bodies[index];
}

/** Reads a statement back to its start, and returns it. */
export function readToStart(walk: Statement): Statement {
  while (walk.piecesLeft > 0) stepBack(walk);
  return walk;
}

const LAMBDA_MARKS: Partial<Record<Language["name"], string>> = {
  js: "=>",
  dart: "=>",
  java: "->",
  rs: "|",
  py: "lambda",
};

function mayHaveLambda({ source, place, open }: Statement): boolean {
  const mark = LAMBDA_MARKS[source.language.name];
  if (mark === undefined) return false;
  // Far from the bracket, reading the statement is quicker than searching all that is before it.
  return place - open > 2000 || source.code.slice(open + 1, place).includes(mark);
}

function stepBack(walk: Statement): void {
  takePiece(walk);
  walk.piecesLeft--;
  const stop = walk.source.code[walk.start - 1];
  if (stop === ")" || stop === "]" || (stop === "}" && continuesBlock(walk))) {
    if (!takeBrackets(walk)) walk.piecesLeft = 0;
  } else if (continuesPast(walk, stop)) {
    walk.outline = (stop === "\n" ? " " : stop) + walk.outline;
    walk.start--;
  } else walk.piecesLeft = 0;
  if (walk.piecesLeft === 0) addLambda(walk);
}

/** Takes the code back to the last bracket, separator or line end. */
function takePiece(walk: Statement): void {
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
  if (!walk.isInBlock) return;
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

function takeBrackets(walk: Statement): boolean {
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
function addLambda({ source, outline, bodies, place }: Statement): void {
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
  if (code[start] !== "w") return false;
  const end = beforeGap(code, start);
  if (code[end - 1] !== "}") return false;
  return isAt(/(?<=\bdo\s*)/y, code, Math.max(0, partnerOf(source, end - 1)));
}

/** Whether the statement started before the `}` at which the walk is. */
function continuesBlock({ source, place, outline }: Statement): boolean {
  if (/^\s*(?:[>,.=?:)]|\|[| ]|&[& ]|\[\]|(?:else|catch|finally|as)\b)/.test(outline)) return true;
  // In `f(): { a: A } {`, the first block is a type.
  return outline === " " && source.code[place] === "{";
}

/** Whether the statement started before this separator or line end. */
function continuesPast(walk: Statement, stop: string | undefined): boolean {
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

function continuesLine(walk: Statement): boolean {
  const { source, outline, place } = walk;
  const { code, language } = source;
  if (language.name === "py") return !walk.isInBlock;
  if (language.name === "sh" || language.name === "yaml") return false;
  // The gap is one step, however many lines of comments it has.
  const end = beforeGap(code, walk.start);
  let goesOn: boolean;
  if (end === 0 || ";{".includes(code[end - 1]!)) goesOn = false;
  else if (language.name === "c") goesOn = !isDirectiveOrLabel(code, end);
  else if (/^(?:rs|java|dart)$/.test(language.name) || !walk.isInBlock) goesOn = true;
  else if (CONTINUES_LINE.test(outline) || (code[place] === "{" && outline.trim() === ""))
    goesOn = true;
  else if (code[end - 1] !== ")") goesOn = isAt(AFTER_UNFINISHED_LINE, code, end);
  else goesOn = language.isLikeC && !!controlBefore(code, Math.max(0, partnerOf(source, end - 1)));
  if (goesOn && code[end - 1] === "}" && !continuesBlock(walk)) return false;
  if (goesOn) walk.start = end + 1;
  return goesOn;
}

function isDirectiveOrLabel(code: string, lineEnd: number): boolean {
  const lineStart = code.lastIndexOf("\n", lineEnd - 1) + 1;
  return isAt(/\s*(?:#|\w+:\s)/y, code, lineStart);
}

/**
 * In a language like C, the offsets at which a loop may start. `text` still has its comments and
 * strings, so that a file without loops need not be scanned.
 */
export function loopStarts(text: string): Int32Array {
  const start = /(?<![\w$.])(?:(?:for(?:\s+await)?|while)\s*[(/]|do\b)/y;
  const starts: number[] = [];
  for (const word of ["while", "do", "for"]) {
    // Every `do` has a `while`.
    if (word === "do" && starts.length === 0) continue;
    for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
      start.lastIndex = at;
      if (start.test(text)) starts.push(at);
    }
  }
  return new Int32Array(starts).sort();
}

/** The offset past the `for`, `for await`, `while` or `do` that starts here. */
export function pastLoopWords(code: string, start: number): number {
  const words = /\w*(?:\s+await\b)?\s*/y;
  return isAt(words, code, start) ? words.lastIndex : start;
}

const TO_BRACKET_OR_SEMICOLON = /[^;()[\]{}]*/y;

/** An offset that the loop which starts here does not pass. */
export function boundOfLoop(source: Source, start: number): number {
  const { code } = source;
  const wordEnd = pastLoopWords(code, start);
  const hasHead = code[start] !== "d" && code[wordEnd] === "(";
  let end = hasHead ? partnerOf(source, wordEnd) + 1 : wordEnd;
  // A head that is never closed starts no loop.
  if (end === 0) return start;
  const hasBlock = code[pastGap(code, end)] === "{";
  for (;;) {
    isAt(TO_BRACKET_OR_SEMICOLON, code, end);
    const stop = TO_BRACKET_OR_SEMICOLON.lastIndex;
    const char = code[stop];
    if (char === ";") {
      end = stop + 1;
      if (!isAt(/\s*(?:else|while)\b/y, code, end)) return end;
    } else if (char === "(" || char === "[" || char === "{") {
      end = partnerOf(source, stop) + 1;
      if (end === 0) return code.length;
      if (hasBlock) return end;
    } else {
      // The loop ends with the brackets around it.
      return stop;
    }
  }
}
