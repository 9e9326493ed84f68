// What the benchmarks share: the workload, clocks and memory.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { ENVIRONMENT, linkPackage, readFiles, ROOT, temporaryFolder, writeFiles } from "../checks/support.mjs";

const WORKLOAD = path.join(ROOT, "bench/workload");

/** A temporary copy of the workload, with its principles repeated until there are `count`. @param {number} count */
export function grow(count) {
  const repository = temporaryFolder();
  for (const name of ["package.json", "packages"]) {
    fs.cpSync(path.join(WORKLOAD, name), path.join(repository, name), { recursive: true });
  }
  linkPackage(repository, "text-kit", "packages/text-kit");
  const names = fs.readdirSync(path.join(WORKLOAD, "principles")).sort();
  const samples = names.map((name) => ({ name, files: readFiles(path.join(WORKLOAD, "principles", name)) }));
  for (let number = 0; number < count; number++) {
    const { name, files } = samples[number % samples.length];
    // A line of its own in each copy, so that no cache can treat the copies as one.
    const mark = `export const copy = ${number};\n`;
    const marked = Object.entries(files).map(([file, text]) => [file, file.endsWith(".ts") ? text + mark : text]);
    writeFiles(path.join(repository, "principles", `${name}-${number}`), Object.fromEntries(marked));
  }
  return repository;
}

/** TypeScript of `bytes` characters, or up to one function more. @type {(bytes: number, seed?: number) => string} */
export const generatedSource = (bytes, seed = 0) => {
  let text = "";
  for (let number = seed; text.length < bytes; number++) {
    text += `// Loads record ${number}.
export function load${number}(path: string) {
  try {
    return parse(path, "record ${number}");
  } catch (error) {
    ${number % 500 === 0 ? "" : "report(error);"}
  }
}
`;
  }
  return text;
};

/** @template T @param {() => T} work */
export function timed(work) {
  const start = performance.now();
  const result = work();
  return { ms: performance.now() - start, result };
}

/** @type {(values: number[], share: number) => number} */
export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];

/** @param {number[]} values */
export const median = (values) => percentile(values, 0.5);

/** @type {(count: number, measure: () => number) => number} */
export const medianOf = (count, measure) => median(Array.from({ length: count }, measure));

/**
 * A process's resident memory in MB, now or at its peak. It is NaN once the process has ended, and without /proc.
 * @type {(pid: number | undefined, field: "VmRSS" | "VmHWM") => number}
 */
export const memoryOf = (pid, field) => {
  try {
    return Number(new RegExp(`${field}:\\s*(\\d+)`).exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
  } catch {
    return NaN;
  }
};

/**
 * Runs a command, and reads its high-water mark each millisecond. That takes CPU, so such a run is not timed.
 * @type {(cwd: string, command: string[]) => Promise<number>}
 */
export const peakMemory = async (cwd, [program, ...args]) => {
  const child = spawn(program, args, { cwd, env: ENVIRONMENT, stdio: "ignore" });
  let peak = NaN;
  const reading = setInterval(() => (peak = memoryOf(child.pid, "VmHWM") || peak), 1);
  const [code, signal] = await once(child, "exit").finally(() => clearInterval(reading));
  if (code !== 0) throw new Error(`\`${[program, ...args].join(" ")}\` ended with ${code ?? signal}`);
  return peak;
};

/** @type {(value: number, unit: string) => string} */
export const figure = (value, unit) => {
  if (Number.isNaN(value)) return "unknown";
  const digits = value >= 100 ? 0 : value >= 10 ? 1 : 2;
  return value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }) + unit;
};

/** Prints a line of the table. @type {(measure: string, ...cells: string[]) => void} */
export const row = (measure, ...cells) => console.log(measure.padEnd(60) + cells.map((it) => it.padStart(11)).join(""));
