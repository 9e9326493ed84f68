// Finds the lines that the pieces of an edit stand for.
import { ask } from "../host";
import { lineAt } from "../text";

export type Pieces = string | readonly string[];

/** The sorted line numbers of `pieces` in `text`. `option` and `place` name them in messages. */
export function locate(text: string, pieces: Pieces | undefined, option: string, place: string): number[] {
  const marked = new Set<number>();
  for (const piece of typeof pieces === "string" ? [pieces] : (pieces ?? [])) {
    if (piece.trim() === "") continue;
    const at = text.indexOf(piece);
    if (at === -1) {
      markTrimmed(text, piece, marked, `edit(): the ${option} text was not found in ${place}`);
      continue;
    }
    const first = lineAt(text, at);
    const count = piece.split("\n").length;
    for (let line = first; line < first + count; line++) marked.add(line);
    if (text.includes(piece, at + 1)) ask("ambiguous", option, piece, first, new Error().stack);
  }
  return Array.from(marked).sort((a, b) => a - b);
}

function markTrimmed(text: string, piece: string, marked: Set<number>, notFound: string): void {
  const lines = text.split("\n").map((line) => line.trim());
  for (const wanted of piece.split("\n").map((line) => line.trim())) {
    if (wanted === "") continue;
    let at = lines.indexOf(wanted);
    while (at !== -1 && marked.has(at + 1)) at = lines.indexOf(wanted, at + 1);
    if (at === -1) throw new Error(`${notFound}: ${JSON.stringify(wanted)}`);
    marked.add(at + 1);
  }
}
