import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type Command, commands } from "@repo/wa-helpers/shell";
import { onCommand } from "@wellactually/sdk/v4";

function destroys(command: Command, cwd: string): boolean {
  if (command.matches("git {clean,push} --dry-run")) return false;
  if (command.matches("git restore")) return !command.has("--staged") || command.has("--worktree");
  // `git checkout` takes a branch or paths, and with paths it overwrites their changes.
  const exists = (word: string): boolean => existsSync(resolve(cwd, command.cwd ?? "", word));
  const paths = command.operands.filter((word) => /[./]/.test(word) && exists(word));
  if (command.matches("git checkout") && (paths[0] || command.words.includes("--"))) return true;
  return command.matches(
    "git {reset --hard,stash drop,stash clear,switch --discard-changes}",
    "git {clean,checkout,switch,push,branch --delete,worktree remove} {-f,--force}",
    "git {push +*,push --mirror,branch -D}",
  );
}

onCommand({
  *detect(event) {
    const destructive = commands(event.command).find((one) => destroys(one, event.cwd));
    if (destructive) yield { match: destructive.text };
  },
});
