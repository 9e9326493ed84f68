//! `wa try --git`.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

fn repository() -> Sandbox {
    let sandbox = Sandbox::new();
    let handlers = "
        onWrite({ *detect(event) {
          yield* event.written;
          yield* event.removed;
          if (event.file.isNew) yield {};
        } });
        onDelete({ detect: () => [{}] });";
    sandbox.detector("../echo", handlers);
    sandbox.git(&["init", "--quiet"]);
    sandbox
}

struct Changes {
    /// The kind, the path and the findings of each event.
    events: Value,
    /// The paths that gave no event.
    skipped: Value,
}

fn changes(sandbox: &Sandbox, revision: &[&str]) -> Changes {
    let report = sandbox
        .wa(&[&["try", "--json", "-p", "../echo", "--git"], revision].concat())
        .exits(0)
        .json();
    let mut events = Vec::new();
    for event in report["events"].as_array().unwrap() {
        let findings = &event["results"][0]["findings"];
        events.push(json!([event["event"], event["path"], findings]));
    }
    Changes {
        events: events.into(),
        skipped: each(&report["skipped"], "path"),
    }
}

#[test]
fn the_work_trees_changes_become_events_and_nothing_is_touched() {
    let sandbox = repository();
    for (path, text) in [
        (".gitignore", "ignored"),
        ("a old.ts", "x"),
        ("edited é.ts", "a\nb\nc\n"),
        ("touched.ts", "x"),
        ("image.png", "\0"),
        ("unstaged.ts", "x"),
    ] {
        sandbox.write(path, text);
    }
    sandbox.commit();
    sandbox.git(&["mv", "a old.ts", "renamed.ts"]);
    sandbox.git(&["rm", "--quiet", "--cached", "unstaged.ts"]);
    sandbox.git(&[
        "update-index",
        "--add",
        "--cacheinfo",
        &format!(
            "160000,{},module",
            sandbox.git(&["rev-parse", "HEAD"]).trim()
        ),
    ]);
    fs::create_dir(sandbox.path("module")).unwrap();
    // Windows has no names with double quotes.
    let quote = if cfg!(windows) { '\'' } else { '"' };
    let quoted = format!("new/{quote}quoted{quote}.ts");
    for (path, text) in [
        ("edited é.ts", "a\nB\nc\nd\n"),
        ("touched.ts", "x"),
        ("image.png", "\0\0"),
        (&quoted, "x"),
        ("ignored", "x"),
    ] {
        sandbox.write(path, text);
    }
    let before = sandbox.tree(".");
    let events = json!([
        ["write", "edited é.ts", [{ "line": 2 }, { "line": 4 }, { "line": 2, "removed": true }]],
        ["write", quoted, [{ "line": 1 }, {}]],
        ["write", "renamed.ts", [{ "line": 1 }, {}]],
        ["delete", "a old.ts", [{}]],
    ]);
    let found = changes(&sandbox, &[]);
    assert_eq!(found.events, events);
    assert_eq!(found.skipped, json!(["image.png", "module"]));
    assert_eq!(before, sandbox.tree("."));
}

#[test]
fn without_commits_every_file_is_new_and_a_revision_reaches_back() {
    let sandbox = repository();
    sandbox.write("a.ts", "a");
    sandbox.git(&["add", "a.ts"]);
    assert_eq!(
        changes(&sandbox, &[]).events,
        json!([["write", "a.ts", [{ "line": 1 }, {}]]])
    );
    sandbox.commit();
    sandbox.write("a.ts", "a\nb");
    sandbox.commit();
    assert_eq!(changes(&sandbox, &[]).events, json!([]));
    assert_eq!(
        changes(&sandbox, &["HEAD~1"]).events,
        json!([["write", "a.ts", [{ "line": 2 }]]])
    );
    sandbox
        .wa(&["try", "-p", "../echo", "--git=--output=x"])
        .exits(2)
        .says("knows no commit");
    Sandbox::with(&["first"])
        .wa(&["try", "--git"])
        .exits(2)
        .says("not in a git repository");
}

#[test]
fn line_ends_that_git_converts_are_no_change() {
    let sandbox = repository();
    sandbox.git(&["config", "core.autocrlf", "true"]);
    sandbox.write("a.ts", "a\r\nb\r\n");
    sandbox.commit();
    sandbox.write("a.ts", "a\r\nb\r\nc\r\n");
    assert_eq!(
        changes(&sandbox, &[]).events,
        json!([["write", "a.ts", [{ "line": 3 }]]])
    );
}

#[test]
fn a_new_file_has_no_line_after_its_final_newline() {
    let sandbox = repository();
    sandbox.write("a.ts", "a\n\n");
    assert_eq!(
        changes(&sandbox, &[]).events,
        json!([["write", "a.ts", [{ "line": 1 }, { "line": 2 }, {}]]])
    );
    let as_test =
        |principle| sandbox.wa(&["try", "--git", "--as-test", "--whole", "-p", principle]);
    as_test("../echo")
        .exits(0)
        .says(r#"event.file.written = [{ line: 1, text: "a" }, { line: 2, text: "" }];"#);
    sandbox.principle("../usual");
    as_test("../usual")
        .exits(0)
        .says("write(\"a.ts\", source`\n    a\n\n\n  `, { isNew: true });\n  expect");
}

#[test]
fn in_a_home_folder_that_is_a_repository_only_the_working_folder_counts() {
    let sandbox = repository();
    fs::rename(sandbox.path(".git"), sandbox.path("../.git")).unwrap();
    sandbox.write("../.keys/id", "private\n");
    sandbox.write("a.ts", "own\n");
    let events = changes(&sandbox, &[]).events;
    assert_eq!(events.as_array().unwrap().len(), 1, "{events}");
    assert_eq!(events[0][1], "a.ts");
}
