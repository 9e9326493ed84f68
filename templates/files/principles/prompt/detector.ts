import { mentioned, onPrompt } from "@wellactually/sdk/v4";

// Whole phrases, because "flaky" alone may be about a network or a pastry.
const PHRASES = [
  "flaky test",
  "flaky tests",
  "test is flaky",
  "tests are flaky",
  "fails intermittently",
];

// A prompt comes before any work, so this is the cheapest moment for advice.
onPrompt({
  *detect(event) {
    // mentioned() ignores case, and gives a pointer: the agent reads only the title and summary.
    yield* mentioned(event, PHRASES);
  },
});
