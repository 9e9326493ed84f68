import { onCommand } from "@wellactually/sdk/v4";

// Nothing in the pattern repeats, so it stays fast and its match stays within 300 characters.
const OPEN_TO_ALL = /chmod (?:-R )?0?777/;
// Comments and quoted text, in their simplest forms. `wa add shell` gives a helper for all of them.
const NOT_RUN = /#.+|".*?"|'.*?'/g;

// This runs before the command does.
onCommand({
  *detect(event) {
    const match = OPEN_TO_ALL.exec(event.command.replace(NOT_RUN, "_"))?.[0];
    if (match) {
      // A command has no lines to point at, so the finding quotes a part of it.
      yield { match };
    }
  },
});
