// A part of syntax.ts: reads an item of a list, and the inside of a JSX element.
import { readLoopVariables, readPattern, startsPattern } from "./syntax-control.ts";
import { readDeclaration } from "./syntax-declaration.ts";
import { readExpression } from "./syntax-expression.ts";
import { TERNARY } from "./syntax-languages.ts";
import { addNode, isAtEnd, isAtLineEnd, take, takeIf } from "./syntax-parser.ts";
import type { Parser } from "./syntax-parser.ts";
import { nextToken } from "./syntax-tokens.ts";
import type { Token } from "./syntax-tokens.ts";

export function readListItem(parser: Parser): void {
  const { token: first, language, level } = parser;
  const has = language.has;
  const isInObject = has.methodsInObjects && level.group?.text === "{";
  if (isInObject && isMethod(first)) return readDeclaration(parser, "member");
  const mark = first.kind === "word" || first.kind === "string" ? nextToken(first).text : "";
  const isNamed =
    mark === ":" ? !has.namedArguments || has.indentation : mark === "=" && has.namedArguments;
  if (isNamed) {
    parser.target = take(parser, mark === ":" && !has.indentation ? "declared" : undefined).text;
    take(parser);
  } else if (language.forms.get(first.text) === "variable") {
    return readDeclaration(parser, "variable");
  }
  if (!has.indentation) readExpression(parser);
  while (!isAtEnd(parser)) {
    const text = parser.token.text;
    if (has.indentation && (text === "for" || text === "async")) readComprehension(parser);
    else if (text === "else" || (parser.token !== first && isAtLineEnd(parser))) break;
    else if (startsPattern(parser)) readPattern(parser, /^$/);
    else if (!readExpression(parser)) take(parser);
  }
  if (isNamed) addNode(parser, first, "binding");
}

/** Whether modifiers and a name have parameters after them, and then a body or a result type. */
function isMethod(first: Token): boolean {
  let token = first;
  while (token.text !== "(" && token.kind !== "end" && token.start - first.start < 1000) {
    if (token.kind === "operator" && token.text !== "*") return false;
    token = nextToken(token);
  }
  return token.text === "(" && /^[{:]$/.test(nextToken(token).text);
}

/** Reads the `for` and `if` clauses that make the brackets around them a loop. */
function readComprehension(parser: Parser): void {
  const { level, statement } = parser;
  while (parser.token.kind !== "end") {
    if (take(parser, "keyword").text === "for") readLoopVariables(parser);
    else if (parser.token.text !== "for") readExpression(parser, TERNARY + 1);
  }
  statement.block = { ...level, kind: "loop", head: level, name: undefined, group: level.group };
}

/** Reads all of a JSX element but its first and last character. */
export function readElement(parser: Parser): void {
  while (parser.token.kind !== "end") {
    const first = take(parser);
    if (first.text === "<>") addNode(parser, first, "expression");
    if (first.kind !== "word") continue;
    // A name may have several parts, as in `aria-label` and `Menu.Item`.
    const isClosing = first.previous?.text === "/";
    while (!parser.token.isSpaced && /^[-.:]$/.test(parser.token.text)) {
      const isMember = take(parser).text === ".";
      take(parser, "member");
      if (isMember && !isClosing) addNode(parser, first, "expression");
    }
    addNode(parser, first, "item");
    if (!takeIf(parser, "=")) continue;
    take(parser);
    addNode(parser, first, "binding");
  }
}
