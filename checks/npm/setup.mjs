// The packed release behind a registry on loopback, and a user who has Node but no Rust.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { CHECKS, ENVIRONMENT, install, ROOT, run, temporaryFolder, WA } from "../support.mjs";

const MANAGERS = path.join(CHECKS, "npm");
install(MANAGERS);

/** Packs the binary under test for this system alone. */
function packed() {
  const out = temporaryFolder();
  const target = run(ROOT, ["rustc", "--print", "host-tuple"]).trim();
  run(ROOT, ["node", "npm/pack.mjs", out, `${target}=${WA}`]);
  return out;
}

export const RELEASE = process.argv[3] ? path.resolve(process.argv[3]) : packed();

const server = spawn(process.execPath, [path.join(MANAGERS, "registry.mjs"), RELEASE], {
  stdio: ["pipe", "pipe", "inherit"],
});
const address = String(await once(server.stdout, "data")).trim();
server.stdout.destroy();
server.unref();
/** @type {import("node:net").Socket} */ (server.stdin).unref();

/** @param {string} folder */
const hasRustOrWa = (folder) =>
  ["cargo", "rustc", "wa"].some((program) => fs.existsSync(path.join(folder, program)));
const folders = ENVIRONMENT.PATH.split(path.delimiter).filter((folder) => !hasRustOrWa(folder));

/** A new user's variables. Each has empty caches, and knows only the registry on loopback. */
export function newUser() {
  /** @type {Record<string, string>} */
  const env = {
    PATH: [path.join(MANAGERS, "node_modules/.bin"), ...folders].join(path.delimiter),
    HOME: temporaryFolder(),
    NO_PROXY: "127.0.0.1",
    YARN_REGISTRY: address,
  };
  const settings = { registry: address, audit: "false", fund: "false", update_notifier: "false" };
  for (const [name, value] of Object.entries(settings)) {
    env[`npm_config_${name}`] = value;
    env[`NPM_CONFIG_${name.toUpperCase()}`] = value;
  }
  return env;
}
