// Links a bundle's modules with a caching `require`, and calls its `main`.
/**
 * @typedef {{ before: number[], main: number, entries: [string, number][], links: Record<string, number>[] }} Table
 * @param {[unknown, Table, ...Function[]]} values
 * @param {(...values: unknown[]) => unknown} ask
 * @param {unknown[]} input
 */
([, table, ...factories], ask, ...input) => {
  /** @type {{ exports: any }[]} */
  const modules = [];
  /** @type {{ value: unknown, stack: string | undefined } | undefined} */
  let traced;

  /** @param {unknown} value */
  function trace(value) {
    traced = { value, stack: new Error().stack };
    return value;
  }

  /** @param {any} thrown */
  function explain(thrown) {
    const stack = traced && Object.is(traced.value, thrown) ? traced.stack : "";
    try {
      if (thrown instanceof Error) return [String(thrown), String(thrown.stack)];
      return [(typeof thrown === "function" ? undefined : JSON.stringify(thrown)) ?? String(thrown), stack];
    } catch {
      return ["a value that cannot be shown", stack];
    }
  }

  const entries = table.entries.map(([name, index]) => ({ name, load: () => load(index) }));

  /** @param {number} index */
  function load(index) {
    if (index < 0) return { ask, entries, explain };
    const loaded = modules[index];
    if (loaded) return loaded.exports;
    const module = (modules[index] = { exports: {} });
    /** @param {string} specifier */
    const require = (specifier) => {
      const target = table.links[index]?.[specifier];
      if (typeof target === "number") return load(target);
      throw new Error(`${specifier} is not in the bundle. Import it by a name that is written out.`);
    };
    try {
      factories[index]?.call(module.exports, module, module.exports, require, trace);
    } catch (thrown) {
      delete modules[index];
      throw thrown;
    }
    return module.exports;
  }

  try {
    table.before.forEach(load);
    return load(table.main).main(...input);
  } catch (thrown) {
    return ask("threw", ...explain(thrown));
  }
};
