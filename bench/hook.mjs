// One call of `wa hook`, beside `node -e 0`, which is the least that a hook on Node can cost.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { ENVIRONMENT, run, temporaryFolder, writeFiles } from "../checks/support.mjs";
import { mediansInTurns, printFigures } from "./compare.mjs";
import { generatedSource, timed, WITHOUT_EXTRA_CERTIFICATES, workloadOf } from "./support.mjs";

const PRINCIPLES = 80;
const TURNS = 31;
const SWALLOWED = "try { run(); } catch {}\n";

/**
 * @typedef {object} Scene
 * @property {string} title
 * @property {(turn: number) => object} act Does what the agent would, and returns the payload.
 * @property {number} firings How many principles must fire.
 */

/** @param {number} count */
function repositoryOf(count) {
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

/** @returns {Scene[]} */
function scenes() {
  const small = repositoryOf(100);
  const large = repositoryOf(10_000);
  /** @type {(cwd: string, event: string, tool: string, input: object) => object} */
  const toolCall = (cwd, event, tool, input) => ({
    cwd,
    hook_event_name: event,
    tool_name: tool,
    tool_input: input,
  });
  const push = toolCall(small, "PreToolUse", "Bash", { command: "git push --force" });
  /** @param {number} turn */
  const write = (turn) => {
    const content = SWALLOWED + generatedSource(5000, turn);
    writeFiles(small, { "new.ts": content });
    return toolCall(small, "PostToolUse", "Write", { file_path: "new.ts", content });
  };
  /** @param {number} turn */
  const generate = (turn) => {
    writeFiles(large, { "new.ts": `// ${turn}\n${SWALLOWED.replace("run", `run${turn}`)}` });
    const payload = toolCall(large, "PostToolUse", "Bash", { command: "npm run generate" });
    return { ...payload, tool_response: { stdout: "done", stderr: "" } };
  };
  const firings = PRINCIPLES / 4;
  return [
    { title: "no event", act: () => toolCall(small, "PreToolUse", "Grep", {}), firings: 0 },
    { title: "before a command", act: () => push, firings },
    { title: "after a write of 5 KB", act: write, firings },
    { title: "after a command, 10,000 files", act: generate, firings },
    {
      title: "first call of a conversation",
      act: (turn) => ({ ...push, session_id: `new ${turn}` }),
      firings,
    },
  ];
}

/**
 * @param {string[]} command
 * @param {string} input
 */
function timedCall([program, ...args], input) {
  const options = { input, env: { ...ENVIRONMENT, ...WITHOUT_EXTRA_CERTIFICATES } };
  const { ms, result } = timed(() => spawnSync(program, args, { ...options, encoding: "utf8" }));
  assert.equal(result.status, 0, result.stderr);
  return { ms, printed: result.stdout };
}

/** @param {import("./support.mjs").Options} options */
export async function hook({ binaries }) {
  const principles = path.join(workloadOf(PRINCIPLES), "principles");
  const contenders = binaries.length === 1 ? [...binaries, process.execPath] : binaries;
  let turn = 0;
  for (const { title, act, firings } of scenes()) {
    /** @param {string} binary */
    const callHook = (binary) => {
      const payload = JSON.stringify({ session_id: binary + title, ...act(turn++) });
      return timedCall([binary, "hook", "-p", principles], payload);
    };
    // The first call of a conversation builds, and takes the first look at the repository.
    for (const binary of binaries) callHook(binary);
    const times = await mediansInTurns(contenders, TURNS, (program) => {
      if (program === process.execPath) return timedCall([program, "-e", "0"], "").ms;
      const { ms, printed } = callHook(program);
      assert.equal(printed.split("</principle>").length - 1, firings, title);
      return ms;
    });
    printFigures(`hook, ${PRINCIPLES} principles: ${title}`, " ms", times);
  }
}
