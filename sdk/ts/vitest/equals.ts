// Deep equality with vitest's three meanings.
import { Asymmetric } from "./format";

/** `loose` is toEqual, `strict` is toStrictEqual, and `subset` is toMatchObject. */
export type Equality = "loose" | "strict" | "subset";

type Bag = Record<PropertyKey, unknown>;
type Compare = (received: unknown, expected: unknown) => boolean;

/** `open` has the pairs of objects that are being compared further up, so that a cycle ends. */
export function equals(
  received: unknown,
  expected: unknown,
  equality: Equality,
  open: [received: object, expected: object][] = [],
): boolean {
  if (expected instanceof Asymmetric) return expected.accepts(received);
  if (received instanceof Asymmetric) return received.accepts(expected);
  if (Object.is(received, expected)) return true;
  if (typeof received !== "object" || received === null) return false;
  if (typeof expected !== "object" || expected === null) return false;
  if (open.some((pair) => pair[0] === received && pair[1] === expected)) return true;
  open.push([received, expected]);
  const same: Compare = (left, right) => equals(left, right, equality, open);
  const areEqual = sameObjects(received, expected, equality, same);
  open.pop();
  return areEqual;
}

function sameObjects(
  received: object,
  expected: object,
  equality: Equality,
  same: Compare,
): boolean {
  const have = received as Bag;
  const want = expected as Bag;
  const tag = Object.prototype.toString.call(expected);
  const isPlain = tag === "[object Object]";
  if (equality === "subset" && isPlain) {
    return keysOf(want, true).every((key) => key in have && same(have[key], want[key]));
  }
  if (tag !== Object.prototype.toString.call(received)) return false;
  const isStrict = equality === "strict";
  if (isStrict && received.constructor !== expected.constructor) return false;

  if (Array.isArray(expected)) {
    if (have["length"] !== expected.length) return false;
  } else if (!isPlain) {
    const areEqual = sameBuiltIns(received, expected, same);
    if (areEqual !== undefined) return areEqual;
  }
  const wantKeys = keysOf(want, isStrict);
  if (keysOf(have, isStrict).length !== wantKeys.length) return false;
  return wantKeys.every((key) => Object.hasOwn(have, key) && same(have[key], want[key]));
}

/** Compares what two objects of one built-in class hold. Undefined leaves it to their keys. */
function sameBuiltIns(received: object, expected: object, same: Compare): boolean | undefined {
  if (expected instanceof RegExp) return String(received) === String(expected);
  if (expected instanceof Error) {
    const { name, message } = received as Error;
    if (name !== expected.name || message !== expected.message) return false;
  }
  if (expected instanceof Set || expected instanceof Map) {
    return sameMembers([...(received as Iterable<unknown>)], [...expected], same);
  }
  if (expected instanceof ArrayBuffer) {
    return same(new Uint8Array(received as ArrayBuffer), new Uint8Array(expected));
  }
  // A date, or a primitive in its wrapper.
  if (typeof expected.valueOf() !== "object") {
    return Object.is(received.valueOf(), expected.valueOf());
  }
  if (Symbol.iterator in expected) {
    return same([...(received as Iterable<unknown>)], [...(expected as Iterable<unknown>)]);
  }
  return undefined;
}

function keysOf(bag: Bag, withUndefined: boolean): PropertyKey[] {
  const keys = [...Object.keys(bag), ...Object.getOwnPropertySymbols(bag)];
  return withUndefined ? keys : keys.filter((key) => bag[key] !== undefined);
}

/** Whether the lists have the same members in any order. It empties `have` on the way. */
function sameMembers(have: unknown[], want: unknown[], same: Compare): boolean {
  if (have.length !== want.length) return false;
  for (const wanted of want) {
    const index = have.findIndex((member) => same(member, wanted));
    if (index === -1) return false;
    have.splice(index, 1);
  }
  return true;
}
