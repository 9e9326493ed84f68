// Written by `wa hook install pi`, and removed by `wa hook uninstall pi`.
// It hands pi's actions to `wa hook` as Claude Code would, and passes the advice on to the model.
import { execFile } from "node:child_process";
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";

const COMMAND: [string, ...string[]] = ["wa", "hook"];
const TIMEOUT_MS = 30_000;
const LARGEST_ANSWER = 64 << 20;

interface Payload {
  hook_event_name: string;
  source?: string;
  prompt?: string;
  tool_name?: string;
  tool_use_id?: string;
  tool_input?: unknown;
  tool_response?: string;
}

interface Answer {
  hookSpecificOutput: { additionalContext: string };
}

function run(input: string, cwd: string): Promise<string> {
  const [program, ...words] = COMMAND;
  const options = { cwd, timeout: TIMEOUT_MS, maxBuffer: LARGEST_ANSWER };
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

export default function wellActually(pi: ExtensionAPI): void {
  /** Advice on a command that is about to run, which the model reads with the result. */
  const waiting = new Map<string, string>();
  let hasWarned = false;

  /** The advice, or "". It never throws, since pi would then block the tool. */
  async function ask(context: ExtensionContext, payload: Payload): Promise<string> {
    try {
      const session = { session_id: context.sessionManager.getSessionId(), cwd: context.cwd };
      const printed = await run(JSON.stringify({ ...session, ...payload }), context.cwd);
      if (printed === "") return "";
      const answer: Answer = JSON.parse(printed);
      return answer.hookSpecificOutput.additionalContext;
    } catch (thrown) {
      if (!hasWarned) context.ui.notify(`wa hook did not run: ${String(thrown)}`, "warning");
      hasWarned = true;
      return "";
    }
  }

  pi.on("before_agent_start", async ({ prompt }, context) => {
    const content = await ask(context, { hook_event_name: "UserPromptSubmit", prompt });
    if (content === "") return undefined;
    return { message: { customType: "wellactually", content, display: true } };
  });

  pi.on("tool_call", async (call, context) => {
    const advice = await ask(context, {
      hook_event_name: "PreToolUse",
      tool_name: call.toolName,
      tool_use_id: call.toolCallId,
      tool_input: call.input,
    });
    if (advice !== "") waiting.set(call.toolCallId, advice);
  });

  pi.on("tool_result", async (result, context) => {
    const [first] = result.content;
    // pi's shell tool puts these words in place of an empty output.
    const printed = first?.type === "text" && first.text !== "(no output)" ? first.text : "";
    const after = await ask(context, {
      hook_event_name: result.isError ? "PostToolUseFailure" : "PostToolUse",
      tool_name: result.toolName,
      tool_use_id: result.toolCallId,
      tool_input: result.input,
      tool_response: printed,
    });
    const before = waiting.get(result.toolCallId) ?? "";
    waiting.delete(result.toolCallId);
    const text = [before, after].filter((advice) => advice !== "").join("\n\n");
    if (text === "") return undefined;
    return { content: [...result.content, { type: "text", text }] };
  });

  pi.on("session_compact", async (_event, context) => {
    await ask(context, { hook_event_name: "SessionStart", source: "compact" });
  });

  pi.on("session_shutdown", async ({ reason }, context) => {
    if (reason !== "reload") await ask(context, { hook_event_name: "SessionEnd" });
  });
}
