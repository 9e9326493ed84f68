// Wraps a program whose code was instrumented for coverage.
/**
 * @param {[unknown, Function, ...unknown[]]} values
 * @param {(...values: unknown[]) => unknown} ask
 * @param {unknown[]} input
 */
(values, ask, ...input) => {
  const hits = new Uint32Array(Number("SIZE"));
  Object.defineProperty(globalThis, "__waHits", { value: hits });
  try {
    return values[1](values.slice(1), ask, ...input);
  } finally {
    ask("hits", hits.join());
  }
};
