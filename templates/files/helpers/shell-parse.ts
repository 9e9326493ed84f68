// Reads the grammar of a command line: its lists, words, substitutions and scripts.
import { folderAfter, joined, START } from "./shell-folder.ts";
import { Pipelines } from "./shell-pipeline.ts";
import type { CurrentContext, ParsedCommand } from "./shell-pipeline.ts";
import { newStage } from "./shell-streams.ts";
import {
  asMatch,
  asWritten,
  endOfMatch,
  ESCAPE,
  indexOrEnd,
  isContinued,
  lineEndLength,
  offsetsIn,
  unescaped,
  unescapedIndex,
} from "./shell-text.ts";
import type { OffsetMap } from "./shell-text.ts";
import { RUNNERS, splitAsEnv, whatRuns } from "./shell-wrappers.ts";
import type { Run } from "./shell-wrappers.ts";

export interface ParsedLine {
  found: ParsedCommand[];
  /** The last command that has succeeded if the line has. */
  onSuccess: ParsedCommand | undefined;
}

export function parse(line: string): ParsedLine {
  const budget = line.length + EXTRA_BUDGET;
  const parser: Parser = {
    found: [],
    depth: 0,
    rereadBudget: budget,
    lookaheadBudget: budget,
    stage: undefined,
    folder: START,
    prefix: [],
    requires: undefined,
    onSuccess: undefined,
    pipeIn: undefined,
  };
  readList(newScript(line, parser, undefined), line.startsWith("\uFEFF") ? 1 : 0, "");
  return parser;
}

/** Bounds the recursion. */
const MAX_DEPTH = 12;
const EXTRA_BUDGET = 16_384;

/** What the line and every script in it share. */
interface Parser extends CurrentContext {
  readonly found: ParsedCommand[];
  /** How many substitutions and scripts are open. */
  depth: number;
  /** How much more text may be read a second time as a script. It keeps the time linear. */
  rereadBudget: number;
  /** Likewise, how much more may be searched for the end of a `((`. */
  lookaheadBudget: number;
}

/** The line, or a text inside it that is read on its own, such as the script of `sh -c`. */
interface Script {
  readonly text: string;
  readonly parser: Parser;
  /** The script that this one is in, and where each of this one's offsets lies there. */
  readonly outer: { script: Script; offsetOf: OffsetMap } | undefined;
  /** Where each substitution that was read ends, by its start. */
  substitutionEnds: Map<number, number> | undefined;
  /** The heredocs whose bodies start on the next line. */
  heredocs: Heredoc[] | undefined;
  /** The text that the last `readWord`, `readEscapes` or `readExpanded` stands for. */
  value: string;
}

interface Heredoc {
  delimiter: string;
  stripsTabs: boolean;
  expands: boolean;
  /** The context of the command that it belongs to. Its body is read later. */
  context: CurrentContext;
  /** Whether that command is a shell that reads the body. */
  isScript: boolean;
}

/** What `<<` or `<<<` gives a command to read. */
type Input = Heredoc | { word: string; start: number; end: number };

function newScript(text: string, parser: Parser, outer: Script["outer"]): Script {
  return { text, parser, outer, substitutionEnds: undefined, heredocs: undefined, value: "" };
}

function contextOf(parser: Parser): CurrentContext {
  const { stage, folder, prefix, requires, onSuccess, pipeIn } = parser;
  return { stage, folder, prefix, requires, onSuccess, pipeIn };
}

// ---- Lists and compound commands ----

// The kinds of character, by their code. On short words, a table beats a pattern.
const PLAIN = 0;
const BLANK = 1;
const SEPARATOR = 2;
const BRACKET = 3;
const REDIRECT = 4;
const QUOTING = 5;
const SQUARE = 6;
const KINDS = new Uint8Array(0x10000);
[" \t\r", ";&|\n", "()", "<>", "'\"\\$`", "["].forEach((chars, index) => {
  for (const char of chars) KINDS[char.charCodeAt(0)] = index + 1;
});
const NEWLINE = "\n".charCodeAt(0);
const HASH = "#".charCodeAt(0);
const SEMICOLON = ";".charCodeAt(0);
const BACKSLASH = "\\".charCodeAt(0);

