// Values as text, for messages, diffs and the console.

/** What `expect.any` and its kin return. */
export class Asymmetric {
  readonly label: string;
  readonly accepts: (value: unknown) => boolean;

  constructor(label: string, accepts: (value: unknown) => boolean) {
    this.label = label;
    this.accepts = accepts;
  }
}

const DEEPEST = 8;
const MOST_ITEMS = 200;
const WIDTH = 72;

export function oneLine(value: unknown): string {
  return show(value, [], undefined);
}

/** The value with one item a line where that helps a diff. Keys are sorted, since their order never matters. */
export function forDiff(value: unknown): string {
  return typeof value === "string" && value.includes("\n") ? value.replaceAll("\r", "\\r") : show(value, [], "");
}

function show(value: unknown, parents: readonly object[], indent: string | undefined): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return `[Function ${value.name || "anonymous"}]`;
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : String(value);
  if (value instanceof Asymmetric) return value.label;
  if (value instanceof RegExp) return String(value);
  if (value instanceof Error) return `[${String(value)}]`;
  if (value instanceof Date) return String(value.toJSON());
  if (parents.includes(value)) return "[Circular]";
  if (parents.length >= DEEPEST) return "…";

  const inner = (item: unknown): string =>
    show(item, [...parents, value], indent === undefined ? indent : `${indent}  `);
  const isList = Array.isArray(value) || value instanceof Set || value instanceof Map;
  const members: unknown[] = isList ? Array.from(value as Iterable<unknown>) : Object.keys(value).sort();
  const items = members.slice(0, MOST_ITEMS).map((member) => {
    if (isList) return inner(member);
    const key = member as string;
    return `${/^[\w$]+$/.test(key) ? key : JSON.stringify(key)}: ${inner((value as Record<string, unknown>)[key])}`;
  });
  if (members.length > MOST_ITEMS) items.push(`… ${members.length - MOST_ITEMS} more`);

  const name = (Object.getPrototypeOf(value) as object | null)?.constructor?.name ?? "Object";
  const open = (name === "Object" || name === "Array" ? "" : `${name} `) + (isList ? "[" : "{");
  const close = isList ? "]" : "}";
  if (items.length === 0) return open + close;
  const flat = isList ? `${open}${items.join(", ")}${close}` : `${open} ${items.join(", ")} ${close}`;
  if (indent === undefined || (flat.length <= WIDTH && !(isList && indent === ""))) return flat;
  return `${open}\n${items.map((item) => `${indent}  ${item},\n`).join("")}${indent}${close}`;
}
