// `wa probe` with the workload's four principles. A selected event is one run of one detector.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { temporaryFolder, WA, waJson, writeFiles } from "../checks/support.mjs";
import { figure, generatedSource, grow, medianOf, peakMemory, row, timed } from "./support.mjs";

/**
 * One file in `every` is full of catch blocks, which the workload's detector takes apart. It only searches the others.
 * @param {number} every
 */
function sourceTree(every) {
  const files = Array.from({ length: 1000 }, (_, at) => {
    const text = generatedSource(5000, at);
    return [`part-${at % 50}/file-${at}.ts`, at % every === 0 ? text : text.replaceAll("catch (error)", "finally")];
  });
  return writeFiles(temporaryFolder(), Object.fromEntries(files));
}

/** 100,000 small files. They are hard links, because some disks take minutes to delete as many real ones. */
function wideTree() {
  const tree = temporaryFolder();
  for (let part = 0; part < 100; part++) {
    const folder = writeFiles(path.join(tree, `part-${part}`), { "file-0.ts": generatedSource(100, part) });
    for (let at = 1; at < 1000; at++) {
      fs.linkSync(path.join(folder, "file-0.ts"), path.join(folder, `file-${at}.${at % 5 === 0 ? "ts" : "txt"}`));
    }
  }
  return tree;
}

/** @type {(repository: string, tree: string) => number} */
const selectedEachSecond = (repository, tree) =>
  medianOf(3, () => {
    const { ms, result } = timed(() => waJson(repository, "probe", tree));
    /** @type {{ selected: number }[]} */
    const principles = result.principles;
    const selected = principles.reduce((sum, it) => sum + it.selected, 0);
    assert(selected > 0, `no principle selected a file of ${tree}`);
    return selected / (ms / 1000);
  });

/** @param {{ tree?: string }} options */
export async function probe({ tree }) {
  const repository = grow(4);
  for (const every of [20, 1]) {
    const generated = selectedEachSecond(repository, sourceTree(every));
    row(`probe: selected events a second, 5 KB, 1 in ${every} has catch`, figure(generated, ""));
  }
  if (tree) row("probe: selected events a second, the given tree", figure(selectedEachSecond(repository, tree), ""));
  const peak = await peakMemory(repository, [WA, "probe", wideTree(), "--json"]);
  row("probe: peak memory at 100,000 files, a fifth selected", figure(peak, " MB"));
}
