// Claude Code.
import path from "node:path";
import { ADDRESS } from "../model.mjs";
import { isAtLeast, MCP_COMMAND, MCP_SERVER } from "./driver.mjs";

const MCP_TOOL = `mcp__${MCP_SERVER}__save-note`;
const START = { new: [], resume: ["--continue"], fork: ["--continue", "--fork-session"] };

/** @type {import("./driver.mjs").Agent["driver"]} */
const driver = (packages, version) => ({
  name: "claude",
  title: `Claude Code ${version}`,
  hasHooks: true,
  command: (prompt, start) => [
    ...(isAtLeast(version, "2.1.113")
      ? [path.join(packages, `@anthropic-ai/claude-code-linux-${process.arch}/claude`)]
      : [process.execPath, path.join(packages, "@anthropic-ai/claude-code/cli.js")]),
    "-p",
    prompt,
    ...START[start],
    `--mcp-config=${JSON.stringify({ mcpServers: { [MCP_SERVER]: MCP_COMMAND } })}`,
    "--permission-mode=acceptEdits",
    `--allowedTools=Bash,Read,Write,Edit,NotebookEdit,Agent,Task,${MCP_TOOL}`,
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
  transcripts: ({ home }) => path.join(home, ".claude/projects"),
  canFork: true,
  compaction: { prompt: "/compact" },
  showsFailedOutput: false,
  write: (file, content) => ({ name: "Write", input: { file_path: file, content } }),
  edit: (file, oldLine, newLine) => ({
    name: "Edit",
    input: { file_path: file, old_string: oldLine, new_string: newLine },
  }),
  read: (file) => ({ name: "Read", input: { file_path: file } }),
  shell: (command) => ({ name: "Bash", input: { command } }),
  mcp: {
    server: MCP_SERVER,
    tool: "save-note",
    call: (input) => ({ name: MCP_TOOL, input }),
  },
  subagent: (prompt) => {
    const kind = { description: "A task", subagent_type: "general-purpose" };
    const name = isAtLeast(version, "2.1.63") ? "Agent" : "Task";
    return [{ name, input: { ...kind, prompt, run_in_background: false } }];
  },
});

export const claude = { packageOf: () => "@anthropic-ai/claude-code", driver };
