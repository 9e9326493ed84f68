// The one module without a source: the bundle's linker supplies it.

export type Primitive = string | number | boolean | null | undefined;

/** Asks the host. Only primitives cross; any other value arrives as its kind alone. */
export function ask(request: string, ...values: unknown[]): Primitive;

/** The files to run, by their names in the principle. */
export const entries: readonly { name: string; load: () => void }[];

/** The message and the stack of anything that was thrown. */
export function explain(thrown: unknown): [message: string, stack: string];
