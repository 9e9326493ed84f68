// Trees of real code from packages, in temporary folders.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { isFile, readText, ROOT, run, temporaryFolder } from "../support.mjs";

/** A larger file gives no event. */
const LARGEST_FILE = 512 * 1024;
/** Of a language's files, an even sample of about this many bytes is compared. */
const SAMPLE_BYTES = 1_000_000;

const SCRIPTS = "npm:puppeteer-core@23.11.1 npm:@trpc/server@11.37.2";
const PYTHON = "pypi:mmdet==3.3.0";
const RUST = "crate:clap_builder crate:globset crate:ignore crate:rustls crate:serde_json";
const EXPO = "npm:expo-modules-core@2.1.4";
const APPS = "npm:@stripe/stripe-react-native@0.40.0 npm:expo-image@2.0.3 npm:expo-camera@16.0.10";

/**
 * For each language, the packages that the helper was developed on, and others that it was not.
 * @type {Record<string, [string, string]>}
 */
const SOURCES = {
  JavaScript: ["npm:eslint@9.17.0 npm:webpack@5.97.1", "npm:mocha@10.8.2 npm:svelte@5.16.0"],
  TypeScript: [SCRIPTS, "npm:@apollo/server@4.11.2 npm:mobx@6.13.5 npm:effect@3.12.0"],
  Tsx: [
    "npm:ra-ui-materialui@5.4.3 npm:@blueprintjs/core@5.16.2",
    "npm:@patternfly/react-table@5.4.11 npm:@react-navigation/stack@7.1.1",
  ],
  Python: [PYTHON, "pypi:flask==3.1.0 pypi:rich==13.9.4 pypi:httpx==0.28.1"],
  Rust: [RUST, "crate:swc_ecma_parser crate:tempfile crate:proptest crate:rquickjs-core"],
  Go: [
    "deb:golang-github-spf13-cobra-dev deb:golang-github-gin-gonic-gin-dev",
    "deb:golang-github-miekg-dns-dev deb:golang-github-spf13-viper-dev",
  ],
  Java: [
    `npm:@capacitor/android@6.2.0 ${EXPO}`,
    "npm:react-native-svg@15.10.1 npm:react-native-maps@1.20.1",
  ],
  Kotlin: [`${EXPO} npm:react-native-vision-camera@4.6.3`, APPS],
  Swift: [`${EXPO} npm:@capacitor/ios@6.2.0`, APPS],
  Dart: ["dart:async,convert,core,io", "dart:developer,ffi,html,internal,isolate,math"],
  C: ["npm:usb@2.14.0 npm:lmdb@3.2.2", "npm:tree-sitter@0.22.1 npm:argon2@0.41.1"],
  Cpp: [`npm:leveldown@6.1.1 ${EXPO}`, "npm:react-native-reanimated@3.16.5 npm:re2@1.21.4"],
  Yaml: ["workflows:a-m", "workflows:n-z"],
};

/** A tree cannot be made, because a program is missing that is not on every system. */
export class MissingProgram extends Error {}

