import { type Command, commands } from "@repo/wa-helpers/shell";
import { onCommand, onPrompt } from "@wellactually/sdk/v4";
import { memory, onStop } from "wa:conversation";

// "The last commit" and "commit abc1234" name a commit, and ask for none.
const NAMES = /\b(?:the|this|that|my|last|latest|pre|I.ll).commit|commit (?:message|[a-f]*\d)/gi;
const ASKS = /\b(?:commit|amend)\b|(?:open|create) a (?:PR|pull request)/i;
const FORBIDS = /(?:n['’]t|dont|not?|never|without)(?: make a| push or| git)? commit/i;
const AGREES = /^(?:yes|ok|sure|go ahead|do it)/i;
const asked = memory("asked", false);
// Null during a turn, when a prompt is a brief to a subagent and leaves the permission as it is.
const ending = memory<{ offers: boolean } | null>("ending", null);

onPrompt({
  detect({ text }) {
    const carriesOn = ending.value ? ending.value.offers && AGREES.test(text) : asked.value;
    asked.value = (carriesOn || ASKS.test(text.replace(NAMES, ""))) && !FORBIDS.test(text);
    ending.value = null;
  },
});
onStop({ detect: ({ text }) => void (ending.value = { offers: /commit.{0,80}\?/i.test(text) }) });
onCommand({
  detect: ({ command }) => commands(command).filter(isUnasked).map(({ text }) => ({ match: text })),
});
const isUnasked = (command: Command): boolean => !asked.value && command.matches("git commit");
