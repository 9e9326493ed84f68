// A team's rules in a real agent: what they block, when they send it back, and what `wa report` and
// a replay make of that. The agent works in a clone with the shared setting, and its user has
// installed the same rules for all projects too.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { check } from "../harness.mjs";
import { temporaryFolder } from "../support.mjs";
import * as project from "./project.mjs";

/**
 * @typedef {import("./drivers/driver.mjs").Driver} Driver
 * @typedef {import("./isolation.mjs").Machine} Machine
 */

const IMPORTS = `import { onCommand, onTool, onWrite } from "@wellactually/sdk/v5";\n`;
const BLOCK = { enforce: "block" };

/** @param {string} word */
const onCommandWith = (word) =>
  `${IMPORTS}onCommand({ detect: (event) => (event.text.includes("${word}") ? [{}] : []) });`;
/** @param {string} word */
const onLineWith = (word) =>
  `${IMPORTS}onWrite({ detect: (event) => event.written.filter((it) => it.text === "${word}") });`;

const PRINCIPLES = {
  "no-force": { detector: onCommandWith("forbidden"), settings: BLOCK },
  "ask-first": { detector: onCommandWith("delicate"), settings: { enforce: "ask" } },
  "no-notes": { detector: `${IMPORTS}onTool({ detect: () => [{}] });`, settings: BLOCK },
  "no-todo": { detector: onLineWith("TODO"), settings: BLOCK },
  "no-debugger": { detector: onLineWith("debugger") },
  "check-first": {
    settings: BLOCK,
    detector: `${IMPORTS}import { memory, onResult } from "wa:conversation";
const isChecked = memory("isChecked", false);
onResult({ detect(event) {
  if (event.command.startsWith("sh check.sh")) isChecked.value = event.status === "succeeded";
} });
onCommand({ detect: (event) => (!isChecked.value && / commit /.test(event.text) ? [{}] : []) });`,
  },
  broken: { detector: "onWrite({" },
};

/** @param {Driver} driver */
function machineWithClone(driver) {
  const files = { "check.sh": 'exit "$1"\n', ".gitignore": "history\n" };
  const origin = project.newRepository(files, PRINCIPLES);
  const install = ["hook", "install", driver.name, "-p", project.RULES];
  project.waOn(project.machineFor(driver, origin), ...install, "--shared");
  project.commitAll(origin);
  const clone = path.join(temporaryFolder(), "a clone");
  project.git(origin, "clone", "--quiet", origin, clone);
  const machine = { ...project.machineFor(driver, clone), hasWaOnPath: true };
  project.waOn(machine, ...install, "--user");
  return machine;
}

/**
 * The counts that are not 0, by principle.
 * @type {(counts: Record<string, any>[], keys: string[]) => Record<string, object>}
 */
const nonZero = (principles, keys) => {
  const pairs = principles.map((counts) => {
    const all = { ...counts, ...counts.outcomes };
    return [counts.id, keys.filter((key) => all[key] > 0).map((key) => [key, all[key]])];
  });
  const used = pairs.filter(([, counts]) => counts.length > 0);
  return Object.fromEntries(used.map(([id, counts]) => [id, Object.fromEntries(counts)]));
};

/** @param {Driver} driver */
export async function checkRules(driver) {
  const { title, shell, write, edit, mcp } = driver;
  const machine = machineWithClone(driver);
  /** @param {string} name */
  const file = (name) => path.join(machine.project, name);
  /** @type {(...args: string[]) => Record<string, object>} */
  const counts = (...args) => {
    const { principles } = JSON.parse(project.waOn(machine, ...args, "--json"));
    return nonZero(principles, ["findings", "blocked", "fixed", "left"]);
  };
  // Codex's sandbox lets no command write into the project's own `.git`.
  const history = ["--git-dir", "history", "--work-tree", "."];
  project.git(machine.project, ...history, "init", "--quiet");
  /** @param {string} message */
  const commit = (message) =>
    shell(["git", ...project.GIT_USER, ...history, "commit --allow-empty -m", message].join(" "));
  let read = "";
  /** @param {string} id */
  const timesRead = (id) => read.split(`<principle id="local/${id}"`).length - 1;

  await check(`${title}: it works to the end, although a principle is broken`, () => {
    const steps = [
      write(file("followed.txt"), "debugger\n"),
      edit(file("followed.txt"), "debugger", "fine"),
      shell("touch forbidden"),
      shell("touch forbidden"),
      shell("touch delicate"),
      ...(mcp ? [mcp.call({ file: file("note"), text: "" })] : []),
      shell("sh check.sh 1"),
      commit("early"),
      shell("sh check.sh 0"),
      commit("late"),
      write(file("left.txt"), "TODO\n"),
      { say: "Done." },
      shell("touch first-extra-turn"),
      { say: "Done again." },
      shell("touch second-extra-turn"),
    ];
    read = project.talk(driver, machine, "new", [{ prompt: "Tidy up", steps }]).at(-1)?.text ?? "";
    assert.equal(read.match(/^- local\/broken: /gm)?.length, 1);
  });

  await check(`${title}: two settings give a principle's advice once`, () => {
    assert.equal(timesRead("no-debugger"), 1);
  });

  await check(`${title}: what a rule forbids or asks about does not run`, () => {
    const made = ["forbidden", "delicate", "note"].filter((name) => fs.existsSync(file(name)));
    assert.deepEqual(made, []);
    for (const id of ["no-force", "ask-first", ...(mcp ? ["no-notes"] : [])]) {
      assert(read.includes(project.adviceOf(id)), `the model lacks the advice of ${id}`);
    }
  });

  await check(`${title}: it is stopped from committing until the check has passed`, () => {
    assert.equal(project.git(machine.project, ...history, "log", "--format=%s"), "late\n");
    assert(read.includes(project.adviceOf("check-first")));
  });

  await check(`${title}: it is sent back once for a finding that it left, and not twice`, () => {
    const turns = ["first", "second"].map((name) => fs.existsSync(file(`${name}-extra-turn`)));
    assert.deepEqual(turns, [true, false]);
  });

  const expected = {
    "ask-first": { findings: 1, blocked: 1 },
    "check-first": { findings: 1, blocked: 1 },
    "no-debugger": { findings: 1, fixed: 1 },
    "no-force": { findings: 2, blocked: 2 },
    "no-todo": { findings: 1, left: 1 },
    ...(mcp && { "no-notes": { findings: 1, blocked: 1 } }),
  };
  await check(`${title}: the report and a replay have the same findings and blocks`, () => {
    assert.deepEqual(counts("report"), expected);
    assert.deepEqual(counts("probe", ".", "--transcripts", driver.transcripts(machine)), expected);
  });

  await check(`${title}: the report tells ignored advice from followed advice`, () => {
    const steps = [write(file("ignored.txt"), "debugger\n")];
    project.talk(driver, machine, "new", [{ prompt: "Hurry up", steps }]);
    assert.deepEqual(counts("report")["no-debugger"], { findings: 2, fixed: 1, left: 1 });
  });

  await check(`${title}: the status has its last call, and no trust to ask for`, () => {
    const { agents } = JSON.parse(project.waOn(machine, "hook", "status", "--json"));
    const called = agents.filter((/** @type {any} */ agent) => agent.lastCall);
    const seen = called.map((/** @type {any} */ { agent, trust }) => ({ agent, trust }));
    assert.deepEqual(seen, [{ agent: driver.name, trust: null }]);
  });
}
