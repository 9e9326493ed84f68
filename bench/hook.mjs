// One call of `wa hook`, beside `node -e 0`, which is the least that a hook on Node can cost.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { ENVIRONMENT, run, temporaryFolder, writeFiles } from "../checks/support.mjs";
import { mediansInTurns, printFigures } from "./compare.mjs";
import { generatedSource, patternWorkloadOf, timed, withEmptyCache } from "./support.mjs";
import { WITHOUT_EXTRA_CERTIFICATES, workloadOf } from "./support.mjs";

export const PRINCIPLES = 80;
export const TURNS = 21;
/** A quarter of the workload's principles fire on this, and a third of those with a pattern. */
export const FAULTS = "try { run(); } catch {}\nfor (const id of ids) await load(id);\n";

/**
 * @typedef {object} Scene
 * @property {string} title
 * @property {string} principles The folder for `-p`.
 * @property {(turn: number) => object} act Does what the agent would, and returns the payload.
 * @property {number} firings How many principles must fire.
 * @property {boolean} [hasEmptyCache]
 */

/** @param {number} count */
export function repositoryOf(count) {
  const repository = temporaryFolder();
  for (let number = 0; number < count; number++) {
    const name = `part-${number % 100}/file-${number}.ts`;
    const file = path.join(writeFiles(repository, { [name]: `// ${number}\n` }), name);
    // Git reads a file again for as long as it is as young as the index.
    fs.utimesSync(file, 1e9, 1e9);
  }
  const git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"];
  run(repository, [...git, "init", "--quiet"]);
  run(repository, [...git, "add", "--all"]);
  run(repository, [...git, "-c", "gc.auto=0", "commit", "--quiet", "--message", "Start"]);
  return repository;
}

/** @type {(cwd: string, event: string, tool: string, input: object) => object} */
export const toolCall = (cwd, event, tool, input) => ({
  cwd,
  hook_event_name: event,
  tool_name: tool,
  tool_input: input,
});

/**
 * Writes a file of 5 KB, and returns the payload that follows.
 * @type {(cwd: string, turn: number) => object}
 */
export function write(cwd, turn) {
  const content = FAULTS + generatedSource(5000, turn);
  writeFiles(cwd, { "new.ts": content });
  return toolCall(cwd, "PostToolUse", "Write", { file_path: "new.ts", content });
}

/**
 * @param {string[]} command
 * @param {object} payload
 * @param {Record<string, string>} [variables]
 */
export function timedCall([program, ...args], payload, variables) {
  const env = { ...ENVIRONMENT, ...WITHOUT_EXTRA_CERTIFICATES, ...variables };
  const options = { input: JSON.stringify(payload), env };
  const { ms, result } = timed(() => spawnSync(program, args, { ...options, encoding: "utf8" }));
  assert.equal(result.status, 0, result.stderr);
  return { ms, firings: result.stdout.split("</principle>").length - 1 };
}

/** @returns {Scene[]} */
function scenes() {
  const cwd = repositoryOf(100);
  const principles = path.join(workloadOf(PRINCIPLES), "principles");
  const push = toolCall(cwd, "PreToolUse", "Bash", { command: "git push --force" });
  const grep = toolCall(cwd, "PreToolUse", "Grep", {});
  /** @type {(name: string, principles: string, firings: number) => Scene[]} */
  const afterWrites = (name, principles, firings) => {
    /** @param {number} turn */
    const first = (turn) => ({ ...write(cwd, turn), session_id: `new ${turn}` });
    const scene = { principles, firings, act: first };
    return [
      { ...scene, title: `${name}: after a write of 5 KB`, act: (turn) => write(cwd, turn) },
      { ...scene, title: `${name}: as a conversation's first call` },
      { ...scene, title: `${name}: the same with an empty cache`, hasEmptyCache: true },
    ];
  };
  /** @param {"shared" | "copied"} helper */
  const withPatterns = (helper) => {
    const folder = path.join(patternWorkloadOf(PRINCIPLES, helper), "principles");
    return afterWrites(`patterns, ${helper}`, folder, Math.ceil(PRINCIPLES / 3));
  };
  const firings = PRINCIPLES / 4;
  return [
    { title: "workload: no event", principles, act: () => grep, firings: 0 },
    { title: "workload: before a command", principles, act: () => push, firings },
    ...afterWrites("workload", principles, firings),
    ...withPatterns("shared"),
    ...withPatterns("copied"),
  ];
}

/** @param {import("./support.mjs").Options} options */
export async function hook({ binaries }) {
  const candidates = binaries.length === 1 ? [...binaries, process.execPath] : binaries;
  let turn = 0;
  for (const { title, principles, act, firings, hasEmptyCache } of scenes()) {
    /** @param {string} binary */
    const callHook = (binary) => {
      const payload = { session_id: binary + title, ...act(turn++) };
      const variables = hasEmptyCache ? withEmptyCache() : {};
      return timedCall([binary, "hook", "-p", principles], payload, variables);
    };
    // This call fills the cache.
    for (const binary of binaries) callHook(binary);
    const times = await mediansInTurns(candidates, hasEmptyCache ? 5 : TURNS, (program) => {
      if (program === process.execPath) return timedCall([program, "-e", "0"], {}).ms;
      const call = callHook(program);
      assert.equal(call.firings, firings, title);
      return call.ms;
    });
    printFigures(`hook, ${PRINCIPLES} of ${title}`, " ms", times);
  }
}
