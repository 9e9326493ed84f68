import { pattern } from "@repo/wa-helpers/syntax";
import { onWrite } from "@wellactually/sdk/v4";

const awaitInLoop = pattern("await").inside("loop", {
  stopAt: ["function", { kind: "loop", head: /for await/ }],
});

onWrite({
  globs: ["**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}", "!**/*.min.js"],
  detect: (event) => awaitInLoop.find(event),
});
