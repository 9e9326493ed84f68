// Usage: node checks/agents/run.mjs WA [--seeds COUNT] [--first-seed SEED] [AGENT[@VERSION]...]
// Drives real coding agents through `wa hook install`, against a scripted model. By default it runs
// all five at their pinned versions. Another version is installed into a temporary folder.
import path from "node:path";
import { parseArgs } from "node:util";
import { check } from "../harness.mjs";
import { CHECKS, install, readText, refuse, ROOT, run, temporaryFolder } from "../support.mjs";
import { claude } from "./drivers/claude.mjs";
import { codex } from "./drivers/codex.mjs";
import { copilot } from "./drivers/copilot.mjs";
import { opencode } from "./drivers/opencode.mjs";
import { pi } from "./drivers/pi.mjs";
import { checkEvents } from "./events.mjs";
import { canIsolate } from "./isolation.mjs";
import { QUIRKS } from "./quirks.mjs";
import { checkRules } from "./rules.mjs";

const FOLDER = path.join(CHECKS, "agents");
/** @type {Record<string, import("./drivers/driver.mjs").Agent>} */
const AGENTS = { claude, codex, copilot, opencode, pi };

const { values, positionals } = parseArgs({
  args: process.argv.slice(3),
  allowPositionals: true,
  options: {
    seeds: { type: "string", default: "2" },
    "first-seed": { type: "string", default: "1" },
  },
});
const [seeds, firstSeed] = [values.seeds, values["first-seed"]].map(Number);
if (![seeds, firstSeed].every(Number.isInteger)) refuse("A count and a seed are whole numbers.");

/** @param {string} name As in `codex` or `codex@0.144.0`. */
function driverOf(name) {
  const [id, version] = name.split("@");
  const agent = AGENTS[id] ?? refuse(`The agents are ${Object.keys(AGENTS).join(", ")}.`);
  if (!version) {
    install(FOLDER);
    const pinned = JSON.parse(readText(path.join(FOLDER, "package.json"))).devDependencies;
    return agent.driver(path.join(FOLDER, "node_modules"), pinned[agent.packageOf()]);
  }
  const folder = temporaryFolder();
  const flags = ["--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund"];
  run(folder, ["npm", "install", ...flags, `${agent.packageOf(version)}@${version}`]);
  return agent.driver(path.join(folder, "node_modules"), version);
}

if (canIsolate()) {
  for (const name of positionals.length > 0 ? positionals : Object.keys(AGENTS)) {
    const driver = driverOf(name);
    for (let count = 0; count < seeds; count++) await checkEvents(driver, firstSeed + count);
    if (driver.hasHooks) await checkRules(driver);
    if (!name.includes("@")) await QUIRKS[name]?.(driver);
  }
  if (positionals.length === 0) {
    await check("tsc passes on pi's extension, with pi's types, and on OpenCode's plugin", () =>
      run(ROOT, ["tsc", "--project", path.join(FOLDER, "tsconfig.scripts.json")]),
    );
  }
} else {
  console.log("Skipped: no network namespace can be made here, and no agent runs without one.");
}
