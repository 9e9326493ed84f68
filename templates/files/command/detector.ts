import { onCommand } from "@wellactually/sdk/v4";
import { commands } from "__HELPER__";

// A command fits if it has all that the pattern has. * stands for any characters, and {a,b} for a
// choice. Except for common programs such as git, give both names of an option: {-v,--volumes}.
// To narrow it down, ask command.has("--dry-run"), .operands, .cwd, .stdout or .pipedTo.
const UNWANTED = __PATTERN__;

onCommand({
  *detect(event) {
    for (const command of commands(event.command)) {
      if (command.matches(UNWANTED)) yield { match: command.text };
    }
  },
});
