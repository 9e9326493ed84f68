// The detector's side of the SDK, for the baseline only.
import fs from "node:fs";
import path from "node:path";
import { matchesGlob, matchesGlobs } from "./globs.js";
export { matchesGlob, matchesGlobs };

const SINCE = { write: 3, read: 3, delete: 4, prompt: 3, command: 3, output: 3, tool: 5 };
export const EVENTS = Object.keys(SINCE).filter((event) => typeof API === "undefined" || SINCE[event] <= API);

const handlers = [];
let running = false;
const on = (event) => ({ globs = [], detect }) => {
  if (running) throw new Error("handlers belong at the top level");
  handlers.push({ event, globs, detect });
};
export const onWrite = on("write"), onRead = on("read"), onDelete = on("delete"), onPrompt = on("prompt"),
  onCommand = on("command"), onOutput = on("output"), onTool = on("tool");

export const lineAt = (text, offset) => text.slice(0, Math.max(offset, 0)).split("\n").length;
const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

export function findWord(text, word, from = 0) {
  const alone = new RegExp(`(?<![\\w$])${literal(word)}(?![\\w$])`, "g");
  alone.lastIndex = from;
  return alone.exec(text)?.index ?? -1;
}

export function mentioned({ text }, names) {
  for (const name of names) {
    const spelled = Array.from(name.replace(/[-_.]/g, ""), (c) => (c === " " ? "\\s+" : literal(c)));
    const hit = spelled.length && text.match(new RegExp(`(?<![-.$_\\p{L}\\p{N}])${spelled.join("[-_.]?")}(?![-$_\\p{L}\\p{N}])`, "iu"));
    if (hit) return [{ match: hit[0].includes("\n") ? undefined : hit[0], depth: "pointer" }];
  }
  return [];
}

export function findUp(name, from) {
  const here = path.join(from, name);
  if (fs.existsSync(here)) return here;
  return path.dirname(from) === from ? null : findUp(name, path.dirname(from));
}

globalThis.listHandlers = () => JSON.stringify(handlers);
globalThis.dispatch = (event) => {
  running = true;
  const found = [];
  for (const { event: kind, globs, detect } of handlers) {
    if (kind !== event.event || (event.file && !matchesGlobs(event.file.relativePath, globs))) continue;
    for (const finding of detect(event) ?? []) if (found.push(finding) > 20) return JSON.stringify(found);
  }
  return JSON.stringify(found);
};
