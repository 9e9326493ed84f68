import { onCommand } from "@wellactually/sdk/v4";
import { commands } from "./shell.ts";

onCommand({
  *detect(event) {
    for (const { words, text } of commands(event.command)) {
      if (words[0] === "git" && words[1] === "push" && words.includes("--force")) yield { match: text };
    }
  },
});
