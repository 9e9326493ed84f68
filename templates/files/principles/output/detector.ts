import { onOutput } from "@wellactually/sdk/v4";

const PORT_TAKEN = /address already in use|port is already allocated/i;
const SHOWS_TEXT = /^(?:cat|grep) /;

onOutput({
  *detect(event) {
    // event.command is what ran. These commands only quote the error from some file.
    if (SHOWS_TEXT.test(event.command)) {
      return;
    }
    // event.lines is what it printed, and a finding's line counts in there, from 1.
    const index = event.lines.findIndex((text: string): boolean => PORT_TAKEN.test(text));
    if (index !== -1) {
      yield { line: index + 1 };
    }
  },
});
