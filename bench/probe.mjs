// `wa probe` with the workload's four principles. A selected event is one run of one detector.
import assert from "node:assert/strict";
import { temporaryFolder, WA, waJson, writeFiles } from "../checks/support.mjs";
import { figure, generatedSource, grow, medianOf, peakMemory, row, timed } from "./support.mjs";

/** @type {(count: number, bytes: number) => string} */
const generatedTree = (count, bytes) => {
  const files = Array.from({ length: count }, (_, at) => [
    `part-${at % 100}/file-${at}.ts`,
    generatedSource(bytes, at),
  ]);
  return writeFiles(temporaryFolder(), Object.fromEntries(files));
};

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
  const generated = selectedEachSecond(repository, generatedTree(2000, 5000));
  row("probe: selected events a second, 2,000 files of 5 KB", figure(generated, ""));
  if (tree) row("probe: selected events a second, the given tree", figure(selectedEachSecond(repository, tree), ""));
  const peak = await peakMemory(repository, [WA, "probe", generatedTree(100_000, 100), "--json"]);
  row("probe: peak memory at 100,000 small files", figure(peak, " MB"));
}
