import { commands } from "@repo/wa-helpers/shell";
import { onCommand, onPrompt } from "@wellactually/sdk/v4";
import { memory, onStop } from "wa:conversation";

const ASKS = /(?<!(?:the|this|last) )\b(?:commit|amend)\b|(?:open|create) a (?:PR|pull request)/i;
const FORBIDS = /(?:n['’]t|not|never|without) commit/i;
const AGREES = /^(?:yes|ok|sure|go ahead|do it)/i;
const asked = memory("asked", false);
// Null during a turn, when a prompt is a brief to a subagent and leaves the permission as it is.
const ending = memory<{ offers: boolean } | null>("ending", null);

onPrompt({
  detect({ text }) {
    const carriesOn = ending.value ? ending.value.offers && AGREES.test(text) : asked.value;
    asked.value = (carriesOn || ASKS.test(text)) && !FORBIDS.test(text);
    ending.value = null;
  },
});
onStop({ detect: ({ text }) => void (ending.value = { offers: /commit.{0,80}\?/i.test(text) }) });
onCommand({
  *detect(event) {
    const commit = commands(event.command).find((command) => command.matches("git commit"));
    if (commit && !asked.value) yield { match: commit.text };
  },
});
