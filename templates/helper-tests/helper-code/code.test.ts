import { describe, expect, test } from "vitest";
import { codeOnly, lineIndex, matchingBracket } from "./code.ts";

// In a sample, « and » enclose what must be blanked. All else must stay.
const GROUPS = [
  {
    ext: ".ts",
    name: "comments",
    samples: [
      "a; «// it's \"b\"»\nc;",
      "a «/* b\n * c */» d",
      "«/* a /* b */» c */",
      "«/*/ a */» b «/**/» c",
      "«#!/usr/bin/env node»\na;",
    ],
  },
  {
    ext: ".ts",
    name: "strings",
    samples: [
      "a(\"«b // c»\", '«d /* e»');",
      "\"«a\\\"b»\" + '«\\\\»' + c",
      "\"\" + '' + \"«'»\"",
      '"«a\\\nb»" + c',
      'a = "«cut\n»b = 1;',
    ],
  },
  {
    ext: ".ts",
    name: "templates",
    samples: [
      "`«a\nb»` + c",
      '`«a »${b}« c »${d + "«}»"}«!»`',
      "`${a({ b: `«c»${d «/* } */»}` })}«e»` + f",
      "`«\\${a} $b \\` {c}»` + d",
      "`${a «// }»\n}«b»`",
    ],
  },
  {
    ext: ".js",
    name: "regex literals",
    samples: [
      "a = /«[\"'/]\\/»/g; b(\"«c»\")",
      "return /«'»/.test(a) && !/«\"»/.test(b)",
      "a(/«`»/, [/«\\/*»/], () => /«a»/)",
      "a = «/* b */» /«'»/; c",
      "/«'»/.test(a)",
      "a = /«[cut\n»b;",
    ],
  },
  {
    ext: ".ts",
    name: "division",
    samples: [
      "a / b / c; a[0] / 2 / (b) / 3",
      "a++ / 2 / b! / 3 / c",
      "a «/* = */» / 2 «// b»\n / 3",
      "a.return / 2 / margin / 3",
      '"«a»" / 2 / é / 3',
    ],
  },
  {
    ext: ".tsx",
    name: "JSX",
    samples: [
      "<p a=\"«b»\">Don't {c}</p>; d(\"«e»\")",
      "<a b={c} /><d>{e}/{f}</d>",
      "return'«a»'",
    ],
  },
  {
    ext: ".dart",
    name: "strings and comments",
    samples: [
      "a = '«b »$c« »${d['«e»']}« \\$f»';",
      "r'«\\»' + r\"«$a ${b}»\" + c",
      "'''«a\n' »$b''' + \"\"\"«\"c\" »\"\"\"",
      "«/* a /* b */ c */» d «/// e»",
    ],
  },
  {
    ext: ".py",
    name: "strings and comments",
    samples: [
      "a = '«#»' «# it's»\nb = a // 2",
      '"""«a\n"b" # c\n»""" + d',
      "r'«\\'»' + b\"«{a}»\" + c",
      'a if"«{b}»" else c',
    ],
  },
  {
    ext: ".py",
    name: "f-strings",
    samples: [
      "f\"«a »{b}« {{c}} »{d['«e»']!r}\"",
      "f\"{a:«#x»}« »{b:«'>»{width}}\" + c",
      'f"{a[1:2]}{ {b: c}[b] }«d»"',
      "rf'«\\»{a}' + F\"\"\"«b\n»{c}\"\"\" + t\"{d}\"",
      'f"{a("«b»")}«c»"',
    ],
  },
  {
    ext: ".rs",
    name: "lifetimes and characters",
    samples: [
      "fn a<'a, 'b>(c: &'a str) -> &'static str { \"«d»\" }",
      "'outer: loop { break 'outer; }",
      "['«a»', '«\"»', '«\\'»', '«\\\\»', '«\\u{1F600}»', '«😀»', b'«{»']",
    ],
  },
  {
    ext: ".rs",
    name: "strings and comments",
    samples: [
      '"«a\n\\"b»" + c',
      'r"«\\»" + r#"«a "b" »"# + br##"«"#»"## + r#type',
      "«/* a /* b /* c */ */ d */» e «//! f»",
      "«/* a /* b */ c»",
      "#![allow(a)]",
    ],
  },
  {
    ext: ".go",
    name: "strings and comments",
    samples: [
      'a := `«b\\\n${c} "»` + "«\\"»" «// d»',
      "'«\"»' «/* /* */» a",
    ],
  },
  {
    ext: ".java",
    name: "strings and comments",
    samples: [
      "a = \"\"\"«\n \"b\" \\\"\"\" \n»\"\"\"; c('«\\'»', \"«$d»\"); «// e»",
    ],
  },
  {
    ext: ".kt",
    name: "strings and comments",
    samples: [
      "\"«a »$b« »${c(\"«d»\")}« \\$e»\" + '«$»'",
      '"""«\\»$a«\n"b"»""" + c',
      "fun `doesn't fail`() = a «/* /* */ */» + b",
    ],
  },
  {
    ext: ".swift",
    name: "strings and comments",
    samples: [
      '"«a »\\(b("«)»"))« \\\\(c) \\"»" + d',
      '#"«a "b" \\(c) »\\#(d)«\\»"# + e',
      '"""«\n"a" »\\(b)«\n»""" «/* /* */ */» c',
      '#"«"»"# + a',
    ],
  },
  {
    ext: ".c",
    name: "strings and comments",
    samples: [
      "a('«\"»', L'«b»', \"«\\\"»\"); «/* /* */» c",
      "«// a \\\nb»\nc;",
    ],
  },
  {
    ext: ".cpp",
    name: "raw strings and digit separators",
    samples: [
      'R"x(«a )" \\\n»)x" + b',
      "1'000'000 + 0xFF'FF + u8'«a»'",
    ],
  },
  {
    ext: ".sh",
    name: "comments",
    samples: [
      "«#!/bin/sh»\na «# it's»\nb;«# c»",
      "echo $# ${#a} ${a#b} c#d \\# e\\ #f",
    ],
  },
  {
    ext: ".sh",
    name: "strings",
    samples: [
      "echo '«a\\»' $'«b\\'c»' \\' \\\" \"«d\n\\\"»\"",
      'echo "$a« b »${c}« »$(d "«e»" | (f))« »`g`« \\$h»"',
      'echo "$a" "${b}«/c»" "$1«0»" "«$ »"',
    ],
  },
  {
    ext: ".bash",
    name: "heredocs",
    samples: [
      "cat <<EOF | a '«b»' «# c»\n«it's »$d« »$(e)«\n EOF\n»EOF\nf",
      "cat <<'EOF'\n«$(a) \\\n»EOF\nb",
      'cat <<-"A" <<\\B\n«\t$a\n»\tA\n«$b\n»B\nc',
      "cat <<EOF\nEOF\na",
      'a "$(cat <<EOF\n«b) "\n»EOF\n)" c',
      "cat <<EOF\n«cut»",
    ],
  },
  {
    ext: ".sh",
    name: "what only looks like a heredoc",
    samples: [
      "a <<< b\nc",
      "a=$((1 << b))\n((c <<= 2))\nd",
    ],
  },
  {
    ext: ".yml",
    name: "comments and quotes",
    samples: [
      "a: b#c «# d»\n«# e»",
      "\"«a»\": '«it''s # b»'\nc: \"«d\\\"\n  e»\"",
      "- '«a»'\n- - \"«b»\"\n- &c !d '«e»'",
      "a: ['«b»', \"«c»\", { \"«d»\":\"«e»\" }]",
    ],
  },
  {
    ext: ".yaml",
    name: "apostrophes in plain scalars",
    samples: [
      "a: it's «# b»\nc: d'",
      "a: the '90s, 'tis - 'so\nb: 5\" «# c»",
    ],
  },
  {
    ext: ".yaml",
    name: "block scalars",
    samples: [
      "a: |\n«  b: 'c\n\n    # d\n»e: f",
      "a: >- «# b»\n«  c\n»d: e",
      "- a: |\n«    b\n»  c: d\n- |\n«  e\n»- f",
      "a: |\nb: c",
      "a: |1\n«   b\n c\n»d: e",
      "a: b |\n  c > d",
      "--- |\n«a»",
    ],
  },
];

