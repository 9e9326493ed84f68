// Usage: node converse.mjs PLAN REQUESTS
// Runs inside the network namespace: serves the model, runs the agent, and saves what it sent.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import { serveModel } from "./model.mjs";

/** @typedef {{ command: string[], scripts: import("./model.mjs").Script[] }} Plan */

const LONGEST_MS = 240_000;

assert.deepEqual(Object.keys(os.networkInterfaces()), ["lo"], "an agent must have only loopback");

const [planFile, requestsFile] = process.argv.slice(2);
/** @type {Plan} */
const plan = JSON.parse(fs.readFileSync(planFile, "utf8"));
const requests = await serveModel(plan.scripts);
const [program, ...args] = plan.command;
// Codex would read a piped input as more of the prompt.
const agent = spawn(program, args, {
  stdio: ["ignore", "inherit", "inherit"],
  timeout: LONGEST_MS,
  killSignal: "SIGKILL",
});
const [code] = await once(agent, "exit");
fs.writeFileSync(requestsFile, JSON.stringify(requests));
process.exit(code ?? 1);
