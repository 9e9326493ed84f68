// A part of syntax.ts: a regular expression that passes over most places where a pattern cannot
// match. It sees the text with its comments and strings, so that a file in which nothing passes it
// need not be read. Wherever it cannot be sure, it lets the place pass.
import { isLiteral } from "./syntax-pattern.ts";
import type { Part, Template } from "./syntax-pattern.ts";

/** For some holes, by name, a regular expression for how their text must start. */
export type Beginnings = Map<string, string>;

/** Sticky. It matches the file's own text at the anchor of every match, and seldom elsewhere. */
export function sieveOf({ parts, anchor }: Template, beginnings: Beginnings): RegExp {
  const { kind, token } = parts[anchor]!;
  const wordStart = kind === "literal" && token.kind === "word" ? String.raw`(?<![\w$])` : "";
  return new RegExp(wordStart + beginning(parts.slice(anchor), beginnings), "y");
}

/** The text that a match has at its anchor. */
export function markOf({ parts, anchor }: Template): string {
  const { text, kind } = parts[anchor]!.token;
  if (parts[anchor]!.kind === "string") return text[0]!;
  return kind === "group" ? text[0]! : text.split(" ")[0]!;
}

/** A regular expression for how these parts start. */
export function beginning(parts: Part[], beginnings: Beginnings): string {
  const [part, next] = parts;
  if (!part || part.kind === "run" || part.kind === "string") return "";
  if (part.kind === "hole") {
    const hopeless = next?.token.kind === "group" && hopelessGroup(next, beginnings);
    const notHopeless = hopeless ? String.raw`(?![\w$]+${hopeless}\s*[-:;,){\w])` : "";
    // A function's name is one word.
    const isName = part.token.role === "declared" && next?.token.text === "(";
    return beginnings.get(part.name) ?? (isName ? String.raw`(?!\w+ +\w)` : "") + notHopeless;
  }
  if (isLiteral(part, ",") && next?.kind === "run") return "";
  const { kind, text } = part.token;
  if (text === "<>") return "<" + afterGap(beginning(part.parts.slice(0, 1), beginnings));
  const escaped = text.replace(/[^\w\s]/g, "\\$&");
  if (kind !== "group") {
    const own = kind === "word" ? String.raw`${escaped.replace(" ", "\\s+")}(?![\w$])` : escaped;
    return own + afterGap(beginning(parts.slice(1), beginnings));
  }
  const hopeless = hopelessGroup(part, beginnings);
  const inner = part.parts.length === 0 ? String.raw`[,;)\]}>]` : beginning(part.parts, beginnings);
  return (hopeless && `(?!${hopeless})`) + escaped + afterGap(inner);
}

/** What follows may also be a comment, or a semicolon that the pattern leaves out. */
function afterGap(rest: string): string {
  return rest && String.raw`\s*(?!\s)(?:[#/;\\]|${rest})`;
}

/** A regular expression for round brackets that plainly lack what follows a hole of this group. */
function hopelessGroup(group: Part, beginnings: Beginnings): string {
  const { token, parts } = group;
  const index = parts.findIndex(
    (part) => part.kind === "literal" && /^[\w=]/.test(part.token.text),
  );
  if (token.text !== "(" || index < 1) return "";
  const first = parts[index]!.token.text[0];
  const needed = beginning(parts.slice(index), beginnings);
  const plain = String.raw`[^()"'\x60#/\\${first}]`;
  const inString = String.raw`[^()"'\\\n${first}]*`;
  const item = `${plain}|(?!${needed})${first}|"${inString}"(?!")|'${inString}'(?![\\w'])`;
  return String.raw`\((?:${item}|\([^()"'\x60#/\\]*\))*\)`;
}

/** What a condition asks of the start of a text, if that can be tried before the end is known. */
export function beginningOf({ source, flags }: RegExp): string {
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
