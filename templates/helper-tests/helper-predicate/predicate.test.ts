import { expect, test } from "vitest";
import { all, any, definePredicate, holds, not, type Predicate, type Verdict } from "./predicate.ts";

const answers = (verdict: Verdict) => definePredicate<null, null>(() => verdict);
const throws = definePredicate<null, null>(() => {
  throw new Error("unreadable");
});

test("definePredicate returns its handler", () => {
  const handler = () => true;
  expect(definePredicate(handler)).toBe(handler);
});

test.each([
  { name: "true", predicate: answers(true), block: true, allow: true },
  { name: "false", predicate: answers(false), block: false, allow: false },
  { name: "unknown", predicate: answers("unknown"), block: true, allow: false },
  { name: "a throw", predicate: throws, block: true, allow: false },
])("holds settles $name", ({ predicate, block, allow }) => {
  expect(holds(predicate, null, null)).toBe(block);
  expect(holds(predicate, null, null, {})).toBe(block);
  expect(holds(predicate, null, null, { onUnknown: "block" })).toBe(block);
  expect(holds(predicate, null, null, { onUnknown: "allow" })).toBe(allow);
});

test("a promise is a type error, and unknown when it runs", () => {
  // @ts-expect-error Detectors are synchronous.
  const promises = definePredicate<null, null>(() => Promise.resolve(true));
  expect(holds(promises, null, null, { onUnknown: "allow" })).toBe(false);
  expect(not(promises)(null, null)).toBe("unknown");
});

test("not swaps true and false, and keeps unknown", () => {
  const predicates = [answers(true), answers(false), answers("unknown"), throws];
  expect(predicates.map((predicate) => not(predicate)(null, null))).toEqual([false, true, "unknown", "unknown"]);
});

const PAIRS: { left: Verdict; right: Verdict; both: Verdict; either: Verdict }[] = [
  { left: true, right: true, both: true, either: true },
  { left: true, right: false, both: false, either: true },
  { left: true, right: "unknown", both: "unknown", either: true },
  { left: false, right: true, both: false, either: true },
  { left: false, right: false, both: false, either: false },
  { left: false, right: "unknown", both: false, either: "unknown" },
  { left: "unknown", right: true, both: "unknown", either: true },
  { left: "unknown", right: false, both: false, either: "unknown" },
  { left: "unknown", right: "unknown", both: "unknown", either: "unknown" },
];

test.each(PAIRS)("all and any of $left and $right", ({ left, right, both, either }) => {
  expect(all(answers(left), answers(right))(null, null)).toBe(both);
  expect(any(answers(left), answers(right))(null, null)).toBe(either);
});

test("all of none is true, and any of none is false", () => {
  expect([all()(null, null), any()(null, null)]).toEqual([true, false]);
});

test("a throw does not hide a later answer that decides", () => {
  expect(all(throws, answers(false))(null, null)).toBe(false);
  expect(any(throws, answers(true))(null, null)).toBe(true);
  expect(all(throws, answers(true))(null, null)).toBe("unknown");
});

test("all and any stop at the answer that decides", () => {
  const asked: string[] = [];
  const noting = (name: string, verdict: Verdict): Predicate<null, null> => () => {
    asked.push(name);
    return verdict;
  };
  all(noting("a", true), noting("b", false), noting("c", true))(null, null);
  any(noting("d", false), noting("e", true), noting("f", true))(null, null);
  expect(asked).toEqual(["a", "b", "d", "e"]);
});

test("the arguments and the context reach the handler through every layer", () => {
  const isLonger = definePredicate<number, { text: string }>((length, { text }) => text.length > length);
  const layered = not(not(all(any(isLonger))));
  expect([2, 3].map((length) => holds(layered, length, { text: "abc" }))).toEqual([true, false]);
});
