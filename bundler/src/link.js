// The first script of every bundle's base. It starts the SDK's modules, and returns the function that links an
// author's modules with a caching `require` and calls the SDK's `main`.
/**
 * A link is the index of a factory, or the name of a module of the SDK.
 * @typedef {{ main: string, entries: [string, number][], links: Record<string, number | string>[] }} Table
 * @param {[unknown, ...((sdk: Record<string, object>) => void)[]]} values
 * @param {(...values: unknown[]) => unknown} ask
 */
([, ...sdkModules], ask) => {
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

  /** @type {{ name: string, load: () => void }[]} */
  const entries = [];
  /** @type {Record<string, any>} */
  const sdk = { host: { ask, entries, explain } };
  for (const start of sdkModules) start(sdk);
  const readOnly = { writable: false, configurable: false };
  for (const exports of Object.values(sdk)) {
    for (const name of Object.keys(exports)) Object.defineProperty(exports, name, readOnly);
    Object.defineProperty(exports, "__esModule", { value: true });
  }

  /** @type {(table: Table, factories: Function[], input: unknown[]) => unknown} */
  return (table, factories, input) => {
    /** @type {{ exports: any }[]} */
    const modules = [];

    /** @param {number} index */
    function load(index) {
      const loaded = modules[index];
      if (loaded) return loaded.exports;
      const module = (modules[index] = { exports: {} });
      /** @param {string} specifier */
      const require = (specifier) => {
        const target = table.links[index]?.[specifier];
        if (typeof target === "number") return load(target);
        if (typeof target === "string") return sdk[target];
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

    table.entries.forEach((entry) => entries.push({ name: entry[0], load: () => load(entry[1]) }));
    try {
      return sdk[table.main].main(...input);
    } catch (thrown) {
      return ask("threw", ...explain(thrown));
    }
  };
};
