// Finds code by a pattern with holes, and knows the loops, functions and classes around it.
// It needs code.ts and the files named syntax-*.ts, which `wa add syntax` copies with it.
import { smallEdit, touchesWrittenLine } from "./syntax-edit.ts";
import { explain } from "./syntax-explain.ts";
import { checkPattern } from "./syntax-pattern.ts";
import { nearest, scopeAround, searchFor } from "./syntax-scopes.ts";
import type { Scope, ScopeKind, ScopeQuery } from "./syntax-scopes.ts";
import { search, sharedSource } from "./syntax-search.ts";
import type { Hit, Rule } from "./syntax-search.ts";
import type { Searchable } from "./syntax-source.ts";

export type { Match, Pattern, Scope, ScopeKind, ScopeQuery, Searchable };

export interface InsideOptions {
  /** Scopes past which the search does not go. */
  stopAt?: ScopeQuery;
}

export interface FollowOptions {
  /** Looks through the rest of the nearest such scope, or else of the file, and not only next. */
  within?: ScopeQuery;
}

/**
 * Reads code with holes: `$NAME` for one expression, and `$$$` or `$$$NAME` for any run.
 * Call it at the top level, so that a mistake in the pattern stops the detector from loading.
 */
export function pattern(text: string): Pattern {
  return new Pattern([{ text, code: checkPattern(text), conditions: [], scopes: [], sequels: [] }]);
}

/** Matches wherever one of the patterns does. */
export function anyOf(...patterns: (Pattern | string)[]): Pattern {
  return new Pattern(patterns.flatMap(Pattern.rulesOf));
}

/** Each method but `find` and `explain` returns a narrower pattern, and changes nothing. */
class Pattern {
  /** The alternatives. */
  readonly #rules: Rule[];

  constructor(rules: Rule[]) {
    this.#rules = rules;
  }

  static rulesOf(given: Pattern | string): Rule[] {
    return (typeof given === "string" ? pattern(given) : given).#rules;
  }

  /** Keeps the matches in which the hole `name` matches an expression, or holds a pattern. */
  where(name: string, test: RegExp | Pattern): Pattern {
    return this.#withCondition(name, test, true);
  }

  /** Keeps the matches that `where` would drop. */
  whereNot(name: string, test: RegExp | Pattern): Pattern {
    return this.#withCondition(name, test, false);
  }

  /** Keeps the matches that such a scope holds. */
  inside(wanted: ScopeQuery, { stopAt }: InsideOptions = {}): Pattern {
    const scope = { ...searchFor(wanted, stopAt), isWanted: true };
    return this.#with((rule) => ({ scopes: [...rule.scopes, scope] }));
  }

  /** Keeps the matches that no such scope holds. */
  notInside(unwanted: ScopeQuery): Pattern {
    return this.#with(({ scopes }) => {
      // One climb through the scopes looks for all that are unwanted.
      const earlier = scopes.find(({ isWanted }) => !isWanted);
      const all = earlier ? [earlier.wanted, unwanted].flat() : unwanted;
      const others = scopes.filter((scope) => scope !== earlier);
      return { scopes: [...others, { ...searchFor(all), isWanted: false }] };
    });
  }

  /** Keeps the matches after which `next` matches. A hole that both have must repeat its text. */
  followedBy(next: Pattern | string, options: FollowOptions = {}): Pattern {
    return this.#withSequel(next, options, true);
  }

  /** Keeps the matches that `followedBy` would drop. */
  notFollowedBy(next: Pattern | string, options: FollowOptions = {}): Pattern {
    return this.#withSequel(next, options, false);
  }

  /** Gives a match for each piece of code that the hole `name` can stand for, and points there. */
  pointAt(name: string): Pattern {
    for (const { text } of this.#rules) checkName(text, name);
    return this.#with(() => ({ pointAt: name }));
  }

  /** The matches that touch a written line, or all of them with `everywhere` or on a read. */
  *find(event: Searchable, { everywhere = false } = {}): Generator<Match, void> {
    const { text } = event;
    const written = everywhere ? undefined : event.written;
    if (written?.length === 0) return;
    const searches = this.#rules.map((rule) => {
      const edit = written && smallEdit(written, text);
      return search(rule, () => sharedSource(event), { text, ext: event.file.ext }, { edit });
    });
    for (const hit of searches.length === 1 ? searches[0]! : merged(searches)) {
      const match = new Match(hit);
      if (!written || touchesWrittenLine(match, written)) yield match;
    }
  }

  /** One sentence on the match that a line has, or on what comes nearest to one. */
  explain(event: Searchable, line: number): string {
    const all = this.#rules.map((rule) => explain(rule, sharedSource(event), line));
    return all.sort((one, other) => other.nearness - one.nearness)[0]?.sentence ?? "";
  }

  #with(change: (rule: Rule) => Partial<Rule>): Pattern {
    return new Pattern(this.#rules.map((rule) => ({ ...rule, ...change(rule) })));
  }

  #withCondition(name: string, given: RegExp | Pattern, isWanted: boolean): Pattern {
    for (const { text } of this.#rules) checkName(text, name);
    const test = given instanceof RegExp ? given : Pattern.rulesOf(given);
    return this.#with((rule) => ({ conditions: [...rule.conditions, { name, test, isWanted }] }));
  }

  #withSequel(next: Pattern | string, { within }: FollowOptions, isWanted: boolean): Pattern {
    const sequel = { rules: Pattern.rulesOf(next), within: within && searchFor(within), isWanted };
    return this.#with((rule) => ({ sequels: [...rule.sequels, sequel] }));
  }
}

