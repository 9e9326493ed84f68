// `describe`, `test` and the hooks: they only collect a tree, which `main.ts` then runs.
import { registryRowName } from "./registry";
import { callSync, lacking, namingMissing, unportable } from "./support";
import { titleFor } from "./titles";

export type RunMode = "run" | "skip" | "only" | "todo";
export type Body = () => unknown;
type TestBody = (context?: object) => unknown;
type RowBody = (...row: unknown[]) => void;
export type Hook = "beforeAll" | "afterAll" | "beforeEach" | "afterEach";

interface TreeNode {
  name: string;
  /** The registry has its own way to name a row of `each`. */
  registryName: string;
  mode: RunMode;
  stack: string | undefined;
}

export interface Test extends TreeNode {
  body: Body;
}

export interface Suite extends TreeNode {
  children: (Test | Suite)[];
  hooks: Record<Hook, Body[]>;
}

interface Each {
  /**
   * Rows that are lists are spread, as in vitest. That is unportable: the registry passes a row
   * whole.
   */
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

/** The suite whose body is running. There is none while the tests run. */
let current: Suite | undefined;

function suiteOf(node: TreeNode): Suite {
  return {
    ...node,
    children: [],
    hooks: { beforeAll: [], afterAll: [], beforeEach: [], afterEach: [] },
  };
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
  return fill(suiteOf({ name: "", registryName: "", mode: "run", stack: undefined }), load);
}

function currentSuite(caller: string): Suite {
  if (!current) {
    throw new Error(
      `${caller}() was called inside a test. Move it to the top level, or into a describe block.`,
    );
  }
  return current;
}

/** Makes one of `test`, `test.skip`, `describe.only` and so on, with its `each`. */
function declare(kind: "test" | "describe", mode: RunMode): Declare {
  const label = mode === "run" ? kind : `${kind}.${mode}`;

  function add(title: string | Body, body: TestBody | undefined, rowName?: string): void {
    if (mode !== "run") unportable("other", label);
    if (typeof body === "object") throw lacking(`${label}() with options`);
    if (body === undefined && mode === "run") unportable("other", `${kind}() without a body`);
    const name = typeof title === "function" ? title.name : String(title);
    const node: TreeNode = {
      name,
      registryName: rowName ?? name,
      mode: body ? mode : "todo",
      stack: new Error().stack,
    };
    const run = body ?? ((): void => {});
    const { children } = currentSuite(label);
    if (kind === "test") children.push({ ...node, body: () => run(CONTEXT) });
    else children.push(fill(suiteOf(node), run));
  }

  function addRows(rows: readonly unknown[], title: string, body: RowBody): void {
    if (!Array.isArray(rows)) throw new TypeError(`${label}.each() takes a list of rows.`);
    if ("raw" in rows) throw lacking(`${label}.each with a template table`);
    if (typeof body !== "function") {
      throw lacking(`${label}.each() with options, or without a body,`);
    }
    if (kind === "describe") unportable("other", "describe.each");
    const areLists = rows.length > 0 && rows.every(Array.isArray);
    if (areLists) unportable("list-rows", `${label}.each with rows that are lists`);
    for (const [index, row] of rows.entries()) {
      const items: unknown[] = Array.isArray(row) ? row : [row];
      const run = (): void => (areLists ? body(...items) : body(row));
      add(titleFor(String(title), items, index), run, registryRowName(String(title), row));
    }
  }

  function each(rows: readonly unknown[]): (title: string, body: RowBody) => void {
    return (title, body) => addRows(rows, title, body);
  }

  // A third argument is vitest's timeout, which has no use here.
  const addOne = (title: string | Body, body?: TestBody): void => add(title, body);
  const prototype = namingMissing(label, Function.prototype);
  return Object.setPrototypeOf(Object.assign(addOne, { each }), prototype) as Declare;
}

function declarer(kind: "test" | "describe"): Declarer {
  const modes = {
    skip: declare(kind, "skip"),
    only: declare(kind, "only"),
    todo: declare(kind, "todo"),
  };
  return Object.assign(declare(kind, "run"), modes) as unknown as Declarer;
}

function hook(name: Hook): (body: Body) => void {
  return (body) => {
    unportable("hook", name);
    currentSuite(name).hooks[name].push(body);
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
