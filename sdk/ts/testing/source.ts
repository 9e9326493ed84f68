/**
 * A file's text, written inline: backslashes stay as typed, and the shared indentation
 * and a blank first and last line are removed.
 */
export function source(template: TemplateStringsArray, ...values: unknown[]): string {
  const raw = template.raw.map((part) => part.replace(/\\([`$\\])/g, "$1"));
  const lines = String.raw({ raw }, ...values).split("\n");
  if (lines.length > 1 && lines[0]?.trim() === "") lines.shift();
  if (lines.length > 1 && lines.at(-1)?.trim() === "") lines.pop();
  let margin = Infinity;
  for (const line of lines) {
    if (line.trim() !== "") margin = Math.min(margin, line.search(/[^ \t]/));
  }
  return lines.map((line) => line.slice(margin)).join("\n");
}
