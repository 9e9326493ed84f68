// Usage: node checks/npm.mjs WA [FOLDER]
// Installs wa from npm tarballs and uses it. FOLDER is what scripts/release made. Without it, WA is
// packed first.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { parse } from "yaml";
import { check } from "./harness.mjs";
import { newUser, RELEASE } from "./npm/setup.mjs";
import { ENVIRONMENT, readText, run, temporaryFolder, writeFiles } from "./support.mjs";

const SYSTEM = `${process.platform}-${process.arch}`;
const FIRING_LINE = "const copy = JSON.parse(JSON.stringify(cart));\n";

const env = newUser();
const project = path.join(temporaryFolder(), "my principles");
fs.mkdirSync(project);
const command = path.join(project, "node_modules/.bin/wa");
const binaryFolder = path.join(project, "node_modules/@wa-toolkit", SYSTEM);
const options = { cwd: project, env: { ...ENVIRONMENT, ...env } };

/** @param {string[]} args */
const npxWa = (...args) => run(project, ["npx", "wa", ...args], { env });

await check("npm: from an empty folder to a green test, with this system's binary alone", () => {
  const started = performance.now();
  run(project, ["npm", "install", "--save-dev", "wa-toolkit"], { env });
  npxWa("new", "first-steps");
  assert.match(npxWa("test", "--strict"), /\d+ tests/);
  console.log(`        It took ${((performance.now() - started) / 1000).toFixed(1)} s.`);
  assert.deepEqual(fs.readdirSync(path.dirname(binaryFolder)), [SYSTEM]);
});

await check("npm: two tarballs install with no registry", () => {
  const folder = temporaryFolder();
  const wanted = new RegExp(`^wa-toolkit-(${SYSTEM}-)?\\d.*\\.tgz$`);
  const names = fs.readdirSync(RELEASE).filter((name) => wanted.test(name));
  const tarballs = names.map((name) => path.join(RELEASE, name));
  const user = { env: newUser() };
  run(folder, ["npm", "install", "--save-dev", "--offline", ...tarballs], user);
  assert.match(run(folder, ["npx", "wa", "--version"], user), /^wa \d/);
});

await check("npm: all tarballs as optional dependencies give a lock file that npm ci takes", () => {
  const folder = temporaryFolder();
  const user = { env: newUser() };
  for (const name of fs.readdirSync(RELEASE).filter((file) => file.endsWith(".tgz"))) {
    const save = /^wa-toolkit-\d/.test(name) ? "--save-dev" : "--save-optional";
    run(folder, ["npm", "install", "--offline", save, path.join(RELEASE, name)], user);
  }
  run(folder, ["npm", "ci", "--offline"], user);
  assert.match(run(folder, ["npx", "wa", "--version"], user), /^wa \d/);
});

await check("npm: the checksums hold", () => run(RELEASE, ["sha256sum", "--check", "SHA256SUMS"]));

await check("npm: the packages have their licences and notices, and no script", () => {
  for (const folder of [binaryFolder, path.join(project, "node_modules/wa-toolkit")]) {
    const manifest = JSON.parse(readText(path.join(folder, "package.json")));
    assert.equal(manifest.license, "(MIT OR Apache-2.0)");
    assert.equal(manifest.scripts, undefined);
    assert.match(readText(path.join(folder, "LICENSE-MIT")), /The wa authors/);
  }
  const notices = readText(path.join(binaryFolder, "THIRD-PARTY-NOTICES"));
  // QuickJS and mimalloc are C code inside their crates.
  for (const text of ["swc_ecma_parser", "Fabrice Bellard", "Daan Leijen"]) {
    assert(notices.includes(text), `The notices do not name ${text}.`);
  }
});

await check("npm: try and publish work", () => {
  writeFiles(project, { "cart.ts": FIRING_LINE });
  assert.match(npxWa("try", "cart.ts"), /^- line 1/m);
  assert.match(npxWa("publish", "--yes", "--registry", temporaryFolder()), /published revision 1/);
});

