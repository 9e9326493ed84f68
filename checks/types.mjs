// What `wa` hands to an author compiles, and an author's mistakes do not.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { check } from "./harness.mjs";
import { copyOf, run, temporaryFolder, WA, wa, writePrinciple } from "./support.mjs";

/** Asked of the binary, so that a new template is checked too. */
function templates() {
  const listed = /possible values: ([^\]]+)\]/.exec(wa(temporaryFolder(), "new", "--help"))?.[1].split(/,\s+/) ?? [];
  assert(listed.length >= 9, `wa new --help lists only these templates: ${listed}`);
  return listed;
}

/** @param {string} folder */
function newOfEachTemplate(folder) {
  for (const template of templates()) wa(folder, "new", `from-${template}`, "--template", template);
  return folder;
}

/** `wa check` also passes when it finds no TypeScript. @param {string} folder */
const waCheck = (folder) => assert.match(wa(folder, "check"), /\d+ files? checked/);

/**
 * It must also reject a mistake, which shows that it read the file and found the SDK's types.
 * @type {(project: string, file: string) => void}
 */
const plainTsc = (project, file) => {
  run(project, ["tsc", "-p", "."]);
  fs.appendFileSync(path.join(project, file), "onWrite({ detect: (event) => void event.missing });\n");
  assert.match(run(project, ["tsc", "-p", "."], { exit: 2 }), /'missing' does not exist on type 'WriteEvent'/);
};

await check("types: wa check passes on every template", () => waCheck(newOfEachTemplate(temporaryFolder())));

await check("types: wa check passes on the examples", () => waCheck(copyOf("examples")));

await check("types: wa check passes on the helpers' tests", () => {
  const folder = copyOf("cli/tests/fixtures/helpers");
  for (const name of fs.readdirSync(folder)) wa(folder, "add", name.replace("helper-", ""), name);
  waCheck(folder);
});

await check("types: plain tsc works after wa init and wa new", () => {
  const folder = temporaryFolder();
  wa(folder, "init");
  plainTsc(newOfEachTemplate(folder), "from-write/detector.ts");
});

await check("types: plain tsc works after wa new alone", () => {
  const folder = temporaryFolder();
  wa(folder, "new", "alone");
  plainTsc(path.join(folder, "alone"), "detector.ts");
});

/** @type {(handler: string, options: string, api?: number) => string} */
const detector = (handler, options, api = 4) =>
  `import { ${handler} } from "@wellactually/sdk/v${api}";\n${handler}({ ${options} });\n`;

/** @param {string} handler */
const predicate = (handler) =>
  `import { definePredicate } from "./predicate.ts";\nexport const isEmpty = definePredicate<string>(${handler});\n`;

/**
 * Each is a source with one gap, what fills it rightly, and what fills it wrongly.
 * @type {Record<string, [(gap: string) => string, string, string]>}
 */
const MISTAKES = {
  "a line yielded from onPrompt": [
    (it) => detector("onPrompt", `*detect(event) { yield { match: event.text, ${it} }; }`),
    'depth: "pointer"',
    "line: 1",
  ],
  "a misspelled key next to a correct one": [
    (it) => detector("onWrite", `*detect(event) { yield { line: 1, ${it}: event.text }; }`),
    "match",
    "mach",
  ],
  "a misspelled key in a second finding": [
    (it) => detector("onWrite", `*detect(event) { yield { line: 1 }; yield { line: 2, ${it}: event.text }; }`),
    "match",
    "mach",
  ],
  "a misspelled key in a returned list": [
    (it) => detector("onWrite", `detect: (event) => [{ line: 1, ${it}: event.text }]`),
    "match",
    "mach",
  ],
  "an unknown depth": [(it) => detector("onRead", `*detect() { yield { line: 1, depth: "${it}" }; }`), "full", "deep"],
  "a yielded string": [
    (it) => detector("onWrite", `*detect(event) { yield ${it}; }`),
    "{ match: event.text }",
    "event.text",
  ],
  "a returned boolean": [
    (it) => detector("onWrite", `detect: (event) => ${it}`),
    "(event.text ? [{ line: 1 }] : [])",
    'event.text !== ""',
  ],
  "a returned finding without a list": [
    (it) => detector("onWrite", `detect: () => ${it}`),
    "[{ line: 1 }]",
    "({ line: 1 })",
  ],
  "globs on onCommand": [(it) => detector(it, 'globs: ["*.sh"], *detect() {}'), "onRead", "onCommand"],
  "event.removed in version 3": [
    (it) => detector("onWrite", "*detect(event) { if (event.removed.length > 0) yield {}; }", Number(it)),
    "4",
    "3",
  ],
  "onDelete in version 3": [(it) => detector("onDelete", "*detect() { yield {}; }", Number(it)), "4", "3"],
  "onTool in version 4": [(it) => detector("onTool", "*detect() { yield {}; }", Number(it)), "5", "4"],
  "an async detect": [(it) => detector("onWrite", `${it} detect(event) { void event; }`), "", "async"],
  "an async generator": [(it) => detector("onWrite", `${it} *detect() { yield {}; }`), "", "async"],
  "a promise from a predicate's handler": [(it) => predicate(`${it} (text) => text === ""`), "", "async"],
};

for (const [name, [source, right, wrong]] of Object.entries(MISTAKES)) {
  await check(`types: ${name} does not compile, and its twin does`, () => {
    const folder = writePrinciple(path.join(temporaryFolder(), "twins"), { "detector.ts": source(right) });
    wa(folder, "add", "predicate");
    waCheck(folder);
    writePrinciple(folder, { "detector.ts": source(wrong) });
    assert.match(run(folder, [WA, "check"], { exit: 1 }), /detector\.ts\(\d+,\d+\): error TS/);
  });
}

await check("types: every way to give findings compiles", () => {
  const source = `import { onPrompt, onWrite } from "@wellactually/sdk/v4";
onPrompt({ *detect() { yield { depth: "pointer" }; } });
onPrompt({ detect(event) { return [{ match: event.text, depth: "pointer" }]; } });
onWrite({ *detect(event) { yield* event.written; yield* event.removed; yield {}; } });
onWrite({ *detect(event) { if (event.text) yield { line: 1, depth: "full" }; else yield { match: "a" }; } });
onWrite({ *detect() { yield { line: 1, removed: true }; } });
onWrite({ detect(event) { if (event.text) return; return [{ line: 1 }]; } });
`;
  waCheck(writePrinciple(path.join(temporaryFolder(), "shapes"), { "detector.ts": source }));
});
