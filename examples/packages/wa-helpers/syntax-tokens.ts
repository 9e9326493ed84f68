// A part of syntax.ts: reads tokens in either direction, and finds where an expression may end.
import { matchingBracket } from "./code.ts";

export interface Source {
  readonly text: string;
  /** `text` as `codeOnly` leaves it. */
  readonly code: string;
  readonly language: Language;
  /** How many characters were passed in search of closing and opening brackets. */
  searched?: number;
  /** The partners of brackets that have been found. */
  partners?: Map<number, number>;
  hasAllPartners?: boolean;
  /** For an opening bracket, or -1, a place in it that no loop or function without braces holds. */
  plainPlaces?: Map<number, number>;
}

export interface Language {
  readonly name: keyof typeof KEYWORDS;
  /** Whether `if` and `for` have round brackets, and need no braces. */
  readonly isLikeC: boolean;
}

export interface Span {
  start: number;
  end: number;
}

/** A word, an operator, a whole string, or a pair of brackets with all that is between them. */
export interface Token extends Span {
  kind: "word" | "operator" | "string" | "group";
  /** Of a group, only the opening bracket. */
  text: string;
  role: "operand" | "prefix" | "infix" | "postfix" | "keyword" | "separator";
  /** How tightly a prefix or an infix holds its operands. */
  power: number;
}

export type Direction = "forwards" | "backwards";

/** The words that are no names, beside those that all languages share. */
const KEYWORDS = {
  js:
    " as await case class const default delete do extends function in instanceof let new of" +
    " throw typeof var void yield ",
  py: " and as assert await class def del elif except from import in is not or raise with yield ",
  rs: " as const fn impl in let match mut ",
  go: " case defer func go range switch var ",
  java: " assert case class do instanceof new throw ",
  kt: " as class do fun in is throw val var ",
  swift: " as await case class func guard in is let switch throw try var ",
  dart: " as await case class do in is new throw var yield ",
  c: " case class delete do new throw ",
  sh: " do elif then ",
  yaml: "",
  other: "",
};
const SHARED_KEYWORDS = " else for if return while ";

export function languageOf(ext: string): Language {
  let name: Language["name"] = "other";
  if (/^\.[cm]?[jt]sx?$/.test(ext)) name = "js";
  else if (/^\.py[iw]?$/.test(ext)) name = "py";
  else if (/^\.(?:rs|go|java|swift|dart)$/.test(ext)) name = ext.slice(1) as Language["name"];
  else if (/^\.kts?$/.test(ext)) name = "kt";
  else if (/^\.(?:cc?|hh?|[ch]pp|[ch]xx)$/.test(ext)) name = "c";
  else if (/^\.(?:ba|z)?sh$/.test(ext)) name = "sh";
  else if (/^\.ya?ml$/.test(ext)) name = "yaml";
  return { name, isLikeC: /^(?:js|java|kt|dart|c)$/.test(name) };
}

export const ASSIGNMENT = 2;
export const MEMBER = 16;
const NOT = 6;
const COMPARISON = 7;
const PRODUCT = 13;
const UNARY = 14;

/** The infix operators, from the loosest, whose power is 1, to the tightest. */
const INFIXES = [
  " : -> ",
  " = => := += -= *= /= %= &= |= ^= **= <<= >>= >>>= &&= ||= ??= ",
  " ? .. ..= ",
  " || ?? or ",
  " && and ",
  "",
  " == != === !== < > <= >= in is instanceof ",
  " | ",
  " ^ ",
  " & ",
  " << >> >>> ",
  " + - ",
  " * / // % ",
  " as ",
  " ** ",
];
const INFIX_LINES = INFIXES.join("\n");

