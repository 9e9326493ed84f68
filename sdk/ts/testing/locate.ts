// Finds the lines that the pieces of an edit stand for.
import { ask } from "../host";
import { lineAt } from "../text";
import type { File, WrittenLine } from "../types";
import { raised, warn } from "./mistakes";

type Pieces = string | readonly string[];

export interface EditChange {
  /** Text that the edit put in, as it stands in the content. */
  written?: Pieces;
  /** Text that the edit took out, as it stands in `before`. */
  removed?: Pieces;
  /** The file before the edit. */
  before?: string;
}

/** The option of `edit()` that the pieces were given in. */
type EditOption = "written" | "removed";

interface Located {
  /** Sorted. */
  lines: WrittenLine[];
  /** A sentence for each line of a piece that was not found. */
  misses: string[];
}

// Published tests assert these words.
const WRITTEN_MISSING = "the written text does not occur in the file";
const BEFORE_MISSING = "pass the file as it was before the edit as before";
const REMOVED_MISSING = "the removed text does not occur in before";

/** It throws where the registry does, and in the same order. */
export function locateChange(file: File, change: EditChange): Record<EditOption, WrittenLine[]> {
  const { before } = change;
  const removedPieces = listOf(change.removed);
  const written = locate(file.content, file.lines, listOf(change.written), "written");
  if (written.lines.length === 0 && removedPieces.length === 0) {
    const why = written.misses[0] ?? "Pass { written } or { removed, before }, or use write().";
    throw raised(new Error(`edit(): nothing was written or removed. ${why}`));
  }

  const textBefore = before ?? "";
  const removed = locate(textBefore, textBefore.split("\n"), removedPieces, "removed");
  const isRemovalFound = removed.lines.length > 0;
  if (change.written !== undefined && written.lines.length === 0) {
    if (!isRemovalFound) throw notFound(WRITTEN_MISSING, written);
    warn("empty-written", `edit() throws in the registry: ${WRITTEN_MISSING}`);
  }
  if (removedPieces.length > 0 && before === undefined) {
    const message = `edit(): to locate the removed text, ${BEFORE_MISSING}.`;
    throw raised(new Error(message), [BEFORE_MISSING]);
  }
  if (removedPieces.length > 0 && !isRemovalFound) throw notFound(REMOVED_MISSING, removed);

  for (const miss of [...written.misses, ...removed.misses]) warn("missing-piece", miss);
  return { written: written.lines, removed: removed.lines };
}

function notFound(words: string, { misses }: Located): Error {
  const detail = misses.length > 0 ? ` (${misses[0]})` : "";
  return raised(new Error(`edit(): ${words}${detail}`), [words]);
}

function listOf(pieces: Pieces | undefined): readonly string[] {
  return typeof pieces === "string" ? [pieces] : (pieces ?? []);
}

function locate(
  text: string,
  lines: readonly string[],
  pieces: readonly string[],
  option: EditOption,
): Located {
  const marked = new Set<number>();
  const misses: string[] = [];
  for (const piece of pieces) {
    if (piece.trim() === "") continue;
    const at = text.indexOf(piece);
    if (at === -1) {
      const place = option === "written" ? "the content" : "before";
      for (const missed of markTrimmed(lines, piece, marked)) {
        misses.push(`the ${option} text was not found in ${place}: ${JSON.stringify(missed)}`);
      }
      continue;
    }
    const first = lineAt(text, at);
    const count = piece.split("\n").length;
    for (let line = first; line < first + count; line++) marked.add(line);
    if (text.includes(piece, at + 1)) {
      ask("ambiguous-edit", option, piece, first, new Error().stack);
    }
  }
  const numbers = Array.from(marked).sort((a, b) => a - b);
  return { lines: numbers.map((line) => ({ line, text: lines[line - 1] ?? "" })), misses };
}

/**
 * Marks one of `lines` for each line of `piece`, whatever space stands around either. Returns the
 * lines of the piece for which there was none.
 */
function markTrimmed(lines: readonly string[], piece: string, marked: Set<number>): string[] {
  const trimmed = lines.map((line) => line.trim());
  const missed: string[] = [];
  for (const wanted of piece.split("\n").map((line) => line.trim())) {
    if (wanted === "") continue;
    let at = trimmed.indexOf(wanted);
    while (at !== -1 && marked.has(at + 1)) at = trimmed.indexOf(wanted, at + 1);
    if (at === -1) missed.push(wanted);
    else marked.add(at + 1);
  }
  return missed;
}
