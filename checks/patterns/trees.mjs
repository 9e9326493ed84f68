// Trees of real code from pinned packages, in temporary folders.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { isFile, readText, ROOT, run, temporaryFolder } from "../support.mjs";

/** A larger file gives no event. */
const LARGEST_FILE = 512 * 1024;

const PACKAGES = {
  npm: ["puppeteer-core@23.11.1", "@trpc/server@11.37.2"],
  pypi: ["mmdet==3.3.0"],
  crates: ["clap_builder", "globset", "ignore", "rustls", "serde_json"],
  java: ["@capacitor/android@6.2.0"],
};

/**
 * Copies the source files below `from` that every tool reads.
 * @type {(from: string, to: string, name: RegExp) => void}
 */
function copySources(from, to, name) {
  for (const file of fs.readdirSync(from, { recursive: true, encoding: "utf8" })) {
    if (!name.test(file) || /node_modules|(?:^|[\\/])\./.test(file)) continue;
    const facts = fs.statSync(path.join(from, file));
    if (facts.isFile() && facts.size <= LARGEST_FILE) {
      fs.cpSync(path.join(from, file), path.join(to, file));
    }
  }
}

/** @type {(specs: string[], name: RegExp) => string} */
function npmTree(specs, name) {
  const tree = temporaryFolder();
  for (const spec of specs) {
    const folder = temporaryFolder();
    const archive = run(folder, ["npm", "pack", "--silent", "--ignore-scripts", spec]).trim();
    run(folder, ["tar", "-xzf", archive]);
    copySources(
      path.join(folder, "package"),
      path.join(tree, path.basename(archive, ".tgz")),
      name,
    );
  }
  return tree;
}

/**
 * Unpacks wheels, without what they depend on, and returns their folder.
 * @param {string[]} specs
 */
function pipInstall(specs) {
  const folder = temporaryFolder();
  const only = ["--no-deps", "--only-binary=:all:", "--no-compile", "--target", folder];
  run(folder, ["python3", "-m", "pip", "install", "--quiet", ...only, ...specs]);
  return folder;
}

function pythonTree() {
  const tree = temporaryFolder();
  copySources(pipInstall(PACKAGES.pypi), tree, /\.py$/);
  return tree;
}

/**
 * The archive of a crate, if cargo has fetched it.
 * @param {string} crate Its name and version.
 */
function archiveOf(crate) {
  const cargoHome = process.env.CARGO_HOME ?? path.join(os.homedir(), ".cargo");
  const cache = path.join(cargoHome, "registry/cache");
  for (const registry of fs.readdirSync(cache)) {
    const archive = path.join(cache, registry, `${crate}.crate`);
    if (isFile(archive)) return archive;
  }
  throw new Error(`${crate} is not in ${cache}. Run: cargo fetch --locked`);
}

/** Crates that `wa` depends on, at the versions of Cargo.lock. */
function rustTree() {
  const tree = temporaryFolder();
  const lock = readText(path.join(ROOT, "Cargo.lock"));
  for (const name of PACKAGES.crates) {
    const version = new RegExp(`name = "${name}"\\s+version = "(.+)"`).exec(lock)?.[1];
    if (!version) throw new Error(`Cargo.lock no longer has ${name}. Choose another crate.`);
    const crate = `${name}-${version}`;
    const folder = temporaryFolder();
    run(folder, ["tar", "-xzf", archiveOf(crate)]);
    copySources(path.join(folder, crate), path.join(tree, crate), /\.rs$/);
  }
  return tree;
}

/** @type {Record<string, () => string>} */
export const TREES = {
  scripts: () => npmTree(PACKAGES.npm, /(?<!\.d)\.[cm]?[jt]sx?$/),
  python: pythonTree,
  rust: rustTree,
  java: () => npmTree(PACKAGES.java, /\.java$/),
};