/** What the next word is. Only a "command" runs. */
type Expected =
  | "command"
  | "function name"
  | "loop name"
  | "in or do"
  | "loop list"
  | "case subject"
  | "case in"
  | "pattern or esac"
  | "pattern"
  | "condition";

/** What comes after each keyword. */
const KEYWORDS = new Map<string, Expected>([
  ["for", "loop name"],
  ["select", "loop name"],
  ["case", "case subject"],
  ["[[", "condition"],
  ["function", "function name"],
]);
const PLAIN_KEYWORDS = "! { } if then elif else fi while until do done esac coproc time";
for (const keyword of PLAIN_KEYWORDS.split(" ")) KEYWORDS.set(keyword, "command");

const IF_PARTS = new Set(["then", "elif", "else"]);
/** After these, the status is not that of the command. */
const HIDING_KEYWORDS = new Set(["!", "function", "coproc"]);
const BRANCHING_KEYWORDS = new Set(["if", "while", "until", "for", "select", "case"]);
const CLOSING_KEYWORDS = new Set(["}", "fi", "done", "esac"]);

const GAP = String.raw`(?:[ \t]|\\\r?\n)+`;
/** What follows the keyword `time`. With other options, or alone, it is a program. */
const TIME_OPTIONS = new RegExp(
  String.raw`(?:${GAP}-p)?(?:${GAP}--)?(?:${GAP}(?![-\s;&|)]|\\\r?\n|$)|(?=\())`,
  "y",
);
/** A coprocess has a name only before a compound command. */
const COPROCESS_NAME = new RegExp(
  String.raw`${GAP}\w+(?=\s*\(|${GAP}(?:\{|\[\[|if|for|while|until|case|select)\s)`,
  "y",
);
const ASSIGNMENT = /^[A-Za-z_]\w*\+?=/;
const NAME = /^[A-Za-z_]\w*$/;
const DESCRIPTOR = /^(?:\d+|\{\w+\})$/;
const REDIRECTION = /<<<|<<-?|<[&>]?|>[&|>]?/y;

/**
 * Reads commands up to `closer`, and returns the offset after it. The other readers return an
 * offset likewise. The state is in local variables, which the engine reaches fastest.
 */
