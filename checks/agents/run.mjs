// Usage: node checks/agents/run.mjs WA
// Drives the real Claude Code, Codex and pi through `wa hook install`, against a scripted model.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { check } from "../harness.mjs";
import { CHECKS, install, ROOT, run, temporaryFolder, WA, writeFiles } from "../support.mjs";
import { AGENTS } from "./agents.mjs";
import { canIsolate, converse } from "./isolation.mjs";
import { adviceOf, projectWithHook, summaryOf, WORKING_IDS } from "./project.mjs";

/** @typedef {import("./agents.mjs").Agent} Agent */

/** @type {(agent: Agent, project: string) => import("./model.mjs").ToolCall[]} */
const scriptFor = (agent, project) => {
  const file = path.join(project, "first.ts");
  return [
    agent.write(file, "// TODO one\nlet a;\n"),
    agent.edit(file, "// TODO one", "// TODO two"),
    agent.shell("echo deprecated --force", "."),
    agent.shell("echo deprecated; false", "."),
    agent.shell("echo '// TODO three' > made.ts", "src"),
  ];
};

/**
 * All the strings in a request. Each agent has its own places for a hook's text.
 * @type {(value: unknown) => string}
 */
const textOf = (value) => {
  if (typeof value === "string") return value;
  return value && typeof value === "object" ? Object.values(value).map(textOf).join("\n") : "";
};

/**
 * What stands between the tags of one principle, for each time that it fired.
 * @type {(text: string, id: string) => string[]}
 */
const firingsIn = (text, id) => {
  const tags = new RegExp(`<principle id="local/${id}".*?\\n(.*?)\\n</principle>`, "gs");
  return [...text.matchAll(tags)].map((found) => found[1]);
};

/**
 * The findings of each firing, by principle, without those on the file that a command made.
 * @type {(project: string, transcripts: string) => Record<string, unknown[]>}
 */
const replay = (project, transcripts) => {
  const chosen = WORKING_IDS.flatMap((id) => ["-p", id]);
  const command = [WA, "probe", ...chosen, "--json", "--transcripts", transcripts];
  /** @type {Record<string, unknown[]>} */
  const firings = {};
  for (const { id, samples } of JSON.parse(run(project, command)).principles) {
    firings[id] = [];
    for (const { path: file, event, findings } of samples) {
      if (!file?.endsWith("made.ts")) firings[id].push({ event, findings });
    }
  }
  return firings;
};

/**
 * @param {Agent} agent
 * @param {boolean} isShared
 */
async function checkConversation(agent, isShared) {
  const title = isShared ? `${agent.name} --shared` : agent.name;
  const project = projectWithHook(agent.name, isShared);
  const home = writeFiles(temporaryFolder(), agent.homeFiles(project));
  let read = "";

  await check(`${title}: it works to the end, although a principle is broken`, () => {
    const plan = { command: agent.command("Tidy up"), script: scriptFor(agent, project) };
    const { variables } = agent;
    read = textOf(converse({ plan, variables, home, project, hasWaOnPath: isShared }).at(-1));
    assert(fs.existsSync(path.join(project, "src/made.ts")), "the last command did not run");
    assert.equal(read.match(/^- local\/broken: /gm)?.length, 1);
  });

  await check(`${title}: advice comes in full once and then as a summary`, () => {
    const [first, second] = firingsIn(read, "on-write");
    assert(first.startsWith("- line 1: // TODO one\n") && first.includes(adviceOf("on-write")));
    const places = "- line 1: // TODO two\n- removed line 1: // TODO one";
    assert.equal(second, `${places}\n\n${summaryOf("on-write")}`);
    for (const id of WORKING_IDS) assert.equal(read.split(adviceOf(id)).length - 1, 1, id);
  });

  await check(`${title}: a file that a shell command changed fires`, () => {
    assert.match(read, /^write src\/made\.ts: /m);
    const summary = `- line 1: // TODO three\n\n${summaryOf("on-write")}`;
    assert.deepEqual(firingsIn(read, "on-write").slice(2), [summary]);
  });

  await check(`${title}: the output of a failed command fires only where it is seen`, () => {
    assert.equal(firingsIn(read, "on-output").length, agent.showsFailedOutput ? 2 : 1);
  });

  await check(`${title}: the state goes with the conversation`, () => {
    assert.deepEqual(fs.readdirSync(path.join(home, ".wellactually/hook")), []);
  });

  await check(`${title}: its transcript gives the same firings`, () => {
    const replayed = replay(project, path.join(home, agent.transcripts));
    assert.deepEqual(replayed, replay(project, "events.jsonl"));
    for (const id of WORKING_IDS) {
      const live = firingsIn(read, id).filter((firing) => !firing.includes("TODO three"));
      assert(live.length > 0, `${id} never fired`);
      assert.equal(replayed[id].length, live.length, id);
    }
  });
}

if (canIsolate()) {
  install(path.join(CHECKS, "agents"));
  await check("pi: tsc passes on the extension, with pi's own types", () =>
    run(ROOT, ["tsc", "--project", path.join(CHECKS, "agents/tsconfig.extension.json")]),
  );
  for (const agent of AGENTS) {
    for (const isShared of [false, true]) await checkConversation(agent, isShared);
  }
} else {
  console.log("Skipped: no network namespace can be made here, and no agent runs without one.");
}
