import { readFileSync } from "node:fs";
import { findUp, onCommand } from "@wellactually/sdk/v4";

const NPM_INSTALL = /\bnpm (?:install|i)\b/;
// Comments and quoted text, in their simplest forms. `wa add shell` gives a helper for all of them.
const NOT_RUN = /#.+|".*?"|'.*?'/g;
// A pattern copes with a half-written file, on which JSON.parse would throw.
const OTHER_MANAGER = /"packageManager": "(?:pnpm|yarn)@/;

onCommand({
  *detect(event) {
    // The cheap check comes first, so that most commands read no file.
    const match = NPM_INSTALL.exec(event.command.replace(NOT_RUN, "_"))?.[0];
    if (!match) {
      return;
    }
    // findUp gives the nearest file of that name in the folder or above it, or null.
    const manifest = findUp("package.json", event.cwd);
    if (manifest && OTHER_MANAGER.test(readFileSync(manifest, "utf8"))) {
      // file shows the agent another place to look at.
      yield { match, file: manifest };
    }
  },
});
