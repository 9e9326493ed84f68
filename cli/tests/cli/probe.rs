//! `wa probe`.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::*;

fn with_files(bad: usize, good: usize) -> Sandbox {
    let sandbox = Sandbox::with(&["first"]);
    for number in 0..bad + good {
        let text = if number < bad { "a\nso bad\n" } else { "good" };
        sandbox.write(&format!("app/{number}.ts"), text);
    }
    sandbox
}

#[test]
fn counts_samples_overlaps_and_what_gave_no_event() {
    let sandbox = with_files(3, 7);
    sandbox.detector(
        "reads",
        "onRead({ detect: (event) => (event.text.includes('so') ? [{ line: 2 }] : []) });",
    );
    sandbox.detector("prompts", "onPrompt({ detect() {} });");
    sandbox.write("app/.gitignore", "built\n");
    sandbox.write("app/built/x.ts", "bad");
    sandbox.write("app/binary.ts", "bad\0");
    sandbox.write("app/large.ts", "bad".repeat(200_000));
    assert_snapshot!(sandbox.wa(&["probe", "app"]));
    sandbox.commit();
    let report = sandbox
        .wa(&["probe", "app", "--json", "-p", "first"])
        .exits(0)
        .json();
    assert_eq!(report["events"], 11);
    assert_eq!(report["principles"][0]["selected"], 10);
    assert_eq!(
        report["principles"][0]["samples"][0],
        json!({ "path": "app/0.ts", "findings": [{ "line": 2, "match": "bad" }],
                "places": ["app/0.ts:2"], "quotes": ["so bad"] })
    );
}

#[test]
fn it_fails_on_an_unknown_and_on_more_than_half_of_ten_files() {
    for (bad, good, code) in [(5, 5, 0), (6, 4, 1), (9, 0, 0)] {
        with_files(bad, good).wa(&["probe", "app"]).exits(code);
    }
    let sandbox = with_files(1, 2);
    sandbox.replace("first/detector.ts", "yield", "throw");
    sandbox
        .wa(&["probe", "app"])
        .exits(1)
        .says("✗ first             3      0  0.0%         0        1")
        .says("unknown on 0.ts: the detector threw");
}

#[test]
fn a_deliberate_reminder_may_be_broad() {
    let sandbox = with_files(10, 0);
    sandbox.wa(&["probe", "app"]).exits(1).says("too-broad");
    sandbox
        .wa(&["probe", "app", "--allow", "too-broad"])
        .exits(0);
    sandbox.write(
        "first/package.json",
        r#"{ "wa": { "allow": ["too-broad"] } }"#,
    );
    sandbox.wa(&["probe", "app"]).exits(0).never_says("broad");
}

#[test]
fn the_files_of_principles_are_left_out_and_generated_ones_are_pointed_out() {
    let sandbox = with_files(1, 9);
    sandbox.write("first/fixtures/app/a.ts", "bad");
    sandbox.write("packages/wa-helpers/code.ts", "bad");
    sandbox.commit();
    let findings = |arguments: &[&str]| {
        let ran = sandbox.wa(&[&["probe", "--json"], arguments].concat());
        ran.json()["principles"][0]["findings"].clone()
    };
    assert_eq!(findings(&["."]), 1);
    assert_eq!(findings(&[".", "--commits", "1"]), 1);
    assert_eq!(findings(&["first/fixtures/app"]), 1);

    sandbox.wa(&["probe", "."]).never_says("generated");
    sandbox.write("app/dist/a.ts", "bad");
    sandbox.write("app/api.ts", "// Code generated. DO NOT EDIT.\nbad");
    let ran = sandbox.wa(&["probe", "."]);
    ran.says("2 of its 3 findings lie in generated files");
}

#[test]
fn commits_are_edits() {
    let sandbox = with_files(2, 0);
    sandbox.commit();
    sandbox.write("app/0.ts", "a\nso bad\ngood\n");
    sandbox.commit();
    sandbox.write("app/1.ts", "bad\na\nso bad\n");
    sandbox.commit();
    let probed = |count| {
        sandbox
            .wa(&["probe", "app", "--json", "--commits", count])
            .exits(0)
            .json()["principles"][0]
            .clone()
    };
    let last_two = probed("2");
    assert_eq!(last_two["selected"], 2);
    assert_eq!(
        each(&last_two["samples"], "findings"),
        json!([[{ "line": 1, "match": "bad" }]])
    );
    let all = probed("9");
    assert_eq!(all["selected"], 4);
    assert_eq!(all["fired"], 3);
}

#[test]
fn against_uses_the_old_workspace_and_todays_installed_packages() {
    let sandbox = with_files(1, 1);
    sandbox.write(".gitignore", "node_modules");
    sandbox.write("package.json", r#"{ "workspaces": ["kit"] }"#);
    sandbox.write(
        "kit/package.json",
        r#"{ "name": "kit", "version": "1.0.0" }"#,
    );
    sandbox.write("kit/index.js", "require('dep'); exports.word = 'bad';");
    sandbox.write("node_modules/dep/package.json", r#"{ "version": "1.0.0" }"#);
    sandbox.write("node_modules/dep/index.js", "");
    sandbox.write(
        "first/package.json",
        r#"{ "dependencies": { "kit": "*" } }"#,
    );
    sandbox.write(
        "first/detector.ts",
        format!(
            "import {{ word }} from 'kit';\n{}",
            DETECTOR.replace("\"bad\"", "word")
        ),
    );
    sandbox.commit();
    sandbox.replace("kit/index.js", "bad", "good");
    sandbox.principle("second");
    let report = sandbox
        .wa(&["probe", "app", "--json", "--against", "HEAD"])
        .exits(0)
        .says("second did not exist")
        .json();
    let paths = |index: usize, key: &str| each(&report["principles"][index][key], "path");
    assert_eq!(paths(0, "gained"), json!(["app/1.ts"]));
    assert_eq!(paths(0, "lost"), json!(["app/0.ts"]));
    assert_eq!(paths(1, "gained"), json!(["app/0.ts"]));
}

#[test]
fn the_page_is_self_contained_and_file_text_stays_text() {
    let sandbox = with_files(0, 1);
    // Windows has no names with angle brackets.
    let (name, escaped_name) = if cfg!(windows) {
        ("&lt.ts", "&amp;lt.ts")
    } else {
        ("<img src=x>.ts", "&lt;img src=x&gt;.ts")
    };
    sandbox.write(
        &format!("app/{name}"),
        "</code><script>bad()</script>{{ 6 * 7 }}",
    );
    sandbox
        .wa(&["probe", "app", "--html", "out/page.html"])
        .exits(0);
    let page = sandbox.read("out/page.html");
    for wanted in [
        "&lt;script&gt;<mark>bad</mark>",
        escaped_name,
        "{{ 6 * 7 }}",
        "width: 50.0%",
    ] {
        assert!(page.contains(wanted), "wanted {wanted:?} in {page}");
    }
    // The page has one script of its own, for its filters.
    assert_eq!(page.matches("<script").count(), 1);
    for unwanted in ["<img", "<link", "://"] {
        assert!(!page.contains(unwanted), "found {unwanted:?} in {page}");
    }
}
