// The real tools that patterns are compared with, at pinned versions.
import fs from "node:fs";
import path from "node:path";
import { CHECKS, install, readText, run } from "../support.mjs";
import { pipInstall } from "./trees.mjs";

const RUFF = "ruff==0.17.8";
export const PATTERNS = path.join(CHECKS, "patterns");
install(PATTERNS);

/** The program itself: its package links it only in an install script, and those are not run. */
function findAstGrep() {
  const scope = path.join(PATTERNS, "node_modules/@ast-grep");
  const [forThisSystem] = fs.readdirSync(scope).filter((name) => name.startsWith("cli-"));
  return path.join(scope, forThisSystem, "ast-grep");
}
export const AST_GREP = findAstGrep();

/**
 * @typedef {{ ruleId: string, file: string, text: string, range: { start: { line: number } } }} Hit
 * @type {(tree: string, rules: string[]) => Hit[]}
 */
export function astGrep(tree, rules) {
  const lines = run(tree, [AST_GREP, "scan", ...rules, "--json=stream", "."]).split("\n");
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

/** @param {string} tree */
function eslintPlaces(tree) {
  const all = fs.readdirSync(tree, { recursive: true, encoding: "utf8" });
  // ESLint is slow, and its rule finds nothing in a file without the word.
  const files = all.filter(
    (file) => /\.[cm]?[jt]sx?$/.test(file) && readText(path.join(tree, file)).includes("await"),
  );
  const eslint = [process.execPath, path.join(PATTERNS, "node_modules/eslint/bin/eslint.js")];
  const config = ["--config", path.join(PATTERNS, "eslint.config.cjs"), "--no-inline-config"];
  const report = run(tree, [...eslint, ...config, "--format=json", ...files], { exit: [0, 1] });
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
  const ruff = path.join(pipInstall([RUFF]), "bin/ruff");
  const options = ["--isolated", "--no-cache", "--ignore-noqa", "--exit-zero", "--exclude="];
  return run(tree, [ruff, "check", ...options, "--select=B006", "--output-format=sarif", "."]);
}

/** @param {string} tree */
function unwrapPlaces(tree) {
  const hits = astGrep(tree, ["--rule", path.join(PATTERNS, "no-unwrap.yml")]);
  return hits.map(({ file, range }) => `${file}:${range.start.line + 1}\n`).join("");
}

/** The examples that use a pattern. `expected` gives what a real tool finds, for `--expect`. */
export const EXAMPLES = [
  { id: "no-await-in-loop", tree: "scripts", tool: "ESLint", expected: eslintPlaces },
  { id: "no-mutable-default", tree: "python", tool: "ruff", expected: ruffPlaces },
  { id: "no-unwrap", tree: "rust", tool: "ast-grep", expected: unwrapPlaces },
];