function readList(script: Script, at: number, closer: "" | ")" | "}"): number {
  const { text, parser } = script;
  const { length } = text;
  const isAtMaxDepth = parser.depth >= MAX_DEPTH;
  const pipelines = new Pipelines(parser);
  let expected: Expected = "command";
  let subshells = 0;
  let groups = 0;
  let inCase = false;
  /** Whether a `for` or `select` lacks its `do`, for which a `{` may stand. */
  let needsLoopBody = false;
  /** Whether no token has come since the last separator. A line end then ends nothing. */
  let isEmpty = true;
  // The command so far: its words, where each starts, where the last ends, and what it reads.
  let words: string[] | undefined;
  const starts: number[] = [];
  let end = at;
  let input: Input | undefined;
  let assignments: string[] | undefined;
  /** The redirection that waits for its word, and the descriptor before it. */
  let redirect = "";
  let descriptor = "";

  while (at < length) {
    const code = text.charCodeAt(at);
    const kind = KINDS[code];
    if (kind === BLANK) {
      at++;
    } else if (kind === SEPARATOR) {
      let separator = text[at++]!;
      if (code !== NEWLINE && code !== SEMICOLON) {
        if (separator === "&" && text[at] === ">") {
          descriptor = "&";
          continue;
        }
        if (text[at] === separator || text[at] === "&") separator += text[at++];
        if (expected === "condition" || expected === "pattern") continue;
        if (separator === "|" || separator === "|&") pipelines.pipe(separator === "|&");
      }
      if (words) addToStage(script, pipelines, assignments, words, starts, end, input);
      if (!isEmpty) pipelines.end(separator);
      isEmpty = true;
      words = input = assignments = undefined;
      redirect = descriptor = "";
      if (expected === "loop list") expected = "command";
      if (code === NEWLINE && script.heredocs) {
        at = readHeredocs(script, script.heredocs, at, closer);
      } else if (inCase && text[at - 1] === ";" && (text[at] === ";" || text[at] === "&")) {
        expected = "pattern or esac";
      }
    } else if (kind === BRACKET) {
      const isOpening = text[at++] === "(";
      const wasEmpty = isEmpty;
      isEmpty = false;
      if (expected === "condition") continue;
      if (expected === "pattern" || expected === "pattern or esac") {
        expected = isOpening ? "pattern" : "command";
      } else if (!isOpening) {
        if (subshells === 0 && closer === ")") {
          at--;
          isEmpty = wasEmpty;
          break;
        }
        if (words) addToStage(script, pipelines, assignments, words, starts, end, input);
        words = input = assignments = undefined;
        if (subshells > 0) {
          subshells--;
          if (!wasEmpty) pipelines.end(";");
          pipelines.close();
        }
      } else if (text[at] === "(" && (expected === "loop name" || isArithmetic(script, at + 1))) {
        at = readBracketed(script, at, ")", "quoted");
        expected = "command";
      } else {
        // A word before it names a function, whose body does not run here.
        if (words) pipelines.hidesStatus = true;
        words = undefined;
        subshells++;
        pipelines.open("subshell");
      }
    } else if (kind === REDIRECT && text[at + 1] !== "(") {
      const start = at;
      at = endOfMatch(REDIRECTION, text, at);
      redirect = text.slice(start, at);
      // `>&-` closes a descriptor, and takes no word.
      if (text[at] === "-" && text[at - 1] === "&") {
        at++;
        pipelines.redirect(descriptor + redirect, "-");
        redirect = descriptor = "";
      }
    } else if (code === HASH) {
      at = indexOrEnd(text, "\n", at);
    } else if (code === BACKSLASH && lineEndLength(text, at + 1) > 0) {
      at += 1 + lineEndLength(text, at + 1);
    } else if (closer === "}" && text[at] === "}" && !words && groups === 0) {
      break;
    } else if (isAtMaxDepth && text[at + 1] === "(" && "$<>".includes(text[at]!)) {
      // Too deep to recurse: the substitution is read as a subshell.
      if (words) addToStage(script, pipelines, assignments, words, starts, end, input);
      words = input = assignments = undefined;
      subshells++;
      pipelines.open("subshell");
      at += 2;
    } else {
      const start = at;
      let next = kind;
      isEmpty = false;
      while (next === PLAIN) next = ++at < length ? KINDS[text.charCodeAt(at)] : BLANK;
      let word = start < at ? text.slice(start, at) : "";
      if (next !== BLANK && next !== SEPARATOR && text[at] !== ")") {
        const isFirst = !words && !redirect && expected === "command";
        if (isFirst && next === SQUARE && NAME.test(word)) {
          // A subscript may hold blanks and shifts, as in `a[1 << 2]=b`.
          at = readBracketed(script, at + 1, "]", "quoted");
          word = text.slice(start, at);
          at = readWord(script, at);
          if (script.value.startsWith("=") || script.value.startsWith("+=")) continue;
          word += script.value;
        } else if (!(isFirst && word === "!" && next === BRACKET)) {
          // At the start of a command, `!(` negates a subshell and is no glob.
          at = readWord(script, at);
          word += script.value;
        }
      }

      if (redirect) {
        if (redirect === "<<<") {
          input = { word, start, end: at };
        } else if (redirect.startsWith("<<")) {
          const expands = asWritten(text, start, at) === word;
          const stripsTabs = redirect === "<<-";
          const context = contextOf(parser);
          input = { delimiter: word, stripsTabs, expands, context, isScript: false };
          (script.heredocs ??= []).push(input);
        }
        pipelines.redirect(descriptor + redirect, word);
        redirect = descriptor = "";
      } else if (expected !== "command") {
        const written = asWritten(text, start, at);
        if (expected === "condition" && written === "=~") at = readRegex(script, at);
        if (expected === "in or do" && written !== "in") needsLoopBody = false;
        if (expected === "pattern or esac" && written === "esac") pipelines.close();
        expected = expectedAfter(expected, written);
      } else if (next === REDIRECT && DESCRIPTOR.test(word)) {
        descriptor = word;
      } else if (words) {
        starts[words.push(word) - 1] = start;
        end = at;
      } else if (KEYWORDS.has(word) && isKeyword(text, word, start, at)) {
        expected = KEYWORDS.get(word)!;
        if (CLOSING_KEYWORDS.has(word)) pipelines.close();
        else if (BRANCHING_KEYWORDS.has(word)) pipelines.open("branch");
        else if (word === "{" && !needsLoopBody) pipelines.open("group");
        else if (IF_PARTS.has(word)) pipelines.branch(word === "then");
        else if (HIDING_KEYWORDS.has(word)) pipelines.hidesStatus = true;
        needsLoopBody = expected === "loop name";
        if (word === "case") inCase = true;
        else if (word === "{") groups++;
        else if (word === "}") groups--;
        else if (word === "time") at = endOfMatch(TIME_OPTIONS, text, at);
        else if (word === "coproc") at = endOfMatch(COPROCESS_NAME, text, at);
      } else if (!word.includes("=") || !ASSIGNMENT.test(asWritten(text, start, at))) {
        words = [word];
        starts[0] = start;
        end = at;
      } else {
        (assignments ??= []).push(word);
      }
    }
  }
  if (words) addToStage(script, pipelines, assignments, words, starts, end, input);
  if (!isEmpty) pipelines.end(";");
  pipelines.finish();
  return at < length ? at + 1 : length;
}

