// Takes a shell command line apart into the commands that it would run.

export interface Command {
  /** The program and its arguments, unquoted and without redirections. Nothing is expanded. */
  words: string[];
  /** The command as the line has it, from the program on. It is cut to be a valid `match`. */
  text: string;
}

/**
 * Each command that `line` would run, from left to right, with a substitution before the command
 * that holds it. Assignments, wrappers such as `sudo`, and `sh -c` give way to what they run.
 */
export function commands(line: string): Command[] {
  const allowance = line.length + SPARE_REREADING;
  const reading: Reading = { found: [], depth: 0, rereadable: allowance, lookahead: allowance };
  readList(newScript(line, reading, undefined), line.startsWith("\uFEFF") ? 1 : 0, "");
  return reading.found;
}

const LONGEST_MATCH = 300;
/** Bounds the recursion. */
const DEEPEST = 12;
const SPARE_REREADING = 16_384;

/** What the line and every script in it share. */
interface Reading {
  readonly found: Command[];
  /** How many substitutions and scripts are open. */
  depth: number;
  /** How much more text may be read a second time as a script. It keeps the time linear. */
  rereadable: number;
  /** Likewise, how much more may be searched for the end of a `((`. */
  lookahead: number;
}

/** The line, or a text inside it that is read on its own, such as the script of `sh -c`. */
interface Script {
  readonly text: string;
  readonly reading: Reading;
  /** The script that this one is in, and where each of this one's offsets lies there. */
  readonly outer: { script: Script; offsetOf: OffsetMap } | undefined;
  /** Where each substitution that was read ends, by its start. */
  substitutionEnds: Map<number, number> | undefined;
  /** The heredocs whose bodies start on the next line. */
  heredocs: Heredoc[] | undefined;
  /** The text that the last `readWord`, `readEscapes` or `readExpanded` stands for. */
  value: string;
}

type OffsetMap = (offset: number, isEnd?: boolean) => number;

interface Heredoc {
  delimiter: string;
  stripsTabs: boolean;
  expands: boolean;
  /** Whether a shell reads the body. */
  isScript: boolean;
}

/** What `<<` or `<<<` gives a command to read. */
type Input = Heredoc | { word: string; start: number; end: number };

