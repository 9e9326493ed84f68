// Wraps a program whose code was instrumented for coverage, and tells the host what it reached.
/**
 * @param {[unknown, Function, ...unknown[]]} values This script's value, then the program's.
 * @param {typeof import("../../sdk/ts/host").ask} ask
 * @param {unknown[]} input
 */
(values, ask, ...input) => {
  // `Program::counting` puts the number in.
  const hits = new Uint32Array(Number("COUNTERS"));
  Object.defineProperty(globalThis, "__waHits", { value: hits });
  // The two functions below serve `test-harness/src/coverage/conditions.rs`, which has the layout.
  let clock = 0;
  /** @type {<T>(at: number, value: T) => T} */
  const test = (at, value) => {
    hits[at + (value ? 0 : 1)] = (hits[at + (value ? 0 : 1)] ?? 0) + 1;
    hits[at + 2] ||= ++clock;
    return value;
  };
  /** @type {Map<number, Set<string>>} */
  const sentences = new Map();
  /**
   * Calls `object[method](...values)`, and stores what a pattern's `explain` says about that call.
   * @type {(at: number, room: number, line: number, object: any, method: string,
   *   ...values: unknown[]) => unknown}
   */
  const explain = (at, room, line, object, method, ...values) => {
    const result = object[method](...values);
    if (typeof object.explain !== "function" || (method === "find" && line === 0)) return result;
    const sentence = object.explain(...(method === "find" ? [values[0], line] : values));
    const all = sentences.get(at) ?? new Set();
    if (typeof sentence === "string") sentences.set(at, all.add(sentence));
    const text = [...all].join("; ").slice(0, room);
    for (let index = 0; index < text.length; index++) hits[at + 3 + index] = text.charCodeAt(index);
    return test(at, result);
  };
  Object.defineProperty(globalThis, "__waTest", { value: test });
  Object.defineProperty(globalThis, "__waExplain", { value: explain });
  try {
    return values[1](values.slice(1), ask, ...input);
  } finally {
    ask("hits", hits.join());
  }
};
