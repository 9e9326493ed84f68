const WORD_CHARACTER = /[\w$]/;

/**
 * The first index from `from` on where `word` stands with no letter, digit, `_` or `$` touching it,
 * or -1.
 */
export function findWord(text: string, word: string, from: number = 0): number {
  let at = text.indexOf(word, from);
  while (at !== -1) {
    const isTouched =
      WORD_CHARACTER.test(text.charAt(at - 1)) ||
      WORD_CHARACTER.test(text.charAt(at + word.length));
    if (!isTouched) return at;
    // An empty word would be found at the end of the text again and again.
    if (at === text.length) break;
    at = text.indexOf(word, at + 1);
  }
  return -1;
}

/** The line, counted from 1, that holds `offset`. */
export function lineAt(text: string, offset: number): number {
  let line = 1;
  let lineEnd = text.indexOf("\n");
  while (lineEnd !== -1 && lineEnd < offset) {
    line++;
    lineEnd = text.indexOf("\n", lineEnd + 1);
  }
  return line;
}
