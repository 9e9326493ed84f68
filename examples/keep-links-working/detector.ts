import { existsSync, readFileSync } from "node:fs";
import { dirname, relative } from "node:path";
import { relativeLinks } from "@wa-examples/markdown";
import { findUp, onDelete, onWrite } from "@wellactually/sdk/v4";

// A run has 100 ms and 500 file calls, and a table of contents can have too many links for that.
const MAX_LINKS = 50;

function pathOf(target: string): string {
  return target.replaceAll("%20", " ");
}

onWrite({
  globs: ["**/*.md"],
  *detect(event) {
    const folder = dirname(event.file.path);
    let checked = 0;
    for (const { line, target } of relativeLinks(event.lines, event.written)) {
      if (!existsSync(`${folder}/${pathOf(target)}`)) {
        yield { line, match: target };
      }
      if (++checked === MAX_LINKS) {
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
    const path = relative(dirname(readme), event.file.path);
    for (const { target } of relativeLinks(readFileSync(readme, "utf8").split("\n"))) {
      if ([path, `./${path}`].includes(pathOf(target))) {
        yield { file: readme };
        return;
      }
    }
  },
});