const WORD = /[\w$\u00aa-\u1fff\u2070-\ufefe]*/y;
const WORD_BEFORE = /(?<=([\w$\u00aa-\u1fff\u2070-\ufefe]*))/y;
const OPERATOR = /\/ +\/|[=!]==?|\.\.[.=]?|([*<&|?]|>>?)\1=?|[-=]>|([:+/-])\2|[-+*/%&|^<>:]=|[^]/y;
const PUNCTUATION_BEFORE = /(?<=(\/ +\/|[-+*/%&|^<>=!:?.]{1,8}|[^]))/y;
/** A backslash only joins lines. */
const GAP = /[\s\\]*/y;
const GAP_BEFORE = /(?<=([\s\\]*))/y;
const AFTER_OPERAND = /(?<=(?:[\w$)\]}"'`\u00aa-\ufefe]|[\w)\]][?!])\s*)/y;
const AFTER_KEYWORD = /(?<=\b(?:return|in|if|else|case|and|or|not|yield|await|move)\s*)/y;
const AFTER_MEMBER_OPERATOR = /(?<=(?:[^.]\.|::)\s*)/y;
const END_OF_CHAIN = /[,;)]|:(?![:=])|(?<=\))\s*\w/y;
const LONGEST_TYPE_ARGUMENTS = 400;

/** Whether a sticky expression matches at this offset. */
export function isAt(expression: RegExp, text: string, at: number): boolean {
  expression.lastIndex = at;
  return expression.test(text);
}

/** What the first group of a sticky expression captures at this offset. */
export function captureAt(expression: RegExp, text: string, at: number): string | undefined {
  expression.lastIndex = at;
  return expression.exec(text)?.[1];
}

/** The offset of the first token at or after `at`. */
export function pastGap(code: string, at: number): number {
  return isAt(GAP, code, at) ? GAP.lastIndex : at;
}

/** The end of the token after `at` if it is this word, or -1. It is quicker than `tokenAt`. */
export function pastWord(code: string, at: number, word: string): number {
  const start = pastGap(code, at);
  return textAt(WORD, code, start) === word ? start + word.length : -1;
}

/** The offset just after the last token before `at`. */
export function beforeGap(code: string, at: number): number {
  return at - (captureAt(GAP_BEFORE, code, at) ?? "").length;
}

/** As `matchingBracket`, but deep or unclosed brackets are not searched again and again. */
export function partnerOf(source: Source, at: number): number {
  const { code } = source;
  const partners = (source.partners ??= new Map<number, number>());
  const known = partners.get(at);
  if (known !== undefined || source.hasAllPartners) return known ?? -1;
  const partner = matchingBracket(code, at);
  if (partner >= 0) partners.set(at, partner).set(partner, at);
  source.searched = (source.searched ?? 0) + (partner < 0 ? code.length : Math.abs(partner - at));
  if (source.searched > 8 * code.length) {
    source.partners = allPartners(code);
    source.hasAllPartners = true;
  }
  return partner;
}

function allPartners(code: string): Map<number, number> {
  const partners = new Map<number, number>();
  for (const [opening, closing] of ["()", "[]", "{}"]) {
    const stack: number[] = [];
    let open = code.indexOf(opening!);
    for (
      let close = code.indexOf(closing!);
      close >= 0;
      close = code.indexOf(closing!, close + 1)
    ) {
      for (; open >= 0 && open < close; open = code.indexOf(opening!, open + 1)) stack.push(open);
      const partner = stack.pop();
      if (partner !== undefined) partners.set(partner, close).set(close, partner);
    }
  }
  return partners;
}

/** The token that follows or precedes `at`. There is none at the edge of a group or of the text. */
export function tokenAt(source: Source, at: number, direction: Direction): Token | undefined {
  const { code } = source;
  const forwards = direction === "forwards";
  let near = forwards ? at : at - 1;
  let char = code[near];
  if (char !== undefined && (char <= " " || char === "\\" || char > "~")) {
    near = forwards ? pastGap(code, at) : beforeGap(code, at) - 1;
    char = code[near];
  }
  switch (char) {
    case undefined:
      return undefined;
    case "(":
    case "[":
    case "{":
      return forwards ? readGroup(code, near, partnerOf(source, near)) : undefined;
    case ")":
    case "]":
    case "}":
      return forwards ? undefined : readGroup(code, partnerOf(source, near), near);
    case ",":
    case ";":
      return {
        kind: "operator",
        text: char,
        start: near,
        end: near + 1,
        role: "separator",
        power: 0,
      };
    case '"':
    case "'":
    case "`": {
      const far = otherQuote(source, near, forwards);
      if (far < 0) break;
      return readString(source, Math.min(near, far), Math.max(near, far) + 1);
    }
    case "<":
    case ">": {
      const far = otherAngle(source, near, forwards);
      if (far < 0) break;
      return readGroup(code, Math.min(near, far), Math.max(near, far));
    }
  }
  const word = forwards ? textAt(WORD, code, near) : captureAt(WORD_BEFORE, code, near + 1);
  if (word) return readWord(source, word, forwards ? near : near + 1 - word.length);
  const text = forwards ? textAt(OPERATOR, code, near) : operatorBefore(code, near + 1);
  const start = forwards ? near : near + 1 - text.length;
  const isRegex = text[1] === " ";
  return isRegex
    ? readString(source, start, start + text.length)
    : readOperator(source, text, start);
}

