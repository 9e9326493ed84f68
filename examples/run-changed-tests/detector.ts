import { existsSync } from "node:fs";
import { commands } from "@repo/wa-helpers/shell";
import { onWrite } from "@wellactually/sdk/v4";
import { memory, onResult, onStop } from "wa:conversation";

const SCRIPTS = "{npm,pnpm,yarn,bun} {,run} {test,test:*}";
const RUNNERS = [SCRIPTS, "{,npx,pnpm,pnpm exec,yarn} {vitest,jest}", "{node,npx tsx} --test"];
const unrun = memory<string[]>("unrun", []);

onWrite({
  globs: ["*.{test,spec}.{js,jsx,ts,tsx}"],
  detect: ({ file }) => void (unrun.value = [...new Set([...unrun.value, file.path])].slice(-20)),
});
onResult({
  detect(event) {
    for (const run of commands(event.command).filter((one) => one.matches(...RUNNERS))) {
      // Without a path among its operands, a runner takes every file.
      const paths = run.operands.filter((word) => /\/|\.(?:test|spec)/.test(word));
      const parts = paths.map((path) => path.replace(/^[./]+|\*.*/g, ""));
      unrun.value = unrun.value.filter((file) => paths[0] && !parts.some((p) => file.includes(p)));
    }
  },
});
// Each file is named once, unless it was deleted or renamed.
onStop({ detect: () => unrun.value.splice(0).filter(existsSync).map((file) => ({ file })) });
