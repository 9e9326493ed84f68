// The titles of `each`, filled in as vitest does.
import { oneLine } from "./format";

const LONGEST = 40;

/** A value as vitest shows it in a title: in single quotes, and cut short. */
function display(value: unknown): string {
  if (typeof value === "string") {
    const cut = value.length > LONGEST - 2 ? `${value.slice(0, LONGEST - 3)}…` : value;
    const escaped = JSON.stringify(cut).slice(1, -1);
    return `'${escaped.replaceAll('\\"', '"').replaceAll("'", "\\'")}'`;
  }
  if (Array.isArray(value)) {
    return value.length === 0 ? "[]" : `[ ${value.map(display).join(", ")} ]`;
  }
  if (typeof value !== "object" || value?.constructor !== Object) return oneLine(value);
  const members: string[] = [];
  for (const [key, member] of Object.entries(value)) {
    const isNested = typeof member === "object" && member !== null;
    members.push(`${key}: ${isNested ? oneLine(member) : display(member)}`);
  }
  return members.length === 0 ? "{}" : `{ ${members.join(", ")} }`;
}

/** A value as the placeholder `%letter` shows it. */
function formatted(letter: string, value: unknown): string {
  switch (letter) {
    case "j":
      return String(JSON.stringify(value));
    case "s": {
      const isPlain = typeof value === "object" && value?.toString === Object.prototype.toString;
      return isPlain ? display(value) : String(value);
    }
    case "i":
      return String(Number.parseInt(String(value), 10));
    case "d":
    case "f":
      return typeof value === "bigint" ? `${value}n` : String(Number(value));
    default:
      return display(value);
  }
}

/** What `$path` stands for: a key of the row, or an index. Undefined when it can be neither. */
function atPath(path: string, items: readonly unknown[]): string | undefined {
  const [first] = items;
  const hasKeys = typeof first === "object" && first !== null && !Array.isArray(first);
  const isIndex = /^\d+$/.test(path);
  if (!hasKeys && !isIndex) return undefined;
  let found: unknown = hasKeys ? first : undefined;
  for (const key of path.split(".")) found = (found as Record<string, unknown> | undefined)?.[key];
  if (found === undefined && isIndex) found = items[Number(path)];
  return display(found);
}

const PLACEHOLDER = /%([sdifjoO#$%])|\$([$\w.]+)/g;

/** The title of the row at `index`, whose values are `items`. */
export function titleFor(template: string, items: readonly unknown[], index: number): string {
  let nextItem = 0;
  return template.replace(PLACEHOLDER, (whole: string, letter?: string, path: string = "") => {
    if (letter === "%") return "%";
    if (letter === "#") return String(index);
    if (letter === "$") return String(index + 1);
    if (letter) return formatted(letter, items[nextItem++]);
    return atPath(path, items) ?? whole;
  });
}
