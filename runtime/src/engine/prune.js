// Removes what the plugin's engine lacks. `tests/builtins/plugin.json` lists what must be left.
// It also puts a limit on recursion where the engine has none.
(() => {
  const asyncGeneratorPrototype = Object.getPrototypeOf(async function* () {}.prototype);
  const asyncIteratorPrototype = Object.getPrototypeOf(asyncGeneratorPrototype);

  /** @type {[owner: object, keys: (string | symbol)[]][]} */
  const extras = [
    [globalThis, ["atob", "btoa", "performance", "queueMicrotask", "Atomics", "DOMException"]],
    [globalThis, ["SuppressedError", "DisposableStack", "AsyncDisposableStack"]],
    [Array, ["fromAsync"]],
    [JSON, ["rawJSON", "isRawJSON"]],
    [Iterator, ["zip", "zipKeyed"]],
    [Iterator.prototype, ["chunks", "windows", "includes", "join", Symbol.dispose]],
    [asyncIteratorPrototype, [Symbol.asyncDispose]],
    [Uint8Array, ["fromBase64", "fromHex"]],
    [Uint8Array.prototype, ["toBase64", "toHex", "setFromBase64", "setFromHex"]],
    [ArrayBuffer.prototype, ["immutable", "sliceToImmutable", "transferToImmutable"]],
    [Error, ["captureStackTrace", "prepareStackTrace", "stackTraceLimit"]],
  ];
  // QuickJS remembers this limit after the property is gone.
  Object.assign(Error, { stackTraceLimit: 24 });
  for (const [owner, keys] of extras) {
    for (const key of keys) Reflect.deleteProperty(owner, key);
  }

  // One iterator helper calls the next without a look at the stack, so a long chain of them could
  // overflow it and end the process. A call through a proxy is checked, and looks the same.
  const helper = [].values().drop(0);
  const wrapper = Iterator.from({ next: () => ({ done: true, value: undefined }) });
  for (const prototype of [helper, wrapper].map(Object.getPrototypeOf)) {
    for (const key of ["next", "return"]) {
      prototype[key] = new Proxy(prototype[key], Object.create(null));
    }
  }

  // Well-known symbols cannot be deleted, so `Symbol` is replaced by a copy that lacks
  // `Symbol.dispose` and `Symbol.asyncDispose`.
  const original = Symbol;
  /** @param {string[]} description A rest parameter, because `Symbol.length` is 0. */
  const replacement = function Symbol(...description) {
    if (new.target) throw new TypeError("Symbol is not a constructor");
    return original(description[0]);
  };
  const members = Object.getOwnPropertyDescriptors(original);
  const { dispose: _dispose, asyncDispose: _asyncDispose, ...kept } = members;
  Object.defineProperties(replacement, /** @type {PropertyDescriptorMap} */ (kept));
  Object.assign(original.prototype, { constructor: replacement });
  Object.assign(globalThis, { Symbol: replacement });
})();
