// Version 3 under the SDK's other name: a principle that needs nothing newer can stay as it is.
import {
  lineAt,
  onRead,
  onWrite,
  type FileEvent,
  type Finding,
} from "@wellactually/detector-sdk/v3";

// These show conflicts on purpose.
const GLOBS = ["!**/*.{md,patch,diff}"];
const START = "\n<<<<<<< ";
const END = "\n>>>>>>> ";

// This runs on nearly every file, and searching the text is much faster than a loop over its lines.
function* conflicts(event: FileEvent): Generator<Finding> {
  // With a line end in front, a marker on line 1 is found too, and each offset is a marker's own in
  // event.text.
  const text = `\n${event.text}`;
  let start = text.indexOf(START);
  while (start !== -1) {
    const end = text.indexOf(END, start);
    if (end === -1) {
      return;
    }
    yield { line: lineAt(event.text, start), endLine: lineAt(event.text, end) };
    start = text.indexOf(START, end);
  }
}

onRead({ globs: GLOBS, detect: conflicts });
// The whole file counts, not just the written lines: with a conflict anywhere in it, the edit
// cannot work.
onWrite({ globs: GLOBS, detect: conflicts });
