// GitHub's Copilot CLI.
import path from "node:path";
import { ADDRESS } from "../model.mjs";
import { MCP_COMMAND, MCP_SERVER } from "./driver.mjs";

/** @type {import("./driver.mjs").Agent["driver"]} */
const driver = (packages, version) => ({
  name: "copilot",
  title: `Copilot CLI ${version}`,
  hasHooks: true,
  command: (prompt, start) => [
    path.join(packages, `@github/copilot-linux-${process.arch}/copilot`),
    ...(start === "new" ? [] : ["--continue"]),
    "-p",
    prompt,
    "--allow-all-tools",
  ],
  variables: {
    COPILOT_OFFLINE: "true",
    COPILOT_AUTO_UPDATE: "false",
    // This also trusts the project.
    COPILOT_ALLOW_ALL: "true",
    COPILOT_MODEL: "claude-sonnet-4.5",
    COPILOT_PROVIDER_TYPE: "anthropic",
    COPILOT_PROVIDER_BASE_URL: ADDRESS,
    COPILOT_PROVIDER_API_KEY: "dummy",
  },
  homeFiles: () => ({
    ".copilot/mcp-config.json": JSON.stringify({
      mcpServers: { [MCP_SERVER]: { type: "local", ...MCP_COMMAND, tools: ["*"] } },
    }),
  }),
  transcripts: ({ home }) => path.join(home, ".copilot/session-state"),
  canFork: false,
  compaction: { prompt: "/compact" },
  showsFailedOutput: true,
  write: (file, content) => ({ name: "create", input: { path: file, file_text: content } }),
  edit: (file, oldLine, newLine) => ({
    name: "edit",
    input: { path: file, old_str: oldLine, new_str: newLine },
  }),
  read: (file) => ({ name: "view", input: { path: file } }),
  shell: (command) => ({ name: "bash", input: { command, description: "A command" } }),
  mcp: {
    server: MCP_SERVER,
    tool: "save-note",
    call: (input) => ({ name: `${MCP_SERVER}-save-note`, input }),
  },
  subagent: (prompt) => {
    const kind = { name: "helper", description: "A task", agent_type: "general-purpose" };
    return [{ name: "task", input: { ...kind, prompt, mode: "sync" } }];
  },
});

export const copilot = { packageOf: () => "@github/copilot", driver };
