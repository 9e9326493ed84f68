import { command, detect } from "@wellactually/sdk/v4/test";
import { expect, test } from "vitest";

const findings = (line: string) => detect(command(line), { project: "fixtures/app" });

test.each([
  "git reset --hard",
  "git -C app reset HEAD~1 --hard",
  "git clean -xfd",
  "git checkout .",
  "git checkout docs/setup.md",
  "git checkout docs/",
  "git -C docs checkout setup.md",
  "git checkout HEAD -- src/a.ts",
  "git checkout -f main",
  "git switch -f main",
  "git restore src/a.ts",
  "git restore -SW src/a.ts",
  "git push -f origin main",
  "git push origin +main",
  "git stash drop",
  "git branch -D old",
  "git branch -df old",
  "git switch --discard-changes main",
  "git worktree remove --force ../topic",
  "git push --mirror",
])("stops %s", (match) => {
  expect(findings(`git fetch && ${match} 2>&1 | tail -3`)).toHaveLength(1);
  expect(findings(match)).toEqual([{ match }]);
});

test.each([
  "git reset --soft HEAD~1",
  "git clean -fdn",
  "git checkout -b topic",
  "git checkout docs",
  "git checkout v1.2",
  "git checkout docs/typos",
  "git -C ./docs checkout main",
  "git branch -f topic main",
  "git diff -- src/a.ts",
  "git restore --staged .",
  "git push --force-with-lease",
  "git stash pop",
  "git branch -d merged",
  "git commit -m 'Never git reset --hard'",
])("allows %s", (line) => {
  expect(findings(line)).toEqual([]);
});

test("stops a checkout of paths in a folder that is not known", () => {
  expect(findings('cd "$APP" && git checkout .')).toEqual([{ match: "git checkout ." }]);
});
