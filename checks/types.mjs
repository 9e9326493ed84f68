// What `wa` hands to an author compiles, and an author's mistakes do not.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { check } from "./harness.mjs";
import {
  copyOf,
  copyOfExamples,
  run,
  temporaryFolder,
  WA,
  wa,
  writeFiles,
  writePrinciple,
} from "./support.mjs";

/** The templates, as the binary lists them, so that a new template is checked too. */
function templates() {
  const help = wa(temporaryFolder(), "new", "--help");
  const listed = /possible values: ([^\]]+)\]/.exec(help)?.[1].split(/,\s+/) ?? [];
  assert(listed.length >= 9, `wa new --help lists only these templates: ${listed}`);
  return listed;
}

/** @param {string} folder */
function newOfEachTemplate(folder) {
  for (const template of templates()) wa(folder, "new", `from-${template}`, "--template", template);
  return folder;
}

/**
 * `wa check` also passes when it finds no TypeScript.
 * @param {string} folder
 */
const waCheck = (folder) => assert.match(wa(folder, "check"), /\d+ files? checked/);

/**
 * `tsc` must also reject a mistake, which shows that it read the file and found the SDK's types.
 * @type {(project: string, file: string) => void}
 */
const plainTsc = (project, file) => {
  run(project, ["tsc", "-p", "."]);
  fs.appendFileSync(
    path.join(project, file),
    "onWrite({ detect: (event) => void event.missing });\n",
  );
  assert.match(
    run(project, ["tsc", "-p", "."], { exit: 2 }),
    /'missing' does not exist on type 'WriteEvent'/,
  );
};

await check("types: wa check passes on every template", () =>
  waCheck(newOfEachTemplate(temporaryFolder())),
);

await check("types: wa check passes on the examples", () => waCheck(copyOfExamples()));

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
  `import { definePredicate } from "./predicate.ts";
export const isEmpty = definePredicate<string>(${handler});
`;

/**
 * An author's mistakes. Each is a source with one gap, and the right and the wrong way to fill it.
 * @type {Record<string, { source: (gap: string) => string, right: string, wrong: string }>}
 */
const MISTAKES = {
  "a line yielded from onPrompt": {
    source: (gap) =>
      detector("onPrompt", `*detect(event) { yield { match: event.text, ${gap} }; }`),
    right: 'depth: "pointer"',
    wrong: "line: 1",
  },
  "a misspelled key next to a correct one": {
    source: (gap) =>
      detector("onWrite", `*detect(event) { yield { line: 1, ${gap}: event.text }; }`),
    right: "match",
    wrong: "mach",
  },
  "a misspelled key in a second finding": {
    source: (gap) =>
      detector(
        "onWrite",
        `*detect(event) { yield { line: 1 }; yield { line: 2, ${gap}: event.text }; }`,
      ),
    right: "match",
    wrong: "mach",
  },
  "a misspelled key in a returned list": {
    source: (gap) => detector("onWrite", `detect: (event) => [{ line: 1, ${gap}: event.text }]`),
    right: "match",
    wrong: "mach",
  },
  "an unknown depth": {
    source: (gap) => detector("onRead", `*detect() { yield { line: 1, depth: "${gap}" }; }`),
    right: "full",
    wrong: "deep",
  },
  "a yielded string": {
    source: (gap) => detector("onWrite", `*detect(event) { yield ${gap}; }`),
    right: "{ match: event.text }",
    wrong: "event.text",
  },
  "a returned boolean": {
    source: (gap) => detector("onWrite", `detect: (event) => ${gap}`),
    right: "(event.text ? [{ line: 1 }] : [])",
    wrong: 'event.text !== ""',
  },
  "a returned finding without a list": {
    source: (gap) => detector("onWrite", `detect: () => ${gap}`),
    right: "[{ line: 1 }]",
    wrong: "({ line: 1 })",
  },
  "globs on onCommand": {
    source: (gap) => detector(gap, 'globs: ["*.sh"], *detect() {}'),
    right: "onRead",
    wrong: "onCommand",
  },
  "event.removed in version 3": {
    source: (gap) =>
      detector(
        "onWrite",
        "*detect(event) { if (event.removed.length > 0) yield {}; }",
        Number(gap),
      ),
    right: "4",
    wrong: "3",
  },
  "onDelete in version 3": {
    source: (gap) => detector("onDelete", "*detect() { yield {}; }", Number(gap)),
    right: "4",
    wrong: "3",
  },
  "onTool in version 4": {
    source: (gap) => detector("onTool", "*detect() { yield {}; }", Number(gap)),
    right: "5",
    wrong: "4",
  },
  "this in a handler": {
    source: (gap) => detector("onWrite", `globs: ["*"], *detect(event) { if (${gap}) yield {}; }`),
    right: "event.text",
    wrong: "this.globs",
  },
  "the name of a later version's event": {
    source: (gap) =>
      `import type { EventName } from "@wellactually/sdk/v${gap}";
export const name: EventName = "tool";\n`,
    right: "5",
    wrong: "4",
  },
  "an async detect": {
    source: (gap) => detector("onWrite", `${gap} detect(event) { void event; }`),
    right: "",
    wrong: "async",
  },
  "an async generator": {
    source: (gap) => detector("onWrite", `${gap} *detect() { yield {}; }`),
    right: "",
    wrong: "async",
  },
  "a promise from a predicate's handler": {
    source: (gap) => predicate(`${gap} (text) => text === ""`),
    right: "",
    wrong: "async",
  },
};

