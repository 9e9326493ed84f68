//! `wa try --git`.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

fn repository() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.detector("../echo", "onWrite({ detect: (event) => [...event.written, ...event.removed, ...(event.file.isNew ? [{}] : [])] }); onDelete({ detect: () => [{}] });");
    sandbox.git(&["init", "--quiet"]);
    sandbox
}

/// Each event with its findings, and the skipped paths.
fn changes(sandbox: &Sandbox, revision: &[&str]) -> (Value, Value) {
    let report = sandbox
        .wa(&[&["try", "--json", "-p", "../echo", "--git"], revision].concat())
        .exits(0)
        .json();
    let events = report["events"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["event"], it["path"], it["results"][0]["findings"]]));
    (events.collect(), each(&report["skipped"], "path"))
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
    for (path, text) in [
        ("edited é.ts", "a\nB\nc\nd\n"),
        ("touched.ts", "x"),
        ("image.png", "\0\0"),
        ("new/\"quoted\".ts", "x"),
        ("ignored", "x"),
    ] {
        sandbox.write(path, text);
    }
    let before = sandbox.tree(".");
    let events = json!([
        ["write", "edited é.ts", [{ "line": 2 }, { "line": 4 }, { "line": 2, "removed": true }]],
        ["write", "new/\"quoted\".ts", [{ "line": 1 }, {}]],
        ["write", "renamed.ts", [{ "line": 1 }, {}]],
        ["delete", "a old.ts", [{}]],
    ]);
    assert_eq!(
        changes(&sandbox, &[]),
        (events, json!(["image.png", "module"]))
    );
    assert_eq!(before, sandbox.tree("."));
}

#[test]
fn without_commits_every_file_is_new_and_a_revision_reaches_back() {
    let sandbox = repository();
    sandbox.write("a.ts", "a");
    sandbox.git(&["add", "a.ts"]);
    assert_eq!(
        changes(&sandbox, &[]).0,
        json!([["write", "a.ts", [{ "line": 1 }, {}]]])
    );
    sandbox.commit();
    sandbox.write("a.ts", "a\nb");
    sandbox.commit();
    assert_eq!(changes(&sandbox, &[]).0, json!([]));
    assert_eq!(
        changes(&sandbox, &["HEAD~1"]).0,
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
        changes(&sandbox, &[]).0,
        json!([["write", "a.ts", [{ "line": 3 }]]])
    );
}
