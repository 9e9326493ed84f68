// Finds the lines that the pieces of an edit stand for.
import { ask } from "../host";
import { lineAt } from "../text";

export type Pieces = string | readonly string[];

/** The option of `edit()` that the pieces were given in. */
type EditOption = "written" | "removed";

/** The sorted line numbers of `pieces` in `text`. */
export function locate(text: string, pieces: Pieces | undefined, option: EditOption): number[] {
  const marked = new Set<number>();
  for (const piece of typeof pieces === "string" ? [pieces] : (pieces ?? [])) {
    if (piece.trim() === "") continue;
    const at = text.indexOf(piece);
    if (at === -1) {
      markTrimmed(text, piece, option, marked);
      continue;
    }
    const first = lineAt(text, at);
    const count = piece.split("\n").length;
    for (let line = first; line < first + count; line++) marked.add(line);
    if (text.includes(piece, at + 1)) {
      ask("ambiguous-edit", option, piece, first, new Error().stack);
    }
  }
  return Array.from(marked).sort((a, b) => a - b);
}

/** Marks a line of `text` for each line of `piece`, whatever space stands around either. */
function markTrimmed(text: string, piece: string, option: EditOption, marked: Set<number>): void {
  const lines = text.split("\n").map((line) => line.trim());
  for (const wanted of piece.split("\n").map((line) => line.trim())) {
    if (wanted === "") continue;
    let at = lines.indexOf(wanted);
    while (at !== -1 && marked.has(at + 1)) at = lines.indexOf(wanted, at + 1);
    if (at === -1) {
      const place = option === "written" ? "the content" : "before";
      throw new Error(
        `edit(): the ${option} text was not found in ${place}: ${JSON.stringify(wanted)}`,
      );
    }
    marked.add(at + 1);
  }
}
