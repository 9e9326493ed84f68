// The `source` tag, with which a test writes a file's text in an indented template.

/**
 * The text as it is typed, without a blank first and last line, and without the common indent.
 * @param {TemplateStringsArray} template
 * @param {unknown[]} values
 */
export function source(template, ...values) {
  // Only the three characters that a template cannot hold otherwise are unescaped.
  const parts = template.raw.map((part) => part.replace(/\\([\\$`])/g, "$1"));
  const text = String.raw({ raw: parts }, ...values);
  const trimmed = text.replace(/^[^\S\n]*\n/, "").replace(/\n[^\S\n]*$/, "");
  const lines = trimmed.split("\n");
  let indent = Infinity;
  for (const line of lines) {
    if (line.trim() !== "") indent = Math.min(indent, line.search(/[^ \t]/));
  }
  return lines.map((line) => line.slice(indent)).join("\n");
}
