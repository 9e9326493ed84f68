// Lists every built-in that a script can reach, as sorted paths such as
// `Array.prototype[Symbol.iterator]`. `plugin.json` is the result on the plugin's engine,
// @jitl/quickjs-singlefile-mjs-release-sync.
/** @returns {string[]} */
() => {
  const parent = Object.getPrototypeOf;
  const wrappedIterator = Iterator.from({ next: () => ({ done: true, value: undefined }) });
  /**
   * The objects that no global names, but that syntax or a call hands out.
   * @type {Record<string, object>}
   */
  const hidden = {
    "%ArrayIteratorPrototype%": parent([].values()),
    "%AsyncFunctionPrototype%": parent(async () => {}),
    "%AsyncGeneratorFunctionPrototype%": parent(async function* () {}),
    "%AsyncIteratorPrototype%": parent(parent(async function* () {}.prototype)),
    "%GeneratorFunctionPrototype%": parent(function* () {}),
    "%IteratorHelperPrototype%": parent([].values().drop(0)),
    "%MapIteratorPrototype%": parent(new Map().values()),
    "%RegExpStringIteratorPrototype%": parent("".matchAll(/a/g)),
    "%SetIteratorPrototype%": parent(new Set().values()),
    "%StringIteratorPrototype%": parent(""[Symbol.iterator]()),
    "%TypedArray%": parent(Uint8Array),
    "%WrapForValidIteratorPrototype%": parent(wrappedIterator),
  };

  /** @type {string[]} */
  const paths = [];
  /**
   * Each object with the first path that led to it. The map grows while it is walked.
   * @type {Map<object, string>}
   */
  const owners = new Map([[globalThis, ""]]);
  /** @type {(value: unknown, path: string) => void} */
  const reach = (value, path) => {
    if (Object(value) === value && !owners.has(Object(value))) owners.set(Object(value), path);
  };
  /** @type {(path: string, key: string | symbol) => string} */
  const join = (path, key) => {
    if (typeof key === "symbol") return `${path}[${key.description}]`;
    return path ? `${path}.${key}` : key;
  };

  /** @type {Set<object>} */
  const walked = new Set();
  const walk = () => {
    for (const [owner, ownerPath] of owners) {
      if (walked.has(owner)) continue;
      walked.add(owner);
      // Sorted, so that an object with two paths gets the same one on every engine.
      const members = Reflect.ownKeys(owner).map((key) => ({ key, path: join(ownerPath, key) }));
      for (const { key, path } of members.sort((a, b) => (a.path < b.path ? -1 : 1))) {
        if (typeof owner === "function" && (key === "name" || key === "length")) continue;
        paths.push(path);
        const { value, get, set } = Reflect.getOwnPropertyDescriptor(owner, key) ?? {};
        reach(value, path);
        reach(get, `${path}.(get)`);
        reach(set, `${path}.(set)`);
      }
    }
  };

  for (const [path, value] of Object.entries(hidden)) reach(value, path);
  walk();
  // Last, so that a prototype with a name of its own is listed under that name.
  for (const [owner, path] of owners) {
    reach(parent(owner), `${path}.(prototype)`);
    if (walked.size < owners.size) walk();
  }
  return paths.sort();
};
