import { describe, expect, test } from "vitest";
import { commands } from "./shell.ts";

const GROUPS: { name: string; cases: { line: string; words: string[][] }[] }[] = [
  {
    name: "separators",
    cases: [
      {
        line: "a 1 && b || c; d | e |& f & g\nh",
        words: [["a", "1"], ["b"], ["c"], ["d"], ["e"], ["f"], ["g"], ["h"]],
      },
      { line: "a&&b;c", words: [["a"], ["b"], ["c"]] },
      { line: "(a; (b)) && { c; }", words: [["a"], ["b"], ["c"]] },
      { line: " ;\n\t", words: [] },
    ],
  },
  {
    name: "quotes and escapes",
    cases: [
      { line: "a 'b; c' \"d && e\" f\\ g\\;h", words: [["a", "b; c", "d && e", "f g;h"]] },
      { line: "g\"i\"'t' '' \"\"", words: [["git", "", ""]] },
      { line: "a \"\\\"\\\\\\$\\n\" '\\'", words: [["a", '"\\$\\n', "\\"]] },
      { line: "a $'b\\'\\n\\x41\\101\\u00e9\\q' $\"c\"", words: [["a", "b'\nAAé\\q", "c"]] },
      { line: 'a \\\n  b c\\\nd "e\\\nf"', words: [["a", "b", "cd", "ef"]] },
      { line: 'é 😀 "😀" \\😀', words: [["é", "😀", "😀", "😀"]] },
    ],
  },
  {
    name: "comments",
    cases: [
      { line: "a # b; c\nd", words: [["a"], ["d"]] },
      { line: "a b#c $# '#' ${#d}", words: [["a", "b#c", "$#", "#", "${#d}"]] },
      { line: "# it's\na;#b", words: [["a"]] },
    ],
  },
  {
    name: "substitutions",
    cases: [
      { line: "a $(b $(c)) d", words: [["c"], ["b", "$(c)"], ["a", "$(b $(c))", "d"]] },
      { line: 'a "b $(c ")") `d e`"', words: [["c", ")"], ["d", "e"], ["a", 'b $(c ")") `d e`']] },
      { line: "a <(b) >(c)", words: [["b"], ["c"], ["a", "<(b)", ">(c)"]] },
      { line: "a '$(b)' \"\\$(c)\" \\`d\\`", words: [["a", "$(b)", "$(c)", "`d`"]] },
      { line: "a ${b:-$(c); d}", words: [["c"], ["a", "${b:-$(c); d}"]] },
      { line: "a $((1 << (2 + $(b))))\nc", words: [["b"], ["a", "$((1 << (2 + $(b))))"], ["c"]] },
      { line: "a $( (b) ) `c # d` e", words: [["b"], ["c"], ["a", "$( (b) )", "`c # d`", "e"]] },
    ],
  },
  {
    name: "assignments",
    cases: [
      { line: 'A=1 B+="c d" e F=2', words: [["e", "F=2"]] },
      { line: "A=1; B=$(c)", words: [["c"]] },
      { line: "A=(b c\n$(d)); e", words: [["d"], ["e"]] },
      { line: '"A=1" b', words: [["A=1", "b"]] },
    ],
  },
  {
    name: "redirections",
    cases: [
      { line: "a >b 2>&1 c <d 2>>e &>f g >|h", words: [["a", "c", "g"]] },
      { line: ">a b 2 >c", words: [["b", "2"]] },
      { line: 'a <<< "b; c"\nd', words: [["a"], ["d"]] },
      { line: "a > $(b) < <(c)", words: [["b"], ["c"], ["a"]] },
    ],
  },
  {
    name: "heredocs",
    cases: [
      { line: "a <<EOF | b\nc; it's\n EOF\nEOF2\nEOF\nd", words: [["a"], ["b"], ["d"]] },
      { line: "a <<EOF\n'$(b)' \\$(c) `d`\nEOF", words: [["a"], ["b"], ["d"]] },
      { line: "a <<'A' <<\\B <<-C\n$(b)\nA\n$(c)\nB\n\td\n\tC\ne", words: [["a"], ["e"]] },
      { line: "A=\"$(cat <<'EOF'\nb) \"c\nEOF\n)\"; d", words: [["cat"], ["d"]] },
      { line: "a <<EOF\nb", words: [["a"]] },
    ],
  },
  {
    name: "wrappers",
    cases: [
      { line: "sudo -Eu ci --group staff A=1 a -u b", words: [["a", "-u", "b"]] },
      { line: "/usr/bin/env -i -u A B=1 a", words: [["a"]] },
      { line: "time nohup nice -n 5 timeout -s KILL 10 command exec a", words: [["a"]] },
      { line: "a | xargs -0 -I {} b {}", words: [["a"], ["b", "{}"]] },
      { line: "sudo -- eval a b", words: [["a", "b"]] },
    ],
  },
  {
    name: "a wrapper that runs nothing",
    cases: [
      { line: "env; env A=1; sudo -v", words: [["env"], ["env", "A=1"], ["sudo", "-v"]] },
      { line: "command -v a; sudo -l b", words: [["command", "-v", "a"], ["sudo", "-l", "b"]] },
      { line: "echo sudo a; constructor b", words: [["echo", "sudo", "a"], ["constructor", "b"]] },
    ],
  },
  {
    name: "scripts",
    cases: [
      { line: "sh -c 'a 1; b' name c", words: [["a", "1"], ["b"]] },
      { line: 'sudo /bin/bash --norc -euo pipefail -lc "a \\"b c\\""', words: [["a", "b c"]] },
      { line: "sh -c \"sh -c 'a | b'\"", words: [["a"], ["b"]] },
      { line: 'sh -c "a $(b)"', words: [["b"], ["a", "$(b)"]] },
      { line: 'sh -c "a \\$(b)"', words: [["b"], ["a", "$(b)"]] },
      { line: "eval 'a; b'; env -S 'c d'", words: [["a"], ["b"], ["c", "d"]] },
      { line: "bash a.sh -c b; sh -c", words: [["bash", "a.sh", "-c", "b"], ["sh", "-c"]] },
    ],
  },
  {
    name: "compound commands",
    cases: [
      { line: "if ! a; then b; elif c; then d; else e; fi", words: [["a"], ["b"], ["c"], ["d"], ["e"]] },
      { line: "for a in b $(c); do d done; done", words: [["c"], ["d", "done"]] },
      { line: "for ((a = 0; a < 2; a++)); do b; done", words: [["b"]] },
      { line: "while a; do b; done < c", words: [["a"], ["b"]] },
      { line: "case $a in b|c) d;; (e) f;& *) g;; esac; h", words: [["d"], ["f"], ["g"], ["h"]] },
      { line: "A=$(case a in b) c;; esac); d", words: [["c"], ["d"]] },
      { line: "[[ a && (b < $(c)) ]] && d", words: [["c"], ["d"]] },
      { line: "a() { b; }; function c { d; }", words: [["b"], ["d"]] },
      { line: '"if" a', words: [["if", "a"]] },
    ],
  },
  {
    name: "cut-off text",
    cases: [
      { line: "a 'b; c", words: [["a", "b; c"]] },
      { line: 'a "b $(c', words: [["c"], ["a", "b $(c"]] },
      { line: "a b\\", words: [["a", "b"]] },
      { line: "a &&", words: [["a"]] },
    ],
  },
];

