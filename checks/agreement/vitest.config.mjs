import { fileURLToPath } from "node:url";

/** @param {string} name */
const here = (name) => fileURLToPath(new URL(name, import.meta.url));

export default {
  resolve: {
    alias: [
      { find: /^@wellactually\/(detector-)?sdk\/v\d\/test$/, replacement: here("test-api.mjs") },
      { find: /^vitest$/, replacement: here("../../bench/baseline/node_modules/vitest/dist/index.js") },
    ],
  },
  test: { exclude: ["**/fixtures/**", "**/node_modules/**"], maxWorkers: 1 },
};