/** The next state among the words that are no command. `word` still has its quotes. */
function expectedAfter(expected: Exclude<Expected, "command">, word: string): Expected {
  switch (expected) {
    case "function name":
      return "command";
    case "loop name":
      return "in or do";
    case "in or do":
      return word === "in" ? "loop list" : "command";
    case "case subject":
      return "case in";
    case "case in":
      return "pattern or esac";
    case "pattern or esac":
      return word === "esac" ? "command" : "pattern";
    case "condition":
      return word === "]]" ? "command" : expected;
    case "loop list":
    case "pattern":
      return expected;
  }
}

function isKeyword(text: string, word: string, start: number, end: number): boolean {
  if (word.length < end - start && asWritten(text, start, end) !== word) return false;
  if (word !== "time") return true;
  TIME_OPTIONS.lastIndex = end;
  return TIME_OPTIONS.test(text);
}

/** Whether the `((` before `from` is closed by `))`. Otherwise it opens two subshells. */
function isArithmetic({ text, parser }: Script, from: number): boolean {
  const limit = Math.min(text.length, from + parser.lookaheadBudget);
  let at = from;
  let depth = 1;
  while (at < limit && depth > 0) {
    const char = text[at++];
    if (char === "(") depth++;
    else if (char === ")") depth--;
    else if (char === "\\") at++;
    else if (char === "'") at = indexOrEnd(text, char, at) + 1;
    else if (char === '"' || char === "`") at = unescapedIndex(text, char, at) + 1;
  }
  parser.lookaheadBudget -= at - from;
  return at >= text.length || (depth === 0 && text[at] === ")");
}

function readHeredocs(script: Script, heredocs: Heredoc[], at: number, closer: string): number {
  const { text } = script;
  script.heredocs = undefined;
  for (const heredoc of heredocs) {
    const { delimiter, stripsTabs, expands } = heredoc;
    const from = at;
    let end = text.length;
    while (at < text.length) {
      const lineStart = at;
      if (stripsTabs) while (text[at] === "\t") at++;
      const after = at + delimiter.length;
      let lineEnd = indexOrEnd(text, "\n", at);
      if (after <= lineEnd && text.startsWith(delimiter, at)) {
        const rest = lineEndLength(text, after);
        if (rest > 0 || after === text.length || text[after] === closer) {
          end = lineStart;
          at = after + rest;
          break;
        }
      }
      while (expands && isContinued(text, lineEnd)) lineEnd = indexOrEnd(text, "\n", lineEnd + 1);
      at = Math.min(lineEnd + 1, text.length);
    }
    readHeredocBody(script, heredoc, from, end);
  }
  return at;
}

