// A part of syntax.ts: a short table for each language. The other parts ask it, and no
// file extension.

/** What a keyword starts. The parser has one reader for each form. */
export type Form =
  | ("if" | "for" | "while" | "do" | "try" | "clause" | "block" | "switch" | "match" | "case")
  | ("variable" | "function" | "class" | "module" | "alias" | "import" | "export")
  | ("jump" | "new" | "lambda")
  | "optional"; // A word that a pattern may leave out, as in Dart's `const Gap(8)`.

/** A way of writing that only some languages have. */
export type Trait =
  | "angles" // `List<T>`
  | "arrowBodies" // `int f() => a`, `int get b => c`
  | "atLabels" // `name@{ … }`
  | "bareHeads" // `if a {`, without round brackets
  | "bareLists" // `a, b = c`
  | "blockValues" // `a = { b(); c }`
  | "bracketLambdas" // `[&](int a) { … }`
  | "casts" // `(T) a`
  | "declarators" // `struct T *a`, `void (*f)()`
  | "decorators" // `@a(b)` calls `a`
  | "headClauses" // `if a := b; c {`, `for a := range b {`
  | "indentation" // `if a:`, and an indented block
  | "initializerLists" // `A() : b(1) {`
  | "macros" // `name!(…)`
  | "methodsInObjects" // `{ a() { … } }`
  | "namedArguments" // `f(a = 1)`
  | "namedInfixes" // `a to b`
  | "objectTypes" // `a: { b: C }`, `(a): { b: C } => d`, `class A extends b()`
  | "patterns" // `Some(a) =>` takes a value apart, and calls nothing
  | "properties" // `val a: T by b`, `val c get() = d`
  | "receivers" // `func (a T) f()`
  | "records" // `(int, int) a`
  | "structLiterals" // `T { a: 1 }`
  | "ternary" // `a ? b : c`
  | "textMacros" // A name may stand for any text: `"a" B "c"`, `for_each(a) {`
  | "typeFirst" // `int a`, `void f()`
  | "typeLast" // `a []T`, `b map[K]V`
  | "unmarkedLambdas"; // `(a) { … }`

/** Each list of words or operators is one string, with spaces between them. */
interface Table {
  extensions: string;
  traits: Trait[];
  keywords: Partial<Record<Form, string>>;
  /** Keywords that are names unless another word follows. */
  softKeywords?: string;
  /** Tokens that the shared rules would cut in two. */
  tokens?: RegExp;
  /** The binary operators, from the loosest to the tightest. */
  infixes: string[];
  /** The one of them that groups from the right. */
  rightAssociative?: string;
  /** Those of them that have a type on their right. */
  typeOperators?: string;
  /** Beside `- + ! ~ ++ --`. */
  prefixes?: string;
  /** Prefixes whose operand may have the given binary operator, and any tighter one. */
  loosePrefixes?: Record<string, string>;
  /** Beside `++ --`. */
  postfixes?: string;
  /** Beside `.`. */
  memberOperators?: string;
  /** What stands between a lambda's parameters and its body. */
  arrow?: string;
  /** Where `{ … }` is a lambda: its parameters, from the brace on. */
  lambdaParameters?: RegExp;
  typePrefixes?: string;
  typeSuffixes?: string;
  typeInfixes?: string;
  /** The names in a type that take round brackets. */
  typeFunctions?: string;
  /** Where a line end ends a statement: the start of a line that continues it all the same. */
  continuation?: RegExp | undefined;
  /** The start of a line that has the constructor of the class on the line before. */
  primaryConstructor?: RegExp;
  /** The start of a line that is for the preprocessor. */
  directive?: RegExp;
}

const SHARED_KEYWORDS = { if: "if", for: "for", while: "while", clause: "else catch finally" };
const C_KEYWORDS = { ...SHARED_KEYWORDS, do: "do", try: "try", switch: "switch", new: "new" };
const ARITHMETIC = ["<< >> >>>", "+ -", "* / %"];
const C_LOGIC = ["|| ??", "&&", "|", "^", "&", "== != === !=="];

