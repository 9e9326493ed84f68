import { command, detect } from "@wellactually/sdk/v4/test";
import { expect, test } from "vitest";

test.each([
  { line: "git add . && A=1 sudo -u ci git push --force 2>&1 | tail", match: "git push --force" },
  { line: 'bash -lc "git push \\"--force\\""', match: 'git push \\"--force\\"' },
  { line: 'echo "$(git push --force)" `date` ${a:-b} <(ls)', match: "git push --force" },
  { line: "cat <<EOF\n$(git push --force)\nEOF", match: "git push --force" },
  { line: "git push origin \\\n  --force", match: "git push origin \\" },
  { line: "case $a in b) eval $'git push --force\\n';; esac", match: "git push --force" },
])("fires on $line", ({ line, match }) => {
  expect(detect(command(line))).toEqual([{ match }]);
});

test.each([
  { line: "git push --force-with-lease" },
  { line: "echo 'a; git push --force' # ; git push --force" },
  { line: "cat <<'EOF'\ngit push --force\nEOF" },
])("is quiet on $line", ({ line }) => {
  expect(detect(command(line))).toEqual([]);
});

test("reaches the end of a 64 KB line within the time limit", () => {
  const line = `${"git add 'a b.ts' && ".repeat(3276)}git push --force`;
  expect(detect(command(line))).toEqual([{ match: "git push --force" }]);
});

test("does not read a long word again for each script around it", () => {
  const line = `git push --force; ${'$(sh -c "a"'.repeat(30)}${"b".repeat(60_000)}`;
  expect(detect(command(line))).toEqual([{ match: "git push --force" }]);
});
