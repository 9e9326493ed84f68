// The console that wa lends for debugging. It is linked only where some module names it.
import { ask } from "./host";
import { oneLine } from "./vitest/format";

function log(...values: unknown[]): void {
  const texts = values.map((value) => (typeof value === "string" ? value : oneLine(value)));
  ask("log", texts.join(" "), new Error().stack);
}

Object.assign(globalThis, {
  console: { log, info: log, warn: log, error: log, debug: log, trace: log, dir: log, table: log },
});
