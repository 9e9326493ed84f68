// Takes a shell command line apart into the commands that it would run.

export interface Command {
  /** The program and its arguments, unquoted and without redirections. `$HOME` and `$(…)` stay as written. */
  words: string[];
  /** The command as the line has it, from the program on. Cut to one line of 300 units, so it is a valid `match`. */
  text: string;
}

/**
 * Each command that `line` would run, from left to right, with a substitution before the command that holds it.
 * Assignments, wrappers such as `sudo` and `env`, and `sh -c` give way to the command behind them.
 */
export function commands(line: string): Command[] {
  const reading: Reading = { found: [], depth: 0, rereadable: line.length + SPARE_REREADING };
  readList(newScript(line, reading, undefined), line.startsWith("\uFEFF") ? 1 : 0, "");
  return reading.found;
}

/** What the line and every script in it share. */
interface Reading {
  readonly found: Command[];
  /** How many substitutions and scripts are open. */
  depth: number;
  /** How much more text may be read a second time as a script. It keeps the time linear. */
  rereadable: number;
}

/** The line, or a text inside it that is read on its own: the script of `sh -c`, or a heredoc's body. */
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
}

/** A program that runs the command in its arguments. */
interface Wrapper {
  /** The options that take the next word as their value. */
  valued?: RegExp;
  /** The options with which it runs nothing. */
  inert?: RegExp;
  /** How many words stand between the options and the command. */
  operands?: number;
}

const LONGEST_MATCH = 300;
/** Bounds the recursion. */
const DEEPEST = 12;
const SPARE_REREADING = 16_384;

const WRAPPERS = new Map<string, Wrapper>(Object.entries({
  sudo: {
    valued: /^(?:-[AbEHiknPSs]*[CDghpRrTtUu]|--(?:user|group|host|prompt|chdir|chroot|role|type|close-from))$/,
    inert: /^(?:-[elVv]|--(?:edit|list|version|validate))$/,
  },
  doas: { valued: /^-[ns]*[Cu]$/ },
  env: { valued: /^(?:-[iv]*[CPu]|--unset|--chdir)$/ },
  command: { inert: /^-p?[Vv]$/ },
  builtin: {},
  eval: {},
  exec: { valued: /^-[cl]*a$/ },
  nice: { valued: /^(?:-n|--adjustment)$/ },
  nohup: {},
  time: { valued: /^(?:-[fo]|--format|--output)$/ },
  timeout: { valued: /^(?:-[ks]|--kill-after|--signal)$/, operands: 1 },
  xargs: { valued: /^(?:-[0prtx]*[adEILnPs]|--(?:arg-file|delimiter|max-args|max-procs|max-chars))$/ },
}));
const SHELLS = new Set(["sh", "bash", "dash", "ksh", "zsh"]);
const RUNNERS = new Set([...WRAPPERS.keys(), ...SHELLS]);

/** What ends the words after a keyword that are not a command. After the other keywords, a command follows. */
const KEYWORDS = new Map([
  ...["!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac"].map(
    (keyword) => [keyword, ""] as const,
  ),
  ["for", ";"],
  ["select", ";"],
  ["case", ")"],
  ["[[", "]]"],
  ["function", "name"],
]);

