// Runs an agent apart from the machine: an empty environment, a temporary home, a dummy key, and a
// network namespace with nothing but loopback.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { CHECKS, readText, temporaryFolder, WA, writeFiles } from "../support.mjs";

const SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin";
const UNSHARE_FLAGS = process.getuid?.() === 0 ? ["--net"] : ["--map-root-user", "--net"];

/**
 * @param {string[]} command
 * @param {{ cwd?: string, env: Record<string, string> }} options
 */
function inNamespace(command, options) {
  const shell = ["bash", "-c", 'ip link set lo up && exec "$@"', "bash"];
  return spawnSync("unshare", [...UNSHARE_FLAGS, ...shell, ...command], {
    ...options,
    stdio: ["ignore", "pipe", "pipe"],
    encoding: "utf8",
  });
}

export const canIsolate = () => inNamespace(["true"], { env: { PATH: SYSTEM_PATH } }).status === 0;

/**
 * Has one conversation, and returns the requests that the model got.
 * @param {object} setting
 * @param {import("./converse.mjs").Plan} setting.plan
 * @param {Record<string, string>} setting.variables
 * @param {string} setting.home
 * @param {string} setting.project
 * @param {boolean} setting.hasWaOnPath
 * @returns {unknown[]}
 */
export function converse({ plan, variables, home, project, hasWaOnPath }) {
  const folder = writeFiles(temporaryFolder(), { "plan.json": JSON.stringify(plan) });
  const programs = temporaryFolder();
  fs.symlinkSync(process.execPath, path.join(programs, "node"));
  if (hasWaOnPath) fs.symlinkSync(WA, path.join(programs, "wa"));
  const env = {
    PATH: `${programs}:${SYSTEM_PATH}`,
    HOME: home,
    TMPDIR: temporaryFolder(),
    LANG: "C.UTF-8",
    SHELL: "/bin/bash",
    ...variables,
  };
  const files = ["plan.json", "requests.json"].map((name) => path.join(folder, name));
  const command = [process.execPath, path.join(CHECKS, "agents/converse.mjs"), ...files];
  const done = inNamespace(command, { cwd: project, env });
  if (done.status !== 0) {
    const said = (done.stdout + done.stderr).slice(-6000);
    throw new Error(`the agent ended with ${done.status ?? done.signal}\n${said}`);
  }
  return JSON.parse(readText(files[1]));
}
