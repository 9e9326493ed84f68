// Runs a seeded scenario in a real agent. The scenario, the live hook's log and the replay of the
// agent's transcripts must then have the same events.
import assert from "node:assert/strict";
import path from "node:path";
import { check } from "../harness.mjs";
import { temporaryFolder, writeFiles } from "../support.mjs";
import * as project from "./project.mjs";
import { FILES, scenarioOf, WORKTREE } from "./scenario.mjs";

/**
 * @typedef {import("./isolation.mjs").Machine} Machine
 *
 * @typedef {object} Sample One firing in `wa probe --json`.
 * @property {string} event
 * @property {string | null} path
 * @property {number} line
 * @property {{ line?: number }[]} findings
 * @property {string[]} quotes
 */

/** It fires on every event of the public SDK, and runs in the hook. */
const WITNESS = `import * as sdk from "@wellactually/sdk/v5";
sdk.onWrite({ detect: (event) => [...event.written, ...event.removed].filter(({ text }) => text) });
const { onRead, onDelete, onPrompt, onCommand, onOutput, onTool } = sdk;
for (const on of [onRead, onDelete, onPrompt, onCommand, onOutput, onTool]) {
  on({ detect: () => [{}] });
}`;

/** @param {string} status */
const onStatus = (status) => ({
  detector: `import { onResult } from "wa:conversation";
onResult({ detect: (event) => (event.status === "${status}" ? [{}] : []) });`,
});

/** These run only in replays. In the hook, a finding at the end of a turn would start another. */
const REPLAYED = project.writePrinciples(temporaryFolder(), {
  witness: { detector: WITNESS },
  succeeded: onStatus("succeeded"),
  failed: onStatus("failed"),
  unknown: onStatus("unknown"),
  stop: { detector: `import { onStop } from "wa:conversation"; onStop({ detect: () => [{}] });` },
});

/** @type {(id: string, sample: Sample) => string} */
const describe = (id, { event, path: file, findings, quotes }) => {
  if (event === "result") return id;
  if (!file) return `${event}: ${quotes.join(", ")}`;
  const lines = quotes.map((quote, index) => `${findings[index].line} ${quote}`);
  return `${event} ${path.basename(file)}${event === "write" ? `: ${lines.join(", ")}` : ""}`;
};

/**
 * The events in a log or in transcripts, in the order of their lines.
 * @type {(machine: Machine, source: string) => string[]}
 */
const eventsIn = (machine, source) => {
  const flags = ["-p", REPLAYED, "--all", "--json", "--transcripts", source];
  /** @type {{ principles: { id: string, samples: Sample[] }[] }} */
  const { principles } = JSON.parse(project.waOn(machine, "probe", ".", ...flags));
  const events = principles.flatMap(({ id, samples }) =>
    samples.map((sample) => ({ line: sample.line, text: describe(id, sample) })),
  );
  return events.sort((one, other) => one.line - other.line).map(({ text }) => text);
};

/**
 * The items of `list` that `other` lacks, or has less often.
 * @type {(list: string[], other: string[]) => string[]}
 */
const without = (list, other) => {
  const rest = [...other];
  return list.filter((item) => !rest.includes(item) || !rest.splice(rest.indexOf(item), 1));
};

/** @type {(actual: string[], expected: string[]) => void} */
const assertSameEvents = (actual, expected) => {
  const missing = without(expected, actual).map((event) => `missing  ${event}`);
  const extra = without(actual, expected).map((event) => `extra    ${event}`);
  assert(missing.length + extra.length === 0, [...missing, ...extra].join("\n"));
};

/**
 * @param {import("./drivers/driver.mjs").Driver} driver
 * @param {number} seed
 */
export async function checkEvents(driver, seed) {
  const title = `${driver.title}, seed ${seed}`;
  const folder = project.newRepository(FILES, { witness: { detector: WITNESS } });
  project.git(folder, "worktree", "add", "--quiet", WORKTREE);
  const machine = project.machineFor(driver, folder);
  const { turns, expected } = scenarioOf(seed, driver, folder);
  /** @type {import("./isolation.mjs").Request[][]} */
  const requests = [];

  await check(`${title}: the agent runs the scenario`, () => {
    project.waOn(machine, "hook", "install", driver.name, "--log", project.LOG);
    for (const { start, scripts, userFiles } of turns) {
      writeFiles(folder, userFiles);
      requests.push(project.talk(driver, machine, start, scripts));
    }
  });
  if (requests.length < turns.length) return;

  await check(`${title}: a replay has its events, but for those that no transcript holds`, () => {
    const recorded = expected.filter(({ isLiveOnly }) => !isLiveOnly).map(({ event }) => event);
    // Subagents and forks have files of their own, so the order is not compared.
    assertSameEvents(eventsIn(machine, driver.transcripts(machine)), recorded);
  });
  if (!driver.hasHooks) return;

  await check(`${title}: the hook gets its ${expected.length} events in their order`, () => {
    const events = expected.map(({ event }) => event);
    const logged = eventsIn(machine, project.LOG);
    assertSameEvents(logged, events);
    assert.deepEqual(logged, events);
  });

  await check(`${title}: the model reads the advice on each written file`, () => {
    const read = requests.flatMap((turn) => turn.map(({ text }) => text)).join("\n");
    for (const { event } of expected) {
      const [, name, line, text] = /^write (\S+): (\d+) ([^,]*)/.exec(event) ?? [];
      const advice = new RegExp(`${name}: [^<]*<principle.*\n- line ${line}: ${text}`);
      assert(!name || advice.test(read), `it has none on ${event}`);
    }
  });

  await check(`${title}: the whole advice comes once, and again after a compaction`, () => {
    for (const index of [0, turns.findIndex((turn) => turn.followsCompaction)]) {
      const { prompt } = turns[index].scripts[0];
      const own = requests[index].filter((request) => request.prompt === prompt);
      const text = own.findLast((request) => request.text.includes(prompt))?.text ?? "";
      // Some agents put the advice on a prompt in front of it.
      const since = text.slice(text.lastIndexOf("\nassistant\n", text.indexOf(prompt)) + 1);
      assert.equal(since.split(project.adviceOf("witness")).length - 1, 1, prompt);
    }
  });
}
