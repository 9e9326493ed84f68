const WORD_CHARACTER = /[\w$]/;

/** The first index from `from` on where `word` stands with no letter, digit, `_` or `$` touching it, or -1. */
export function findWord(text: string, word: string, from: number = 0): number {
  for (let at = text.indexOf(word, from); at !== -1; at = at < text.length ? text.indexOf(word, at + 1) : -1) {
    if (!WORD_CHARACTER.test(text.charAt(at - 1)) && !WORD_CHARACTER.test(text.charAt(at + word.length))) return at;
  }
  return -1;
}

/** The line, counted from 1, that holds `offset`. */
export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at !== -1 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  return line;
}
