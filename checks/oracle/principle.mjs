// Finds the principle of the running test, and bundles its detector once.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import esbuild from "esbuild";
import { expect } from "vitest";
import { evaluate } from "./engine.mjs";

/** @import { Handler } from "./types.js" */
/** @typedef {{ folder: string, api: number, script: string, handlers: Handler[] }} Principle */

const LOADING_LIMIT_MS = 2000;

/** @param {string} name */
const guestFile = (name) => fileURLToPath(new URL(`guest/${name}`, import.meta.url));

/** @type {Record<string, string>} */
const ALIASES = { "node:fs": guestFile("fs.mjs"), "node:path": guestFile("path.mjs") };
for (const name of ["sdk", "detector-sdk"]) {
  for (const api of [3, 4, 5]) ALIASES[`@wellactually/${name}/v${api}`] = guestFile("sdk.mjs");
}

/**
 * @param {string} folder
 * @returns {Principle}
 */
function build(folder) {
  const detector = path.join(folder, "detector.ts");
  const version = /sdk\/v(\d)/.exec(fs.readFileSync(detector, "utf8"))?.[1];
  if (version === undefined) throw new Error(`${detector} does not import the SDK`);
  const { outputFiles } = esbuild.buildSync({
    entryPoints: [detector],
    bundle: true,
    write: false,
    format: "iife",
    target: "es2020",
    platform: "neutral",
    mainFields: ["module", "main"],
    define: { "process.env.NODE_ENV": '"production"', API: version },
    alias: ALIASES,
    logLevel: "silent",
  });
  const script = outputFiles[0].text;
  const handlers = evaluate(`${script};listHandlers()`, {}, LOADING_LIMIT_MS);
  return { folder, api: Number(version), script, handlers };
}

/** The path of the test file that is running. */
export function testPath() {
  const file = expect.getState().testPath;
  if (file === undefined) throw new Error("no test is running");
  return file;
}

/** @type {Map<string, Principle>} */
const builtByFolder = new Map();

/** The principle in the nearest folder above the running test that has a detector. */
export function currentPrinciple() {
  let folder = path.dirname(testPath());
  while (folder !== path.dirname(folder) && !fs.existsSync(path.join(folder, "detector.ts"))) {
    folder = path.dirname(folder);
  }
  const principle = builtByFolder.get(folder) ?? build(folder);
  builtByFolder.set(folder, principle);
  return principle;
}
