// The patterns that the syntax helper and ast-grep are both given, and the nodes of ast-grep's
// grammars that are the helper's scopes.

/**
 * @typedef {object} Language
 * @property {string} name As ast-grep calls it.
 * @property {string[]} extensions
 * @property {(string | [string, string])[]} patterns A pair has the kind of the pattern's node.
 *   ast-grep then reads the pattern in `context`, since it cannot parse it alone.
 * @property {string} [context] Code in which `…` is the pattern.
 * @property {Record<string, object[]>} scopes For each kind of scope, the rules for its nodes.
 *   Where a rule has the hole `$PART`, only that part of the node is the scope.
 */

/** @param {string} kinds */
const nodes = (kinds) => ({ any: kinds.split(" ").map((kind) => ({ kind })) });
/** @type {(field: string, kinds: string) => object} */
const part = (field, kinds) => ({ ...nodes(kinds), has: { field, pattern: "$PART" } });
/** @type {(kinds: string, parents: string) => object} */
const child = (kinds, parents) => ({ ...nodes(kinds), inside: nodes(parents) });

const SCRIPT_PATTERNS = [
  "JSON.stringify($X)",
  "await $X",
  "new Error($$$)",
  "throw new $E($$$)",
  "$X === undefined",
  "$A ?? $B",
  "$A && $B",
  "$A + $B",
  "!$X",
  "$C ? $A : $B",
  "$X.length > 0",
  "$X.map($F)",
  "$X.push($$$)",
  "this.$M($$$)",
  "this.$A = $B",
  "typeof $X === $T",
  "$A instanceof $B",
  "return $X",
  "const $A = $B",
  "($$$) => $BODY",
  "if ($C) { return; }",
  "if ($C) { $$$ }",
  "for (const $A of $B) { $$$ }",
  "try { $$$ } catch ($E) { $$$ }",
];

const SCRIPT_FUNCTIONS =
  "function_declaration function_expression arrow_function method_definition " +
  "generator_function generator_function_declaration";

const SCRIPT_SCOPES = {
  function: [part("body", SCRIPT_FUNCTIONS)],
  loop: [
    part("body", "for_statement for_in_statement while_statement do_statement"),
    part("condition", "for_statement while_statement do_statement"),
    part("increment", "for_statement"),
  ],
  class: [nodes("class_body")],
};

const TYPESCRIPT_SCOPES = {
  ...SCRIPT_SCOPES,
  class: [nodes("class_body interface_body enum_body")],
};

/** @type {Language["patterns"]} */
const C_PATTERNS = [
  ["free($X)", "call_expression"],
  ["memcpy($A, $B, $C)", "call_expression"],
  ["assert($X)", "call_expression"],
  ["$F($A, $B)", "call_expression"],
  ["$A && $B", "binary_expression"],
  ["$A == $B", "binary_expression"],
  ["$A < $B", "binary_expression"],
  ["$A + $B", "binary_expression"],
  ["$A * $B", "binary_expression"],
  ["!$X", "unary_expression"],
  ["$X++", "update_expression"],
  ["$A += $B", "assignment_expression"],
  ["$A->$B = $C", "assignment_expression"],
  ["$C ? $A : $B", "conditional_expression"],
  ["$A[$I]", "subscript_expression"],
  "return $X;",
  "if ($C) { $$$ }",
  "while ($C) { $$$ }",
];

/** ast-grep takes `MACRO namespace { … }` for a function that has no parameters. */
const NO_FUNCTION = { has: { field: "declarator", kind: "identifier" } };

const C_LOOPS = [
  part("body", "for_statement while_statement do_statement"),
  part("condition", "for_statement while_statement do_statement"),
  part("update", "for_statement"),
];

