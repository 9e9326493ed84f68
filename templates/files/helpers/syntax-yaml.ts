// A part of syntax.ts: reads YAML, where a key, its colon and its whole value are three tokens.
import type { Statement } from "./syntax-parser.ts";
import {
  beforeGap,
  bracketAround,
  isAt,
  partnerOf,
  pastGap,
  startOfLine,
} from "./syntax-source.ts";
import type { Source } from "./syntax-source.ts";
import { newLevel, readToken } from "./syntax-tokens.ts";
import type { Token } from "./syntax-tokens.ts";

/** The margin with its dashes, and then a key with its colon, if there is one. */
const ENTRY = /(\s*(?:- +)*)(?:("[^"\n]*"|'[^'\n]*'|[^\s[{"'][^\n]*?) *:(?=\s|$))?/y;
const FLOW_ENTRY = /(\s*)(?:("[^"\n]*"|'[^'\n]*'|[^\s,:[\]{}][^\n,[\]{}]*?) *:(?=\s))?/y;
const FLOW_START = /(?<=(?:^|[:,[{-])\s*)[[{](?!\{)/my;

/** The key, the colon or the value that holds an offset, in the innermost entry. */
export function yamlTokenAt(source: Source, offset: number): Token | undefined {
  let token: Token | undefined = readEntry(source, offset);
  while (token && token.end <= offset) token = token.next;
  return token && token.kind !== "end" && token.start <= offset ? token : undefined;
}

/** The first token of the entry at an offset: `key: value`, or a value alone. */
export function readEntry(source: Source, offset: number): Token {
  const { code, text } = source;
  const open = isAt(/(?<=[[{,][^\n]{0,200}|,\s+)/y, code, offset)
    ? bracketAround(source, offset)
    : -1;
  const isInFlow = open >= 0 && isAt(FLOW_START, code, open);
  let from = startOfLine(code, offset);
  if (isInFlow) {
    from = open + 1;
    for (let end; (end = endOfFlowItem(source, from)) < offset && code[end] === ",";)
      from = end + 1;
  }
  const entry = isInFlow ? FLOW_ENTRY : ENTRY;
  entry.lastIndex = from;
  const [all, margin, key] = entry.exec(code)!;
  const start = from + margin!.length;
  const afterKey = from + all.length;
  const end = isInFlow
    ? beforeGap(code, endOfFlowItem(source, afterKey))
    : endOfValue(source, afterKey, start - startOfLine(code, start), key !== undefined);

  const level = newLevel(source, start, end, "list");
  const spans = key
    ? [
        [start, start + key.length],
        [afterKey - 1, afterKey],
      ]
    : [];
  const valueStart = pastGap(code, afterKey);
  if (valueStart < end) spans.push([valueStart, end]);
  const tokens: Token[] = [];
  for (const [first, last] of [...spans, [end, end]] as [number, number][]) {
    const own = text.slice(first, last);
    const kind =
      own === "" ? "end" : own === ":" ? "operator" : /^["']/.test(own) ? "string" : "word";
    const token = readToken(level, end, tokens.at(-1));
    tokens.push(Object.assign(token, { kind, text: own, start: first, end: last }));
  }
  const [first, last] = [tokens[0]!, tokens.at(-2) ?? tokens[0]!];
  const statement: Statement = { start, end, first, last, bodies: [], block: undefined };
  for (const token of tokens) token.statement = statement;
  return first;
}

function endOfFlowItem(source: Source, from: number): number {
  const stop = /[,[\]{}]|$/g;
  for (stop.lastIndex = from; ;) {
    const at = stop.exec(source.code)!.index;
    const close = /[[{]/.test(source.code[at] ?? "") ? partnerOf(source, at) : -1;
    if (close < 0) return at;
    stop.lastIndex = close + 1;
  }
}

/** A value has the lines that are deeper than its key, and a list at the key's depth. */
function endOfValue({ code, text }: Source, from: number, column: number, hasKey: boolean): number {
  const mayHaveList = hasKey && isAt(/[ \t\r]*\n/y, code, from);
  const dash = mayHaveList ? String.raw`(?! {${column}}-\s)` : "";
  const outside = new RegExp(String.raw`\n${dash} {0,${column}}\S|$`, "g");
  outside.lastIndex = from;
  const next = outside.exec(code)!.index;
  const end = Math.max(from, beforeGap(code, next));
  // The lines of a block scalar are blank in the code.
  if (!isAt(/(?<=\s[|>][-+\d]{0,2})/y, code, end)) return end;
  const comments = new RegExp(String.raw`\n {0,${column}}#[^]*`);
  return end + text.slice(end, next).replace(comments, "").trimEnd().length;
}
