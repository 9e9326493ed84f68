// What a detector has beyond the language.

/** Only for debugging in `wa`. The plugin has none, so a call makes the principle unportable. */
declare const console: Record<
  "log" | "info" | "warn" | "error" | "debug" | "trace" | "dir" | "table",
  (...values: unknown[]) => void
>;

/** Replaced when the detector is built. Nothing else of `process` exists. */
declare const process: { readonly env: { readonly NODE_ENV: string } };