/** @param {string} program */
function need(program) {
  if (spawnSync(program, ["--version"]).error) throw new MissingProgram(`it needs ${program}`);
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

/** The crates that `wa` depends on, each with its version. */
function lockedCrates() {
  const entries = readText(path.join(ROOT, "Cargo.lock")).matchAll(
    /name = "(.+)"\s+version = "(.+)"\s+source/g,
  );
  return Array.from(entries, ([, name, version]) => ({ name, crate: `${name}-${version}` }));
}

/**
 * Each unpacks a package, without what it depends on, into a folder.
 * @type {Record<string, (name: string, folder: string) => void>}
 */
const UNPACKERS = {
  npm(name, folder) {
    const archive = run(folder, ["npm", "pack", "--silent", "--ignore-scripts", name]).trim();
    run(folder, ["tar", "-xzf", archive, "--strip-components=1"]);
  },
  pypi(name, folder) {
    const only = ["--no-deps", "--only-binary=:all:", "--no-compile", "--target", folder];
    run(folder, ["python3", "-m", "pip", "install", "--quiet", ...only, name]);
  },
  crate(name, folder) {
    const locked = lockedCrates().find((one) => one.name === name);
    if (!locked) throw new Error(`Cargo.lock no longer has ${name}. Choose another crate.`);
    run(folder, ["tar", "-xzf", archiveOf(locked.crate), "--strip-components=1"]);
  },
  deb(name, folder) {
    need("apt-get");
    // A new machine has no list of packages yet.
    if (spawnSync("apt-get", ["download", name], { cwd: folder }).status !== 0) {
      run(folder, ["apt-get", "update"]);
      run(folder, ["apt-get", "download", name]);
    }
    run(folder, ["dpkg-deb", "-x", fs.readdirSync(folder)[0], "."]);
  },
  /** Some libraries of the Dart SDK. */
  dart(libraries, folder) {
    need("micromamba");
    const sdk = path.join(temporaryFolder(), "sdk");
    const from = ["--channel", "conda-forge", "--no-deps", "dart-sdk=3.12.1"];
    run(folder, ["micromamba", "create", "--quiet", "--yes", "--prefix", sdk, ...from]);
    for (const name of libraries.split(",")) {
      fs.cpSync(path.join(sdk, "lib", name), path.join(folder, name), { recursive: true });
    }
  },
  /** The GitHub workflows of the locked crates whose names start with these letters. */
  workflows(letters, folder) {
    for (const { name, crate } of lockedCrates()) {
      if (!new RegExp(`^[${letters}]`).test(name)) continue;
      const workflows = ["--strip-components=3", `${crate}/.github/workflows`];
      fs.mkdirSync(path.join(folder, crate));
      // Most crates have none, and then tar fails.
      spawnSync("tar", ["-xzf", archiveOf(crate), ...workflows], { cwd: path.join(folder, crate) });
    }
  },
};

/** @type {Map<string, string>} */
const unpacked = new Map();

/**
 * The source files of some packages that every tool reads, each with its path in a tree.
 * @type {(packages: string, name: RegExp) => { from: string, to: string, size: number }[]}
 */
function sourcesOf(packages, name) {
  return packages.split(" ").flatMap((spec) => {
    const [kind, packageName] = spec.split(":");
    const folder = unpacked.get(spec) ?? temporaryFolder();
    if (!unpacked.has(spec)) UNPACKERS[kind](packageName, folder);
    unpacked.set(spec, folder);
    const files = fs.readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
    return files.flatMap((file) => {
      if (!name.test(file) || /node_modules|(?:^|[\\/])\./.test(file)) return [];
      const from = path.join(folder, file);
      const { size } = fs.lstatSync(from);
      const to = path.join(packageName.replace(/\W+/g, "_"), file);
      return isFile(from) && size <= LARGEST_FILE ? [{ from, to, size }] : [];
    });
  });
}

/** @param {{ from: string, to: string }[]} files */
function treeWith(files) {
  const tree = temporaryFolder();
  for (const { from, to } of files) fs.cpSync(from, path.join(tree, to), { dereference: true });
  return tree;
}

/** @type {(language: import("./cases.mjs").Language, isOther: boolean) => string} */
export function sampleOf({ name, extensions }, isOther) {
  const ending = new RegExp(`(?<!\\.d|\\.min)(?:\\${extensions.join("|\\")})$`);
  const files = sourcesOf(SOURCES[name][Number(isOther)], ending);
  const step = Math.ceil(files.reduce((sum, { size }) => sum + size, 0) / SAMPLE_BYTES);
  return treeWith(files.filter((_, index) => index % step === 0));
}

/**
 * The whole trees on which the examples are compared with linters.
 * @type {Record<string, () => string>}
 */
export const TREES = {
  scripts: () => treeWith(sourcesOf(SCRIPTS, /(?<!\.d)\.[cm]?[jt]sx?$/)),
  python: () => treeWith(sourcesOf(PYTHON, /\.py$/)),
  rust: () => treeWith(sourcesOf(RUST, /\.rs$/)),
};