function readHeredocBody(script: Script, heredoc: Heredoc, from: number, end: number): void {
  const { parser } = script;
  const text = script.text.slice(from, end);
  const hasSubstitutions = heredoc.expands && (text.includes("$(") || text.includes("`"));
  if (!(hasSubstitutions || heredoc.isScript) || !mayReread(parser, text.length)) return;
  const body = newScript(text, parser, { script, offsetOf: (offset) => from + offset });
  body.value = text;
  const outer = contextOf(parser);
  Object.assign(parser, heredoc.context);
  parser.depth++;
  if (heredoc.expands) readExpanded(body, 0, "");
  parser.depth--;
  if (heredoc.isScript) readInner(body, body.value, offsetsIn(text, 0, text.length, body.value));
  Object.assign(parser, outer);
}

/** Takes `length` from what may be read again, if there is that much left. */
function mayReread(parser: Parser, length: number): boolean {
  if (parser.depth >= MAX_DEPTH || length > parser.rereadBudget) return false;
  parser.rereadBudget -= length;
  return true;
}

function readInner(script: Script, text: string, offsetOf: OffsetMap): void {
  script.parser.depth++;
  readList(newScript(text, script.parser, { script, offsetOf }), 0, "");
  script.parser.depth--;
}

// ---- Words ----

