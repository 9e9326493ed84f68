// Tells the host of a mistake in a test, and remembers which words of an error the registry shares.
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

/**
 * Marks an error that a matcher or the test API is about to throw. Only the `shared` parts of its
 * message are the registry's too. The host hears of it, since async code would swallow it.
 */
export function raised(error: Error, shared: readonly string[] = []): Error {
  sharedWords.set(error, shared);
  ask("throwing", error.message, error.stack);
  return error;
}

/** Undefined for any value that was not `raised`. */
export function sharedWordsOf(thrown: unknown): readonly string[] | undefined {
  return sharedWords.get(thrown as object);
}
