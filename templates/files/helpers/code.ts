// Blanks the comments and strings of source code, matches its brackets, and turns offsets into lines.

/**
 * `text` with spaces in place of its comments and the contents of its strings. Offsets, line ends, quotes and
 * the code inside an interpolation stay. `ext` is as `event.file.ext`; an unknown one leaves the text unchanged.
 */
export function codeOnly(text: string, ext: string): string {
  const language = LANGUAGES.get(ext);
  if (!language) return text;
  const scan: Scan = { text, parts: [], copied: 0, lineEnd: -1, holes: [], heredocs: [] };
  const { holes, heredocs } = scan;
  const { length } = text;
  const { read, marks: [firstMark, secondMark, thirdMark] } = language;

  // In QuickJS, one `indexOf` for each mark is much faster than one pattern for them all.
  // Each offset is kept until the scan passes it. `>>> 0` turns "not found" into an offset past any text.
  let double = -1;
  let single = -1;
  let first = -1;
  let second = secondMark ? -1 : length;
  let third = thirdMark ? -1 : length;
  const shebang = endOf(SHEBANG, text, 0);
  let at = shebang < 0 ? 0 : readLineComment(scan, shebang - 2);
  while (at < length) {
    if (holes.length > 0 || heredocs.length > 0) {
      at = readNested(scan, at, language);
      continue;
    }
    if (double < at) double = text.indexOf('"', at) >>> 0;
    if (single < at) single = text.indexOf("'", at) >>> 0;
    if (first < at) first = text.indexOf(firstMark, at) >>> 0;
    if (second < at) second = text.indexOf(secondMark!, at) >>> 0;
    if (third < at) third = text.indexOf(thirdMark!, at) >>> 0;
    at = Math.min(double, single, first, second, third);
    if (at < length) at = read(scan, at, text[at]!);
  }
  scan.parts.push(text.slice(scan.copied));
  return scan.parts.join("");
}

/**
 * The offset of the partner of the bracket at `offset`, forwards from `(`, `[` or `{` and backwards from a closing
 * one, or -1. Pass the result of `codeOnly`, so that brackets in strings and comments do not count.
 */
export function matchingBracket(code: string, offset: number): number {
  const bracket = code[offset] ?? "";
  const partner = PARTNERS.get(bracket);
  if (!partner) return -1;
  const forwards = "([{".includes(bracket);
  const next = forwards
    ? (mark: string, after: number) => code.indexOf(mark, after + 1)
    : (mark: string, before: number) => (before > 0 ? code.lastIndexOf(mark, before - 1) : -1);
  // Each bracket of the same kind that comes before the candidate takes one partner for itself.
  let candidate = next(partner, offset);
  let inner = next(bracket, offset);
  while (candidate >= 0 && inner >= 0 && inner < candidate === forwards) {
    candidate = next(partner, candidate);
    inner = next(bracket, inner);
  }
  return candidate;
}

/** Reads `text` once, and returns a function from an offset to its line, counted from 1. */
export function lineIndex(text: string): (offset: number) => number {
  const lineEnds: number[] = [];
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lineEnds.push(at);
  return (offset) => {
    let low = 0;
    let high = lineEnds.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (lineEnds[middle]! < offset) low = middle + 1;
      else high = middle;
    }
    return low + 1;
  };
}

interface Scan {
  readonly text: string;
  /** The result, as far as `copied`. */
  readonly parts: string[];
  copied: number;
  /** The last answer of `lineEnd`, so that a long line is searched once. */
  lineEnd: number;
  /** The interpolations that are open, innermost last. A list, so that deep nesting needs no recursion. */
  readonly holes: Hole[];
  /** Those whose bodies start on the next line. */
  readonly heredocs: Quote[];
}

interface Language {
  /** What can start a comment or a string, beside `"` and `'`. */
  marks: [string, string?, string?];
  /** Blanks what starts with `char` at `at`, if anything. Like every `read…`, it returns where code goes on. */
  read(scan: Scan, at: number, char: string): number;
}