await check("npm: exit codes and standard input pass through", () => {
  run(project, [command, "test", "--no-such-flag"], { env, exit: 2 });
  const payload = {
    session_id: "one",
    cwd: project,
    hook_event_name: "PostToolUse",
    tool_name: "Write",
    tool_input: { file_path: path.join(project, "cart.ts"), content: FIRING_LINE },
    tool_response: { type: "create" },
  };
  const input = JSON.stringify(payload);
  const hook = spawnSync("npx", ["wa", "hook"], { ...options, input, encoding: "utf8" });
  assert.match(JSON.parse(hook.stdout).hookSpecificOutput.additionalContext, /first-steps/);
});

await check("npm: the hook is registered as the binary, without Node in front of it", () => {
  npxWa("hook", "install", "claude");
  const settings = readText(path.join(project, ".claude/settings.local.json"));
  assert(settings.includes(`'${binaryFolder}/wa' hook`), settings);
});

for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"])) {
  await check(`npm: ${signal} ends the command as it ends the binary`, async () => {
    const endings = [];
    for (const program of [path.join(binaryFolder, "wa"), command]) {
      const child = spawn(program, ["test", "--watch"], options);
      await once(child.stdout, "data");
      child.kill(signal);
      // This waits for the binary too, which holds the same pipes.
      endings.push(await once(child, "close", { signal: AbortSignal.timeout(60_000) }));
    }
    assert.deepEqual(endings[1], endings[0]);
  });
}

await check("npm: a missing binary is named, with the fix", () => {
  const folder = temporaryFolder();
  run(folder, ["npm", "install", "--omit=optional", "wa-toolkit"], { env });
  const ran = spawnSync("npx", ["wa", "test"], { ...options, cwd: folder, encoding: "utf8" });
  assert.equal(ran.status, 1);
  assert.match(ran.stderr, new RegExp(`@wa-toolkit/${SYSTEM}.*\n.*optional dependencies`));
});

/**
 * Runs the steps of `wa init`'s workflow that a repository with its own wa gets, as GitHub does.
 * @type {(repository: string, user: Record<string, string>) => void}
 */
function runWorkflow(repository, user) {
  const files = writeFiles(temporaryFolder(), { path: "", output: "" });
  const github = { GITHUB_PATH: `${files}/path`, GITHUB_OUTPUT: `${files}/output` };
  const workflow = parse(readText(path.join(repository, ".github/workflows/principles.yml")));
  for (const step of workflow.jobs.test.steps) {
    if (step.if !== undefined) {
      assert.match(step.if, /has-wa != 'true'/);
      assert.equal(readText(github.GITHUB_OUTPUT), "has-wa=true\n");
    } else if (step.run !== undefined) {
      const added = readText(github.GITHUB_PATH).split("\n").filter(Boolean);
      const PATH = [...added, user.PATH].join(path.delimiter);
      run(repository, ["bash", "-e", "-c", step.run], { env: { ...user, ...github, PATH } });
    }
  }
}

const ADD_AS_DEV_DEPENDENCY = {
  npm: ["npm", "install", "--save-dev"],
  pnpm: ["pnpm", "add", "--save-dev"],
  yarn: ["yarn", "add", "--dev"],
  "no lock file": ["npm", "install", "--save-dev", "--no-package-lock"],
};

for (const [name, add] of Object.entries(ADD_AS_DEV_DEPENDENCY)) {
  await check(`npm: the workflow of wa init tests and type-checks a clone, with ${name}`, () => {
    const user = newUser();
    const repository = writeFiles(temporaryFolder(), { "package.json": '{ "private": true }\n' });
    /** @param {string[]} words */
    const inRepository = (...words) => run(repository, words, { env: user });
    inRepository(...add, "wa-toolkit");
    inRepository("node_modules/.bin/wa", "init");
    inRepository("node_modules/.bin/wa", "new", "first-steps");
    inRepository("git", "init");
    inRepository("git", "add", ".");
    // This leaves what a clone has.
    inRepository("git", "clean", "-dxf");
    runWorkflow(repository, user);

    const detector = path.join(repository, "first-steps/detector.ts");
    fs.appendFileSync(detector, "export const count: number = String(1);\n");
    assert.throws(() => runWorkflow(repository, user), /error TS2322/);
  });
}