function textAt(expression: RegExp, code: string, at: number): string {
  return isAt(expression, code, at) ? code.slice(at, expression.lastIndex) : "";
}

/** The last operator of the punctuation that ends here, as reading forwards would divide it. */
function operatorBefore(code: string, end: number): string {
  const punctuation = captureAt(PUNCTUATION_BEFORE, code, end)!;
  for (let at = 0; ;) {
    const operator = textAt(OPERATOR, punctuation, at);
    at += operator.length;
    if (at >= punctuation.length) return operator;
  }
}

function readGroup(code: string, open: number, close: number): Token | undefined {
  if (open < 0 || close < 0) return undefined;
  return {
    kind: "group",
    text: code[open]!,
    start: open,
    end: close + 1,
    role: "operand",
    power: 0,
  };
}

function readString({ text }: Source, start: number, end: number): Token {
  return { kind: "string", text: text.slice(start, end), start, end, role: "operand", power: 0 };
}

function readWord({ code, language }: Source, text: string, start: number): Token {
  const end = start + text.length;
  const token: Token = { kind: "word", text, start, end, role: "operand", power: 0 };
  const spaced = ` ${text} `;
  const isKeyword = KEYWORDS[language.name].includes(spaced) || SHARED_KEYWORDS.includes(spaced);
  if (!isKeyword || isMember(code, start)) return token;
  token.role = "prefix";
  if (text === "new") token.power = MEMBER;
  else if (text === "not") token.power = NOT;
  else if (/^(?:await|typeof|void|delete|mut)$/.test(text)) token.power = UNARY;
  else if (/^(?:return|throw|raise|yield)$/.test(text)) token.power = 1;
  else {
    token.power = infixPower(text, language);
    token.role = token.power > 0 ? "infix" : "keyword";
  }
  // The second word of Python's `is not` and the first of its `not in` compare, like the other.
  if (text === "not" && isAt(/(?<=\bis\s+)|not\s+in\b/y, code, start)) {
    token.role = "infix";
    token.power = COMPARISON;
  }
  return token;
}

/** Whether the word that starts here follows a `.` or a `::`. */
export function isMember(code: string, start: number): boolean {
  return isAt(AFTER_MEMBER_OPERATOR, code, start);
}

function infixPower(text: string, { name, isLikeC }: Language): number {
  if (text === "as" && name !== "rs") return name === "py" ? 0 : COMPARISON;
  if (name === "go" && (text === "&" || text === "<<" || text === ">>")) return PRODUCT;
  // C and its relatives compare before they combine bits.
  if (isLikeC && (text === "&" || text === "|" || text === "^")) return COMPARISON - 1;
  // The power is the number of the line, which is quicker to find than the entry of a list.
  const at = INFIX_LINES.indexOf(` ${text} `);
  return at < 0 ? 0 : INFIX_LINES.slice(0, at).split("\n").length;
}

