// What `codeOnly` must return for JavaScript and TypeScript, according to TypeScript's own parser.
import path from "node:path";
import { createScanner, NodeFlags, SyntaxKind } from "typescript/ast";
import { API } from "typescript/sync";

/** How many characters stay at the start and at the end of each kind of literal. */
const DELIMITERS = new Map([
  [SyntaxKind.StringLiteral, [1, 1]],
  [SyntaxKind.NoSubstitutionTemplateLiteral, [1, 1]],
  [SyntaxKind.TemplateHead, [1, 2]],
  [SyntaxKind.TemplateMiddle, [1, 2]],
  [SyntaxKind.TemplateTail, [1, 1]],
]);

/** @param {string} text */
const blank = (text) => text.replace(/[^\r\n]/g, " ");

/**
 * The code between two literals, without its comments.
 * @param {string} code
 */
function withoutComments(code) {
  if (!code.includes("/")) return code;
  const scanner = createScanner(false, undefined, code);
  let result = "";
  let copied = 0;
  for (let kind = scanner.scan(); kind !== SyntaxKind.EndOfFile; kind = scanner.scan()) {
    const isComment =
      kind === SyntaxKind.SingleLineCommentTrivia || kind === SyntaxKind.MultiLineCommentTrivia;
    if (!isComment) continue;
    result += code.slice(copied, scanner.getTokenStart()) + blank(scanner.getTokenText());
    copied = scanner.getTokenEnd();
  }
  return result + code.slice(copied);
}

/**
 * Where the contents of a literal start and end. Other nodes have none.
 * @param {import("typescript/ast").Node} node
 * @param {string} text
 */
function contentsOf(node, text) {
  if (node.kind === SyntaxKind.JsxText) return [node.pos, node.end];
  if (node.kind === SyntaxKind.RegularExpressionLiteral) {
    return [node.getStart() + 1, text.lastIndexOf("/", node.end - 1)];
  }
  const kept = DELIMITERS.get(node.kind);
  return kept && [node.getStart() + kept[0], node.end - kept[1]];
}

export function startTypeScript() {
  const api = new API({});
  return {
    close: () => api.close(),

    /**
     * `text` without comments, the contents of literals, and the text of JSX.
     * @type {(file: string, text: string) => string}
     */
    codeOnly(file, text) {
      const lease = api.createSourceFile(`/sample${path.extname(file)}`, text);
      const shebang = /^#!.*/.exec(text)?.[0] ?? "";
      let result = blank(shebang);
      let copied = shebang.length;

      /** @param {import("typescript/ast").Node} node */
      const visit = (node) => {
        // The types in a JSDoc comment also come as nodes.
        if (node.flags & NodeFlags.Reparsed) return;
        const contents = contentsOf(node, text);
        if (!contents) return void node.forEachChild(visit);
        const start = node.kind === SyntaxKind.JsxText ? node.pos : node.getStart();
        result += withoutComments(text.slice(copied, start)) + text.slice(start, contents[0]);
        result += blank(text.slice(contents[0], contents[1])) + text.slice(contents[1], node.end);
        copied = node.end;
      };
      visit(lease.sourceFile);
      lease.dispose();
      return result + withoutComments(text.slice(copied));
    },
  };
}
