// A model server on loopback that follows scripts, one step in each answer.
import http from "node:http";
import { text } from "node:stream/consumers";

/**
 * @typedef {{ name: string, namespace?: string, input: unknown }} ToolCall
 * @typedef {{ say: string, tokens?: number }} EndOfTurn `tokens` is the context size to report.
 * @typedef {ToolCall | EndOfTurn} Step
 * @typedef {{ prompt: string, steps: Step[] }} Script What the model does when it gets `prompt`.
 * @typedef {{ type: string } & Record<string, unknown>} StreamEvent
 * @typedef {(id: string, step: Step) => StreamEvent[]} Answer
 */

export const PORT = 8099;
export const ADDRESS = `http://127.0.0.1:${PORT}`;
const DONE = { say: "Done." };
/** The parts of a request in which the model's own calls and their results stand. */
const TOOL_PART = /^(tool_use|tool_result|(function|custom_tool)_call(_output)?)$/;

/** @param {Step} step */
const usageOf = (step) => ({
  input_tokens: ("tokens" in step && step.tokens) || 10,
  output_tokens: 10,
});

/**
 * An answer of the Messages API.
 * @type {Answer}
 */
const messagesAnswer = (id, step) => {
  const usage = usageOf(step);
  const message = { id: `msg_${id}`, type: "message", role: "assistant", model: "mock", usage };
  const isCall = "name" in step;
  const block = isCall
    ? { type: "tool_use", id: `toolu_${id}`, name: step.name, input: {} }
    : { type: "text", text: "" };
  const delta = isCall
    ? { type: "input_json_delta", partial_json: JSON.stringify(step.input) }
    : { type: "text_delta", text: step.say };
  return [
    { type: "message_start", message: { ...message, content: [], stop_reason: null } },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: isCall ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
};

/** @type {(id: string, step: Step) => object} */
const responsesItem = (id, step) => {
  if ("say" in step) {
    const content = [{ type: "output_text", text: step.say }];
    return { type: "message", id: `msg_${id}`, role: "assistant", content };
  }
  const { input, ...names } = step;
  const call = { call_id: `call_${id}`, ...names };
  return typeof input === "string"
    ? { type: "custom_tool_call", ...call, input }
    : { type: "function_call", ...call, arguments: JSON.stringify(input) };
};

/**
 * An answer of the Responses API, which Codex speaks.
 * @type {Answer}
 */
const responsesAnswer = (id, step) => {
  const usage = { ...usageOf(step), total_tokens: usageOf(step).input_tokens + 10 };
  const item = responsesItem(id, step);
  return [
    { type: "response.created", response: { id: `resp_${id}` } },
    { type: "response.output_item.done", output_index: 0, item },
    { type: "response.completed", response: { id: `resp_${id}`, output: [item], usage } },
  ];
};

/**
 * All the strings in a value. Each agent has its own places for a prompt and for a hook's text.
 * @type {(value: any, skip?: RegExp) => string}
 */
export const textOf = (value, skip) => {
  if (typeof value === "string") return value;
  if (!value || typeof value !== "object" || skip?.test(value.type)) return "";
  return Object.values(value)
    .map((part) => textOf(part, skip))
    .join("\n");
};

/**
 * Serves until the process ends. Resolves to the list of requests, which grows as they come.
 * @param {Script[]} scripts A subagent's script stands after its parent's.
 */
export async function serveModel(scripts) {
  /** @type {{ prompt: string | undefined, text: string }[]} */
  const requests = [];
  /** @type {Script | undefined} */
  let latest;
  const server = http.createServer(async (request, response) => {
    const body = await text(request);
    if (request.method !== "POST") {
      response.writeHead(404).end();
      return;
    }
    const { messages, input, tools } = JSON.parse(body);
    const prompts = textOf(messages ?? input, TOOL_PART);
    // A request for a title or a summary offers no tools. Codex lists its own among the input.
    const canCall = tools?.length > 0 || input?.some((/** @type {any} */ item) => item.tools);
    // A compaction in the middle of a turn drops its prompt.
    latest = scripts.findLast(({ prompt }) => prompts.includes(prompt)) ?? latest;
    const script = canCall ? latest : undefined;
    requests.push({ prompt: script?.prompt, text: textOf(messages ?? input) });
    const answer = request.url?.includes("/responses") ? responsesAnswer : messagesAnswer;
    const id = crypto.randomUUID().replaceAll("-", "");
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of answer(id, script?.steps.shift() ?? DONE)) {
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await new Promise((resolve) => server.listen(PORT, "127.0.0.1", () => resolve(undefined)));
  return requests;
}
