// `expect`: turns a matcher's outcome into a failure that explains itself.
import { raised, warn } from "../testing/mistakes";
import { ASYMMETRIC_MATCHERS, type AsymmetricMatchers } from "./asymmetric";
import { equals } from "./equals";
import { forDiff, oneLine } from "./format";
import { CHECKS, type Matchers, type Outcome } from "./matchers";
import { registryAgrees } from "./registry";
import { namingMissing, unportable } from "./support";

export interface Assertion extends Matchers {
  not: Matchers;
}

export interface Expect extends AsymmetricMatchers {
  (received: unknown, message?: string): Assertion;
}

export interface Diff {
  expected: string;
  received: string;
}

export class AssertionError extends Error {
  override name = "AssertionError";
  diff: Diff | undefined;
}

/** Counts that show the tests, and the calls of `expect`, that assert nothing. */
export const tally: { matchers: number; withoutMatcher: number } = {
  matchers: 0,
  withoutMatcher: 0,
};

interface Subject {
  received: unknown;
  negated: boolean;
  message: string | undefined;
  /** Shared by all that comes of one call of `expect`. */
  progress: { hasMatcher: boolean };
}

const MATCHERS_WITH_DIFF = ["toEqual", "toStrictEqual", "toBe", "toMatchObject"];
const LONGEST_VALUE = 120;

function brief(value: unknown): string {
  const text = oneLine(value);
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}

/** What the matcher claims, in words: "not to have length 2". */
function claimOf(matcher: string, values: unknown[], negated: boolean): string {
  let verb = matcher.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  if (matcher === "toStrictEqual") verb = "to strictly equal";
  const claim = [verb, ...values.map(brief)].join(" ");
  return negated ? `not ${claim}` : claim;
}

function errorFor(subject: Subject, matcher: string, values: unknown[], outcome: Outcome): Error {
  const { received, negated, message } = subject;
  const claim = claimOf(matcher, values, negated);
  let text =
    typeof outcome === "object"
      ? `expected the function ${claim}, and ${outcome.saw}`
      : `expected ${brief(received)} ${claim}`;
  if (matcher === "toBe" && !negated && equals(received, values[0], "strict")) {
    text += ". They are equal, but two objects: use toEqual";
  }
  const error = new AssertionError(message ? `${message}: ${text}` : text);
  if (!negated && MATCHERS_WITH_DIFF.includes(matcher)) {
    error.diff = { expected: forDiff(values[0]), received: forDiff(received) };
  }
  return error;
}

function runMatcher(subject: Subject, matcher: keyof Matchers, values: unknown[]): void {
  const { received, negated, progress } = subject;
  tally.matchers++;
  if (!progress.hasMatcher) tally.withoutMatcher--;
  progress.hasMatcher = true;

  const outcome = CHECKS[matcher](received, ...values);
  const holds = typeof outcome === "object" ? outcome.holds : outcome;
  if (holds === negated) throw raised(errorFor(subject, matcher, values, outcome));
  if (typeof outcome === "object") {
    if (!outcome.differsInRegistry) return;
    warn("other-words", `the registry would fail this toThrow: here ${outcome.saw}`);
  } else if (!registryAgrees(matcher, received, values[0], holds)) {
    const claim = `${brief(received)} ${claimOf(matcher, values, negated)}`;
    warn("simpler-matcher", `the registry's simpler ${matcher} would not expect ${claim}`);
  }
}

// All assertions share one prototype with the matchers, so `expect()` makes just one small object.
const members: PropertyDescriptorMap = {
  not: {
    get(this: { subject: Subject }): Assertion {
      // In vitest a second `.not` does not undo the first.
      if (this.subject.negated) unportable("other", ".not.not");
      return assertion({ ...this.subject, negated: true });
    },
  },
};
for (const name of Object.keys(CHECKS) as (keyof Matchers)[]) {
  members[name] = {
    value(this: { subject: Subject }, ...values: unknown[]): void {
      runMatcher(this.subject, name, values);
    },
  };
}
const prototype: object = Object.create(namingMissing("expect(…)", {}), members);

function assertion(subject: Subject): Assertion {
  return Object.create(prototype, { subject: { value: subject } }) as Assertion;
}

function start(received: unknown, message?: string): Assertion {
  tally.withoutMatcher++;
  return assertion({ received, negated: false, message, progress: { hasMatcher: false } });
}

export const expect: Expect = Object.setPrototypeOf(
  Object.assign(start, ASYMMETRIC_MATCHERS),
  namingMissing("expect", Function.prototype),
);
