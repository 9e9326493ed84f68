import { onCommand, onTool } from "@wellactually/sdk/v5";

const CREATE = "gh pr create";
const DRAFT_FLAG = /\s(?:--draft|-d)(?![\w-])/;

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
    const start = event.command.indexOf(CREATE);
    // A title or a body can hold any text, so the flag is looked for in all that follows.
    if (start !== -1 && !DRAFT_FLAG.test(event.command.slice(start))) {
      yield { match: CREATE };
    }
  },
});
