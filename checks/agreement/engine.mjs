// The plugin's engine: QuickJS in WebAssembly.
import { newQuickJSWASMModuleFromVariant, Scope, shouldInterruptAfterDeadline } from "quickjs-emscripten-core";

const quickjs = await newQuickJSWASMModuleFromVariant(import("@jitl/quickjs-singlefile-mjs-release-sync"));

/** @typedef {(request: string, ...values: any[]) => string | number | boolean | undefined} Ask */

/**
 * Calls the function that `script` evaluates to in a fresh isolate, as `(ask, ...input)`.
 * @param {string} script
 * @param {Ask} ask
 * @param {string[]} input
 */
export function call(script, ask, ...input) {
  return Scope.withScope((scope) => {
    // Speed is not what is compared, so the deadline only ends a hang.
    const interruptHandler = shouldInterruptAfterDeadline(Date.now() + 10_000);
    const limits = { memoryLimitBytes: 32 << 20, maxStackSizeBytes: 256 << 10, interruptHandler };
    const vm = scope.manage(scope.manage(quickjs.newRuntime(limits)).newContext());
    const asking = vm.newFunction("ask", (request, ...values) => {
      const answer = ask(vm.getString(request), ...values.map((it) => vm.dump(it)));
      if (typeof answer === "string") return vm.newString(answer);
      if (typeof answer === "number") return vm.newNumber(answer);
      return answer === undefined ? vm.undefined : answer ? vm.true : vm.false;
    });
    const args = [asking, ...input.map((it) => vm.newString(it))].map((it) => scope.manage(it));
    const main = scope.manage(vm.unwrapResult(vm.evalCode(script, "bundle.js")));
    return vm.dump(scope.manage(vm.unwrapResult(vm.callFunction(main, vm.undefined, args))));
  });
}
