//! What `wa mutate` prints, and workspace packages in it and in coverage.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::*;

const WEAKLY_TESTED: &str = r#"import { onWrite } from "@wellactually/sdk/v4";
const WORDS = [
  "bad",
  "worse",
  "wrost",
];
const CALL = new RegExp(`\\b(?:${WORDS.join("|")})\\s*(?:\\(\\))?$`, "i");
function explain(text: string) {
  if (text.length > 80 || text.includes("\t")) return "long";
  return "short";
}
onWrite({
  globs: ["*.ts", "*.js", "!*.d.ts"],
  *detect(event) {
    for (const { line, text } of event.written) {
      if (/^\s*(?:#|\/\/)/.test(text)) continue;
      if (text.startsWith("why")) yield { match: explain(text) };
      if (CALL.test(text) && !text.includes("allowed")) yield { line };
    }
  },
});
"#;

#[test]
fn survivors_are_grouped_ranked_and_folded() {
    let sandbox = Sandbox::with(&["first"]);
    sandbox.write("first/detector.ts", WEAKLY_TESTED);
    let folded = sandbox.wa(&["mutate"]).exits(0).never_says("✓");
    assert_snapshot!(folded);

    let report = sandbox.wa(&["mutate", "--json"]).json();
    let survived = report["principles"][0]["survived"].as_array().unwrap();
    let all = sandbox.wa(&["mutate", "--all"]).out;
    let hints = all.lines().filter(|line| line.starts_with("    "));
    assert_eq!(hints.count(), survived.len());
    for fold in [
        "never-ran",
        "white-space",
        "inside-another",
        "pattern-detail",
    ] {
        assert!(survived.iter().any(|survivor| survivor["folded"] == fold));
    }

    let as_on_windows = format!("\u{feff}{}", WEAKLY_TESTED.replace('\n', "\r\n"));
    sandbox.write("first/detector.ts", as_on_windows);
    assert_eq!(sandbox.wa(&["mutate"]).out, folded.out);
}

#[test]
fn shared_globs_get_one_hint_and_guards_get_none() {
    let sandbox = Sandbox::with(&["first"]);
    let handler = r#"onWrite({ globs: ["*.ts", "*.js", "!*.d.ts"], *detect({ text, lines }) {
  if (!text.includes("bad") || lines.length === 0) return;
  const word = /\w+/.exec(text)?.[0];
  if (word && /^bad/.test(word)) yield { line: 1, match: "bad" };
} });
"#;
    let import = "import { onWrite } from '@wellactually/sdk/v4';\n";
    sandbox.write("first/detector.ts", [import, handler, handler].concat());
    let tests = r#"test("fires", () => expect(detect(write("a.ts", "bad"))[0].line).toBe(1));
test("quiet", () => expect(detect(write("a.ts", "not bad"))).toEqual([]));"#;
    sandbox.write("first/detector.test.ts", [IMPORTS, tests].concat());
    let ran = sandbox.wa(&["mutate"]).exits(0).says("in guards");
    assert_eq!(ran.out.matches("`!*.d.ts`").count(), 1, "{}", ran.out);
    ran.never_says("`lines.length === 0`")
        .never_says("`word` being false");
}

#[test]
fn fifteen_weakly_tested_principles_fit_in_300_lines() {
    let sandbox = Sandbox::new();
    for number in 0..15 {
        let folder = format!("principle-{number}");
        sandbox.principle(&folder);
        sandbox.write(&format!("{folder}/detector.ts"), WEAKLY_TESTED);
    }
    let ran = sandbox.wa(&["mutate"]).exits(0).says("15 with survivors");
    assert!(ran.out.lines().count() <= 300, "{}", ran.out);
}

const KIT: &str = r#"export const CODE = ["*.ts"];
export function isBad(text: string): boolean {
  if (text === "awful") return true;
  return ["bad", "worse", "wrost"].includes(text);
}
"#;

