//! What `wa test` and `wa mutate` choose and print.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::*;

#[test]
fn a_failure_explains_itself() {
    let sandbox = Sandbox::with(&["first", "second"]);
    let tests = r#"test("another line", () => {
  expect(detect(write("a.ts", "good\nso bad"))).toEqual([{ line: 1, match: "bad" }]);
});
test("no handler", () => expect(detect(prompt("bad"))).toHaveLength(1));
test("no glob", () => expect(detect(write("a.py", "bad"))).toHaveLength(1));
test("excluded", () => expect(detect(write("a.d.ts", "bad"))).toHaveLength(1));
test("quiet", () => expect(detect(write("a.ts", "BAD"))).toHaveLength(1));
"#;
    sandbox.write("second/more.test.ts", [IMPORTS, tests].concat());
    assert_snapshot!(sandbox.wa(&["test"]));
}

#[test]
fn a_throw_a_bad_finding_and_a_warning_show_their_places() {
    let sandbox = Sandbox::with(&["finding", "throws", "warns"]);
    sandbox.replace("finding/detector.ts", "{ line, match", "{ line: 99, match");
    sandbox.replace(
        "throws/detector.ts",
        r#"yield { line, match: "bad" }"#,
        "throw new Error('no luck')",
    );
    sandbox.replace(
        "warns/detector.test.ts",
        "toHaveLength(1)",
        "toEqual([expect.anything()])",
    );
    assert_snapshot!(sandbox.wa(&["test"]));
}

#[test]
fn json_has_every_call() {
    let sandbox = Sandbox::with(&["all/first"]);
    let mut report = sandbox
        .wa(&["test", "--json", "-t", "fires"])
        .exits(0)
        .json();
    let ms = report["principles"][0]["tests"][0]["calls"][0]["ms"].take();
    assert!(ms.as_f64().unwrap() > 0.0);
    let call = json!({
        "event": "write",
        "path": "a.ts",
        "verdict": "fired",
        "findings": [{ "line": 1, "match": "bad" }],
        "ms": null,
    });
    let passed = json!({
        "file": "detector.test.ts",
        "name": "fires",
        "status": "passed",
        "message": null,
        "calls": [call],
    });
    let skipped = json!({
        "file": "detector.test.ts",
        "name": "stays quiet",
        "status": "skipped",
        "message": null,
        "calls": [],
    });
    let principle = json!({
        "id": "first",
        "path": "all/first",
        "ok": true,
        "problems": [],
        "warnings": [],
        "notes": [],
        "diagnostics": [],
        "tests": [passed, skipped],
    });
    assert_eq!(report, json!({ "ok": true, "principles": [principle] }));
}

#[test]
fn choosing_principles() {
    let sandbox = Sandbox::with(&[
        "a/one",
        "a/two",
        "a/two/fixtures/inner",
        "node_modules/three",
        ".hidden/four",
        "fixtures/five",
        "ignored/six",
    ]);
    sandbox.write(".gitignore", "ignored\n");
    sandbox.git(&["init", "--quiet"]);
    let chosen = |paths: &[&str]| {
        let ran = sandbox.wa(&[&["test", "--json"], paths].concat());
        each(&ran.exits(0).json()["principles"], "id")
    };
    assert_eq!(chosen(&[]), json!(["one", "two"]));
    assert_eq!(
        chosen(&["a/two/fixtures", "a/one/detector.ts", "a/one"]),
        json!(["one", "two"])
    );
    assert_eq!(
        chosen(&["ignored", ".hidden", "node_modules/three"]),
        json!(["four", "six", "three"])
    );
    sandbox.write("a/bare/detector.ts", DETECTOR);
    sandbox.wa(&["test"]).exits(1).says("has no principle.md");
}

#[test]
fn selecting_nothing_exits_2() {
    Sandbox::new().wa(&["test"]).exits(2).says("wa new");
    let sandbox = Sandbox::with(&["first"]);
    sandbox
        .wa(&["test", "absent"])
        .exits(2)
        .says("absent does not exist");
    sandbox
        .wa(&["test", "-t", "("])
        .exits(2)
        .says("not a regular expression");
    let ran = sandbox.wa(&["test", "--json", "-t", "absent"]).exits(2);
    assert_eq!(ran.json()["ok"], false);
}

