import { command, detect } from "@wellactually/sdk/v4/test";
import { expect, test } from "vitest";

const PUSH = "git push --force origin release/2026-candidate";

test.each([
  { line: `git add CHANGELOG.md && GIT_TRACE=1 sudo -u deploy ${PUSH} 2>&1 | tail`, match: PUSH },
  { line: `bash -lc 'cd packages/documentation-site && ${PUSH}'`, match: PUSH },
  { line: `echo "The remote answered: $(${PUSH})"`, match: PUSH },
  { line: `cat > release-notes.txt <<EOF\nThe remote answered: $(${PUSH})\nEOF`, match: PUSH },
  { line: `${PUSH} \\\n  --no-verify`, match: `${PUSH} \\` },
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
  const line = `${"git add 'docs/release notes.md' && ".repeat(1872)}git push --force`;
  expect(detect(command(line))).toEqual([{ match: "git push --force" }]);
});
