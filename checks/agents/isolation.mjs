// Runs an agent apart from the machine: an empty environment, a temporary home, a dummy key, and a
// network namespace with nothing but loopback.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { CHECKS, readText, temporaryFolder, WA, writeFiles } from "../support.mjs";

/**
 * @typedef {object} Machine
 * @property {string} home
 * @property {string} project
 * @property {Record<string, string>} variables
 * @property {boolean} hasWaOnPath
 *
 * @typedef {object} Request What the model got.
 * @property {string | undefined} prompt The prompt of the script that answered it.
 * @property {string} text
 */

const SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin";
const UNSHARE_FLAGS = process.getuid?.() === 0 ? ["--net"] : ["--map-root-user", "--net"];

/**
 * @param {string[]} command
 * @param {{ cwd?: string, env: Record<string, string> }} options
 */
function inNamespace(command, options) {
  const shell = ["bash", "-c", 'ip link set lo up && exec "$@"', "bash"];
  // OpenCode loses the end of what it prints into a pipe.
  const files = ["stdout", "stderr"].map((name) => path.join(temporaryFolder(), name));
  const descriptors = files.map((file) => fs.openSync(file, "w"));
  const { status, signal } = spawnSync("unshare", [...UNSHARE_FLAGS, ...shell, ...command], {
    ...options,
    stdio: ["ignore", ...descriptors],
  });
  for (const descriptor of descriptors) fs.closeSync(descriptor);
  const [stdout, stderr] = files.map(readText);
  return { status: status ?? signal, stdout, stderr };
}

export const canIsolate = () => inNamespace(["true"], { env: { PATH: SYSTEM_PATH } }).status === 0;

/**
 * Runs a command of an agent to its end, with the scripted model.
 * @param {Machine} machine
 * @param {import("./converse.mjs").Plan} plan
 * @returns {{ requests: Request[], stdout: string }}
 */
export function converse({ home, project, variables, hasWaOnPath }, plan) {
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
  const { status, stdout, stderr } = inNamespace(command, { cwd: project, env });
  if (status !== 0) {
    throw new Error(`the agent ended with ${status}\n${(stdout + stderr).slice(-6000)}`);
  }
  return { requests: JSON.parse(readText(files[1])), stdout };
}
