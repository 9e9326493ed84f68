// The test's side of the SDK, on vitest: the baseline for timings, and a second opinion on events and findings.
import fs from "node:fs";
import { posix as path } from "node:path";
import { expect } from "vitest";
import { bundle, evaluate } from "./engine.js";
import { matchesGlobs } from "./globs.js";

const ROOT = "/project";
const numbered = (text) => text.split("\n").map((text, at) => ({ line: at + 1, text }));
const gone = (lines) => lines.map((line) => ({ ...line, removed: true }));
const plain = (event, text, more) => ({ event, text, lines: text.split("\n"), project: ROOT, ...more });

function onFile(event, given, content, more, isNew = false) {
  const relativePath = given.replaceAll("\\", "/").replace(/^\.?\/+/, "");
  const file = { path: `${ROOT}/${relativePath}`, relativePath, name: path.basename(relativePath), ext: path.extname(relativePath).toLowerCase(), content, lines: content.split("\n"), isNew };
  return plain(event, content, { file, ...more });
}

function locate(content, pieces = []) {
  const all = numbered(content), hit = new Set();
  for (const piece of [pieces].flat().filter((it) => it.trim())) {
    const start = content.split(piece);
    if (start.length > 1) all.slice(numbered(start[0]).length - 1).slice(0, numbered(piece).length).forEach((it) => hit.add(it));
    else for (const text of piece.split("\n")) if (text.trim()) hit.add(all.find((it) => !hit.has(it) && it.text.trim() === text.trim()));
  }
  const lines = all.filter((it) => hit.has(it));
  if (pieces.length && !lines.length) throw new Error("the text is not in the file");
  return lines;
}

export const write = (at, text, { isNew = false } = {}) => onFile("write", at, text, { written: numbered(text), removed: [] }, isNew);
export const read = (at, text) => onFile("read", at, text);
export const deleted = (at, text) => onFile("delete", at, text, { removed: gone(numbered(text)) });
export function edit(at, text, { written, removed, before }) {
  if (!written && !removed) throw new Error("an edit writes or removes something");
  if (removed && before === undefined) throw new Error("pass the file as it was before the edit as before");
  return onFile("write", at, text, { written: locate(text, written), removed: removed ? gone(locate(before, removed)) : [] });
}
export const prompt = (text) => plain("prompt", text, { cwd: ROOT });
export const command = (text) => plain("command", text, { cwd: ROOT, command: text });
export const output = (command, text) => plain("output", text, { cwd: ROOT, command });
export const tool = (server, tool, input = {}) => plain("tool", JSON.stringify(input, null, 2), { cwd: ROOT, server, tool, input });

export function source({ raw }, ...values) {
  const text = String.raw({ raw: raw.map((part) => part.replace(/\\([\\$`])/g, "$1")) }, ...values);
  const lines = text.replace(/^[^\S\n]*\n/, "").replace(/\n[^\S\n]*$/, "").split("\n");
  const margin = Math.min(...lines.filter((it) => it.trim()).map((it) => it.search(/[^ \t]/)));
  return lines.map((it) => it.slice(margin)).join("\n");
}

export const testPath = () => expect.getState().testPath;

const built = new Map();
function principle() {
  let dir = path.dirname(testPath());
  while (dir !== "/" && !fs.existsSync(`${dir}/detector.ts`)) dir = path.dirname(dir);
  if (!built.has(dir)) {
    const api = Number(/sdk\/v(\d)/.exec(fs.readFileSync(`${dir}/detector.ts`, "utf8"))[1]);
    const script = bundle(`${dir}/detector.ts`, api);
    built.set(dir, { dir, script, api, handlers: evaluate(`${script};listHandlers()`, {}, 2000) });
  }
  return built.get(dir);
}

export function projectFiles(dir, fixture, event) {
  const files = new Map();
  for (const name of fixture ? fs.readdirSync(`${dir}/${fixture}`, { recursive: true }) : []) {
    if (fs.statSync(`${dir}/${fixture}/${name}`).isFile()) files.set(`${ROOT}/${name}`, fs.readFileSync(`${dir}/${fixture}/${name}`, "utf8"));
  }
  if (event.file && event.event !== "delete") files.set(event.file.path, event.text);
  let calls = 0;
  return (call, asked) => {
    if (++calls > 500) return { code: "EMFILE" };
    const at = path.resolve(ROOT, asked);
    const below = at.startsWith(ROOT) ? [...files.keys()].filter((it) => it.startsWith(`${at}/`)).map((it) => it.slice(at.length + 1).split("/")) : [];
    const dir = below.length > 0 || at === ROOT;
    if (!dir && !files.has(at)) return { code: "ENOENT" };
    if (call === "stat") return { value: { dir, size: dir ? 0 : Buffer.byteLength(files.get(at)) } };
    if (call === "read") return dir ? { code: "EISDIR" } : { value: files.get(at) };
    return dir ? { value: [...new Map(below.sort().map((parts) => [parts[0], { name: parts[0], dir: parts.length > 1 }])).values()] } : { code: "ENOTDIR" };
  };
}

export function checked(found, event, hostFs) {
  const need = (holds, field) => { if (!holds) throw new Error(`bad ${field} in ${JSON.stringify(found)}`); };
  need(found && typeof found === "object" && !Array.isArray(found), "finding");
  let { line, endLine, match, file, depth, removed } = found;
  const textOf = (at) => (removed ? event.removed?.find((it) => it.line === at)?.text : event.lines[at - 1]);
  let scope = [event.text, ...(event.removed ?? []).map((it) => it.text)];
  need(removed === undefined || removed === false || (removed === true && line !== undefined), "removed");
  need(endLine === undefined || (Number.isInteger(endLine) && endLine >= line && endLine < 1e6), "endLine");
  if (line !== undefined) {
    need(Number.isInteger(line) && (event.file || event.event === "output"), "line");
    scope = Array.from({ length: (endLine ?? line) - line + 1 }, (_, at) => textOf(line + at));
    need(!scope.includes(undefined), "line");
  }
  const short = (text) => typeof text === "string" && /^[^\n]{1,300}$/.test(text.trim());
  if (match !== undefined) need(short(match) && scope.some((it) => it.includes(match.trim())), "match");
  if (file !== undefined) {
    need(short(file), "file");
    const exists = !hostFs("stat", file.trim()).code;
    need(exists || event.text.includes(file.trim()), "file");
    file = (exists ? path.resolve(ROOT, file.trim()) : file.trim()).replace(`${ROOT}/`, "");
  }
  need([undefined, "pointer", "full"].includes(depth), "depth");
  return JSON.parse(JSON.stringify({ line, endLine: endLine > line ? endLine : undefined, match: match?.trim(), file, depth, removed: removed || undefined }));
}

export function detect(given, { project } = {}) {
  const { dir, script, api, handlers } = principle();
  const event = api === 3 ? { ...given, removed: undefined } : given;
  const files = () => projectFiles(dir, project, event);
  const hostFs = files();
  if (!handlers.some((it) => it.event === event.event && (!event.file || matchesGlobs(event.file.relativePath, it.globs)))) return [];
  const hostPath = (call, args) => (call === "resolve" ? path.resolve(ROOT, ...args) : path[call](...args));
  const found = evaluate(`${script};dispatch(JSON.parse(eventJson))`, { eventJson: JSON.stringify(event), hostFs, hostPath }, Number(process.env.LIMIT_MS ?? 100));
  if (found.length > 20) throw new Error("more than 20 findings");
  return found.map((it) => checked(it, event, files()));
}
