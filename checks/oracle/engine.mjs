// The plugin's engine, QuickJS in WebAssembly, with the plugin's limits on memory and the stack.
import {
  newQuickJSWASMModuleFromVariant,
  shouldInterruptAfterDeadline,
} from "quickjs-emscripten-core";

/** @import { QuickJSContext } from "quickjs-emscripten-core" */

const quickjs = await newQuickJSWASMModuleFromVariant(
  import("@jitl/quickjs-singlefile-mjs-release-sync"),
);

/**
 * Lends a fresh isolate to `work`, which must dispose of every handle that it makes.
 * @template Result
 * @param {number} limitMs
 * @param {(isolate: QuickJSContext) => Result} work
 */
export function withIsolate(limitMs, work) {
  const runtime = quickjs.newRuntime({
    memoryLimitBytes: 32 * 1024 * 1024,
    maxStackSizeBytes: 256 * 1024,
    interruptHandler: shouldInterruptAfterDeadline(Date.now() + limitMs),
  });
  const isolate = runtime.newContext();
  try {
    return work(isolate);
  } finally {
    isolate.dispose();
    runtime.dispose();
  }
}

/** @typedef {string | ((...values: any[]) => unknown)} Global */

/**
 * Inside the isolate, a function takes its arguments and gives its result as JSON text.
 * @param {QuickJSContext} isolate
 * @param {string} name
 * @param {Global} value
 */
function handleOf(isolate, name, value) {
  if (typeof value === "string") return isolate.newString(value);
  return isolate.newFunction(name, (request) => {
    const values = JSON.parse(isolate.getString(request));
    return isolate.newString(JSON.stringify(value(...values)));
  });
}

/**
 * Runs a script in a fresh isolate, and parses the JSON text that the script evaluates to.
 * @param {string} script
 * @param {Record<string, Global>} globals
 * @param {number} limitMs
 * @returns {any}
 */
export function evaluate(script, globals, limitMs) {
  return withIsolate(limitMs, (isolate) => {
    for (const [name, value] of Object.entries(globals)) {
      const handle = handleOf(isolate, name, value);
      isolate.setProp(isolate.global, name, handle);
      handle.dispose();
    }
    const result = isolate.evalCode(script);
    if (result.error) throw new Error(result.error.consume(isolate.dump)?.message);
    return JSON.parse(result.value.consume(isolate.getString));
  });
}