function readOperator({ code, language }: Source, text: string, start: number): Token {
  const { name } = language;
  const end = start + text.length;
  const token: Token = { kind: "operator", text, start, end, role: "infix", power: MEMBER };
  const endsNumber = text === "." && isAt(/(?<=(?<![\w$.])\d+)\.(?![\w$])/y, code, start);
  if (endsNumber || (text === "?" && name === "rs")) token.role = "postfix";
  if (token.role === "postfix" || text === "." || text === "::") return token;
  if (text === "->" && name === "c") return token;
  if (text === "?" && code[end] === ".") return token;
  const followsOperand = isAt(AFTER_OPERAND, code, start) && !isAt(AFTER_KEYWORD, code, start);
  const canEndOperand = /^(?:!|\+\+|--|#)$/.test(text) || (text === "?" && name === "swift");
  if (canEndOperand && followsOperand && code[start - 1]! > " ") token.role = "postfix";
  else if (text === "#") token.role = "prefix";
  else {
    token.power = infixPower(text, language);
    if (token.power === 0 || (!followsOperand && /^(?:[-+]|[*&|]{1,2})$/.test(text))) {
      token.role = "prefix";
      token.power = UNARY;
    }
  }
  return token;
}

/** The other quote of a blanked string, past any interpolation, or -1 for a Rust lifetime. */
function otherQuote(source: Source, from: number, forwards: boolean): number {
  const { code, language } = source;
  const quote = code[from]!;
  if (quote === "'" && language.name === "rs" && isAt(/'\w/y, code, from)) return -1;
  for (let at = from; at >= 0;) {
    const other = forwards ? code.indexOf(quote, at + 1) : code.lastIndexOf(quote, at - 1);
    if (other < 0 || other === at) return -1;
    const first = Math.min(at, other) + 1;
    const between = code.slice(first, Math.max(at, other));
    const brace = forwards ? between.indexOf("{") : between.lastIndexOf("}");
    if (brace < 0) return other;
    at = partnerOf(source, first + brace);
  }
  return -1;
}

/** The partner of a `<` or `>` around type arguments, or -1 where it compares. */
function otherAngle(source: Source, from: number, forwards: boolean): number {
  const { code, language } = source;
  if (/^(?:py|go|sh|yaml)$/.test(language.name)) return -1;
  const startsArguments = (at: number): boolean => isAt(/(?<=[\w$]|::)<[^<= ]/y, code, at);
  if (forwards ? !startsArguments(from) : !isAt(/(?<![-=]|\S )>/y, code, from)) return -1;
  let depth = 0;
  let at = from;
  while (at >= 0 && Math.abs(at - from) < LONGEST_TYPE_ARGUMENTS) {
    const char = code[at] ?? ";";
    if (char === "<" || (char === ">" && !"-=".includes(code[at - 1]!))) {
      depth += char === code[from] ? 1 : -1;
      // Rust's `<A as B>::c` starts with its arguments.
      if (depth === 0) return forwards || startsArguments(at) || code[from + 1] === ":" ? at : -1;
    } else if ((forwards ? "([{" : ")]}").includes(char)) {
      at = partnerOf(source, at);
      if (at < 0) break;
    } else if (";()[]{}".includes(char) || ("&|".includes(char) && code[at + 1] === char)) {
      break;
    }
    at += forwards ? 1 : -1;
  }
  return -1;
}

/** The text of a span without its comments, and with `gap` in place of each piece of layout. */
export function squeezed(source: Source, { start, end }: Span, gap: string): string {
  const code = source.code.slice(start, end);
  const quote = /["'`/]/g;
  let result = "";
  let copied = 0;
  for (let found = quote.exec(code); found; found = quote.exec(code)) {
    const token = tokenAt(source, start + found.index, "forwards");
    if (token?.kind !== "string") continue;
    result += code.slice(copied, found.index).replace(/\s+/g, gap) + token.text;
    quote.lastIndex = copied = token.end - start;
  }
  return (result + code.slice(copied).replace(/\s+/g, gap)).trim();
}

export function hasLineEndBetween({ code }: Source, left: Span, right: Span): boolean {
  return left.end < right.start && /(?<!\\\r?)\n/.test(code.slice(left.end, right.start));
}

/** Whether `right` makes more of the operand before it, as arguments or an index do. */
export function isSuffix(source: Source, left: Token, right: Token): boolean {
  if (right.role === "postfix") return true;
  if (right.kind !== "group") {
    if (left.kind !== "string" && (right.kind !== "string" || left.role === "separator"))
      return false;
    if (right.kind === "operator") return false;
    // Strings in a row are one. A prefix, a template's tag and a regex's flags touch theirs.
    return left.end === right.start || (left.kind === right.kind && source.language.name !== "js");
  }
  if (hasLineEndBetween(source, left, right)) return false;
  const { name } = source.language;
  if (right.text !== "{" || left.text === "!") return true;
  if (name === "kt" || name === "swift")
    return left.kind === "word" && isMember(source.code, left.start);
  return (
    (name === "rs" || name === "go") && left.kind === "word" && /^[A-Z].*[a-z]/.test(left.text)
  );
}

/** Whether the two tokens have an operator that carries a statement over a line end. */
export function areJoined(source: Source, left: Token, right: Token): boolean {
  const hasOperator = left.role === "infix" || left.role === "prefix" || right.role === "infix";
  if (!hasOperator) return false;
  const { name } = source.language;
  const endsWithItsLine = name === "sh" || name === "yaml";
  return !endsWithItsLine || !hasLineEndBetween(source, left, right);
}

/** Where the `match`, `if` or `unsafe` starts whose last block opens here. */
function startOfBlockExpression(source: Source, open: number): number {
  let token = tokenAt(source, open, "backwards");
  let following = "";
  while (token && token.role !== "separator" && token.text !== "=>") {
    const previous = tokenAt(source, token.start, "backwards");
    if (/^(?:match|if|unsafe|async|loop)$/.test(token.text) && previous?.text !== "else") {
      return token.start;
    }
    if (token.text === "let" ? previous?.text !== "if" : token.text === "{" && following !== "else")
      break;
    following = token.text;
    token = previous;
  }
  return open;
}

export interface Reach {
  direction: Direction;
  /** The loosest operator that the expression may hold. */
  power: number;
  /** The offset that it may not pass. */
  limit: number;
  /** Whether it is in brackets in which the end of a line ends nothing. */
  spansLines: boolean;
}

/** The offsets at which an expression that has one end at `from` may have its other, in order. */
export function expressionEnds(source: Source, from: number, reach: Reach): number[] {
  const { direction, power, limit, spansLines } = reach;
  const forwards = direction === "forwards";
  // A whole value may have forms that are not known here, such as `a if b else c`.
  const takesAnyForm = forwards && power <= ASSIGNMENT;
  if (forwards && isAt(/(?<=\b(?:return|raise|yield))[ \t\r]*\n/y, source.code, from)) return [];
  const ends: number[] = [];
  let last: Token | undefined;
  /** What ends the parameters of a lambda, whose commas separate no expressions. */
  let endOfParameters = "";
  let openTernaries = 0;
  for (let at = from; ;) {
    const token = tokenAt(source, at, direction);
    if (!token || (forwards && token.end > limit)) break;
    const { role, text } = token;
    at = forwards ? token.end : token.start;
    if (endOfParameters) {
      if (text === endOfParameters) endOfParameters = "";
      continue;
    }
    if (role === "separator" || (role === "keyword" && !takesAnyForm)) break;
    if (text === ":" && openTernaries > 0) openTernaries--;
    else if (role === "infix" || (role === "prefix" && !forwards)) {
      if (token.power < power) break;
      if (text === "?" && token.power < MEMBER) openTernaries++;
    }
    if (last) {
      const left = forwards ? last : token;
      const right = forwards ? token : last;
      if (!areJoined(source, left, right) && !isSuffix(source, left, right)) {
        if (!takesAnyForm || (!spansLines && hasLineEndBetween(source, left, right))) break;
      }
    } else if (
      forwards ? role === "infix" && !takesAnyForm : role === "infix" || role === "prefix"
    ) {
      break;
    }
    if (role === "operand" || role === (forwards ? "postfix" : "prefix")) ends.push(at);
    // `return` can be a whole statement and `*` a whole argument, and JSX ends with `>`.
    else if (takesAnyForm && (!last || text === ">" || text === "..")) ends.push(at);
    if (!forwards && text === "{" && source.language.name === "rs") {
      const name = tokenAt(source, at, "backwards");
      if (!name || !isSuffix(source, name, token)) return [startOfBlockExpression(source, at)];
    }
    if (power > MEMBER && ends.length > 0) break;
    // The next token would end it too, but is slower to read.
    if (forwards && power === MEMBER && isAt(END_OF_CHAIN, source.code, at)) break;
    last = token;
    if (takesAnyForm && (text === "lambda" || (text === "|" && role === "prefix"))) {
      endOfParameters = text === "|" ? "|" : ":";
      token.role = "prefix";
    }
  }
  return ends;
}
