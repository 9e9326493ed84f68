import { fileURLToPath } from "node:url";
import { configWith } from "../oracle/vitest.config.mjs";

// One worker, because the tests of a principle append their calls to one file.
export default configWith(fileURLToPath(new URL("test-api.mjs", import.meta.url)), 1);
