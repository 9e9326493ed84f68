// `JSON.stringify` silently turns a Set into {} and NaN into null, so a memory is checked first.

/** The host's JSON parser stops at 128 levels, and stores a memory inside other data. */
const MAX_DEPTH = 64;
const TOO_DEEP = ` contains itself, or is nested more than ${MAX_DEPTH} levels deep`;

/** The path to the first part that JSON would lose, and what that is: ".files[0] is a Set". */
export function findNonJson(value: unknown, depth: number = 0): string | undefined {
  if (typeof value === "string" || typeof value === "boolean" || value === null) return undefined;
  if (typeof value === "number") return Number.isFinite(value) ? undefined : ` is ${value}`;
  if (value === undefined) return " is undefined";
  if (typeof value !== "object") return ` is a ${typeof value}`;
  if (depth === MAX_DEPTH) return TOO_DEEP;

  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      const problem = findNonJson(value[index], depth + 1);
      if (problem !== undefined) return below(`[${index}]`, problem);
    }
    return undefined;
  }
  const prototype: unknown = Object.getPrototypeOf(value);
  if (prototype !== Object.prototype && prototype !== null) {
    return ` is an instance of ${value.constructor?.name || "a class"}`;
  }
  for (const [key, member] of Object.entries(value)) {
    // JSON leaves out a key whose value is undefined, and reading it gives undefined again.
    const problem = member === undefined ? undefined : findNonJson(member, depth + 1);
    if (problem !== undefined) return below(`.${key}`, problem);
  }
  return undefined;
}

function below(step: string, problem: string): string {
  return problem === TOO_DEEP ? problem : step + problem;
}

/** Half a surrogate pair, which `slice` can leave and the host cannot store, becomes U+FFFD. */
export function toJson(value: unknown): string {
  const json = JSON.stringify(value);
  if (!json.includes("\\ud")) return json;
  return json.replace(/(\\\\)|\\ud[89a-f][0-9a-f]{2}/g, (_, backslash) => backslash ?? "\ufffd");
}
