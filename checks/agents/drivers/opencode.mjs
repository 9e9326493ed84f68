// OpenCode.
import path from "node:path";
import { temporaryFolder, writeFiles } from "../../support.mjs";
import { converse } from "../isolation.mjs";
import { ADDRESS } from "../model.mjs";
import { MCP_COMMAND, MCP_SERVER } from "./driver.mjs";

const CONTEXT_TOKENS = 200_000;
const START = { new: [], resume: ["--continue"], fork: ["--continue", "--fork"] };
const CONFIG = {
  model: "mock/mock-1",
  share: "disabled",
  enabled_providers: ["mock"],
  permission: { external_directory: "allow" },
  provider: {
    mock: {
      npm: "@ai-sdk/anthropic",
      options: { baseURL: `${ADDRESS}/v1`, apiKey: "dummy" },
      models: { "mock-1": { limit: { context: CONTEXT_TOKENS, output: 8000 } } },
    },
  },
  mcp: { [MCP_SERVER]: { type: "local", command: [MCP_COMMAND.command, ...MCP_COMMAND.args] } },
};

/** @type {import("./driver.mjs").Agent["driver"]} */
const driver = (packages, version) => {
  const program = path.join(packages, `opencode-linux-${process.arch}/bin/opencode`);
  return {
    name: "opencode",
    title: `OpenCode ${version}`,
    hasHooks: true,
    // `opencode run` puts an argument with spaces in quotes, and joins its arguments with spaces.
    command: (prompt, start) => [program, "run", ...START[start], ...prompt.split(" ")],
    variables: {
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      npm_config_registry: ADDRESS,
    },
    homeFiles: () => ({ ".config/opencode/opencode.json": JSON.stringify(CONFIG) }),
    transcripts: (machine) => {
      /** @param {string[]} words */
      const printed = (...words) =>
        converse(machine, { command: [program, ...words], scripts: [] }).stdout;
      const sessions = new Set(printed("session", "list", "--format=json").match(/ses_\w+/g));
      const folder = temporaryFolder();
      for (const session of sessions) {
        const exported = printed("export", session);
        writeFiles(folder, { [`${session}.json`]: exported });
        // The list leaves out subagents, which only their parents' exports name.
        for (const named of exported.match(/ses_\w+/g) ?? []) sessions.add(named);
      }
      return folder;
    },
    canFork: true,
    compaction: { tokens: CONTEXT_TOKENS, goesOn: true },
    showsFailedOutput: true,
    write: (file, content) => ({ name: "write", input: { filePath: file, content } }),
    edit: (file, oldString, newString) => ({
      name: "edit",
      input: { filePath: file, oldString, newString },
    }),
    read: (file) => ({ name: "read", input: { filePath: file } }),
    shell: (command) => ({ name: "bash", input: { command, description: "A command" } }),
    mcp: {
      server: MCP_SERVER,
      tool: "save-note",
      call: (input) => ({ name: `${MCP_SERVER}_save-note`, input }),
    },
    subagent: (prompt) => [
      { name: "task", input: { description: "A task", subagent_type: "general", prompt } },
    ],
  };
};

export const opencode = { packageOf: () => "opencode-ai", driver };
