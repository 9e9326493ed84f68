import { onWrite } from "@wellactually/sdk/v4";
import { memory, onResult, onStop } from "wa:conversation";

// After a pipe or a semicolon, the status is another command's. `wa add shell` parses any line.
const TESTS = /(?:^|&& )npm test(?: 2>&1)?$/;

// A memory is JSON that lasts for the whole conversation.
const untested = memory("untested", false);

onWrite({
  globs: ["**/*.{js,ts}"],
  detect() {
    untested.value = true;
  },
});

// This runs after every shell command, failed ones too.
onResult({
  detect(event) {
    if (event.status === "succeeded" && TESTS.test(event.command)) untested.value = false;
  },
});

// A finding here gives the agent an extra turn, with the advice.
onStop({
  *detect() {
    if (untested.value) yield {};
    // One reminder for each change is enough.
    untested.value = false;
  },
});