#[test]
fn bail_stops_at_the_first_failure() {
    let sandbox = Sandbox::with(&["one", "three", "two"]);
    sandbox.replace("three/detector.ts", "bad", "good");
    let report = sandbox.wa(&["test", "--bail", "--json"]).exits(1).json();
    assert_eq!(each(&report["principles"], "id"), json!(["one", "three"]));
    assert_eq!(
        each(&report["principles"][1]["tests"], "status"),
        json!(["failed"])
    );
}

#[test]
fn only_fails_in_ci() {
    let sandbox = Sandbox::with(&["first"]);
    sandbox.replace("first/detector.test.ts", "test(", "test.only(");
    sandbox.wa(&["test"]).exits(0);
    sandbox
        .run(sandbox.command(&["test"]).env("CI", "true"))
        .exits(1)
        .says(".only hides");
}

/// A failing test whose name and message mean something to a terminal, to XML and to GitHub.
fn hostile() -> Sandbox {
    let sandbox = Sandbox::with(&["first"]);
    let test = concat!(
        r#"test("<a> & ]]> \u001b[2J\u009b\uffff\n::error::x, 100% ##[group]", "#,
        r#"() => { throw new Error("</failure>\0\n::stop-commands::x"); });"#,
    );
    sandbox.write("first/more.test.ts", [IMPORTS, test].concat());
    sandbox.write("second/principle.md", "no title");
    sandbox
}

#[test]
fn names_and_messages_stay_text_on_a_terminal_and_in_json() {
    let sandbox = hostile();
    sandbox
        .wa(&["test"])
        .exits(1)
        .never_says("\u{1b}")
        .never_says("\u{9b}")
        .never_says("\0")
        .says(r"\u{1b}[2J");
    let ran = sandbox.wa(&["test", "--json"]).exits(1);
    let report = ran.never_says("\u{9b}").json();
    let name = report["principles"][0]["tests"][2]["name"].as_str();
    assert!(name.unwrap().contains("\u{1b}[2J\u{9b}"));
}

#[test]
fn junit_is_well_formed_whatever_the_names() {
    let xml = hostile().wa(&["test", "--reporter", "junit"]).exits(1).out;
    let document = roxmltree::Document::parse(&xml).unwrap();
    assert_eq!(document.root_element().attribute("tests"), Some("4"));
    assert_eq!(document.root_element().attribute("failures"), Some("2"));
    let failures: Vec<_> = document
        .descendants()
        .filter(|node| node.has_tag_name("failure"))
        .collect();
    let name = failures[0].parent().unwrap().attribute("name").unwrap();
    assert!(name.starts_with("<a> & ]]>"));
    assert!(failures[0].text().unwrap().contains("</failure>"));
    assert!(failures[1].text().unwrap().contains("title"));
}

#[test]
fn github_annotates_the_failing_lines_and_nothing_else() {
    let ran = hostile().wa(&["test", "--reporter", "github"]).exits(1);
    let (commands, log): (Vec<_>, Vec<_>) = ran
        .out
        .lines()
        .partition(|line| line.trim_start().starts_with("::"));
    let log = log.join("\n");
    assert!(log.contains("group]"), "the test's name is not in {log}");
    assert!(!log.contains("##["), "{log}");
    assert_snapshot!(commands.join("\n"));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::with(&["first"]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ran = sandbox.run(sandbox.command(&["test"]).stdout(writer));
    assert_eq!(ran.exits(0).err, "");
}

#[test]
fn coverage_and_mutants_are_shown_in_the_source() {
    let sandbox = Sandbox::with(&["first"]);
    sandbox.replace(
        "first/detector.ts",
        "      if (",
        "      if (/^#/.test(text)) continue;\n      if (",
    );
    let before = sandbox.tree("first");
    assert_snapshot!(sandbox.wa(&["test", "--lcov", "lcov.info"]));
    assert!(
        sandbox
            .read("lcov.info")
            .starts_with("SF:first/detector.ts\nBRDA:7,")
    );
    assert_snapshot!(sandbox.wa(&["mutate", "--min-score", "90"]));
    let report = sandbox.wa(&["mutate", "--json"]).exits(0).json();
    assert_eq!(
        each(&report["principles"][0]["survived"], "line"),
        json!([4, 4, 6, 7, 7, 7])
    );
    assert_eq!(before, sandbox.tree("first"));
}
