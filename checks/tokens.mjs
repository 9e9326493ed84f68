// Usage: node checks/tokens.mjs WA [FOLDER…]
// Compares `codeOnly`, as `wa add code` hands it out, with the tokens of TypeScript and of Python,
// character by character. With folders, it reads their files in place of its own samples.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { transformSync } from "esbuild";
import { check } from "./harness.mjs";
import { CHECKS, install, readText, temporaryFolder, wa, writePrinciple } from "./support.mjs";
import { startPython } from "./tokens/python.mjs";
import { startTypeScript } from "./tokens/typescript.mjs";

const FOLDERS = process.argv.slice(3);
const SCRIPT = /\.(?:[cm]?[jt]s|[jt]sx)$/;
const MAX_SHOWN = 20;

/** Sources with JSX and without, declarations, bundles and minified code. */
const SCRIPT_SAMPLES = [
  "tokens/node_modules/ra-ui-materialui/src",
  "tokens/node_modules/react-native-paper/src",
  "tokens/node_modules/pyodide",
  "node_modules/zod/src/v4/core",
  "node_modules/vitest/dist",
];
/** Python is slow in WebAssembly, so the check takes a part of its library. */
const EVERY_NTH_PYTHON_FILE = 3;

/** @typedef {[name: string, text: string]} Sample */

/** @returns {Promise<(text: string, ext: string, options: object) => string>} */
async function loadCodeOnly() {
  const principle = writePrinciple(path.join(temporaryFolder(), "tokens"), { "detector.ts": "" });
  wa(principle, "add", "code");
  const { code } = transformSync(readText(path.join(principle, "code.ts")), { loader: "ts" });
  const compiled = path.join(principle, "code.mjs");
  fs.writeFileSync(compiled, code);
  return (await import(pathToFileURL(compiled).href)).codeOnly;
}

/**
 * @param {string[]} folders
 * @param {RegExp} pattern
 * @returns {Generator<Sample>}
 */
function* filesBelow(folders, pattern) {
  for (const folder of folders) {
    for (const entry of fs.readdirSync(folder, { recursive: true, withFileTypes: true })) {
      if (!entry.isFile() || !pattern.test(entry.name)) continue;
      const file = path.join(entry.parentPath, entry.name);
      // Both references drop a byte order mark, which would shift their offsets.
      yield [file, readText(file).replace(/^\uFEFF/, "")];
    }
  }
}

/**
 * The place of the first difference, and the text around it.
 * @type {(sample: Sample, expected: string, actual: string) => string}
 */
function describeDifference([name, text], expected, actual) {
  let at = 0;
  while (expected[at] === actual[at]) at++;
  const line = text.slice(0, at).split("\n").length;
  /** @param {string} version */
  const near = (version) => JSON.stringify(version.slice(Math.max(0, at - 40), at + 40));
  return `${name}:${line}\n  text ${near(text)}\n  want ${near(expected)}\n  got  ${near(actual)}`;
}

/**
 * Fails on any difference. The reference gives `undefined` for a file that it cannot read.
 * @param {Iterable<Sample>} samples
 * @param {(name: string, text: string) => string | undefined} reference
 * @param {number} fewestFiles
 */
function compare(samples, reference, fewestFiles) {
  const differences = [];
  let files = 0;
  let characters = 0;
  for (const [name, text] of samples) {
    const expected = reference(name, text);
    if (expected === undefined) continue;
    files++;
    characters += text.length;
    const actual = codeOnly(text, path.extname(name), { blankJsxText: true });
    if (actual !== expected) differences.push(describeDifference([name, text], expected, actual));
  }
  const megabytes = (characters / 1e6).toFixed(1);
  console.log(`        ${files - differences.length} of ${files} files agree (${megabytes} MB)`);
  assert(differences.length === 0, differences.slice(0, MAX_SHOWN).join("\n"));
  assert(FOLDERS.length > 0 || files >= fewestFiles, `Only ${files} files were compared.`);
}

install(path.join(CHECKS, "tokens"));
const codeOnly = await loadCodeOnly();

await check("tokens: code.ts agrees with TypeScript on real files, JSX included", () => {
  const typescript = startTypeScript();
  const ownSamples = SCRIPT_SAMPLES.map((folder) => path.join(CHECKS, folder));
  try {
    const samples = filesBelow(FOLDERS.length > 0 ? FOLDERS : ownSamples, SCRIPT);
    compare(samples, typescript.codeOnly, 800);
  } finally {
    typescript.close();
  }
});

await check("tokens: code.ts agrees with Python on real files", async () => {
  const python = await startPython();
  const library = Object.entries(python.library());
  const ownSamples = library.filter((_, index) => index % EVERY_NTH_PYTHON_FILE === 0);
  const samples = FOLDERS.length > 0 ? filesBelow(FOLDERS, /\.pyi?$/) : ownSamples;
  compare(samples, (_, text) => python.codeOnly(text), 150);
});
