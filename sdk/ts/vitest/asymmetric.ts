// `expect.any` and the like: values that stand for many others in a comparison.
import { equals } from "./equals";
import { Asymmetric, oneLine } from "./format";
import { unportable } from "./support";

/** These are unportable: the registry lacks them. */
export interface AsymmetricMatchers {
  any(type: unknown): unknown;
  anything(): unknown;
  objectContaining(part: object): unknown;
  arrayContaining(items: readonly unknown[]): unknown;
  stringContaining(text: string): unknown;
}

export const ASYMMETRIC_MATCHERS: AsymmetricMatchers = {
  any(type: new () => unknown) {
    return asymmetric("any", type.name, (value) => isOfType(value, type));
  },
  anything() {
    return asymmetric("anything", "", (value) => value !== null && value !== undefined);
  },
  objectContaining(part) {
    return asymmetric("objectContaining", oneLine(part), (value) => hasEntries(value, part));
  },
  arrayContaining(items) {
    return asymmetric("arrayContaining", oneLine(items), (value) => hasItems(value, items));
  },
  stringContaining(text) {
    const accepts = (value: unknown): boolean => typeof value === "string" && value.includes(text);
    return asymmetric("stringContaining", oneLine(text), accepts);
  },
};

function asymmetric(name: string, shown: string, accepts: (value: unknown) => boolean): Asymmetric {
  unportable("partial-match", `expect.${name}`);
  return new Asymmetric(`expect.${name}(${shown})`, accepts);
}

function isOfType(value: unknown, type: new () => unknown): boolean {
  if (type === (Object as unknown)) return typeof value === "object";
  return value !== null && value !== undefined && Object(value) instanceof type;
}

function hasEntries(value: unknown, part: object): boolean {
  for (const [key, wanted] of Object.entries(part)) {
    if (!(key in Object(value))) return false;
    if (!equals((value as Record<string, unknown>)[key], wanted, "loose")) return false;
  }
  return true;
}

function hasItems(value: unknown, items: readonly unknown[]): boolean {
  const list: unknown[] = Array.isArray(value) ? value : [];
  return items.every((wanted) => list.some((item) => equals(item, wanted, "loose")));
}
