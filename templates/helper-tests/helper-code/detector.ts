import { findWord, onWrite } from "@wellactually/sdk/v4";
import { codeOnly, lineIndex, matchingBracket } from "./code.ts";

onWrite({
  *detect(event) {
    const code = codeOnly(event.text, event.file.ext);
    if (!code.includes("retry(")) return;
    const lineOf = lineIndex(code);
    const written = new Set(event.written.map(({ line }) => line));
    for (let at = findWord(code, "retry"); at >= 0; at = findWord(code, "retry", at)) {
      const line = lineOf(at);
      at += "retry".length;
      if (code[at] !== "(") continue;
      const close = matchingBracket(code, at);
      if (close < 0) return;
      const hasLimit = findWord(code.slice(at, close), "limit") >= 0;
      if (!hasLimit && written.has(line)) yield { line, endLine: lineOf(close) };
      at = close;
    }
  },
});
