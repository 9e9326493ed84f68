#!/usr/bin/env node
// The `wa` command of the npm package. It starts this system's binary, and ends as that does.
const { spawn } = require("node:child_process");
const { constants } = require("node:os");
const path = require("node:path");

const IS_WINDOWS = process.platform === "win32";

/** @type {(message: string, help: string) => never} */
const refuse = (message, help) => {
  console.error(`error: ${message}\n  help: ${help}`);
  process.exit(1);
};

/** @returns {string} */
function findBinary() {
  const own = require(path.join(__dirname, "package.json"));
  const system = `${process.platform}-${process.arch}`;
  const name = `@${own.name}/${system}`;
  if (!(name in own.optionalDependencies)) {
    refuse(`there is no binary of wa for ${system}`, "build it from source with `cargo install`");
  }
  let manifest;
  try {
    manifest = require.resolve(`${name}/package.json`);
  } catch {
    refuse(
      `the package ${name}, which holds the binary of wa, is not installed`,
      "install again on this system, with optional dependencies. On Linux, wa needs glibc",
    );
  }
  const { version } = require(manifest);
  if (version !== own.version) {
    refuse(
      `${own.name} has version ${own.version}, but ${name} has ${version}`,
      "install the same version of both",
    );
  }
  return path.join(path.dirname(manifest), IS_WINDOWS ? "wa.exe" : "wa");
}

const binary = findBinary();
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });

/** @type {NodeJS.Signals[]} */
const SIGNALS = IS_WINDOWS ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
for (const signal of SIGNALS) {
  process.on(signal, () => {
    // The Windows console tells the binary itself, and `kill` would not let it restore the screen.
    if (!IS_WINDOWS) child.kill(signal);
  });
}

child.on("error", (cause) => {
  refuse(`${binary} could not be started: ${cause.message}`, "install the package again");
});

child.on("exit", (code, signal) => {
  if (signal === null) process.exit(code ?? 1);
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
  // Node ignores a few signals, such as SIGPIPE. A shell would report this code for them.
  process.exit(128 + constants.signals[signal]);
});