const ASSIGNMENT = /[A-Za-z_]\w*(?:\[[^\]\s]*\])?\+?=/y;
const DESCRIPTOR = /^(?:\d+|\{\w+\})$/;
const ESCAPE = /\\(?:[ntr\\'"]|x[\dA-Fa-f]{1,2}|u[\dA-Fa-f]{1,4}|[0-7]{1,3})/g;
const CONTROLS: Record<string, string> = { n: "\n", t: "\t", r: "\r" };

// The kinds of character, by their code. Short words are the slow case, and there a table beats a pattern.
const PLAIN = 0;
const BLANK = 1;
const SEPARATOR = 2;
const BRACKET = 3;
const REDIRECT = 4;
const QUOTING = 5;
const KINDS = new Uint8Array(0x10000);
[" \t\r", ";&|\n", "()", "<>", "'\"\\$`"].forEach((chars, index) => {
  for (const char of chars) KINDS[char.charCodeAt(0)] = index + 1;
});
const [NEWLINE, HASH, AMPERSAND, BACKSLASH, BACKTICK] = ["\n", "#", "&", "\\", "`"].map((char) => char.charCodeAt(0));

function newScript(text: string, reading: Reading, outer: Script["outer"]): Script {
  return { text, reading, outer, substitutionEnds: undefined, heredocs: undefined, value: "" };
}

/** Reads commands up to `closer`, and returns the offset after it. The other readers return an offset likewise. */
function readList(script: Script, at: number, closer: "" | ")" | "`"): number {
  const { text } = script;
  const { length } = text;
  const isDeepest = script.reading.depth >= DEEPEST;
  const starts: number[] = [];
  let words: string[] | undefined;
  let end = at;
  let subshells = 0;
  let inCase = false;
  /** The redirection that waits for its word. */
  let redirect = "";
  /** Set among words that are not a command: a loop's list, a pattern, an array, a condition. */
  let skipUntil = "";

  while (at < length) {
    const code = text.charCodeAt(at);
    const kind = KINDS[code];
    if (kind === BLANK) {
      at++;
    } else if (kind === SEPARATOR) {
      at++;
      if (code === AMPERSAND && text[at] === ">") continue;
      if (words) addCommand(script, words, starts, end);
      words = undefined;
      redirect = "";
      if (skipUntil === ";") skipUntil = "";
      if (code === NEWLINE && script.heredocs) at = readHeredocs(script, script.heredocs, at, closer);
      else if (inCase && (text.startsWith(";;", at - 1) || text.startsWith(";&", at - 1))) skipUntil = ")";
    } else if (kind === BRACKET) {
      const char = text[at++];
      if (skipUntil === ")" || skipUntil === "]]") {
        if (char === skipUntil) skipUntil = "";
      } else if (char === ")") {
        if (subshells === 0 && closer === ")") {
          at--;
          break;
        }
        if (subshells > 0) subshells--;
        if (words) addCommand(script, words, starts, end);
        words = undefined;
      } else if (text[at] === "(") {
        at = readBracketed(script, at, "(", ")");
        skipUntil = "";
      } else if (text[at - 2] === "=") {
        skipUntil = ")";
      } else {
        // The word before it names a function, or is `time`.
        words = undefined;
        subshells++;
      }
    } else if (kind === REDIRECT && text[at + 1] !== "(") {
      const start = at++;
      while (text[at] === "<" || (text[at] === ">" && text[at + 1] !== "(")) at++;
      redirect = text.slice(start, at);
      if (text[at] === "&" || text[at] === "|") at++;
      else if (text[at] === "-" && redirect === "<<") redirect += text[at++];
    } else if (code === HASH) {
      at = commentEnd(text, at, closer);
    } else if (code === BACKTICK && closer === "`") {
      break;
    } else if (code === BACKSLASH && lineEndLength(text, at + 1) > 0) {
      at += 1 + lineEndLength(text, at + 1);
    } else if (isDeepest && kind !== PLAIN && text[at + 1] === "(") {
      // Too deep to recurse: the substitution is read as a subshell.
      if (words) addCommand(script, words, starts, end);
      words = undefined;
      subshells++;
      at += 2;
    } else {
      const start = at;
      let next = kind;
      while (next === PLAIN) next = ++at < length ? KINDS[text.charCodeAt(at)] : BLANK;
      let word = start < at ? text.slice(start, at) : "";
      if ((next === QUOTING && text[at] !== closer) || kind === REDIRECT) {
        at = readWord(script, at, closer);
        word += script.value;
      }
      if (redirect) {
        if (redirect === "<<" || redirect === "<<-") {
          const isQuoted = word.length < at - start;
          (script.heredocs ??= []).push({ delimiter: word, stripsTabs: redirect === "<<-", expands: !isQuoted });
        }
        redirect = "";
      } else if (skipUntil) {
        if (skipUntil === word || skipUntil === "name" || (skipUntil === ")" && word === "esac")) skipUntil = "";
      } else if (next === REDIRECT && DESCRIPTOR.test(word)) {
        continue;
      } else if (words) {
        starts[words.push(word) - 1] = start;
        end = at;
      } else if (KEYWORDS.has(word) && word.length === at - start) {
        skipUntil = KEYWORDS.get(word)!;
        if (word === "case") inCase = true;
      } else if (!word.includes("=") || !isAssignment(text, start)) {
        words = [word];
        starts[0] = start;
        end = at;
      }
    }
  }
  if (words) addCommand(script, words, starts, end);
  return at < length ? at + 1 : length;
}

function lineEndLength(text: string, at: number): number {
  return text[at] === "\n" ? 1 : text[at] === "\r" && text[at + 1] === "\n" ? 2 : 0;
}

function commentEnd(text: string, at: number, closer: string): number {
  if (closer === "`") while (at < text.length && text[at] !== "`" && text[at] !== "\n") at++;
  else at = text.indexOf("\n", at);
  return at < 0 ? text.length : at;
}

function isAssignment(text: string, at: number): boolean {
  ASSIGNMENT.lastIndex = at;
  return ASSIGNMENT.test(text);
}

/** Reads the rest of a word that has quotes, escapes or substitutions. */
function readWord(script: Script, at: number, closer: string): number {
  const { text } = script;
  const { length } = text;
  let value = "";
  /** The text from here to `at` stands for itself. */
  let from = at;
  while (at < length) {
    const kind = KINDS[text.charCodeAt(at)];
    if (kind === PLAIN) {
      at++;
      continue;
    }
    const char = text[at];
    if (kind !== QUOTING) {
      if (kind !== REDIRECT || text[at + 1] !== "(") break;
      at = readSubstitution(script, at);
    } else if (char === "\\") {
      if (from < at) value += text.slice(from, at);
      const skipped = lineEndLength(text, at + 1);
      from = at + 1 + skipped;
      at = skipped > 0 ? from : at + 2;
    } else if (char === "'") {
      const close = text.indexOf("'", at + 1) >>> 0;
      value += text.slice(from, at) + text.slice(at + 1, close);
      from = at = close < length ? close + 1 : length;
    } else if (char === '"' || (char === "$" && (text[at + 1] === "'" || text[at + 1] === '"'))) {
      if (from < at) value += text.slice(from, at);
      if (char === "$") at++;
      from = at = text[at] === "'" ? readEscapes(script, at + 1) : readExpanded(script, at + 1, '"');
      value += script.value;
    } else if (char === closer) {
      break;
    } else {
      at = char === "`" || text[at + 1] === "(" || text[at + 1] === "{" ? readSubstitution(script, at) : at + 1;
    }
  }
  script.value = from < at ? value + text.slice(from, at) : value;
  return at < length ? at : length;
}

/** Reads the inside of `$'…'`. */
function readEscapes(script: Script, from: number): number {
  const { text } = script;
  let at = from;
  while (at < text.length && text[at] !== "'") at += text[at] === "\\" ? 2 : 1;
  const body = text.slice(from, at);
  script.value = body.includes("\\") ? body.replace(ESCAPE, unescaped) : body;
  return at + 1;
}

function unescaped(escape: string): string {
  const char = escape[1]!;
  if (char === "x" || char === "u") return String.fromCharCode(parseInt(escape.slice(2), 16));
  return CONTROLS[char] ?? (char >= "0" && char <= "7" ? String.fromCharCode(parseInt(escape.slice(1), 8)) : char);
}

/** Reads text in which only substitutions and escapes count: the inside of `"…"`, or a heredoc's body. */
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
      if (skipped > 0 || '"\\$`'.includes(text[at + 1] ?? " ")) {
        value += text.slice(from, at);
        from = at + 1 + skipped;
      }
      at += 1 + (skipped || 1);
    } else if (char === "`" || (char === "$" && (text[at + 1] === "(" || text[at + 1] === "{"))) {
      at = readSubstitution(script, at);
    } else {
      at++;
    }
  }
  script.value = value + text.slice(from, at);
  return at + 1;
}

