// `describe`, `test` and the hooks: they only collect a tree, which `main.ts` then walks.
import { callSync, lacking, namingMissing, unportable } from "./support";
import { titleFor } from "./titles";

export type Mode = "run" | "skip" | "only" | "todo";
export type Body = () => unknown;
export type Hook = "beforeAll" | "afterAll" | "beforeEach" | "afterEach";

interface Node {
  name: string;
  mode: Mode;
  stack: string | undefined;
}

export interface Test extends Node {
  body: Body;
}

export interface Suite extends Node {
  children: (Test | Suite)[];
  hooks: Record<Hook, Body[]>;
}

interface Each {
  /** Rows that are lists are spread, as in vitest. That is unportable: the registry passes a row whole. */
  <Row extends readonly unknown[] | readonly []>(
    rows: readonly Row[],
  ): (title: string, body: (...row: Row) => void, timeout?: number) => void;
  <Row>(rows: readonly Row[]): (title: string, body: (row: Row) => void, timeout?: number) => void;
}

interface Declare {
  (name: string, body: () => void, timeout?: number): void;
  each: Each;
}

export interface Declarer extends Declare {
  /** Unportable: the registry lacks it. */
  skip: Declare;
  /** Unportable, and a failure when `CI` is set. */
  only: Declare;
  /** Unportable: the registry lacks it. */
  todo(name: string): void;
}

const CONTEXT = namingMissing("the test's context", {});

let current: Suite | undefined;

function suiteOf(node: Node): Suite {
  return { ...node, children: [], hooks: { beforeAll: [], afterAll: [], beforeEach: [], afterEach: [] } };
}

function fill(suite: Suite, body: Body): Suite {
  const outer = current;
  current = suite;
  try {
    callSync(body, "describe block");
  } finally {
    current = outer;
  }
  return suite;
}

/** The tree that loading one test file declares. */
export function collect(load: Body): Suite {
  return fill(suiteOf({ name: "", mode: "run", stack: undefined }), load);
}

function openSuite(caller: string): Suite {
  if (!current)
    throw new Error(`${caller}() was called inside a test. Move it to the top level, or into a describe block.`);
  return current;
}

function declare(kind: "test" | "describe", mode: Mode): Declare {
  const label = mode === "run" ? kind : `${kind}.${mode}`;
  const add = (title: string | Body, body: ((context?: object) => unknown) | undefined): void => {
    if (mode !== "run") unportable(label);
    if (typeof body === "object") throw lacking(`${label}() with options`);
    if (body === undefined && mode === "run") unportable(`${kind}() without a body`);
    const name = typeof title === "function" ? title.name : String(title);
    const node: Node = { name, mode: body ? mode : "todo", stack: new Error().stack };
    const run = body ?? ((): void => {});
    openSuite(label).children.push(kind === "test" ? { ...node, body: () => run(CONTEXT) } : fill(suiteOf(node), run));
  };
  const each = (rows: readonly unknown[]) => (title: string, body: (...row: unknown[]) => void) => {
    if (!Array.isArray(rows)) throw new TypeError(`${label}.each() takes a list of rows.`);
    if ("raw" in rows) throw lacking(`${label}.each with a template table`);
    if (typeof body !== "function") throw lacking(`${label}.each() with options, or without a body,`);
    if (kind === "describe") unportable("describe.each");
    const spread = rows.length > 0 && rows.every(Array.isArray);
    if (spread) unportable(`${label}.each with rows that are lists`);
    for (const [index, row] of rows.entries()) {
      const items: unknown[] = Array.isArray(row) ? row : [row];
      add(titleFor(String(title), items, index), () => (spread ? body(...items) : body(row)));
    }
  };
  return Object.setPrototypeOf(Object.assign(add, { each }), namingMissing(label, Function.prototype)) as Declare;
}

function declarer(kind: "test" | "describe"): Declarer {
  const modes = { skip: declare(kind, "skip"), only: declare(kind, "only"), todo: declare(kind, "todo") };
  return Object.assign(declare(kind, "run"), modes) as unknown as Declarer;
}

function hook(name: Hook): (body: Body) => void {
  return (body) => {
    unportable(name);
    openSuite(name).hooks[name].push(body);
  };
}

export const test: Declarer = declarer("test");
export const describe: Declarer = declarer("describe");
/** Unportable: the registry lacks it. */
export const beforeAll: (body: Body) => void = hook("beforeAll");
/** Unportable: the registry lacks it. */
export const afterAll: (body: Body) => void = hook("afterAll");
/** Unportable: the registry lacks it. */
export const beforeEach: (body: Body) => void = hook("beforeEach");
/** Unportable: the registry lacks it. */
export const afterEach: (body: Body) => void = hook("afterEach");
