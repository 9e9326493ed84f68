//! `wa try --why`.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::*;

const DETECTOR: &str = r#"import { onWrite } from "@wellactually/sdk/v4";
const isComment = (text: string) => /^\s*\/\//.test(text);
onWrite({
  globs: ["*.ts"],
  *detect({ text, written }) {
    if (text.startsWith("// generated")) return;
    for (const { line, text } of written.filter((one) => one.text.length < 40)) {
      if (isComment(text) || !text.includes("bad")) continue;
      yield { line };
    }
  },
});
"#;

fn with_detector(detector: &str) -> Sandbox {
    let sandbox = Sandbox::with(&["first"]);
    sandbox.write("first/detector.ts", detector);
    sandbox
}

fn why(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    let arguments = [&["try", "--why", "--json"], arguments].concat();
    sandbox.wa(&arguments).json()["events"][0]["results"][0]["why"].clone()
}

/// The last condition, with its result.
fn deciding(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let why = why(sandbox, arguments);
    assert_eq!(why["reason"], "conditions", "{why}");
    let last = why["conditions"].as_array().unwrap().last().unwrap();
    let part = |key: &str| last[key].as_str().unwrap();
    format!("{} {}", part("code"), part("result"))
}

#[test]
fn each_line_gets_the_condition_that_let_it_go() {
    let sandbox = with_detector(DETECTOR);
    let text = format!("// bad\ngood\nbad\n{}\n", "bad ".repeat(20));
    for text in [text.clone(), text.replace('\n', "\r\n")] {
        sandbox.write("a.ts", text);
        for (place, condition) in [
            ("a.ts:1", "isComment(text) was true"),
            ("a.ts:2", "text.includes(\"bad\") was false"),
            ("a.ts:4", "one.text.length < 40 was false"),
        ] {
            assert_eq!(deciding(&sandbox, &[place]), condition);
        }
        assert_eq!(why(&sandbox, &["a.ts:3"])["reason"], "fired");
    }
    sandbox.write("a.ts", "// bad\ngood\n");
    assert_snapshot!(sandbox.wa(&["try", "a.ts:2", "--why"]));
    assert_eq!(why(&sandbox, &["a.ts"])["line"], json!(null));

    sandbox.write("a.ts", "// generated\nbad\n");
    let condition = deciding(&sandbox, &["a.ts:2"]);
    assert_eq!(condition, "text.startsWith(\"// generated\") was true");
}

#[test]
fn a_scan_of_the_whole_text_is_followed_for_the_named_line_alone() {
    let sandbox = with_detector(
        r#"import { onRead } from "@wellactually/sdk/v4";
onRead({ *detect({ text }) {
  for (const [, name] of text.matchAll(/use\((\w+)\)/g)) {
    if (name === "old") continue;
    if (name.length > 5) yield { match: name };
  }
} });"#,
    );
    sandbox.write("a.ts", "use(a)\nuse(old)\nuse(b)\n");
    let condition = |place| deciding(&sandbox, &[place, "--read"]);
    assert_eq!(condition("a.ts:2"), "name === \"old\" was true");
    assert_eq!(condition("a.ts:1"), "name.length > 5 was false");
    sandbox.write("a.ts", "use (a)\nother\n");
    assert!(condition("a.ts:1").ends_with("gave nothing to go through"));
    sandbox.write("a.ts", "use (a)\nuse(b)\n");
    assert!(condition("a.ts:1").ends_with("/g) matched only on other lines"));
}

#[test]
fn a_switch_and_a_named_predicate_are_conditions_too() {
    let sandbox = with_detector(
        r#"import { onWrite } from "@wellactually/sdk/v4";
function isCall({ text }: { text: string }) { return text.endsWith("()"); }
onWrite({ *detect({ written }) {
  for (const { line, text } of written.filter(isCall)) {
    switch (text) {
      case "allowed()": continue;
      case "bad()": yield { line };
    }
  }
} });"#,
    );
    sandbox.write("a.ts", "plain\nallowed()\nother()\nbad()\n");
    for (place, condition) in [
        ("a.ts:2", "case \"allowed()\" was reached"),
        ("a.ts:3", "text fitted no case"),
    ] {
        assert_eq!(deciding(&sandbox, &[place]), condition);
    }
    let first = &why(&sandbox, &["a.ts:1"])["conditions"][0];
    assert_eq!(first["code"], "text.endsWith(\"()\")");
    assert_eq!(first["result"], "was false");
}

#[test]
fn looking_up_other_lines_among_the_written_ones_is_not_the_cause() {
    let sandbox = with_detector(
        r#"import { onWrite } from "@wellactually/sdk/v4";
onWrite({ *detect({ text, written }) {
  const lines = text.split("\n");
  for (let index = 0; index < lines.length; index++) {
    if (lines[index] !== "bad" || lines[index - 1] === "allow") continue;
    if (written.some((one) => one.line === index + 1)) yield { line: index + 1 };
  }
} });"#,
    );
    sandbox.write("a.ts", "bad\nallow\nbad\ngood\n");
    let condition = deciding(&sandbox, &["a.ts:3"]);
    assert_eq!(condition, "lines[index - 1] === \"allow\" was true");
}

#[test]
fn a_line_that_the_detector_did_not_judge_says_why_not() {
    let sandbox = with_detector(DETECTOR);
    sandbox.write("old.txt", "bad\n");
    sandbox.write("a.ts", "bad\ngood\n");
    sandbox.write("many.ts", "bad\n".repeat(30));
    for (arguments, reason, words) in [
        (&["old.txt:1"][..], "not-selected", "none of the globs"),
        (
            &["a.ts:1", "--before", "old.txt"],
            "not-written",
            "would fire",
        ),
        (&["many.ts:25"], "other-lines", "limit on findings"),
    ] {
        let why = why(&sandbox, arguments);
        assert_eq!(why["reason"], reason);
        assert!(why["message"].as_str().unwrap().contains(words), "{why}");
    }
}

#[test]
fn a_syntax_helper_that_cannot_explain_asks_for_an_update() {
    let sandbox = with_detector(
        r#"import { onWrite } from "@wellactually/sdk/v4";
import { pattern } from "./syntax.ts";
onWrite({ detect: (event) => pattern("a()").find(event) });"#,
    );
    let unedited = "// wa-helper: syntax.ts 0.1.0 6bddef8b04ea1e23
export const pattern = (_: string) => ({ find: (_: unknown) => [] });
";
    sandbox.write("first/syntax.ts", unedited);
    sandbox.write("a.ts", "a(1);\n");
    let ran = sandbox.wa(&["try", "a.ts:1", "--why"]);
    ran.says("`wa add syntax`");
}

#[test]
fn a_pattern_names_its_nearest_miss() {
    let sandbox = Sandbox::new();
    sandbox
        .wa(&["new", "add", "--command", "git add -A"])
        .exits(0);
    let condition = deciding(&sandbox, &["-p", "add", "--command", "cd a && git add b"]);
    assert!(
        condition.ends_with(") `git add b` lacks `-A`"),
        "{condition}"
    );

    let new = ["new", "call", "--pattern", "run($X, 1)", "--lang", "ts"];
    sandbox.wa(&new).exits(0);
    sandbox.write("a.ts", "start();\nrun(a, 27);\n");
    let condition = deciding(&sandbox, &["-p", "call", "a.ts:2"]);
    assert!(
        condition.starts_with("unwanted.find(event) "),
        "{condition}"
    );
    assert!(condition.contains("27"), "{condition}");
}
