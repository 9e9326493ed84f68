// A part of syntax.ts: works out the blocks, loops, functions and classes around a place.
import { bracketAround, colonOf, headAround } from "./syntax-layout.ts";
import type { Head, Layout } from "./syntax-layout.ts";
import { bodyAt, controlBefore, readToStart, statementBefore } from "./syntax-statement.ts";
import type { Statement } from "./syntax-statement.ts";
import {
  beforeGap,
  captureAt,
  isAt,
  partnerOf,
  pastGap,
  squeezed,
  tokenAt,
} from "./syntax-tokens.ts";
import type { Language, Source, Span } from "./syntax-tokens.ts";

export const SCOPE_KINDS = [
  "function",
  "loop",
  // Also an interface, a struct, an enum, a trait or an `impl`.
  "class",
  // Rust's `mod`, or a namespace.
  "module",
  // The arguments or the rules of a Rust macro.
  "macro",
  // Any other braces or indented block.
  "block",
  // Any other round or square brackets.
  "brackets",
] as const;

export type ScopeKind = (typeof SCOPE_KINDS)[number];

/** Something that holds a match. */
export interface Scope {
  readonly kind: ScopeKind;
  /** What stands before its body, on one line and without comments: `for (const a of b)`. */
  readonly head: string;
  /** Its attributes, decorators or annotations, as written: `#[test]`, `@cache`. */
  readonly attributes: string[];
}

export interface ScopedLayout extends Layout {
  /** The scopes that were worked out, by the offset of their bracket, or else of their head. */
  scopes: Map<number, Enclosure>;
}

/** A scope that finds its kind, its head, its attributes and the scope around it when asked. */
export class Enclosure implements Scope {
  /** The offset of its opening bracket, or -1 if it has none. */
  open = -1;
  readonly #source: Source;
  /** Only a block in braces has a function here. */
  #kind: ScopeKind | (() => ScopeKind);
  readonly #head: () => Span;
  #outer: Enclosure | undefined | (() => Enclosure | undefined);
  #headText: string | undefined;
  #attributes: string[] | undefined;

  constructor(
    kind: ScopeKind | (() => ScopeKind),
    source: Source,
    head: () => Span,
    outer: () => Enclosure | undefined,
  ) {
    this.#kind = kind;
    this.#source = source;
    this.#head = head;
    this.#outer = outer;
  }

