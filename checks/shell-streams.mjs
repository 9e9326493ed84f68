// Compares the folders, redirections, pipes and options that shell.ts finds with the real ones.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { check } from "./harness.mjs";
import { MAX_MOVES, streamLines } from "./shell/streams.mjs";
import { readText, temporaryFolder, wa, waJson, writeFiles, writePrinciple } from "./support.mjs";

const LINES = 300;

/** A prompt logs the table of options, and a command what each `rec` in it is connected to. */
const DETECTOR = `import { onCommand, onPrompt } from "@wellactually/sdk/v4";
import { commands } from "./shell.ts";
import { OPTIONS } from "./shell-options.ts";
onPrompt({ *detect() { for (const row of Object.entries(OPTIONS)) console.log(row.join(":")); } });
const ids = (list) => list.filter((one) => one.program === "rec").map((one) => one.words[1]).sort();
onCommand({
  *detect(event) {
    for (const one of commands(event.command).filter((one) => one.program === "rec")) {
      const files = [one.stdin, one.stdout, one.stderr].map((file) => file?.at(-1));
      const pipes = [ids(one.pipedTo), ids(one.pipedFrom)];
      const status = [one.mustSucceed, ids(one.requires)];
      console.log([one.words[1], one.cwd, ...files, ...pipes, "/", ...status].join(" "));
    }
  },
});
`;

const principle = path.join(temporaryFolder(), "streams");
writePrinciple(principle, { "detector.ts": DETECTOR });
wa(principle, "add", "shell");

/** @type {(event: string, texts: string[]) => string[][]} */
const logged = (event, texts) => {
  const events = texts.map((text) => JSON.stringify({ event, text })).join("\n");
  const project = writeFiles(temporaryFolder(), { "events.jsonl": events });
  const report = waJson(project, "try", "-p", principle, "--events", "events.jsonl");
  return report.events.map((/** @type {any} */ one) => one.results[0].detectorLogged);
};

// The stand-in `rec` records its folder, and what Linux says that its descriptors are.
const folder = fs.realpathSync(temporaryFolder());
const record = path.join(folder, "record");
const standIn = `#!/bin/sh
call="$1 $(pwd -P) $(readlink /proc/$$/fd/0 /proc/$$/fd/1 /proc/$$/fd/2 | tr ' \\n' '_ ')"
echo "$call" >> '${record}'
[ "$1" != "$FAILING" ]
`;
writeFiles(folder, { x: "", y: "" });
fs.writeFileSync(path.join(folder, "rec"), standIn, { mode: 0o755 });
let level = [folder];
for (let depth = 0; depth < 2 * MAX_MOVES + 1; depth++) {
  level = level.flatMap((above) => [path.join(above, "a"), path.join(above, "b")]);
}
for (const leaf of level) fs.mkdirSync(leaf, { recursive: true });
const start = path.join(folder, ...Array(MAX_MOVES).fill("a"));

/**
 * Runs `line`, in which the call `rec FAILING` fails.
 * @param {string} line
 */
function runInBash(line, failing = "") {
  fs.writeFileSync(record, "");
  const env = { PATH: `${folder}:${process.env.PATH}`, FAILING: failing };
  const stdio = /** @type {"pipe"[]} */ (["ignore", "pipe", "pipe"]);
  const { status } = spawnSync("bash", ["--norc", "-c", line], { cwd: start, env, stdio });
  const calls = readText(record).trimEnd().split("\n");
  return { status, calls: calls.map((call) => call.trimEnd().split(" ")) };
}

/**
 * A line for each call of `rec`, as the detector logs it before the "/".
 * @param {string} line
 */