/** The start of `${a#…}` and the like. Single quotes count in these even inside double quotes. */
const PATTERN_OPERATOR = /(?:\w+|[@*])(?:\[[@*\w]*\])?[#%/^,]/y;

/** Reads the rest of a word that may have quotes, escapes, substitutions or brackets. */
function readWord(script: Script, at: number): number {
  const { text } = script;
  const { length } = text;
  let value = "";
  /** The text from here to `at` stands for itself. */
  let from = at;
  while (at < length) {
    const kind = KINDS[text.charCodeAt(at)];
    if (kind === PLAIN || kind === SQUARE) {
      at++;
      continue;
    }
    const char = text[at];
    if (kind !== QUOTING) {
      if (kind === REDIRECT && text[at + 1] === "(") at = readSubstitution(script, at, false);
      else if (char !== "(") break;
      else if (text[at - 1] === "=") at = readBracketed(script, at + 1, ")", "array");
      else if (isExtendedGlob(text, at)) at = readBracketed(script, at + 1, ")", "words");
      else break;
    } else if (char === "\\") {
      if (from < at) value += text.slice(from, at);
      const skipped = lineEndLength(text, at + 1);
      from = at + 1 + skipped;
      at = skipped > 0 ? from : at + 2;
    } else if (char === "'") {
      const close = indexOrEnd(text, "'", at + 1);
      value += text.slice(from, at) + text.slice(at + 1, close);
      from = at = close + 1;
    } else if (char === '"' || (char === "$" && (text[at + 1] === "'" || text[at + 1] === '"'))) {
      if (from < at) value += text.slice(from, at);
      if (char === "$") at++;
      at = text[at] === "'" ? readEscapes(script, at + 1) : readExpanded(script, at + 1, '"');
      from = at;
      value += script.value;
    } else {
      at = readExpansion(script, at, false);
    }
  }
  script.value = from < at ? value + text.slice(from, at) : value;
  return at < length ? at : length;
}

/** Whether the `(` at `at` belongs to a pattern such as `!(a|b)`, and not to a function's name. */
function isExtendedGlob(text: string, at: number): boolean {
  return "?*+@!".includes(text[at - 1]!) && text[at + 1] !== ")";
}

/** Reads the word after `=~`, in which `|` and all that is in brackets have no other meaning. */
function readRegex(script: Script, at: number): number {
  const { text } = script;
  while (KINDS[text.charCodeAt(at)] === BLANK) at++;
  for (;;) {
    if (text[at] === "(") at = readBracketed(script, at + 1, ")", "words");
    else if (text[at] === "|") at++;
    at = readWord(script, at);
    if (text[at] !== "(" && text[at] !== "|") return at;
  }
}

/** Reads the inside of `$'…'`. */
function readEscapes(script: Script, from: number): number {
  const end = unescapedIndex(script.text, "'", from);
  const body = script.text.slice(from, end);
  script.value = body.includes("\\") ? body.replace(ESCAPE, unescaped) : body;
  return end + 1;
}

/** Reads text in which only substitutions and escapes count: `"…"`, or a heredoc's body. */
function readExpanded(script: Script, at: number, closer: '"' | ""): number {
  const { text } = script;
  const { length } = text;
  let value = "";
  let from = at;
  while (at < length) {
    if (KINDS[text.charCodeAt(at)] !== QUOTING) {
      at++;
      continue;
    }
    const char = text[at];
    if (char === closer) break;
    if (char === "\\") {
      const skipped = lineEndLength(text, at + 1);
      if (skipped > 0 || text[at + 1] === closer || "\\$`".includes(text[at + 1] ?? " ")) {
        value += text.slice(from, at);
        from = at + 1 + skipped;
      }
      at += 1 + (skipped || 1);
    } else {
      at = char === "$" || char === "`" ? readExpansion(script, at, true) : at + 1;
    }
  }
  script.value = value + text.slice(from, at);
  return at + 1;
}

/** Reads what a `$` or a backtick starts. */
function readExpansion(script: Script, at: number, isQuoted: boolean): number {
  const { text } = script;
  const next = text[at + 1];
  if (text[at] === "`" || next === "(" || next === "{" || next === "[") {
    return readSubstitution(script, at, isQuoted);
  }
  return next === "$" ? at + 2 : at + 1;
}

/** Reads `$(…)`, `<(…)`, `>(…)`, backticks, `${…}` or arithmetic, and adds the commands inside. */
function readSubstitution(script: Script, start: number, isQuoted: boolean): number {
  const { text, parser, heredocs } = script;
  if (parser.depth >= MAX_DEPTH) return start + 1;
  const knownLength = script.outer ? lengthInOuterScript(script, start) : 0;
  if (knownLength > 0) return start + knownLength;

  const bracket = text[start + 1];
  const inside = start + 2;
  let end: number;
  const outer = contextOf(parser);
  // The output goes into the word, and to no command.
  parser.stage = newStage(outer.stage, outer.pipeIn, { kind: "pipe" });
  parser.depth++;
  // A line end in here does not start the bodies of the heredocs before it.
  script.heredocs = undefined;
  if (text[start] === "`") {
    end = readBackticks(script, start + 1, isQuoted);
  } else if (bracket === "(") {
    const isSum = text[inside] === "(" && text[start] === "$" && isArithmetic(script, inside + 1);
    end = isSum ? readBracketed(script, inside, ")", "quoted") : readList(script, inside, ")");
  } else if (bracket === "[") {
    end = readBracketed(script, inside, "]", "quoted");
  } else if (" \t\n|".includes(text[inside] ?? "}") && text[inside + 1] !== "}") {
    // bash 5.3 and ksh run `${ a; }`.
    end = readList(script, inside, "}");
  } else {
    const quotesCount = !isQuoted || endOfMatch(PATTERN_OPERATOR, text, inside) > inside;
    end = readBracketed(script, inside, "}", quotesCount ? "words" : "quoted");
  }
  if (heredocs) {
    for (const heredoc of script.heredocs ?? []) heredocs.push(heredoc);
    script.heredocs = heredocs;
  }
  parser.depth--;
  Object.assign(parser, outer);
  (script.substitutionEnds ??= new Map()).set(start, end);
  return end;
}

/** In `sh -c "echo $(date)"`, the outer shell has already run `date`. Otherwise this is 0. */
function lengthInOuterScript(script: Script, start: number): number {
  for (let outer = script.outer; outer; outer = outer.script.outer) {
    start = outer.offsetOf(start);
    const end = outer.script.substitutionEnds?.get(start);
    if (end !== undefined) return end - start;
  }
  return 0;
}

/** Backticks lose one level of backslashes before their text is read. */
function readBackticks(script: Script, from: number, isQuoted: boolean): number {
  const { text, parser } = script;
  const end = unescapedIndex(text, "`", from);
  let body = text.slice(from, end);
  if (body.includes("\\")) body = body.replace(isQuoted ? /\\([\\$`"])/g : /\\([\\$`])/g, "$1");
  readList(newScript(body, parser, { script, offsetOf: offsetsIn(text, from, end, body) }), 0, "");
  return Math.min(end + 1, text.length);
}

/**
 * Reads from after an opening bracket to its partner. Only substitutions in it run anything. In
 * "quoted" text, such as arithmetic, they do so between single quotes too. An "array" has comments.
 */
function readBracketed(
  script: Script,
  at: number,
  close: ")" | "]" | "}",
  content: "words" | "array" | "quoted",
): number {
  const { text } = script;
  const { length } = text;
  const open = close === ")" ? "(" : close === "]" ? "[" : "";
  const isQuoted = content === "quoted";
  /** Brackets up to here are between single quotes. */
  let quoteEnd = -1;
  for (let depth = 1; at < length && depth > 0; ) {
    const char = text[at];
    if (char === "$" && text[at + 1] === "'" && at > quoteEnd) {
      at = readEscapes(script, at + 2);
    } else if (char === "$" || char === "`") {
      at = readExpansion(script, at, isQuoted);
    } else if (at <= quoteEnd) {
      at++;
    } else if (char === "'") {
      quoteEnd = text.indexOf("'", at + 1);
      at = isQuoted || quoteEnd < 0 ? at + 1 : quoteEnd + 1;
    } else if (char === '"') {
      at = readExpanded(script, at + 1, char);
    } else if ((char === "<" || char === ">") && text[at + 1] === "(" && !isQuoted) {
      at = readSubstitution(script, at, false);
    } else if (char === "#" && content === "array" && " \t\n(".includes(text[at - 1]!)) {
      at = indexOrEnd(text, "\n", at);
    } else {
      if (char === close) depth--;
      else if (char === open) depth++;
      at += char === "\\" ? 2 : 1;
    }
  }
  return at < length ? at : length;
}

// ---- Programs that run other commands ----

const FIND_ACTIONS = new Set(["-exec", "-execdir", "-ok", "-okdir"]);
const FOLDER_COMMANDS = new Set(["cd", "pushd", "popd"]);
/** The wrappers that run their command in the same shell, so that a `cd` in it lasts. */
const BUILTINS = new Set(["builtin", "command", "eval"]);
/** The wrappers that can succeed though their command failed or never ran. */
const DETACHED = new Set(["script", "setsid", "trap", "watch", "xargs"]);
/** Only this many words of a prefix are kept, which keeps the time linear. */
const MAX_PREFIX_LENGTH = 64;

/** Adds a command of a list, in the current stage of `pipelines`. */
function addToStage(
  script: Script,
  pipelines: Pipelines,
  assignments: string[] | undefined,
  words: string[],
  starts: number[],
  end: number,
  input: Input | undefined,
): void {
  const { parser } = script;
  const { stage, prefix } = parser;
  parser.stage = pipelines.current ?? stage;
  if (assignments) extendPrefix(parser, assignments);
  addCommand(script, words, starts, end, input);
  parser.stage = stage;
  parser.prefix = prefix;
}

function extendPrefix(parser: Parser, words: string[]): void {
  if (parser.prefix.length >= MAX_PREFIX_LENGTH) return;
  parser.prefix = parser.prefix.concat(words).slice(0, MAX_PREFIX_LENGTH);
}

/** Adds what `words` come down to. Each starts at its entry in `starts`, the last ends at `end`. */
function addCommand(
  script: Script,
  words: string[],
  starts: number[],
  end: number,
  input: Input | undefined,
): void {
  const { parser } = script;
  const { folder } = parser;
  let isInSameShell = true;
  let isDetached = false;
  let first = 0;
  let isReported = false;
  while (!isReported && (first < words.length - 1 || input)) {
    const word = words[first]!;
    const program = word.includes("/") ? word.slice(word.lastIndexOf("/") + 1) : word;
    if (!RUNNERS.has(program)) break;
    const run = program === "find" ? undefined : whatRuns(program, words, first);
    if (program === "find" || run?.kind === "input") {
      report(script, words.slice(first), starts[first]!, end);
      if (!run) addFindActions(script, words, starts, first);
      else if (input) readInput(script, input);
      parser.folder = folder;
      return;
    }
    if (!run || run.index >= words.length) break;
    isInSameShell &&= BUILTINS.has(program);
    isDetached ||= DETACHED.has(program);
    extendPrefix(parser, words.slice(first, run.index));
    if (run.folder) parser.folder = { path: joined(parser.folder.path, run.folder) };
    if (run.kind !== "command") {
      isReported = readArguments(script, run, words, starts, end);
      // Words that are too long to be read again are still a command.
      if (run.kind !== "joined script") break;
    }
    first = run.index;
  }
  if (!isReported) {
    const own = first > 0 ? words.slice(first) : words;
    report(script, own, starts[first]!, end);
    if (FOLDER_COMMANDS.has(own[0]!)) parser.folder = folderAfter(parser.folder, own);
  }
  if (!isInSameShell) parser.folder = folder;
  if (isDetached) parser.onSuccess = parser.requires;
}

function report(script: Script, words: string[], start: number, end: number): void {
  let source = script;
  for (; source.outer; source = source.outer.script) {
    start = source.outer.offsetOf(start);
    end = source.outer.offsetOf(end - 1, true) + 1;
  }
  const text = asMatch(source.text.slice(start, end));
  const { parser } = script;
  const { stage, folder, prefix, requires } = parser;
  if (!text) return;
  parser.onSuccess = { words, text, stage, folder, prefix, requires };
  parser.found.push(parser.onSuccess);
}

/** Reads the arguments that a program takes apart itself. False if they are too long for that. */
function readArguments(
  script: Script,
  { kind, index, skip }: Run,
  words: string[],
  starts: number[],
  end: number,
): boolean {
  const start = starts[index]!;
  const length = kind === "script" ? words[index]!.length : end - start;
  if (!mayReread(script.parser, length)) return false;
  const isJoined = kind === "joined script" && index < words.length - 1;
  const whole = isJoined ? words.slice(index).join(" ") : words[index]!;
  const inWhole = offsetsIn(script.text, start, end, whole);
  const text = whole.slice(skip);
  const offsetOf: OffsetMap = (offset, isEnd) =>
    isJoined && isEnd && offset === text.length - 1 ? end - 1 : inWhole(skip + offset, isEnd);
  if (kind !== "split") {
    readInner(script, text, offsetOf);
    return true;
  }

  // `env` goes on with the parts of the string, and then with its other arguments.
  const newWords = ["env"];
  const newStarts = [start];
  let newEnd = end;
  for (const part of splitAsEnv(text)) {
    newWords.push(part.word);
    newStarts.push(offsetOf(part.start));
    if (index === words.length - 1) newEnd = offsetOf(part.end - 1, true) + 1;
  }
  script.parser.depth++;
  const allWords = newWords.concat(words.slice(index + 1));
  const allStarts = newStarts.concat(starts.slice(index + 1, words.length));
  addCommand(script, allWords, allStarts, newEnd, undefined);
  script.parser.depth--;
  return true;
}

/** Reads the heredoc or the `<<<` from which a shell takes its script. */
function readInput(script: Script, input: Input): void {
  if ("delimiter" in input) {
    input.isScript = true;
    input.context = contextOf(script.parser);
  } else if (mayReread(script.parser, input.word.length)) {
    readInner(script, input.word, offsetsIn(script.text, input.start, input.end, input.word));
  }
}

/** Adds the commands of `find -exec`, which end at `;` or `{} +`. */
function addFindActions(script: Script, words: string[], starts: number[], first: number): void {
  const { parser } = script;
  const outer = contextOf(parser);
  let from = 0;
  for (let index = first + 1; index < words.length; index++) {
    const word = words[index]!;
    if (from === 0) {
      if (FIND_ACTIONS.has(word)) from = index + 1;
    } else if (word === ";" || (word === "+" && words[index - 1] === "{}")) {
      const action = words.slice(from, index);
      const end = starts[index]!;
      if (words[from - 1]!.endsWith("dir")) parser.folder = { path: undefined };
      if (from < index) addCommand(script, action, starts.slice(from, index), end, undefined);
      Object.assign(parser, outer);
      from = 0;
    }
  }
}