const unmarked = (sample: string) => sample.replace(/[«»]/g, "");
const blanked = (sample: string) => sample.replace(/«([^»]*)»/g, (_, part: string) => part.replace(/[^\r\n]/g, " "));

describe("codeOnly", () => {
  test.each(GROUPS)("$ext: $name", ({ ext, samples }) => {
    for (const sample of samples) {
      for (const variant of [sample, sample.replaceAll("\n", "\r\n"), `\uFEFF${sample}`]) {
        expect(codeOnly(unmarked(variant), ext)).toBe(blanked(variant));
      }
    }
  });

  test("gives one space for each UTF-16 unit", () => {
    expect(codeOnly('a("é😀", 😀) // 😀\r\nb', ".ts")).toBe('a("   ", 😀)      \r\nb');
  });

  test("leaves an unknown extension alone", () => {
    for (const ext of [".md", "", "ts", "constructor"]) expect(codeOnly('"a" // b', ext)).toBe('"a" // b');
  });

  test("keeps every offset and line of a text that is cut off anywhere", () => {
    const lengths = (text: string) => text.split("\n").map((line) => line.length).join();
    const cuts = GROUPS.flatMap(({ ext, samples }) =>
      samples.map(unmarked).flatMap((text) => text.split("").map((_, end) => ({ ext, text: text.slice(0, end) }))),
    );
    expect(cuts.filter(({ ext, text }) => lengths(codeOnly(text, ext)) !== lengths(text))).toEqual([]);
  });

  test.each([
    { ext: ".ts", open: "`${", close: "}`" },
    { ext: ".py", open: 'f"{', close: '}"' },
    { ext: ".swift", open: '"\\(', close: ')"' },
    { ext: ".sh", open: '"$(', close: ')"' },
  ])("$ext: follows 3,000 nested interpolations", ({ ext, open, close }) => {
    const nested = (core: string) => open.repeat(3000) + core + close.repeat(3000);
    expect(codeOnly(`${nested('a + "b"')} "c"`, ext)).toBe(`${nested('a + " "')} " "`);
  });
});

