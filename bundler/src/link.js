// The first script of every bundle's prelude. It starts the SDK's modules, and returns the function
// that links an author's modules with a caching `require` and calls the SDK's `main`.
/**
 * @typedef {typeof import("../../sdk/ts/host")} Host
 * @typedef {object} Table
 * @property {string} main The SDK's module whose `main` is called.
 * @property {[name: string, factory: number][]} entries
 * @property {Record<string, number | string>[]} links For each factory, where its specifiers lead:
 *   to the index of another factory, or to the name of a module of the SDK.
 * @param {[unknown, ...((sdk: Record<string, object>) => void)[]]} values
 * @param {Host["ask"]} ask
 */
([, ...sdkModules], ask) => {
  /** @type {{ value: unknown, stack: string | undefined } | undefined} */
  let lastThrown;

  /**
   * An author's `throw` passes its value through here, so that even a string gets a stack.
   * @param {unknown} value
   */
  function trace(value) {
    lastThrown = { value, stack: new Error().stack };
    return value;
  }

  /** @type {Host["explain"]} */
  function explain(thrown) {
    const stack = lastThrown && Object.is(lastThrown.value, thrown) ? lastThrown.stack : "";
    try {
      if (thrown instanceof Error) return { message: String(thrown), stack: String(thrown.stack) };
      const json = typeof thrown === "function" ? undefined : JSON.stringify(thrown);
      return { message: json ?? String(thrown), stack };
    } catch {
      return { message: "a value that cannot be shown", stack };
    }
  }

  /** @type {{ name: string, load: () => void }[]} */
  const entries = [];
  /** @type {Host} */
  const host = { ask, entries, explain, fromJson: JSON.parse };
  /** @type {Record<string, any>} */
  const sdk = { host };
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
      const module = { exports: {} };
      modules[index] = module;
      /** @param {string} specifier */
      const require = (specifier) => {
        const target = table.links[index]?.[specifier];
        if (typeof target === "number") return load(target);
        if (typeof target === "string") return sdk[target];
        throw new Error(
          `${specifier} is not in the bundle. Import it by a name that is written out.`,
        );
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
      const { message, stack } = explain(thrown);
      return ask("threw", message, stack);
    }
  };
};
