// Drives `wa mcp` with the official TypeScript client.
import assert from "node:assert/strict";
import path from "node:path";
import { check } from "./harness.mjs";
import {
  ENVIRONMENT,
  readFiles,
  run,
  temporaryFolder,
  WA,
  waJson,
  writeFiles,
  writePrinciple,
} from "./support.mjs";

// Imported late, because the harness installs its packages.
const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
const { CallToolResultSchema } = await import("@modelcontextprotocol/sdk/types.js");

const cwd = temporaryFolder();
const client = new Client({ name: "wa-checks", version: "1.0.0" });
await client.connect(
  new StdioClientTransport({ command: WA, args: ["mcp"], cwd, env: ENVIRONMENT }),
);

/**
 * @param {string} name
 * @param {Record<string, unknown>} [args]
 * @returns {Promise<{ text: string, json: any, isError: boolean }>}
 */
async function callTool(name, args) {
  const result = CallToolResultSchema.parse(await client.callTool({ name, arguments: args }));
  const text = result.content.map((block) => (block.type === "text" ? block.text : "")).join("\n");
  return { text, json: result.structuredContent, isError: result.isError === true };
}

/** The keys whose values depend on the clock. */
const TIMINGS = new Set(["ms", "slowest", "notes", "largestBytes"]);

/** @param {unknown} json */
const untimed = (json) =>
  JSON.parse(JSON.stringify(json), (key, value) => (TIMINGS.has(key) ? undefined : value));

/**
 * Calls a tool and the command of the same name, and returns the result on which they agree.
 * @param {string} name
 * @param {Record<string, unknown> | undefined} args
 * @param {string[]} flags
 * @returns {Promise<any>}
 */
const asTheCommand = async (name, args, ...flags) => {
  const { text, json, isError } = await callTool(name, args);
  assert(!isError, text);
  assert(
    text.length > 0 && text.length < 1000,
    `the text beside the result is not a short one: ${text}`,
  );
  delete json.untrustedText;
  assert.deepEqual(untimed(json), untimed(waJson(cwd, name, ...flags)));
  return json;
};

await check("mcp: the tools are the authoring ones, and none publishes", async () => {
  const names = (await client.listTools()).tools.map((tool) => tool.name);
  const expected = "add check guide mutate new probe report stress test triage try".split(" ");
  assert.deepEqual(names.sort(), expected);
  await assert.rejects(
    callTool("publish", { registry: temporaryFolder() }),
    /there is no tool publish/,
  );
});

// From here on, the client also checks every result against its tool's output schema.
await check("mcp: each operation has its description and both schemas", async () => {
  const tools = (await client.listTools()).tools.filter((tool) => tool.name !== "guide");
  for (const { name, description, inputSchema, outputSchema } of tools) {
    assert(description, `${name} has no description`);
    assert(outputSchema?.properties, `${name} has no output schema`);
    for (const [argument, schema] of Object.entries(inputSchema.properties ?? {})) {
      assert("description" in schema, `${argument} of ${name} has no description`);
    }
  }
  const newTool = tools.find((tool) => tool.name === "new");
  assert.deepEqual(newTool?.inputSchema.required, ["dir"]);
});

await check("mcp: guide has the types and a whole principle", async () => {
  const { text } = await callTool("guide");
  for (const part of ["interface WriteEvent", "### principle.md", "### detector.test.ts"]) {
    assert(text.includes(part), `the guide lacks ${part}`);
  }
});

await check("mcp: new makes what the command makes, and never overwrites", async () => {
  const elsewhere = temporaryFolder();
  const { json } = await callTool("new", { dir: "modes", template: "command" });
  assert.deepEqual(json, waJson(elsewhere, "new", "modes", "--template", "command"));
  assert((await callTool("new", { dir: "modes" })).isError, "a second call was no error");
  assert.deepEqual(readFiles(cwd), readFiles(elsewhere));
});

await check("mcp: new takes a pattern, and refuses one that cannot be read", async () => {
  const dir = path.join(temporaryFolder(), "no-eval");
  const refused = await callTool("new", { dir, pattern: "eval($X", lang: "python" });
  assert(refused.isError, "an open bracket was no error");
  assert.match(refused.text, /column 5/);
  await callTool("new", { dir, pattern: "eval($X)", lang: "python" });
  assert.equal((await callTool("test", { paths: [dir], strict: true })).json.ok, true);
  assert.equal((await callTool("check", { paths: [dir] })).json.ok, true);
});

await check("mcp: probe does not take the server's own input for a linter's file", async () => {
  const refused = await callTool("probe", { dir: ".", expect: "-" });
  assert(refused.isError, "the name - was no error");
});

await check("mcp: test without arguments tests the working folder", async () => {
  const { ok, principles } = await asTheCommand("test", undefined);
  assert.deepEqual([ok, principles.length, principles[0].id], [true, 1, "modes"]);
});

await check("mcp: add shares a helper, and check finds a wrong call of it", async () => {
  const root = writeFiles(temporaryFolder(), { "package.json": "{}" });
  const folder = path.join(root, "pushes");
  waJson(cwd, "new", folder, "--template", "command");
  const request = { helper: "shell", path: folder, shared: true };
  const added = await callTool("add", request);
  assert.equal(added.json.files[0].change, "written");
  assert(added.text.includes(added.json.import), added.text);
  await asTheCommand("add", request, "shell", folder, "--shared");

  const imports = `import { commands } from "${added.json.import}";\n`;
  writeFiles(folder, { "uses.test.ts": `${imports}commands("a");\n` });
  assert.equal((await asTheCommand("check", { paths: [folder] }, folder)).ok, true);
  writeFiles(folder, { "uses.test.ts": `${imports}commands(1);\n` });
  const { text, json, isError } = await callTool("check", { paths: [folder] });
  assert.deepEqual([json.ok, isError], [false, false]);
  assert.match(text, /uses\.test\.ts\(2,10\).*TS2345/);
});

