// Blanks the comments and strings of source code, matches its brackets, and turns offsets into
// lines. It is written for QuickJS, where `indexOf` costs much less than a pattern.

export interface CodeOptions {
  /** Also blanks the text between JSX tags. Without this, that text loses only its brackets. */
  blankJsxText?: boolean;
  /** Writes `[` and `]` for the `<` and `>` at the two ends of each JSX element, to pair them. */
  bracketJsx?: boolean;
}

/**
 * `text` with spaces in place of its comments and the contents of its strings. Offsets, line ends,
 * quotes and the code inside an interpolation stay. `ext` is as `event.file.ext`; an unknown one
 * leaves the text unchanged.
 */
export function codeOnly(text: string, ext: string, options?: CodeOptions): string {
  const language = languageOf(ext);
  if (!language) return text;
  const scan: Scan = { text, options, parts: [], copied: 0, lineEnd: -1, holes: [], heredocs: [] };
  const shebang = endOf(SHEBANG, text, 0);
  readCode(scan, shebang < 0 ? 0 : readLineComment(scan, shebang - 2), language);
  scan.parts.push(text.slice(scan.copied));
  return scan.parts.join("");
}

/**
 * The offset of the partner of the bracket at `offset`, forwards from `(`, `[` or `{` and backwards
 * from a closing one, or -1. Pass the result of `codeOnly`, so that brackets in strings and
 * comments do not count.
 */
