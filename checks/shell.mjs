// Compares what the helper shell.ts finds in a line with what bash runs for it.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { check } from "./harness.mjs";
import { GRAMMAR, WRAPPED } from "./shell/lines.mjs";
import { LAST, nestedLines } from "./shell/nest.mjs";
import {
  isFile,
  readText,
  temporaryFolder,
  wa,
  waJson,
  writeFiles,
  writePrinciple,
} from "./support.mjs";

const NESTED_LINES = 300;

/** The real programs that the lines may start. Every Debian system has them. */
const PROGRAMS = `bash sh dash cat chrt env find flock ionice nice nohup prlimit script setpriv
  setsid stdbuf taskset timeout unshare xargs`.split(/\s+/);

/** Logs the arguments of each `rec`. A finding whose match is not in the line would be dropped. */
const DETECTOR = `import { onCommand } from "@wellactually/sdk/v4";
import { commands } from "./shell.ts";
onCommand({
  *detect(event) {
    for (const { words, text } of commands(event.command)) {
      if (words[0] === "rec" || words[0] === "./rec") console.log(JSON.stringify(words.slice(1)));
      yield { match: text };
    }
  },
});
`;

/** @param {string} name */
function installed(name) {
  for (const folder of (process.env.PATH ?? "").split(path.delimiter)) {
    if (isFile(path.join(folder, name))) return path.join(folder, name);
  }
  throw new Error(`${name} is not installed`);
}

// One folder is the working folder and the whole PATH. Its stand-in `rec` records each call.
const folder = temporaryFolder();
const record = path.join(folder, "record");
for (const name of PROGRAMS) fs.symlinkSync(installed(name), path.join(folder, name));
const standIn = String.raw`#!${installed("dash")}
call=; for word; do call="$call$word${"\x1f"}"; done
printf '%s\036' "$call" >> '${record}'
`;
fs.writeFileSync(path.join(folder, "rec"), standIn, { mode: 0o755 });

/**
 * The arguments of each call of `rec`, as JSON.
 * @param {string} line
 */
function runInBash(line) {
  fs.writeFileSync(record, "");
  // The call returns once all that the line started has closed the pipes.
  const { error } = spawnSync(path.join(folder, "bash"), ["--norc", "-c", line], {
    cwd: folder,
    env: { PATH: folder, SHELL: path.join(folder, "bash"), LC_ALL: "C.UTF-8" },
    stdio: ["ignore", "pipe", "pipe"],
    timeout: 60_000,
  });
  if (error) throw error;
  const calls = readText(record).split("\x1e").slice(0, -1);
  return calls.map((call) => JSON.stringify(call.split("\x1f").slice(0, -1)));
}

/** @type {Map<string, string[]>} */
const callsByLine = new Map();

/** @type {(line: string) => string[]} */
const callsInBash = (line) => {
  const calls = callsByLine.get(line) ?? runInBash(line);
  callsByLine.set(line, calls);
  return calls;
};

/**
 * Pipes and substitutions run side by side, so the order of calls says nothing.
 * @type {(calls: string[]) => string}
 */
const inAnyOrder = (calls) => calls.toSorted().join(" ");

const principle = path.join(temporaryFolder(), "calls");
writePrinciple(principle, { "detector.ts": DETECTOR });
wa(principle, "add", "shell");

/** @param {string[]} lines */
function assertAgreement(lines) {
  const events = lines.map((text) => JSON.stringify({ event: "command", text })).join("\n");
  const project = writeFiles(temporaryFolder(), { "events.jsonl": events });
  const report = waJson(project, "try", "-p", principle, "--events", "events.jsonl");
  assert.equal(report.events.length, lines.length);
  const differences = [];
  for (const [index, line] of lines.entries()) {
    const { detectorLogged, dropped } = report.events[index].results[0];
    const ran = inAnyOrder(callsInBash(line));
    const found = inAnyOrder(detectorLogged);
    if (ran === "" || ran !== found || dropped.length > 0) {
      differences.push(`${line}\n  bash ran: ${ran}\n  shell.ts: ${found} ${dropped}`);
    }
  }
  const summary = `${differences.length} of ${lines.length} lines differ, or run nothing`;
  assert(differences.length === 0, [summary, ...differences.slice(0, 20)].join("\n"));
}

await check(`shell: ${GRAMMAR.length} lines of grammar agree with bash`, () =>
  assertAgreement(GRAMMAR),
);

await check(`shell: ${WRAPPED.length} lines with wrappers agree with bash`, () =>
  assertAgreement(WRAPPED),
);

await check("shell: those lines agree with bash when they are nested at random", () => {
  const lines = [];
  for (const { inner, line } of nestedLines([...GRAMMAR, ...WRAPPED], NESTED_LINES)) {
    // bash fails on a few valid lines inside `$(…)`, where it prints them and parses them again.
    const expected = inAnyOrder([...callsInBash(inner), ...callsInBash(LAST)]);
    if (inAnyOrder(callsInBash(line)) === expected) lines.push(line);
  }
  assert(lines.length > 0.9 * NESTED_LINES, `bash ran only ${lines.length} nested lines in full`);
  assertAgreement(lines);
});