function newScript(text: string, reading: Reading, outer: Script["outer"]): Script {
  return { text, reading, outer, substitutionEnds: undefined, heredocs: undefined, value: "" };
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
const AMPERSAND = "&".charCodeAt(0);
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
const CONTINUATION = /\\\r?\n/g;

/**
 * Reads commands up to `closer`, and returns the offset after it. The other readers return an
 * offset likewise. The state is in local variables, which the engine reaches fastest.
 */
function readList(script: Script, at: number, closer: "" | ")" | "}"): number {
  const { text } = script;
  const { length } = text;
  const isDeepest = script.reading.depth >= DEEPEST;
  let expected: Expected = "command";
  let subshells = 0;
  let groups = 0;
  let inCase = false;
  // The command so far: its words, where each starts, where the last ends, and what it reads.
  let words: string[] | undefined;
  const starts: number[] = [];
  let end = at;
  let input: Input | undefined;
  /** The redirection that waits for its word. */
  let redirect = "";

  while (at < length) {
    const code = text.charCodeAt(at);
    const kind = KINDS[code];
    if (kind === BLANK) {
      at++;
    } else if (kind === SEPARATOR) {
      at++;
      if (code === AMPERSAND && text[at] === ">") continue;
      if (words) addCommand(script, words, starts, end, input);
      words = input = undefined;
      redirect = "";
      if (expected === "loop list") expected = "command";
      if (code === NEWLINE && script.heredocs) {
        at = readHeredocs(script, script.heredocs, at, closer);
      } else if (inCase && text[at - 1] === ";" && (text[at] === ";" || text[at] === "&")) {
        expected = "pattern or esac";
      }
    } else if (kind === BRACKET) {
      const isOpening = text[at++] === "(";
      if (expected === "condition") continue;
      if (expected === "pattern" || expected === "pattern or esac") {
        expected = isOpening ? "pattern" : "command";
      } else if (!isOpening) {
        if (subshells === 0 && closer === ")") {
          at--;
          break;
        }
        if (subshells > 0) subshells--;
        if (words) addCommand(script, words, starts, end, input);
        words = input = undefined;
      } else if (text[at] === "(" && (expected === "loop name" || isArithmetic(script, at + 1))) {
        at = readBracketed(script, at, ")", "quoted");
        expected = "command";
      } else {
        // A word before it names a function.
        words = undefined;
        subshells++;
      }
    } else if (kind === REDIRECT && text[at + 1] !== "(") {
      const start = at;
      at = endOfMatch(REDIRECTION, text, at);
      redirect = text.slice(start, at);
      // `>&-` closes a descriptor, and takes no word.
      if (text[at] === "-" && text[at - 1] === "&") {
        at++;
        redirect = "";
      }
    } else if (code === HASH) {
      at = indexOrEnd(text, "\n", at);
    } else if (code === BACKSLASH && lineEndLength(text, at + 1) > 0) {
      at += 1 + lineEndLength(text, at + 1);
    } else if (closer === "}" && text[at] === "}" && !words && groups === 0) {
      break;
    } else if (isDeepest && text[at + 1] === "(" && "$<>".includes(text[at]!)) {
      // Too deep to recurse: the substitution is read as a subshell.
      if (words) addCommand(script, words, starts, end, input);
      words = input = undefined;
      subshells++;
      at += 2;
    } else {
      const start = at;
      let next = kind;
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
          input = { delimiter: word, stripsTabs: redirect === "<<-", expands, isScript: false };
          (script.heredocs ??= []).push(input);
        }
        redirect = "";
      } else if (expected !== "command") {
        const written = asWritten(text, start, at);
        if (expected === "condition" && written === "=~") at = readRegex(script, at);
        expected = expectedAfter(expected, written);
      } else if (next === REDIRECT && DESCRIPTOR.test(word)) {
        continue;
      } else if (words) {
        starts[words.push(word) - 1] = start;
        end = at;
      } else if (KEYWORDS.has(word) && isKeyword(text, word, start, at)) {
        expected = KEYWORDS.get(word)!;
        if (word === "case") inCase = true;
        else if (word === "{") groups++;
        else if (word === "}") groups--;
        else if (word === "time") at = endOfMatch(TIME_OPTIONS, text, at);
        else if (word === "coproc") at = endOfMatch(COPROCESS_NAME, text, at);
      } else if (!word.includes("=") || !ASSIGNMENT.test(asWritten(text, start, at))) {
        words = [word];
        starts[0] = start;
        end = at;
      }
    }
  }
  if (words) addCommand(script, words, starts, end, input);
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
function isArithmetic({ text, reading }: Script, from: number): boolean {
  const limit = Math.min(text.length, from + reading.lookahead);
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
  reading.lookahead -= at - from;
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
  const { reading } = script;
  const text = script.text.slice(from, end);
  const hasSubstitutions = heredoc.expands && (text.includes("$(") || text.includes("`"));
  if (!(hasSubstitutions || heredoc.isScript) || !mayReread(reading, text.length)) return;
  const body = newScript(text, reading, { script, offsetOf: (offset) => from + offset });
  body.value = text;
  reading.depth++;
  if (heredoc.expands) readExpanded(body, 0, "");
  reading.depth--;
  if (heredoc.isScript) readInner(body, body.value, offsetsIn(text, 0, text.length, body.value));
}

/** Takes `length` from what may be read again, if there is that much left. */
function mayReread(reading: Reading, length: number): boolean {
  if (reading.depth >= DEEPEST || length > reading.rereadable) return false;
  reading.rereadable -= length;
  return true;
}

function readInner(script: Script, text: string, offsetOf: OffsetMap): void {
  script.reading.depth++;
  readList(newScript(text, script.reading, { script, offsetOf }), 0, "");
  script.reading.depth--;
}

