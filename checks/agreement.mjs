// What `wa` builds behaves the same on the plugin's engine.
import assert from "node:assert/strict";
import fs from "node:fs";
import { SourceMap } from "node:module";
import path from "node:path";
import { check } from "./harness.mjs";
import {
  CHECKS,
  copyOf,
  copyOfExamples,
  linkPackage,
  passedTests,
  readText,
  ROOT,
  run,
  temporaryFolder,
  vitest,
  wa,
  waJson,
  writePrinciple,
} from "./support.mjs";

// Imported late, because the harness installs the packages that they need.
const { call } = await import("./agreement/engine.mjs");
const { thrownOnPrompt } = await import("./agreement/host.mjs");

const EXAMPLES = copyOfExamples();
// The plugin lacks `wa:conversation`, so there is nothing to compare those examples with.
for (const { id, manifest } of waJson(EXAMPLES, "build").principles) {
  if (manifest.waOnly) fs.rmSync(path.join(EXAMPLES, id), { recursive: true });
}
const BUILT = temporaryFolder();
/** @type {import("./support.mjs").TestReport} */
const report = waJson(EXAMPLES, "test");

await check("agreement: the examples' tests pass under vitest and WebAssembly", () => {
  assert(report.principles.length > 0);
  wa(EXAMPLES, "build", "--out", BUILT);
  const config = path.join(CHECKS, "agreement/vitest.config.mjs");
  run(EXAMPLES, vitest(config, EXAMPLES), { env: { EXAMPLES, BUILT } });
});

/**
 * The runners may take the files in different orders.
 * @type {(left: { file: string }, right: { file: string }) => number}
 */
const byFile = (left, right) => left.file.localeCompare(right.file);

for (const { id, tests } of report.principles) {
  /** @type {(Omit<import("./support.mjs").Call, "ms"> & { file: string })[]} */
  const calls = [];
  for (const test of tests) {
    for (const { event, path, verdict, findings } of test.calls) {
      calls.push({ file: test.file, event, path, verdict, findings });
    }
  }
  await check(`agreement: ${id} gives the same findings in ${calls.length} calls`, () => {
    const lines = readText(path.join(BUILT, id, "calls.jsonl"))
      .trimEnd()
      .split("\n");
    const recorded = lines.map((line) => JSON.parse(line));
    assert.deepEqual(recorded.sort(byFile), calls.sort(byFile));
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
  const bundle = readText(path.join(out, "throws/bundle.js"));
  const { message, stack } = thrownOnPrompt(bundle, "no");
  assert.equal(message, "Error: no");

  const map = new SourceMap(JSON.parse(readText(path.join(out, "throws/bundle.js.map"))));
  const frames = [];
  for (const [, line, column] of stack.matchAll(/bundle\.js:(\d+):(\d+)/g)) {
    const entry = map.findEntry(Number(line) - 1, Number(column) - 1);
    if ("originalSource" in entry) frames.push(`${entry.originalSource}:${entry.originalLine + 1}`);
    else frames.push("unmapped");
  }
  assert.deepEqual(frames.slice(0, 2), ["refuse.ts:6", "detector.ts:10"]);
});

await check("agreement: the oracle by itself passes the benchmark's tests, as wa does", () => {
  const workload = copyOf("bench/workload");
  linkPackage(workload, "text-kit", "packages/text-kit");
  const count = passedTests(waJson(workload, "test")).length;
  const command = vitest(path.join(CHECKS, "oracle/vitest.config.mjs"), workload);
  const printed = run(workload, command, { env: { LIMIT_MS: "10000" } });
  assert.match(printed, new RegExp(`Tests\\s+${count} passed`));
});
