// A model server on loopback that makes the tool calls of a script, one in each answer.
import http from "node:http";
import { text } from "node:stream/consumers";

/**
 * @typedef {{ name: string, input: unknown }} ToolCall
 * @typedef {{ type: string } & Record<string, unknown>} StreamEvent
 */

export const PORT = 8099;
export const ADDRESS = `http://127.0.0.1:${PORT}`;

/**
 * An answer of the Messages API, which Claude Code and pi speak.
 * @type {(number: number, call: ToolCall | undefined) => StreamEvent[]}
 */
const messagesAnswer = (number, call) => {
  const usage = { input_tokens: 10, output_tokens: 10 };
  const id = `msg_${number}`;
  const message = { id, type: "message", role: "assistant", model: "mock", content: [], usage };
  const block = call
    ? { type: "tool_use", id: `toolu_${number}`, name: call.name, input: {} }
    : { type: "text", text: "" };
  const delta = call
    ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) }
    : { type: "text_delta", text: "Done." };
  return [
    { type: "message_start", message: { ...message, stop_reason: null } },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
};

/**
 * An answer of the Responses API, which Codex speaks.
 * @type {typeof messagesAnswer}
 */
const responsesAnswer = (number, call) => {
  const id = `resp_${number}`;
  const content = [{ type: "output_text", text: "Done." }];
  const item = call
    ? { type: "custom_tool_call", call_id: `call_${number}`, ...call }
    : { type: "message", id: `msg_${number}`, role: "assistant", content };
  const usage = { input_tokens: 10, output_tokens: 10, total_tokens: 20 };
  return [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id, usage } },
  ];
};

/**
 * Serves until the process ends. Resolves to the list of requests, which grows as they come.
 * @param {ToolCall[]} script
 */
export async function serveModel(script) {
  /** @type {unknown[]} */
  const requests = [];
  const server = http.createServer(async (request, response) => {
    const body = await text(request);
    if (request.method !== "POST") {
      response.writeHead(404).end();
      return;
    }
    requests.push(JSON.parse(body));
    // A request repeats the conversation, so the calls in it tell how far the script has come.
    const number = new Set(body.match(/"(?:toolu|call)_\d+"/g)).size;
    const answer = request.url?.includes("/responses") ? responsesAnswer : messagesAnswer;
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of answer(number, script[number])) {
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await new Promise((resolve) => server.listen(PORT, "127.0.0.1", () => resolve(undefined)));
  return requests;
}
