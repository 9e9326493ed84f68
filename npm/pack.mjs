// Usage: node npm/pack.mjs OUT TARGET=BINARY...
// Packs binaries that are already built into OUT: an npm tarball and an archive for each, the
// package with the `wa` command, and SHA256SUMS. It uploads nothing.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { notices } from "./notices.mjs";

/** @typedef {{ target: string, os: string, cpu: string, libc?: string }} System */

const NAME = "wa-toolkit";
const HERE = fileURLToPath(new URL(".", import.meta.url));
const ROOT = path.dirname(HERE);
const LICENCES = ["LICENSE-APACHE", "LICENSE-MIT"];
/** @type {System[]} */
const SYSTEMS = JSON.parse(fs.readFileSync(path.join(HERE, "systems.json"), "utf8"));

const workspace = fs.readFileSync(path.join(ROOT, "Cargo.toml"), "utf8");
const VERSION = /^version = "(.+)"/m.exec(workspace)?.[1];
const LICENCE = /^license = "(.+)"/m.exec(workspace)?.[1];

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "wa-pack-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true }));

/** @param {System} system */
const packageName = (system) => `@${NAME}/${system.os}-${system.cpu}`;

/** @param {string} name */
function folderWithLicences(name) {
  const folder = path.join(scratch, name);
  fs.mkdirSync(folder);
  for (const file of LICENCES) fs.copyFileSync(path.join(ROOT, file), path.join(folder, file));
  return folder;
}

/** @type {(folder: string, manifest: Record<string, unknown>, out: string) => void} */
function packForNpm(folder, { name, ...fields }, out) {
  const manifest = { name, version: VERSION, license: `(${LICENCE})`, ...fields };
  fs.writeFileSync(path.join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  execFileSync("npm", ["pack", "--silent", "--pack-destination", out], { cwd: folder });
}

/**
 * It names only the `systems` that were packed, since `npm ci` fails on a package that is nowhere.
 * @type {(systems: System[], out: string) => void}
 */
function packCommand(systems, out) {
  const folder = folderWithLicences(NAME);
  for (const file of ["wa.cjs", "README.md"]) {
    fs.copyFileSync(path.join(HERE, file), path.join(folder, file));
  }
  const binaries = systems.map((system) => [packageName(system), VERSION]);
  const manifest = {
    name: NAME,
    description: "The toolkit for people who write principles for Well Actually",
    bin: { wa: "wa.cjs" },
    engines: { node: ">=18" },
    optionalDependencies: Object.fromEntries(binaries),
  };
  packForNpm(folder, manifest, out);
}

/** @type {(system: System, binary: string, out: string) => void} */
function packBinary(system, binary, out) {
  const name = `wa-${VERSION}-${system.target}`;
  const folder = folderWithLicences(name);
  const program = path.join(folder, system.os === "win32" ? "wa.exe" : "wa");
  fs.copyFileSync(binary, program);
  fs.chmodSync(program, 0o755);
  fs.writeFileSync(path.join(folder, "THIRD-PARTY-NOTICES"), notices(ROOT, system.target));

  // The archive is for people without Node, so it is made before the folder gets its manifest.
  const archive = path.join(out, `${name}.tar.gz`);
  execFileSync("tar", ["-czf", archive, "--owner=0", "--group=0", name], { cwd: scratch });
  const manifest = {
    name: packageName(system),
    description: `The binary of ${NAME} for ${system.os} on ${system.cpu}`,
    os: [system.os],
    cpu: [system.cpu],
    libc: system.libc && [system.libc],
    // Yarn would otherwise keep the binary in a zip file.
    preferUnplugged: true,
  };
  packForNpm(folder, manifest, out);
}

/** @param {string} out */
function writeChecksums(out) {
  let lines = "";
  for (const name of fs.readdirSync(out).sort()) {
    if (!/\.(tgz|tar\.gz)$/.test(name)) continue;
    const hash = createHash("sha256").update(fs.readFileSync(path.join(out, name)));
    lines += `${hash.digest("hex")}  ${name}\n`;
  }
  fs.writeFileSync(path.join(out, "SHA256SUMS"), lines);
}

const [outFolder, ...binaries] = process.argv.slice(2);
if (binaries.length === 0) {
  console.error("Usage: node npm/pack.mjs OUT TARGET=BINARY...");
  process.exit(2);
}
const out = path.resolve(outFolder);
fs.mkdirSync(out, { recursive: true });
const packed = [];
for (const argument of binaries) {
  const system = SYSTEMS.find(({ target }) => argument.startsWith(`${target}=`));
  if (!system) {
    console.error(`${argument} does not start with a target of npm/systems.json and a "=".`);
    process.exit(2);
  }
  packBinary(system, argument.slice(system.target.length + 1), out);
  packed.push(system);
}
packCommand(packed, out);
writeChecksums(out);