/** @type {Language[]} */
export const LANGUAGES = [
  { name: "JavaScript", extensions: [".js"], patterns: SCRIPT_PATTERNS, scopes: SCRIPT_SCOPES },
  {
    name: "TypeScript",
    extensions: [".ts"],
    patterns: [...SCRIPT_PATTERNS, "$X as any", "$X!", "new Map<$K, $V>()"],
    scopes: TYPESCRIPT_SCOPES,
  },
  {
    name: "Tsx",
    extensions: [".tsx"],
    context: "<a … />",
    patterns: [
      "<div $$$>$$$</div>",
      "<$T $$$>$$$</$T>",
      "<$T>$$$</$T>",
      "<$T $$$ />",
      "<$T />",
      "<>$$$</>",
      ["style={$X}", "jsx_attribute"],
      ["className=$X", "jsx_attribute"],
      ["key={$X}", "jsx_attribute"],
      "$A && $B",
      "$C ? $A : $B",
      "$C ? $A : null",
      "$A || $B",
      "$X.map($F)",
      "useCallback($F, [$$$])",
      "return $X",
      "const $A = $B",
      "($$$) => $BODY",
    ],
    scopes: TYPESCRIPT_SCOPES,
  },
  {
    name: "Python",
    extensions: [".py"],
    patterns: [
      "isinstance($X, $T)",
      "len($X) == 0",
      "$X is None",
      "$X is not None",
      "raise ValueError($$$)",
      "$X.append($Y)",
      "super().__init__($$$)",
      "self.$A = $A",
      "self.$A = $B",
      "$A + 1",
      "$A * $B",
      "$A and $B",
      "not $X",
      "$A in $B",
      "$A if $C else $B",
      "$A[0]",
      "return $X",
      "lambda $A: $B",
      "[$A for $B in $C]",
      "for $A in $B: $$$",
      "while $C: $$$",
    ],
    scopes: {
      function: [part("body", "function_definition lambda")],
      loop: [
        part("body", "for_statement while_statement"),
        part("condition", "while_statement"),
        nodes("list_comprehension set_comprehension dictionary_comprehension generator_expression"),
      ],
      class: [part("body", "class_definition")],
    },
  },
  {
    name: "Rust",
    extensions: [".rs"],
    patterns: [
      "$X.unwrap()",
      "$X.clone()",
      "Box::new($X)",
      "$X.map_err($F)",
      "return Err($E)",
      "$X.len() - 1",
      "panic!($$$)",
      "$X as usize",
      "$X as $T",
      "$A == $B",
      "$A && $B",
      "$A + $B",
      "!$X",
      "$X?",
      "self.$A = $B",
      "let mut $A = $B;",
      "$X.filter(|$A| $B)",
      "if let Some($A) = $B { $$$ }",
      "match $X { $$$ }",
      "for $A in $B { $$$ }",
      "if $C { $$$ }",
    ],
    scopes: {
      function: [part("body", "function_item closure_expression")],
      loop: [
        part("body", "for_expression while_expression loop_expression"),
        part("condition", "while_expression"),
      ],
      class: [part("body", "impl_item trait_item struct_item enum_item union_item")],
    },
  },
  {
    name: "Go",
    extensions: [".go"],
    context: "func f() { _ = … }",
    patterns: [
      ["fmt.Errorf($$$)", "call_expression"],
      ["len($X)", "call_expression"],
      ["append($A, $$$)", "call_expression"],
      ["$X.Close()", "call_expression"],
      ["$X.$M($A, $B)", "call_expression"],
      ["make($T, $N)", "call_expression"],
      "$A != nil",
      "$A == $B",
      "$A && $B",
      "$A + $B",
      "!$X",
      "&$T{$$$}",
      "$X.(string)",
      "$A := $B",
      "$A, err := $B",
      "defer $X",
      "go func() { $$$ }()",
      "return $X",
      "if err != nil { $$$ }",
      "if $C { $$$ }",
      "for $K, $V := range $X { $$$ }",
      "select { $$$ }",
    ],
    scopes: {
      function: [part("body", "function_declaration method_declaration func_literal")],
      loop: [
        part("body", "for_statement"),
        part("condition", "for_clause"),
        part("update", "for_clause"),
        child("binary_expression call_expression unary_expression", "for_statement"),
      ],
      class: [nodes("field_declaration_list interface_type")],
    },
  },
  {
    name: "Java",
    extensions: [".java"],
    context: "class A { Object a = …; }",
    patterns: [
      "$X == null",
      "$X.equals($Y)",
      "$X.get($Y)",
      "new $T($$$)",
      "return $X;",
      "this.$A = $A",
      "$A && $B",
      "$A + $B",
      ["$A < $B", "binary_expression"],
      "!$X",
      "$C ? $A : $B",
      ["($T) $X", "cast_expression"],
      ["$A instanceof $T", "instanceof_expression"],
      "throw new $E($$$);",
      "() -> $BODY",
      "if ($C) { $$$ }",
      "for ($T $A : $B) { $$$ }",
      "synchronized ($X) { $$$ }",
    ],
    scopes: {
      function: [
        part("body", "method_declaration constructor_declaration lambda_expression"),
        part("body", "compact_constructor_declaration"),
      ],
      loop: [...C_LOOPS, part("body", "enhanced_for_statement")],
      class: [nodes("class_body interface_body enum_body annotation_type_body")],
    },
  },
  {
    name: "Kotlin",
    extensions: [".kt"],
    patterns: [
      "$A ?: $B",
      "$X!!",
      "$X == null",
      "$A != $B",
      "$A && $B",
      "$A + $B",
      "!$X",
      "$X as $T",
      "$X as? $T",
      "$X is $T",
      "$A to $B",
      "$X?.let { $$$ }",
      "$X.forEach { $$$ }",
      "$X.toString()",
      "$X.add($Y)",
      "listOf($$$)",
      "Log.$M($$$)",
      "throw $E",
      "return $X",
      "$A = $B",
      "if ($C) { $$$ }",
      "when ($X) { $$$ }",
    ],
    scopes: {
      function: [
        nodes("function_body lambda_literal"),
        child("statements", "secondary_constructor anonymous_initializer"),
      ],
      loop: [
        child("control_structure_body", "for_statement"),
        nodes("while_statement do_while_statement"),
      ],
      class: [nodes("class_body enum_class_body")],
    },
  },
  {
    name: "Swift",
    extensions: [".swift"],
    patterns: [
      "$A ?? $B",
      "$X!",
      "$A += $B",
      "expect($X)",
      "fatalError($$$)",
      "DispatchQueue.main.async { $$$ }",
      "$X as? $T",
      "$X as! $T",
      "try? $X",
      "$C ? $A : $B",
      "$X.append($Y)",
      "String($$$)",
      "self.$A = $B",
      "guard let $A = $B else { $$$ }",
      "if let $A = $B { $$$ }",
      "for $A in $B { $$$ }",
    ],
    scopes: {
      function: [
        nodes("function_body lambda_literal"),
        child("statements", "computed_property computed_getter computed_setter"),
        child("statements", "willset_clause didset_clause"),
      ],
      loop: [
        child("statements", "for_statement while_statement repeat_while_statement"),
        part("condition", "while_statement repeat_while_statement"),
      ],
      class: [nodes("class_body enum_class_body protocol_body")],
    },
  },
  {
    name: "Dart",
    extensions: [".dart"],
    context: "void f() { …; }",
    patterns: [
      ["$X.add($Y)", "call_expression"],
      ["$X.toString()", "call_expression"],
      ["$X.map($F)", "call_expression"],
      ["identical($A, $B)", "call_expression"],
      ["$A ?? $B", "if_null_expression"],
      ["$X == null", "equality_expression"],
      ["$A && $B", "logical_and_expression"],
      ["$A + $B", "additive_expression"],
      ["$A < $B", "relational_expression"],
      ["$C ? $A : $B", "conditional_expression"],
      ["$X as $T", "type_cast_expression"],
      ["$X is! $T", "type_test_expression"],
      ["$X!", "null_assertion_expression"],
      ["await $X", "await_expression"],
      ["throw $E", "throw_expression"],
      ["$A ??= $B", "assignment_expression"],
      ["return $X", "return_statement"],
      ["const $T($$$)", "const_object_expression"],
      ["($A) => $B", "function_expression"],
      ["$X.isEmpty", "member_expression"],
    ],
    scopes: {
      function: [nodes("function_body function_expression_body")],
      loop: [
        ...C_LOOPS,
        part("body", "for_element"),
        part("condition", "for_element"),
        part("update", "for_element"),
      ],
      class: [nodes("class_body enum_body extension_body")],
    },
  },
  {
    name: "C",
    extensions: [".c"],
    context: "void f() { return (…); }",
    patterns: [...C_PATTERNS, ["($T) $X", "cast_expression"], "goto $L;"],
    scopes: {
      function: [part("body", "function_definition")],
      loop: C_LOOPS,
      class: [nodes("field_declaration_list enumerator_list")],
    },
  },
  {
    name: "Cpp",
    extensions: [".cpp", ".cc"],
    context: "void f() { return (…); }",
    patterns: [
      ...C_PATTERNS,
      ["std::move($X)", "call_expression"],
      ["static_cast<$T>($X)", "call_expression"],
      ["reinterpret_cast<$T>($X)", "call_expression"],
      ["std::make_shared<$T>($$$)", "call_expression"],
      ["$X.push_back($Y)", "call_expression"],
      ["$X->$M()", "call_expression"],
      ["new $T($$$)", "new_expression"],
      "delete $X;",
      "auto $A = $B;",
    ],
    scopes: {
      function: [{ ...part("body", "function_definition lambda_expression"), not: NO_FUNCTION }],
      loop: [...C_LOOPS, part("body", "for_range_loop")],
      class: [nodes("field_declaration_list enumerator_list")],
    },
  },
  {
    name: "Yaml",
    extensions: [".yml", ".yaml"],
    patterns: [
      "name: $X",
      "uses: $X",
      "run: $X",
      "on: $X",
      "with: $X",
      "if: $X",
      "steps: $X",
      "version: $X",
      "runs-on: ubuntu-latest",
      "$KEY: true",
      "branches: $X",
      "$KEY: false",
    ],
    scopes: {},
  },
];