for (const [name, { source, right, wrong }] of Object.entries(MISTAKES)) {
  await check(`types: ${name} does not compile, and its correction does`, () => {
    const folder = writePrinciple(path.join(temporaryFolder(), "mistake"), {
      "detector.ts": source(right),
    });
    wa(folder, "add", "predicate");
    waCheck(folder);
    writePrinciple(folder, { "detector.ts": source(wrong) });
    assert.match(run(folder, [WA, "check"], { exit: 1 }), /detector\.ts\(\d+,\d+\): error TS/);
  });
}

await check("types: every way to give findings compiles", () => {
  const source = `import { onPrompt, onWrite } from "@wellactually/sdk/v4";
import type { Depth, FileOptions, Finding, Findings, WriteEvent } from "@wellactually/sdk/v4";
const depth: Depth = "full";
function* find(): Generator<Finding> { yield { line: 1, removed: true, depth }; }
const options: FileOptions<WriteEvent, Finding> = { globs: null, detect: (): Findings => find() };
onWrite(options);
onPrompt({ *detect() { yield { depth: "pointer" }; } });
onPrompt({ detect(event) { return [{ match: event.text, depth: "pointer" }]; } });
onWrite({ *detect(event) { yield* event.written; yield* event.removed; yield {}; } });
onWrite({ *detect(event) {
  if (event.text) yield { line: 1, depth: "full" };
  else yield { match: "a" };
} });
onWrite({ *detect() { yield { line: 1, removed: true }; } });
onWrite({ detect(event) { if (event.text) return; return [{ line: 1 }]; } });
`;
  waCheck(writePrinciple(path.join(temporaryFolder(), "shapes"), { "detector.ts": source }));
});

/** A repository whose principle imports the workspace package `kit`, which also has `other`. */
const withPackage = (/** @type {string} */ other) => {
  const folder = writeFiles(temporaryFolder(), {
    "package.json": '{ "workspaces": ["kit", "server"] }',
    "kit/package.json": '{ "name": "kit", "version": "1.0.0", "main": "index.ts" }',
    "kit/index.ts": "export const LINES = [1];\n",
    "kit/other.ts": other,
    "server/package.json": '{ "name": "server", "version": "1.0.0" }',
    "server/index.ts": "process.exit(0);\n",
  });
  writePrinciple(path.join(folder, "user"), {
    "package.json": '{ "dependencies": { "kit": "*" } }',
    "detector.ts": `import { LINES } from "kit";
${detector("onWrite", "*detect() { yield { line: LINES.length }; }")}`,
  });
  return folder;
};

await check("types: wa check covers all of a package that is imported or named", () => {
  const sound = withPackage("export const a: number = 1;\n");
  assert.match(wa(sound, "check"), /1 principle, 1 package[^]*no principle imports server/);
  assert.match(run(sound, [WA, "check", "server"], { exit: 1 }), /server\/index\.ts.*error TS/);
  const broken = withPackage("export const a: string = 1;\n");
  assert.match(run(broken, [WA, "check"], { exit: 1 }), /kit\/other\.ts.*error TS2322/);
});

await check("types: --project adds the author's stricter options, and no laxer ones", () => {
  const folder = withPackage("export const a: number = [1][0];\n");
  wa(folder, "init");
  /** @param {object} compilerOptions */
  const config = (compilerOptions) =>
    `\uFEFF// Ours.\r\n${JSON.stringify({ extends: "./.wa/tsconfig.json", compilerOptions })}`;
  assert.match(wa(folder, "check", "--project"), /no stricter option/);

  writeFiles(folder, { "tsconfig.json": config({ noUncheckedIndexedAccess: true }) });
  waCheck(folder);
  assert.match(run(folder, [WA, "check", "--project"], { exit: 1 }), /other\.ts.*error TS2322/);

  writeFiles(folder, {
    "lax config.json": config({ strict: false }),
    "kit/other.ts": "export const same = (a) => a;\n",
  });
  const lax = run(folder, [WA, "check", "--project", "lax config.json"], { exit: 1 });
  assert.match(lax, /other\.ts.*error TS7006/);
});
