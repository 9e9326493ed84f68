// Says when a test uses a part of vitest that the registry lacks, or that wa lacks too.
import { ask, type VitestFeature } from "../host";
import { raised } from "../testing/mistakes";
import { oneLine } from "./format";

/** Notes the use of something that the registry's test runner lacks. `feature` picks the advice. */
export function unportable(feature: VitestFeature, name: string): void {
  ask("unportable", feature, name, new Error().stack);
}

/** Refuses a value that a matcher cannot judge, with or without `.not`. */
export function need(holds: boolean, matcher: string, wanted: string, value: unknown): void {
  if (holds) return;
  throw raised(new TypeError(`${matcher} needs ${wanted}, and got ${oneLine(value)}.`));
}

export function lacking(name: string): Error {
  return new Error(
    `${name} is a part of vitest that wa and the registry lack. Write the test without it.`,
  );
}

/** A prototype with the members of `known`. Reading any other member throws, and names it. */
export function namingMissing(owner: string, known: object): object {
  return new Proxy(known, {
    get(target, key, receiver): unknown {
      // The language itself looks for these on any value.
      const isLookedFor = typeof key === "symbol" || key === "then" || key === "toJSON";
      if (isLookedFor || key in target) return Reflect.get(target, key, receiver);
      throw lacking(`${owner}.${key}`);
    },
  });
}

/** Nothing runs a promise's callbacks, so an assertion in one could never fail. */
export function refusePromiseCallbacks(): void {
  const refuse = (): never => {
    throw new Error(
      "This promise's callback would never run, since tests cannot be async. " +
        "Call the code directly: detect() returns at once.",
    );
  };
  // `catch` and `finally` call this method too.
  Reflect.set(Promise.prototype, "then", refuse);
}

export type BodyKind = "test" | "describe block" | "hook";

/** Calls a body, which must finish before it returns. */
export function callSync(body: () => unknown, kind: BodyKind): unknown {
  const result = body();
  if (typeof (result as Partial<PromiseLike<unknown>> | undefined)?.then === "function") {
    throw new Error(
      `This ${kind} is async, and only synchronous ones can run. ` +
        "Remove async, await and promises: detect() returns at once.",
    );
  }
  return result;
}
