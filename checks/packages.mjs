// Real packages from npm run in the isolate, and travel through a registry.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { check } from "./harness.mjs";
import {
  CHECKS,
  copyOf,
  linkPackage,
  passedTests,
  readFiles,
  temporaryFolder,
  wa,
  waJson,
} from "./support.mjs";

function installedRepository() {
  const repository = copyOf("checks/fixtures/packages");
  for (const name of ["yaml", "semver", "smol-toml"]) {
    const installed = path.join("node_modules", name);
    fs.cpSync(path.join(CHECKS, installed), path.join(repository, installed), { recursive: true });
  }
  linkPackage(repository, "dependency-ranges", "packages/dependency-ranges");
  return repository;
}

for (const name of ["yaml", "semver", "smol-toml"]) {
  await check(`packages: a detector that imports ${name} passes wa test --strict`, () => {
    const report = waJson(installedRepository(), "test", "--strict", `uses-${name}`);
    assert.equal(passedTests(report).length, 2);
  });
}

await check("packages: a principle with npm and workspace packages is published and pulled", () => {
  const repository = installedRepository();
  const registry = temporaryFolder();
  const pulled = temporaryFolder();
  const report = waJson(repository, "publish", "uses-semver", "--registry", registry, "--yes");
  const [published] = report.principles;
  assert.equal(published.status, "published");
  /** @type {string[]} */
  const uploaded = published.files;
  for (const name of ["semver", "dependency-ranges"]) {
    assert(
      uploaded.some((file) => file.includes(`/${name}`)),
      `the upload has nothing of ${name}: ${uploaded}`,
    );
  }
  wa(pulled, "pull", "uses-semver", "--registry", registry);
  const pulledFiles = readFiles(path.join(pulled, "uses-semver"));
  delete pulledFiles[".wa-pull.json"];
  delete pulledFiles[".gitignore"];
  assert.deepEqual(pulledFiles, readFiles(path.join(repository, "uses-semver")));
  assert(passedTests(waJson(pulled, "test", "--strict", "uses-semver")).length > 0);
});
