// Says when a test leaves what the registry has, or what wa has.
import { ask } from "../host";

/** Notes the use of something that the registry's test runner lacks. */
export function unportable(what: string): void {
  ask("unportable", what, new Error().stack);
}

export function lacking(what: string): Error {
  return new Error(`${what} is a part of vitest that wa and the registry lack. Write the test without it.`);
}

/** A prototype that names any member that is asked for and does not exist. */
export function namingMissing(owner: string, base: object): object {
  return new Proxy(base, {
    get(target, key, receiver): unknown {
      if (typeof key === "symbol" || key in target || key === "then" || key === "toJSON")
        return Reflect.get(target, key, receiver);
      throw lacking(`${owner}.${key}`);
    },
  });
}

/** Calls the body of a test, suite or hook, which must finish before it returns. */
export function callSync(body: () => unknown, kind: string): unknown {
  const result = body();
  if (typeof (result as Partial<PromiseLike<unknown>> | undefined)?.then === "function") {
    throw new Error(
      `This ${kind} is async, and only synchronous ones can run. ` +
        "Remove async, await and promises: detect() returns at once.",
    );
  }
  return result;
}
