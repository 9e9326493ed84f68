// Calls a bundle of `wa` on the plugin's engine.
import { Scope } from "quickjs-emscripten-core";
import { withIsolate } from "../oracle/engine.mjs";

/** @import { QuickJSContext } from "quickjs-emscripten-core" */
/** @typedef {(request: string, ...values: any[]) => string | string[] | boolean | undefined} Ask */

/** Speed is not what is compared, so the limit only ends a hang. */
const LIMIT_MS = 10_000;

/**
 * @param {QuickJSContext} isolate
 * @param {ReturnType<Ask>} value
 */
function handleOf(isolate, value) {
  if (typeof value === "string") return isolate.newString(value);
  if (Array.isArray(value)) return isolate.unwrapResult(isolate.evalCode(JSON.stringify(value)));
  if (value === undefined) return isolate.undefined;
  return value ? isolate.true : isolate.false;
}

/**
 * Calls the function that `script` evaluates to in a fresh isolate, as `(ask, ...input)`.
 * @param {string} script
 * @param {Ask} ask
 * @param {string[]} input
 */
export function call(script, ask, ...input) {
  return withIsolate(LIMIT_MS, (isolate) =>
    Scope.withScope((scope) => {
      const askHandle = isolate.newFunction("ask", (request, ...handles) => {
        const values = handles.map((handle) => isolate.dump(handle));
        return handleOf(isolate, ask(isolate.getString(request), ...values));
      });
      const args = [scope.manage(askHandle)];
      for (const text of input) args.push(scope.manage(isolate.newString(text)));
      const main = scope.manage(isolate.unwrapResult(isolate.evalCode(script, "bundle.js")));
      const result = isolate.callFunction(main, isolate.undefined, args);
      return isolate.dump(scope.manage(isolate.unwrapResult(result)));
    }),
  );
}
