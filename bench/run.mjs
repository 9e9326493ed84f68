// Prints the benchmarks as one table. They assert that the work was done, and never how fast.
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { refuse, ROOT, wa } from "../checks/support.mjs";
import { handover } from "./handover.mjs";
import { helpers } from "./helpers.mjs";
import { mutate } from "./mutate.mjs";
import { probe } from "./probe.mjs";
import { stress } from "./stress.mjs";
import { row } from "./support.mjs";
import { test } from "./test.mjs";
import { watch } from "./watch.mjs";

/** @type {Record<string, (options: { tree?: string }) => unknown>} */
const PARTS = { test, watch, probe, mutate, stress, handover, helpers };
const USAGE = `Usage: node bench/run.mjs WA [${Object.keys(PARTS).join("|")}]... [--tree DIR]`;

function parsedArguments() {
  try {
    return parseArgs({ args: process.argv.slice(3), options: { tree: { type: "string" } }, allowPositionals: true });
  } catch {
    return refuse(USAGE);
  }
}

const { positionals, values } = parsedArguments();
if (!positionals.every((it) => Object.hasOwn(PARTS, it))) refuse(USAGE);

const machine = `${os.availableParallelism()} cores of ${os.cpus()[0]?.model}, load ${os.loadavg()[0].toFixed(1)}`;
console.log(`${wa(ROOT, "--version").trim()}, Node ${process.version}, ${machine}\n`);
row("Times are medians", "wa", "baseline", "ratio");
for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS)) {
  try {
    await PARTS[name]({ tree: values.tree && path.resolve(values.tree) });
  } catch (thrown) {
    console.error(`${name} failed: ${thrown instanceof Error ? thrown.message : thrown}`);
    process.exitCode = 1;
  }
}
