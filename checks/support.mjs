// What the checks and the benchmarks share. It needs nothing but Node.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
export const CHECKS = path.join(ROOT, "checks");

/** @type {(message: string) => never} */
export const refuse = (message) => {
  console.error(message);
  process.exit(2);
};

/** @param {string} file */
export const isFile = (file) => fs.statSync(file, { throwIfNoEntry: false })?.isFile() ?? false;

export const WA = path.resolve(process.argv[2] ?? "");
if (!isFile(WA)) {
  const example = `node ${process.argv[1]} target/release/wa`;
  refuse(`The first argument must be the path of the wa binary, as in: ${example}`);
}

const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "wa-")));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true }));
// Node runs no exit handler when a signal ends it.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(130));

/** A new empty folder, which is removed on exit. */
export const temporaryFolder = () => fs.mkdtempSync(path.join(scratch, "folder-"));

/**
 * No program sees the user's own settings or token, and all find the pinned `tsc`.
 * @type {Record<string, string>}
 */
export const ENVIRONMENT = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !name.startsWith("WELLACTUALLY_")),
  ),
  WELLACTUALLY_HOME: temporaryFolder(),
  NO_COLOR: "1",
  PATH: [path.join(CHECKS, "node_modules/.bin"), process.env.PATH].join(path.delimiter),
};

/**
 * Runs a program to its end, and throws with its output unless it exits as expected.
 * @param {string} cwd
 * @param {string[]} command
 * @param {{ exit?: number | number[], env?: Record<string, string> }} options
 */
export function run(cwd, [program, ...args], { exit = 0, env } = {}) {
  const limits = { timeout: 600_000, maxBuffer: 1 << 30 };
  const done = spawnSync(program, args, {
    cwd,
    env: { ...ENVIRONMENT, ...env },
    encoding: "utf8",
    ...limits,
  });
  const line = [path.basename(program), ...args].join(" ");
  if (done.error) throw new Error(`\`${line}\` could not be run: ${done.error.message}`);
  const expected = [exit].flat();
  if (done.status !== null && expected.includes(done.status)) return done.stdout;
  const said = (done.stdout + done.stderr).slice(-6000);
  const ended = done.status ?? done.signal;
  const wanted = expected.join(" or ");
  throw new Error(`\`${line}\` ended with ${ended}, and ${wanted} was expected\n${said}`);
}

/** @type {(cwd: string, ...args: string[]) => string} */
export const wa = (cwd, ...args) => run(cwd, [WA, ...args]);

/** @type {(cwd: string, ...args: string[]) => any} */
export const waJson = (cwd, ...args) => JSON.parse(wa(cwd, ...args, "--json"));

/**
 * The part of `wa test --json` that the scripts read.
 * @typedef {object} Call
 * @property {string} event
 * @property {string | null} path
 * @property {string} verdict
 * @property {object[]} findings
 * @property {number} ms
 *
 * @typedef {{ file: string, name: string, status: string, calls: Call[] }} Test
 * @typedef {{ ok: boolean, principles: { id: string, ok: boolean, tests: Test[] }[] }} TestReport
 */

/** @param {TestReport} report */
export function passedTests(report) {
  const tests = report.principles.flatMap((principle) => principle.tests);
  return tests.filter((test) => test.status === "passed");
}

/**
 * Installs a folder's locked packages, unless that was done since its lock last changed.
 * @param {string} folder
 */
export function install(folder) {
  /** @param {string} file */
  const changed = (file) =>
    fs.statSync(path.join(folder, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (changed("node_modules/.package-lock.json") >= changed("package-lock.json")) return;
  console.error(`Installing the packages of ${path.relative(ROOT, folder)}`);
  run(folder, ["npm", "ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"]);
}

/**
 * The command for vitest at its fastest setting.
 * @type {(config: string, root: string) => string[]}
 */
export const vitest = (config, root) => {
  const program = [process.execPath, path.join(CHECKS, "node_modules/vitest/vitest.mjs")];
  return [...program, "run", "--config", config, "--pool=threads", "--no-isolate", "--root", root];
};

/** @type {(file: string) => string} */
export const readText = (file) => fs.readFileSync(file, "utf8");

/**
 * The texts of the files below a folder, by their paths from it.
 * @type {(folder: string) => Record<string, string>}
 */
export const readFiles = (folder) => {
  /** @type {Record<string, string>} */
  const texts = {};
  for (const name of fs.readdirSync(folder, { recursive: true, encoding: "utf8" }).sort()) {
    const file = path.join(folder, name);
    if (!name.includes("node_modules") && isFile(file)) texts[name] = readText(file);
  }
  return texts;
};

/**
 * Returns the folder.
 * @type {(folder: string, files: Record<string, string>) => string}
 */
export const writeFiles = (folder, files) => {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
  return folder;
};

const ADVICE = `# Look again

This deserves a second look.

Read it once more, slowly, before you go on with the work.
`;

/**
 * Writes `files` beside some advice, and returns the principle's folder.
 * @type {typeof writeFiles}
 */
export const writePrinciple = (folder, files) =>
  writeFiles(folder, { "principle.md": ADVICE, ...files });

/**
 * A temporary copy of a folder of the repository.
 * @param {string} name
 */
export const copyOf = (name) => writeFiles(temporaryFolder(), readFiles(path.join(ROOT, name)));

/** A temporary copy of the examples, with the helpers where `wa add --shared` puts them. */
export const copyOfExamples = () => {
  const folder = copyOf("examples");
  const helpers = readFiles(path.join(ROOT, "templates/files/helpers"));
  writeFiles(path.join(folder, "packages/wa-helpers"), helpers);
  return folder;
};

/**
 * Links a workspace package as npm would.
 * @type {(repository: string, name: string, folder: string) => void}
 */
export const linkPackage = (repository, name, folder) => {
  const link = path.join(repository, "node_modules", name);
  fs.mkdirSync(path.dirname(link), { recursive: true });
  fs.symlinkSync(path.join(repository, folder), link, "junction");
};
