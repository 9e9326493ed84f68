// Runs checks one after the other, and ends the process with their tally.
import { CHECKS, install } from "./support.mjs";

install(CHECKS);

const tally = { passed: 0, failed: 0 };
process.on("exit", () => {
  console.log(`${tally.passed} passed, ${tally.failed} failed`);
  // It is set only now, since a library that a later check loads may set it back to 0.
  if (tally.failed > 0) process.exitCode = 1;
});

/** @type {(name: string, thrown: unknown) => void} */
export const fail = (name, thrown) => {
  tally.failed++;
  const message = thrown instanceof Error ? thrown.message : String(thrown);
  console.log(`FAILED  ${name}\n${message.replace(/^/gm, "        ")}`);
};

/**
 * A check fails by throwing.
 * @type {(name: string, body: () => unknown) => Promise<void>}
 */
export const check = async (name, body) => {
  try {
    await body();
    tally.passed++;
    console.log(`ok      ${name}`);
  } catch (thrown) {
    fail(name, thrown);
  }
};
