// What each matcher decides.
import { equals } from "./equals";
import { oneLine } from "./format";
import { registryAgreesOnThrown } from "./registry";
import { need, unportable } from "./support";

export interface Matchers {
  toEqual(expected: unknown): void;
  toStrictEqual(expected: unknown): void;
  toBe(expected: unknown): void;
  toHaveLength(length: number): void;
  toContain(item: unknown): void;
  toContainEqual(item: unknown): void;
  toMatchObject(expected: object): void;
  toBeTruthy(): void;
  toBeFalsy(): void;
  toBeNull(): void;
  toBeUndefined(): void;
  toBeDefined(): void;
  /** Only a text, or nothing, is portable. */
  toThrow(expected?: string | RegExp | Error | (new (...values: never[]) => unknown)): void;
  /** Unportable: the registry lacks it. */
  toMatch(expected: string | RegExp): void;
  /** Unportable: the registry lacks it. */
  toBeGreaterThan(bound: number | bigint): void;
  /** Unportable: the registry lacks it. */
  toBeGreaterThanOrEqual(bound: number | bigint): void;
  /** Unportable: the registry lacks it. */
  toBeLessThan(bound: number | bigint): void;
  /** Unportable: the registry lacks it. */
  toBeLessThanOrEqual(bound: number | bigint): void;
  /** Unportable: the registry lacks it. */
  toHaveProperty(path: string | readonly (string | number)[], value?: unknown): void;
}

/** Whether the claim holds. A matcher that calls the received function also says what it saw. */
export type Outcome = boolean | { holds: boolean; saw: string; differsInRegistry?: boolean };
type Check = (received: unknown, ...values: unknown[]) => Outcome;

function itemsOf(received: unknown, matcher: string): unknown[] {
  need(Symbol.iterator in Object(received), matcher, "a list or a string", received);
  return Array.from(received as Iterable<unknown>);
}

function textMatches(text: string, expected: string | RegExp): boolean {
  return typeof expected === "string" ? text.includes(expected) : text.search(expected) !== -1;
}

function comparison(name: string, holds: (received: number, bound: number) => boolean): Check {
  return (received, bound) => {
    unportable("comparison", name);
    for (const value of [received, bound]) {
      need(typeof value === "number" || typeof value === "bigint", name, "a number", value);
    }
    return holds(received as number, bound as number);
  };
}

function toThrow(received: unknown, expected?: unknown): Outcome {
  need(
    typeof received === "function",
    "toThrow",
    "a function, as in expect(() => detect(event))",
    received,
  );
  need(expected !== null, "toThrow", "a text, or nothing", expected);
  if (expected !== undefined && typeof expected !== "string") {
    unportable("other", "toThrow with anything but a text");
  }
  try {
    (received as () => unknown)();
  } catch (thrown) {
    const holds = isExpectedError(thrown, expected);
    return {
      holds,
      saw: `it threw ${oneLine(messageOf(thrown) ?? thrown)}`,
      differsInRegistry:
        typeof expected === "string" && !registryAgreesOnThrown(thrown, expected, holds),
    };
  }
  return { holds: false, saw: "it did not throw" };
}

function messageOf(thrown: unknown): unknown {
  return typeof thrown === "string" ? thrown : (thrown as Partial<Error> | null)?.message;
}

function isExpectedError(thrown: unknown, expected: unknown): boolean {
  if (expected === undefined) return true;
  if (typeof expected === "string" || expected instanceof RegExp) {
    const message = messageOf(thrown);
    if (message === undefined) return false;
    need(typeof message === "string", "toThrow", "an error whose message is a text", message);
    return expected === "" ? message === "" : textMatches(message as string, expected);
  }
  if (typeof expected === "function") return thrown instanceof expected;
  return equals(thrown, expected, "loose");
}

/** The keys of a path such as "a[0].b". A key that the object itself has is never split. */
function keysOfPath(object: object, path: unknown): unknown[] {
  if (Array.isArray(path)) return path;
  if (Object.hasOwn(object, String(path))) return [path];
  const dotted = String(path).replace(/\[(\d+)\]/g, ".$1");
  return dotted.split(".").filter((key) => key !== "");
}

function toHaveProperty(received: unknown, path: unknown, ...value: unknown[]): Outcome {
  unportable("partial-match", "toHaveProperty");
  need(received !== null && received !== undefined, "toHaveProperty", "an object", received);
  let found = received;
  for (const key of keysOfPath(received as object, path) as string[]) {
    if (found === null || found === undefined || !(key in Object(found))) return false;
    found = (found as Record<string, unknown>)[key];
  }
  return value.length === 0 || equals(value[0], found, "keys");
}

export const CHECKS: Record<keyof Matchers, Check> = {
  toEqual: (received, expected) => equals(received, expected, "loose"),
  toStrictEqual: (received, expected) => equals(received, expected, "strict"),
  toBe: (received, expected) => Object.is(received, expected),
  toHaveLength(received, wanted) {
    const sized = received as { length?: unknown; size?: unknown } | null | undefined;
    const isCollection = received instanceof Set || received instanceof Map;
    const length = isCollection ? sized?.size : sized?.length;
    need(typeof length === "number", "toHaveLength", "something with a length", received);
    // vitest takes "1" for 1.
    return wanted !== null && length === Number(wanted);
  },
  toContain(received, item) {
    if (typeof received === "string") return received.includes(`${item}`);
    // Unlike `includes`, vitest never finds NaN.
    return itemsOf(received, "toContain").some((member) => member === item);
  },
  toContainEqual: (received, item) =>
    itemsOf(received, "toContainEqual").some((member) => equals(member, item, "keys")),
  toMatchObject(received, expected) {
    for (const value of [received, expected]) {
      need(typeof value === "object" && value !== null, "toMatchObject", "an object", value);
    }
    return equals(received, expected, "subset");
  },
  toBeTruthy: (received) => Boolean(received),
  toBeFalsy: (received) => !received,
  toBeNull: (received) => received === null,
  toBeUndefined: (received) => received === undefined,
  toBeDefined: (received) => received !== undefined,
  toThrow,
  toMatch(received, expected) {
    unportable("to-match", "toMatch");
    need(typeof received === "string", "toMatch", "a string", received);
    need(
      typeof expected === "string" || expected instanceof RegExp,
      "toMatch",
      "a text or a pattern to look for",
      expected,
    );
    return textMatches(received as string, expected as string | RegExp);
  },
  toBeGreaterThan: comparison("toBeGreaterThan", (a, b) => a > b),
  toBeGreaterThanOrEqual: comparison("toBeGreaterThanOrEqual", (a, b) => a >= b),
  toBeLessThan: comparison("toBeLessThan", (a, b) => a < b),
  toBeLessThanOrEqual: comparison("toBeLessThanOrEqual", (a, b) => a <= b),
  toHaveProperty,
};
