// Writes checks that answer true, false or "unknown", and says once what "unknown" counts as.

/** `"unknown"` says that the check could not find out, as when a file is unreadable. */
export type Verdict = boolean | "unknown";

/** Detectors are synchronous, so a handler that returns a promise is a type error. */
export type Predicate<Args, Context = unknown> = (args: Args, context: Context) => Verdict;

export interface HoldsOptions {
  /** `"block"`, the default, counts `"unknown"` as true. `"allow"` counts it as false. */
  onUnknown?: "block" | "allow" | undefined;
}

/** Returns `handler` itself, with its arguments and its answer typed. */
export function definePredicate<Args, Context = unknown>(
  handler: Predicate<Args, Context>,
): Predicate<Args, Context> {
  return handler;
}

/** Asks `predicate` and settles on a boolean. A throw is `"unknown"`. */
export function holds<Args, Context>(
  predicate: Predicate<Args, Context>,
  args: NoInfer<Args>,
  context: NoInfer<Context>,
  { onUnknown }: HoldsOptions = {},
): boolean {
  const verdict = ask(predicate, args, context);
  return verdict === "unknown" ? onUnknown !== "allow" : verdict;
}

/** Swaps true and false. `"unknown"` stays. */
export function not<Args, Context>(predicate: Predicate<Args, Context>): Predicate<Args, Context> {
  return (args, context) => {
    const verdict = ask(predicate, args, context);
    return verdict === "unknown" ? verdict : !verdict;
  };
}

/** False as soon as one is false. Otherwise `"unknown"` if one is, and else true. */
export function all<Args, Context>(
  ...predicates: Predicate<Args, Context>[]
): Predicate<Args, Context> {
  return decidedBy(false, predicates);
}

/** True as soon as one is true. Otherwise `"unknown"` if one is, and else false. */
export function any<Args, Context>(
  ...predicates: Predicate<Args, Context>[]
): Predicate<Args, Context> {
  return decidedBy(true, predicates);
}

function decidedBy<Args, Context>(
  decisive: boolean,
  predicates: Predicate<Args, Context>[],
): Predicate<Args, Context> {
  return (args, context) => {
    let result: Verdict = !decisive;
    for (const predicate of predicates) {
      const verdict = ask(predicate, args, context);
      if (verdict === decisive) return verdict;
      if (verdict === "unknown") result = verdict;
    }
    return result;
  };
}

function ask<Args, Context>(
  predicate: Predicate<Args, Context>,
  args: Args,
  context: Context,
): Verdict {
  try {
    const verdict = predicate(args, context);
    // Types are not checked when a detector is built, and a promise must not pass for true.
    return typeof verdict === "boolean" ? verdict : "unknown";
  } catch {
    return "unknown";
  }
}
