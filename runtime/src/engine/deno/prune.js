// Undoes what `deno_core`'s backends add to the language. It runs after the pruning that all
// engines share.
/** @param {boolean} onV8 */
(onV8) => {
  const extras = ["Deno", "WebAssembly", "Intl", "Temporal", "ShadowRealm", "console", "gc"];
  for (const key of Reflect.ownKeys(globalThis)) {
    if (typeof key === "symbol" || key.startsWith("__") || extras.includes(key)) {
      Reflect.deleteProperty(globalThis, key);
    }
  }
  Reflect.deleteProperty(Date.prototype, "toTemporalInstant");
  Object.defineProperty(globalThis, Symbol.toStringTag, { value: "global", configurable: true });

  // The plugin's engine knows no locale, and orders text by code point.
  const { toLocaleString } = Date.prototype;
  Object.assign(Date.prototype, {
    toLocaleString() {
      return Reflect.apply(toLocaleString, this, []);
    },
  });
  Object.assign(String.prototype, {
    /** @param {unknown} other */
    localeCompare(other) {
      const left = String.prototype.normalize.call(this);
      const right = `${other}`.normalize();
      let index = 0;
      while (index < left.length && left[index] === right[index]) index++;
      return Math.sign((left.codePointAt(index) ?? -1) - (right.codePointAt(index) ?? -1));
    },
  });

  if (onV8) {
    // V8 records no stack without this property.
    Object.defineProperty(Error, "stackTraceLimit", { value: 24 });
    return;
  }

  // The QuickJS backend does not count shared buffers towards the memory limit, so each one keeps a
  // plain buffer of its size alive.
  /** @type {WeakMap<object, ArrayBuffer>} */
  const weights = new WeakMap();
  const counted = new Proxy(SharedArrayBuffer, {
    construct(original, parameters, target) {
      const shared = Reflect.construct(original, parameters, target);
      weights.set(shared, new ArrayBuffer(shared.maxByteLength));
      return shared;
    },
  });
  Object.assign(SharedArrayBuffer.prototype, { constructor: counted });
  Object.assign(globalThis, { SharedArrayBuffer: counted });
};
