// Removes what the plugin's engine lacks. `tests/builtins/plugin.json` lists what must be left.
(() => {
  /** @type {[object, (string | symbol)[]][]} */
  const extras = [
    [globalThis, ["atob", "btoa", "performance", "queueMicrotask", "Atomics", "DOMException"]],
    [globalThis, ["SuppressedError", "DisposableStack", "AsyncDisposableStack"]],
    [Array, ["fromAsync"]],
    [JSON, ["rawJSON", "isRawJSON"]],
    [Iterator, ["zip", "zipKeyed"]],
    [Iterator.prototype, ["chunks", "windows", "includes", "join", Symbol.dispose]],
    [Object.getPrototypeOf(Object.getPrototypeOf(async function* () {}.prototype)), [Symbol.asyncDispose]],
    [Uint8Array, ["fromBase64", "fromHex"]],
    [Uint8Array.prototype, ["toBase64", "toHex", "setFromBase64", "setFromHex"]],
    [ArrayBuffer.prototype, ["immutable", "sliceToImmutable", "transferToImmutable"]],
    [Error, ["captureStackTrace", "prepareStackTrace", "stackTraceLimit"]],
  ];
  Object.assign(Error, { stackTraceLimit: 24 });
  for (const [owner, keys] of extras) for (const key of keys) Reflect.deleteProperty(owner, key);

  // Well-known symbols cannot be deleted, so Symbol is replaced by a twin without the two for disposal.
  const original = Symbol;
  /** @param {string[]} description */
  const twin = function Symbol(...description) {
    if (new.target) throw new TypeError("Symbol is not a constructor");
    return original(description[0]);
  };
  const { dispose: _dispose, asyncDispose: _asyncDispose, ...kept } = Object.getOwnPropertyDescriptors(original);
  Object.defineProperties(twin, /** @type {PropertyDescriptorMap} */ (kept));
  Object.assign(original.prototype, { constructor: twin });
  Object.assign(globalThis, { Symbol: twin });
})();
