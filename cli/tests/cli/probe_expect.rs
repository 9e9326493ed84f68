//! `wa probe --expect`: a principle beside what a linter found.

use serde_json::{Value, json};

use crate::support::{Ran, Sandbox};

/// The detector fires on lines 1 and 4 of `a.ts`, and on line 2 of `é b.ts`.
fn app() -> Sandbox {
    let sandbox = Sandbox::with(&["rule"]);
    sandbox.write("app/a.ts", "bad\nok\nBAD\n// bad\nend\n");
    sandbox.write("app/é b.ts", "ok\nbad\n");
    sandbox.write("app/c.py", "bad\n");
    sandbox
}

fn compare(sandbox: &Sandbox, expected: impl AsRef<[u8]>, more: &[&str]) -> Ran {
    sandbox.write("found.txt", expected);
    sandbox.wa(&[&["probe", "app", "--expect", "found.txt"], more].concat())
}

fn sarif(results: &[(&str, usize)]) -> Value {
    let result = |(uri, line): &(&str, usize)| {
        let place = json!({ "artifactLocation": { "uri": uri }, "region": { "startLine": line } });
        json!({ "locations": [{ "physicalLocation": place }] })
    };
    json!({ "runs": [{ "results": Vec::from_iter(results.iter().map(result)) }] })
}

const LINES: &str = "a.ts:1:1: B1 no\na.ts:3\né b.ts:2: no\nc.py:1\nFound 4 errors.\n";

#[test]
fn the_extra_and_the_missed_places_are_shown_in_their_source() {
    let ran = compare(&app(), LINES, &["--html", "page.html"]).exits(0);
    insta::assert_snapshot!(ran.to_string());
}

#[test]
fn every_way_to_spell_the_places_gives_the_same_counts() {
    let sandbox = app();
    let absolute = wa_common::files::slashed(&sandbox.path("app/a.ts"));
    let url = format!(
        "file:///{}",
        absolute.trim_start_matches('/').replace(' ', "%20")
    );
    let forms = [
        LINES.to_owned(),
        format!("\u{feff}\r\n{}", LINES.replace('\n', "\r\n")),
        format!("{absolute}:1\n{url}:3\napp/é b.ts:2\n./a.ts:1\n"),
        sarif(&[(&url, 1), ("a.ts", 3), ("%C3%A9%20b.ts", 2)]).to_string(),
        format!(
            "\u{feff}{:#}",
            sarif(&[(&absolute, 1), ("app/a.ts", 3), ("é b.ts", 2)])
        ),
    ];
    for form in forms {
        let json = compare(&sandbox, &form, &["--json"]).exits(0).json();
        let share = 2.0 / 3.0;
        assert_eq!(
            json["principles"][0]["expected"],
            json!({ "agreed": 2, "extra": 1, "missed": 1, "precision": share, "recall": share }),
            "{form}"
        );
    }
}

#[test]
fn a_range_agrees_with_every_line_in_it() {
    let sandbox = app();
    sandbox.replace(
        "rule/detector.ts",
        "{ line, match",
        "{ line, endLine: line + 1, match",
    );
    compare(&sandbox, "a.ts:1\na.ts:2\na.ts:5\né b.ts:3\n", &[])
        .says("3 agreed, 0 extra, 0 missed; precision 100.0%, recall 100.0%");
}

#[test]
fn a_suppressed_result_is_neither_extra_nor_missed() {
    let mut log = sarif(&[("a.ts", 1), ("a.ts", 3), ("a.ts", 4), ("é b.ts", 2)]);
    for index in [1, 2] {
        log["runs"][0]["results"][index]["suppressions"] = json!([{ "kind": "inSource" }]);
    }
    compare(&app(), log.to_string(), &[]).says("3 agreed, 0 extra, 0 missed");
}

#[test]
fn a_miss_says_when_the_cap_or_an_unknown_run_is_its_reason() {
    let sandbox = app();
    sandbox.write("app/a.ts", format!("BAD\n{}", "bad\n".repeat(21)));
    sandbox.write("app/é b.ts", "throw\n");
    let throwing = "if (text === 'throw') throw new Error('no');\n if (text.includes";
    sandbox.replace("rule/detector.ts", "if (text.includes", throwing);
    let json = compare(&sandbox, "a.ts:1\na.ts:22\né b.ts:1\n", &["--json"])
        .exits(1)
        .json();
    let missed = &json["principles"][0]["disagreements"]["missed"];
    assert_eq!(
        crate::support::each(missed, "reason"),
        json!(["overlooked", "cap", "unknown"])
    );
    compare(&sandbox, "a.ts:22\n", &["--all"])
        .says("It missed 1 because of the limit of 20")
        .says("missed (past the limit of 20) app/a.ts:22: bad");
}

#[test]
fn a_minimum_makes_it_a_gate() {
    let sandbox = app();
    compare(
        &sandbox,
        LINES,
        &["--min-precision", "66", "--min-recall", "66%"],
    )
    .exits(0);
    compare(&sandbox, LINES, &["--min-precision", "67"])
        .exits(1)
        .says("The precision is below the minimum of 67%");
    compare(&sandbox, LINES, &["--min-recall", "67"]).exits(1);
    // Nothing to find is no proof of recall.
    compare(&sandbox, sarif(&[]).to_string(), &["--min-recall", "1"])
        .exits(1)
        .says("precision 0.0%, recall not measured");
    sandbox
        .wa(&["probe", "app", "--min-recall", "9"])
        .exits(2)
        .says("--expect");
}

#[test]
fn what_cannot_be_compared_is_a_usage_error_that_names_the_file() {
    let sandbox = app();
    for (content, message) in [
        (
            "c.py:1\nelse/a.ts:1\n",
            "found.txt has 2 places, and rule selects none",
        ),
        (r#"[{"filePath": "a.ts:1"}]"#, "found.txt is not SARIF"),
        (
            r#"{"version": "2.1.0"}"#,
            "found.txt is not SARIF: missing field `runs`",
        ),
        (r#"{"runs": [{"results": ["#, "found.txt is not SARIF"),
        (
            "All checks passed!\n",
            "found.txt is not SARIF, and none of its lines",
        ),
    ] {
        compare(&sandbox, content, &[]).exits(2).says(message);
    }
    compare(&sandbox, b"\xff\xfea\0", &[])
        .exits(2)
        .says("found.txt is UTF-16");
    compare(&sandbox, LINES, &["--commits", "1"]).exits(2);
    sandbox.principle("other");
    compare(&sandbox, LINES, &[])
        .exits(2)
        .says("name one with -p");
}

#[test]
fn the_page_has_the_extra_and_the_missed_places() {
    let sandbox = app();
    compare(&sandbox, LINES, &["--html", "page.html"]).exits(0);
    let page = sandbox.read("page.html");
    let (_, rest) = page.split_once("Extra: 1").unwrap();
    let (extra, rest) = rest.split_once("Missed: 1").unwrap();
    let (missed, _) = rest.split_once("Findings: 3").unwrap();
    assert!(extra.contains("a.ts:4") && missed.contains("a.ts:3"));
}