// ---- Words ----

const ESCAPE =
  /\\(?:[abeEfnrtv\\'"?]|x[\dA-Fa-f]{1,2}|u[\dA-Fa-f]{1,4}|U[\dA-Fa-f]{1,8}|[0-7]{1,3})/g;
const CONTROLS: Record<string, string> = {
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

function unescaped(escape: string): string {
  const char = escape[1]!;
  if (char >= "0" && char <= "7") return String.fromCharCode(parseInt(escape.slice(1), 8));
  if (!"xuU".includes(char)) return CONTROLS[char] ?? char;
  const codePoint = parseInt(escape.slice(2), 16);
  return codePoint <= 0x10ffff ? String.fromCodePoint(codePoint) : escape;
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
  const { text, reading, heredocs } = script;
  if (reading.depth >= DEEPEST) return start + 1;
  const knownLength = script.outer ? lengthInOuterScript(script, start) : 0;
  if (knownLength > 0) return start + knownLength;

  const bracket = text[start + 1];
  const inside = start + 2;
  let end: number;
  reading.depth++;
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
  reading.depth--;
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
  const { text, reading } = script;
  const end = unescapedIndex(text, "`", from);
  let body = text.slice(from, end);
  if (body.includes("\\")) body = body.replace(isQuoted ? /\\([\\$`"])/g : /\\([\\$`])/g, "$1");
  readList(newScript(body, reading, { script, offsetOf: offsetsIn(text, from, end, body) }), 0, "");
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

/** Options are listed with a blank before each. A long one also stands for its abbreviations. */
interface Wrapper {
  /** The options that take a value, in the same word or the next. */
  valued?: string;
  /** The short options that take a value only in the same word. */
  attached?: string;
  /** The options with which it runs nothing. */
  inert?: string;
  /** The options whose value is a script. */
  script?: string;
  /** The options whose value is split into more arguments. */
  split?: string;
  /** How many words stand between the options and the command. */
  operands?: number;
  /** Whether `NAME=value` may stand before the command. */
  assigns?: boolean;
  /** What the words after that are, where they are no command. */
  rest?: "script" | "joined script" | "arguments";
  /** The options with which they are a command after all. */
  direct?: string;
}

const SU: Wrapper = {
  valued: " -G -g -s -u -w --group --shell --supp-group --user --whitelist-environment",
  script: " -c --command --session-command",
  rest: "arguments",
  direct: " -u --user",
};
const TIMEOUT: Wrapper = { valued: " -k -s --kill-after --signal", operands: 1 };

const WRAPPERS = new Map<string, Wrapper>(Object.entries<Wrapper>({
  builtin: {},
  busybox: { inert: " --install --list" },
  caffeinate: { valued: " -t -w" },
  chronic: {},
  chroot: { valued: " --groups --userspec", operands: 1 },
  chrt: {
    valued: " -D -P -T --sched-deadline --sched-period --sched-runtime",
    inert: " -m -p --max --pid",
    operands: 1,
  },
  command: { inert: " -V -v" },
  doas: { valued: " -a -u", inert: " -C -L" },
  env: {
    valued: " -a -C -P -u --argv0 --chdir --unset",
    split: " -S --split-string",
    assigns: true,
  },
  eval: { rest: "joined script" },
  exec: { valued: " -a" },
  fakeroot: { valued: " -b -f -i -l -s --faked --fd-base --lib" },
  flock: {
    valued: " -E -w --conflict-exit-code --timeout --wait",
    script: " -c --command",
    operands: 1,
  },
  gtimeout: TIMEOUT,
  ionice: { valued: " -c -n --classdata", inert: " -P -p -u --pgid --pid --uid" },
  ltrace: { valued: " -A -a -D -e -F -l -n -o -p -s -u -w -x --library --output" },
  nice: { valued: " -n --adjustment" },
  nohup: {},
  nsenter: {
    valued: " -G -S -t -W --setgid --setuid --target",
    attached: " -C -i -m -n -p -r -T -U -u -w",
  },
  pkexec: { valued: " -u --user" },
  prlimit: { valued: " -o --output", inert: " -p --pid" },
  runuser: SU,
  script: {
    valued: " -B -E -I -m -O -o -T --echo --log-in --log-io --log-out --log-timing",
    script: " -c --command",
    rest: "arguments",
  },
  setpriv: {
    valued:
      " --ambient-caps --apparmor-profile --bounding-set --egid --euid --groups --inh-caps" +
      " --pdeathsig --regid --reuid --rgid --ruid --securebits --selinux-label",
    inert: " -d --dump",
  },
  setsid: {},
  sg: { script: " -c", operands: 1, rest: "script" },
  stdbuf: { valued: " -e -i -o --error --input --output" },
  strace: { valued: " -a -b -E -e -I -O -o -P -p -S -s -U -u -X --attach --env --output --trace" },
  su: SU,
  sudo: {
    valued:
      " -a -C -c -D -g -h -p -R -r -T -t -U -u --chdir --chroot --close-from --command-timeout" +
      " --group --host --other-user --prompt --role --type --user",
    inert: " -e -K -l -V -v --edit --list --remove-timestamp --validate",
    assigns: true,
  },
  taskset: { inert: " -p --pid", operands: 1 },
  time: { valued: " -f -o --format --output", inert: " -V", assigns: true },
  timeout: TIMEOUT,
  trap: { inert: " -l -P -p", rest: "script" },
  unbuffer: {},
  unshare: {
    valued:
      " -G -R -S -w --boottime --map-groups --map-users --monotonic --propagation --root" +
      " --setgid --setgroups --setuid --wd",
  },
  valgrind: {},
  watch: {
    valued: " -n -q --equexit --interval",
    attached: " -d",
    rest: "joined script",
    direct: " -x --exec",
  },
  xargs: {
    valued:
      " -a -d -E -I -J -L -n -P -R -S -s --arg-file --delimiter --max-args --max-chars" +
      " --max-procs --process-slot-var",
    attached: " -e -i -l",
  },
  "xvfb-run": { valued: " -e -f -n -p -s -w --auth-file --error-file --server-args --server-num" },
}));
const SHELLS = new Set(["sh", "ash", "bash", "dash", "ksh", "mksh", "zsh"]);
const RUNNERS = new Set([...WRAPPERS.keys(), ...SHELLS, "find"]);
const FIND_ACTIONS = new Set(["-exec", "-execdir", "-ok", "-okdir"]);

/** What a program runs, from the word at `index` on. The first `skip` units are an option. */
interface Run {
  kind: "command" | "script" | "joined script" | "split" | "input";
  index: number;
  skip: number;
}

/** Adds what `words` come down to. Each starts at its entry in `starts`, the last ends at `end`. */
function addCommand(
  script: Script,
  words: string[],
  starts: number[],
  end: number,
  input: Input | undefined,
): void {
  let first = 0;
  while (first < words.length - 1 || input) {
    const word = words[first]!;
    const program = word.includes("/") ? word.slice(word.lastIndexOf("/") + 1) : word;
    if (!RUNNERS.has(program)) break;
    if (program === "find") {
      report(script, words.slice(first), starts[first]!, end);
      addFindActions(script, words, starts, first);
      return;
    }
    const run = whatRuns(program, words, first);
    if (!run) break;
    if (run.kind === "input") {
      report(script, words.slice(first), starts[first]!, end);
      if (input) readInput(script, input);
      return;
    }
    if (run.index >= words.length) break;
    if (run.kind !== "command") {
      if (readArguments(script, run, words, starts, end)) return;
      // Words that are too long to be read again are still a command.
      if (run.kind !== "joined script") break;
    }
    first = run.index;
  }
  report(script, first > 0 ? words.slice(first) : words, starts[first]!, end);
}

function report(script: Script, words: string[], start: number, end: number): void {
  let source = script;
  for (; source.outer; source = source.outer.script) {
    start = source.outer.offsetOf(start);
    end = source.outer.offsetOf(end - 1, true) + 1;
  }
  let text = source.text.slice(start, end);
  if (end - start > LONGEST_MATCH || text.includes("\n")) text = firstLine(text);
  text = text.trim();
  if (text) script.reading.found.push({ words, text });
}

function whatRuns(program: string, words: string[], first: number): Run | undefined {
  const wrapper = WRAPPERS.get(program);
  if (!wrapper) return whatShellRuns(words, first);
  const run = whatWrapperRuns(wrapper, words, first);
  if (run && program === "trap") {
    // Without a script before them, `trap` resets or ignores the signals.
    const hasScript = run.index < words.length - 1 && !/^\d*$/.test(words[run.index]!);
    if (!hasScript || words[run.index - 1] === "-") return undefined;
  }
  return run;
}

function whatShellRuns(words: string[], first: number): Run | undefined {
  let index = first + 1;
  let letters = "";
  while (words[index]?.[0] === "-" || words[index]?.[0] === "+") {
    const word = words[index++]!;
    if (word === "-" || word === "--") break;
    if (word === "--help" || word === "--version") return undefined;
    if (word[1] === "-") {
      if (word === "--rcfile" || word === "--init-file") index++;
      continue;
    }
    if (word[0] === "-") letters += word;
    for (const letter of word) if (letter === "o" || letter === "O") index++;
  }
  // With -n, a shell only checks the syntax.
  if (letters.includes("n")) return undefined;
  if (letters.includes("c")) return { kind: "script", index, skip: 0 };
  const hasFile = index < words.length && !letters.includes("s");
  return hasFile ? undefined : { kind: "input", index, skip: 0 };
}

/** Reads a wrapper's options as `getopt` does. */
function whatWrapperRuns(wrapper: Wrapper, words: string[], first: number): Run | undefined {
  let rest: Run["kind"] | "arguments" = wrapper.rest ?? "command";
  let takesOptions = true;
  let index = first + 1;
  for (; index < words.length; index++) {
    const word = words[index]!;
    if (word === "--" && takesOptions) {
      takesOptions = rest === "arguments";
    } else if (word[0] === "-" && takesOptions) {
      if (word === "--help" || word === "--version") return undefined;
      const isLong = word[1] === "-";
      for (let at = 1; at < word.length; at++) {
        // A long option is its word up to a `=`. Short ones may share a word.
        if (isLong) at = indexOrEnd(word, "=", 0);
        const option = isLong ? ` ${word.slice(0, at)}` : ` -${word[at]}`;
        const hasValue = isLong ? at < word.length : at + 1 < word.length;
        if (wrapper.inert?.includes(option)) return undefined;
        if (wrapper.direct?.includes(option)) rest = "command";
        const isScript = wrapper.script?.includes(option);
        if (isScript || wrapper.split?.includes(option)) {
          const kind = isScript ? "script" : "split";
          return hasValue ? { kind, index, skip: at + 1 } : { kind, index: index + 1, skip: 0 };
        }
        const isValued = wrapper.valued?.includes(option);
        if (isValued && !hasValue) index++;
        if (isValued || isLong || wrapper.attached?.includes(option)) break;
      }
    } else if (rest !== "arguments" && !(wrapper.assigns && word.includes("="))) {
      break;
    }
  }
  if (rest === "arguments") return undefined;
  index += wrapper.operands ?? 0;
  // The option comes after the operand in `flock FILE -c SCRIPT`.
  if (wrapper.script && (words[index] === "-c" || words[index] === "--command")) {
    return { kind: "script", index: index + 1, skip: 0 };
  }
  return { kind: rest, index, skip: 0 };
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
  if (!mayReread(script.reading, length)) return false;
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
  script.reading.depth++;
  const allWords = newWords.concat(words.slice(index + 1));
  const allStarts = newStarts.concat(starts.slice(index + 1, words.length));
  addCommand(script, allWords, allStarts, newEnd, undefined);
  script.reading.depth--;
  return true;
}

/** The words of `env -S`. It knows quotes, escapes and comments, but no operators. */
function splitAsEnv(text: string): { word: string; start: number; end: number }[] {
  const parts = [];
  let part: { word: string; start: number; end: number } | undefined;
  let quote = "";
  for (let at = 0; at < text.length; at++) {
    const start = at;
    let char = text[at]!;
    const isEscape = char === "\\" && (quote !== "'" || "\\'".includes(text[at + 1] ?? " "));
    if (isEscape) char = text[++at] ?? "";
    if (isEscape ? char === "c" : char === "#" && !part) break;
    if (!quote && (isEscape ? char === "_" : " \t\r\n".includes(char))) {
      part = undefined;
      continue;
    }
    if (!part) parts.push((part = { word: "", start, end: start }));
    part.end = at + 1;
    if (isEscape) part.word += char === "_" ? " " : (CONTROLS[char] ?? char);
    else if (char === quote) quote = "";
    else if (!quote && (char === "'" || char === '"')) quote = char;
    else part.word += char;
  }
  return parts;
}

/** Reads the heredoc or the `<<<` from which a shell takes its script. */
function readInput(script: Script, input: Input): void {
  if ("delimiter" in input) {
    input.isScript = true;
  } else if (mayReread(script.reading, input.word.length)) {
    readInner(script, input.word, offsetsIn(script.text, input.start, input.end, input.word));
  }
}

/** Adds the commands of `find -exec`, which end at `;` or `{} +`. */
function addFindActions(script: Script, words: string[], starts: number[], first: number): void {
  let from = 0;
  for (let index = first + 1; index < words.length; index++) {
    const word = words[index]!;
    if (from === 0) {
      if (FIND_ACTIONS.has(word)) from = index + 1;
    } else if (word === ";" || (word === "+" && words[index - 1] === "{}")) {
      const action = words.slice(from, index);
      const end = starts[index]!;
      if (from < index) addCommand(script, action, starts.slice(from, index), end, undefined);
      from = 0;
    }
  }
}

// ---- Offsets and text ----

/** Maps the offsets of an unquoted word to those of its quoted form, between `start` and `end`. */
function offsetsIn(text: string, start: number, end: number, word: string): OffsetMap {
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
function asWritten(text: string, start: number, end: number): string {
  const written = text.slice(start, end);
  return written.includes("\n") ? written.replace(CONTINUATION, "") : written;
}

function firstLine(text: string): string {
  const line = text.slice(0, LONGEST_MATCH).split("\n", 1)[0]!;
  const endsInHalfAnEmoji = (line.charCodeAt(line.length - 1) & 0xfc00) === 0xd800;
  return endsInHalfAnEmoji ? line.slice(0, -1) : line;
}

function lineEndLength(text: string, at: number): number {
  return text[at] === "\n" ? 1 : text[at] === "\r" && text[at + 1] === "\n" ? 2 : 0;
}

/** Whether a backslash joins the line that ends at `lineEnd` with the next. */
function isContinued(text: string, lineEnd: number): boolean {
  if (lineEnd >= text.length) return false;
  const last = text[lineEnd - 1] === "\r" ? lineEnd - 2 : lineEnd - 1;
  let backslashes = 0;
  while (text[last - backslashes] === "\\") backslashes++;
  return backslashes % 2 === 1;
}

function indexOrEnd(text: string, char: string, from: number): number {
  const index = text.indexOf(char, from);
  return index < 0 ? text.length : index;
}

/** Like `indexOrEnd`, for a `char` that no backslash escapes. */
function unescapedIndex(text: string, char: string, from: number): number {
  let at = from;
  while (at < text.length && text[at] !== char) at += text[at] === "\\" ? 2 : 1;
  return Math.min(at, text.length);
}

/** Where the sticky `pattern` ends if it matches at `at`, and else `at`. */
function endOfMatch(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : at;
}
