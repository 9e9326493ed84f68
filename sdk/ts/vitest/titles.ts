// The titles of `each`, filled in as vitest does.
import { oneLine } from "./format";

const LONGEST = 40;

/** A value as vitest shows it in a title: in single quotes, and cut short. */
function display(value: unknown): string {
  if (typeof value === "string") {
    const cut = value.length > LONGEST - 2 ? `${value.slice(0, LONGEST - 3)}…` : value;
    return `'${JSON.stringify(cut).slice(1, -1).replaceAll('\\"', '"').replaceAll("'", "\\'")}'`;
  }
  if (Array.isArray(value)) return value.length === 0 ? "[]" : `[ ${value.map(display).join(", ")} ]`;
  if (typeof value !== "object" || value?.constructor !== Object) return oneLine(value);
  const members = Object.entries(value).map(
    ([key, it]) => `${key}: ${typeof it === "object" && it ? oneLine(it) : display(it)}`,
  );
  return members.length === 0 ? "{}" : `{ ${members.join(", ")} }`;
}

function formatted(letter: string, value: unknown): string {
  if (letter === "j") return String(JSON.stringify(value));
  if (letter === "s")
    return typeof value === "object" && value?.toString === Object.prototype.toString ? display(value) : String(value);
  if (letter === "i") return String(Number.parseInt(String(value), 10));
  if (letter === "d" || letter === "f") return typeof value === "bigint" ? `${value}n` : String(Number(value));
  return display(value);
}

export function titleFor(template: string, items: readonly unknown[], index: number): string {
  const [first] = items;
  const hasKeys = typeof first === "object" && first !== null && !Array.isArray(first);
  let next = 0;
  return template.replace(/%([sdifjoO#$%])|\$([$\w.]+)/g, (whole: string, letter?: string, path: string = "") => {
    if (letter === "%") return "%";
    if (letter === "#") return String(index);
    if (letter === "$") return String(index + 1);
    if (letter) return formatted(letter, items[next++]);
    const isIndex = /^\d+$/.test(path);
    if (!hasKeys && !isIndex) return whole;
    const inRow = path
      .split(".")
      .reduce((it: unknown, key) => (it as Record<string, unknown> | undefined)?.[key], hasKeys ? first : undefined);
    return display(inRow === undefined && isIndex ? items[Number(path)] : inRow);
  });
}
