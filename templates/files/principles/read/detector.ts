import { onRead } from "@wellactually/sdk/v4";

const HEADER_LINES = 5;
const MARKER = /@generated|DO NOT EDIT/;

// A read comes before the edit, so the advice arrives while it can still save the work.
// Without globs, the handler runs on every file.
onRead({
  *detect(event) {
    for (const [index, text] of event.lines.slice(0, HEADER_LINES).entries()) {
      const match = MARKER.exec(text)?.[0];
      if (match) {
        // Reading is no mistake, so a pointer shows only the title and the summary.
        yield { line: index + 1, match, depth: "pointer" };
        return;
      }
    }
  },
});
