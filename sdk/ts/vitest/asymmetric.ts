// `expect.any` and the like: values that stand for many others in a comparison.
import { Asymmetric, oneLine, type Accepts, type Compare } from "./format";
import { need, unportable } from "./support";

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
    need(typeof part === "object", "expect.objectContaining", "an object", part);
    const accepts: Accepts = (value, same) => hasEntries(value, part, same);
    return asymmetric("objectContaining", oneLine(part), accepts);
  },
  arrayContaining(items) {
    need(Array.isArray(items), "expect.arrayContaining", "a list", items);
    const accepts: Accepts = (value, same) => hasItems(value, items, same);
    return asymmetric("arrayContaining", oneLine(items), accepts);
  },
  stringContaining(text) {
    need(typeof text === "string", "expect.stringContaining", "a text", text);
    const accepts: Accepts = (value) =>
      (typeof value === "string" || value instanceof String) && value.includes(text);
    return asymmetric("stringContaining", oneLine(text), accepts);
  },
};

function asymmetric(name: string, shown: string, accepts: Accepts): Asymmetric {
  unportable("partial-match", `expect.${name}`);
  return new Asymmetric(`expect.${name}(${shown})`, accepts);
}

function isOfType(value: unknown, type: new () => unknown): boolean {
  if (type === (Object as unknown)) return typeof value === "object";
  return value !== null && value !== undefined && Object(value) instanceof type;
}

function hasEntries(value: unknown, part: object, same: Compare): boolean {
  for (const [key, wanted] of Object.entries(part)) {
    if (!value || !(key in Object(value))) return false;
    if (!same(wanted, (value as Record<string, unknown>)[key])) return false;
  }
  return true;
}

function hasItems(value: unknown, items: readonly unknown[], same: Compare): boolean {
  const list: unknown[] = Array.isArray(value) ? value : [];
  return items.every((wanted) => list.some((item) => same(wanted, item)));
}
