// What `wa` builds behaves the same on the plugin's engine.
import assert from "node:assert/strict";
import { SourceMap } from "node:module";
import path from "node:path";
import { check } from "./harness.mjs";
import { BASELINE, CHECKS, copyOf, install, readText, ROOT, run, temporaryFolder, vitest } from "./support.mjs";
import { wa, waJson, writePrinciple } from "./support.mjs";

// Imported late, because the harness installs its packages.
const { call } = await import("./agreement/engine.mjs");

const [EXAMPLES, BUILT] = [copyOf("examples"), temporaryFolder()];
/** @type {import("./support.mjs").TestReport} */
const report = waJson(EXAMPLES, "test");

await check("agreement: the examples' tests pass under vitest, with their bundles in WebAssembly", () => {
  install(BASELINE);
  wa(EXAMPLES, "build", "--out", BUILT);
  run(EXAMPLES, vitest(path.join(CHECKS, "agreement/vitest.config.mjs"), EXAMPLES), { env: { EXAMPLES, BUILT } });
});

/** The runners may take the files in different orders. @type {(a: { file: string }, b: { file: string }) => number} */
const byFile = (a, b) => a.file.localeCompare(b.file);

for (const { id, tests } of report.principles) {
  const calls = tests.flatMap(({ file, calls }) =>
    calls.map(({ event, path, verdict, findings }) => ({ file, event, path, verdict, findings })),
  );
  await check(`agreement: ${id} gives the same findings in ${calls.length} calls`, () => {
    const recorded = readText(path.join(BUILT, id, "calls.jsonl"))
      .trimEnd()
      .split("\n");
    assert.deepEqual(recorded.map((it) => JSON.parse(it)).sort(byFile), calls.sort(byFile));
  });
}

await check("agreement: plugin.json lists the built-ins of the plugin's engine", () => {
  /** @param {string} name */
  const read = (name) => readText(path.join(ROOT, "runtime/tests/builtins", name));
  assert.deepEqual(
    call(read("list.js"), () => undefined),
    JSON.parse(read("plugin.json")),
  );
});

await check("agreement: the frames of a thrown error map to their TypeScript lines", () => {
  const folder = writePrinciple(path.join(temporaryFolder(), "throws"), {
    "refuse.ts": `interface Reason {
  text: string;
}

export function refuse(reason: Reason): never {
  throw new Error(reason.text);
}
`,
    "detector.ts": `import { onPrompt } from "@wellactually/sdk/v4";
import { refuse } from "./refuse.ts";

type Erased = {
  text: string;
};

onPrompt({
  *detect(event: Erased) {
    refuse(event);
  },
});
`,
  });
  const out = temporaryFolder();
  wa(folder, "build", "--out", out);
  /** @type {string[]} */
  const thrown = [];
  /** @type {import("./agreement/engine.mjs").Ask} */
  const ask = (request, ...values) => void (request === "threw" && thrown.push(...values));
  const facts = JSON.stringify({ event: "prompt", project: null, cwd: "/" });
  call(readText(path.join(out, "throws/bundle.js")), ask, "[0]", facts, "no");
  const [message, stack] = thrown;
  assert.equal(message, "Error: no");

  const map = new SourceMap(JSON.parse(readText(path.join(out, "throws/bundle.js.map"))));
  const frames = [...stack.matchAll(/bundle\.js:(\d+):(\d+)/g)].map(([, line, column]) => {
    const entry = map.findEntry(Number(line) - 1, Number(column) - 1);
    return "originalSource" in entry ? `${entry.originalSource}:${entry.originalLine + 1}` : "unmapped";
  });
  assert.deepEqual(frames.slice(0, 2), ["refuse.ts:6", "detector.ts:10"]);
});
