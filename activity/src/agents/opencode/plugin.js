// Written by `wa hook install opencode`, and removed by `wa hook uninstall opencode`.
// It hands OpenCode's actions to `wa hook` as Claude Code would, and acts on the answers.
// SPDX-License-Identifier: 0BSD
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { resolve } from "node:path";

const COMMAND = ["wa", "hook"];
const TIMEOUT_MS = 30_000;
const MAX_ANSWER_BYTES = 64 << 20;
/** Searches give no event and change no file. */
const SKIPPED_TOOLS = new Set(["glob", "grep", "list", "todowrite", "webfetch", "websearch"]);
/** The id of a call that a script makes. The script reads its result, and the model does not. */
const NESTED_CALL = /\/\d+$/;

/**
 * @typedef {object} Answer
 * @property {{ additionalContext?: string, permissionDecisionReason?: string }}
 *   [hookSpecificOutput]
 * @property {string} [reason] Why the agent has to take one more turn.
 *
 * @typedef {object} Session
 * @property {string} [parent] Only a subagent has one.
 * @property {string[]} advice What the model reads with its next tool result or prompt.
 * @property {Map<string, object>} running The payloads of the calls that have not ended, by id.
 * @property {{ settings: object, lastText: string, wasSentBack: boolean }} [turn]
 *
 * @typedef {{ tool: string, sessionID: string, callID: string }} Call
 */

/** @type {(input: string, cwd: string) => Promise<string>} */
const run = (input, cwd) =>
  new Promise((succeed, fail) => {
    const options = { cwd, timeout: TIMEOUT_MS, maxBuffer: MAX_ANSWER_BYTES };
    const [program = "", ...words] = COMMAND;
    const child = execFile(program, words, options, (error, stdout) => {
      if (error) fail(error);
      else succeed(stdout);
    });
    // The callback above tells why the process took no input.
    child.stdin?.on("error", () => {});
    child.stdin?.end(input);
  });