/** Reads `$(…)`, `<(…)`, `>(…)`, backticks, `${…}` or `$((…))`, and adds the commands inside. */
function readSubstitution(script: Script, start: number): number {
  const { text, outer, reading } = script;
  if (reading.depth >= DEEPEST) return start + 1;
  // In `sh -c "echo $(date)"`, the outer shell has already run `date`.
  const outerStart = outer ? outer.offsetOf(start) : 0;
  const outerEnd = outer?.script.substitutionEnds?.get(outerStart);
  let end: number;
  reading.depth++;
  if (outerEnd !== undefined) end = start + outerEnd - outerStart;
  else if (text[start] === "`") end = readList(script, start + 1, "`");
  else if (text[start + 1] === "{") end = readBracketed(script, start + 2, "{", "}");
  else if (text[start + 2] === "(" && text[start] === "$") end = readBracketed(script, start + 2, "(", ")");
  else end = readList(script, start + 2, ")");
  reading.depth--;
  (script.substitutionEnds ??= new Map()).set(start, end);
  return end;
}

/** Reads arithmetic or a parameter, from after its opening bracket. Only substitutions in it run anything. */
function readBracketed(script: Script, at: number, open: string, close: string): number {
  const { text } = script;
  const { length } = text;
  for (let depth = 1; at < length && depth > 0; ) {
    const char = text[at];
    if (char === "`" || (char === "$" && text[at + 1] === "(")) {
      at = readSubstitution(script, at);
    } else if (char === '"') {
      at = readExpanded(script, at + 1, char);
    } else {
      if (char === close) depth--;
      else if (char === open && (open === "(" || text[at - 1] === "$")) depth++;
      at += char === "\\" ? 2 : 1;
    }
  }
  return at < length ? at : length;
}

