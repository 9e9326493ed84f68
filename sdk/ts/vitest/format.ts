// Values as text, for messages, diffs and the console.

export type Compare = (received: unknown, expected: unknown) => boolean;

/** `same` is the equality of the matcher that is running. */
export type Accepts = (value: unknown, same: Compare) => boolean;

/** What `expect.any` and the like return. */
export class Asymmetric {
  readonly label: string;
  readonly accepts: Accepts;

  constructor(label: string, accepts: Accepts) {
    this.label = label;
    this.accepts = accepts;
  }
}

const DEEPEST = 8;
const MAX_ITEMS = 200;
const WIDTH = 72;

export function oneLine(value: unknown): string {
  return show(value, [], undefined);
}

/** The value with one item a line where that helps a diff. Keys are sorted. */
export function forDiff(value: unknown): string {
  if (typeof value === "string" && value.includes("\n")) return value.replaceAll("\r", "\\r");
  return show(value, [], "");
}

/** `parents` are the objects around `value`. Without an `indent`, all stays on one line. */
function show(value: unknown, parents: readonly object[], indent: string | undefined): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return `[Function ${value.name || "anonymous"}]`;
  if (Object.is(value, -0)) return "-0";
  if (typeof value !== "object" || value === null) return String(value);
  if (value instanceof Asymmetric) return value.label;
  if (value instanceof RegExp) return String(value);
  if (value instanceof Error) return `[${String(value)}]`;
  if (value instanceof Date) return String(value.toJSON());
  if (parents.includes(value)) return "[Circular]";
  if (parents.length >= DEEPEST) return "…";
  return showMembers(value, parents, indent);
}

function showMembers(
  value: object,
  parents: readonly object[],
  indent: string | undefined,
): string {
  const innerParents = [...parents, value];
  const innerIndent = indent === undefined ? undefined : `${indent}  `;
  const isList = Array.isArray(value) || value instanceof Set || value instanceof Map;
  const members: unknown[] = isList
    ? Array.from(value as Iterable<unknown>)
    : Object.keys(value).sort();
  const items: string[] = [];
  for (const member of members.slice(0, MAX_ITEMS)) {
    if (isList) {
      items.push(show(member, innerParents, innerIndent));
      continue;
    }
    const key = member as string;
    const label = /^[\w$]+$/.test(key) ? key : JSON.stringify(key);
    const item = (value as Record<string, unknown>)[key];
    items.push(`${label}: ${show(item, innerParents, innerIndent)}`);
  }
  if (members.length > MAX_ITEMS) items.push(`… ${members.length - MAX_ITEMS} more`);

  const open = classLabel(value) + (isList ? "[" : "{");
  const close = isList ? "]" : "}";
  if (items.length === 0) return open + close;
  const padding = isList ? "" : " ";
  const flat = open + padding + items.join(", ") + padding + close;
  // The outermost list is usually the findings, and a diff reads best with one on each line.
  const isOutermostList = isList && indent === "";
  if (indent === undefined || (flat.length <= WIDTH && !isOutermostList)) return flat;
  const lines = items.map((item) => `${innerIndent}${item},\n`);
  return `${open}\n${lines.join("")}${indent}${close}`;
}

/** "Set " for a set, and nothing for a plain object or list. */
function classLabel(value: object): string {
  const name = (Object.getPrototypeOf(value) as object | null)?.constructor?.name ?? "Object";
  return name === "Object" || name === "Array" ? "" : `${name} `;
}
