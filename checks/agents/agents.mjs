// How each agent is started against the scripted model, and how its tools are called.
import path from "node:path";
import { CHECKS } from "../support.mjs";
import { ADDRESS } from "./model.mjs";

/**
 * @typedef {import("./model.mjs").ToolCall} ToolCall
 *
 * @typedef {object} Agent
 * @property {string} name As `wa hook install` takes it.
 * @property {(prompt: string) => string[]} command
 * @property {Record<string, string>} variables
 * @property {(project: string) => Record<string, string>} homeFiles
 * @property {string} transcripts Their folder, from the home folder.
 * @property {boolean} showsFailedOutput Whether a hook gets the output of a failed command.
 * @property {(file: string, content: string) => ToolCall} write
 * @property {(file: string, oldLine: string, newLine: string) => ToolCall} edit
 * @property {(command: string, folder: string) => ToolCall} shell
 */

const PACKAGES = path.join(CHECKS, "agents/node_modules");

/** @type {Agent} */
const claude = {
  name: "claude",
  command: (prompt) => [
    path.join(PACKAGES, `@anthropic-ai/claude-code-linux-${process.arch}/claude`),
    "-p",
    prompt,
    "--permission-mode=acceptEdits",
    "--allowedTools=Bash,Write,Edit",
  ],
  variables: {
    ANTHROPIC_BASE_URL: ADDRESS,
    ANTHROPIC_API_KEY: "dummy",
    DISABLE_TELEMETRY: "1",
    DISABLE_ERROR_REPORTING: "1",
    DISABLE_AUTOUPDATER: "1",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  },
  homeFiles: () => ({}),
  transcripts: ".claude/projects",
  showsFailedOutput: false,
  write: (file, content) => ({ name: "Write", input: { file_path: file, content } }),
  edit: (file, oldLine, newLine) => ({
    name: "Edit",
    input: { file_path: file, old_string: oldLine, new_string: newLine },
  }),
  shell: (command, folder) => ({ name: "Bash", input: { command: `cd ${folder} && ${command}` } }),
};

/** @param {string} project */
const codexConfig = (project) => `model_provider = "mock"
check_for_update_on_startup = false
[analytics]
enabled = false
[feedback]
enabled = false
[features]
plugins = false
apps = false
daemon_auto_start = false
daemon_updates = false
[model_providers.mock]
name = "mock"
base_url = "${ADDRESS}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
[projects.${JSON.stringify(project)}]
trust_level = "trusted"
`;

/**
 * Codex's default model calls its tools from JavaScript.
 * @type {(tool: string, input: unknown) => ToolCall}
 */
const codexCall = (tool, input) => ({
  name: "exec",
  input: `text(await tools.${tool}(${JSON.stringify(input)}))`,
});

/** @param {string[]} lines */
const codexPatch = (lines) =>
  codexCall("apply_patch", ["*** Begin Patch", ...lines, "*** End Patch", ""].join("\n"));

/** @type {Agent} */
const codex = {
  name: "codex",
  command: (prompt) => [
    process.execPath,
    path.join(PACKAGES, "@openai/codex/bin/codex.js"),
    "exec",
    "--sandbox=workspace-write",
    // This stands in for the user's `/hooks`, in a home that exists only for this run.
    "--dangerously-bypass-hook-trust",
    prompt,
  ],
  variables: { MOCK_KEY: "dummy" },
  homeFiles: (project) => ({ ".codex/config.toml": codexConfig(project) }),
  transcripts: ".codex/sessions",
  showsFailedOutput: true,
  write: (file, content) => {
    const lines = content.trimEnd().split("\n");
    return codexPatch([`*** Add File: ${file}`, ...lines.map((line) => `+${line}`)]);
  },
  edit: (file, oldLine, newLine) =>
    codexPatch([`*** Update File: ${file}`, "@@", `-${oldLine}`, `+${newLine}`]),
  shell: (command, folder) => codexCall("exec_command", { cmd: command, workdir: folder }),
};

const piProvider = {
  baseUrl: ADDRESS,
  api: "anthropic-messages",
  apiKey: "dummy",
  models: [{ id: "mock-1" }],
};

/** @type {Agent} */
const pi = {
  name: "pi",
  command: (prompt) => [
    process.execPath,
    path.join(PACKAGES, "@mariozechner/pi-coding-agent/dist/cli.js"),
    "--provider",
    "mock",
    "--model",
    "mock-1",
    "-p",
    prompt,
  ],
  variables: { PI_OFFLINE: "1", PI_TELEMETRY: "0", PI_SKIP_VERSION_CHECK: "1" },
  homeFiles: () => ({
    ".pi/agent/models.json": JSON.stringify({ providers: { mock: piProvider } }),
    ".pi/agent/settings.json": JSON.stringify({ retry: { enabled: false } }),
  }),
  transcripts: ".pi/agent/sessions",
  showsFailedOutput: false,
  write: (file, content) => ({ name: "write", input: { path: file, content } }),
  edit: (file, oldText, newText) => ({
    name: "edit",
    input: { path: file, edits: [{ oldText, newText }] },
  }),
  shell: (command, folder) => ({ name: "bash", input: { command: `cd ${folder} && ${command}` } }),
};

export const AGENTS = [claude, codex, pi];