const TABLES: Table[] = [
  {
    extensions: ".js .jsx .mjs .cjs .ts .tsx .mts .cts",
    traits: ["angles", "decorators", "methodsInObjects", "objectTypes", "ternary"],
    keywords: {
      ...C_KEYWORDS,
      case: "case default",
      variable: "const let var using",
      function: "function",
      class: "class interface enum",
      module: "namespace module",
      alias: "type",
      import: "import",
      export: "export",
      jump: "return throw yield",
    },
    softKeywords: "using interface namespace module type",
    tokens: /#[\w$]+|\?\.(?!\d)|\/ +\/\w*/,
    infixes: [...C_LOGIC, "< > <= >= in instanceof as satisfies", ...ARITHMETIC, "**"],
    rightAssociative: "**",
    typeOperators: "as satisfies",
    prefixes: "await typeof void delete",
    loosePrefixes: { "...": "=" },
    postfixes: "!",
    memberOperators: "?.",
    arrow: "=>",
    typePrefixes: "| & - ... typeof keyof readonly infer unique asserts abstract new",
    typeInfixes: "| & is extends",
    typeFunctions: "import",
    continuation: /[-+*/%&|^<>=?.,:{]|!=|(?:extends|implements|instanceof|in|as|from)\s/y,
  },
  {
    extensions: ".py .pyi .pyw",
    traits: ["bareHeads", "bareLists", "decorators", "indentation", "namedArguments"],
    keywords: {
      ...SHARED_KEYWORDS,
      if: "if elif with match case",
      clause: "else try except finally",
      function: "def",
      class: "class",
      import: "import from global nonlocal",
      jump: "return raise yield assert del",
      lambda: "lambda",
    },
    softKeywords: "match case",
    tokens: /is\s+not\b|not\s+in\b|\/\/=?|\.\.\./,
    infixes: [
      "or",
      "and",
      "== != < > <= >= in not_in is is_not",
      "|",
      "^",
      "&",
      "<< >>",
      "+ -",
      "* / // % @",
      "**",
    ],
    rightAssociative: "**",
    prefixes: "await",
    loosePrefixes: { not: "==", "*": "|", "**": "|" },
    typeInfixes: "|",
    continuation: /(?!)/y,
  },
  {
    extensions: ".rs",
    traits: ["angles", "bareHeads", "blockValues", "macros", "patterns", "structLiterals"],
    keywords: {
      ...SHARED_KEYWORDS,
      for: "for loop",
      clause: "else",
      block: "unsafe async",
      match: "match",
      variable: "let const static",
      function: "fn",
      class: "struct enum union trait impl",
      module: "mod",
      alias: "type",
      import: "use",
      jump: "return break",
      lambda: "| ||",
    },
    softKeywords: "union",
    tokens: /'\w+(?!')|r#\w+/,
    infixes: [".. ..=", "||", "&&", "== != < > <= >=", "|", "^", "&", ...ARITHMETIC, "as"],
    typeOperators: "as",
    prefixes: "* ** & && mut",
    loosePrefixes: { "..": "||", "..=": "||" },
    postfixes: "?",
    memberOperators: "::",
    typePrefixes: "& && * :: ? mut const dyn impl unsafe",
    typeInfixes: "+",
    typeFunctions: "fn Fn FnMut FnOnce AsyncFn AsyncFnMut AsyncFnOnce",
  },
  {
    extensions: ".go",
    traits: ["bareHeads", "bareLists", "headClauses", "receivers", "structLiterals", "typeLast"],
    keywords: {
      if: "if",
      for: "for",
      clause: "else range",
      switch: "switch select",
      case: "case default",
      variable: "var const",
      function: "func",
      alias: "type",
      import: "import package",
      jump: "return go defer",
    },
    tokens: /<-|&\^=?/,
    infixes: ["<-", "||", "&&", "== != < > <= >=", "+ - | ^", "* / % << >> & &^"],
    prefixes: "* ** & ^ <-",
    postfixes: "...",
    typePrefixes: "* ** ... <- ~ chan",
    continuation: /(?!)/y,
  },
  {
    extensions: ".java",
    traits: ["angles", "casts", "ternary", "typeFirst"],
    keywords: {
      ...C_KEYWORDS,
      block: "synchronized",
      case: "case default",
      class: "class interface enum record",
      import: "import package",
      jump: "return throw assert",
    },
    softKeywords: "record",
    infixes: [...C_LOGIC, "< > <= >= instanceof", ...ARITHMETIC],
    typeOperators: "instanceof",
    memberOperators: "::",
    arrow: "->",
    typePrefixes: "final",
    typeSuffixes: "...",
  },
  {
    extensions: ".kt .kts",
    traits: ["angles", "atLabels", "namedArguments", "namedInfixes", "properties"],
    keywords: {
      ...SHARED_KEYWORDS,
      do: "do",
      try: "try",
      match: "when",
      variable: "val var",
      function: "fun constructor init",
      class: "class interface object",
      alias: "typealias",
      import: "import package",
      jump: "return throw",
    },
    softKeywords: "constructor init",
    tokens: /!!|\?[.:]|(?:this|super)@\w+|as\?|!i[sn]\b|\.\.</,
    infixes: [
      "||",
      "&&",
      "== != === !==",
      "< > <= >=",
      "in !in is !is",
      "?:",
      "to",
      ".. ..<",
      "+ -",
      "* / %",
      "as as?",
    ],
    typeOperators: "as as? is !is",
    prefixes: "* ::",
    postfixes: "!!",
    memberOperators: "?. ::",
    lambdaParameters: /\{(?:[\w\s,:.?*]|\([\w\s,:.?<>]*\)|<[\w\s,.?*<>]*>)*->/y,
    typePrefixes: "suspend in out",
    typeSuffixes: "?",
    continuation: /[.,{=]|:(?!:)|\?[.:]|&&|\|\||(?:as|by|where)\b|[gs]et\(\w*\)\s*[={]/y,
    primaryConstructor: /(?=[@\w\s]*\bconstructor\()(?<=\bclass \w+(?:<.*>)?\s+(?:@\w+\s+)*)/y,
  },
  {
    extensions: ".swift",
    traits: ["angles", "bareHeads", "patterns", "ternary"],
    keywords: {
      ...SHARED_KEYWORDS,
      if: "if guard",
      do: "repeat",
      try: "do",
      block: "defer get set willSet didSet",
      switch: "switch",
      case: "case default",
      variable: "let var",
      function: "func init deinit subscript",
      class: "class struct enum protocol extension actor",
      alias: "typealias",
      import: "import",
      jump: "return throw",
    },
    softKeywords: "actor",
    tokens: /#\w+|\?\??\.|(?:as|try)[?!]|\.\.<|&[-+*](?= )|~=|\/ +\//,
    infixes: [
      "||",
      "&&",
      "== != === !== < > <= >= ~=",
      "??",
      "as as? as! is",
      "... ..<",
      "+ - | ^ &+ &-",
      "* / % & &*",
      "<< >>",
    ],
    rightAssociative: "??",
    typeOperators: "as as? as! is",
    prefixes: "& \\ ... ..< try try? try! await",
    postfixes: "! ?",
    memberOperators: "?. ??.",
    lambdaParameters: /\{\s*(?:@\w+\s*)*(?:\[[^\]]*\])?(?:(?!\bfor\b)[^{}=;"])*?\bin\b(?!:)/y,
    typePrefixes: "inout some any",
    typeSuffixes: "? ?? ! ...",
    typeInfixes: "&",
    continuation: /[.,:{]|[-+*/%&|^<>=?!]+\s|(?:as|where|throws|async)\b/y,
    directive: /#(?:if|else|elseif|endif)\b/y,
  },
  {
    extensions: ".dart",
    traits: [
      "angles",
      "arrowBodies",
      "initializerLists",
      "patterns",
      "records",
      "ternary",
      "typeFirst",
      "unmarkedLambdas",
    ],
    keywords: {
      ...SHARED_KEYWORDS,
      do: "do",
      try: "try",
      switch: "switch",
      case: "case default",
      optional: "const new",
      variable: "var final late",
      class: "class mixin enum extension",
      alias: "typedef",
      import: "import export part library",
      jump: "return throw yield",
    },
    softKeywords: "mixin extension late export part library",
    tokens: /\?\.\.?|\.\.\.\?|is!|~\/=?|#\w+/,
    infixes: [
      "??",
      "||",
      "&&",
      "== !=",
      "< > <= >= as is is!",
      "|",
      "^",
      "&",
      "<< >> >>>",
      "+ -",
      "* / % ~/",
    ],
    typeOperators: "as is is!",
    prefixes: "await",
    loosePrefixes: { "...": "=", "...?": "=" },
    postfixes: "! ?",
    memberOperators: "?.",
    arrow: "=>",
    typePrefixes: "const",
    typeSuffixes: "? Function",
    typeFunctions: "Function",
  },
  {
    extensions: ".c .h .cc .cpp .cxx .hh .hpp .hxx",
    traits: [
      "angles",
      "bracketLambdas",
      "casts",
      "declarators",
      "initializerLists",
      "structLiterals",
      "ternary",
      "textMacros",
      "typeFirst",
    ],
    keywords: {
      ...C_KEYWORDS,
      case: "case default",
      class: "class struct union enum",
      module: "namespace",
      alias: "using",
      jump: "return throw goto co_return co_yield",
    },
    infixes: [...C_LOGIC, "< > <= >=", ...ARITHMETIC],
    prefixes: "* ** & :: delete co_await defined sizeof",
    postfixes: "...",
    memberOperators: "-> ::",
    typePrefixes: ":: const volatile struct union enum typename unsigned signed long short",
    typeSuffixes: "* ** & && ... const",
    typeFunctions: "decltype typeof __attribute__ __declspec",
    directive: /#/y,
  },
];

/** For a file of any other kind: brackets, calls and arithmetic. */
const OTHER: Table = {
  extensions: "",
  traits: ["ternary"],
  keywords: { ...SHARED_KEYWORDS, jump: "return" },
  infixes: [...C_LOGIC, "< > <= >=", ...ARITHMETIC],
  memberOperators: "?. :: ->",
  continuation: /[.{]/y,
};

// How tightly an operator holds its operands. The `infixes` of a table lie between these two sets.
export const ASSIGNMENT = 1;
export const LIST = 2;
export const CASCADE = 3;
export const TERNARY = 4;
export const UNARY = 30;

/** Words that the parser looks for in some places, beside those of the tables. */
const CONTEXTUAL = "async move map chan struct interface operator in of by extends else";
const ASSIGNMENTS = "= := += -= *= /= %= &= |= ^= **= //= ~/= <<= >>= >>>= &&= ||= ??= &^=";

/** A table in the form in which it is quick to look up. */
export interface Language extends Pick<Table, Unchanged> {
  /** YAML is read by lines, and shell is not read at all. */
  family: "code" | "yaml" | "shell";
  /** Made by syntax-tokens.ts. */
  lexer?: RegExp;
  has: Partial<Record<Trait, true>>;
  /** The words that may be more than a name where an operand or a statement starts. */
  reserved: Set<string>;
  forms: Map<string, Form>;
  precedence: Map<string, number>;
  /** The loosest operator that the operand of each prefix may have. */
  prefixes: Map<string, number>;
  softKeywords: Set<string>;
  typeOperators: Set<string>;
  postfixes: Set<string>;
  memberOperators: Set<string>;
  typePrefixes: Set<string>;
  typeSuffixes: Set<string>;
  typeInfixes: Set<string>;
  typeFunctions: Set<string>;
}

type Unchanged =
  "rightAssociative" | "tokens" | "arrow" | "lambdaParameters" | "continuation" | "directive";

const languages = new Map<string, Language>();

export function languageOf(ext: string): Language {
  let language = languages.get(ext);
  if (!language) languages.set(ext, (language = readTable(ext)));
  return language;
}

function readTable(ext: string): Language {
  const table = TABLES.find(({ extensions }) => ` ${extensions} `.includes(` ${ext} `)) ?? OTHER;
  const forms = new Map<string, Form>();
  for (const [form, words] of Object.entries(table.keywords)) {
    for (const word of wordsIn(words)) forms.set(word, form as Form);
  }
  const precedence = new Map(wordsIn(ASSIGNMENTS).map((operator) => [operator, ASSIGNMENT]));
  for (const [index, operators] of table.infixes.entries()) {
    // An operator of two words has `_` for its space.
    for (const one of wordsIn(operators))
      precedence.set(one.replace("_", " "), TERNARY + 1 + index);
  }
  const prefixes = new Map<string, number>();
  for (const prefix of wordsIn(table.prefixes, "- + ! ~ ++ --")) prefixes.set(prefix, UNARY);
  for (const [prefix, loosest] of Object.entries(table.loosePrefixes ?? {})) {
    prefixes.set(prefix, precedence.get(loosest)!);
  }
  const lineStarts = [table.continuation, table.primaryConstructor].flatMap(
    (one) => one?.source ?? [],
  );
  const continuation = table.continuation && new RegExp(lineStarts.join("|"), "y");
  let family: Language["family"] = "code";
  if (/^\.ya?ml$/.test(ext)) family = "yaml";
  else if (/^\.(?:ba|z)?sh$/.test(ext)) family = "shell";
  return {
    ...table,
    family,
    continuation,
    has: Object.fromEntries(table.traits.map((trait) => [trait, true])),
    reserved: new Set([...forms.keys(), ...prefixes.keys(), ...wordsIn(CONTEXTUAL)]),
    forms,
    precedence,
    prefixes,
    softKeywords: new Set(wordsIn(table.softKeywords)),
    typeOperators: new Set(wordsIn(table.typeOperators)),
    postfixes: new Set(wordsIn(table.postfixes, "++ --")),
    memberOperators: new Set(wordsIn(table.memberOperators, ".")),
    typePrefixes: new Set(wordsIn(table.typePrefixes)),
    typeSuffixes: new Set(wordsIn(table.typeSuffixes)),
    typeInfixes: new Set(wordsIn(table.typeInfixes)),
    typeFunctions: new Set(wordsIn(table.typeFunctions)),
  };
}

function wordsIn(list = "", shared = ""): string[] {
  return `${list} ${shared}`.match(/\S+/g) ?? [];
}
