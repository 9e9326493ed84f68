// The project that the agents work in, with its principles.
import path from "node:path";
import { run, temporaryFolder, wa, writeFiles } from "../support.mjs";

/** @type {(id: string) => string} */
export const summaryOf = (id) => `The summary of ${id}.`;
/** @type {(id: string) => string} */
export const adviceOf = (id) => `The rest of the advice of ${id}, which is shown only once.`;

/** @type {(handler: string, word: string) => string} */
const firesOnWord = (handler, word) => `import { ${handler} } from "@wellactually/sdk/v5";
${handler}({ detect: (event) => (event.text.includes("${word}") ? [{ match: "${word}" }] : []) });`;

const DETECTORS = {
  "on-prompt": firesOnWord("onPrompt", "Tidy"),
  "on-command": firesOnWord("onCommand", "--force"),
  "on-output": firesOnWord("onOutput", "deprecated"),
  "on-write": `import { onWrite } from "@wellactually/sdk/v5";
onWrite({
  globs: ["*.ts"],
  detect: (event) => [...event.written, ...event.removed].filter(({ text }) => /TODO/.test(text)),
});`,
  broken: "onWrite({",
};
export const WORKING_IDS = Object.keys(DETECTORS).filter((id) => id !== "broken");

/** @type {(folder: string, ...args: string[]) => string} */
const git = (folder, ...args) =>
  run(folder, ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", ...args]);

/**
 * A repository with the hook installed. With `isShared` it is a clone of the one that it was
 * installed in.
 * @param {string} agent
 * @param {boolean} isShared
 */
export function projectWithHook(agent, isShared) {
  const outer = temporaryFolder();
  const project = writeFiles(path.join(outer, "the team's app"), { "src/notes.txt": "notes\n" });
  for (const [id, detector] of Object.entries(DETECTORS)) {
    writeFiles(path.join(project, "our rules", id), {
      "principle.md": `# The title\n\n${summaryOf(id)}\n\n${adviceOf(id)}\n`,
      "detector.ts": detector,
    });
  }
  const flags = isShared ? ["--shared"] : [];
  wa(project, "hook", "install", agent, "-p", "our rules", "--log", "events.jsonl", ...flags);
  git(project, "init", "--quiet");
  git(project, "add", "--all", "--force");
  git(project, "commit", "--quiet", "--message", "Start");
  if (!isShared) return project;
  const clone = path.join(temporaryFolder(), "a clone");
  git(outer, "clone", "--quiet", project, clone);
  return clone;
}