/** A kind of string. */
interface Quote {
  close: string;
  /** The characters that need a look. A string whose stops have `\n` ends with its line. */
  stops: RegExp;
  /** Matches what opens an interpolation. For speed, it takes one as simple as `$name` or `${name}` whole. */
  hole?: RegExp | undefined;
  /** For Swift: the `#`s around the string, which its escapes and its `\(` repeat after the backslash. */
  swiftHashes?: string;
  /** For a heredoc: whether this line ends it. */
  isLastLine?: (line: string) => boolean;
}

/** An interpolation: code inside a string. */
interface Hole {
  quote: Quote;
  close: string;
  openBrackets: number;
}

const PARTNERS = new Map([["(", ")"], ["[", "]"], ["{", "}"], [")", "("], ["]", "["], ["}", "{"]]);
const HOLE_CLOSERS = new Map([["(", ")"], ["{", "}"], ["`", "`"]]);
const SHEBANG = /\uFEFF?#!(?!\[)/y;
const NESTED_STOPS = /["'`/#<:\n()[\]{}]/g;

/** Where a match of a sticky or global pattern from `at` ends, or -1. */
function endOf(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : -1;
}

/** The offset of the next `\n`, or the text's length. `at` must not go back to an earlier line. */
function lineEnd(scan: Scan, at: number): number {
  if (scan.lineEnd < at) {
    const found = scan.text.indexOf("\n", at);
    scan.lineEnd = found < 0 ? scan.text.length : found;
  }
  return scan.lineEnd;
}

function blank(scan: Scan, from: number, to: number): void {
  const { text, parts } = scan;
  while (from < to) {
    const newline = scan.lineEnd < from ? lineEnd(scan, from) : scan.lineEnd;
    const end = newline > to ? to : text[newline - 1] === "\r" ? newline - 1 : newline;
    if (end > from) {
      parts.push(text.slice(scan.copied, from), " ".repeat(end - from));
      scan.copied = end;
    }
    from = newline + 1;
  }
}

function hashesBefore(text: string, at: number): string {
  let start = at;
  while (text[start - 1] === "#") start--;
  return text.slice(start, at);
}

function isEscaped(text: string, at: number): boolean {
  let start = at;
  while (text[start - 1] === "\\") start--;
  return (at - start) % 2 === 1;
}

// Comments and strings

function readLineComment(scan: Scan, at: number): number {
  const { text } = scan;
  const newline = lineEnd(scan, at);
  const end = text[newline - 1] === "\r" && newline > at ? newline - 1 : newline;
  scan.parts.push(text.slice(scan.copied, at), " ".repeat(end - at));
  scan.copied = end;
  return newline;
}

function readSlash(scan: Scan, at: number, commentsNest: boolean): number {
  const { text } = scan;
  if (text[at + 1] === "/") return readLineComment(scan, at);
  if (text[at + 1] !== "*") return at + 1;
  let close = text.indexOf("*/", at + 2);
  let inner = commentsNest ? text.indexOf("/*", at + 2) : -1;
  for (let depth = 1; close >= 0; ) {
    const opens = inner >= 0 && inner < close;
    depth += opens ? 1 : -1;
    if (depth === 0) break;
    const from = (opens ? inner : close) + 2;
    if (inner >= 0 && inner < from) inner = text.indexOf("/*", from);
    if (close < from) close = text.indexOf("*/", from);
  }
  const end = close < 0 ? text.length : close + 2;
  blank(scan, at, end);
  return end;
}

/** Reads a string that has neither escapes nor interpolations. */
function readRaw(scan: Scan, from: number, close: string): number {
  const found = scan.text.indexOf(close, from);
  const end = found < 0 ? scan.text.length : found;
  blank(scan, from, end);
  return end + close.length;
}

/** Reads the contents of a string, up to its end or into its next interpolation. */
function readString(scan: Scan, from: number, quote: Quote): number {
  const { text } = scan;
  const { close, stops } = quote;
  let at = from;
  for (stops.lastIndex = at; stops.test(text); stops.lastIndex = at) {
    at = stops.lastIndex;
    const stop = at - 1;
    const char = text[stop];
    if (char === close || (char === close[0] && text.startsWith(close, stop))) {
      // Kotlin's `""""` is a quote and then the end.
      if (quote === KOTLIN_RAW && text[stop + 3] === '"') continue;
      blank(scan, from, stop);
      return stop + close.length;
    }
    if (char === "\n") {
      const end = quote.isLastLine ? text.indexOf("\n", at) >>> 0 : stop;
      if (quote.isLastLine?.(text.slice(at, end)) === false) continue;
      blank(scan, from, stop);
      return end;
    }
    if (char === "\\") {
      const { swiftHashes } = quote;
      if (swiftHashes !== undefined) {
        if (!text.startsWith(swiftHashes, at)) continue;
        at += swiftHashes.length;
        if (text[at] === "(") {
          blank(scan, from, stop);
          scan.holes.push({ quote, close: ")", openBrackets: 0 });
          return at + 1;
        }
      }
      const escaped = text[at];
      // In a Python f-string, a backslash does not escape a brace.
      if (escaped !== "{") at += escaped === "\r" ? 2 : 1;
    } else if (quote.hole && char !== close[0]) {
      const { hole } = quote;
      hole.lastIndex = stop;
      if (hole.test(text)) {
        if (from < stop) blank(scan, from, stop);
        from = at = hole.lastIndex;
        const holeClose = HOLE_CLOSERS.get(text[at - 1]!);
        if (holeClose) {
          scan.holes.push({ quote, close: holeClose, openBrackets: 0 });
          return at;
        }
        if (text[at] === close) return at + 1;
      } else if (char === "{") {
        // Python's `{{` is one brace of text.
        at++;
      }
    }
  }
  blank(scan, from, text.length);
  return text.length;
}

/** Takes one step where brackets and line ends count too: in an interpolation, or before a heredoc's body. */
function readNested(scan: Scan, from: number, language: Language): number {
  const { text, holes } = scan;
  const after = endOf(NESTED_STOPS, text, from);
  if (after < 0) return text.length;
  const char = text[after - 1]!;
  const hole = holes[holes.length - 1];
  if (hole?.close === char && (hole.openBrackets === 0 || char === "`")) {
    holes.pop();
    return readString(scan, after, hole.quote);
  }
  if (PARTNERS.has(char)) {
    const counts = hole && (language === PYTHON || char === hole.close || PARTNERS.get(char) === hole.close);
    if (counts && !isEscaped(text, after - 1)) hole.openBrackets += "([{".includes(char) ? 1 : -1;
    return after;
  }
  if (char === ":") return language === PYTHON && hole?.openBrackets === 0 ? readFormatSpec(scan, after) : after;
  if (char === "\n") {
    const heredoc = scan.heredocs.shift();
    return heredoc ? readString(scan, after - 1, heredoc) : after;
  }
  const isMark = char === '"' || char === "'" || language.marks.includes(char);
  return isMark ? language.read(scan, after - 1, char) : after;
}

/** The quotes of one kind of string, by what opens them. `special` lists the stops beside the quote's own. */
function quotes(special: string, hole?: RegExp): Record<'"' | "'" | '"""' | "'''", Quote> {
  const quote = (close: string, stops: string) => ({ close, stops: new RegExp(`[${stops}]`, "g"), hole });
  return {
    '"': quote('"', `"\n${special}`),
    "'": quote("'", `'\n${special}`),
    '"""': quote('"""', `"${special}`),
    "'''": quote("'''", `'${special}`),
  };
}

/** Reads a string that opens with one quote or with three. */
function readQuoted(scan: Scan, at: number, char: string, kind: Record<string, Quote>): number {
  const open = scan.text[at + 1] === char && scan.text[at + 2] === char ? char.repeat(3) : char;
  return readString(scan, at + open.length, kind[open]!);
}

const RAW = quotes("");
const ESCAPED = quotes("\\\\");
const MULTI_LINE: Quote = { close: '"', stops: /["\\]/g };

function readPlain(scan: Scan, at: number, char: string): number {
  return readString(scan, at + 1, char === '"' ? ESCAPED['"'] : ESCAPED["'"]);
}

// JavaScript and TypeScript

const TEMPLATE_HOLE = /\$\{(?:[\w.()[\], ]{0,80}\})?/y;
const TEMPLATE: Quote = { close: "`", stops: /[`\\$]/g, hole: TEMPLATE_HOLE };
const KEYWORDS = "return|typeof|case|default|in|of|do|else|void|delete|throw|yield|await";
const BEFORE_REGEX = new RegExp(
  `(?<=[(,=:[&|?{;~^%*]|=>|(?<![\\w)\\]])!|(?<![+-])[+-]|(?<![\\w$.])(?:${KEYWORDS}))`,
  "y",
);
const APOSTROPHE = new RegExp(`(?<!\\b(?:${KEYWORDS}|from|import|as|extends|instanceof))`, "y");
const REGEX_STOPS = /[/\\[\]\n]/g;

const JAVASCRIPT: Language = {
  marks: ["/", "`"],
  read(scan, at, char) {
    const { text } = scan;
    if (char === "`") return readString(scan, at + 1, TEMPLATE);
    if (char === "/") {
      const next = text[at + 1];
      if (next === "/") return readLineComment(scan, at);
      if (next === "*") return readSlash(scan, at, false);
      return expectsValue(scan, at) ? readRegex(scan, at + 1) : at + 1;
    }
    if (char === '"') return readString(scan, at + 1, ESCAPED['"']);
    // No string follows a word directly, so this is JSX text such as "don't".
    const before = text[at - 1] ?? "";
    if (before >= "a" && before <= "z" && endOf(APOSTROPHE, text, at) >= 0) return at + 1;
    return readString(scan, at + 1, ESCAPED["'"]);
  },
};

/** Whether a slash here opens a regex and does not divide. It looks at the result so far, which has no comments. */
function expectsValue(scan: Scan, at: number): boolean {
  const { parts } = scan;
  parts.push(scan.text.slice(scan.copied, at));
  scan.copied = at;
  for (let index = parts.length - 1; index >= 0; index--) {
    const code = parts[index]!.trimEnd();
    if (code) return endOf(BEFORE_REGEX, code, code.length) >= 0;
  }
  return true;
}

function readRegex(scan: Scan, from: number): number {
  const { text } = scan;
  let inClass = false;
  for (let at = endOf(REGEX_STOPS, text, from); at >= 0; at = endOf(REGEX_STOPS, text, at)) {
    const char = text[at - 1];
    if (char === "\n" || (char === "/" && !inClass)) {
      blank(scan, from, at - 1);
      return at;
    }
    if (char === "[" || char === "]") inClass = char === "[";
    else if (char === "\\" && text[at] !== "\n") at++;
  }
  blank(scan, from, text.length);
  return text.length;
}

// Python

const FORMATTED = quotes("\\\\{", /\{(?!\{)(?:[\w.!]{0,80}\})?/y);
const FORMAT_PREFIX = /(?<=\b(?:[ft]r?|r[ft]))/iy;
const FORMAT_SPEC_END = /[{}\n]|$/g;

const PYTHON: Language = {
  marks: ["#"],
  read(scan, at, char) {
    if (char === "#") return readLineComment(scan, at);
    const isFormatted = (scan.text[at - 1] ?? "") >= "F" && endOf(FORMAT_PREFIX, scan.text, at) >= 0;
    return readQuoted(scan, at, char, isFormatted ? FORMATTED : ESCAPED);
  },
};

/** The `#x` of `f"{n:#x}"` is text, not a comment. */
function readFormatSpec(scan: Scan, from: number): number {
  FORMAT_SPEC_END.lastIndex = from;
  const end = FORMAT_SPEC_END.exec(scan.text)?.index ?? from;
  blank(scan, from, end);
  return end;
}

// Dart, Kotlin, Swift, Java, Go, Rust and C

const DOLLAR_HOLE = /\$(?:[A-Za-z_]\w*|\{(?:[\w.]{0,80}\})?)/y;
const INTERPOLATED = quotes("\\\\$", DOLLAR_HOLE);

const DART: Language = {
  marks: ["/"],
  read(scan, at, char) {
    if (char === "/") return readSlash(scan, at, true);
    return readQuoted(scan, at, char, scan.text[at - 1] === "r" ? RAW : INTERPOLATED);
  },
};

const KOTLIN_RAW: Quote = { ...INTERPOLATED['"""'], stops: /["$]/g };
const KOTLIN_STRINGS = { '"': INTERPOLATED['"'], '"""': KOTLIN_RAW };
const QUOTED_NAME = /`[^`\n]*`?/y;

const KOTLIN: Language = {
  marks: ["/", "`"],
  read(scan, at, char) {
    if (char === "/") return readSlash(scan, at, true);
    if (char === "`") return endOf(QUOTED_NAME, scan.text, at);
    return char === "'" ? readPlain(scan, at, char) : readQuoted(scan, at, char, KOTLIN_STRINGS);
  },
};

const SWIFT: Language = {
  marks: ["/"],
  read(scan, at, char) {
    if (char === "/") return readSlash(scan, at, true);
    if (char === "'") return at + 1;
    const hashes = hashesBefore(scan.text, at);
    // `#"""#` is a string of one quote.
    const open = scan.text.startsWith('"""', at) && scan.text[at + 3] !== "#" ? '"""' : '"';
    const quote = { close: open + hashes, stops: ESCAPED[open].stops, swiftHashes: hashes };
    return readString(scan, at + open.length, quote);
  },
};

const JAVA: Language = {
  marks: ["/"],
  read: (scan, at, char) => (char === "/" ? readSlash(scan, at, false) : readQuoted(scan, at, char, ESCAPED)),
};

const GO: Language = {
  marks: ["/", "`"],
  read(scan, at, char) {
    if (char === "/") return readSlash(scan, at, false);
    return char === "`" ? readRaw(scan, at + 1, char) : readPlain(scan, at, char);
  },
};

const RUST_CHARACTER = /'(?:\\.[^'\n]{0,8}|[^'\\\n\uD800-\uDBFF]|[\uD800-\uDBFF].)'/y;

const RUST: Language = {
  marks: ["/"],
  read(scan, at, char) {
    if (char === "/") return readSlash(scan, at, true);
    if (char === "'") {
      const end = endOf(RUST_CHARACTER, scan.text, at);
      // Any other apostrophe starts a lifetime or a label.
      if (end < 0) return at + 1;
      blank(scan, at + 1, end - 1);
      return end;
    }
    const hashes = scan.text[at - 1] === "#" ? hashesBefore(scan.text, at) : "";
    const isRaw = scan.text[at - hashes.length - 1] === "r";
    return isRaw ? readRaw(scan, at + 1, `"${hashes}`) : readString(scan, at + 1, MULTI_LINE);
  },
};

const DIGIT_SEPARATOR = /(?<=[\dA-Fa-f])(?<!\bu8|\bcase)'\w/y;
const RAW_DELIMITER = /"[^\s()\\"]{0,16}\(/y;

const C: Language = {
  marks: ["/"],
  read(scan, at, char) {
    const { text } = scan;
    if (char === "/") {
      let end = readSlash(scan, at, false);
      const isLineComment = text[at + 1] === "/";
      while (isLineComment && end < text.length && text[end - (text[end - 1] === "\r" ? 2 : 1)] === "\\") {
        end = readLineComment(scan, end + 1);
      }
      return end;
    }
    if (char === "'" && endOf(DIGIT_SEPARATOR, text, at) >= 0) return at + 1;
    const rawFrom = text[at - 1] === "R" ? endOf(RAW_DELIMITER, text, at) : -1;
    return rawFrom < 0 ? readPlain(scan, at, char) : readRaw(scan, rawFrom, `)${text.slice(at + 1, rawFrom - 1)}"`);
  },
};

// Shell

const SHELL_HOLE = /\$(?:[A-Za-z_]\w*|\{(?:[\w:#%*/@[\]-]{0,80}\})?|[(\d@*#?$!-])|`/y;
const SHELL_STRING: Quote = { close: '"', stops: /["\\$`]/g, hole: SHELL_HOLE };
/** Most strings of a script are a variable, or start with one. */
const VARIABLE = /\$(?:[A-Za-z_]\w*|[\d@]|\{\w+\})/y;
const SHELL_ESCAPED: Quote = { close: "'", stops: /['\\]/g };
const HEREDOC = /<<-?[ \t]*((?:[^\s;&|()<>"']|"[^"\n]{0,80}"|'[^'\n]{0,80}'){1,80})/y;
/** Bash refuses more. */
const MOST_HEREDOCS_ON_A_LINE = 16;
const LITERAL_BODY_STOPS = /\n/g;
const EXPANDED_BODY_STOPS = /[\n\\$`]/g;

const SHELL: Language = {
  marks: ["#", "<"],
  read(scan, at, char) {
    const { text } = scan;
    const before = text[at - 1] ?? "\n";
    if (char === "#") {
      const startsWord = before === "\n" || (" \t;&|(\uFEFF".includes(before) && text[at - 2] !== "\\");
      return startsWord ? readLineComment(scan, at) : at + 1;
    }
    if (before === "\\" && isEscaped(text, at)) return at + 1;
    if (char === '"') {
      const from = text[at + 1] === "$" ? Math.max(endOf(VARIABLE, text, at + 1), at + 1) : at + 1;
      return text[from] === char ? from + 1 : readString(scan, from, SHELL_STRING);
    }
    if (char === "'") return before === "$" ? readString(scan, at + 1, SHELL_ESCAPED) : readRaw(scan, at + 1, char);
    return text[at + 1] === "<" ? readHeredocStart(scan, at) : at + 1;
  },
};

function readHeredocStart(scan: Scan, at: number): number {
  const { text } = scan;
  if (scan.heredocs.length >= MOST_HEREDOCS_ON_A_LINE) return at + 2;
  HEREDOC.lastIndex = at;
  const word = HEREDOC.exec(text)?.[1];
  const isShift = text.slice(at, Math.min(at + 80, lineEnd(scan, at))).includes("))");
  if (!word || isShift) return at + 2;
  const mayIndent = text[at + 2] === "-";
  const delimiter = word.replace(/["'\\]/g, "");
  scan.heredocs.push({
    close: "",
    stops: delimiter === word ? EXPANDED_BODY_STOPS : LITERAL_BODY_STOPS,
    hole: SHELL_HOLE,
    isLastLine: (line) => (mayIndent ? line.trim() : line.trimEnd()) === delimiter,
  });
  return HEREDOC.lastIndex;
}

// YAML

const SCALAR_START = /(?<=(?::[ \t]+|^\uFEFF?[ \t]*(?:(?:[-?]|---)[ \t]+)*)(?:[&!]\S*[ \t]+){0,2})/my;
/** In `[…]` or `{…}`. A comma occurs in plain text too, so the string must also end as an item does. */
const FLOW_SCALAR = /(?<=[[{,][ \t]*|":)(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\n]|'')*')[ \t]*(?:[,:\]}#\r\n]|$)/y;
const BLOCK_HEADER = /[|>][-+]?[1-9]?[-+]?(?:[ \t]+(?=#)|[ \t\r]*(?=\n))/y;
const BLANK_LINE = /[ \t\r]*(?:\n|$)/y;
const WHITESPACE = /[ \r\n]*/y;

const YAML: Language = {
  marks: ["#", "|", ">"],
  read(scan, at, char) {
    const { text } = scan;
    if (char === "#") return " \t\n\uFEFF".includes(text[at - 1] ?? " ") ? readLineComment(scan, at) : at + 1;
    // Inside a plain scalar, a quote or a bar is an ordinary character.
    const startsScalar = (text[at - 2] === ":" && text[at - 1] === " ") || endOf(SCALAR_START, text, at) >= 0;
    if (char === "|" || char === ">") return startsScalar ? readBlockScalar(scan, at) : at + 1;
    if (!startsScalar && endOf(FLOW_SCALAR, text, at) < 0) return at + 1;
    if (char === '"') return readString(scan, at + 1, MULTI_LINE);
    let close = text.indexOf("'", at + 1);
    while (close >= 0 && text[close + 1] === "'") close = text.indexOf("'", close + 2);
    const end = close < 0 ? text.length : close;
    blank(scan, at + 1, end);
    return end + 1;
  },
};

function readBlockScalar(scan: Scan, at: number): number {
  const { text } = scan;
  let from = at + 2;
  let statedWidth = 0;
  if (text[at + 1] !== "\n") {
    const headerEnd = endOf(BLOCK_HEADER, text, at);
    if (headerEnd < 0) return at + 1;
    statedWidth = Number(text[at + 1]) || Number(text.slice(at + 2, headerEnd)[0]) || 0;
    from = (text[headerEnd] === "#" ? readLineComment(scan, headerEnd) : headerEnd) + 1;
  }
  const isEmpty = (text[from] ?? "") > " " && !text.startsWith("--- ", at - 4);
  if (isEmpty) return from;

  const parent = parentIndent(text.slice(text.lastIndexOf("\n", at) + 1, at));
  const firstText = Math.max(from, endOf(WHITESPACE, text, from));
  const width = statedWidth > 0 ? parent + statedWidth : firstText - text.lastIndexOf("\n", firstText) - 1;
  const indent = " ".repeat(width > parent ? width : parent + 1);
  let end = from;
  while (end < text.length && (text.startsWith(indent, end) || endOf(BLANK_LINE, text, end) >= 0)) {
    end = text.indexOf("\n", end) + 1 || text.length;
  }
  blank(scan, from, end);
  return end;
}

/** The column of the key or the dash that owns a block scalar, from the text before its `|` or `>`. */
function parentIndent(before: string): number {
  const line = before[0] === "\uFEFF" ? before.slice(1) : before;
  if (line.startsWith("--- ")) return -1;
  if (line.includes(": ")) {
    let key = line.length - line.trimStart().length;
    while (line[key] === " " || line.startsWith("- ", key)) key++;
    return key;
  }
  const dash = line.lastIndexOf("- ");
  return dash < 0 ? line.length - 1 : dash;
}

const EXTENSIONS: [Language, string][] = [
  [JAVASCRIPT, ".js .jsx .mjs .cjs .ts .tsx .mts .cts"],
  [DART, ".dart"],
  [PYTHON, ".py .pyi .pyw"],
  [RUST, ".rs"],
  [GO, ".go"],
  [JAVA, ".java"],
  [KOTLIN, ".kt .kts"],
  [SWIFT, ".swift"],
  [C, ".c .h .cc .cpp .cxx .hh .hpp .hxx"],
  [SHELL, ".sh .bash .zsh"],
  [YAML, ".yaml .yml"],
];
const LANGUAGES = new Map(EXTENSIONS.flatMap(([language, list]) => list.split(" ").map((ext) => [ext, language])));
