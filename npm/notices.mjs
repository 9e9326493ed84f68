// The licence notices of all that is built into one system's binary.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";

/**
 * @typedef {object} Crate
 * @property {string} name
 * @property {string} version
 * @property {string | null} source It is null for the workspace's own crates.
 * @property {string | null} license
 * @property {string | null} repository
 * @property {string[]} authors
 * @property {string} manifest_path
 */

const NOTICE_FILE = /^(licen[cs]e|copying|copyright|notice|unlicense)(?!.*\.(rs|c|h)$)/i;
const NOT_BUILT_IN = new Set(["tests", "test", "benches", "examples", "test262"]);
const RULE = "=".repeat(80);

const INTRODUCTION = `\
wa is built from the Rust crates below, some of which hold C code, and from Rust's standard
library (MIT OR Apache-2.0, copyright the Rust Project Contributors). The binaries for Linux and
macOS also hold parts of Zig's run-time library (MIT, copyright the Zig contributors). The one for
Windows holds parts of MinGW-w64's (ZPL-2.1 and public domain, copyright the mingw-w64 project) and
of GCC's (GPL-3.0 with the GCC Runtime Library Exception).
`;

/** @type {(root: string, ...args: string[]) => string} */
const cargo = (root, ...args) =>
  execFileSync("cargo", [...args, "--locked"], { cwd: root, encoding: "utf8", maxBuffer: 1 << 28 });

/** @type {(root: string, target: string) => Crate[]} */
function linkedCrates(root, target) {
  const edges = ["--edges", "normal,no-proc-macro", "--prefix", "none"];
  const tree = cargo(root, "tree", "--package", "wa-cli", "--target", target, ...edges);
  const linked = new Set(tree.split("\n").map((line) => line.split(" ", 2).join(" ")));
  const metadata = cargo(root, "metadata", "--format-version", "1", "--filter-platform", target);
  /** @type {Crate[]} */
  const crates = JSON.parse(metadata).packages;
  return crates.filter(({ name, version, source }) => source && linked.has(`${name} v${version}`));
}

/**
 * C libraries lie in folders of their crates, with notices of their own.
 * @type {(folder: string) => string[]}
 */
function noticesBelow(folder) {
  const texts = [];
  for (const name of fs.readdirSync(folder).sort()) {
    const file = path.join(folder, name);
    if (fs.statSync(file).isDirectory()) {
      if (!NOT_BUILT_IN.has(name)) texts.push(...noticesBelow(file));
    } else if (NOTICE_FILE.test(name)) {
      texts.push(fs.readFileSync(file, "utf8").replaceAll("\r\n", "\n").trimEnd());
    }
  }
  return texts;
}

/**
 * For a crate that was published without its licence file.
 * @type {(root: string, crate: Crate) => string}
 */
function standardNotice(root, crate) {
  if (crate.license?.includes("Apache-2.0")) return "The terms are in the file LICENSE-APACHE.";
  const file = path.join(root, "npm/licences", `${crate.license}.txt`);
  if (!fs.existsSync(file)) {
    throw new Error(`${crate.name} has no licence file. Put its licence's terms into ${file}.`);
  }
  const holders = crate.authors.join(", ") || `the authors of ${crate.name}`;
  return `Copyright (c) ${holders}\n\n${fs.readFileSync(file, "utf8").trimEnd()}`;
}

/**
 * A list of the crates, and then each distinct text once.
 * @type {(root: string, target: string) => string}
 */
export function notices(root, target) {
  const list = [];
  /** @type {Map<string, string[]>} */
  const cratesByText = new Map();
  for (const crate of linkedCrates(root, target)) {
    const title = `${crate.name} ${crate.version}`;
    const texts = new Set(noticesBelow(path.dirname(crate.manifest_path)));
    if (texts.size === 0) texts.add(standardNotice(root, crate));
    list.push([title, crate.license, crate.repository].filter(Boolean).join(", "));
    for (const text of texts) cratesByText.set(text, [...(cratesByText.get(text) ?? []), title]);
  }

  const parts = [INTRODUCTION, `${list.join("\n")}\n`];
  for (const [text, titles] of cratesByText) {
    parts.push(`${RULE}\n${titles.join("\n")}\n${RULE}\n\n${text}\n`);
  }
  return parts.join("\n");
}
