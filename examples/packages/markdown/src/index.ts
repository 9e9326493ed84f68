export interface CodeBlock {
  /** The line of the opening fence, counted from 1. */
  line: number;
  /** The line of the closing fence, or the last line if there is none. */
  endLine: number;
  /** What follows the opening fence, such as "ts". */
  label: string;
}

export interface Link {
  line: number;
  /**
   * The path as it is written, without a `#fragment` or a `?query`. Short enough to be a `match`.
   */
  target: string;
}

// A label has no backtick: a line that starts with three and has more is inline code.
const FENCE = /^(?:`{3,}(?=[^`]*$)|~{3,})/;
const INLINE_CODE = /`[^`]+`/g;
// Without a colon or a leading slash, so that addresses and a site's own routes are left out.
const RELATIVE_LINK = /\]\((?!\/)[^\s()[\]<>`:#?]{1,300}(?=[ )#?])/g;

/** The fenced code blocks, in order. */
export function codeBlocks(lines: readonly string[]): CodeBlock[] {
  const blocks: CodeBlock[] = [];
  let open: { block: CodeBlock; fence: string } | undefined;
  for (let index = 0; index < lines.length; index++) {
    const text = lines[index]!.trim();
    const fence = FENCE.exec(text)?.[0];
    if (!fence) {
      continue;
    }
    if (!open) {
      const label = text.slice(fence.length).trim();
      open = { block: { line: index + 1, endLine: lines.length, label }, fence };
      blocks.push(open.block);
    } else if (text === fence && fence.startsWith(open.fence)) {
      open.block.endLine = index + 1;
      open = undefined;
    }
  }
  return blocks;
}

/**
 * The inline links and images on `among`, or on every line, that name a file by a relative path.
 * Code is skipped.
 */
export function* relativeLinks(
  lines: readonly string[],
  among?: readonly { line: number }[],
): Generator<Link> {
  const prose = [...lines];
  for (const { line, endLine } of codeBlocks(lines)) {
    prose.fill("", line - 1, endLine);
  }
  for (let index = 0; index < (among ?? lines).length; index++) {
    const line = among?.[index]?.line ?? index + 1;
    const text = prose[line - 1]!;
    // wa-mutate-ignore: this check only saves time
    if (text.includes("](")) {
      // matchAll() would copy the pattern for every line, which is too slow for a long page.
      for (const found of text.replace(INLINE_CODE, "``").match(RELATIVE_LINK) ?? []) {
        yield { line, target: found.slice("](".length) };
      }
    }
  }
}
