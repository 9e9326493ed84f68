// `wa probe` with the workload's four principles. A selected event is one run of one detector.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { run, temporaryFolder, writeFiles } from "../checks/support.mjs";
import { mediansInTurns, printFigures } from "./compare.mjs";
import { peakMemory } from "./memory.mjs";
import { generatedSource, timed, workloadOf } from "./support.mjs";

/**
 * One file in `every` is full of catch blocks, which the workload's detector takes apart. The
 * detector only searches the others.
 * @param {number} every
 */
function sourceTree(every) {
  const tree = temporaryFolder();
  for (let number = 0; number < 1000; number++) {
    let text = generatedSource(5000, number);
    if (number % every !== 0) text = text.replaceAll("catch (error)", "finally");
    writeFiles(tree, { [`part-${number % 50}/file-${number}.ts`]: text });
  }
  return tree;
}

/** 100,000 small files, as hard links: some disks take minutes to delete as many real ones. */
function wideTree() {
  const tree = temporaryFolder();
  for (let part = 0; part < 100; part++) {
    const folder = writeFiles(path.join(tree, `part-${part}`), {
      "file-0.ts": generatedSource(100, part),
    });
    for (let number = 1; number < 1000; number++) {
      const name = `file-${number}.${number % 5 === 0 ? "ts" : "txt"}`;
      fs.linkSync(path.join(folder, "file-0.ts"), path.join(folder, name));
    }
  }
  return tree;
}

/**
 * @param {string} binary
 * @param {string} repository
 * @param {string} tree
 */
function selectedEachSecond(binary, repository, tree) {
  const { ms, result } = timed(() => run(repository, [binary, "probe", tree, "--json"]));
  let selected = 0;
  for (const principle of JSON.parse(result).principles) selected += principle.selected;
  assert(selected > 0, `no principle selected a file of ${tree}`);
  return selected / (ms / 1000);
}

/** @param {import("./support.mjs").Options} options */
export async function probe({ binaries, tree }) {
  const repository = workloadOf(4);
  const trees = new Map([
    ["5 KB, 1 in 20 has catch", sourceTree(20)],
    ["5 KB, all have catch", sourceTree(1)],
  ]);
  if (tree) trees.set("the given tree", tree);
  for (const [name, folder] of trees) {
    const rates = await mediansInTurns(binaries, 3, (binary) =>
      selectedEachSecond(binary, repository, folder),
    );
    printFigures(`probe: selected events a second, ${name}`, "", rates, { moreIsBetter: true });
  }

  const wide = wideTree();
  const peaks = await mediansInTurns(binaries, 1, (binary) =>
    peakMemory(repository, [binary, "probe", wide, "--json"]),
  );
  printFigures("probe: peak memory at 100,000 files, a fifth selected", " MB", peaks);
}
