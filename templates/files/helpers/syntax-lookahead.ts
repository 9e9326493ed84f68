// A part of syntax.ts: looks ahead to tell a declaration from any other statement.
import type { Declared } from "./syntax-declaration.ts";
import type { Form } from "./syntax-languages.ts";
import { formOf, lookAhead } from "./syntax-parser.ts";
import type { Parser } from "./syntax-parser.ts";
import { isAt } from "./syntax-source.ts";
import { nextToken } from "./syntax-tokens.ts";
import { readSimpleType } from "./syntax-types.ts";

export const DECLARING = new Set<Form | undefined>([
  "variable",
  "function",
  "class",
  "module",
  "alias",
]);
/** After C's `struct`: the declaration of the type, and not of something that has the type. */
const TAG_WITH_BODY = /(?:[^;(){=]|\([^;(){]*\)(?=\s*\w+\s*[:{])){0,500}\{/y;

/** What the keywords among the next words declare, as in `pub const fn`. */
export function declaredByKeyword(parser: Parser): Declared | undefined {
  const { text } = parser.token;
  // Most declarations start with their only keyword.
  if (FUNCTION_WORDS.has(text) && nextToken(parser.token).text !== "interface") {
    if (parser.language.forms.has(text)) return "function";
  }
  let declared: Declared | undefined;
  for (let token = parser.token, count = 0; token.kind === "word" && count < 9; count++) {
    const form = formOf(parser, token);
    let next = nextToken(token);
    if (DECLARING.has(form)) {
      const isTagged = form === "class" && parser.language.has.declarators;
      if (isTagged && !isAt(TAG_WITH_BODY, parser.level.source.code, token.end)) return "member";
      // The keyword that is nearest to the name decides, unless it is itself the name.
      if (declared === undefined || next.kind === "word") declared = form as Declared;
    } else if (declared || parser.language.precedence.has(token.text)) {
      break;
    } else if (next.kind !== "word") {
      const { code } = parser.level.source;
      if (next.kind === "operator" || !isAt(MODIFIER_WITH_MORE, code, token.start)) break;
      next = nextToken(next);
    }
    if (next.isOnNewLine && parser.endsAtLine) break;
    token = next;
  }
  return declared;
}

/** `pub(crate)`, `private(set)`, `extern "C"` and `template <…>`. */
const MODIFIER_WITH_MORE = /pub ?\(|\w+\(set\) \w|extern "|template\s*</y;

/** Whether a declaration starts here that has a type, or a body, in place of a keyword. */
export function isTypedDeclaration(parser: Parser): boolean {
  const { token, language } = parser;
  const { text, kind } = token;
  const isRecord = text === "(" && language.has.records;
  if (!language.has.typeFirst || (kind !== "word" && !isRecord && text !== "::")) return false;
  const isOperator = language.prefixes.has(text) || text === "new";
  if (isOperator && !language.typePrefixes.has(text)) return false;
  return lookAhead(parser, startsWithType);
}

/** What may follow the parameters of a function that has neither a keyword nor a type. */
const AFTER_PARAMETERS = /^(?:\{|=>|const|noexcept|override|async|sync)$/;

function startsWithType(parser: Parser): boolean {
  const { language, token: first } = parser;
  if (/^(?:template|auto|extern)$/.test(first.text)) return true;
  if (!readSimpleType(parser)) return false;
  const { token, last } = parser;
  if (token.kind === "word") {
    if (language.precedence.has(token.text)) return false;
    // After `a * b`, an operator shows that it is a product.
    const next = nextToken(token).text;
    return !/^[*&]/.test(last.text) || /^(?:[=;,:([{]|::|)$/.test(next) || /^\w/.test(next);
  }
  if (token.text === "~") return last.text === "::";
  // `unsigned a` and `const a = 1` have a name where the type would be.
  if (first !== last && first.kind === "word" && language.typePrefixes.has(first.text)) {
    return (
      token.text === "=" || !language.forms.has(first.text) || language.has.declarators === true
    );
  }
  if (token.text !== "(") return last.text === "operator";
  const next = nextToken(token);
  // C's `void (*a)(int)`.
  if (next.text === "(") return isAt(/\(\s*\*/y, parser.level.source.code, token.start);
  // Inside a function, C's `for_each(a) {` is a macro.
  if (language.has.textMacros && parser.level.group) return false;
  return AFTER_PARAMETERS.test(next.text) || (next.text === ":" && !parser.isInList);
}

export const FUNCTION_WORDS = new Set(["fun", "func", "fn", "def", "function"]);
