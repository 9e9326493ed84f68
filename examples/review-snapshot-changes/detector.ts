import { mentioned, onCommand, onOutput, onPrompt } from "@wellactually/sdk/v4";

const REQUESTS = ["update snapshots", "update the snapshots", "regenerate the snapshots"];
const RUNNERS = new Set(["jest", "vitest"]);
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
    // A flag belongs to the runner only until the next command starts.
    for (const part of event.command.split(/[;&|\n]/)) {
      let afterRunner = false;
      for (const word of part.split(/\s/)) {
        if (afterRunner && UPDATE_FLAGS.has(word)) {
          yield { match: word };
        }
        afterRunner ||= RUNNERS.has(word);
      }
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
