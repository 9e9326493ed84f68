// `wa probe --transcripts` on 1 GB of generated transcripts, with the workload's four principles.
// WA_BENCH_MEGABYTES sets another size.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { run, temporaryFolder, writeFiles } from "../checks/support.mjs";
import { mediansInTurns, printFigures } from "./compare.mjs";
import { peakMemory } from "./memory.mjs";
import { generatedSource, timed, workloadOf } from "./support.mjs";

const MEGABYTES = Number(process.env.WA_BENCH_MEGABYTES ?? 1000);
const CWD = "/home/dev/app";
const TIME = "2026-01-01T12:00:00.000Z";
const OLD = "    report(error);";
const NEW = "    report(error, path);";
const FIRST_LINES = `import report from "./log";\n\nfunction fail(error) {\n  {\n${OLD}\n  }\n}\n`;

/**
 * One piece of work: a prompt, a read, an edit of that file, a new file and four commands.
 * @typedef {object} Turn
 * @property {string} id
 * @property {string} prompt
 * @property {string} thought What the model says before each call, which gives no event.
 * @property {string} file
 * @property {string} source The file's text, in which `OLD` stands once, on line 5.
 * @property {string} newFile
 * @property {string} newSource
 * @property {{ command: string, output: string }[]} commands
 */

/**
 * @param {number} number
 * @returns {Turn}
 */
function turn(number) {
  // As in the probe benchmark, one file in 20 is full of catch blocks.
  const source = (/** @type {number} */ length) => {
    const text = generatedSource(length, number).replaceAll("report(error)", "close()");
    return number % 20 === 0 ? text : text.replaceAll("catch (error)", "finally");
  };
  const passed = ` ✓ src/part-${number}.test.ts (12 tests) 31ms\n`;
  return {
    id: `call_${number}`,
    prompt: `Loading record ${number} hides its errors. Find out why, fix it and add a test.`,
    thought: "The handler drops the path, so the report cannot name the file. ".repeat(8),
    file: `${CWD}/src/part-${number}.ts`,
    source: FIRST_LINES + source(2000 + (number % 7) * 2000),
    newFile: `${CWD}/src/part-${number}.test.ts`,
    newSource: source(2000),
    commands: [
      { command: `rg -n "load${number}" src`, output: source(1500) },
      { command: "npm test 2>&1 | tail -100", output: passed.repeat(100) },
      { command: "git status --short", output: ` M src/part-${number}.ts\n` },
      { command: `git push${number % 10 === 0 ? " --force" : ""}`, output: "Done.\n" },
    ],
  };
}

const HUNK = ["   {", `-${OLD}`, `+${NEW}`, "   }"];
const USAGE = { input_tokens: 4, cache_read_input_tokens: 81234, output_tokens: 312 };

/** @param {Turn} turn */
function claudeRecords({ id, prompt, thought, file, source, newFile, newSource, commands }) {
  const uuid = "7881a2f7-2ccf-49e7-ac60-55391e18c1c9";
  const common = { parentUuid: uuid, uuid, isSidechain: false, cwd: CWD, timestamp: TIME };
  /** @param {object} block */
  const answer = (block) => ({
    ...common,
    message: { role: "assistant", content: [block], usage: USAGE },
    type: "assistant",
  });
  /** @type {(name: string, input: object, content: string, toolUseResult: object) => object[]} */
  const call = (name, input, content, toolUseResult) => [
    answer({ type: "thinking", thinking: thought, signature: btoa(thought) }),
    answer({ type: "tool_use", id, name, input }),
    { type: "call-started", toolUseId: id, name, input },
    {
      ...common,
      type: "user",
      message: { role: "user", content: [{ type: "tool_result", tool_use_id: id, content }] },
      toolUseResult,
    },
  ];
  const lines = source.split("\n");
  const numbered = lines.map((line, index) => `${index + 1}\t${line}`).join("\n");
  return [
    { ...common, type: "user", message: { role: "user", content: prompt } },
    ...call("Read", { file_path: file }, numbered, {
      file: { content: source, startLine: 1, numLines: lines.length, totalLines: lines.length },
    }),
    ...call("Edit", { file_path: file, old_string: OLD, new_string: NEW }, "Updated.", {
      originalFile: source.length < 10000 ? source : null,
      structuredPatch: [{ oldStart: 4, newStart: 4, lines: HUNK }],
    }),
    ...call("Write", { file_path: newFile, content: newSource }, "Created.", {
      type: "create",
      content: newSource,
    }),
    ...commands.flatMap(({ command, output }) =>
      call("Bash", { command }, output, { stdout: output, stderr: "" }),
    ),
  ];
}

