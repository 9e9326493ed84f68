// A part of syntax.ts: reads a pattern, with the parser that reads the code.
import type { Node } from "./syntax-parser.ts";
import { sourceOf } from "./syntax-source.ts";
import type { Source } from "./syntax-source.ts";
import { parsedAfter, parseFrom } from "./syntax-statement.ts";
import { isUnclosed, levelIn, newLevel, nextToken, readToken } from "./syntax-tokens.ts";
import type { Contents, Token } from "./syntax-tokens.ts";
import { readEntry } from "./syntax-yaml.ts";

export interface Part {
  /** A `literal` must be there as it is. The others are `$NAME`, `$$$NAME` and `"$NAME"`. */
  readonly kind: "literal" | "hole" | "run" | "string";
  readonly token: Token;
  /** The name of a hole, or nothing. */
  readonly name: string;
  /** What a literal group holds. */
  readonly parts: Part[];
}

/** A pattern as one language reads it. */
export interface Template {
  readonly parts: Part[];
  /** The index of the part that is searched for. The match starts there or just before. */
  readonly anchor: number;
  /** The kinds of node that a match must be, unless the pattern is only a piece of a statement. */
  readonly wholeKinds: Node["kind"][] | undefined;
}

/** Rust's lifetimes and labels come first, since their apostrophes open no string. */
const LIFETIME_OR_STRING =
  /[&<]'\w+(?![\w'])|'\w+(?=[>,:;]|$)(?!.*'(?!\w))|(["'`])(?:\\.|(?!\1)[^\\])*\1/gs;
const HOLE = /^(?:\$[A-Z_][A-Z\d_]*|\$\$\$[A-Z\d_]*)$/;

/** The error for a mistake at an offset of a pattern. */
export function unreadable(text: string, at: number, problem: string): SyntaxError {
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

/** Reads a pattern that `checkPattern` has passed. Throws if the language has no such patterns. */
export function readTemplate(text: string, ext: string): Template {
  const source = sourceOf({ text, file: { ext } });
  const { family } = source.language;
  if (family === "shell") {
    throw new SyntaxError(
      "A pattern cannot match shell code, where a word's meaning depends on its place. Use " +
        "commands() of the shell helper, or `wa new ID --command` for what the agent runs.",
    );
  }
  if (family === "yaml") return readYamlTemplate(source);
  const first = firstToken(source, "statements");
  const parts = readParts(first, parsedAfter);
  let anchor = parts.findIndex(({ kind }) => kind === "literal");
  if (anchor < 0) anchor = parts.findIndex(({ kind }) => kind === "string");
  if (anchor < 0) throw unreadable(text, 0, "it needs some code beside its holes and comments.");
  // Of `$A.b()`, the name is much rarer than the dot.
  const isDot = source.language.memberOperators.has(parts[anchor]!.token.text);
  if (isDot && parts[anchor + 1]?.kind === "literal") anchor++;
  return { parts, anchor, wholeKinds: wholeKindsOf(source, parts) };
}

function firstToken(source: Source, contents: Contents): Token {
  const level = newLevel(source, 0, source.text.length, contents);
  const first = readToken(level, 0);
  parseFrom(first);
  return first;
}

function readParts(first: Token, after: (token: Token) => Token): Part[] {
  const parts: Part[] = [];
  for (let token = first; token.kind !== "end"; token = after(token)) {
    const { kind, text } = token;
    const inner = kind === "string" ? partsOfString(text).contents : text;
    let partKind: Part["kind"] = "literal";
    if (kind === "string" && HOLE.test(inner)) partKind = "string";
    else if (HOLE.test(text)) partKind = text.startsWith("$$$") ? "run" : "hole";
    const name = partKind === "literal" ? "" : inner.replace(/^\$+/, "");
    parts.push({ kind: partKind, token, name, parts: kind === "group" ? partsIn(token) : [] });
  }
  return parts;
}

const STRING = /^(\w*)(#*(?:"""|'{3}|["'`]))/;

/** The prefix of a string, such as Python's `f`, and what is between its quotes. */
export function partsOfString(text: string): { prefix: string; start: number; contents: string } {
  const [opening = "", prefix = "/", quotes = ""] = STRING.exec(text) ?? [];
  const contents = text.slice(opening.length, text.length - quotes.length);
  return { prefix, start: opening.length, contents };
}

function partsIn(group: Token): Part[] {
  const level = levelIn(group);
  const parts = readParts(readToken(level, level.start), nextToken);
  if (parts.length > 1 && isLiteral(parts.at(-1), ",")) parts.pop();
  // An opening tag alone, as in `<a $$$>`, stands for the element with any children.
  if (isUnclosed(group)) parts.push({ kind: "run", token: group, name: "", parts: [] });
  return parts;
}

export function isLiteral(part: Part | undefined, text: string): boolean {
  return part?.kind === "literal" && part.token.text === text;
}

/** A pattern that is one expression or declaration matches only code that is one too. */
function wholeKindsOf(source: Source, all: Part[]): Node["kind"][] | undefined {
  const parts = all.length > 1 && isLiteral(all.at(-1), ";") ? all.slice(0, -1) : all;
  const { token: first, kind } = parts[0]!;
  const { end } = parts.at(-1)!.token;
  const { forms, memberOperators, prefixes } = source.language;
  const isLone = parts.length === 1 && (first.kind !== "group" || first.text === "{");
  if (isLone || (memberOperators.has(first.text) && first.text !== "::")) return undefined;
  const covers = (start: Token, kinds: string[]): boolean => {
    for (let node = start.starts; node; node = node.sameStart) {
      if (node.last.end === end && kinds.includes(node.kind)) return true;
    }
    return false;
  };
  // As a statement, C's `$A * $B` would declare a pointer.
  const second = nextToken(first).text;
  const mayBeValue = !forms.has(first.text) && forms.get(second) !== "function" && second !== ":";
  const isValue = mayBeValue && covers(firstToken(source, "list"), ["expression", "binding"]);
  if (!isValue && !covers(first, ["expression"])) {
    return covers(first, ["declaration"]) ? ["declaration"] : undefined;
  }
  // `$A | $B` is about values. A pattern that names something is about it wherever it stands.
  const kinds: Node["kind"][] = ["expression"];
  const isAttribute = isLiteral(parts[1], "=") && !parts[1]!.token.isSpaced;
  if (isAttribute) kinds.push("binding");
  else if (kind === "literal" && first.kind === "word") kinds.push("binding", "declaration");
  const looksLikeType = (part: Part): boolean => {
    const { kind: tokenKind, text } = part.token;
    if (tokenKind === "group") return text === "<" || (text === "[" && part.parts.length === 0);
    return part.kind === "literal" && tokenKind === "word" && !prefixes.has(text);
  };
  if (parts.some(looksLikeType)) kinds.push("type");
  return kinds;
}

function readYamlTemplate(source: Source): Template {
  const { text, code } = source;
  const start = Math.max(0, code.search(/\S/));
  const parts = readParts(readEntry(source, start), nextToken);
  const isPlain = ({ kind, token }: Part): boolean => {
    return kind !== "literal" || !/\n|^[[{]|(?<![\w$])\$(?:\$\$|[A-Z_])/.test(token.text);
  };
  const anchor = parts.findIndex(({ kind }) => kind === "literal");
  const rest = code.slice(parts.at(-1)?.token.end).trim();
  if (anchor < 0 || rest || !parts.every(isPlain)) {
    // Without a key, it is most likely meant for another language. It then matches nothing.
    if (anchor === 0 && parts.length === 1) return { parts, anchor, wholeKinds: [] };
    throw new SyntaxError(
      `The pattern \`${text}\` cannot match YAML, where a pattern is one \`key: value\` and a ` +
        'hole is a whole key or value. Narrow it with .where("NAME", /regex/) and ' +
        ".inside({ name: /^key$/ }), or parse the file with the yaml package.",
    );
  }
  return { parts, anchor, wholeKinds: undefined };
}