function readHeredocs(script: Script, heredocs: Heredoc[], at: number, closer: string): number {
  const { text } = script;
  script.heredocs = undefined;
  for (const { delimiter, stripsTabs, expands } of heredocs) {
    const from = at;
    let end = text.length;
    while (at < text.length) {
      const lineStart = at;
      if (stripsTabs) while (text[at] === "\t") at++;
      const after = at + delimiter.length;
      const newline = text.indexOf("\n", at) >>> 0;
      const isLast = after <= newline && text.startsWith(delimiter, at);
      if (isLast && (after === text.length || text[after] === closer || lineEndLength(text, after) > 0)) {
        end = lineStart;
        at = after + lineEndLength(text, after);
        break;
      }
      at = Math.min(newline + 1, text.length);
    }
    const body = expands ? text.slice(from, end) : "";
    if ((body.includes("$(") || body.includes("`")) && mayReread(script.reading, body)) {
      readInner(script, body, (offset) => from + offset, readExpanded);
    }
  }
  return at;
}

function mayReread(reading: Reading, text: string): boolean {
  return reading.depth < DEEPEST && text.length <= reading.rereadable;
}

function readInner(script: Script, text: string, offsetOf: OffsetMap, read: typeof readList | typeof readExpanded) {
  const { reading } = script;
  reading.rereadable -= text.length;
  reading.depth++;
  read(newScript(text, reading, { script, offsetOf }), 0, "");
  reading.depth--;
}

