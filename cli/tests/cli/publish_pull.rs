//! What `wa pull` writes, and publishing from a pulled folder.

use crate::publish_folder::with_packages;
use crate::support::*;

fn publish(sandbox: &Sandbox, folder: &str) -> Ran {
    sandbox.wa(&["publish", "--yes", folder])
}

#[test]
fn a_pulled_principle_passes_and_is_unchanged_without_an_install() {
    let author = with_packages();
    author.replace("first/package.json", "^1.0.0", "github:a/dep");
    let lock = r#"{ "packages": { "node_modules/dep": { "resolved": "github:a/dep#c1" } } }"#;
    author.write("node_modules/.package-lock.json", lock);
    publish(&author, "first").exits(0);

    let teammate = Sandbox::new();
    let registry = author.path(".registry");
    let wa = |arguments: &[&str]| {
        teammate.run(
            teammate
                .command(arguments)
                .env("WELLACTUALLY_REGISTRY", &registry),
        )
    };
    wa(&["pull", "first@v1"]).exits(0).says("2 packages");
    wa(&["test", "--strict"]).exits(0);
    wa(&["publish", "--yes"])
        .exits(0)
        .says("unchanged since revision 1");
}

#[test]
fn a_stale_pull_is_refused_and_a_current_one_stays_current() {
    let sandbox = Sandbox::with(&["first"]);
    publish(&sandbox, "first").exits(0);
    for folder in ["ann/first", "bob/first"] {
        sandbox.wa(&["pull", "first", folder]).exits(0);
    }
    for text in ["one", "two"] {
        sandbox.write("ann/first/ann.txt", text);
        publish(&sandbox, "ann/first")
            .exits(0)
            .never_says(".wa-pull");
    }
    sandbox.write("bob/first/bob.txt", "mine");
    publish(&sandbox, "bob/first")
        .exits(1)
        .says("would undo revision 3")
        .says("wa pull local/first@3");

    // Another registry is no concern of the record, and leaves it as it is.
    sandbox
        .wa(&["publish", "--yes", "bob/first", "--registry", "rehearsal"])
        .exits(0);
    let another_spelling = [
        "publish",
        "--yes",
        "bob/first",
        "--registry",
        "./.registry/",
    ];
    sandbox.wa(&another_spelling).exits(1).says("would undo");

    std::fs::remove_file(sandbox.path("bob/first/.wa-pull.json")).unwrap();
    publish(&sandbox, "bob/first")
        .exits(0)
        .says("published revision 4");
    assert!(!sandbox.path("bob/first/.wa-pull.json").exists());
}

#[test]
fn an_earlier_revision_can_be_pulled_and_published_again() {
    let sandbox = Sandbox::with(&["first"]);
    for text in ["one", "two"] {
        sandbox.write("first/notes.txt", text);
        publish(&sandbox, "first").exits(0);
    }
    sandbox.wa(&["pull", "first@1", "old/first"]).exits(0);
    publish(&sandbox, "old/first")
        .exits(0)
        .says("published revision 3");
}

#[test]
fn a_forced_pull_names_the_files_that_a_later_revision_has_removed() {
    let sandbox = Sandbox::with(&["first"]);
    sandbox.write("first/old.txt", "old");
    publish(&sandbox, "first").exits(0);
    let pull = || sandbox.wa(&["pull", "first", "bob/first", "--force"]);
    pull().exits(0);
    pull().exits(0).never_says("does not have");
    std::fs::remove_file(sandbox.path("first/old.txt")).unwrap();
    publish(&sandbox, "first").exits(0);
    pull().exits(0).says("The revision does not have old.txt.");
    assert_eq!(sandbox.read("bob/first/old.txt"), "old");
}

/// A limit on the size of files stands in for a full disk.
#[cfg(unix)]
#[test]
fn a_pull_that_cannot_write_changes_nothing() {
    let sandbox = Sandbox::with(&["first"]);
    sandbox.write("first/fixtures/small.txt", "small");
    sandbox.write("first/notes.txt", "large\n".repeat(5_000));
    publish(&sandbox, "first").exits(0);
    sandbox.write("mine/detector.ts", "my own work");
    sandbox.write("mine/notes.txt", "my own work");
    let before = sandbox.tree("mine");
    for folder in ["mine", "fresh"] {
        let script = r#"trap '' XFSZ; ulimit -f 8; exec "$0" pull first "$1" --force"#;
        let mut command = sandbox.program("sh", &["-c", script, WA, folder]);
        sandbox.run(&mut command).exits(1).says("notes.txt");
    }
    assert_eq!(sandbox.tree("mine"), before);
    assert!(!sandbox.path("mine/fixtures").exists());
    assert!(!sandbox.path("fresh").exists());
}

#[cfg(unix)]
#[test]
fn a_pull_that_is_interrupted_leaves_all_files_old_or_all_new() {
    let sandbox = Sandbox::with(&["first"]);
    for number in 0..50 {
        sandbox.write(&format!("first/fixtures/{number}.txt"), "new");
    }
    publish(&sandbox, "first").exits(0);
    sandbox.wa(&["pull", "first", "whole"]).exits(0);
    for attempt in 0..5 {
        let folder = format!("mine{attempt}");
        sandbox.write(&format!("{folder}/detector.ts"), "my own work");
        let before = sandbox.tree(&folder);
        let mut command = sandbox.command(&["pull", "first", &folder, "--force"]);
        let mut child = command.spawn().unwrap();
        // The shell sends the signal as soon as the writing is under way.
        let script = r#"while [ ! -d "$1/fixtures" ] && [ $((i += 1)) -lt 2000000 ]; do :; done
            kill -TERM "$0""#;
        let id = child.id().to_string();
        sandbox.run(&mut sandbox.program("sh", &["-c", script, &id, &folder]));
        child.wait().unwrap();
        let after = sandbox.tree(&folder);
        assert!(
            after == before || after == sandbox.tree("whole"),
            "{:?}",
            after.keys()
        );
    }
}
