// A part of syntax.ts: reads a pattern, and finds the places where it is worth trying.
import { ASSIGNMENT, MEMBER, tokenAt } from "./syntax-tokens.ts";
import type { Language, Source, Token } from "./syntax-tokens.ts";

export type Part = Literal | Group | Hole | Run | StringHole;

/** A word, an operator or a string, which must be there as it is. */
export interface Literal {
  kind: "literal";
  token: Token;
}

export interface Group {
  kind: "group";
  token: Token;
  parts: Part[];
}

/** `$NAME` */
export interface Hole {
  kind: "hole";
  name: string;
  /** The loosest operator that it may hold: in `$A * 2`, `$A` is not `1 + 1`. */
  power: number;
}

/** `$$$` or `$$$NAME` */
export interface Run {
  kind: "run";
  name: string;
  /** In a list, what the item after the run has: the `=` of `f($$$, $A = 1)`. */
  sought?: RegExp;
}

/** `"$NAME"` */
export interface StringHole {
  kind: "string";
  name: string;
}

/** What the text of a hole must match, or must not. */
export interface Condition {
  name: string;
  expression: RegExp;
  mustMatch: boolean;
}

/** A pattern as one language reads it. */
export interface Template {
  parts: Part[];
  conditions: Condition[];
  /** The index of the part that is searched for. The others are matched from there outwards. */
  anchor: number;
  /** The text that the anchor starts with. */
  mark: string;
  /** Sticky. It matches the file's own text at the anchor of every match, and seldom elsewhere. */
  sieve: RegExp;
  /** The opening bracket of the first group from the anchor on. */
  bracket: string | undefined;
}

