//! `wa test --changed`.

use serde_json::{Value, json};

use crate::support::{DETECTOR, Sandbox, each};

/// `first` imports the workspace package `words`, and `second` does not.
fn repository() -> Sandbox {
    let sandbox = Sandbox::with(&["first", "second"]);
    for (path, text) in [
        ("package.json", r#"{ "workspaces": ["words"] }"#),
        (
            "words/package.json",
            r#"{ "name": "words", "version": "1.0.0" }"#,
        ),
        ("words/index.js", "export {};"),
        (
            "first/package.json",
            r#"{ "dependencies": { "words": "*" } }"#,
        ),
        ("first/detector.ts", &format!("import 'words';\n{DETECTOR}")),
        ("second/notes.txt", "notes"),
    ] {
        sandbox.write(path, text);
    }
    sandbox.commit();
    sandbox
}

#[track_caller]
fn tested(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    let ran = sandbox.wa(&[&["test", "--json", "--changed"], arguments].concat());
    each(&ran.exits(0).json()["principles"], "id")
}

#[test]
fn only_the_principles_that_a_change_affects_are_tested() {
    for (path, text, ids) in [
        ("README.md", "new", json!([])),
        ("second/detector.ts", DETECTOR, json!([])),
        ("second/notes.txt", "edited", json!(["second"])),
        ("second/untracked.txt", "new", json!(["second"])),
        ("words/index.js", "export {}; // edited", json!(["first"])),
        ("package-lock.json", "{}", json!(["first", "second"])),
    ] {
        let sandbox = repository();
        sandbox.write(path, text);
        assert_eq!(tested(&sandbox, &[]), ids, "{path}");
    }
    let sandbox = repository();
    let ran = sandbox.wa(&["test", "--changed"]).exits(0);
    ran.says("No change affects a principle");
    std::fs::remove_file(sandbox.path("second/notes.txt")).unwrap();
    assert_eq!(tested(&sandbox, &[]), json!(["second"]));
}

#[test]
fn a_revision_counts_from_where_the_branch_left_it() {
    let sandbox = repository();
    sandbox.git(&["checkout", "--quiet", "-b", "base"]);
    sandbox.write("first/on-base.txt", "new");
    sandbox.commit();
    sandbox.git(&["checkout", "--quiet", "-b", "work", "HEAD~1"]);
    sandbox.write("second/notes.txt", "edited");
    sandbox.commit();
    assert_eq!(tested(&sandbox, &[]), json!([]));
    assert_eq!(tested(&sandbox, &["base"]), json!(["second"]));
    sandbox.wa(&["test", "--changed", "nowhere"]).exits(2);
    let outside = Sandbox::with(&["first"]);
    outside.wa(&["test", "--changed"]).exits(2).says("git");
}
