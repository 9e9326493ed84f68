// Usage: node checks/patterns.mjs WA [--show]
// Compares the syntax helper with ast-grep, and the examples that use it with real linters.
// --show lists where ast-grep differs.
import assert from "node:assert/strict";
import path from "node:path";
import { check } from "./harness.mjs";
import { compare } from "./patterns/agreement.mjs";
import { LANGUAGES } from "./patterns/cases.mjs";
import { EXAMPLES } from "./patterns/tools.mjs";
import { TREES } from "./patterns/trees.mjs";
import { ROOT, run, temporaryFolder, WA, writeFiles } from "./support.mjs";

const LEAST_AGREEMENT = 0.95;
const LEAST_PRECISION = 0.98;
const LEAST_RECALL = 0.95;
const MOST_SHOWN = 3;

/** @param {number} share */
const percent = (share) => `${(share * 100).toFixed(2)}%`;

/** @type {Record<string, string>} */
const trees = {};
/** @param {string} name */
const treeOf = (name) => (trees[name] ??= TREES[name]());

for (const language of LANGUAGES) {
  await check(
    `patterns: ${language.patterns.length} in ${language.name} match as in ast-grep`,
    () => {
      const tooLow = [];
      const sum = { agreed: 0, extra: 0, missed: 0 };
      for (const { source, agreed, extra, missed } of compare(treeOf(language.tree), language)) {
        const share = agreed / (agreed + extra.length + missed.length);
        const counts = `${agreed} agree, ${extra.length} extra, ${missed.length} missed`;
        // A pattern that nothing matches has no share, and fails too.
        if (!(share >= LEAST_AGREEMENT)) tooLow.push(`${source}: ${counts}`);
        sum.agreed += agreed;
        sum.extra += extra.length;
        sum.missed += missed.length;
        if (!process.argv.includes("--show")) continue;
        console.log(`        ${source}: ${percent(share)}, ${counts}`);
        for (const key of extra.slice(0, MOST_SHOWN)) console.log("          +", key.slice(0, 200));
        for (const key of missed.slice(0, MOST_SHOWN))
          console.log("          -", key.slice(0, 200));
      }
      const share = percent(sum.agreed / (sum.agreed + sum.extra + sum.missed));
      console.log(
        `        ${share}: ${sum.agreed} agree, ${sum.extra} extra, ${sum.missed} missed`,
      );
      assert.deepEqual(tooLow, []);
    },
  );
}

for (const { id, tree, tool, expected } of EXAMPLES) {
  await check(`patterns: ${id} finds what ${tool} does`, () => {
    const folder = writeFiles(temporaryFolder(), { expected: expected(treeOf(tree)) });
    const probe = [WA, "probe", treeOf(tree), "-p", path.join(ROOT, "examples", id), "--json"];
    const report = run(folder, [...probe, "--expect", "expected"], { exit: [0, 1] });
    const [{ expected: counts, disagreements, selected, unknown }] = JSON.parse(report).principles;
    const { agreed, extra, precision } = counts;
    // A detector cannot give more than 20 findings for a file.
    const missed = counts.missed - disagreements.missedByCap;
    const recall = agreed / (agreed + missed);
    const shares = `precision ${percent(precision)}, recall ${percent(recall)}`;
    console.log(`        ${shares}: ${agreed} agree, ${extra} extra, ${missed} missed`);
    const capped = `${disagreements.missedByCap} findings past the cap`;
    console.log(`        ${selected} files, ${unknown} unknown, ${capped}`);
    assert(precision >= LEAST_PRECISION && recall >= LEAST_RECALL, shares);
  });
}
