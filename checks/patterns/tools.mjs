// What the real tools find in a tree.
import fs from "node:fs";
import path from "node:path";
import { astGrep, ESLINT, ruff } from "../linters/linters.mjs";
import { CHECKS, readText, run } from "../support.mjs";

/**
 * The file with the ast-grep rule that is nearest to an example.
 * @param {string} id
 */
export const ruleFileOf = (id) => path.join(CHECKS, "patterns", `${id}.yml`);

/**
 * @typedef {{ start: { line: number }, byteOffset: { start: number, end: number } }} Range
 * @typedef {{ single: Record<string, { range: Range }> }} Holes
 * @typedef {{ ruleId: string, file: string, range: Range, metaVariables?: Holes }} Hit
 * @type {(tree: string, rules: string[]) => Hit[]}
 */
export function astGrepHits(tree, rules) {
  const lines = run(tree, [astGrep(), "scan", ...rules, "--json=stream", "."]).split("\n");
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

/** @param {string} tree */
function eslintPlaces(tree) {
  const all = fs.readdirSync(tree, { recursive: true, encoding: "utf8" });
  // ESLint is slow, and its rule finds nothing in a file without the word.
  const files = all.filter(
    (file) => /\.[cm]?[jt]sx?$/.test(file) && readText(path.join(tree, file)).includes("await"),
  );
  const configFile = path.join(CHECKS, "linters/no-await-in-loop.config.cjs");
  const config = ["--config", configFile, "--no-inline-config"];
  const report = run(tree, [...ESLINT, ...config, "--format=json", ...files], { exit: [0, 1] });
  let places = "";
  for (const { filePath, messages } of JSON.parse(report)) {
    for (const { line, fatal, ruleId } of messages) {
      // A file that ESLint cannot parse has no answer to compare with.
      if (fatal) fs.rmSync(filePath);
      else if (ruleId) places += `${filePath}:${line}\n`;
    }
  }
  return places;
}

/** @param {string} tree */
function ruffPlaces(tree) {
  const options = ["--isolated", "--no-cache", "--ignore-noqa", "--exit-zero", "--exclude="];
  return run(tree, [ruff(), "check", ...options, "--select=B006", "--output-format=sarif", "."]);
}

/** @param {string} tree */
function unwrapPlaces(tree) {
  const hits = astGrepHits(tree, ["--rule", ruleFileOf("no-unwrap")]);
  return hits.map(({ file, range }) => `${file}:${range.start.line + 1}\n`).join("");
}

/** The examples that use a pattern. `expected` gives what a real tool finds, for `--expect`. */
export const EXAMPLES = [
  { id: "no-await-in-loop", tree: "scripts", tool: "ESLint", expected: eslintPlaces },
  { id: "no-mutable-default", tree: "python", tool: "ruff", expected: ruffPlaces },
  { id: "no-unwrap", tree: "rust", tool: "ast-grep", expected: unwrapPlaces },
];