/** @param {{ client: any, directory: string }} opencode */
export const WellActually = async ({ client, directory }) => {
  /** @type {Map<string, Session>} */
  const sessions = new Map();
  /** @type {Set<Promise<void>>} OpenCode does not wait for the handlers of its events. */
  const handlers = new Set();
  /** @type {string[]} The MCP servers, longest name first. */
  let servers = [];
  let hasWarned = false;

  /** @type {(id: string, info?: { parentID?: string }) => Promise<Session>} */
  const sessionOf = async (id, info) => {
    if (!sessions.has(id)) {
      info ??= (await client?.session?.get?.({ path: { id } }).catch(() => {}))?.data;
    }
    const session = sessions.get(id) ?? { parent: info?.parentID, advice: [], running: new Map() };
    sessions.set(id, session);
    return session;
  };

  /** @type {(id: string) => Promise<string>} */
  const mainSessionOf = async (id) => {
    const { parent } = await sessionOf(id);
    return parent ? mainSessionOf(parent) : id;
  };

  /**
   * Calls the hook, and keeps its advice. It never throws, since that would fail the tool.
   * @type {(id: string, event: string, keys?: object) => Promise<Answer>}
   */
  const ask = async (id, event, keys) => {
    try {
      const main = await mainSessionOf(id);
      const who = { agent: "opencode", session_id: main, agent_id: main === id ? undefined : id };
      const payload = { ...who, hook_event_name: event, cwd: directory, ...keys };
      /** @type {Answer} */
      const answer = JSON.parse((await run(JSON.stringify(payload), directory)) || "{}");
      const advice = answer.hookSpecificOutput?.additionalContext;
      if (advice) sessions.get(id)?.advice.push(advice);
      return answer;
    } catch (thrown) {
      const body = { message: `wa hook did not run: ${String(thrown)}`, variant: "warning" };
      if (!hasWarned) client?.tui?.showToast?.({ body }).catch(() => {});
      hasWarned = true;
      return {};
    }
  };

  /** @type {(call: Call, input: any) => object} */
  const toolKeys = ({ tool, callID }, input) => {
    const server = servers.find((name) => tool.startsWith(`${name}_`));
    const isMcp = server && tool !== "apply_patch";
    const folder = tool === "bash" && typeof input?.workdir === "string" ? input.workdir : "";
    return {
      tool_name: isMcp ? `mcp__${server}__${tool.slice(server.length + 1)}` : tool,
      tool_use_id: callID,
      tool_input: input,
      cwd: resolve(directory, folder),
    };
  };

  /** @param {string} id */
  const endTurn = async (id) => {
    const session = await sessionOf(id);
    const { turn } = session;
    session.turn = undefined;
    if (!turn) return;
    const keys = { last_assistant_message: turn.lastText, stop_hook_active: turn.wasSentBack };
    const { reason } = await ask(id, "Stop", keys);
    // The user may have sent the next prompt meanwhile.
    if (!reason || session.turn) return;
    session.turn = { ...turn, lastText: "", wasSentBack: true };
    const parts = [{ type: "text", text: reason, synthetic: true }];
    await client.session.prompt({ path: { id }, body: { ...turn.settings, parts } });
  };

  /** @param {{ type: string, properties: any }} event */
  const handle = async ({ type, properties: { sessionID, info, part } }) => {
    if (type === "session.created") await sessionOf(info.id, info);
    if (type === "session.compacted") await ask(sessionID, "PostCompact");
    if (type === "session.idle") await endTurn(sessionID);
    // No other hook follows a tool that has failed.
    if (type === "message.part.updated" && part.state?.status === "error") {
      const { running } = await sessionOf(part.sessionID);
      const keys = running.get(part.callID);
      if (running.delete(part.callID)) await ask(part.sessionID, "PostToolUseFailure", keys);
    }
    // A turn that the user interrupted, or that failed, is not taken up again.
    if (type === "message.updated" && info.error && info.error.name !== "ContextOverflowError") {
      const session = sessions.get(info.sessionID);
      if (session) session.turn = undefined;
    }
  };

  return {
    /** @param {{ mcp?: object }} config */
    config: async (config) => {
      servers = Object.keys(config.mcp ?? {}).map((name) => name.replace(/[^\w-]/g, "_"));
      servers.sort((one, other) => other.length - one.length);
    },

    /** @type {(input: { sessionID: string }, output: { message: any, parts: any[] }) => unknown} */
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const session = await sessionOf(sessionID);
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      // A subagent's task was a prompt already, when it was handed over.
      if (session.parent || typed.length === 0) return;
      const settings = { agent: message.agent, model: message.model };
      session.turn = { settings, lastText: "", wasSentBack: false };
      const prompt = typed.map((part) => part.text).join("\n");
      await ask(sessionID, "UserPromptSubmit", { prompt });
      const text = session.advice.splice(0).join("\n\n");
      if (text === "") return;
      // Parts are shown in the order of their ids.
      const id = `${parts.at(-1).id}${randomUUID().slice(0, 8)}`;
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    /** @type {(call: Call, output: { args: unknown }) => Promise<void>} */
    "tool.execute.before": async (call, { args }) => {
      const session = await sessionOf(call.sessionID);
      if (session.turn) session.turn.lastText = "";
      if (SKIPPED_TOOLS.has(call.tool) || call.tool === "read") return;
      const keys = toolKeys(call, args);
      const answer = await ask(call.sessionID, "PreToolUse", keys);
      const reason = answer.hookSpecificOutput?.permissionDecisionReason;
      if (reason && NESTED_CALL.test(call.callID)) {
        session.advice.push(reason);
        throw new Error("A rule of the team stopped this call.");
      }
      if (reason) throw new Error(reason);
      session.running.set(call.callID, keys);
    },

    /** @type {(call: Call & { args: unknown }, result: any) => Promise<void>} */
    "tool.execute.after": async (call, result) => {
      const session = await sessionOf(call.sessionID);
      session.running.delete(call.callID);
      if (!SKIPPED_TOOLS.has(call.tool)) {
        const { output = result?.output, exit } = result?.metadata ?? {};
        const response = call.tool === "bash" ? { output, exit } : undefined;
        const keys = { ...toolKeys(call, call.args), tool_response: response };
        await ask(call.sessionID, "PostToolUse", keys);
      }
      if (!result || NESTED_CALL.test(call.callID) || session.advice.length === 0) return;
      const text = session.advice.splice(0).join("\n\n");
      if (Array.isArray(result.content)) result.content.push({ type: "text", text });
      else result.output += `\n\n${text}`;
    },

    /** @type {(input: { sessionID: string }, output: { text: string }) => Promise<void>} */
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      const turn = sessions.get(sessionID)?.turn;
      if (turn) turn.lastText = text;
    },

    /** @param {{ event: { type: string, properties: any } }} input */
    event: async ({ event }) => {
      const handler = handle(event).catch(() => {});
      handlers.add(handler);
      await handler;
      handlers.delete(handler);
    },

    // `opencode run` comes here as soon as its session is idle, so one more turn is waited for.
    dispose: async () => {
      for (const handler of handlers) await handler;
      for (const [id, { parent }] of sessions) if (!parent) await ask(id, "SessionEnd");
    },
  };
};