describe("matchingBracket", () => {
  test.each([
    { code: "a(b(c), (d))()", open: 1, close: 11 },
    { code: "a(b(c), (d))()", open: 3, close: 5 },
    { code: "[[], [[]]]", open: 0, close: 9 },
    { code: "{}{\r\n😀(}", open: 2, close: 8 },
  ])("pairs $open and $close in $code", ({ code, open, close }) => {
    expect([matchingBracket(code, open), matchingBracket(code, close)]).toEqual([close, open]);
  });

  test("gives -1 without a bracket or without its partner", () => {
    expect([-1, 0, 1, 4, 0.5].map((offset) => matchingBracket("a(()", offset))).toEqual([-1, -1, -1, -1, -1]);
    expect([matchingBracket("())", 2), matchingBracket(")", 0)]).toEqual([-1, -1]);
  });

  test("follows 20,000 levels", () => {
    expect(matchingBracket("(".repeat(20_000) + ")".repeat(20_000), 0)).toBe(39_999);
  });
});

describe("lineIndex", () => {
  test("counts from 1, with a line end on the line that it ends", () => {
    expect([0, 1, 2, 3, 4, 5, 6].map(lineIndex("a\r\n\nb\n"))).toEqual([1, 1, 1, 2, 3, 3, 4]);
  });

  test("gives the nearest line for an offset outside the text", () => {
    expect([-1, 99].map(lineIndex("a\nb"))).toEqual([1, 2]);
    expect(lineIndex("")(0)).toBe(1);
  });
});