/** @param {Turn} turn */
function codexRecords({ id, prompt, thought, file, source, newFile, newSource, commands }) {
  /** @type {(type: string, payload: object) => object} */
  const record = (type, payload) => ({ timestamp: TIME, type, payload });
  /** @param {object} item */
  const completed = (item) => record("event_msg", { type: "item_completed", item });
  /** @type {(input: string, output: string, item: object) => object[]} */
  const call = (input, output, item) => [
    record("response_item", { type: "reasoning", encrypted_content: btoa(thought + thought) }),
    record("response_item", { type: "custom_tool_call", call_id: id, name: "exec", input }),
    completed({ id, status: "completed", ...item }),
    record("response_item", { type: "custom_tool_call_output", call_id: id, output }),
    record("event_msg", { type: "token_count", info: { total: USAGE, last: USAGE } }),
  ];
  /** @type {(name: string, input: string, change: object) => object[]} */
  const patch = (name, input, change) =>
    call(input, "Success.", { type: "FileChange", changes: { [name]: change } });
  const diff = `@@ -4,3 +4,3 @@\n${HUNK.join("\n")}\n`;
  return [
    record("turn_context", { cwd: CWD }),
    completed({ type: "UserMessage", content: [{ type: "text", text: prompt }] }),
    // Codex has no read tool, so it adds the file that the others read.
    ...patch(file, source, { type: "add", content: source }),
    ...patch(file, diff, { type: "update", unified_diff: diff }),
    ...patch(newFile, newSource, { type: "add", content: newSource }),
    ...commands.flatMap(({ command, output }) =>
      call(command, output, {
        type: "CommandExecution",
        command: ["/bin/bash", "-lc", command],
        cwd: `file://${CWD}`,
        aggregated_output: output,
      }),
    ),
  ];
}

/** @param {Turn} turn */
function piRecords({ id, prompt, thought, file, source, newFile, newSource, commands }) {
  /** @param {object} message */
  const record = (message) => ({ type: "message", id, parentId: id, timestamp: TIME, message });
  /** @type {(name: string, input: object, text: string) => object[]} */
  const call = (name, input, text) => [
    record({
      role: "assistant",
      content: [
        { type: "thinking", thinking: thought, thinkingSignature: btoa(thought) },
        { type: "toolCall", id, name, arguments: input },
      ],
      usage: USAGE,
    }),
    record({ role: "toolResult", toolCallId: id, content: [{ type: "text", text }] }),
  ];
  return [
    record({ role: "user", content: [{ type: "text", text: prompt }] }),
    ...call("read", { path: file }, source),
    ...call("edit", { path: file, edits: [{ oldText: OLD, newText: NEW }] }, "Replaced."),
    ...call("write", { path: newFile, content: newSource }, "Written."),
    ...commands.flatMap(({ command, output }) => call("bash", { command }, output)),
  ];
}

const AGENTS = [
  { first: { type: "mode", mode: "normal" }, recordsOf: claudeRecords },
  { first: { type: "session_meta", payload: { cwd: CWD } }, recordsOf: codexRecords },
  { first: { type: "session", version: 3, cwd: CWD }, recordsOf: piRecords },
];
const EVENTS_IN_A_TURN = 12;

/**
 * Fills `folder` with transcripts of the three agents. The first holds a quarter of the bytes, so
 * that memory which grows with one conversation shows.
 * @param {string} folder
 * @param {number} wanted The least number of bytes.
 */
function writeTranscripts(folder, wanted) {
  let bytes = 0;
  let turns = 0;
  for (let number = 0; bytes < wanted; number++) {
    const { first, recordsOf } = AGENTS[number % AGENTS.length];
    const end = Math.min(wanted, bytes + (number === 0 ? wanted / 4 : wanted / 200));
    const file = fs.openSync(path.join(folder, `${number}.jsonl`), "w");
    bytes += fs.writeSync(file, `${JSON.stringify(first)}\n`);
    do {
      const lines = recordsOf(turn(turns++)).map((record) => `${JSON.stringify(record)}\n`);
      bytes += fs.writeSync(file, lines.join(""));
    } while (bytes < end);
    fs.closeSync(file);
  }
  return { bytes, events: turns * EVENTS_IN_A_TURN };
}

/** @param {import("./support.mjs").Options} options */
export async function transcripts({ binaries }) {
  const repository = workloadOf(4);
  const folder = temporaryFolder();
  const { bytes, events } = writeTranscripts(folder, MEGABYTES * 1e6);
  /** @param {string} binary */
  const command = (binary) => [binary, "probe", "--json", "--transcripts", folder];
  const title = `transcripts: ${MEGABYTES} MB`;

  // Where no detector runs, the time is that of reading and of rebuilding the files.
  const advice = "# Look\n\nRead a file.\n\nIt may have changed since you last looked at it.\n";
  const adviceOnly = writeFiles(temporaryFolder(), { "advice/principle.md": advice });
  const setups = new Map([
    ["four principles", repository],
    ["no detector", adviceOnly],
  ]);
  for (const [name, cwd] of setups) {
    const rates = await mediansInTurns(binaries, 3, (binary) => {
      const { ms, result } = timed(() => run(cwd, command(binary)));
      const report = JSON.parse(result);
      assert.deepEqual([report.events, report.skipped, report.badLineCount], [events, [], 0]);
      return bytes / 1e6 / (ms / 1000);
    });
    printFigures(`${title}, MB a second, ${name}`, "", rates, { moreIsBetter: true });
  }
  const peaks = await mediansInTurns(binaries, 1, (binary) =>
    peakMemory(repository, command(binary)),
  );
  printFigures(`${title}, peak memory at ${events} events`, " MB", peaks);
}
