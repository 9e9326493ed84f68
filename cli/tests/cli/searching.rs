//! No principle is skipped in silence: below a link, an ignore rule or an unreadable folder.
#![cfg(unix)]

use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::support::{Sandbox, each};

fn tested_paths(sandbox: &Sandbox, root: &str) -> Value {
    let report = sandbox.wa(&["test", root, "--json"]).exits(0).json();
    each(&report["principles"], "path")
}

fn git(sandbox: &Sandbox, arguments: &[&str]) {
    sandbox.run(&mut sandbox.program("git", arguments)).exits(0);
}

#[test]
fn a_linked_folder_is_searched_once() {
    let sandbox = Sandbox::with(&["repo/own/one", "elsewhere/deep/two", "beside"]);
    for (link, target) in [
        ("repo/team", "../elsewhere"),
        ("repo/again", "own"),
        ("repo/up", ".."),
        ("repo/gone", "absent"),
        ("elsewhere/deep/loop", ".."),
    ] {
        symlink(target, sandbox.path(link)).unwrap();
    }
    let expected = json!(["repo/own/one", "repo/team/deep/two"]);
    assert_eq!(tested_paths(&sandbox, "repo"), expected);
}

#[test]
fn an_ignore_rule_does_not_hide_what_git_tracks() {
    let sandbox = Sandbox::with(&["one", "team/a/two", "team/fixtures/data"]);
    git(&sandbox, &["init", "-q"]);
    git(&sandbox, &["add", "."]);
    sandbox.principle("team/untracked");
    sandbox.write(".gitignore", "team\n");
    assert_eq!(tested_paths(&sandbox, "."), json!(["one", "team/a/two"]));

    sandbox.write(".git/index", "damaged");
    let ran = sandbox.wa(&["test"]).exits(0);
    ran.says("the principles in team were not run");
    sandbox.wa(&["test", "--strict"]).exits(1);
    sandbox.wa(&["build"]).exits(0).says("not-searched");
    let allowed = ["test", "--strict", "--allow", "not-searched"];
    sandbox.wa(&allowed).exits(0).never_says("were not run");
}

/// The superuser can read every folder, so the test uses one whose path is too long to open.
#[cfg(target_os = "linux")]
#[test]
fn a_folder_that_cannot_be_read_gets_a_warning() {
    let sandbox = Sandbox::with(&["one"]);
    let deep = vec!["x".repeat(200); 21].join("/");
    let mut mkdir = sandbox.program("mkdir", &["-p", &deep]);
    sandbox.run(&mut mkdir).exits(0);
    let ran = sandbox.wa(&["test"]).exits(0);
    ran.says("cannot be searched for principles")
        .says("Principles   1 passed");
    sandbox.wa(&["test", "--strict"]).exits(1);
}

#[test]
fn the_ignore_rules_are_those_of_the_nearest_repository() {
    let folders = ["a/kept", "a/local", "a/mine", "a/out", "inner/out"];
    let sandbox = Sandbox::with(&folders);
    sandbox.write(".gitignore", "out/\nkept\n");
    sandbox.write("a/.gitignore", "!kept\n");
    sandbox.write("../.config/git/ignore", "/a/mine\n");
    assert_eq!(tested_paths(&sandbox, "."), json!(folders));

    git(&sandbox, &["init", "-q"]);
    git(&sandbox, &["init", "-q", "inner"]);
    sandbox.write(".git/info/exclude", "local\n");
    assert_eq!(tested_paths(&sandbox, "."), json!(["a/kept", "inner/out"]));
    assert_eq!(tested_paths(&sandbox, "a"), json!(["a/kept"]));
}
