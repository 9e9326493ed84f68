// SARIF both ways: `--expect` reads that of the real linters, and `--sarif` fits the schema.
import assert from "node:assert/strict";
import path from "node:path";
import { check } from "./harness.mjs";
import { eslintSarif, ruffSarif, schemaErrors } from "./linters/linters.mjs";
import {
  readText,
  ROOT,
  run,
  temporaryFolder,
  wa,
  waJson,
  writeFiles,
  writePrinciple,
} from "./support.mjs";

const DETECTOR = `import { onCommand, onWrite } from "@wellactually/sdk/v4";
onWrite({
  globs: ["**/*.{js,py}"],
  *detect(event) {
    for (const { line, text } of event.written) if (/eval\\(|print\\(/.test(text)) yield { line };
    for (const { line } of event.removed) yield { line, removed: true };
  },
});
onCommand({ *detect() { yield {}; } });
`;
const principle = writePrinciple(path.join(temporaryFolder(), "sloppy"), {
  "detector.ts": DETECTOR,
});

/** @type {(files: Record<string, string>) => string} */
const treeOf = (files) => writeFiles(path.join(temporaryFolder(), "my café"), files);

/** @type {(tree: string, sarif: string) => Record<string, number>} */
const counts = (tree, sarif) => {
  const { principles } = waJson(principle, "probe", tree, "--expect", sarif);
  const { agreed, extra, missed } = principles[0].expected;
  return { agreed, extra, missed };
};

await check("sarif: --expect reads what ESLint wrote", () => {
  const tree = treeOf({
    "src/a b#é.js": "eval(a);\r\n// eval(b)\r\neval (c);\r\n",
    "src/100%.js": "eval(a);\neval (b); // eslint-disable-line no-eval\n",
  });
  assert.deepEqual(counts(tree, eslintSarif(tree, "no-eval")), { agreed: 2, extra: 1, missed: 1 });
});

await check("sarif: --expect reads what ruff wrote", () => {
  const tree = treeOf({
    "src/a b#é.py": "print(1)\r\n# print(2)\r\nprint (3)\r\n",
    "src/100%.py": "print(1)\n",
  });
  assert.deepEqual(counts(tree, ruffSarif(tree, "T201")), { agreed: 2, extra: 1, missed: 1 });
});

await check("sarif: what probe and try write fits the schema", () => {
  const tree = treeOf({ "src/[a] b#é:.js": "eval(a);\nold;\n" });
  const commit = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit"];
  run(tree, ["git", "init", "--quiet"]);
  run(tree, ["git", "add", "."]);
  run(tree, [...commit, "--quiet", "--message", "first"]);
  writeFiles(tree, { "src/[a] b#é:.js": "eval(a);\neval(b);\n" });

  const file = path.join(temporaryFolder(), "wa.sarif");
  const transcripts = path.join(ROOT, "cli/tests/fixtures/transcripts/pi.jsonl");
  for (const args of [
    ["probe", "."],
    ["probe", ".", "--commits", "1"],
    ["try", "--git"],
    ["try", "--command", "echo {0} [a](1)"],
    ["try", "--events", transcripts],
  ]) {
    wa(tree, ...args, "-p", principle, "--sarif", file);
    const log = JSON.parse(readText(file));
    assert(log.runs[0].results.length > 0, `${args} found nothing`);
    assert.deepEqual(schemaErrors(log), []);
    log.runs[0].results[0].level = "loud";
    assert.equal(schemaErrors(log).length, 1, "the schema takes anything");
  }
});
