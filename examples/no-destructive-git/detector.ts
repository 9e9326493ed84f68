import { existsSync } from "node:fs";
import { type Command, commands } from "@repo/wa-helpers/shell";
import { onCommand } from "@wellactually/sdk/v4";

// `git checkout` takes a branch or paths, and with paths it overwrites their changes.
const isPath = (word: string): boolean => word === "--" || (word.includes(".") && existsSync(word));

function destroys(command: Command): boolean {
  if (command.matches("git {clean,push} --dry-run")) return false;
  if (command.matches("git restore")) return !command.has("--staged") || command.has("--worktree");
  if (command.matches("git checkout") && command.words.some(isPath)) return true;
  return command.matches(
    "git reset --hard",
    "git {clean,checkout,switch,push} --force",
    "git stash {drop,clear}",
    "git {push +*,branch -D}",
  );
}

onCommand({
  *detect(event) {
    const destructive = commands(event.command).find(destroys);
    if (destructive) yield { match: destructive.text };
  },
});
