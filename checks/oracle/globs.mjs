// Globs, by translation into regular expressions.

/** @type {Record<string, string>} */
const WILDCARDS = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };
/** A wildcard, or one character that may mean something in a regular expression. */
const SPECIAL = /\*\*\/|\*\*|[^\w/]/gu;

/** @param {string} glob */
function toRegExp(glob) {
  // A glob without a slash matches that name in any folder.
  const fromRoot = glob.includes("/") ? glob.replace(/^\.?\//, "") : `**/${glob}`;
  // An opening brace is plain text once there is no closing brace left for it.
  let spareClosingBraces = fromRoot.split("}").length - 1;
  let depth = 0;
  const pattern = fromRoot.replace(SPECIAL, (piece) => {
    if (piece === "{" && spareClosingBraces > 0) {
      spareClosingBraces--;
      depth++;
      return "(?:";
    }
    if (piece === "}" && depth > 0) {
      depth--;
      return ")";
    }
    if (piece === "," && depth > 0) return "|";
    return WILDCARDS[piece] ?? `\\u{${piece.codePointAt(0)?.toString(16)}}`;
  });
  return new RegExp(`^${pattern}$`, "su");
}

/**
 * @param {string} path
 * @param {string} glob
 */
export function matchesGlob(path, glob) {
  return toRegExp(glob).test(path);
}

/**
 * A glob that starts with `!` leaves paths out. With no other glob, all the rest match.
 * @param {string} path
 * @param {string[]} globs
 */
export function matchesGlobs(path, globs) {
  const wanted = [];
  for (const glob of globs) {
    if (!glob.startsWith("!")) wanted.push(glob);
    else if (matchesGlob(path, glob.slice(1))) return false;
  }
  return wanted.length === 0 || wanted.some((glob) => matchesGlob(path, glob));
}
