// Codex. In code mode its model calls tools from JavaScript, and in older versions directly.
import path from "node:path";
import { ADDRESS } from "../model.mjs";
import { isAtLeast, MCP_COMMAND, MCP_SERVER } from "./driver.mjs";

/** @typedef {import("./driver.mjs").ToolCall} ToolCall */

const TOKEN_LIMIT = 50_000;

/** @param {string} project */
const config = (project) => `model_provider = "mock"
check_for_update_on_startup = false
model_auto_compact_token_limit = ${TOKEN_LIMIT}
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
[mcp_servers.${MCP_SERVER}]
command = "${MCP_COMMAND.command}"
args = ${JSON.stringify(MCP_COMMAND.args)}
required = true
[projects.${JSON.stringify(project)}]
trust_level = "trusted"
`;

/** @type {(tool: string, input: unknown) => ToolCall} */
const fromScript = (tool, input) => ({
  name: "exec",
  // The first line lets a call finish on a busy machine, where Codex would go on without it.
  input: `// @exec: {"yield_time_ms": 60000}\ntext(await tools.${tool}(${JSON.stringify(input)}))`,
});

/** What is run only in code mode. */
const CODE_MODE = {
  mcp: {
    server: "my_notes",
    tool: "save_note",
    /** @param {object} input */
    call: (input) => fromScript("mcp__my_notes__save_note", input),
  },
  /** @param {string} message */
  subagent: (message) => {
    const task = { task_name: message.replace(/\W/g, "_").toLowerCase(), fork_turns: "none" };
    return [
      { namespace: "collaboration", name: "spawn_agent", input: { ...task, message } },
      { namespace: "collaboration", name: "wait_agent", input: { timeout_ms: 120_000 } },
    ];
  },
};

/** @type {import("./driver.mjs").Agent["driver"]} */
const driver = (packages, version) => {
  const hasCodeMode = isAtLeast(version, "0.160.0");
  const hasHooks = isAtLeast(version, "0.136.0");
  const hasExecCommand = isAtLeast(version, "0.100.0");
  const directModel = hasHooks ? "gpt-5.5" : "gpt-5.2-codex";
  /** @type {typeof fromScript} */
  const call = hasCodeMode ? fromScript : (name, input) => ({ name, input });
  /** @param {string[]} lines */
  const patch = (lines) =>
    call("apply_patch", ["*** Begin Patch", ...lines, "*** End Patch", ""].join("\n"));
  return {
    name: "codex",
    title: `Codex ${version}`,
    hasHooks,
    command: (prompt, start) => [
      process.execPath,
      path.join(packages, "@openai/codex/bin/codex.js"),
      "exec",
      "--sandbox=workspace-write",
      ...(hasCodeMode ? [] : [`--model=${directModel}`]),
      // This stands in for the user's `/hooks`, in a home that exists only for this run.
      ...(hasHooks ? ["--dangerously-bypass-hook-trust"] : []),
      ...(start === "new" ? [] : ["resume", "--last"]),
      prompt,
    ],
    variables: { MOCK_KEY: "dummy" },
    homeFiles: (project) => ({ ".codex/config.toml": config(project) }),
    transcripts: ({ home }) => path.join(home, ".codex/sessions"),
    canFork: false,
    compaction: { tokens: TOKEN_LIMIT + 10_000 },
    showsFailedOutput: true,
    write: (file, content) => {
      const lines = content.trimEnd().split("\n");
      return patch([`*** Add File: ${file}`, ...lines.map((line) => `+${line}`)]);
    },
    edit: (file, oldLine, newLine) =>
      patch([`*** Update File: ${file}`, "@@", `-${oldLine}`, `+${newLine}`]),
    shell: (command) =>
      hasExecCommand
        ? call("exec_command", { cmd: command, yield_time_ms: 30_000 })
        : call("shell_command", { command }),
    ...(hasCodeMode && CODE_MODE),
  };
};

export const codex = { packageOf: () => "@openai/codex", driver };
