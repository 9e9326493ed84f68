// What the benchmarks share: their options, their inputs and the clock.
import fs from "node:fs";
import path from "node:path";
import { copyOfExamples, linkPackage, readFiles, ROOT } from "../checks/support.mjs";
import { temporaryFolder, wa, writeFiles } from "../checks/support.mjs";

/**
 * @typedef {object} Options
 * @property {string[]} binaries The `wa` to measure, and perhaps another one to compare it with.
 * @property {string} [tree] A folder of real files to probe.
 */

/** For a timed program. Reading extra certificates slows Node's start, which would flatter `wa`. */
export const WITHOUT_EXTRA_CERTIFICATES = { NODE_EXTRA_CA_CERTS: "" };

const WORKLOAD = path.join(ROOT, "bench/workload");

const PATTERN_EXAMPLES = ["no-await-in-loop", "no-mutable-default", "no-unwrap"];

/**
 * Writes copies of the `samples` to `repository`, in turns, until there are `count`.
 * @param {string} repository
 * @param {{ name: string, files: Record<string, string> }[]} samples
 * @param {number} count
 */
function repeatPrinciples(repository, samples, count) {
  for (let number = 0; number < count; number++) {
    const { name, files } = samples[number % samples.length];
    // A line of its own in each detector and test, so that no cache can treat the copies as one.
    const mark = `export const copy = ${number};\n`;
    const folder = path.join(repository, "principles", `${name}-${number}`);
    for (const [file, text] of Object.entries(files)) {
      writeFiles(folder, { [file]: file.startsWith("detector.") ? text + mark : text });
    }
  }
  return repository;
}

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
  return repeatPrinciples(repository, samples, count);
}

/**
 * The same for the examples that use a pattern. They share the helper in a package, or each has a
 * copy of its own.
 * @param {number} count
 * @param {"shared" | "copied"} helper
 */
export function patternWorkloadOf(count, helper) {
  const examples = copyOfExamples();
  const repository = temporaryFolder();
  for (const name of helper === "shared" ? ["package.json", "packages"] : []) {
    fs.cpSync(path.join(examples, name), path.join(repository, name), { recursive: true });
  }
  const samples = PATTERN_EXAMPLES.map((name) => {
    const files = readFiles(path.join(examples, name));
    if (helper === "shared") return { name, files };
    const folder = writeFiles(path.join(temporaryFolder(), name), {
      ...files,
      "package.json": '{ "private": true, "type": "module" }',
      "detector.ts": files["detector.ts"].replace(/@repo\/wa-helpers\/(\w+)/g, "./$1.ts"),
    });
    wa(folder, "add", "syntax");
    return { name, files: readFiles(folder) };
  });
  return repeatPrinciples(repository, samples, count);
}

/** For a program that must find no builds in the cache. */
export const withEmptyCache = () => ({ WELLACTUALLY_HOME: temporaryFolder() });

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
