// A process's memory, as Linux reports it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { ENVIRONMENT, readText } from "../checks/support.mjs";

/**
 * Resident memory in MB, now or at its peak. It is NaN once the process has ended, and without
 * /proc.
 * @param {number | undefined} pid
 * @param {"VmRSS" | "VmHWM"} field
 */
export function memoryOf(pid, field) {
  try {
    const status = readText(`/proc/${pid}/status`);
    const kilobytes = new RegExp(`${field}:\\s*(\\d+)`).exec(status)?.[1];
    return Number(kilobytes) / 1024;
  } catch {
    return NaN;
  }
}

/**
 * Runs a command, and reads its peak each millisecond. That takes CPU, so such a run is not timed.
 * @param {string} cwd
 * @param {string[]} command
 */
export async function peakMemory(cwd, command) {
  const [program, ...args] = command;
  const child = spawn(program, args, { cwd, env: ENVIRONMENT, stdio: "ignore" });
  let peak = NaN;
  const reading = setInterval(() => {
    peak = memoryOf(child.pid, "VmHWM") || peak;
  }, 1);
  const [code, signal] = await once(child, "exit").finally(() => clearInterval(reading));
  if (code !== 0) throw new Error(`\`${command.join(" ")}\` ended with ${code ?? signal}`);
  return peak;
}
