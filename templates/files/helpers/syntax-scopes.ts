// A part of syntax.ts: works out the blocks, loops, functions and classes around a place.
import { headAround, tokenAt, tokenIn } from "./syntax-layout.ts";
import type { Head } from "./syntax-layout.ts";
import type { Body, Statement } from "./syntax-parser.ts";
import { beforeGap, captureAt, isAt, partnerOf, pastGap } from "./syntax-source.ts";
import type { Source, Span } from "./syntax-source.ts";
import { squeezed } from "./syntax-tokens.ts";
import type { Level, Token } from "./syntax-tokens.ts";

export const SCOPE_KINDS = [
  "function",
  "loop",
  // Also an interface, a struct, an enum, a trait or an `impl`.
  "class",
  // Rust's `mod`, or a namespace.
  "module",
  // The arguments or the rules of a Rust macro, or what a `#define` stands for.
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
  /** The name of a function, a class or a module, or the one that a lambda is given. */
  readonly name: string | undefined;
  /** What stands before its body, on one line and without comments: `for (const a of b)`. */
  readonly head: string;
  /** Its attributes, decorators or annotations, as written: `#[test]`, `@cache`. */
  readonly attributes: string[];
}

/** A kind of scope, a description of which every given part must hold, or any one of a list. */
export type ScopeQuery =
  ScopeKind | { kind?: ScopeKind; name?: RegExp; head?: RegExp; attribute?: RegExp } | ScopeQuery[];

type Outline = Pick<Body, "name" | "head" | "end"> & { kind: ScopeKind };

/** A head with a bracket that is never closed would run to the end of the file. */
const LONGEST_HEAD = 2000;

/** A scope that finds its head, its attributes and the scope around it when asked. */
export class Enclosure implements Scope {
  readonly kind: ScopeKind;
  readonly name: string | undefined;
  /** The scope holds all from the place at which it was found to here. */
  readonly end: number;
  /** The statement whose indented block it is. */
  opener: Statement | undefined;
  readonly #source: Source;
  readonly #head: Span;
  #outer: Enclosure | undefined | (() => Enclosure | undefined);
  #headText: string | undefined;
  #attributes: string[] | undefined;

  constructor(source: Source, outline: Outline, outer: () => Enclosure | undefined) {
    this.kind = outline.kind;
    this.name = outline.name;
    this.end = outline.end;
    this.#source = source;
    this.#head = outline.head;
    this.#outer = outer;
  }