/** Rust's lifetimes and labels come first, since their apostrophes open no string. */
const LIFETIME_OR_STRING =
  /[&<]'\w+(?![\w'])|'\w+(?=[>,:;]|$)(?!.*'(?!\w))|(["'`])(?:\\.|(?!\1)[^\\])*\1/gs;
const HOLE = /^(?:\$[A-Z_][A-Z\d_]*|\$\$\$[A-Z\d_]*)$/;

/** The error for a mistake at an offset of a pattern. */
function unreadable(text: string, at: number, problem: string): SyntaxError {
  const linesBefore = text.slice(0, at).split("\n");
  const column = `column ${linesBefore.at(-1)!.length + 1}`;
  const place = text.includes("\n") ? `line ${linesBefore.length}, ${column}` : column;
  return new SyntaxError(`The pattern \`${text}\` cannot be read at ${place}: ${problem}`);
}

/** Throws if `text` is no pattern, and otherwise returns it with its strings blanked. */
export function checkPattern(text: string): string {
  const closedQuotes: number[] = [];
  const code = text.replace(LIFETIME_OR_STRING, (all: string, quote: string, at: number) => {
    closedQuotes.push(at + all.search(/["'`]/), at + all.length - 1);
    return quote ? quote + " ".repeat(all.length - 2) + quote : all;
  });
  const open: number[] = [];
  for (let at = 0; at < code.length; at++) {
    const char = code[at]!;
    if ("([{".includes(char)) open.push(at);
    else if (")]}".includes(char) && code[open.pop() ?? -1] !== "([{"[")]}".indexOf(char)]) {
      throw unreadable(text, at, `this ${char} has no opening bracket of its kind.`);
    } else if ("\"'`".includes(char) && !closedQuotes.includes(at)) {
      throw unreadable(text, at, `close the string that this ${char} opens.`);
    }
  }
  for (const at of open) throw unreadable(text, at, `close this ${code[at]}.`);
  const misspelled = code.search(/(?<![\w$])\$(?:\$[A-Z_]|\$\$[a-z$]|[A-Z][A-Z\d_]*[a-z])/);
  if (misspelled >= 0) {
    throw unreadable(text, misspelled, "write a hole as $NAME, $$$ or $$$NAME, in capitals.");
  }
  const semgrepDots = code.search(/(?<=[(,{]\s*)\.\.\.\s*[,)}]/);
  if (semgrepDots >= 0) throw unreadable(text, semgrepDots, "write $$$ for any run of code.");
  const comment = code.indexOf("/*");
  if (comment >= 0) throw unreadable(text, comment, "leave comments out of a pattern.");
  if (code.replace(/(?<![\w$])(?:\$\$\$|\$(?=[A-Z_]))[A-Z\d_]*/g, "").trim() === "") {
    throw unreadable(text, 0, "it needs some code beside its holes.");
  }
  return code;
}

/** The words of a pattern. A text that lacks one of them has no match. */
export function wordsOf(code: string): string[] {
  return code.match(/(?<![\w$])[A-Za-z_]\w*/g) ?? [];
}

/** Reads a pattern that `checkPattern` has passed. */
export function readTemplate(source: Source, conditions: Condition[]): Template {
  const parts = readParts(source, 0, source.code.length, "");
  setSought(parts, conditions, source.language);
  let anchor = parts.findIndex((part) => part.kind !== "hole" && part.kind !== "run");
  // Of `$A.b()`, the name is much rarer than the dot.
  let name = anchor;
  while (isMemberOperator(parts[name])) name++;
  if (parts[name]?.kind === "literal") anchor = name;
  const part = parts[anchor]!;
  const mark = "token" in part ? part.token.text : '"';
  const wordStart = /^[\w$]/.test(mark) ? String.raw`(?<![\w$])` : "";
  const sieve = wordStart + beginning(parts.slice(anchor), conditions, source.language);
  const group = parts.slice(anchor).find((other) => other.kind === "group");
  const bracket = group?.token.text === "<" ? undefined : group?.token.text;
  return { parts, conditions, anchor, mark, sieve: new RegExp(sieve, "y"), bracket };
}

function readParts(source: Source, from: number, limit: number, bracket: string): Part[] {
  const parts: Part[] = [];
  let token = tokenAt(source, from, "forwards");
  while (token && token.start < limit) {
    const { kind, text, start, end } = token;
    if (kind === "group") {
      parts.push({ kind, token, parts: readParts(source, start + 1, end - 1, text) });
    } else if (kind === "string" && HOLE.test(text.slice(1, -1))) {
      parts.push({ kind, name: text.slice(1, -1).replace(/^\$+/, "") });
    } else if (!HOLE.test(text)) parts.push({ kind: "literal", token });
    else if (text.startsWith("$$$")) parts.push({ kind: "run", name: text.slice(3) });
    else parts.push({ kind: "hole", name: text.slice(1), power: 0 });
    token = tokenAt(source, end, "forwards");
  }
  if (bracket && parts.length > 1 && isLiteral(parts.at(-1), ",")) parts.pop();
  for (const [index, part] of parts.entries()) {
    if (part.kind === "hole")
      part.power = powerBetween(parts[index - 1], parts[index + 1], bracket);
  }
  return parts;
}

export function isLiteral(part: Part | undefined, text: string): boolean {
  return part?.kind === "literal" && part.token.text === text;
}

function isMemberOperator(part: Part | undefined): boolean {
  return part?.kind === "literal" && part.token.role === "infix" && part.token.power === MEMBER;
}

/** The power of an operator, and 0 for any other part. */
export function powerOf(part: Part | undefined): number {
  return part?.kind === "literal" ? part.token.power : 0;
}

function powerBetween(before: Part | undefined, after: Part | undefined, bracket: string): number {
  const left = powerOf(before);
  // An operator that starts an operand, as in `$A await b`, does not hold the hole before it.
  const right = after?.kind === "literal" && after.token.role === "prefix" ? 0 : powerOf(after);
  // A parameter before its default takes its type with it.
  if (bracket === "(" && left === 0 && isLiteral(after, "=")) return 0;
  // Operators group from the left, so `$B` of `$A - $B` holds no `-`. Assignments do the reverse.
  const isInfix = before?.kind === "literal" && before.token.role === "infix";
  const fromLeft = isInfix && left > ASSIGNMENT ? left + 1 : left;
  if (after?.kind === "group" && after.token.text !== "{") return Math.max(fromLeft, MEMBER);
  const groupsFromRight = right === ASSIGNMENT || (isLiteral(after, "?") && right < MEMBER);
  return Math.max(fromLeft, groupsFromRight || isLiteral(after, ":") ? right + 1 : right);
}

// The sieve sees the text with its comments and strings, so that a file in which nothing passes it
// need not be scanned. Wherever it cannot be sure, it lets the place pass.

/** Tells each run before a comma what to look for, so that it need not try every item. */
function setSought(parts: Part[], conditions: Condition[], language: Language): void {
  for (const [index, part] of parts.entries()) {
    if (part.kind === "group") setSought(part.parts, conditions, language);
    if (part.kind !== "run" || !isLiteral(parts[index + 1], ",")) continue;
    const rest = parts.slice(parts[index + 2]?.kind === "hole" ? index + 3 : index + 2);
    if (rest[0]?.kind !== "literal" || rest[0].token.role === "separator") continue;
    part.sought = new RegExp(beginning(rest, conditions, language));
  }
}

/** What is called or indexed starts with two words only if the first is an operator. */
const NO_TWO_NAMES =
  String.raw`(?!(?!(?:new|not|await|typeof|void|delete|mut|return|throw|raise|yield)\b)` +
  String.raw`\w+ +\w)`;

/** A regular expression for how these parts start. */
function beginning(parts: Part[], conditions: Condition[], language: Language): string {
  const [part, next] = parts;
  if (!part || part.kind === "run" || part.kind === "string") return "";
  if (part.kind === "hole") {
    for (const { name, expression, mustMatch } of conditions) {
      const start = name === part.name && mustMatch ? startOf(expression) : "";
      if (start) return start;
    }
    if (next?.kind !== "group" || part.power < MEMBER) return "";
    const hopeless = hopelessGroup(next, conditions, language);
    return NO_TWO_NAMES + (hopeless && String.raw`(?![\w$]+${hopeless}\s*[-:;,){\w])`);
  }
  if (isLiteral(part, ",") && next?.kind === "run") return "";
  const following = part.kind === "group" ? part.parts : parts.slice(1);
  const hopeless = part.kind === "group" && hopelessGroup(part, conditions, language);
  const escaped = part.token.text.replace(/[^\w\s]/g, "\\$&");
  const own = part.token.kind === "word" ? String.raw`${escaped}(?![\w$])` : escaped;
  const isEmptyGroup = part.kind === "group" && following.length === 0;
  const rest = isEmptyGroup ? String.raw`[,;)\]}>]` : beginning(following, conditions, language);
  const comment = /^(?:py|sh|yaml)$/.test(language.name) ? "#" : "/";
  const afterGap = rest && String.raw`\s*(?!\s)(?:[${comment}\\]|${rest})`;
  return (hopeless ? `(?!${hopeless})` : "") + own + afterGap;
}

/** A regular expression for round brackets that plainly lack what follows a hole of this group. */
function hopelessGroup(group: Group, conditions: Condition[], language: Language): string {
  const { token, parts } = group;
  const index = parts.findIndex(
    (part) => part.kind === "literal" && /^[\w=]/.test(part.token.text),
  );
  if (token.text !== "(" || index < 1) return "";
  const first = (parts[index] as Literal).token.text[0];
  const needed = beginning(parts.slice(index), conditions, language);
  const plain = String.raw`[^()"'\x60#/\\${first}]`;
  const inString = String.raw`[^()"'\\\n${first}]*`;
  const item = `${plain}|(?!${needed})${first}|"${inString}"(?!")|'${inString}'(?![\\w'])`;
  return String.raw`\((?:${item}|\(${plain}*\))*\)`;
}

/** What a condition asks of the start of a text, if that can be tried before the end is known. */
function startOf({ source, flags }: RegExp): string {
  if (source[0] !== "^" || /[^gs]/.test(flags)) return "";
  const outline = source.replace(/\\[^1-9Bk]|\[(?:\\.|[^\]\\])*\]/g, (all) =>
    "_".repeat(all.length),
  );
  let end = outline.length;
  let depth = 0;
  for (let at = 0; at < outline.length; at++) {
    const char = outline[at];
    if (char === "(") depth++;
    else if (char === ")") depth--;
    else if (depth === 0 && char === "|") return "";
    else if (depth === 0 && (char === "." || char === "$")) end = Math.min(end, at);
  }
  const looksAround = /[.$^\\]|\(\?[!<]/.test(outline.slice(1, end));
  return looksAround ? "" : source.slice(1, end);
}
