// Usage: node checks/run.mjs WA
// Runs every check that needs Node. Each job also runs alone, in the same way.
import { fail } from "./harness.mjs";

for (const job of ["lint", "types", "packages", "graphs", "agreement", "tokens", "mcp"]) {
  await import(`./${job}.mjs`).catch((thrown) => fail(`${job}: it stopped early`, thrown));
}
