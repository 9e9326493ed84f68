// The first script of every bundle's prelude. It starts the SDK's modules, and returns the function
// that links an author's modules as esbuild would, and calls the SDK's `main`.
/**
 * @typedef {typeof import("../../sdk/ts/host")} Host
 * @typedef {object} Table
 * @property {string} main The SDK's module whose `main` is called.
 * @property {[name: string, factory: number][]} entries
 * @property {Linked[]} modules One for each factory.
 * @typedef {number | string} Link The index of a factory, or the name of a module of the SDK.
 * @typedef {object} Linked
 * @property {"es" | "commonjs" | "json"} format
 * @property {Record<string, Link>} links Where its specifiers lead.
 * @property {boolean} importsLikeNode Its default import of CommonJS is always the whole `exports`.
 * @property {[name: string, from: Link | null][]} names With `export *`, all its exports in order.
 * @property {number[]} openStars The modules behind `export *` whose names show only when they run.
 * @typedef {object} Instance
 * @property {any} exports
 * @property {{ exports: any }} [module] The `module` of CommonJS.
 * @property {(() => void)[]} steps What is left to do when it runs.
 * @property {{ thrown: unknown }} [failure]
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

  /** @param {boolean} isRead */
  const debugConsole = (isRead) => sdk.console?.provide(isRead);

  /**
   * Adds the properties of `from` that `to` lacks, as live exports.
   * @param {object} to
   * @param {any} from
   * @param {string} [except]
   */
  function passOn(to, from, except) {
    if (Object(from) !== from) return;
    for (const name of Object.getOwnPropertyNames(from)) {
      if (name === except || Object.hasOwn(to, name)) continue;
      const enumerable = Object.getOwnPropertyDescriptor(from, name)?.enumerable ?? true;
      Object.defineProperty(to, name, { get: () => from[name], enumerable });
    }
  }

  /**
   * In a cycle, esbuild's code throws when it reads from CommonJS that it has not yet imported.
   * @param {string} specifier
   */
  function notYetRun(specifier) {
    const get = () => {
      throw new TypeError(`${specifier} is read before its import has run, in a cycle of imports.`);
    };
    return new Proxy({}, { get });
  }

  /**
   * Makes `view` what an import sees of the `exports` of CommonJS or JSON.
   * @param {object} view
   * @param {any} exports
   * @param {boolean} isWholeDefault
   */
  function fillView(view, exports, isWholeDefault) {
    Object.setPrototypeOf(view, Object.getPrototypeOf(exports ?? {}));
    if (isWholeDefault || !exports?.__esModule) {
      Object.defineProperty(view, "default", { value: exports, enumerable: true });
    }
    passOn(view, exports);
  }

  /** @type {(table: Table, factories: Function[], input: unknown[]) => unknown} */
  return (table, factories, input) => {
    /** @type {(Instance | undefined)[]} */
    const instances = [];
    /** @param {number} index */
    const linkedAt = (index) => /** @type {Linked} */ (table.modules[index]);

    /**
     * Calls a module's factory. The parameters are named in syntax/format.rs.
     * @param {number} index
     * @param {Instance} instance
     * @param {(step: () => void) => void} schedule Takes the running of an imported module.
     */
    function callFactory(index, instance, schedule) {
      const { links, importsLikeNode } = linkedAt(index);
      /** @param {string} specifier */
      const require = (specifier) => {
        const target = links[`require:${specifier}`] ?? links[specifier];
        if (typeof target === "number") return required(target);
        if (typeof target === "string") return sdk[target];
        throw new Error(
          `${specifier} is not in the bundle. Import it by a name that is written out.`,
        );
      };
      /** @param {string} specifier */
      const importModule = (specifier) => {
        const target = links[specifier];
        if (typeof target !== "number") return require(specifier);
        const { format } = linkedAt(target);
        const view = format === "es" ? connect(target).exports : {};
        if (format === "commonjs") Object.setPrototypeOf(view, notYetRun(specifier));
        schedule(() => {
          const exports = load(target);
          if (format !== "es") fillView(view, exports, importsLikeNode || format === "json");
          if (linkedAt(index).openStars.includes(target)) {
            passOn(instance.exports, exports, "default");
          }
        });
        return view;
      };
      const { exports } = instance;
      const given = [require, importModule, trace, debugConsole, exports, instance.module];
      return factories[index]?.apply(exports, given);
    }

    /**
     * Connects an ES module to those that it imports, and runs none of them.
     * @param {number} index
     */
    function connect(index) {
      const known = instances[index];
      if (known) return known;
      /** @type {Instance} */
      const instance = { exports: {}, steps: [] };
      instances[index] = instance;
      for (const [name, from] of linkedAt(index).names) {
        // The module's own exports only get their place in the order here.
        const get = () => (from === null ? undefined : exportsOf(from)[name]);
        const configurable = from === null;
        Object.defineProperty(instance.exports, name, { get, enumerable: true, configurable });
      }
      const body = callFactory(index, instance, (step) => instance.steps.push(step));
      body.next();
      instance.steps.push(() => body.next());
      return instance;
    }

    /**
     * What `require` gives. For an ES module that is a marked copy of its exports.
     * @param {number} index
     */
    function required(index) {
      const exports = load(index);
      if (linkedAt(index).format !== "es") return exports;
      const copy = Object.defineProperty({}, "__esModule", { value: true });
      passOn(copy, exports);
      return copy;
    }

    /** @param {Link} link */
    function exportsOf(link) {
      if (typeof link === "string") return sdk[link];
      return linkedAt(link).format === "es" ? connect(link).exports : load(link);
    }

    /**
     * Runs a module, unless it has run or is running, and returns its exports.
     * @param {number} index
     * @returns {any}
     */
    function load(index) {
      if (linkedAt(index).format !== "es") return loadCommonJs(index);
      const instance = connect(index);
      if (instance.failure) throw instance.failure.thrown;
      try {
        for (const step of instance.steps.splice(0)) step();
      } catch (thrown) {
        instance.failure = { thrown };
        throw thrown;
      }
      return instance.exports;
    }

    /** @param {number} index */
    function loadCommonJs(index) {
      const known = instances[index];
      if (known) return known.module?.exports;
      const module = { exports: {} };
      const instance = { exports: module.exports, module, steps: [] };
      instances[index] = instance;
      try {
        callFactory(index, instance, (step) => step());
      } catch (thrown) {
        instances[index] = undefined;
        throw thrown;
      }
      return module.exports;
    }

    /** @param {unknown[]} given */
    function run(given) {
      try {
        return sdk[table.main].main(...given);
      } catch (thrown) {
        const { message, stack } = explain(thrown);
        return ask("threw", message, stack);
      }
    }

    table.entries.forEach((entry) => entries.push({ name: entry[0], load: () => load(entry[1]) }));
    if (input[0] !== null) return run(input);

    // The early start of `Program::starting_early`. Connecting is half the work of a small run.
    for (const [, index] of table.entries) {
      if (linkedAt(index).format === "es") connect(index);
    }
    return (/** @type {unknown[]} */ ...given) => run(given);
  };
};