export function matchingBracket(code: string, offset: number): number {
  const bracket = code[offset] ?? "";
  const partner = PARTNERS.get(bracket);
  if (!partner) return -1;
  // Each bracket of the same kind that comes before the candidate takes one partner for itself.
  if (bracket === "(" || bracket === "[" || bracket === "{") {
    let candidate = code.indexOf(partner, offset + 1);
    let inner = code.indexOf(bracket, offset + 1);
    while (inner >= 0 && inner < candidate) {
      candidate = code.indexOf(partner, candidate + 1);
      inner = code.indexOf(bracket, inner + 1);
    }
    return candidate;
  }
  let candidate = code.lastIndexOf(partner, offset);
  let inner = offset > 0 ? code.lastIndexOf(bracket, offset - 1) : -1;
  while (candidate >= 0 && inner > candidate) {
    candidate = candidate > 0 ? code.lastIndexOf(partner, candidate - 1) : -1;
    inner = code.lastIndexOf(bracket, inner - 1);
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
  readonly options: CodeOptions | undefined;
  /** The result, as far as `copied`. */
  readonly parts: string[];
  copied: number;
  /** The end of the line that `blank` was last in, so that a long line is searched once. */
  lineEnd: number;
  /** Those that are open, innermost last. With a list, deep nesting needs no recursion. */
  readonly holes: Hole[];
  /** Those whose bodies start on the next line. */
  readonly heredocs: Quote[];
  /** The names in the text's closing JSX tags, once they were needed. */
  closingTags?: Set<string>;
}

/** Blanks what starts with `char` at `at`, if anything. Every `read…` returns where to go on. */
type Reader = (scan: Scan, at: number, char: string) => number;

interface Language {
  /** Reads at `"`, at `'`, at the comment mark and at the other marks. */
  read: Reader;
  commentMark: "/" | "#";
  otherMarks?: string[];
  /** The quotes whose simple strings need no `read`: those of one line, without interpolations. */
  simpleQuotes: string[];
  /** A string is not simple when this character stands before it. */
  prefix?: string;
  /** A string is not simple when it holds this character. */
  holeMark?: string;
  /** What else needs a look inside a hole, or before a heredoc's body. */
  nestedStops?: RegExp;
  /** Reads at those stops, if counting brackets is not enough. */
  readNested?: Reader;
}

/** A kind of string. */
interface Quote {
  close: string;
  /** The characters that need a look. A string whose stops have `\n` ends with its line. */
  stops: RegExp;
  /** Matches what opens an interpolation. It takes one as simple as `$name` or `${name}` whole. */
  hole?: RegExp | undefined;
  /** Matches what follows a backslash and belongs to it, if that is not always one character. */
  escape?: RegExp | undefined;
  /** For Swift: the `#`s around the string, which its escapes repeat after the backslash. */
  swiftHashes?: string;
  /** For a heredoc: where its delimiter ends if the line at `at` is its last, or else -1. */
  delimiterEnd?: (at: number) => number;
}

/** Code inside something else: an interpolation in a string, or braces in JSX. */
interface Hole {
  close: string;
  openBrackets: number;
  /** For shell: how many `case` commands have not reached their `esac`. */
  openCases: number;
  /** Reads on in what surrounds the hole. */
  resume: ((at: number) => number) | undefined;
}

const PARTNERS = new Map([["(", ")"], ["[", "]"], ["{", "}"], [")", "("], ["]", "["], ["}", "{"]]);
const HOLE_CLOSERS: Record<string, string> = { "(": ")", "{": "}", "`": "`" };
const SHEBANG = /\uFEFF?#!(?!\[)/y;
const BRACES = /[{}]/g;
/** An offset past any text. `& NOWHERE` turns the -1 of "not found" into it, and keeps others. */
const NOWHERE = 0x3fffffff;
/** The short runs of spaces that were needed so far, by their length. */
const SPACES = Array<string | undefined>(101).fill(undefined);

function spacesOf(length: number): string {
  const spaces = " ".repeat(length);
  if (length < SPACES.length) SPACES[length] = spaces;
  return spaces;
}

/** Compiles an expression when it is first used. A module's top level runs anew for each event. */
export function lazyRegExp(source: string, flags: string): () => RegExp {
  let compiled: RegExp | undefined;
  return () => (compiled ??= new RegExp(source, flags));
}

/** Goes from mark to mark. Most of the time is spent here, so it blanks simple strings itself. */
function readCode(scan: Scan, from: number, language: Language): void {
  const { text, parts, holes, heredocs } = scan;
  const { read, commentMark, otherMarks = [], simpleQuotes, prefix, holeMark } = language;
  const { nestedStops = BRACES, readNested = readBracket } = language;
  const isDoubleSimple = simpleQuotes.includes('"');
  const isSingleSimple = simpleQuotes.includes("'");
  const { length } = text;

  // The next offset of each mark, which is kept until the scan passes it.
  const others = otherMarks.map(() => -1);
  let other = -1;
  let double = -1;
  let single = -1;
  let comment = -1;
  let nested = -1;
  let newline = -1;
  let hole = holeMark ? -1 : NOWHERE;

  let at = from;
  let mark = 0;
  let close = 0;
  while (at < length) {
    if (double < at) double = text.indexOf('"', at) & NOWHERE;
    if (single < at) single = text.indexOf("'", at) & NOWHERE;
    if (comment < at) comment = text.indexOf(commentMark, at) & NOWHERE;
    if (other < at) other = nextMark(text, at, otherMarks, others);
    mark = double < single ? double : single;
    if (comment < mark) mark = comment;
    if (other < mark) mark = other;

    if (holes.length || heredocs.length) {
      if (nested < at) nested = startOf(nestedStops, text, at);
      if (nested < mark) {
        at = readNested(scan, nested, text[nested]!);
        continue;
      }
    }
    if (mark === NOWHERE) return;

    at = mark + 1;
    if (mark === double && isDoubleSimple) {
      close = text.indexOf('"', at);
    } else if (mark === single && isSingleSimple) {
      close = text.indexOf("'", at);
    } else {
      at = read(scan, mark, text[mark]!);
      continue;
    }

    if (hole < at) hole = text.indexOf(holeMark!, at) & NOWHERE;
    if (newline < at) newline = text.indexOf("\n", at) & NOWHERE;
    if (
      at < close &&
      close < hole &&
      close < newline &&
      text[close - 1] !== "\\" &&
      (!prefix || text[mark - 1] !== prefix)
    ) {
      parts.push(text.slice(scan.copied, at), SPACES[close - at] ?? spacesOf(close - at));
      scan.copied = close;
      at = close + 1;
    } else {
      at = read(scan, mark, text[mark]!);
    }
  }
}

/** The first offset of any of `marks` from `at`. `offsets` keeps each one's for the next call. */
function nextMark(text: string, at: number, marks: string[], offsets: number[]): number {
  let first = NOWHERE;
  for (let index = 0; index < marks.length; index++) {
    let offset = offsets[index]!;
    if (offset < at) offset = offsets[index] = text.indexOf(marks[index]!, at) & NOWHERE;
    if (offset < first) first = offset;
  }
  return first;
}

/** Where the next match of a global pattern from `at` starts, or `NOWHERE`. */
function startOf(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.exec(text)?.index ?? NOWHERE;
}

/** Where a match of a sticky pattern at `at` ends, or -1. */
function endOf(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.exec(text) ? pattern.lastIndex : -1;
}

/** Puts spaces in the result from `from` to `to`, and keeps the line ends. */
function blank(scan: Scan, from: number, to: number): void {
  if (to <= from) return;
  const text = scan.text;
  let spaces: string;
  if (scan.lineEnd < from) scan.lineEnd = text.indexOf("\n", from) & NOWHERE;
  if (to < scan.lineEnd) {
    spaces = SPACES[to - from] ?? spacesOf(to - from);
  } else {
    const piece = text.slice(from, to);
    spaces = piece.split("\n").map(piece.includes("\r") ? blankCrlfLine : blankLine).join("\n");
  }
  scan.parts.push(text.slice(scan.copied, from), spaces);
  scan.copied = to;
}

function blankLine(line: string): string {
  return SPACES[line.length] ?? spacesOf(line.length);
}

function blankCrlfLine(line: string): string {
  return line.endsWith("\r") ? `${" ".repeat(line.length - 1)}\r` : blankLine(line);
}

/** Where the code before `at` ends, without the white space and comments in between. */
function codeEnd(scan: Scan, at: number): number {
  const { text, parts, copied } = scan;
  if (at > copied && text[at - 1]! > " " && text[at - 1]! <= "~") return at;
  let start = copied;
  let code = text.slice(copied, at).trimEnd();
  for (let index = parts.length - 1; !code && index >= 0; index--) {
    start -= parts[index]!.length;
    code = parts[index]!.trimEnd();
  }
  return start + code.length;
}

/** How many times `char` stands directly before `at`. */
function countBefore(text: string, at: number, char: string): number {
  let start = at;
  while (text[start - 1] === char) start--;
  return at - start;
}

function isEscaped(text: string, at: number): boolean {
  return text[at - 1] === "\\" && countBefore(text, at, "\\") % 2 === 1;
}

// Comments, strings and holes

function readLineComment(scan: Scan, at: number): number {
  const text = scan.text;
  let newline = text.indexOf("\n", at);
  if (newline < 0) newline = text.length;
  const end = text[newline - 1] === "\r" ? newline - 1 : newline;
  scan.parts.push(text.slice(scan.copied, at), SPACES[end - at] ?? spacesOf(end - at));
  scan.copied = end;
  return newline;
}

function readSlash(scan: Scan, at: number, commentsNest: boolean): number {
  const text = scan.text;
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
  const text = scan.text;
  const { close, stops, hole } = quote;
  let at = from;
  for (stops.lastIndex = at; stops.exec(text); stops.lastIndex = at) {
    at = stops.lastIndex;
    const stop = at - 1;
    const char = text[stop];
    if (char === close || (char === close[0] && text.startsWith(close, stop))) {
      // Kotlin's `""""` is a quote and then the end.
      if (stops === KOTLIN_RAW.stops && text[stop + 3] === '"') continue;
      blank(scan, from, stop);
      return stop + close.length;
    }
    if (char === "\n") {
      const end = quote.delimiterEnd ? quote.delimiterEnd(at) : stop;
      if (end < 0) continue;
      blank(scan, from, stop);
      return end;
    }
    if (char === "\\") {
      const { swiftHashes, escape } = quote;
      if (swiftHashes !== undefined) {
        if (!text.startsWith(swiftHashes, at)) continue;
        at += swiftHashes.length;
        if (text[at] === "(") {
          blank(scan, from, stop);
          return openHoleInString(scan, at + 1, ")", quote);
        }
      }
      if (text[at] === "\r") at += 2;
      else at = escape ? endOf(escape, text, at) : at + 1;
    } else if (hole && char !== close[0]) {
      hole.lastIndex = stop;
      if (hole.exec(text)) {
        if (from < stop) blank(scan, from, stop);
        from = at = hole.lastIndex;
        const holeClose = HOLE_CLOSERS[text[at - 1]!];
        if (holeClose) return openHoleInString(scan, at, holeClose, quote);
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

function openHole(scan: Scan, at: number, close: string, resume?: Hole["resume"]): number {
  scan.holes.push({ close, openBrackets: 0, openCases: 0, resume });
  return at;
}

function openHoleInString(scan: Scan, at: number, close: string, quote: Quote): number {
  return openHole(scan, at, close, (after) => readString(scan, after, quote));
}

/** Leaves the innermost hole, whose last character is at `at`. */
function closeHole(scan: Scan, at: number): number {
  const { resume } = scan.holes.pop()!;
  return resume ? resume(at + 1) : at + 1;
}

function innermostHole({ holes }: Scan): Hole | undefined {
  return holes[holes.length - 1];
}

/** Counts a bracket inside a hole, which it may end. */
function readBracket(scan: Scan, at: number, char: string): number {
  const hole = innermostHole(scan)!;
  if (char === "{" || char === "(" || char === "[") hole.openBrackets++;
  else if (hole.openBrackets > 0) hole.openBrackets--;
  else if (char === hole.close) return closeHole(scan, at);
  return at + 1;
}

type Quotes = Record<'"' | "'" | '"""' | "'''", Quote>;

/** The quotes of one kind of string, by what opens them. `special` lists its other stops. */
function quotes(special: string, hole?: RegExp, escape?: RegExp): Quotes {
  const quote = (close: string, stops: string): Quote => {
    const compiled = lazyRegExp(`[${stops}]`, "g");
    return {
      close,
      get stops() {
        return compiled();
      },
      hole,
      escape,
    };
  };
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
const REGEX_BODY = /(?:[^\\/[\n]+|\\.?|\[(?:[^\\\]\n]+|\\.?)*\]?)*/y;
const KEYWORDS_BEFORE_VALUE =
  "return|typeof|instanceof|case|default|in|of|do|else|void|delete|throw|yield|await|new|" +
  "extends|break|continue";
/** Not the end of a longer name, and not a property. The dots of `...` start no property. */
const WORD_START = String.raw`(?<![\w$#\x80-\uFEFE]|(?<!\.)\.)`;
const AFTER_KEYWORD = lazyRegExp(`(?<=${WORD_START}(?:${KEYWORDS_BEFORE_VALUE}))`, "y");
const AFTER_CONDITION_KEYWORD = lazyRegExp(`(?<=${WORD_START}(?:if|while|for|await) ?)`, "y");
/** How far to look around for a bracket. A limit keeps the time linear. */
const NEARBY = 300;

const TYPESCRIPT: Language = {
  commentMark: "/",
  otherMarks: ["`"],
  simpleQuotes: ['"', "'"],
  read(scan, at, char) {
    if (char === "/") {
      const next = scan.text[at + 1];
      if (next === "/") return readLineComment(scan, at);
      if (next === "*") return readSlash(scan, at, false);
      if (!expectsValue(scan, at)) return at + 1;
      const end = endOf(REGEX_BODY, scan.text, at + 1);
      blank(scan, at + 1, end);
      return end + 1;
    }
    if (char === "`") return readString(scan, at + 1, TEMPLATE);
    if (char !== "<") return readPlain(scan, at, char);
    return startsElement(scan, at) ? readJsx(scan, markJsx(scan, at, "["), ["tag"]) : at + 1;
  },
};

/** A `.ts` file has no JSX: there, `<T>value` is a cast. */
const WITH_JSX: Language = { ...TYPESCRIPT, otherMarks: ["`", "<"] };

/** Whether a value starts at `at`, so that a `/` does not divide and a `<` does not compare. */
function expectsValue(scan: Scan, at: number): boolean {
  const text = scan.text;
  let end = codeEnd(scan, at);
  if (text[end - 1] === "!") {
    // TypeScript's `value!` sticks to its value. Any other `!` negates what follows.
    end -= countBefore(text, end, "!");
    if (end === scan.copied || text[end - 1]! <= " ") return true;
  }
  const last = text[end - 1];
  if (last === undefined || "(,=:[&|?{;~^%*".includes(last)) return true;
  if (last >= "a" && last <= "z") return endOf(AFTER_KEYWORD(), text, end) >= 0;
  if (last === "+" || last === "-") return countBefore(text, end, last) % 2 === 1;
  if (last === ".") return text[end - 2] === ".";
  // A slash directly after blanked text ends a regex.
  if (last === "/") return end - 1 !== scan.copied;
  if (last === ">" && text[end - 2] === "=") return true;

  // After the rest, either can follow. An operator usually has a space after it.
  if (text[at + 1] === " ") return false;
  if (last === ")") return endsCondition(text, end);
  return last === "}" || last === ">" || (last === "<" && end < at);
}

/** Whether the `)` before `end` is that of `if (…)` or of a loop, which a statement follows. */
function endsCondition(text: string, end: number): boolean {
  const start = Math.max(0, end - NEARBY);
  const open = matchingBracket(text.slice(start, end), end - start - 1);
  return open >= 0 && endOf(AFTER_CONDITION_KEYWORD(), text, start + open) >= 0;
}

// JSX

/** What a part of JSX is inside: a tag, the type arguments of a tag, or an element. */
type JsxPart = "tag" | "types" | "element";

const TAG_NAME = String.raw`[A-Za-z_$\xC0-\uFEFE][\w$.:\xC0-\uFEFE-]*`;
/**
 * Does not match `<T,`, `<T =`, `<T: U`, `<T extends U` or `<const T`, which start type parameters.
 * The second group matches when the tag is bare and what follows could be code, as in `<T>(`.
 */
const TAG_START = lazyRegExp(
  String.raw`<\s*(?:>|(?!const\s)(${TAG_NAME})(?<!:)(?=[\s/<>{])` +
    String.raw`(?!\s*(?:[,=]|extends\s+[^\s=/>]))(\s*>(?:\s*\(|[^\s<]))?)`,
  "y",
);
const CLOSING_TAG = lazyRegExp(String.raw`</\s*(${TAG_NAME})`, "g");
/** The parameters of an arrow function, and not text before a hole that holds one. */
const ARROW_PARAMETERS = /(?<=\()(?:[^<>{]|\{[^<>{}]{0,80}\}){0,300}\)\s*(?::[^<>{]{0,80})?=>/y;
/** What needs no look inside a tag: names, and values as simple as `{name}`. */
const PLAIN_IN_TAG = /[^"'{/<>]*(?:\{[\w.]*\}[^"'{/<>]*)*/y;
const PLAIN_TEXT = /[^<{}()[\]]*/y;
const SIMPLE_HOLE = /\{[\w.]*\}/y;

function startsElement(scan: Scan, at: number): boolean {
  if (!expectsValue(scan, at)) return false;
  const text = scan.text;
  TAG_START().lastIndex = at;
  const tag = TAG_START().exec(text);
  if (!tag) return false;
  const [, name, looksLikeType] = tag;
  if (!looksLikeType) return true;
  // `<b>(optional)</b>` is an element. `<T>(value: T) => T` and the cast `<T>value` are not.
  return endOf(ARROW_PARAMETERS, text, TAG_START().lastIndex) < 0 && hasClosingTag(scan, name!, at);
}

function hasClosingTag(scan: Scan, name: string, at: number): boolean {
  if (!scan.closingTags) {
    if (scan.text.includes(`</${name}>`, at)) return true;
    // That search went to the end of the text. With a list, no other has to.
    scan.closingTags = new Set(Array.from(scan.text.matchAll(CLOSING_TAG()), (tag) => tag[1]!));
  }
  return scan.closingTags.has(name);
}

/** Reads JSX up to its end or into its next hole. `open` is what it is inside, innermost last. */
function readJsx(scan: Scan, from: number, open: JsxPart[]): number {
  const text = scan.text;
  let at = from;
  while (open.length > 0) {
    const isText = open[open.length - 1] === "element";
    const stop = endOf(isText ? PLAIN_TEXT : PLAIN_IN_TAG, text, at);
    const char = text[stop];
    // JSX has no `}` of its own and does not run to the end, so an element was left open.
    if (char === undefined || char === "}") return at;
    if (isText && scan.options?.blankJsxText) blank(scan, at, stop);
    if (char === "{") {
      at = isText ? endOf(SIMPLE_HOLE, text, stop) : -1;
      if (at < 0) return openHoleInJsx(scan, stop + 1, open);
    } else {
      at = isText ? readInText(scan, stop, char, open) : readInTag(scan, stop, char, open);
    }
  }
  return at;
}

/** Passes the first or the last character of an element, which is at `at`. */
function markJsx(scan: Scan, at: number, bracket: string): number {
  if (at < 0) return scan.text.length;
  if (scan.options?.bracketJsx) {
    scan.parts.push(scan.text.slice(scan.copied, at), bracket);
    scan.copied = at + 1;
  }
  return at + 1;
}

function openHoleInJsx(scan: Scan, at: number, open: JsxPart[]): number {
  return openHole(scan, at, "}", (after) => readJsx(scan, after, open));
}

function readInText(scan: Scan, at: number, char: string, open: JsxPart[]): number {
  if (char !== "<") {
    // A bracket of the text, as in "1) Start", must not pair with one of the code.
    blank(scan, at, at + 1);
  } else if (scan.text[at + 1] === "/") {
    open.pop();
    return markJsx(scan, scan.text.indexOf(">", at), "]");
  } else {
    open.push("tag");
    markJsx(scan, at, "[");
  }
  return at + 1;
}

function readInTag(scan: Scan, at: number, char: string, open: JsxPart[]): number {
  const text = scan.text;
  if (char === ">") {
    const isArrow = text[at - 1] === "=";
    if (!isArrow && open.pop() === "tag") open.push("element");
    return at + 1;
  }
  if (char === "/") {
    if (text[at + 1] === "/" || text[at + 1] === "*") return readSlash(scan, at, false);
    open.pop();
    return markJsx(scan, text.indexOf(">", at), "]");
  }
  if (char === "<") {
    const isValue = text[codeEnd(scan, at) - 1] === "=";
    open.push(isValue ? "tag" : "types");
    return isValue ? markJsx(scan, at, "[") : at + 1;
  }
  // An attribute's string has no escapes, and may span lines.
  return readRaw(scan, at + 1, char);
}

// Python

const FIELD = /\{(?!\{)(?:[\w.!]{0,80}\})?/y;
/** A backslash does not escape a brace, but those of `\N{EM DASH}` belong to it. */
const FORMATTED = quotes("\\\\{", FIELD, /N\{[\w -]{0,100}\}|[^{]?/y);
const RAW_FORMATTED = quotes("\\\\{", FIELD, /[^{]?/y);
const FORMAT_PREFIX = /(?<=\b[ft])/iy;
const RAW_FORMAT_PREFIX = /(?<=\b(?:[ft]r|r[ft]))/iy;
const FORMAT_SPEC = /[^{}\n]*/y;

const PYTHON: Language = {
  commentMark: "#",
  simpleQuotes: ['"', "'"],
  holeMark: "{",
  nestedStops: /[()[\]{}:]/g,
  read(scan, at, char) {
    if (char === "#") return readLineComment(scan, at);
    const text = scan.text;
    const before = text[at - 1] ?? "";
    if (before >= "F" && before <= "t") {
      if (endOf(FORMAT_PREFIX, text, at) >= 0) return readQuoted(scan, at, char, FORMATTED);
      if (endOf(RAW_FORMAT_PREFIX, text, at) >= 0) return readQuoted(scan, at, char, RAW_FORMATTED);
    }
    return readQuoted(scan, at, char, ESCAPED);
  },
  readNested(scan, at, char) {
    if (char !== ":") return readBracket(scan, at, char);
    return innermostHole(scan)!.openBrackets === 0 ? readFormatSpec(scan, at + 1) : at + 1;
  },
};

/** The `#x` of `f"{n:#x}"` is text, not a comment. It may have fields: `f"{n:{width}x}"`. */
function readFormatSpec(scan: Scan, from: number): number {
  const end = endOf(FORMAT_SPEC, scan.text, from);
  blank(scan, from, end);
  if (scan.text[end] !== "{") return end;
  return openHole(scan, end + 1, "}", (after) => readFormatSpec(scan, after));
}

// Dart, Kotlin, Swift, Java, Go, Rust and C

const DOLLAR_HOLE = /\$(?:[A-Za-z_]\w*|\{(?:[\w.]{0,80}\})?)/y;
const INTERPOLATED = quotes("\\\\$", DOLLAR_HOLE);

const DART: Language = {
  commentMark: "/",
  simpleQuotes: ['"', "'"],
  holeMark: "$",
  read(scan, at, char) {
    if (char === "/") return readSlash(scan, at, true);
    return readQuoted(scan, at, char, scan.text[at - 1] === "r" ? RAW : INTERPOLATED);
  },
};

const KOTLIN_RAW: Quote = { close: '"""', stops: /["$]/g, hole: DOLLAR_HOLE };
const QUOTED_NAME = /`[^`\n]*`?/y;

const KOTLIN: Language = {
  commentMark: "/",
  otherMarks: ["`"],
  simpleQuotes: ['"', "'"],
  holeMark: "$",
  read(scan, at, char) {
    if (char === "/") return readSlash(scan, at, true);
    if (char === "`") return endOf(QUOTED_NAME, scan.text, at);
    if (char === "'") return readPlain(scan, at, char);
    let quote = scan.text.startsWith('"""', at) ? KOTLIN_RAW : INTERPOLATED['"'];
    // In `$$"…"`, an interpolation starts with as many dollar signs.
    const dollars = countBefore(scan.text, at, "$");
    if (dollars > 1) {
      quote = { ...quote, hole: new RegExp(`\\\${${dollars - 1}}${DOLLAR_HOLE.source}`, "y") };
    }
    return readString(scan, at + quote.close.length, quote);
  },
};

/** A bare regex stands where a value does, and neither starts nor ends with a space. */
const SWIFT_REGEX =
  /\/(?![\s),])(?<=(?:[(,=:[{\n]|\b(?:return|case|try|in)) *\/)(?:[^\\/\n]|\\.){1,300}(?<! )\//y;
const SLASHED: Quote = { close: "/", stops: /[/\\]/g };

const SWIFT: Language = {
  commentMark: "/",
  otherMarks: ["`"],
  simpleQuotes: ['"'],
  prefix: "#",
  holeMark: "\\",
  nestedStops: /[()]/g,
  read(scan, at, char) {
    const text = scan.text;
    if (char === "'") return at + 1;
    if (char === "`") return endOf(QUOTED_NAME, text, at);
    const hashes = text[at - 1] === "#" ? "#".repeat(countBefore(text, at, "#")) : "";
    if (char === "/") {
      if (hashes) return readRaw(scan, at + 1, `/${hashes}`);
      if (text[at + 1] === "/" || text[at + 1] === "*") return readSlash(scan, at, true);
      return endOf(SWIFT_REGEX, text, at) < 0 ? at + 1 : readString(scan, at + 1, SLASHED);
    }
    // `#"""#` is a string of one quote.
    const open = text.startsWith('"""', at) && text[at + 3] !== "#" ? '"""' : '"';
    const quote = { close: open + hashes, stops: ESCAPED[open].stops, swiftHashes: hashes };
    return readString(scan, at + open.length, quote);
  },
};

const JAVA: Language = {
  commentMark: "/",
  simpleQuotes: ['"', "'"],
  read(scan, at, char) {
    return char === "/" ? readSlash(scan, at, false) : readQuoted(scan, at, char, ESCAPED);
  },
};

const GO: Language = {
  commentMark: "/",
  otherMarks: ["`"],
  simpleQuotes: ['"', "'"],
  read(scan, at, char) {
    if (char === "/") return readSlash(scan, at, false);
    return char === "`" ? readRaw(scan, at + 1, char) : readPlain(scan, at, char);
  },
};

const RUST_CHARACTER = /'(?:\\.[^'\n]{0,16}|[^'\\\n\uD800-\uDBFF]|[\uD800-\uDBFF].)'/y;
const RUST_RAW_PREFIX = /(?<=(?<![\w'])[bc]?r)/y;

const RUST: Language = {
  commentMark: "/",
  simpleQuotes: ['"'],
  prefix: "#",
  read(scan, at, char) {
    if (char === "/") return readSlash(scan, at, true);
    const text = scan.text;
    if (char === "'") {
      const end = endOf(RUST_CHARACTER, text, at);
      // Any other apostrophe starts a lifetime or a label.
      if (end < 0) return at + 1;
      blank(scan, at + 1, end - 1);
      return end;
    }
    const hashes = countBefore(text, at, "#");
    const isRaw = text[at - hashes - 1] === "r" && endOf(RUST_RAW_PREFIX, text, at - hashes) >= 0;
    if (isRaw) return readRaw(scan, at + 1, `"${"#".repeat(hashes)}`);
    return readString(scan, at + 1, MULTI_LINE);
  },
};

const DIGIT_SEPARATOR = /(?<=\b\d[\w.']{0,80})'\w/y;
/** The `R` of a raw string is a word of its own, and not the end of a macro such as `ERROR`. */
const RAW_DELIMITER = /(?<=(?<![\w$])(?:u8|[uUL])?R)"[^\s()\\]{0,16}\(/y;
const HEADER_NAME = /(?<=#[ \t]*include[ \t]*<[^>\n]{0,80})/y;

const C: Language = {
  commentMark: "/",
  simpleQuotes: ['"'],
  prefix: "R",
  read(scan, at, char) {
    const text = scan.text;
    if (char === "/") {
      if (text[at + 1] !== "/") return readSlash(scan, at, false);
      if (text[at - 1]! > " " && endOf(HEADER_NAME, text, at) >= 0) return at + 2;
      // A backslash at the end of the line continues the comment.
      let end = readLineComment(scan, at);
      while (end < text.length && text[scan.copied - 1] === "\\") {
        end = readLineComment(scan, end + 1);
      }
      return end;
    }
    if (char === "'" && endOf(DIGIT_SEPARATOR, text, at) >= 0) return at + 1;
    const rawFrom = text[at - 1] === "R" ? endOf(RAW_DELIMITER, text, at) : -1;
    if (rawFrom < 0) return readPlain(scan, at, char);
    return readRaw(scan, rawFrom, `)${text.slice(at + 1, rawFrom - 1)}"`);
  },
};

// Shell

/** An expansion that holds nothing to blank: `$name`, `$1`, `${name%/*}` or `$(id -u)`. */
const SIMPLE_EXPANSION =
  /\$(?:[A-Za-z_]\w*|[\d@*#?$!-]|\{[\w:#%*/@[\]-]{0,80}\}|\((?!case )[\w ./$-]{0,80}\))/.source;
const SHELL_HOLE = lazyRegExp(`${SIMPLE_EXPANSION}|\\$[{(]|\``, "y");
const SHELL_STRING: Quote = {
  close: '"',
  stops: /["\\$`]/g,
  get hole() {
    return SHELL_HOLE();
  },
};
const EXPANSION_AND_TEXT = lazyRegExp(`(?:${SIMPLE_EXPANSION})?([^"\\\\$\`\\r\\n]*)`, "y");
const SHELL_ESCAPED: Quote = { close: "'", stops: /['\\]/g };
const HEREDOC = /<<-?[ \t]*((?:\\.|[^\s;&|()<>"'`\\]|"[^"\n]{0,80}"|'[^'\n]{0,80}'){1,80})/y;
const HEREDOC_QUOTING = /\\(.)|"([^"]*)"|'([^']*)'/g;
/** Bash refuses more. */
const MOST_HEREDOCS_ON_A_LINE = 16;
const LITERAL_BODY_STOPS = /\n/g;
const EXPANDED_BODY_STOPS = /[\n\\$`]/g;
const COMMAND_START = /(?<=(?:[\n;&|(){]|\b(?:then|else|do))[ \t]*)/y;
const BACKTICK_COMMENT_END = /[`\r\n]|$/g;
const LONE_APOSTROPHE = /'[^'\n]*(?:\n|$)/y;
const IN_SUBSCRIPT = /(?<=[\w$]\[[^\]\n]{0,80})[^[\n]{0,80}\]/y;

const SHELL: Language = {
  commentMark: "#",
  otherMarks: ["<<", "${", "`"],
  simpleQuotes: ["'"],
  prefix: "\\",
  nestedStops: /[()}\n]|\b(?:case(?=[ \t].{1,200}?\sin\s)|esac\b)/g,
  read(scan, at, char) {
    const text = scan.text;
    const before = text[at - 1];
    if (before === "\\" && isEscaped(text, at)) return at + 1;
    if (char === '"') return readShellString(scan, at + 1);
    if (char === "#") return before === "\n" ? readLineComment(scan, at) : readShellHash(scan, at);
    if (char === "$") {
      const end = endOf(SHELL_HOLE(), text, at);
      return text[end - 1] === "{" ? openHole(scan, end, "}") : end;
    }
    const close = innermostHole(scan)?.close;
    if (char === "`") return close === char ? closeHole(scan, at) : openHole(scan, at + 1, char);
    if (char === "<") return close === "}" ? at + 2 : readHeredocStart(scan, at);
    if (before === "$" && text[at - 2] !== "$" && !isEscaped(text, at - 1)) {
      return readString(scan, at + 1, SHELL_ESCAPED);
    }
    // A lone apostrophe, as in `"${name:-it's}"`, opens nothing.
    const isInQuotes = close === "}" && innermostHole(scan)!.resume !== undefined;
    if (isInQuotes && endOf(LONE_APOSTROPHE, text, at) >= 0) return at + 1;
    return readRaw(scan, at + 1, char);
  },
  readNested: readShellNested,
};

/** Reads a bracket, a line end, or the first letter of `case` or `esac`. */
function readShellNested(scan: Scan, at: number, char: string): number {
  const text = scan.text;
  if (isEscaped(text, char === "\n" && text[at - 1] === "\r" ? at - 1 : at)) return at + 1;
  if (char === "\n") {
    const heredoc = scan.heredocs.shift();
    return heredoc ? readString(scan, at, heredoc) : at + 1;
  }
  const hole = innermostHole(scan);
  if (hole?.close === "}") {
    if (char === "}") return closeHole(scan, at);
    if (char === "(" && text[at - 1] === "$") return openHole(scan, at + 1, ")");
  } else if (hole?.close === ")") {
    // Between `case` and `esac`, a `)` without a partner ends a pattern.
    const endsPattern = hole.openCases > 0 && hole.openBrackets === 0;
    if (char === "(" || (char === ")" && !endsPattern)) return readBracket(scan, at, char);
    if (char === "c" && endOf(COMMAND_START, text, at) >= 0) hole.openCases++;
    if (char === "e" && hole.openCases > 0) hole.openCases--;
  }
  return at + 1;
}

/** Most strings of a script are variables and text in turns, which take one step for each pair. */
function readShellString(scan: Scan, from: number): number {
  const text = scan.text;
  let at = from;
  for (;;) {
    EXPANSION_AND_TEXT().lastIndex = at;
    const length = EXPANSION_AND_TEXT().exec(text)![1]!.length;
    const end = EXPANSION_AND_TEXT().lastIndex;
    if (length > 0) {
      scan.parts.push(text.slice(scan.copied, end - length), SPACES[length] ?? spacesOf(length));
      scan.copied = end;
    }
    if (text[end] === '"') return end + 1;
    if (end === at || text[end] !== "$") return readString(scan, end, SHELL_STRING);
    at = end;
  }
}

/** A `#` starts a comment at the start of a word, but not inside `${…}`. */
function readShellHash(scan: Scan, at: number): number {
  const text = scan.text;
  const close = innermostHole(scan)?.close;
  const before = text[at - 1] ?? " ";
  const startsWord = " \t;&|(\uFEFF".includes(before) || (before === "`" && close === "`");
  if (!startsWord || close === "}" || isEscaped(text, at - 1)) return at + 1;
  if (close !== "`") return readLineComment(scan, at);
  const end = startOf(BACKTICK_COMMENT_END, text, at);
  blank(scan, at, end);
  return end;
}

function readHeredocStart(scan: Scan, at: number): number {
  const text = scan.text;
  if (scan.heredocs.length >= MOST_HEREDOCS_ON_A_LINE) return at + 2;
  HEREDOC.lastIndex = at;
  const word = HEREDOC.exec(text)?.[1];
  if (!word || isShift(text, at)) return at + 2;
  const mayIndent = text[at + 2] === "-";
  const delimiter = word.replace(HEREDOC_QUOTING, "$1$2$3");
  scan.heredocs.push({
    close: "",
    stops: delimiter === word ? EXPANDED_BODY_STOPS : LITERAL_BODY_STOPS,
    hole: SHELL_HOLE(),
    delimiterEnd(line) {
      let start = line;
      while (mayIndent && text[start] === "\t") start++;
      if (!text.startsWith(delimiter, start)) return -1;
      const end = start + delimiter.length;
      // Bash also takes the end of a substitution for the end of the line.
      return "\r\n)`".includes(text[end] ?? "\n") ? end : -1;
    },
  });
  return HEREDOC.lastIndex;
}

/** Whether the `<<` at `at` is inside `((…))` or `name[…]`. */
function isShift(text: string, at: number): boolean {
  if (endOf(IN_SUBSCRIPT, text, at) >= 0) return true;
  const start = Math.max(0, at - NEARBY);
  const around = text.slice(start, at + NEARBY);
  const shift = at - start;
  let open = around.indexOf("((");
  while (open >= 0 && open < shift) {
    const close = matchingBracket(around, open + 1);
    if (close > shift && around[close + 1] === ")") return true;
    open = around.indexOf("((", open + 1);
  }
  return false;
}

// YAML

/** Anchors and tags, which may stand before a value. */
const PROPERTIES = String.raw`(?:[&!]\S*[ \t]+){0,2}`;
const AFTER_KEY = lazyRegExp(String.raw`(?<=:[ \t]+${PROPERTIES})`, "y");
const AT_LINE_START = lazyRegExp(
  String.raw`(?<=^\uFEFF?([ \t]*)(?:(?:[-?]|---)[ \t]+)*${PROPERTIES})`,
  "my",
);
/** The end of what comes before a key or a value in `[…]` or `{…}`. */
const FLOW_ITEM_START = /(?<=[[{,]|["'\]}]\s*:|(?:^|[\s[{,])(?:\?|[&!]\S*))|(?<=:)(?=\s)/y;
const FLOW_STOPS = /[[\]{}"'#]/g;
/** The end of a line whose value is yet to come. */
const AWAITS_VALUE = /(?<=(?::|^\uFEFF?[-?. \t]*)(?:[ \t]*[&!]\S*){0,2})/my;
/** Matches a line that has a key, or starts an item of a list. */
const KEY_OR_DASH = /^\s*[-?](?:\s|$)|:(?:\s|$)/;
const INDENT_AND_DASHES = /\s*(?:[-?](?:\s+|$))*/y;
const YAML_COMMENT_OR_BOM = /^\uFEFF|(?:^|\s)#.*/g;
/** A limit keeps the time linear. */
const MOST_LINES_TO_OWNER = 50;
const BLOCK_HEADER = /[|>][-+]?([1-9]?)[-+]?(?:[ \t]+(?=#)|[ \t\r]*(?=\n))/y;
const BLANK_LINE = /[ \t\r]*(?:\n|$)/y;
const WHITESPACE = /[ \r\n]*/y;
const DOCUMENT_MARKER = /^(?:---|\.\.\.)(?!\S)/gm;

const YAML: Language = {
  commentMark: "#",
  otherMarks: ["|", ">", "[", "{"],
  simpleQuotes: [],
  read(scan, at, char) {
    const text = scan.text;
    const before = text[at - 1] ?? "\n";
    // Inside a word, every mark is an ordinary character.
    if (before > " " && before !== "\uFEFF") return at + 1;
    if (char === "#") return readLineComment(scan, at);
    if (text[at - 2] !== ":" && !startsYamlValue(scan, at)) return at + 1;
    if (char === "|" || char === ">") return readBlockScalar(scan, at);
    return char === "[" || char === "{" ? readFlow(scan, at) : readYamlString(scan, at, char);
  },
};

/** Whether a key or a value starts at `at`. If not, `at` is inside a scalar without quotes. */
function startsYamlValue(scan: Scan, at: number): boolean {
  const text = scan.text;
  AT_LINE_START().lastIndex = at;
  const indent = AT_LINE_START().exec(text)?.[1]?.length;
  if (indent === undefined) return endOf(AFTER_KEY(), text, at) >= 0;

  // A scalar without quotes goes on in each line that is deeper than its key or its dash.
  const start = lineStart(text, at);
  const end = codeEnd(scan, start);
  // A closing quote is one character after what was blanked.
  const followsPlainText = end > scan.copied + 1 && endOf(AWAITS_VALUE, text, end) < 0;
  if (!followsPlainText || text.startsWith("---", start)) return true;
  const above = text.slice(lineStart(text, end), end);
  if (!KEY_OR_DASH.test(above) && above.search(/\S/) <= indent) return false;
  return indent <= ownerIndent(text, end);
}

function lineStart(text: string, at: number): number {
  return at > 0 ? text.lastIndexOf("\n", at - 1) + 1 : 0;
}

/** The column of the key or the dash that owns the value at `at`, or -1 for a whole document. */
function ownerIndent(text: string, at: number): number {
  let end = at;
  for (let lines = 0; lines < MOST_LINES_TO_OWNER && end > 0; lines++) {
    const start = lineStart(text, end);
    const line = text.slice(start, end).replace(YAML_COMMENT_OR_BOM, "");
    if (line.startsWith("---")) break;
    if (KEY_OR_DASH.test(line)) {
      const key = endOf(INDENT_AND_DASHES, line, 0);
      return KEY_OR_DASH.test(line.slice(key)) ? key : line.slice(0, key).trimEnd().length - 1;
    }
    end = start - 1;
  }
  return -1;
}

function readYamlString(scan: Scan, at: number, char: string): number {
  const text = scan.text;
  let close = text.indexOf(char, at + 1);
  if (char === '"' && text[close - 1] === "\\") return readString(scan, at + 1, MULTI_LINE);
  while (char === "'" && close >= 0 && text[close + 1] === char) {
    close = text.indexOf(char, close + 2);
  }
  const end = close < 0 ? text.length : close;
  blank(scan, at + 1, end);
  return end + 1;
}

/** Reads a whole `[…]` or `{…}`. */
function readFlow(scan: Scan, from: number): number {
  const text = scan.text;
  let at = from + 1;
  for (let depth = 1; depth > 0; ) {
    const stop = startOf(FLOW_STOPS, text, at);
    const char = text[stop];
    if (char === undefined) return text.length;
    at = stop + 1;
    if (char === "[" || char === "{") {
      depth++;
    } else if (char === "]" || char === "}") {
      depth--;
    } else if (char === "#") {
      if (text[stop - 1]! <= " ") at = readLineComment(scan, stop);
    } else if (endOf(FLOW_ITEM_START, text, codeEnd(scan, stop)) >= 0) {
      at = readYamlString(scan, stop, char);
    }
  }
  return at;
}

function readBlockScalar(scan: Scan, at: number): number {
  const text = scan.text;
  BLOCK_HEADER.lastIndex = at;
  const header = BLOCK_HEADER.exec(text);
  if (!header) return at + 1;
  const headerEnd = BLOCK_HEADER.lastIndex;
  const from = (text[headerEnd] === "#" ? readLineComment(scan, headerEnd) : headerEnd) + 1;

  const owner = ownerIndent(text, at);
  const firstText = Math.max(from, endOf(WHITESPACE, text, from));
  const width = header[1] ? owner + Number(header[1]) : firstText - lineStart(text, firstText);
  const indent = " ".repeat(Math.max(width, owner + 1));
  let end = indent ? from : Math.min(startOf(DOCUMENT_MARKER, text, from), text.length);
  while (indent && end < text.length) {
    if (!text.startsWith(indent, end) && endOf(BLANK_LINE, text, end) < 0) break;
    end = text.indexOf("\n", end) + 1 || text.length;
  }
  blank(scan, from, end);
  return end;
}

const EXTENSIONS: [Language, string][] = [
  [WITH_JSX, ".js .jsx .mjs .cjs .tsx"],
  [TYPESCRIPT, ".ts .mts .cts"],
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

function languageOf(ext: string): Language | undefined {
  return EXTENSIONS.find(([, list]) => ` ${list} `.includes(` ${ext} `))?.[0];
}
