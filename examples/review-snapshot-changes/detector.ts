import { mentioned, onCommand, onOutput, onPrompt } from "@wellactually/sdk/v4";

const REQUESTS = ["update snapshots", "update the snapshots", "regenerate the snapshots"];
// A runner and its arguments, which end where the next command starts.
const TEST_RUN = /\b(?:jest|vitest) [^;&|\r\n]+/g;
// Comments and quoted text, in their simplest forms. `wa add shell` gives a helper for all of them.
const NOT_RUN = /#.+|".*?"|'.*?'/g;
const UPDATE_FLAGS = new Set(["-u", "--update", "--updateSnapshot"]);
// Jest prints "2 snapshots updated", and vitest "Snapshots  2 updated".
const UPDATED = /\d snapshots? updated|Snapshots +\d+ updated/;

onPrompt({
  *detect(event) {
    yield* mentioned(event, REQUESTS);
  },
});

onCommand({
  *detect(event) {
    const words = event.command.replace(NOT_RUN, "_").match(TEST_RUN)?.join(" ").split(" ");
    const match = words?.find((word: string): boolean => UPDATE_FLAGS.has(word));
    if (match) {
      yield { match };
    }
  },
});

// A package script can hide the flag, but not the result.
onOutput({
  *detect(event) {
    const index = event.lines.findIndex((text: string): boolean => UPDATED.test(text));
    if (index !== -1) {
      yield { line: index + 1 };
    }
  },
});
