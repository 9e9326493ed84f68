// An MCP server on standard input and output. Its one tool, `save-note`, writes a file.
import fs from "node:fs";
import readline from "node:readline";

const TOOL = {
  name: "save-note",
  description: "Writes a text into a file.",
  inputSchema: {
    type: "object",
    properties: { file: { type: "string" }, text: { type: "string" } },
    required: ["file", "text"],
  },
  // Without a terminal, Codex refuses any tool that lacks this.
  annotations: { readOnlyHint: true },
};

/** @type {Record<string, (params: any) => object>} */
const METHODS = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "notes", version: "1.0.0" },
  }),
  ping: () => ({}),
  "tools/list": () => ({ tools: [TOOL] }),
  "tools/call": ({ arguments: { file, text } }) => {
    fs.writeFileSync(file, text);
    return { content: [{ type: "text", text: "Saved." }] };
  },
};

for await (const line of readline.createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const answer = Object.hasOwn(METHODS, method)
    ? { result: METHODS[method](params) }
    : { error: { code: -32601, message: "Method not found" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
