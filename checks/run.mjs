// Usage: node checks/run.mjs WA
// Runs every check that needs Node. Each job also runs alone, in the same way.
import { fail } from "./harness.mjs";

const JOBS = [
  "lint",
  "types",
  "packages",
  "graphs",
  "assertions",
  "agreement",
  "tokens",
  "mcp",
  "sarif",
  "shell",
  "shell-streams",
  "patterns",
  "npm",
];

for (const job of JOBS) {
  await import(`./${job}.mjs`).catch((thrown) => fail(`${job}: it stopped early`, thrown));
}