  get kind(): ScopeKind {
    if (typeof this.#kind === "function") this.#kind = this.#kind();
    return this.#kind;
  }

  is(kind: ScopeKind): boolean {
    // These two are known at once, so the head of a block need not be read to rule them out.
    return kind === "macro" || kind === "brackets" ? this.#kind === kind : this.kind === kind;
  }

  get head(): string {
    if (this.#headText === undefined) {
      const head = this.#head();
      const start = leadingAttributes(this.#source, head.start).at(-1)?.end ?? head.start;
      this.#headText = squeezed(this.#source, { start, end: head.end }, " ");
    }
    return this.#headText;
  }

  get attributes(): string[] {
    return (this.#attributes ??= attributesOf(this.#source, this.#head()));
  }

  outer(): Enclosure | undefined {
    if (typeof this.#outer === "function") this.#outer = this.#outer();
    return this.#outer;
  }
}

/** The innermost scope that holds an offset. */
export function scopeAround(layout: ScopedLayout, offset: number): Enclosure | undefined {
  const open = bracketAround(layout, offset);
  return scopeInStatement(layout, statementBefore(layout, offset, open), 0);
}

/** The first of a statement's loops and functions from `index` on, or else what holds it. */
function scopeInStatement(
  layout: ScopedLayout,
  statement: Statement,
  index: number,
): Enclosure | undefined {
  const body = bodyAt(statement, index);
  if (body) {
    const known = body.start === undefined ? undefined : layout.scopes.get(body.start);
    if (known) return known;
    const head = () => ({ start: body.start ?? readToStart(statement).start, end: body.end });
    const outer = () => scopeInStatement(layout, statement, index + 1);
    const scope = new Enclosure(body.kind, layout, head, outer);
    if (body.start !== undefined) layout.scopes.set(body.start, scope);
    return scope;
  }
  const { open, place: offset } = statement;
  if (open >= 0) return repeatedHead(layout, open, offset) ?? scopeOfBracket(layout, open);
  const { name } = layout.language;
  const isIndented = name === "py" || name === "yaml";
  return isIndented ? scopeOfHead(layout, headAround(layout, offset)) : undefined;
}

/** The loop whose head repeats this offset: in `while (a)`, or `b` and `c` of `for (a; b; c)`. */
function repeatedHead(layout: ScopedLayout, open: number, offset: number): Enclosure | undefined {
  const { code, language } = layout;
  if (code[open] !== "(" || !language.isLikeC) return undefined;
  const control = controlBefore(code, open);
  if (!control || control.word === "if") return undefined;
  if (control.word !== "while" && !hasSemicolon(layout, open + 1, offset)) return undefined;
  const head = () => ({ start: control.start, end: partnerOf(layout, open) + 1 });
  return new Enclosure("loop", layout, head, () => scopeAround(layout, control.start));
}

function hasSemicolon(layout: Layout, from: number, to: number): boolean {
  const at = layout.code.slice(from, to).lastIndexOf(";");
  return at >= 0 && bracketAround(layout, from + at) < from;
}

function scopeOfBracket(layout: ScopedLayout, open: number): Enclosure {
  let scope = layout.scopes.get(open);
  if (scope) return scope;
  const { code } = layout;
  const statement = statementBefore(layout, open, bracketAround(layout, open));
  const body = code[open] === "{" ? bodyAt(statement, 0) : undefined;
  // The block of a loop or of an arrow function is that loop or function, and nothing inside it.
  const isBody = body !== undefined && pastGap(code, body.end) === open;
  const knownKind = isBody ? body.kind : kindOfBracket(layout, open);
  const kind = knownKind ?? (() => kindOfBlock(statement));
  const knownStart = isBody ? body.start : undefined;
  const head = () => ({ start: knownStart ?? readToStart(statement).start, end: open });
  const outer = () => scopeInStatement(layout, statement, isBody ? 1 : 0);
  scope = new Enclosure(kind, layout, head, outer);
  scope.open = open;
  layout.scopes.set(open, scope);
  return scope;
}

function scopeOfHead(layout: ScopedLayout, head: Head | undefined): Enclosure | undefined {
  if (!head) return undefined;
  let scope = layout.scopes.get(head.start);
  if (scope) return scope;
  const word = captureAt(/(?:async\s+)?(\w*)/y, layout.code, head.start);
  let kind: ScopeKind = "block";
  if (layout.language.name === "py") {
    if (word === "def") kind = "function";
    else if (word === "class") kind = "class";
    else if (word === "for" || word === "while") kind = "loop";
  }
  const span = () => ({ start: head.start, end: colonOf(layout, head) });
  scope = new Enclosure(kind, layout, span, () => scopeOfHead(layout, head.parent));
  layout.scopes.set(head.start, scope);
  return scope;
}

const MODULE = /(?<![\w$.])(?:mod|namespace|module)\s+[\w."' :]+$/;
const AFTER_MACRO = /(?<=\w!\s*|\bmacro_rules\s*!\s*\w+\s*)/y;

/** The kind of any brackets but a block in braces. */
function kindOfBracket(source: Source, open: number): ScopeKind | undefined {
  const { code, language } = source;
  if (language.name === "rs" && isAt(AFTER_MACRO, code, open)) return "macro";
  if (language.name === "py") return isComprehension(source, open) ? "loop" : "brackets";
  return code[open] === "{" ? undefined : "brackets";
}

function kindOfBlock(statement: Statement): ScopeKind {
  const { language } = statement.source;
  const { outline } = readToStart(statement);
  if (MODULE.test(outline)) return "module";
  const declaresWithoutWord =
    language.name === "sh" || (language.isLikeC && language.name !== "kt");
  return declaresWithoutWord ? kindByShape(outline) : kindByWord(language, outline);
}

const CLASS =
  /(?<![\w$.])(?:class|interface|struct|enum|union|trait|impl|protocol|extension)\b(?!\s*[:(.,=])/;
const CONTROL = /(?<![\w$.])(?:if|switch|catch|with|synchronized|try|when|while|for)\s*\(\)\s*$/;
/** A name and parameters, and then perhaps a return type or words such as `const` and `async`. */
const METHOD = /[\w$>\]"'*]\s*\(\)\s*(?:(?::|->).*[\w>\]})"']|[\w\s,.*]*)\s*$/;

/** The kind of a block in a language whose methods have no keyword. */
function kindByShape(outline: string): ScopeKind {
  if (outline.includes("class") && /(?<![\w$.])class\b(?!\s*[:(])/.test(outline)) return "class";
  // `if (a) try {` looks like a method with a word after its parameters.
  if (CONTROL.test(outline) || /\)\s*try\s*$/.test(outline)) return "block";
  if (outline.includes("()") && METHOD.test(outline)) {
    return /\bnew\s+[\w.<>, ]+\(\)\s*$/.test(outline) ? "class" : "function";
  }
  if (/\bfunction [\w-]+\s*$/.test(outline)) return "function";
  return CLASS.test(outline) ? "class" : "block";
}

/** The kind of a block in a language that has a keyword for each. */
function kindByWord({ name }: Language, outline: string): ScopeKind {
  if (/^\s*(?:'?\w+[:@]\s*)?(?:for\b(?!<)|while\b|loop\b|repeat\b)/.test(outline)) return "loop";
  let declaration = /\b(?:func|init|deinit)\b/;
  if (name === "rs") declaration = /\bfn\s+[\w$]/;
  else if (name === "kt") declaration = /\b(?:fun|constructor)\b/;
  if (declaration.test(outline) && !/^\s*(?:if|switch)\b/.test(outline)) return "function";
  if (CLASS.test(outline) || (name === "kt" && /\bobject\b/.test(outline))) return "class";
  const isLoopInExpression = /(?:=>?|:)\s*(?:for\s|while\s|loop\s*$)/.test(outline);
  return isLoopInExpression ? "loop" : "block";
}

function isComprehension(source: Source, open: number): boolean {
  let token = tokenAt(source, open + 1, "forwards");
  while (token && token.text !== "for" && token.text !== ",") {
    token = tokenAt(source, token.end, "forwards");
  }
  return token?.text === "for";
}

const ATTRIBUTE_NAME = /@(?!interface\b)[\w$.]+|#!?(?=\[)/y;

/** The attributes that a statement starts with. Its head follows them. */
function leadingAttributes(source: Source, from: number): Span[] {
  const { code } = source;
  const spans: Span[] = [];
  for (let start = pastGap(code, from); isAt(ATTRIBUTE_NAME, code, start); ) {
    let end = ATTRIBUTE_NAME.lastIndex;
    if (code[end] === "(" || code[end] === "[") end = Math.max(end, partnerOf(source, end)) + 1;
    spans.push({ start, end });
    start = pastGap(code, end);
  }
  return spans;
}

function attributesOf(source: Source, head: Span): string[] {
  const { code, text } = source;
  const attributes: string[] = [];
  for (const { start, end } of leadingAttributes(source, head.start)) {
    // Rust's `#![…]` belongs to what is around it.
    if (code[start + 1] !== "!") attributes.push(text.slice(start, end));
  }
  // Where a line end ends a statement, those on the lines above are no part of it.
  if (source.language.name === "rs") return attributes;
  for (let at = head.start; ; ) {
    const end = beforeGap(code, at);
    const hasArguments = code[end - 1] === ")" || code[end - 1] === "]";
    const nameEnd = hasArguments ? partnerOf(source, end - 1) : end;
    const name = captureAt(/(?<=(@[\w$.]+))/y, code, Math.max(0, nameEnd));
    if (!name) return attributes;
    at = nameEnd - name.length;
    attributes.unshift(text.slice(at, end));
  }
}