function checkName(text: string, name: string): void {
  const holes: string[] = text.match(/\$[A-Z_][A-Z\d_]*/g) ?? [];
  if (holes.includes(`$${name}`)) return;
  const names = [...new Set(holes)].map((hole) => `"${hole.slice(1)}"`).join(", ");
  const advice = names ? `Its holes are: ${names}.` : "Give one a name, such as $NAME.";
  throw new Error(`The pattern \`${text}\` has no hole named "${name}". ${advice}`);
}

/** The hits of several searches in the order of the file. Code that two find is given once. */
function* merged(searches: Generator<Hit, void>[]): Generator<Hit, void> {
  const heads = searches.map((one) => one.next().value);
  const given = new Set<string>();
  for (;;) {
    const anchors = heads.map((hit) => hit?.anchor ?? Infinity);
    const index = anchors.indexOf(Math.min(...anchors));
    const hit = heads[index];
    if (!hit) return;
    const place = `${hit.start}-${hit.end}`;
    if (!given.has(place)) yield hit;
    given.add(place);
    heads[index] = searches[index]!.next().value;
  }
}

const LONGEST_QUOTE = 300;

/** A place where a pattern matches. It can be yielded as a finding. */
class Match {
  readonly line: number;
  readonly endLine: number;
  /** As much of the first line of `text` as a finding may quote. */
  readonly match: string | undefined;
  readonly text: string;
  readonly #hit: Hit;

  constructor(hit: Hit) {
    const { source, start, end } = hit;
    this.#hit = hit;
    this.text = source.text.slice(start, end);
    const lineEnd = this.text.indexOf("\n");
    this.line = source.lineOf(start);
    this.endLine = lineEnd < 0 ? this.line : source.lineOf(end - 1);
    const quoted = this.text.slice(0, Math.min(lineEnd >>> 0, LONGEST_QUOTE));
    // The cut may have split an emoji, and a hole may stand for nothing.
    this.match = quoted.replace(/[\uD800-\uDBFF]$/, "").trim() || undefined;
  }

  /** The text that `$NAME` or `$$$NAME` stands for. */
  capture(name: string): string {
    const capture = this.#hit.captures.find((other) => other.name === name);
    if (!capture) throw new Error(`The pattern has no hole named "${name}".`);
    return this.#hit.source.text.slice(capture.start, capture.end);
  }

  /** Everything that holds the match, from the inside out. */
  scopes(): Scope[] {
    const { source, anchor } = this.#hit;
    const scopes: Scope[] = [];
    for (let scope = scopeAround(source, anchor); scope; scope = scope.outer()) {
      scopes.push(plain(scope));
    }
    return scopes;
  }

  /** The nearest such scope that holds the match. */
  inside(wanted: ScopeQuery, { stopAt }: InsideOptions = {}): Scope | undefined {
    const { source, anchor } = this.#hit;
    const scope = nearest(scopeAround(source, anchor), searchFor(wanted, stopAt));
    return scope ? plain(scope) : undefined;
  }
}

function plain({ kind, name, head, attributes }: Scope): Scope {
  return { kind, name, head, attributes };
}
