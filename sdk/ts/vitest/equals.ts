// Deep equality with vitest's three meanings.
import { Asymmetric } from "./format";

/** `loose` is toEqual, `strict` is toStrictEqual, and `subset` is toMatchObject. */
export type Mode = "loose" | "strict" | "subset";

type Bag = Record<PropertyKey, unknown>;

export function equals(received: unknown, expected: unknown, mode: Mode, open: [object, object][] = []): boolean {
  if (expected instanceof Asymmetric) return expected.accepts(received);
  if (received instanceof Asymmetric) return received.accepts(expected);
  if (Object.is(received, expected)) return true;
  if (typeof received !== "object" || typeof expected !== "object" || !received || !expected) return false;
  if (open.some((pair) => pair[0] === received && pair[1] === expected)) return true;
  open.push([received, expected]);
  const same = sameObjects(received, expected, mode, (a, b) => equals(a, b, mode, open));
  open.pop();
  return same;
}

function sameObjects(
  received: object,
  expected: object,
  mode: Mode,
  same: (a: unknown, b: unknown) => boolean,
): boolean {
  const have = received as Bag;
  const want = expected as Bag;
  const tag = Object.prototype.toString.call(expected);
  if (mode === "subset" && tag === "[object Object]")
    return keysOf(want, true).every((key) => key in have && same(have[key], want[key]));
  if (tag !== Object.prototype.toString.call(received)) return false;
  if (mode === "strict" && received.constructor !== expected.constructor) return false;

  if (Array.isArray(expected)) {
    if (have["length"] !== expected.length) return false;
  } else if (tag !== "[object Object]") {
    if (expected instanceof RegExp) return String(received) === String(expected);
    if (expected instanceof Error && (have["name"] !== expected.name || have["message"] !== expected.message))
      return false;
    if (expected instanceof Set || expected instanceof Map)
      return sameMembers([...(received as Iterable<unknown>)], [...expected], same);
    if (expected instanceof ArrayBuffer) return same(new Uint8Array(received as ArrayBuffer), new Uint8Array(expected));
    if (typeof expected.valueOf() !== "object") return Object.is(received.valueOf(), expected.valueOf());
    if (Symbol.iterator in expected)
      return same([...(received as Iterable<unknown>)], [...(expected as Iterable<unknown>)]);
  }
  const wantKeys = keysOf(want, mode === "strict");
  return (
    keysOf(have, mode === "strict").length === wantKeys.length &&
    wantKeys.every((key) => Object.hasOwn(have, key) && same(have[key], want[key]))
  );
}

function keysOf(bag: Bag, withUndefined: boolean): PropertyKey[] {
  const keys = [...Object.keys(bag), ...Object.getOwnPropertySymbols(bag)];
  return withUndefined ? keys : keys.filter((key) => bag[key] !== undefined);
}

function sameMembers(have: unknown[], want: unknown[], same: (a: unknown, b: unknown) => boolean): boolean {
  if (have.length !== want.length) return false;
  return want.every((member) => {
    const at = have.findIndex((it) => same(it, member));
    return at !== -1 && have.splice(at, 1).length === 1;
  });
}
