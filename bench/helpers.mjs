// What the helpers of `wa add` cost of a detector's 100 ms on large input.
import assert from "node:assert/strict";
import path from "node:path";
import { copyOf, ROOT, run, temporaryFolder, WA, wa, writeFiles } from "../checks/support.mjs";
import { figure, medianOf, row } from "./support.mjs";

const SOURCE_LENGTH = 200_000;
const LINE_LENGTH = 64_000;

/** Real code, as the repository's files that git finds by these patterns. */
const SOURCES = { ".rs": ["*.rs"], ".ts": ["*.ts"], ".mjs": ["*.mjs"], ".sh": ["scripts/*", ".ci/*"] };
const REPEATED_COMMANDS = ["a", "git add 'a b.ts' && ", "true && ", "a b;", "a;", "$(a)", "sh -c a;"];

/** @type {(text: string, length: number) => string} */
const repeatedTo = (text, length) => text.repeat(Math.ceil(length / text.length)).slice(0, length);

/** The suite's principle that uses a helper. @param {string} helper */
function principleUsing(helper) {
  const principle = path.join(copyOf("cli/tests/fixtures/helpers"), `helper-${helper}`);
  wa(principle, "add", helper);
  return principle;
}

/** A run that is stopped at the limit counts as endless. @type {(cwd: string, ...args: string[]) => number} */
const detectorMs = (cwd, ...args) =>
  medianOf(21, () => {
    const report = run(cwd, [WA, "try", "--json", "-p", ...args], { exit: [0, 1] });
    const [result] = JSON.parse(report).events[0].results;
    if (result.verdict !== "unknown") return result.ms;
    assert.match(result.error, /time limit/);
    return Infinity;
  });

/** @param {number} ms */
const shown = (ms) => (Number.isFinite(ms) ? figure(ms, " ms") : "stopped");

function codeOnly() {
  const principle = principleUsing("code");
  for (const [ext, patterns] of Object.entries(SOURCES)) {
    const everyLine = run(ROOT, ["git", "grep", "-h", "--no-line-number", "--no-color", "", "--", ...patterns]);
    const text = repeatedTo(everyLine, SOURCE_LENGTH);
    const project = writeFiles(temporaryFolder(), { [`a${ext}`]: text, "a.txt": text });
    // A .txt file is not scanned, so it costs everything but the scan.
    const ms = detectorMs(project, principle, `a${ext}`) - detectorMs(project, principle, "a.txt");
    row(`helpers: codeOnly on 200 KB of ${ext}`, shown(ms));
  }
}

function commands() {
  const principle = principleUsing("shell");
  for (const piece of REPEATED_COMMANDS) {
    const event = { event: "command", text: repeatedTo(piece, LINE_LENGTH) };
    const project = writeFiles(temporaryFolder(), { "events.jsonl": JSON.stringify(event) });
    const ms = detectorMs(project, principle, "--events", "events.jsonl");
    row(`helpers: commands on 64 KB of "${piece}"`, shown(ms));
  }
}

export function helpers() {
  codeOnly();
  commands();
}
