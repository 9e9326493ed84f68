import { existsSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { relativeLinks } from "@wa-examples/markdown";
import { findUp, onDelete, onWrite, type WrittenLine } from "@wellactually/sdk/v4";

// A run has 100 ms and 500 file calls, and a table of contents can have more links than that allows.
const MOST_TARGETS = 50;

function destination(page: string, target: string): string {
  return resolve(dirname(page), target.replaceAll("%20", " "));
}

onWrite({
  globs: ["**/*.md"],
  *detect(event) {
    const written = new Set(event.written.map((it: WrittenLine): number => it.line));
    const checked = new Set<string>();
    for (const { line, target } of relativeLinks(event.lines)) {
      if (!written.has(line) || checked.has(target)) {
        continue;
      }
      if (!existsSync(destination(event.file.path, target))) {
        yield { line, match: target };
      }
      if (checked.add(target).size === MOST_TARGETS) {
        return;
      }
    }
  },
});

// Searching every page would pass the limits, so this reads the likeliest one.
onDelete({
  *detect(event) {
    const readme = findUp("README.md", dirname(event.file.path));
    if (readme === null) {
      return;
    }
    for (const { target } of relativeLinks(readFileSync(readme, "utf8").split("\n"))) {
      if (destination(readme, target) === event.file.path) {
        yield { file: readme };
        return;
      }
    }
  },
});