  get head(): string {
    if (this.#headText === undefined) {
      const head = this.#head;
      const start = leadingAttributes(this.#source, head.start).at(-1)?.end ?? head.start;
      const end = Math.min(head.end, start + LONGEST_HEAD);
      this.#headText = squeezed(this.#source, { start, end }, " ");
    }
    return this.#headText;
  }

  get attributes(): string[] {
    return (this.#attributes ??= attributesOf(this.#source, this.#head));
  }

  outer(): Enclosure | undefined {
    if (typeof this.#outer === "function") this.#outer = this.#outer();
    return this.#outer;
  }
}

/** The scopes that were worked out, by what they were made from. */
const known = new WeakMap<Body | Level | Head, Enclosure>();

/** The innermost scope that holds an offset. */
export function scopeAround(source: Source, offset: number): Enclosure | undefined {
  const statement = tokenAt(source, offset)?.statement;
  return statement && scopeInStatement(statement, offset, 0);
}

/** The first of a statement's bodies from `from` on that holds an offset, or else what holds it. */
function scopeInStatement(statement: Statement, at: number, from: number): Enclosure | undefined {
  const source = statement.first.level.source;
  for (let index = from; index < statement.bodies.length; index++) {
    const body = statement.bodies[index]!;
    if (at < body.start || body.end <= at) continue;
    const outer = () => scopeInStatement(statement, at, index + 1);
    return known.get(body) ?? remember(body, new Enclosure(source, body, outer));
  }
  if (statement.first.level.group) return scopeOfLevel(statement.first.level, at);
  const isIndented = source.language.has.indentation || source.language.family === "yaml";
  return isIndented ? scopeOfHead(source, headAround(source, statement)) : undefined;
}

function remember(key: Body | Level | Head, scope: Enclosure): Enclosure {
  known.set(key, scope);
  return scope;
}

/** Whether brackets follow `name!`, or `macro_rules! name`. */
function isMacroInput({ previous }: Token): boolean {
  const mark = previous?.kind === "word" ? previous.previous : previous;
  if (mark?.text !== "!" || mark.isSpaced || mark.previous?.kind !== "word") return false;
  return mark === previous || mark.previous.text === "macro_rules";
}

/** The scope that brackets are at an offset in them. */
export function scopeOfLevel(level: Level, at: number): Enclosure | undefined {
  const group = level.group;
  const start = level.start;
  const statement = group!.statement!;
  const outer = () => scopeInStatement(statement, at, 0);
  // The braces of a loop or a function are that loop or function, and nothing inside it.
  const own =
    statement.bodies.length > 0 ? statement.bodies.find((body) => body.group === group) : undefined;
  if ((own && own.start <= at) || group!.text[0] === "<") return outer();
  const scope = known.get(level);
  if (scope) return scope;

  let kind: ScopeKind = level.source.code[start - 1] === "{" ? "block" : "brackets";
  if (level.source.language.has.indentation) {
    kind = tokenIn(level, pastGap(level.source.code, start), true)?.statement!.block
      ? "loop"
      : "brackets";
  } else if (level.source.language.has.macros && isMacroInput(group!)) {
    kind = "macro";
  }
  const head = { start: statement.start, end: start - 1 };
  // In `for (a; b; c)`, the brackets are the loop from the first `;` on.
  const outline = { kind, name: undefined, head, end: own?.start ?? level.end };
  return remember(level, new Enclosure(level.source, outline, outer));
}

function scopeOfHead(source: Source, head: Head | undefined): Enclosure | undefined {
  if (!head) return undefined;
  const scope = known.get(head);
  if (scope) return scope;
  const { first, block } = tokenAt(source, head.start)?.statement ?? {};
  const outline = block ?? { kind: "block", name: first?.text, head: first ?? { ...head, end: 0 } };
  const outer = () => scopeOfHead(source, head.parent);
  const found = new Enclosure(source, { ...outline, end: head.start }, outer);
  found.opener = first?.statement;
  return remember(head, found);
}

const ATTRIBUTE_NAME = /@(?!interface\b)[\w$.:]+|#!?(?=\[)/y;

/** The attributes that a statement starts with. Its head follows them. */
function leadingAttributes(source: Source, from: number): Span[] {
  const code = source.code;
  const spans: Span[] = [];
  for (let start = pastGap(code, from); code[start] === "@" || code[start] === "#";) {
    if (code[start + 1] !== "[" && !isAt(ATTRIBUTE_NAME, code, start)) break;
    let end = code[start + 1] === "[" ? start + 1 : ATTRIBUTE_NAME.lastIndex;
    if (code[end] === "(" || code[end] === "[") end = Math.max(end, partnerOf(source, end)) + 1;
    spans.push({ start, end });
    start = pastGap(code, code[end] === " " ? end + 1 : end);
  }
  return spans;
}

function attributesOf(source: Source, head: Span): string[] {
  const first = source.code[head.start];
  if (first !== "@" && first !== "#" && !source.language.continuation) return [];
  const code = source.code;
  const attributes: string[] = [];
  const spans = leadingAttributes(source, head.start);
  for (let index = 0; index < spans.length; index++) {
    const span = spans[index]!;
    // Rust's `#![…]` belongs to what is around it.
    if (code[span.start + 1] !== "!") attributes.push(source.text.slice(span.start, span.end));
  }
  // Where a line end ends a statement, those on the lines above may have been read apart from it.
  if (!source.language.continuation) return attributes;
  for (let at = head.start; ;) {
    const end = beforeGap(code, at);
    const nameEnd = code[end - 1] === ")" ? partnerOf(source, end - 1) : end;
    const name = captureAt(/(?<=(@[\w$.:]+))/y, code, Math.max(0, nameEnd));
    if (!name) return attributes;
    at = nameEnd - name.length;
    attributes.unshift(source.text.slice(at, end));
  }
}

export function checkQuery(query: ScopeQuery): void {
  if (Array.isArray(query)) return query.forEach(checkQuery);
  const kind = typeof query === "string" ? query : query.kind;
  if (kind === undefined || SCOPE_KINDS.includes(kind)) return;
  throw new Error(`"${kind}" is no kind of scope. The kinds are: ${SCOPE_KINDS.join(", ")}.`);
}

/** A search for the nearest scope that is wanted, unless one to stop at is as near or nearer. */
export interface ScopeSearch {
  wanted: ScopeQuery;
  stopAt: ScopeQuery | undefined;
  /** What it found from each scope that it has passed, so that deep nesting is climbed once. */
  answers: WeakMap<Enclosure, Enclosure | null>;
}

export function searchFor(wanted: ScopeQuery, stopAt?: ScopeQuery): ScopeSearch {
  checkQuery([wanted, stopAt ?? []]);
  return { wanted, stopAt, answers: new WeakMap() };
}

/** No written code is nested as deeply, but text with unclosed brackets can be. */
const MAX_SCOPES = 200;

export function nearest(
  innermost: Enclosure | undefined,
  search: ScopeSearch,
  depth = 0,
): Enclosure | null {
  if (!innermost) return null;
  let answer = search.answers.get(innermost);
  if (answer !== undefined) return answer;
  if (search.stopAt && fits(innermost, search.stopAt)) return null;
  if (fits(innermost, search.wanted)) return innermost;
  answer = depth < MAX_SCOPES ? nearest(innermost.outer(), search, depth + 1) : null;
  search.answers.set(innermost, answer);
  return answer;
}

function fits(scope: Enclosure, query: ScopeQuery): boolean {
  if (typeof query === "string") return scope.kind === query;
  if (Array.isArray(query)) return fitsAny(scope, query);
  if (query.kind && scope.kind !== query.kind) return false;
  if (query.name && (scope.name === undefined || scope.name.search(query.name) < 0)) return false;
  if (query.head && scope.head.search(query.head) < 0) return false;
  const attribute = query.attribute;
  return !attribute || scope.attributes.some((text) => text.search(attribute) >= 0);
}

function fitsAny(scope: Enclosure, queries: ScopeQuery[]): boolean {
  for (let index = 0; index < queries.length; index++) {
    if (fits(scope, queries[index]!)) return true;
  }
  return false;
}
