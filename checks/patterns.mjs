// Usage: node checks/patterns.mjs WA [--other] [--show]
// Compares the syntax helper with ast-grep, and the examples that use it with real linters.
// --other takes packages that the helper was not developed on, and leaves out the examples.
// --show lists where ast-grep differs.
import assert from "node:assert/strict";
import path from "node:path";
import { check } from "./harness.mjs";
import { askAstGrep, compareMatches, compareScopes } from "./patterns/agreement.mjs";
import { LANGUAGES } from "./patterns/cases.mjs";
import { EXAMPLES } from "./patterns/tools.mjs";
import { MissingProgram, sampleOf, TREES } from "./patterns/trees.mjs";
import { ROOT, run, temporaryFolder, WA, writeFiles } from "./support.mjs";

const LEAST_AGREEMENT = 0.98;
/** For one pattern or kind of scope that has enough cases, so that no other hides its failure. */
const LEAST_OF_ONE = 0.85;
const ENOUGH_CASES = 50;
const LEAST_PRECISION = 0.98;
const LEAST_RECALL = 0.95;
const MAX_SHOWN = 3;

/** @param {number} share */
const percent = (share) => `${(share * 100).toFixed(2)}%`;

/** @type {Record<string, string>} */
const trees = {};
/** @param {string} name */
const treeOf = (name) => (trees[name] ??= TREES[name]());

const isOther = process.argv.includes("--other");

/**
 * Prints the agreement, and throws if it is too low.
 * @param {import("./patterns/agreement.mjs").Comparison[]} comparisons
 */
function assertAgreement(comparisons) {
  const tooLow = [];
  const sum = { agreed: 0, extra: 0, missed: 0, used: 0 };
  for (const { source, agreed, extra, missed } of comparisons) {
    const all = agreed + extra.length + missed.length;
    const counts = `${source}: ${agreed} agree, ${extra.length} extra, ${missed.length} missed`;
    if (all >= ENOUGH_CASES && agreed / all < LEAST_OF_ONE) tooLow.push(counts);
    sum.agreed += agreed;
    sum.extra += extra.length;
    sum.missed += missed.length;
    sum.used += Math.sign(agreed);
    if (!process.argv.includes("--show") || agreed === all) continue;
    const show = (/** @type {string} */ place) => place.replace(/\s+/g, " ").slice(0, 200);
    console.log(`        ${counts}`);
    for (const place of extra.slice(0, MAX_SHOWN)) console.log("          +", show(place));
    for (const place of missed.slice(0, MAX_SHOWN)) console.log("          -", show(place));
  }
  const share = sum.agreed / (sum.agreed + sum.extra + sum.missed);
  const counts = `${sum.agreed} agree, ${sum.extra} extra, ${sum.missed} missed`;
  console.log(`        ${percent(share)}: ${counts}, of ${sum.used} that occur`);
  assert(share >= LEAST_AGREEMENT, `${percent(share)} is too little`);
  assert(sum.used >= Math.min(10, comparisons.length - 1), "too few occur in this code");
  assert.deepEqual(tooLow, []);
}

for (const language of LANGUAGES) {
  const { name, patterns, scopes } = language;
  let tree = "";
  try {
    tree = sampleOf(language, isOther);
  } catch (error) {
    if (!(error instanceof MissingProgram)) throw error;
    console.log(`Skipped: patterns in ${name}, because ${error.message}.`);
    continue;
  }
  const answers = askAstGrep(tree, language);
  await check(`patterns: ${patterns.length} in ${name} match as in ast-grep`, () => {
    assertAgreement(compareMatches(tree, language, answers));
  });
  if (Object.keys(scopes).length === 0) continue;
  await check(`patterns: the scopes of ${name} are those of ast-grep`, () => {
    assertAgreement(compareScopes(tree, language, answers));
  });
}

for (const { id, tree, tool, expected } of isOther ? [] : EXAMPLES) {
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
    const capped = `${disagreements.missedByCap} findings past the limit`;
    console.log(`        ${selected} files, ${unknown} unknown, ${capped}`);
    assert(precision >= LEAST_PRECISION && recall >= LEAST_RECALL, shares);
  });
}
