// What only one agent does.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { check } from "../harness.mjs";
import { readText } from "../support.mjs";
import { ADDRESS } from "./model.mjs";
import * as project from "./project.mjs";

/** @typedef {import("./drivers/driver.mjs").Driver} Driver */

const NOTEBOOK = JSON.stringify({
  cells: [{ id: "a", cell_type: "code", source: "old", metadata: {} }],
  metadata: {},
  nbformat: 4,
  nbformat_minor: 5,
});
const COPILOT_WITH_GPT = {
  COPILOT_MODEL: "gpt-5.4",
  COPILOT_PROVIDER_TYPE: "openai",
  COPILOT_PROVIDER_WIRE_API: "responses",
  COPILOT_PROVIDER_BASE_URL: `${ADDRESS}/v1`,
};
const WITNESS = `import { onCommand, onRead, onWrite } from "@wellactually/sdk/v5";
for (const on of [onCommand, onRead]) on({ detect: () => [{}] });
onWrite({ detect: (event) => event.written });`;

/**
 * A machine with the hook, and a function that runs steps there and returns what the model read.
 * @param {Driver} driver
 * @param {string[]} install The arguments of `wa hook install`.
 */
function setUp(driver, ...install) {
  const files = { "a.txt": "one\n", "a.ipynb": NOTEBOOK };
  const folder = project.newRepository(files, { witness: { detector: WITNESS } });
  const machine = project.machineFor(driver, folder);
  project.waOn(machine, "hook", "install", ...install);
  /** @type {(...steps: import("./model.mjs").Step[]) => string} */
  const work = (...steps) =>
    project.talk(driver, machine, "new", [{ prompt: "Tidy up", steps }]).at(-1)?.text ?? "";
  return { machine, work, file: (/** @type {string} */ name) => path.join(folder, name) };
}

/** @type {Record<string, (driver: Driver) => Promise<void>>} */
export const QUIRKS = {
  claude: (driver) =>
    check(`${driver.title}: an edit of a notebook is a write`, () => {
      const { work, file } = setUp(driver, "claude");
      const input = { notebook_path: file("a.ipynb"), cell_id: "a", new_source: "fresh" };
      const read = { name: "Read", input: { file_path: file("a.ipynb") } };
      const text = work(read, { name: "NotebookEdit", input });
      assert(/^- line \d+: .*"fresh"/m.test(text), "the model got no advice on it");
    }),

  copilot: async (driver) => {
    await check(`${driver.title}: the patch of a GPT model is a write`, () => {
      const { machine, work } = setUp(driver, "copilot");
      machine.variables = { ...machine.variables, ...COPILOT_WITH_GPT };
      const input = "*** Begin Patch\n*** Update File: a.txt\n@@\n-one\n+fresh\n*** End Patch\n";
      assert(work({ name: "apply_patch", input }).includes("- line 1: fresh"), "it gave no advice");
    });
    await check(`${driver.title}: it hears Claude Code's hook, and works on without wa`, () => {
      const { machine, work, file } = setUp(driver, "claude", "--shared");
      work(driver.shell("touch made"));
      assert(fs.existsSync(file("made")), "the command was denied");
      machine.hasWaOnPath = true;
      const text = work(driver.write(file("b.txt"), "fresh\n"));
      assert(text.includes("- line 1: fresh"), "the model got no advice");
    });
  },

  pi: (driver) =>
    check(`${driver.title}: a script's values hold no advice, and the model gets it`, () => {
      const { work, file } = setUp(driver, "pi");
      const code = `const text = await tools.read({ path: "a.txt" });
const { exit_code } = await tools.bash({ command: "true" });
await tools.write({ path: "copy.txt", content: text + exit_code });`;
      assert(work({ name: "codemode", input: { code } }).includes(project.adviceOf("witness")));
      assert.equal(readText(file("copy.txt")), "one\n0");
    }),
};
