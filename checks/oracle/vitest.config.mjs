// Runs a repository's tests on the oracle. The repository needs no packages of its own.
import os from "node:os";
import { fileURLToPath } from "node:url";

/** @param {string} name */
const here = (name) => fileURLToPath(new URL(name, import.meta.url));

/**
 * @param {string} testApi The file that tests get for the SDK's test API.
 * @param {number} maxWorkers
 */
export function configWith(testApi, maxWorkers) {
  const alias = [
    { find: /^@wellactually\/(detector-)?sdk\/v\d\/test$/, replacement: testApi },
    { find: /^@wellactually\/(detector-)?sdk\/v\d$/, replacement: here("guest/sdk.mjs") },
    { find: /^vitest$/, replacement: here("../node_modules/vitest/dist/index.js") },
  ];
  const exclude = ["**/fixtures/**", "**/node_modules/**"];
  // Node loads the oracle as it would an installed SDK. Through Vite, each of its files would add
  // to the time of the benchmark's baseline.
  const server = { deps: { external: [/\/checks\/oracle\//] } };
  return { resolve: { alias }, test: { exclude, maxWorkers, server } };
}

export default configWith(here("test-api.mjs"), os.availableParallelism());
