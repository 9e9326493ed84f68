import type { TextFinding } from "./types";

// These stay out of the name's own pattern, where folding the case of \p{L} would take milliseconds
// on every call.
const TOUCHES_BEFORE = /[-.$_\p{L}\p{N}]$/u;
const TOUCHES_AFTER = /^[-$_\p{L}\p{N}]/u;
const LONGEST_MATCH = 300;

/**
 * A pointer finding for the first of `names` that the text mentions, or no finding.
 * Case and the separators `_`, `-` and `.` do not matter, and a space stands for any whitespace.
 */
export function mentioned(event: { text: string }, names: readonly string[]): TextFinding[] {
  for (const name of names) {
    const match = spellingOf(name, event.text);
    if (match === undefined) continue;
    const canBeQuoted = !match.includes("\n") && match.length <= LONGEST_MATCH;
    return canBeQuoted ? [{ match, depth: "pointer" }] : [{ depth: "pointer" }];
  }
  return [];
}

function patternFor(character: string): string {
  if (character === " ") return "\\s+";
  return "\\^$*+?()[]{}|/".includes(character) ? `\\${character}` : character;
}

/** The first mention of `name` in `text`, as it is spelled there. */
function spellingOf(name: string, text: string): string | undefined {
  const characters = Array.from(name.replace(/[-_.]/g, "").trim().replace(/\s+/g, " "));
  if (characters.length === 0) return undefined;
  const pattern = new RegExp(characters.map(patternFor).join("[-_.]?"), "giu");
  for (let found = pattern.exec(text); found; found = pattern.exec(text)) {
    const before = text.slice(Math.max(0, found.index - 2), found.index);
    const after = text.slice(pattern.lastIndex, pattern.lastIndex + 2);
    if (!TOUCHES_BEFORE.test(before) && !TOUCHES_AFTER.test(after)) return found[0];
    pattern.lastIndex = found.index + (characters[0] ?? " ").length;
  }
  return undefined;
}
