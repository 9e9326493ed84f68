import { onCommand, onTool } from "@wellactually/sdk/v5";

const CREATE = "gh pr create";
const DRAFT_FLAG = /\s(?:--draft|-d)(?![\w-])/;
// Comments and quoted text, in their simplest forms. `wa add shell` gives a helper for all of them.
const NOT_RUN = /#.+|".*?"|'.*?'/g;

onTool({
  *detect(event) {
    if (event.tool === "create_pull_request" && event.input.draft !== true) {
      // What is wrong is an argument that is missing, so there is nothing to quote.
      yield {};
    }
  },
});

onCommand({
  *detect(event) {
    const run = event.command.replace(NOT_RUN, "_");
    const start = run.indexOf(CREATE);
    if (start !== -1 && !DRAFT_FLAG.test(run.slice(start))) {
      yield { match: CREATE };
    }
  },
});
