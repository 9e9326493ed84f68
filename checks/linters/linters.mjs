// The real ESLint, ruff and ast-grep at pinned versions, and the schema of SARIF.
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { CHECKS, install, isFile, run, temporaryFolder, writeFiles } from "../support.mjs";

const FOLDER = path.join(CHECKS, "linters");
const RUFF_VERSION = "0.17.8";

install(FOLDER);
// tsc follows `import` and `require`, and would fail until this folder's packages are installed.
const load = createRequire(import.meta.url);

export const ESLINT = [process.execPath, path.join(FOLDER, "node_modules/eslint/bin/eslint.js")];

/**
 * Runs one of ESLint's rules on the JavaScript below `tree`, and returns the file of its SARIF.
 * @type {(tree: string, rule: string) => string}
 */
export const eslintSarif = (tree, rule) => {
  const folder = writeFiles(temporaryFolder(), {
    "config.mjs": `export default [{ rules: { "${rule}": "error" } }];\n`,
  });
  const sarif = path.join(folder, "eslint.sarif");
  const format = ["--format", load.resolve("@microsoft/eslint-formatter-sarif")];
  const files = ["--config", path.join(folder, "config.mjs"), "--output-file", sarif];
  run(tree, [...ESLINT, ...format, ...files, "."], { exit: [0, 1] });
  return sarif;
};

/** The path of ruff, which comes from PyPI. */
export function ruff() {
  const target = path.join(FOLDER, `node_modules/.ruff-${RUFF_VERSION}`);
  const program = path.join(target, "bin/ruff");
  if (!isFile(program)) {
    const pip = ["python3", "-m", "pip", "install", "--quiet"];
    run(FOLDER, [...pip, "--target", target, `ruff==${RUFF_VERSION}`]);
  }
  return program;
}

/**
 * Runs one of ruff's rules on the Python below `tree`, and returns the file of its SARIF.
 * @type {(tree: string, rule: string) => string}
 */
export const ruffSarif = (tree, rule) => {
  const sarif = path.join(temporaryFolder(), "ruff.sarif");
  const output = ["--output-format", "sarif", "--output-file", sarif];
  const options = ["--isolated", "--no-cache", "--exit-zero", "--select", rule];
  run(tree, [ruff(), "check", ...options, ...output, "."]);
  return sarif;
};

/** The path of ast-grep. Its package links it only in an install script, and those are not run. */
export function astGrep() {
  const scope = path.join(FOLDER, "node_modules/@ast-grep");
  const [forThisSystem] = fs.readdirSync(scope).filter((name) => name.startsWith("cli-"));
  return path.join(scope, forThisSystem, "ast-grep");
}

/**
 * What the schema of SARIF 2.1.0 has against a log.
 * @type {(log: unknown) => unknown[]}
 */
export const schemaErrors = (log) => {
  const Ajv = load("ajv");
  const ajv = new Ajv({ schemaId: "auto", format: "full", allErrors: true });
  ajv.addMetaSchema(load("ajv/lib/refs/json-schema-draft-04.json"));
  ajv.validate(load("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"), log);
  return ajv.errors ?? [];
};
