// How the registry's simpler matchers decide, and how it names a row of `each`. A test that passes
// in wa and would fail there is unportable.
import { sharedWordsOf, warn } from "../testing/mistakes";
import { equals, isObject } from "./equals";
import { Asymmetric, oneLine } from "./format";

type Decide = (received: unknown, expected: unknown) => boolean;

function definedKeys(bag: Record<string, unknown>): string[] {
  return Object.keys(bag).filter((key) => bag[key] !== undefined);
}

function areEqual(received: unknown, expected: unknown): boolean {
  if (received === expected) return true;
  // `expect.any` and the like have a warning of their own.
  if (expected instanceof Asymmetric) return equals(received, expected, "loose");
  if (!isObject(received) || !isObject(expected)) return false;
  const keys = definedKeys(expected);
  if (keys.length !== definedKeys(received).length) return false;
  return keys.every(
    (key) => Object.hasOwn(received, key) && areEqual(received[key], expected[key]),
  );
}

function matches(received: unknown, expected: unknown): boolean {
  if (!isObject(expected) || expected instanceof Asymmetric) return areEqual(received, expected);
  if (!isObject(received)) return false;
  if (Array.isArray(expected) && received["length"] !== expected.length) return false;
  return Object.keys(expected).every((key) => matches(received[key], expected[key]));
}

function contains(received: unknown, item: unknown): boolean {
  if (typeof received === "string") return typeof item === "string" && received.includes(item);
  return Array.isArray(received) && received.includes(item);
}

/** The matchers that can decide otherwise there, apart from toThrow. */
const MATCHERS: Record<string, Decide | undefined> = {
  toEqual: areEqual,
  toStrictEqual: areEqual,
  toMatchObject: matches,
  toContain: contains,
  toContainEqual: (received, item) =>
    Array.isArray(received) && received.some((member) => areEqual(member, item)),
  toHaveLength: (received, length) => (received as { length?: unknown }).length === length,
};

/** Whether the registry's `matcher` also comes to `holds`. */
export function registryAgrees(
  matcher: string,
  received: unknown,
  expected: unknown,
  holds: boolean,
): boolean {
  const decide = MATCHERS[matcher];
  try {
    return decide === undefined || decide(received, expected) === holds;
  } catch {
    // A value that holds itself overflows the stack, there as here.
    return false;
  }
}

/** Whether the registry's `toThrow(text)` also comes to `holds`. */
export function registryAgreesOnThrown(thrown: unknown, text: string, holds: boolean): boolean {
  const shared = sharedWordsOf(thrown);
  if (shared && holds) return shared.some((words) => words.includes(text));
  try {
    return String(thrown instanceof Error ? thrown.message : thrown).includes(text) === holds;
  } catch {
    return false;
  }
}

export function registryRowName(title: string, row: unknown): string {
  const shown = typeof row === "string" ? row : asJson(row);
  if (shown === undefined) {
    warn("row-without-json", `the registry names a test by its row as JSON: ${oneLine(row)}`);
  }
  return title.includes("%s") ? title.replace("%s", () => `${shown}`) : `${title} (${shown})`;
}

function asJson(row: unknown): string | undefined {
  try {
    return JSON.stringify(row);
  } catch {
    return undefined;
  }
}
