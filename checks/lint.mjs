// The linter on all TypeScript and JavaScript, and strict types on the sources.
import path from "node:path";
import { check } from "./harness.mjs";
import { CHECKS, readText, ROOT, run, temporaryFolder, writeFiles } from "./support.mjs";

/** @param {string} project */
const tsc = (project) => run(ROOT, ["tsc", "--project", project]);

await check("lint: oxlint has no warning", () =>
  run(ROOT, ["oxlint", "--deny-warnings", "--report-unused-disable-directives"]),
);

await check("lint: tsc passes on the SDK and the helpers, also with stricter options", () => {
  const authors = JSON.parse(
    readText(path.join(ROOT, "templates/files/init/compiler-options.json")),
  );
  const include = ["sdk/ts", "templates/files/helpers"].map((folder) => path.join(ROOT, folder));
  for (const noUncheckedIndexedAccess of [false, true]) {
    // skipLibCheck would pass over the SDK's own .d.ts files.
    const compilerOptions = { ...authors, noUncheckedIndexedAccess, skipLibCheck: false };
    tsc(
      writeFiles(temporaryFolder(), {
        "tsconfig.json": JSON.stringify({ compilerOptions, include }),
      }),
    );
  }
});

await check("lint: tsc passes on the scripts of the runtime and the bundler", () =>
  tsc(path.join(CHECKS, "tsconfig.embedded.json")),
);

await check("lint: tsc passes on the checks, the oracle and the benchmarks", () => tsc(CHECKS));