/// Two principles that use one package. Each tests another of its words.
fn workspace() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("package.json", r#"{ "workspaces": ["packages/*"] }"#);
    let manifest = r#"{ "name": "@my/kit", "version": "1.0.0", "main": "index.ts" }"#;
    sandbox.write("packages/kit/package.json", manifest);
    sandbox.write("packages/kit/index.ts", KIT);
    for (folder, word) in [("first", "bad"), ("second", "worse")] {
        sandbox.principle(folder);
        sandbox.write(
            &format!("{folder}/package.json"),
            r#"{ "dependencies": { "@my/kit": "1.0.0" } }"#,
        );
        sandbox.write(
            &format!("{folder}/detector.ts"),
            r#"import { onWrite } from "@wellactually/sdk/v4";
import { CODE, isBad } from "@my/kit";
onWrite({ globs: CODE, *detect({ text }) { if (isBad(text)) yield {}; } });
"#,
        );
        let mut tests = TESTS.replace(r#""bad""#, &format!("{word:?}"));
        if folder == "first" {
            tests += r#"test("other", () => expect(detect(write("a.md", "bad"))).toEqual([]));"#;
        }
        sandbox.write(
            &format!("{folder}/detector.test.ts"),
            format!("{IMPORTS}{tests}"),
        );
    }
    sandbox
}

#[test]
fn a_package_is_mutated_across_the_principles_that_use_it() {
    let sandbox = workspace();
    assert_snapshot!(sandbox.wa(&["mutate"]));
    let whole = sandbox.wa(&["mutate", "--json"]).exits(0).json();
    assert_eq!(each(&whole["principles"], "id"), json!(["first", "second"]));
    let package = &whole["packages"][0];
    assert_eq!(package["usedBy"], json!(["first", "second"]));
    assert_eq!(package["survived"][0]["file"], "index.ts");

    let named = sandbox.wa(&["mutate", "packages/kit", "--json"]).json();
    assert_eq!(named["packages"], whole["packages"]);
    let both = sandbox.wa(&["mutate", "first", "second", "--json"]).json();
    assert_eq!(both["packages"], whole["packages"]);
    sandbox
        .wa(&["mutate", "packages/kit", "--min-score", "100"])
        .exits(1);
    sandbox
        .wa(&["mutate", "first", "--min-score", "100"])
        .exits(0)
        .says("other principles use packages/kit too");
}

#[test]
fn a_package_is_covered_across_the_principles_that_use_it() {
    let sandbox = workspace();
    sandbox
        .wa(&["test", "--lcov", "lcov.info"])
        .exits(0)
        .says("packages/kit/index.ts:3");
    let lcov = sandbox.read("lcov.info");
    assert_eq!(lcov.matches("SF:packages/kit/index.ts\n").count(), 1);
    let report = sandbox.wa(&["test", "--coverage", "--json"]).json();
    let file = &report["packages"][0]["coverage"][0];
    assert_eq!(file["uncoveredLines"], json!([3]));
}

#[test]
fn a_packages_own_tests_count() {
    let sandbox = workspace();
    sandbox.write(
        "packages/kit/index.test.ts",
        r#"import { expect, test } from "vitest";
import { isBad } from "./index.ts";
test("words", () => expect(["awful", "wrost"].every(isBad)).toBe(true));"#,
    );
    sandbox
        .wa(&["mutate", "packages/kit", "--min-score", "100"])
        .exits(0)
        .says("✓ @my/kit");
    let report = sandbox.wa(&["test", "--coverage", "--json"]).json();
    let file = &report["packages"][0]["coverage"][0];
    assert_eq!(file["uncoveredLines"], json!([]));
}

#[test]
fn a_downloaded_package_and_an_unedited_helper_are_left_alone() {
    let sandbox = workspace();
    sandbox.wa(&["add", "predicate", "packages/kit"]).exits(0);
    sandbox.write(
        "packages/kit/index.ts",
        format!("{KIT}export * from './predicate.ts';"),
    );
    let report = sandbox
        .wa(&["test", "--coverage", "--json"])
        .exits(0)
        .json();
    assert_eq!(
        each(&report["packages"][0]["coverage"], "file"),
        json!(["index.ts"])
    );

    for (path, bytes) in sandbox.tree("packages/kit") {
        sandbox.write(&format!("node_modules/@my/kit/{path}"), bytes);
    }
    let report = sandbox.wa(&["mutate", "--json"]).exits(0).json();
    assert_eq!(report["packages"], json!(null));
}
