// The patterns that the syntax helper and ast-grep are both given.

export const LANGUAGES = [
  {
    name: "TypeScript",
    tree: "scripts",
    ext: ".ts",
    patterns: [
      "JSON.stringify($X)",
      "await $X",
      "new Error($$$)",
      "throw new $E($$$)",
      "$X === undefined",
      "$A ?? $B",
      "$X.length > 0",
      "$X.map($F)",
      "this.$M($$$)",
      "typeof $X === 'string'",
      "if ($C) { return; }",
    ],
  },
  {
    name: "Python",
    tree: "python",
    ext: ".py",
    patterns: [
      "isinstance($X, $T)",
      "len($X) == 0",
      "$X is None",
      "raise ValueError($$$)",
      "$X.append($Y)",
      "super().__init__($$$)",
      "self.$A = $A",
      "$A + 1",
    ],
  },
  {
    name: "Rust",
    tree: "rust",
    ext: ".rs",
    patterns: [
      "$X.unwrap()",
      "$X.clone()",
      "Box::new($X)",
      "$X.map_err($F)",
      "return Err($E)",
      "$X.len() - 1",
      "panic!($$$)",
      "$X as usize",
    ],
  },
  {
    name: "Java",
    tree: "java",
    ext: ".java",
    patterns: ["$X == null", "$X.equals($Y)", "new $T($$$)", "return $X;", "this.$A = $A"],
  },
];
