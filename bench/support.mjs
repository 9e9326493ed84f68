// What the benchmarks share: their options, their inputs and the clock.
import fs from "node:fs";
import path from "node:path";
import { linkPackage, readFiles, ROOT, temporaryFolder, writeFiles } from "../checks/support.mjs";

/**
 * @typedef {object} Options
 * @property {string[]} binaries The `wa` to measure, and perhaps another one to compare it with.
 * @property {string} [tree] A folder of real files to probe.
 */

/** For a timed program. Reading extra certificates slows Node's start, which would flatter `wa`. */
export const WITHOUT_EXTRA_CERTIFICATES = { NODE_EXTRA_CA_CERTS: "" };

const WORKLOAD = path.join(ROOT, "bench/workload");

/**
 * A temporary copy of the workload, with its principles repeated until there are `count`.
 * @param {number} count
 */
export function workloadOf(count) {
  const repository = temporaryFolder();
  for (const name of ["package.json", "packages"]) {
    fs.cpSync(path.join(WORKLOAD, name), path.join(repository, name), { recursive: true });
  }
  linkPackage(repository, "text-kit", "packages/text-kit");
  const names = fs.readdirSync(path.join(WORKLOAD, "principles")).sort();
  const samples = names.map((name) => ({
    name,
    files: readFiles(path.join(WORKLOAD, "principles", name)),
  }));
  for (let number = 0; number < count; number++) {
    const { name, files } = samples[number % samples.length];
    // A line of its own in each copy, so that no cache can treat the copies as one.
    const mark = `export const copy = ${number};\n`;
    const folder = path.join(repository, "principles", `${name}-${number}`);
    for (const [file, text] of Object.entries(files)) {
      writeFiles(folder, { [file]: file.endsWith(".ts") ? text + mark : text });
    }
  }
  return repository;
}

/**
 * TypeScript of `length` characters, or up to one function more.
 * @param {number} length
 */
export function generatedSource(length, seed = 0) {
  let text = "";
  for (let number = seed; text.length < length; number++) {
    text += `// Loads record ${number}.
export function load${number}(path: string) {
  try {
    return parse(path, "record ${number}");
  } catch (error) {
    ${number % 500 === 0 ? "" : "report(error);"}
  }
}
`;
  }
  return text;
}

/**
 * @template Result
 * @param {() => Result} work
 */
export function timed(work) {
  const start = performance.now();
  const result = work();
  return { ms: performance.now() - start, result };
}

/**
 * "98" if every run did the same amount of work, and otherwise "98 or 102".
 * @param {Set<number>} counts
 */
export const countsInTitle = (counts) => [...counts].join(" or ");
