// `expect`: turns a matcher's outcome into a failure that explains itself.
import { ASYMMETRIC_MATCHERS, type AsymmetricMatchers } from "./asymmetric";
import { equals } from "./equals";
import { forDiff, oneLine } from "./format";
import { CHECKS, type Matchers, type Outcome } from "./matchers";
import { namingMissing } from "./support";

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

/** How often `expect` was called, which shows the tests that assert nothing. */
export const tally: { expects: number } = { expects: 0 };

interface Subject {
  received: unknown;
  negated: boolean;
  message: string | undefined;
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

// All assertions share one prototype with the matchers, so `expect()` makes just one small object.
const members: PropertyDescriptorMap = {
  not: {
    get(this: { subject: Subject }): Assertion {
      return assertion({ ...this.subject, negated: !this.subject.negated });
    },
  },
};
for (const [name, check] of Object.entries(CHECKS)) {
  members[name] = {
    value(this: { subject: Subject }, ...values: unknown[]): void {
      const outcome = check(this.subject.received, ...values);
      const holds = typeof outcome === "object" ? outcome.holds : outcome;
      if (holds === this.subject.negated) throw errorFor(this.subject, name, values, outcome);
    },
  };
}
const prototype: object = Object.create(namingMissing("expect(…)", {}), members);

function assertion(subject: Subject): Assertion {
  return Object.create(prototype, { subject: { value: subject } }) as Assertion;
}

function start(received: unknown, message?: string): Assertion {
  tally.expects++;
  return assertion({ received, negated: false, message });
}

export const expect: Expect = Object.setPrototypeOf(
  Object.assign(start, ASYMMETRIC_MATCHERS),
  namingMissing("expect", Function.prototype),
);
