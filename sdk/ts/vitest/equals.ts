// Deep equality with vitest's meanings, its oddities included: under `.not`, being stricter than
// vitest would pass an assertion that vitest fails.
import { Asymmetric, type Compare } from "./format";

/**
 * `loose` is toEqual, `strict` is toStrictEqual, and `subset` is toMatchObject. `keys` is
 * toContainEqual and toHaveProperty, which do not look into a Set or a Map.
 */
export type Equality = "loose" | "strict" | "subset" | "keys";

type Bag = Record<PropertyKey, unknown>;
type Collection = Iterable<unknown> & { size?: unknown };

interface Comparison {
  equality: Equality;
  /** Whether a key whose value is undefined differs from a missing one. */
  countsUndefined: boolean;
  /** The pairs of objects that are being compared further up, so that a cycle ends. */
  open: { received: unknown; expected: object }[];
}

export function equals(received: unknown, expected: unknown, equality: Equality): boolean {
  const countsUndefined = equality === "strict";
  return compare(received, expected, { equality, countsUndefined, open: [] });
}

export function isObject(value: unknown): value is Bag {
  return typeof value === "object" && value !== null;
}

function comparer(comparison: Comparison, countsUndefined: boolean): Compare {
  const inner = { equality: comparison.equality, countsUndefined, open: comparison.open };
  return (received, expected) => compare(received, expected, inner);
}

function compare(received: unknown, expected: unknown, comparison: Comparison): boolean {
  if (expected instanceof Asymmetric) {
    return expected.accepts(received, comparer(comparison, false));
  }
  if (received instanceof Asymmetric) {
    return received.accepts(expected, comparer(comparison, false));
  }
  if (Object.is(received, expected)) return true;
  if (!isObject(expected)) return false;

  const { open, equality } = comparison;
  for (const pair of open) {
    const isSameReceived = pair.received === received;
    const isSameExpected = pair.expected === expected;
    if (isSameReceived && isSameExpected) return true;
    if (equality !== "subset" && (isSameReceived || isSameExpected)) return false;
  }
  open.push({ received, expected });
  const areEqual = compareToObject(received, expected, comparison);
  open.pop();
  return areEqual;
}

function compareToObject(received: unknown, expected: Bag, comparison: Comparison): boolean {
  const { equality } = comparison;
  if (equality !== "keys" && isCollection(received) && isCollection(expected)) {
    return sameCollections(received, expected, comparer(comparison, false));
  }
  if (equality === "subset" && isPattern(expected)) {
    const same = comparer(comparison, false);
    return Object.keys(expected).every((key) => {
      if (!hasProperty(received, key)) return false;
      const value = (received as Bag)[key];
      // Where a cycle of `expected` closes, vitest asks for all keys.
      const closesCycle = comparison.open.some((pair) => pair.expected === expected[key]);
      return closesCycle ? equals(value, expected[key], "loose") : same(value, expected[key]);
    });
  }
  if (!isObject(received) || tagOf(received) !== tagOf(expected)) return false;

  const isStrict = equality === "strict";
  if (isStrict && received.constructor !== expected.constructor) return false;
  if (isStrict && received instanceof ArrayBuffer && expected instanceof ArrayBuffer) {
    return equals(new Uint8Array(received), new Uint8Array(expected), "loose");
  }
  if (expected instanceof RegExp) return String(received) === String(expected);
  if (holdsPrimitive(expected)) return Object.is(received.valueOf(), expected.valueOf());

  const isList = Array.isArray(expected);
  if (isList && received["length"] !== expected["length"]) return false;
  const countsUndefined = comparison.countsUndefined || (isStrict && isList);
  const same = comparer(comparison, countsUndefined);
  if (received instanceof Error && expected instanceof Error) {
    return sameErrors(received, expected, same);
  }
  const keys = keysOf(received, countsUndefined);
  if (keys.length !== keysOf(expected, countsUndefined).length) return false;
  for (const key of keys) {
    const isThere = countsUndefined ? Object.hasOwn(expected, key) : hasValue(expected, key);
    if (!isThere || !same(received[key], expected[key])) return false;
  }
  return true;
}

function tagOf(value: object): string {
  return Object.prototype.toString.call(value);
}

function holdsPrimitive(value: object): boolean {
  if (value instanceof Date || value instanceof Number) return true;
  return value instanceof String || value instanceof Boolean;
}

/** Whether toMatchObject asks only for the keys of `expected`. */
function isPattern(expected: object): boolean {
  return ![Array, Error, Date, Set, Map].some((type) => expected instanceof type);
}

/** An inherited property counts, unless every object has it. */
function hasProperty(value: unknown, key: string): boolean {
  if (!isObject(value) || value === Object.prototype) return false;
  return Object.hasOwn(value, key) || hasProperty(Object.getPrototypeOf(value), key);
}

function hasValue(bag: Bag, key: PropertyKey): boolean {
  return Object.hasOwn(bag, key) && bag[key] !== undefined;
}

function keysOf(bag: Bag, countsUndefined: boolean): PropertyKey[] {
  const keys: PropertyKey[] = Object.keys(bag).filter(
    (key) => countsUndefined || bag[key] !== undefined,
  );
  for (const symbol of Object.getOwnPropertySymbols(bag)) {
    if (Object.prototype.propertyIsEnumerable.call(bag, symbol)) keys.push(symbol);
  }
  return keys;
}

function sameErrors(received: Error, expected: Error, same: Compare): boolean {
  if (received.name !== expected.name || received.message !== expected.message) return false;
  if (expected.cause !== undefined && !same(received.cause, expected.cause)) return false;
  const areAggregates = received instanceof AggregateError && expected instanceof AggregateError;
  if (areAggregates && !same(received.errors, expected.errors)) return false;
  return same({ ...received }, { ...expected });
}

function isCollection(value: unknown): value is Collection {
  return isObject(value) && !Array.isArray(value) && Symbol.iterator in value;
}

function sameCollections(received: Collection, expected: Collection, same: Compare): boolean {
  if (received.constructor !== expected.constructor || received.size !== expected.size) {
    return false;
  }
  const have = [...received];
  const want = [...expected];
  if (received instanceof Set || received instanceof Map) {
    return have.every((member) => want.some((wanted) => same(member, wanted)));
  }
  return same(have, want) && same(Object.entries(received), Object.entries(expected));
}
