// Runs the syntax helper and ast-grep on one tree. The helper runs in Node, where it has no cap
// of 20 findings.
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { buildSync } from "esbuild";
import { readText, ROOT, temporaryFolder } from "../support.mjs";
import { astGrepHits } from "./tools.mjs";

/**
 * @typedef {import("./cases.mjs").Language} Language
 * @typedef {{ start: number, end: number }} Span
 * @typedef {Record<string, Record<string, Span[]>>} Answers By file, and then by rule.
 * @typedef {{ source: string, agreed: number, extra: string[], missed: string[] }} Comparison
 */

async function loadHelper() {
  const outfile = path.join(temporaryFolder(), "syntax.mjs");
  const resolveDir = path.join(ROOT, "templates/files/helpers");
  const contents = `export * from "./syntax.ts"; export * from "./syntax-scopes.ts";
    export * from "./syntax-source.ts";`;
  buildSync({ stdin: { contents, resolveDir }, outfile, bundle: true, format: "esm" });
  return import(pathToFileURL(outfile).href);
}
const { pattern, scopeAround, sourceOf } = await loadHelper();

/**
 * Where ast-grep finds each pattern and each kind of scope. Where its parser fails, it has no
 * answer to compare with, so such files are left out.
 * @type {(tree: string, language: Language) => Answers}
 */
export function askAstGrep(tree, { name, extensions, patterns, context = "", scopes }) {
  /** @type {Record<string, object>} */
  const rules = { error: { kind: "ERROR" } };
  for (const one of patterns) {
    const [source, selector] = [one].flat();
    const inContext = { context: context.split("…").join(source), selector };
    rules[source] = { pattern: selector ? inContext : source };
  }
  for (const [kind, ofKind] of Object.entries(scopes)) {
    for (const [index, rule] of ofKind.entries()) rules[`${kind}#${index}`] = rule;
  }
  const texts = Object.entries(rules).map(([id, rule]) => {
    return JSON.stringify({ id, language: name, rule });
  });

  /** @type {Answers} */
  const answers = {};
  for (const file of fs.readdirSync(tree, { recursive: true, encoding: "utf8" })) {
    if (extensions.includes(path.extname(file))) answers[file] = {};
  }
  for (const hit of astGrepHits(tree, ["--inline-rules", texts.join("\n---\n")])) {
    const byRule = answers[path.normalize(hit.file)];
    const { range } = hit.metaVariables?.single.PART ?? hit;
    if (byRule) (byRule[hit.ruleId.replace(/#\d$/, "")] ??= []).push(range.byteOffset);
  }
  return Object.fromEntries(Object.entries(answers).filter(([, { error }]) => !error));
}

/**
 * A file as the helper is given it. Each byte past ASCII becomes a letter, so that ast-grep's
 * offsets are offsets of the text.
 * @type {(tree: string, file: string) => { text: string, file: { ext: string } }}
 */
function eventOf(tree, file) {
  const letters = (/** @type {string} */ char) => "é".repeat(Buffer.byteLength(char));
  const text = readText(path.join(tree, file)).replace(/\P{ASCII}/gu, letters);
  return { text, file: { ext: path.extname(file) } };
}

// ast-grep gives the whole node that a pattern matches, and the helper only the part that the
// pattern spells. So its match may also have a modifier before, and after it a semicolon, or the
// further clauses, declarators, sections and trailing braces of the same node.
const BEFORE_PATTERN = /^(?:(?:async|const|static)\s+)*$/;
const AFTER_PATTERN = /^\s*(?:;?\s*$|;?\s*(?:else|elif|except|catch|finally)\b|[,{]|\.\.)/;

/**
 * For each pattern, the number of matches that both find, and those that only one does. Two
 * matches agree when they start on the same line and have the same text.
 * @type {(tree: string, language: Language, answers: Answers) => Comparison[]}
 */
export function compareMatches(tree, { patterns }, answers) {
  /** @type {Comparison[]} */
  const results = patterns.map((one) => {
    return { source: [one].flat()[0], agreed: 0, extra: [], missed: [] };
  });
  // ast-grep does not parse what a macro is given, or what it stands for.
  const finders = results.map(({ source }) => pattern(source).notInside("macro"));
  for (const [file, byRule] of Object.entries(answers)) {
    const event = eventOf(tree, file);
    const { code, lineOf } = sourceOf(event);
    for (const [index, result] of results.entries()) {
      /** @type {Map<number, Span[]>} */
      const theirs = new Map();
      for (const span of byRule[result.source] ?? []) {
        theirs.set(lineOf(span.start), [...(theirs.get(lineOf(span.start)) ?? []), span]);
      }
      for (const { line, text } of finders[index].find(event)) {
        const onLine = theirs.get(line) ?? [];
        const same = onLine.findIndex(({ start, end }) => {
          const at = event.text.indexOf(text, start);
          if (at < 0 || at + text.length > end + 1) return false;
          const [before, after] = [code.slice(start, at), code.slice(at + text.length, end)];
          return BEFORE_PATTERN.test(before) && AFTER_PATTERN.test(after);
        });
        if (same < 0) result.extra.push(`${file}:${line}: ${text}`);
        else result.agreed += onLine.splice(same, 1).length;
      }
      for (const [line, spans] of theirs) {
        for (const { start, end } of spans) {
          result.missed.push(`${file}:${line}: ${event.text.slice(start, end)}`);
        }
      }
    }
  }
  return results;
}

/** A name before a bracket or a dot. Scopes are compared at each. */
const PLACE = /(?<![\w$])(?!(?:if|for|while|switch|catch|func|function|async)\b)[a-z_]\w*[(.]/gi;

/**
 * For each kind of scope, the places around which both count the same number of such scopes, and
 * those where the helper counts more or fewer. Places that neither has in one are not counted.
 * @type {(tree: string, language: Language, answers: Answers) => Comparison[]}
 */
export function compareScopes(tree, { scopes }, answers) {
  /** @type {Comparison[]} */
  const results = Object.keys(scopes).map((source) => {
    return { source, agreed: 0, extra: [], missed: [] };
  });
  for (const [file, byRule] of Object.entries(answers)) {
    const source = sourceOf(eventOf(tree, file));
    for (const { index: at } of source.code.matchAll(PLACE)) {
      /** @type {string[]} */
      const kinds = [];
      for (let scope = scopeAround(source, at); scope; scope = scope.outer()) {
        kinds.push(scope.kind);
      }
      if (kinds.includes("macro")) continue;
      for (const result of results) {
        const spans = byRule[result.source] ?? [];
        const theirs = spans.filter(({ start, end }) => start <= at && at < end).length;
        const ours = kinds.filter((kind) => kind === result.source).length;
        if (ours === theirs) {
          if (ours > 0) result.agreed++;
          continue;
        }
        const place = `${file}:${source.lineOf(at)}: ${source.text.slice(at, at + 40)}`;
        (ours > theirs ? result.extra : result.missed).push(place);
      }
    }
  }
  return results;
}
