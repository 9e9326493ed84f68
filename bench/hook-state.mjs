// The cost of what the hook keeps: snapshots of a repository, the journal and memory.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { readText, ROOT, run, temporaryFolder } from "../checks/support.mjs";
import { writeFiles, writePrinciple } from "../checks/support.mjs";
import { median, mediansInTurns, printFigures } from "./compare.mjs";
import { FAULTS, PRINCIPLES, repositoryOf, timedCall, toolCall, TURNS, write } from "./hook.mjs";
import { peakMemory } from "./memory.mjs";
import { timed, workloadOf } from "./support.mjs";

/** These figures are small differences, which take more turns to show. */
const MANY_TURNS = 101;
const JOURNAL_ENTRIES = 1_000_000;

/**
 * The two calls of the hook around a command that writes `files`.
 * @param {string[]} hook
 * @param {{ cwd: string, session: string, turn: number }} where
 * @param {Record<string, string>} files
 */
function aroundCommand(hook, { cwd, session, turn }, files) {
  /** @param {string} event */
  const payload = (event) => ({
    ...toolCall(cwd, event, "Bash", { command: `npm run generate ${turn}` }),
    session_id: session,
    tool_use_id: `call ${turn}`,
  });
  const before = timedCall(hook, payload("PreToolUse"));
  writeFiles(cwd, files);
  const response = { tool_response: { stdout: "done", stderr: "" } };
  return { before, after: timedCall(hook, { ...payload("PostToolUse"), ...response }) };
}

/**
 * Before and after a command in 10,000 files, beside the other binary or else `git status`.
 * @param {import("./support.mjs").Options} options
 */
export async function snapshots({ binaries }) {
  const cwd = repositoryOf(10_000);
  const principles = path.join(workloadOf(PRINCIPLES), "principles");
  /** @type {{ before: number[], after: number[] }[]} */
  const samples = [0, 1].map(() => ({ before: [], after: [] }));
  for (let turn = 0; turn < TURNS; turn++) {
    for (const [index, binary] of binaries.entries()) {
      const files = { "new.ts": FAULTS.replace("run", `run${turn}_${index}`) };
      const where = { cwd, session: `snapshots ${index}`, turn };
      const { before, after } = aroundCommand([binary, "hook", "-p", principles], where, files);
      assert.equal(after.firings, PRINCIPLES / 4);
      samples[index].before.push(before.ms);
      samples[index].after.push(after.ms);
    }
    if (binaries.length > 1) continue;
    const { ms } = timed(() => run(cwd, ["git", "status", "--porcelain"]));
    samples[1].before.push(ms);
    samples[1].after.push(ms);
  }
  const rival = binaries.length === 1 ? ", against git status" : "";
  for (const moment of /** @type {const} */ (["before", "after"])) {
    const times = samples.map((sample) => median(sample[moment]));
    printFigures(`snapshots: ${moment} a command in 10,000 files${rival}`, " ms", times);
  }
}

/** @param {string} binary */
async function journalCost(binary) {
  const cwd = repositoryOf(100);
  const hook = [binary, "hook", "-p", path.join(workloadOf(PRINCIPLES), "principles")];
  let turn = 0;
  const times = await mediansInTurns([[], ["--no-journal"]], MANY_TURNS, (flags) => {
    const payload = { session_id: `journal ${flags.length}`, ...write(cwd, turn++) };
    const { ms, firings } = timedCall([...hook, ...flags], payload);
    assert.equal(firings, PRINCIPLES / 4);
    return ms;
  });
  printFigures("conversation: a write with the journal, and without", " ms", times);
  printFigures("  what the journal adds", " ms", [times[0] - times[1]]);
}

/** It counts writes, and fires on a prompt that names their number. */
const COUNTING_DETECTOR = `import { onPrompt, onWrite } from "@wellactually/sdk/v4";
import { memory } from "wa:conversation";

const seen = memory("seen", { writes: 0, prompts: 0 });
onWrite({
  detect() {
    seen.value = { ...seen.value, writes: seen.value.writes + 1 };
  },
});
onPrompt({
  *detect(event) {
    seen.value = { ...seen.value, prompts: seen.value.prompts + 1 };
    if (parseInt(event.text) === seen.value.writes) yield {};
  },
});
`;

/** @param {string} binary */
async function memoryCost(binary) {
  const principle = path.join(temporaryFolder(), "counting");
  writePrinciple(principle, { "detector.ts": COUNTING_DETECTOR });
  const hook = [binary, "hook", "-p", principle];
  const conversations = [10_000, 10].map((events) => {
    const cwd = repositoryOf(1);
    const session = `memory ${events}`;
    const names = Array.from({ length: Math.min(events, 50) }, (_, number) => `${number}.ts`);
    for (let turn = 0; turn < events / names.length; turn++) {
      const files = Object.fromEntries(names.map((name) => [name, `// ${turn}\n`]));
      aroundCommand(hook, { cwd, session, turn }, files);
    }
    return { cwd, session, events };
  });
  let turn = 0;
  const times = await mediansInTurns(conversations, MANY_TURNS, ({ cwd, session, events }) => {
    const prompt = { hook_event_name: "UserPromptSubmit", prompt: `${events} in turn ${turn++}` };
    const { ms, firings } = timedCall(hook, { cwd, session_id: session, ...prompt });
    assert.equal(firings, 1, "the memory has not counted every write");
    return ms;
  });
  printFigures("conversation: memory after 10,000 events, and after 10", " ms", times);
}

/**
 * Compares the first binary with itself.
 * @param {import("./support.mjs").Options} options
 */
export async function conversation({ binaries }) {
  await journalCost(binaries[0]);
  await memoryCost(binaries[0]);
}

/** Repeats the sample journal, each time for other conversations, and on one of 28 days. */
function writeJournal() {
  const sample = readText(path.join(ROOT, "cli/tests/fixtures/journal-1/journal.jsonl"));
  const lines = sample.trim().split("\n");
  const ids = new Set(lines.map((line) => JSON.parse(line).conversation));
  const folder = temporaryFolder();
  const copies = Math.ceil(JOURNAL_ENTRIES / lines.length);
  for (let copy = 0; copy < copies; copy++) {
    const day = `2026-02-${String(1 + Math.floor((copy * 28) / copies)).padStart(2, "0")}`;
    const text = sample
      .replaceAll(/"time":"[\d-]+/g, `"time":"${day}`)
      .replaceAll(/("conversation":"\w{8})\w{8}/g, `$1${copy.toString(16).padStart(8, "0")}`)
      .replaceAll(/no-debugger|no-force-push/g, `$&-${copy % (PRINCIPLES / 2)}`);
    fs.appendFileSync(path.join(folder, `${day}.jsonl`), text);
  }
  return { folder, conversations: copies * ids.size };
}

/** @param {import("./support.mjs").Options} options */
export async function report({ binaries }) {
  const { folder, conversations } = writeJournal();
  const commands = binaries.map((binary) => [binary, "report", "--json", "--journal", folder]);
  const times = await mediansInTurns(commands, 3, (command) => {
    const { ms, result } = timed(() => run(folder, command));
    const printed = JSON.parse(result);
    assert.deepEqual([printed.conversations, printed.unreadLines], [conversations, 0]);
    return ms;
  });
  printFigures("report: a million entries", " ms", times);
  const peaks = await mediansInTurns(commands, 1, (command) => peakMemory(folder, command));
  printFigures("report: peak memory", " MB", peaks);
}
