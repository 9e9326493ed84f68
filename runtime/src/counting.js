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
  try {
    return values[1](values.slice(1), ask, ...input);
  } finally {
    ask("hits", hits.join());
  }
};
