// `expect`: turns a matcher's outcome into a failure that explains itself.
import { equals } from "./equals";
import { Asymmetric, forDiff, oneLine } from "./format";
import { CHECKS, type Matchers, type Outcome } from "./matchers";
import { namingMissing, unportable } from "./support";

export interface Assertion extends Matchers {
  not: Matchers;
}

/** The members are unportable: the registry lacks them. */
export interface Expect {
  (received: unknown, message?: string): Assertion;
  any(type: unknown): unknown;
  anything(): unknown;
  objectContaining(part: object): unknown;
  arrayContaining(items: readonly unknown[]): unknown;
  stringContaining(text: string): unknown;
}

export class AssertionError extends Error {
  override name = "AssertionError";
  diff: [expected: string, received: string] | undefined;
}

export const tally: { expects: number } = { expects: 0 };

interface Subject {
  received: unknown;
  negated: boolean;
  message: string | undefined;
}

const DIFFED = ["toEqual", "toStrictEqual", "toBe", "toMatchObject"];

function brief(value: unknown): string {
  const text = oneLine(value);
  return text.length > 120 ? `${text.slice(0, 120)}…` : text;
}

function failure({ received, negated, message }: Subject, name: string, values: unknown[], outcome: Outcome): Error {
  const verb = name === "toStrictEqual" ? "to strictly equal" : name.replace(/[A-Z]/g, (it) => ` ${it.toLowerCase()}`);
  const claim = [...(negated ? ["not"] : []), verb, ...values.map(brief)].join(" ");
  let text =
    typeof outcome === "object"
      ? `expected the function ${claim}, and ${outcome.saw}`
      : `expected ${brief(received)} ${claim}`;
  if (name === "toBe" && !negated && equals(received, values[0], "strict"))
    text += ". They are equal, but two objects: use toEqual";
  const error = new AssertionError(message ? `${message}: ${text}` : text);
  if (!negated && DIFFED.includes(name)) error.diff = [forDiff(values[0]), forDiff(received)];
  return error;
}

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
      if (holds === this.subject.negated) throw failure(this.subject, name, values, outcome);
    },
  };
}
const prototype: object = Object.create(namingMissing("expect(…)", {}), members);

function assertion(subject: Subject): Assertion {
  return Object.create(prototype, { subject: { value: subject } }) as Assertion;
}

function asymmetric(name: string, shown: string, accepts: (value: unknown) => boolean): Asymmetric {
  unportable(`expect.${name}`);
  return new Asymmetric(`expect.${name}(${shown})`, accepts);
}

function isOfType(value: unknown, type: new () => unknown): boolean {
  return type === (Object as unknown)
    ? typeof value === "object"
    : value !== null && value !== undefined && Object(value) instanceof type;
}

const kin: Pick<Expect, keyof Expect> = {
  any: (type: new () => unknown) => asymmetric("any", type.name, (value) => isOfType(value, type)),
  anything: () => asymmetric("anything", "", (value) => value !== null && value !== undefined),
  objectContaining: (part) =>
    asymmetric("objectContaining", oneLine(part), (value) =>
      Object.entries(part).every(
        ([key, it]) => key in Object(value) && equals((value as Record<string, unknown>)[key], it, "loose"),
      ),
    ),
  arrayContaining: (items) =>
    asymmetric("arrayContaining", oneLine(items), (value) =>
      items.every((item) => Array.isArray(value) && value.some((it) => equals(it, item, "loose"))),
    ),
  stringContaining: (text) =>
    asymmetric("stringContaining", oneLine(text), (value) => typeof value === "string" && value.includes(text)),
};

function start(received: unknown, message?: string): Assertion {
  tally.expects++;
  return assertion({ received, negated: false, message });
}

export const expect: Expect = Object.setPrototypeOf(
  Object.assign(start, kin),
  namingMissing("expect", Function.prototype),
);
