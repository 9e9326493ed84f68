// The console that wa provides for debugging. It is no global: the bundler hands it to the code
// that names `console`, and leaves it out of a bundle that is saved.
import { ask } from "./host";
import { oneLine } from "./vitest/format";

function log(...values: unknown[]): void {
  const texts = values.map((value) => (typeof value === "string" ? value : oneLine(value)));
  ask("log", texts.join(" "), new Error().stack);
}

const debugConsole = {
  log,
  info: log,
  warn: log,
  error: log,
  debug: log,
  trace: log,
  dir: log,
  table: log,
};

/** Nothing if the code made a console of its own. Without one, merely taking it would throw. */
export function provide(isRead: boolean): typeof debugConsole | undefined {
  if (Object.hasOwn(globalThis, "console")) return undefined;
  if (isRead) log("(console was read)");
  return debugConsole;
}
