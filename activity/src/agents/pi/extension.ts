// Written by `wa hook install pi`, and removed by `wa hook uninstall pi`.
// It hands pi's actions to `wa hook` as Claude Code would, and acts on the answers.
// SPDX-License-Identifier: 0BSD
import { execFile } from "node:child_process";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";

const COMMAND: [string, ...string[]] = ["wa", "hook"];
const TIMEOUT_MS = 30_000;
const MAX_ANSWER_BYTES = 64 << 20;
/** Searches give no event and change no file. */
const SKIPPED_TOOLS = new Set(["find", "grep", "ls"]);

interface Answer {
  hookSpecificOutput?: {
    additionalContext?: string;
    permissionDecision?: "deny" | "ask";
    permissionDecisionReason?: string;
  };
  /** Why the agent has to take one more turn. */
  reason?: string;
}

interface Call {
  toolName: string;
  toolCallId: string;
  input: unknown;
}

function run(input: string, cwd: string): Promise<string> {
  const [program, ...words] = COMMAND;
  const options = { cwd, timeout: TIMEOUT_MS, maxBuffer: MAX_ANSWER_BYTES };
  return new Promise((resolve, reject) => {
    const child = execFile(program, words, options, (error, stdout) => {
      if (error) reject(error);
      else resolve(stdout);
    });
    // The callback above tells why the process took no input.
    child.stdin?.on("error", () => {});
    child.stdin?.end(input);
  });
}

function toolKeys(call: Call): object {
  return { tool_name: call.toolName, tool_use_id: call.toolCallId, tool_input: call.input };
}

function messageWith(content: string): { customType: string; content: string; display: boolean } {
  return { customType: "wellactually", content, display: true };
}

export default function wellActually(pi: ExtensionAPI): void {
  /** What the model reads with its next tool result or prompt. */
  const advice: string[] = [];
  const takeAdvice = (): string => advice.splice(0).join("\n\n");
  let wasSentBack = false;
  let hasWarned = false;

  /** Calls the hook, and keeps its advice. It never throws, since pi would then block the tool. */
  async function ask(context: ExtensionContext, event: string, keys?: object): Promise<Answer> {
    try {
      const session = { session_id: context.sessionManager.getSessionId(), cwd: context.cwd };
      const payload = { agent: "pi", ...session, hook_event_name: event, ...keys };
      const answer: Answer = JSON.parse((await run(JSON.stringify(payload), context.cwd)) || "{}");
      const text = answer.hookSpecificOutput?.additionalContext;
      if (text) advice.push(text);
      return answer;
    } catch (thrown) {
      if (!hasWarned) context.ui.notify(`wa hook did not run: ${String(thrown)}`, "warning");
      hasWarned = true;
      return {};
    }
  }

  async function onPrompt(context: ExtensionContext, prompt: string): Promise<string> {
    wasSentBack = false;
    await ask(context, "UserPromptSubmit", { prompt });
    return takeAdvice();
  }

  pi.on("before_agent_start", async (start, context) => {
    // A turn that an extension starts has no prompt.
    if (!("prompt" in start)) return undefined;
    const text = await onPrompt(context, start.prompt);
    return text === "" ? undefined : { message: messageWith(text) };
  });

  // A prompt that is typed during a turn starts no agent.
  pi.on("input", async (input, context) => {
    if (!input.streamingBehavior) return;
    const text = await onPrompt(context, input.text);
    if (text !== "") pi.sendMessage(messageWith(text), { deliverAs: input.streamingBehavior });
  });

  pi.on("tool_call", async (call, context) => {
    if (SKIPPED_TOOLS.has(call.toolName) || call.toolName === "read") return undefined;
    const answer = (await ask(context, "PreToolUse", toolKeys(call))).hookSpecificOutput;
    const reason = answer?.permissionDecisionReason;
    if (!reason) return undefined;
    const canAsk = answer.permissionDecision === "ask" && context.hasUI;
    const question = `${JSON.stringify(call.input)}\n\n${reason}`;
    if (canAsk && (await context.ui.confirm(`Allow ${call.toolName}?`, question))) return undefined;
    if (!call.parentToolCallId) return { block: true, reason };
    // The script may catch the error, so the model gets the reason with the script's result.
    advice.push(reason);
    return { block: true, reason: "A rule of the team stopped this call." };
  });

  pi.on("tool_result", async (result, context) => {
    if (!SKIPPED_TOOLS.has(result.toolName)) {
      const [first] = result.content;
      const isShell = result.toolName === "bash" || result.toolName === "powershell";
      const printed = isShell && first?.type === "text" ? first.text : "";
      const event = result.isError ? "PostToolUseFailure" : "PostToolUse";
      await ask(context, event, { ...toolKeys(result), tool_response: printed });
    }
    // A script reads the results of its own calls, and the model reads only the script's.
    if (result.parentToolCallId || advice.length === 0) return undefined;
    return {
      content: [...result.content, { type: "text", text: takeAdvice() }],
      structuredContent: result.structuredContent,
    };
  });

  pi.on("agent_end", async ({ messages }, context) => {
    const last = messages.findLast((message) => message.role === "assistant");
    // A turn that the user interrupted, or that failed, is not taken up again.
    if (last?.stopReason !== "stop") return;
    const texts = last.content.flatMap((part) => (part.type === "text" ? [part.text] : []));
    const keys = { last_assistant_message: texts.join("\n"), stop_hook_active: wasSentBack };
    const { reason } = await ask(context, "Stop", keys);
    if (!reason) return;
    wasSentBack = true;
    pi.sendMessage(messageWith(reason), { deliverAs: "followUp", triggerTurn: true });
  });

  pi.on("session_compact", async (_event, context) => {
    await ask(context, "PostCompact");
  });

  pi.on("session_shutdown", async ({ reason }, context) => {
    if (reason !== "reload") await ask(context, "SessionEnd");
  });
}
