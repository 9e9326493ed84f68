import { type Command, commands } from "@repo/wa-helpers/shell";
import { onCommand, onDelete, onWrite } from "@wellactually/sdk/v4";
import { memory, onResult } from "wa:conversation";

const unchecked = memory("unchecked", false);
const isCheck = (command: Command): boolean => command.matches("npm run check");
const onChange = { globs: ["*.{js,jsx,ts,tsx,json}"], detect: () => void (unchecked.value = true) };
onWrite(onChange);
onDelete(onChange);
onResult({
  detect({ command, status, text }) {
    const check = commands(command).findLast(isCheck);
    // After `| tail`, the status is not the check's own, and only the output can tell.
    const isProven = check?.mustSucceed && status === "succeeded";
    const looksClean = status !== "failed" && !check?.stdout && text !== "" && !FAILURE.test(text);
    if (check) unchecked.value = !isProven && !looksClean;
  },
});
onCommand({
  detect: (event) => commands(event.command).filter(isEarly).map(({ text }) => ({ match: text })),
});

const FAILURE = /\b[Ee]rror\b|[1-9]0* (?:errors|fail)|fail [1-9]|FAIL|ERR/;
const isEarly = (command: Command): boolean =>
  unchecked.value && command.matches("git commit") && !command.requires.some(isCheck);
