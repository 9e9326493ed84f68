import { codeBlocks } from "@wa-examples/markdown";
import { onWrite, type WrittenLine } from "@wellactually/sdk/v4";

onWrite({
  globs: ["**/*.{md,mdx}"],
  *detect(event) {
    const written = new Set(event.written.map(({ line }: WrittenLine): number => line));
    // Only the whole file tells an opening fence from a closing one.
    for (const { line, endLine, label } of codeBlocks(event.lines)) {
      if (label === "" && written.has(line)) {
        yield { line, endLine };
      }
    }
  },
});
