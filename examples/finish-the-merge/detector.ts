// Version 3 under the SDK's other name: a principle that needs nothing newer can stay as it is.
import { onRead, onWrite, type FileEvent, type Finding } from "@wellactually/detector-sdk/v3";

// These show conflicts on purpose.
const GLOBS = ["!**/*.{md,patch,diff}"];

function* conflicts(event: FileEvent): Generator<Finding> {
  let line: number | undefined;
  for (const [index, text] of event.lines.entries()) {
    if (text.startsWith("<<<<<<< ")) {
      line = index + 1;
    } else if (line !== undefined && text.startsWith(">>>>>>> ")) {
      yield { line, endLine: index + 1 };
      line = undefined;
    }
  }
}

onRead({ globs: GLOBS, detect: conflicts });
// The whole file counts, not just the written lines: with a conflict anywhere in it, the edit cannot work.
onWrite({ globs: GLOBS, detect: conflicts });
