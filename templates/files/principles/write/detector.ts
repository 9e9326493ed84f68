import { onWrite } from "@wellactually/sdk/v4";

const ROUND_TRIP = "JSON.parse(JSON.stringify(";
// The simplest comments and strings. `wa add code` gives a helper that knows them all.
const NOT_CODE = /\/\/.+|".*?"|'.*?'/g;

onWrite({
  // The files to run on. A pattern that starts with ! leaves files out.
  globs: ["**/*.{js,jsx,ts,tsx}", "!**/vendor/**"],
  *detect(event) {
    // Only the lines of this change: the agent is not to blame for the rest of the file.
    for (const { line, text } of event.written) {
      if (text.replace(NOT_CODE, " ").includes(ROUND_TRIP)) {
        // The agent is shown the line, the match and the advice in principle.md.
        yield { line, match: ROUND_TRIP };
      }
    }
  },
});
