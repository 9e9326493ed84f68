// Real packages from npm run in the isolate, and travel through a registry.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { check } from "./harness.mjs";
import { CHECKS, copyOf, linkPackage, passedTests, readFiles, temporaryFolder, wa, waJson } from "./support.mjs";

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
    assert.equal(passedTests(waJson(installedRepository(), "test", "--strict", `uses-${name}`)).length, 2);
  });
}

await check("packages: a principle with an npm package and a workspace package is published and pulled", () => {
  const [repository, registry, pulled] = [installedRepository(), temporaryFolder(), temporaryFolder()];
  const [published] = waJson(repository, "publish", "uses-semver", "--registry", registry, "--yes").principles;
  assert.equal(published.status, "published");
  /** @type {string[]} */
  const uploaded = published.files;
  for (const name of ["semver", "dependency-ranges"]) {
    assert(
      uploaded.some((it) => it.includes(`/${name}`)),
      `the upload has nothing of ${name}: ${uploaded}`,
    );
  }
  wa(pulled, "pull", "uses-semver", "--registry", registry);
  assert.deepEqual(readFiles(path.join(pulled, "uses-semver")), readFiles(path.join(repository, "uses-semver")));
});