/** Adds the command that `words` come down to. Each word starts at its entry in `starts`, the last ends at `end`. */
function addCommand(script: Script, words: string[], starts: number[], end: number): void {
  let first = 0;
  while (first < words.length - 1) {
    const word = words[first]!;
    const program = word.includes("/") ? word.slice(word.lastIndexOf("/") + 1) : word;
    if (!RUNNERS.has(program)) break;
    const inner = scriptIndex(program, words, first);
    if (inner > 0 && mayReread(script.reading, words[inner]!)) {
      const text = words[inner]!;
      readInner(script, text, offsetsIn(script.text, starts[inner]!, end, text), readList);
      return;
    }
    const wrapper = WRAPPERS.get(program);
    const wrapped = wrapper ? wrappedIndex(wrapper, words, first) : words.length;
    if (wrapped >= words.length) break;
    first = wrapped;
  }

  let start = starts[first]!;
  let source = script;
  for (; source.outer; source = source.outer.script) {
    start = source.outer.offsetOf(start);
    end = source.outer.offsetOf(end - 1, true) + 1;
  }
  let text = source.text.slice(start, end);
  if (end - start > LONGEST_MATCH || text.includes("\n")) text = firstLine(text);
  text = text.trim();
  if (text) script.reading.found.push({ words: first > 0 ? words.slice(first) : words, text });
}

function firstLine(text: string): string {
  const line = text.slice(0, LONGEST_MATCH).split("\n", 1)[0]!;
  const endsInHalfAnEmoji = (line.charCodeAt(line.length - 1) & 0xfc00) === 0xd800;
  return endsInHalfAnEmoji ? line.slice(0, -1) : line;
}

/** The index of the word that the program at `first` runs as a script, or -1. */
function scriptIndex(program: string, words: string[], first: number): number {
  if (program === "eval") return words.length === first + 2 ? first + 1 : -1;
  if (program === "env") return words[first + 1] === "-S" && words.length === first + 3 ? first + 2 : -1;
  if (!SHELLS.has(program)) return -1;
  let hasScript = false;
  for (let index = first + 1; index < words.length; index++) {
    const word = words[index]!;
    if (word[0] !== "-" && word[0] !== "+") return hasScript ? index : -1;
    if (word[1] === "-") {
      if (word === "--rcfile" || word === "--init-file") index++;
    } else {
      hasScript ||= word.includes("c");
      if (word.includes("o") || word.includes("O")) index++;
    }
  }
  return -1;
}

/** The index of the program that the wrapper at `first` runs, or one past the words. */
function wrappedIndex({ valued, inert, operands = 0 }: Wrapper, words: string[], first: number): number {
  let index = first + 1;
  for (; index < words.length; index++) {
    const word = words[index]!;
    if (word[0] === "-") {
      if (inert?.test(word)) return words.length;
      if (valued?.test(word)) index++;
    } else if (!word.includes("=") || !isAssignment(word, 0)) {
      break;
    }
  }
  return index + operands;
}

/** Maps the offsets of an unquoted word to those of its quoted form, which lies between `start` and `end`. */
function offsetsIn(text: string, start: number, end: number, word: string): OffsetMap {
  if (text.startsWith(word, start)) return (offset) => start + offset;
  if (text.startsWith(word, start + 1)) return (offset) => start + 1 + offset;
  // Unquoting only drops characters, except that `$'…'` writes a line end or a tab as an escape.
  const offsets: number[] = [];
  const { length } = word;
  let at = text.startsWith("$'", start) ? start + 2 : text[start] === '"' || text[start] === "'" ? start + 1 : start;
  for (let placed = 0; placed < length && at < end; at++) {
    const char = word[placed];
    if (text[at] === char || (text[at - 1] === "\\" && CONTROLS[text[at]!] === char)) offsets[placed++] = at;
  }
  // What follows an escape such as `\x41` cannot be placed, and gets the whole word.
  return (offset, isEnd) => offsets[offset] ?? (isEnd ? end - 1 : start);
}