await check("mcp: try gives the command's result", async () => {
  const { events } = await asTheCommand(
    "try",
    { command: "chmod 777 a" },
    "--command",
    "chmod 777 a",
  );
  assert.deepEqual(events[0].results[0].findings, [{ match: "chmod 777" }]);
});

await check("mcp: probe gives the command's result", async () => {
  const principle = path.join(temporaryFolder(), "copies");
  waJson(cwd, "new", principle);
  const dir = writeFiles(temporaryFolder(), {
    "a.ts": "JSON.parse(JSON.stringify(a));\n",
    "b.ts": "b();\n",
  });
  const { principles } = await asTheCommand(
    "probe",
    { dir, principles: [principle] },
    dir,
    "-p",
    principle,
  );
  assert.deepEqual([principles[0].selected, principles[0].fired], [2, 1]);
});

await check("mcp: probe takes transcripts without a dir", async () => {
  const folder = writeFiles(temporaryFolder(), {
    "events.jsonl": '{"event":"command","text":"chmod 777 a"}\ncut off\n',
  });
  const { kinds, badLineCount, principles } = await asTheCommand(
    "probe",
    { transcripts: [folder] },
    "--transcripts",
    folder,
  );
  assert.deepEqual([kinds.command, badLineCount, principles[0].fired], [1, 1, 1]);
  assert((await callTool("probe", {})).isError, "a probe of nothing was no error");
});

await check("mcp: an agent can list findings, judge one and see the test fail", async () => {
  const principles = [path.join(temporaryFolder(), "judged")];
  waJson(cwd, "new", principles[0]);
  const dir = writeFiles(temporaryFolder(), { "a.ts": "JSON.parse(JSON.stringify(a));\n" });
  const triaged = await asTheCommand("triage", { dir, principles }, dir, "-p", ...principles);
  const { place } = triaged.unanswered[0];
  const tried = await callTool("try", { files: [place], principles });
  assert.equal(tried.json.events[0].results[0].verdict, "fired");
  const saved = await callTool("triage", { principles, wrong: [place] });
  assert.match(saved.text, /Saved 1 answer[^]*go into git/);
  const tested = await callTool("test", { paths: principles });
  assert.match(tested.text, /still fires at a.ts:1/);
});

await check("mcp: mutate gives the command's result", async () => {
  const { principles } = await asTheCommand("mutate", { paths: ["modes"] }, "modes");
  assert(principles[0].killed > 0, "no change was noticed");
});

await check("mcp: stress gives the command's result", async () => {
  const { principles } = await asTheCommand(
    "stress",
    { paths: ["modes"], seed: 7 },
    "modes",
    "--seed",
    "7",
  );
  assert.equal(principles[0].id, "modes");
});

await check("mcp: a large result is cut, says so, and keeps the failure", async () => {
  const folder = path.join(temporaryFolder(), "many-tests");
  waJson(cwd, "new", folder);
  writeFiles(folder, {
    "many.test.ts": `import { expect, test } from "vitest";
for (let at = 0; at < 2000; at++) test("number " + at, () => expect(at).not.toBe(1999));
`,
  });
  const whole = run(cwd, [WA, "test", folder, "--json"], { exit: 1 });
  const { text, json, isError } = await callTool("test", { paths: [folder] });
  assert(!isError, "a failed test is a result, not an error");
  const cut = JSON.stringify(json);
  assert(cut.length < whole.length / 3, `${cut.length} of ${whole.length} characters are left`);
  for (const told of [text, json.truncated]) assert.match(told, /was cut/);
  assert(cut.includes("number 1999"), "the failed test was cut");
});

await check("mcp: a thrown text is labelled as the detector's, and stays on its line", async () => {
  const folder = writePrinciple(path.join(temporaryFolder(), "throws"), {
    "detector.ts": `import { onPrompt } from "@wellactually/sdk/v4";
onPrompt({ detect() { throw new Error("first line\\nsecond line"); } });
`,
  });
  const { text, json } = await callTool("try", { principles: [folder], prompt: "hello" });
  assert.match(json.events[0].results[0].error, /the detector threw.*first line/);
  assert.match(text, /the detector threw.*first line/);
  for (const told of [text, json.untrustedText]) assert.match(told, /the detector's own text/);
  assert.doesNotMatch(text, /^second line/m);
});

await check("mcp: a wrong argument is an error that names it, and the server goes on", async () => {
  /** @type {[string, Record<string, unknown>, RegExp][]} */
  const calls = [
    ["test", { folder: "modes" }, /no argument folder.*paths/],
    ["test", { strict: "yes" }, /strict.*boolean/],
    ["try", { prompt: "a", command: "b" }, /exactly one/],
    ["test", { paths: ["missing"] }, /missing/],
    ["new", { dir: "other", template: "unheard-of" }, /unheard-of/],
    ["add", { helper: "unheard-of", path: "modes" }, /unheard-of[^]*code, predicate/],
  ];
  for (const [name, args, expected] of calls) {
    const { text, isError } = await callTool(name, args);
    assert(isError, `${name} took ${JSON.stringify(args)}`);
    assert.match(text, expected);
  }
  assert.equal((await callTool("test")).json.ok, true);
});

await client.close();
