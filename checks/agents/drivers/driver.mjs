// What the check has to know about an agent: how it is started, and how its tools are called.
import path from "node:path";
import { CHECKS } from "../../support.mjs";

/**
 * @typedef {import("../model.mjs").ToolCall} ToolCall
 * @typedef {import("../isolation.mjs").Machine} Machine
 * @typedef {"new" | "resume" | "fork"} Start
 *
 * @typedef {object} Agent
 * @property {(version?: string) => string} packageOf Its name on npm, by default today's.
 * @property {(packages: string, version: string) => Driver} driver `packages` is a `node_modules`.
 *
 * @typedef {object} Driver
 * @property {string} name As `wa hook install` takes it.
 * @property {string} title
 * @property {boolean} hasHooks Without them, only its transcripts are checked.
 * @property {(prompt: string, start: Start, machine: Machine) => string[]} command
 * @property {Record<string, string>} variables
 * @property {(project: string) => Record<string, string>} homeFiles
 * @property {(machine: Machine) => string} transcripts Their folder, once the agent has run.
 * @property {boolean} canFork
 * @property {{ prompt: string } | { tokens: number, goesOn?: boolean }} compaction
 *   A prompt that compacts the conversation, or the size of context at which the agent does so.
 *   With `goesOn`, the agent then continues its turn.
 * @property {boolean} showsFailedOutput Whether a failed command gives an `output` event.
 * @property {(file: string, content: string) => ToolCall} write
 * @property {(file: string, oldLine: string, newLine: string) => ToolCall} edit
 * @property {(file: string) => ToolCall} [read]
 * @property {(command: string) => ToolCall} shell
 * @property {{ server: string, tool: string, call: (input: object) => ToolCall }} [mcp]
 *   The names that a principle sees of the MCP tool, and a call of it.
 * @property {(prompt: string) => ToolCall[]} [subagent] Starts one, and waits for it.
 */

/** The dashes are there because the agents each treat them differently. */
export const MCP_SERVER = "my-notes";
export const MCP_COMMAND = { command: "node", args: [path.join(CHECKS, "agents/mcp-server.mjs")] };

/** @type {(version: string, first: string) => boolean} */
export const isAtLeast = (version, first) =>
  version.localeCompare(first, "en", { numeric: true }) >= 0;