function connectionsInBash(line) {
  const { calls } = runInBash(line);
  /** @type {(writer: string[], reader: string[]) => boolean} */
  const feeds = (writer, reader) => reader[2].startsWith("pipe") && writer.includes(reader[2], 3);
  /** @type {(from: string[], isNext: typeof feeds) => string[]} */
  const along = (from, isNext) => {
    const found = new Set([from]);
    for (const one of found) for (const other of calls) if (isNext(one, other)) found.add(other);
    return [...found].slice(1).map(([id]) => id).toSorted();
  };
  return calls.map((call) => {
    const [id, cwd, ...streams] = call;
    const files = streams.map((stream) => (stream.startsWith(folder) ? stream.at(-1) : ""));
    const pipes = [along(call, feeds), along(call, (one, other) => feeds(other, one))];
    return [id, cwd, ...files, ...pipes].join(" ");
  });
}

const lines = streamLines(LINES, folder);
const logs = logged("command", lines).map((calls) => calls.map((call) => call.split(" / ")));

await check(`shell: the folders, files and pipes of ${LINES} lines agree with bash`, () => {
  const differences = [];
  for (const [index, calls] of logs.entries()) {
    const fromStart = (/** @type {string} */ cwd) => ` ${path.join(start, cwd.trim())}`;
    const found = calls.map(([call]) => call.replace(/ \S*/, fromStart)).toSorted();
    const ran = connectionsInBash(lines[index]).toSorted();
    if (ran.join() === found.join()) continue;
    differences.push([lines[index], "bash:", ...ran, "shell.ts:", ...found].join("\n"));
  }
  const summary = `${differences.length} of ${LINES} lines differ`;
  assert(differences.length === 0, [summary, ...differences.slice(0, 5)].join("\n\n"));
});

await check("shell: a failure has the effect that `mustSucceed` and `requires` promise", () => {
  const promised = { failures: 0, skips: 0 };
  for (const [index, calls] of logs.entries()) {
    const claims = calls.map(([call, status]) => [call.split(" ")[0], ...status.split(" ")]);
    const [failing, mustSucceed] = claims[index % claims.length];
    const { status, calls: ran } = runInBash(lines[index], failing);
    const context = `when rec ${failing} fails in: ${lines[index]}`;
    if (mustSucceed === "true") {
      assert.notEqual(status, 0, context);
      promised.failures++;
    }
    for (const [id, , requires] of claims) {
      if (!requires.split(",").includes(failing)) continue;
      assert(!ran.some(([own]) => own === id), `rec ${id} ran ${context}`);
      promised.skips++;
    }
  }
  assert(promised.failures > 20 && promised.skips > 20, JSON.stringify(promised));
});

/** Their help has another form, or they may not be installed. */
const NOT_COMPARED = new Set(["git", "cargo", "npm", "pnpm", "yarn"]);

await check("shell: the table of options agrees with the help of git and the GNU tools", () => {
  const wrong = [];
  for (const [name, entries] of logged("prompt", ["table"])[0].map((row) => row.split(":"))) {
    if (NOT_COMPARED.has(name)) continue;
    const [program, ...subcommand] = name.split(" ");
    const flag = program === "git" ? "-h" : "--help";
    const env = { ...process.env, LC_ALL: "C" };
    const { stdout, stderr } = spawnSync(program, [...subcommand, flag], { encoding: "utf8", env });
    const real = [];
    for (const [, written] of (stdout + stderr).matchAll(/^ {2,6}(-\S.*?)(?: {2}|$)/gm)) {
      const option = written.replace("[no-]", "");
      const names = [...option.matchAll(/(?:^|, )--?([\w-]+)/g)].map((found) => found[1]);
      const takes = /\w\[|\w \[\w/.test(option) ? "?" : /\w[= ][^-]/.test(option) ? "=" : "";
      real.push({ names, takes });
    }
    for (const entry of entries.split(" ")) {
      const takes = /[=?]$/.exec(entry)?.[0] ?? "";
      const names = entry.replace(/[=?]$/, "").split(",");
      const same = real.find((one) => names.every((own) => one.names.includes(own)));
      if (same?.takes !== takes) wrong.push(`${name}: ${entry}`);
    }
  }
  assert.deepEqual(wrong, []);
});
