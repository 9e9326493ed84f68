// The examples that use a pattern, on real code: against ast-grep, and against the time limit.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { TREES } from "../checks/patterns/trees.mjs";
import { isFile, ROOT, run, temporaryFolder, writeFiles } from "../checks/support.mjs";
import { writePrinciple } from "../checks/support.mjs";
import { median, mediansInTurns, percentile, printFigures, printRow } from "./compare.mjs";
import { generatedSource, timed } from "./support.mjs";

const TURNS = 5;
/** The plugin's engine is up to 3 times slower, and has 100 ms. */
const SAFE_MS = 33;
const FILES_IN_A_CALL = 200;

/** @typedef {{ file: string, verdict: string, ms: number }} Run */

/**
 * The detector's run on each of these files that it selects.
 * @type {(binary: string, principle: string, tree: string, files: string[]) => Run[]}
 */
function runsOn(binary, principle, tree, files) {
  const runs = [];
  for (let from = 0; from < files.length; from += FILES_IN_A_CALL) {
    const some = files.slice(from, from + FILES_IN_A_CALL);
    const report = run(tree, [binary, "try", "--json", "-p", principle, ...some], { exit: [0, 1] });
    for (const { path: file, results } of JSON.parse(report).events) {
      const [{ verdict, ms }] = results;
      if (verdict !== "unselected") runs.push({ file, verdict, ms });
    }
  }
  return runs;
}

/** @param {string} tree */
function sourceFiles(tree) {
  const names = fs.readdirSync(tree, { recursive: true, encoding: "utf8" });
  const sources = names.filter((name) => /\.(?:[cm]?[jt]sx?|py|rs)$/.test(name));
  return sources.filter((name) => !name.includes("node_modules") && isFile(path.join(tree, name)));
}

/** @type {(id: string, runs: Run[]) => void} */
function printRunTimes(id, runs) {
  const times = runs.map(({ verdict, ms }) => (verdict === "unknown" ? Infinity : ms));
  const safeShare = times.filter((ms) => ms < SAFE_MS).length / times.length;
  const unknown = times.filter((ms) => ms === Infinity).length;
  printRow(`patterns: ${id}, runs under ${SAFE_MS} ms`, [`${(safeShare * 100).toFixed(2)}%`]);
  printFigures(`patterns: ${id}, 99th percentile`, " ms", [percentile(times, 0.99)]);
  printRow(`patterns: ${id}, unknown of ${runs.length} runs`, [`${unknown}`]);
}

/**
 * Times the probe against the other binary's, or else against `scan`.
 * @type {(binaries: string[], principle: string, tree: string, scan: string[]) => Promise<void>}
 */
async function probeAgainstScan(binaries, principle, tree, scan) {
  const commands = binaries.map((binary) => [binary, "probe", ".", "-p", principle, "--json"]);
  const [probed] = JSON.parse(run(tree, commands[0], { exit: [0, 1] })).principles;
  assert(probed.findings > 0, "the probe found nothing");
  if (binaries.length === 1) {
    assert(run(tree, scan) !== "", "ast-grep found nothing");
    commands.push(scan);
  }
  const times = await mediansInTurns(
    commands,
    TURNS,
    (command) => timed(() => run(tree, command, { exit: [0, 1] })).ms,
  );
  const rival = binaries.length === 1 ? ", against ast-grep" : "";
  printFigures(`patterns: ${probed.id}, probe${rival}`, " ms", times);
}

const IDLE_DETECTOR = `import { onWrite } from "@wellactually/sdk/v4";
onWrite({ detect: () => [] });
`;

/**
 * A run on a text without the pattern's words, against that of a detector that does nothing. The
 * time of a run includes compiling the detector, as it does in the plugin.
 * @param {string} binary
 */
async function withoutTheWords(binary) {
  const idle = path.join(temporaryFolder(), "idle");
  writePrinciple(idle, { "detector.ts": IDLE_DETECTOR });
  const text = generatedSource(200_000);
  const files = Array.from({ length: 5 }, (_, number) => `file-${number}.ts`);
  const tree = temporaryFolder();
  for (const file of files) writeFiles(tree, { [file]: text });
  const principles = [path.join(ROOT, "examples/no-await-in-loop"), idle];
  const medians = await mediansInTurns(principles, TURNS, (principle) => {
    const runs = runsOn(binary, principle, tree, files);
    assert.deepEqual(new Set(runs.map(({ verdict }) => verdict)), new Set(["quiet"]));
    return median(runs.map(({ ms }) => ms));
  });
  printFigures("patterns: 200 KB without the words, against no work", " ms", medians);
}

/** @param {import("./support.mjs").Options} options */
export async function patterns({ binaries, tree: givenTree }) {
  // These install the linters, which no other part needs.
  const { astGrep } = await import("../checks/linters/linters.mjs");
  const { EXAMPLES, ruleFileOf } = await import("../checks/patterns/tools.mjs");
  for (const { id, tree: name } of EXAMPLES) {
    const principle = path.join(ROOT, "examples", id);
    const tree = givenTree ?? TREES[name]();
    const runs = runsOn(binaries[0], principle, tree, sourceFiles(tree));
    // The given tree need not have all three languages.
    if (givenTree && runs.length === 0) continue;

    // Both tools get only the files that the principle selects.
    const selected = temporaryFolder();
    for (const { file } of runs) fs.cpSync(path.join(tree, file), path.join(selected, file));
    const scan = [astGrep(), "scan", "--rule", ruleFileOf(id), "--json=stream", "."];
    await probeAgainstScan(binaries, principle, selected, scan);
    printRunTimes(id, runs);
  }
  await withoutTheWords(binaries[0]);
}
