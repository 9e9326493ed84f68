// Gives the lines that the agent wrote, without their comments and strings.
// It needs code.ts, which `wa add written` copies with it.
import { codeOnly } from "./code.ts";
import type { CodeOptions } from "./code.ts";

export interface WrittenCode {
  line: number;
  /** The line with spaces for its comments and the contents of its strings, trimmed at the end. */
  text: string;
  /** The line as the file has it, without its line end. */
  original: string;
}

/** A write event. */
export interface Written {
  text: string;
  file: { ext: string };
  written: readonly { line: number; text: string }[];
}

/**
 * `event.written` for a search in code. The whole file is scanned, so a line inside a block comment
 * or a long string is known for one. Lines that have no code are left out.
 */
export function writtenCode(event: Written, options?: CodeOptions): WrittenCode[] {
  const found: WrittenCode[] = [];
  if (event.written.length === 0) return found;
  const lines = codeOnly(event.text, event.file.ext, options).split("\n");
  for (const { line, text: original } of event.written) {
    const text = bare(lines[line - 1] ?? "").trimEnd();
    if (text !== "") found.push({ line, text, original: bare(original) });
  }
  return found;
}

/** A line without a byte order mark and a `\r`, either of which would defeat `^` or `$`. */
function bare(line: string): string {
  return line.slice(line[0] === "\uFEFF" ? 1 : 0, line.endsWith("\r") ? -1 : undefined);
}