const wordsOf = (line: string) => commands(line).map(({ words }) => words);
const textsOf = (line: string) => commands(line).map(({ text }) => text);

describe("words", () => {
  test.each(GROUPS)("$name", ({ cases }) => {
    for (const { line, words } of cases) {
      for (const variant of [line, line.replaceAll("\n", "\r\n"), `\uFEFF${line}`]) {
        expect({ variant, words: wordsOf(variant) }).toEqual({ variant, words });
      }
    }
  });
});

describe("text", () => {
  test.each([
    { line: "  a  'b'   c  && d\r\n", texts: ["a  'b'   c", "d"] },
    { line: "A=1 sudo a >b c 2>&1 # d", texts: ["a >b c"] },
    { line: "sh -c 'a \"b\"; c'", texts: ['a "b"', "c"] },
    { line: 'sh -c "a \\"b\\"; sh -c \\"c \\$d\\""', texts: ['a \\"b\\"', "c \\$d"] },
    { line: "sh -c $'a\\nb c'", texts: ["a", "b c"] },
    { line: "sh -c $'a; \\x62'", texts: ["a", "$'a; \\x62'"] },
    { line: "a <<EOF\nb $(c 'd')\nEOF", texts: ["a", "c 'd'"] },
    { line: 'a -m "b\r\nc"', texts: ['a -m "b'] },
  ])("is verbatim in $line", ({ line, texts }) => {
    expect(textsOf(line)).toEqual(texts);
  });

  test("is cut to 300 units, and never inside an emoji", () => {
    expect(commands(`a ${"b".repeat(400)}`)).toEqual([{ words: ["a", "b".repeat(400)], text: `a ${"b".repeat(298)}` }]);
    expect(textsOf(`ab ${"😀".repeat(200)}`)).toEqual([`ab ${"😀".repeat(148)}`]);
  });

  test("is a valid match wherever a line is cut off", () => {
    const lines = GROUPS.flatMap(({ cases }) => cases.map(({ line }) => line));
    const cuts = lines.flatMap((line) => line.split("").map((_, end) => line.slice(0, end)));
    const isMatch = (text: string, line: string) => text !== "" && !text.includes("\n") && line.includes(text);
    expect(cuts.filter((line) => !textsOf(line).every((text) => isMatch(text, line)))).toEqual([]);
  });
});

describe("deep nesting", () => {
  test("leaves a script unopened rather than read a long text a third time", () => {
    const long = "b".repeat(40_000);
    expect(wordsOf(`sh -c "a; sh -c '${long}'"`)).toEqual([["a"], ["sh", "-c", long]]);
  });

  test.each([
    { open: "(  ", close: ")" },
    { open: "a $(", close: ")" },
    { open: "a <(", close: ")" },
    { open: "sudo ", close: "" },
    { open: "eval ", close: "" },
  ])("finds the command inside 3,000 of $open", ({ open, close }) => {
    expect(wordsOf(`${open.repeat(3000)}b c${close.repeat(3000)}`)).toContainEqual(["b", "c"]);
  });

  test.each([{ open: '"$(' }, { open: '"${a:-' }, { open: 'sh -c "$(' }, { open: "$(a <<EOF\n" }])(
    "survives 3,000 of $open",
    ({ open }) => {
      expect(wordsOf(`b; ${open.repeat(3000)}`)[0]).toEqual(["b"]);
    },
  );
});
