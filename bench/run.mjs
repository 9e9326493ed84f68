// Prints the benchmarks as one table. They assert that the work was done, and never how fast.
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { isFile, refuse, ROOT, run, WA } from "../checks/support.mjs";
import { printRow } from "./compare.mjs";
import { handover } from "./handover.mjs";
import { helpers } from "./helpers.mjs";
import { hook } from "./hook.mjs";
import { conversation, report, snapshots } from "./hook-state.mjs";
import { mutate } from "./mutate.mjs";
import { patterns } from "./patterns.mjs";
import { probe } from "./probe.mjs";
import { stress } from "./stress.mjs";
import { test } from "./test.mjs";
import { transcripts } from "./transcripts.mjs";
import { triage } from "./triage.mjs";
import { watch } from "./watch.mjs";

/** @type {Record<string, (options: import("./support.mjs").Options) => Promise<void>>} */
const PARTS = {
  test,
  watch,
  probe,
  triage,
  transcripts,
  hook,
  snapshots,
  conversation,
  report,
  mutate,
  stress,
  handover,
  helpers,
  patterns,
};
const PART_NAMES = Object.keys(PARTS);
const USAGE = `Usage: node bench/run.mjs WA [--against OTHER_WA] [--tree DIR] [PART]...
The parts are: ${PART_NAMES.join(" ")}`;

function parsedArguments() {
  try {
    return parseArgs({
      args: process.argv.slice(3),
      options: { against: { type: "string" }, tree: { type: "string" } },
      allowPositionals: true,
    });
  } catch {
    return refuse(USAGE);
  }
}

const { positionals, values } = parsedArguments();
if (!positionals.every((name) => PART_NAMES.includes(name))) refuse(USAGE);

const binaries = [WA];
if (values.against !== undefined) {
  if (!isFile(values.against))
    refuse(`--against must name a wa binary, and ${values.against} is no file.`);
  binaries.push(path.resolve(values.against));
}
const options = { binaries, tree: values.tree && path.resolve(values.tree) };

for (const binary of binaries) console.log(`${binary}: ${run(ROOT, [binary, "--version"]).trim()}`);
const cores = `${os.availableParallelism()} cores of ${os.cpus()[0]?.model}`;
console.log(`Node ${process.version}, ${cores}, load ${os.loadavg()[0].toFixed(1)}\n`);
const rival = binaries.length === 1 ? "baseline" : "other wa";
printRow("Times are medians. A ratio above 1 favours wa.", ["wa", rival, "ratio"]);

for (const name of positionals.length > 0 ? positionals : PART_NAMES) {
  try {
    await PARTS[name](options);
  } catch (thrown) {
    console.error(`${name} failed: ${thrown instanceof Error ? thrown.message : thrown}`);
    process.exitCode = 1;
  }
}
