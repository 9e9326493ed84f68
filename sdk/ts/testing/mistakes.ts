// Tells the host of a slip in a test, and remembers which words of an error the registry shares.
import { ask, type TestMistake } from "../host";

/** The host adds the place and the advice. The test goes on. */
export function warn(mistake: TestMistake, message: string): void {
  ask("mistake", mistake, message, new Error().stack);
}

/** `caller` is the function that was given the options. */
export function checkOptions(caller: string, options: unknown, known: readonly string[]): void {
  const takes = `it takes { ${known.join(", ")} }`;
  if (typeof options === "string") {
    warn("unknown-option", `${caller}() ignores a text as its options: ${takes}`);
    return;
  }
  for (const key of Object.keys(options ?? {})) {
    if (known.includes(key)) continue;
    warn("unknown-option", `${caller}() ignores the option ${JSON.stringify(key)}: ${takes}`);
  }
}

const sharedWords = new WeakMap<object, readonly string[]>();

/** An error of the test API. Only the `shared` parts of its message are the registry's too. */
export function apiError(message: string, shared: readonly string[] = []): Error {
  const error = new Error(message);
  sharedWords.set(error, shared);
  announce(error);
  return error;
}

/** Undefined for anything but an error of the test API. */
export function sharedWordsOf(thrown: unknown): readonly string[] | undefined {
  return sharedWords.get(thrown as object);
}

/** Shows the host an error that is about to be thrown, since async code would swallow it. */
export function announce(error: Error): void {
  ask("throwing", error.message, error.stack);
}
