// pi.
import fs from "node:fs";
import path from "node:path";
import { CHECKS, isFile, readText, run } from "../../support.mjs";
import { ADDRESS } from "../model.mjs";
import { isAtLeast, MCP_COMMAND, MCP_SERVER } from "./driver.mjs";

const CONTEXT_TOKENS = 200_000;
const SESSIONS = ".pi/agent/sessions";
const PROVIDER = {
  baseUrl: ADDRESS,
  api: "anthropic-messages",
  apiKey: "dummy",
  models: [{ id: "mock-1", contextWindow: CONTEXT_TOKENS }],
};

const MCP = {
  server: "my_notes",
  tool: "save_note",
  /** @param {object} input */
  call: (input) => ({
    name: "codemode",
    input: { code: `await tools.mcp__my_notes__save_note(${JSON.stringify(input)})` },
  }),
};

/** pi needs Node 22.19. Beside an older one, this installs conda-forge's. */
function recentNode() {
  const [major, minor] = process.versions.node.split(".").map(Number);
  if (major > 22 || (major === 22 && minor >= 19)) return process.execPath;
  const folder = path.join(CHECKS, "agents/node_modules/.node");
  const node = path.join(folder, "bin/node");
  const create = ["micromamba", "create", "--yes", "--prefix", folder];
  if (!isFile(node)) run(CHECKS, [...create, "--channel", "conda-forge", "nodejs=24"]);
  return node;
}

/** @param {string} home */
function lastSession(home) {
  const folder = path.join(home, SESSIONS);
  const names = fs.readdirSync(folder, { recursive: true, encoding: "utf8" });
  return path.join(folder, names.sort().findLast((name) => name.endsWith(".jsonl")) ?? "");
}

/** @param {string} [version] */
const packageOf = (version) =>
  !version || isAtLeast(version, "0.74.0")
    ? "@earendil-works/pi-coding-agent"
    : "@mariozechner/pi-coding-agent";

/** @param {string} folder */
const programIn = (folder) =>
  path.join(folder, JSON.parse(readText(path.join(folder, "package.json"))).bin.pi);

/** @type {import("./driver.mjs").Agent["driver"]} */
const driver = (packages, version) => ({
  name: "pi",
  title: `pi ${version}`,
  hasHooks: true,
  command: (prompt, start, { home }) => [
    recentNode(),
    programIn(path.join(packages, packageOf(version))),
    "--provider",
    "mock",
    "--model",
    "mock-1",
    // This stands in for the user's `/trust`.
    ...(isAtLeast(version, "0.79.0") ? ["--approve"] : []),
    ...(start === "new" ? [] : [start === "fork" ? "--fork" : "--session", lastSession(home)]),
    "-p",
    prompt,
  ],
  variables: { PI_OFFLINE: "1", PI_TELEMETRY: "0", PI_SKIP_VERSION_CHECK: "1" },
  homeFiles: () => ({
    ".pi/agent/models.json": JSON.stringify({ providers: { mock: PROVIDER } }),
    ".pi/agent/mcp.json": JSON.stringify({ mcpServers: { [MCP_SERVER]: MCP_COMMAND } }),
    ".pi/agent/settings.json": JSON.stringify({
      retry: { enabled: false },
      compaction: { keepRecentTokens: 1 },
    }),
  }),
  transcripts: ({ home }) => path.join(home, SESSIONS),
  canFork: isAtLeast(version, "0.65.0"),
  compaction: { tokens: CONTEXT_TOKENS - 5000 },
  showsFailedOutput: false,
  write: (file, content) => ({ name: "write", input: { path: file, content } }),
  edit: (file, oldText, newText) => ({
    name: "edit",
    input: isAtLeast(version, "0.65.0")
      ? { path: file, edits: [{ oldText, newText }] }
      : { path: file, oldText, newText },
  }),
  read: (file) => ({ name: "read", input: { path: file } }),
  shell: (command) => ({ name: "bash", input: { command } }),
  mcp: isAtLeast(version, "0.99.0") ? MCP : undefined,
});

export const pi = { packageOf, driver };
