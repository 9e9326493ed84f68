// Runs the syntax helper and ast-grep on one tree. The helper runs in Node, where it has no cap
// of 20 findings.
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { buildSync } from "esbuild";
import { readText, ROOT, temporaryFolder } from "../support.mjs";
import { astGrepHits } from "./tools.mjs";

async function loadHelper() {
  const outfile = path.join(temporaryFolder(), "syntax.mjs");
  const entryPoints = [path.join(ROOT, "templates/files/helpers/syntax.ts")];
  buildSync({ entryPoints, outfile, bundle: true, format: "esm" });
  return import(pathToFileURL(outfile).href);
}
const { pattern } = await loadHelper();

/**
 * Two matches agree when they start on the same line and have the same text. ast-grep counts a
 * statement's semicolon as part of it.
 * @type {(file: string, line: number, text: string) => string}
 */
const keyOf = (file, line, text) => `${path.normalize(file)}:${line}: ${text.replace(/;$/, "")}`;

/**
 * For each pattern, the number of matches that both find, and those that only one does.
 * @param {string} tree
 * @param {{ name: string, ext: string, patterns: string[] }} language
 */
export function compare(tree, { name, ext, patterns }) {
  const rules = patterns.map((source, index) => {
    return JSON.stringify({ id: `${index}`, language: name, rule: { pattern: source } });
  });
  rules.push(JSON.stringify({ id: "error", language: name, rule: { kind: "ERROR" } }));
  const hits = astGrepHits(tree, ["--inline-rules", rules.join("\n---\n")]);
  // Where ast-grep's parser fails, it has no answer to compare with.
  const errors = hits.filter((hit) => hit.ruleId === "error");
  const unparsed = new Set(errors.map((hit) => path.normalize(hit.file)));
  /** @param {string} file */
  const counts = (file) => file.endsWith(ext) && !unparsed.has(path.normalize(file));

  const theirs = patterns.map(() => new Set());
  for (const hit of hits) {
    if (!counts(hit.file)) continue;
    theirs[Number(hit.ruleId)].add(keyOf(hit.file, hit.range.start.line + 1, hit.text));
  }

  const ours = patterns.map(() => new Set());
  // ast-grep does not parse what a Rust macro is given.
  const finders = patterns.map((source) => pattern(source).notInside("macro"));
  for (const file of fs.readdirSync(tree, { recursive: true, encoding: "utf8" })) {
    if (!counts(file)) continue;
    const event = { text: readText(path.join(tree, file)), file: { ext } };
    for (const [index, finder] of finders.entries()) {
      for (const { line, text } of finder.find(event)) ours[index].add(keyOf(file, line, text));
    }
  }

  return patterns.map((source, index) => {
    const extra = [...ours[index]].filter((key) => !theirs[index].has(key));
    const missed = [...theirs[index]].filter((key) => !ours[index].has(key));
    return { source, agreed: ours[index].size - extra.length, extra, missed };
  });
}
