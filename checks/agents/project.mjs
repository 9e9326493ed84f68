// A temporary machine for an agent: its home, and a repository with principles.
import path from "node:path";
import { run, temporaryFolder, WA, writeFiles } from "../support.mjs";
import { converse } from "./isolation.mjs";

/**
 * @typedef {import("./drivers/driver.mjs").Driver} Driver
 * @typedef {import("./isolation.mjs").Machine} Machine
 * @typedef {{ detector: string, settings?: object }} Principle `settings` is its `"wa"`.
 */

export const RULES = "our rules";
export const LOG = "events.jsonl";

/** @type {(id: string) => string} */
export const summaryOf = (id) => `The summary of ${id}.`;
/** @type {(id: string) => string} */
export const adviceOf = (id) => `The rest of the advice of ${id}, which is shown only once.`;

export const GIT_USER = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];

/** @type {(folder: string, ...args: string[]) => string} */
export const git = (folder, ...args) => run(folder, ["git", ...GIT_USER, ...args]);

/**
 * Returns the folder.
 * @type {(folder: string, principles: Record<string, Principle>) => string}
 */
export const writePrinciples = (folder, principles) => {
  for (const [id, { detector, settings }] of Object.entries(principles)) {
    writeFiles(path.join(folder, id), {
      "principle.md": `# The title\n\n${summaryOf(id)}\n\n${adviceOf(id)}\n`,
      "detector.ts": detector,
      ...(settings && { "package.json": JSON.stringify({ wa: settings }) }),
    });
  }
  return folder;
};

/** @param {string} project */
export function commitAll(project) {
  git(project, "add", "--all");
  git(project, "commit", "--quiet", "--message", "Save");
}

/** @type {(files: Record<string, string>, principles: Record<string, Principle>) => string} */
export const newRepository = (files, principles) => {
  const project = writeFiles(path.join(temporaryFolder(), "the team's app"), files);
  writePrinciples(path.join(project, RULES), principles);
  git(project, "init", "--quiet");
  commitAll(project);
  return project;
};

/** @type {(driver: Driver, project: string) => Machine} */
export const machineFor = (driver, project) => ({
  home: writeFiles(temporaryFolder(), driver.homeFiles(project)),
  project,
  variables: driver.variables,
  hasWaOnPath: false,
});

/**
 * Runs `wa` in the project as the machine's user, whom no variable of ours leads to other settings.
 * @type {(machine: Machine, ...args: string[]) => string}
 */
export const waOn = ({ home, project }, ...args) =>
  run(project, ["env", "-i", `HOME=${home}`, `PATH=${process.env.PATH}`, WA, ...args], {
    exit: [0, 1],
  });

/**
 * Gives the agent the prompt of the first script, and returns the requests that the model got.
 * @param {Driver} driver
 * @param {Machine} machine
 * @param {import("./drivers/driver.mjs").Start} start
 * @param {import("./model.mjs").Script[]} scripts
 */
export function talk(driver, machine, start, scripts) {
  const command = driver.command(scripts[0].prompt, start, machine);
  return converse(machine, { command, scripts }).requests;
}
