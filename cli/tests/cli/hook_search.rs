//! The hook runs the user's own principles, and none that only arrived in the project.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::support::{ADVICE, Sandbox, each};

fn add(sandbox: &Sandbox, folders: &[&str]) {
    for folder in folders {
        sandbox.detector(folder, "onPrompt({ detect: () => [{}] });");
    }
}

/// The ids of the principles that advise on a prompt, sorted.
fn advising(sandbox: &Sandbox, chosen: &[&str]) -> Vec<String> {
    let payload = json!({
        "cwd": sandbox.root, "hook_event_name": "UserPromptSubmit", "prompt": "go",
    });
    let mut arguments = vec!["hook"];
    arguments.extend(chosen.iter().flat_map(|path| ["-p", path]));
    let ran = sandbox.wa_with_input(&arguments, &payload.to_string());
    let ran = ran.exits(0).never_says("lang");
    let id = regex::Regex::new(r#"id=\\"local/([a-z-]+)"#).unwrap();
    let mut ids: Vec<_> = (id.captures_iter(&ran.out).map(|it| it[1].to_owned())).collect();
    ids.sort();
    ids
}

#[test]
fn no_other_repository_or_link_out_is_searched() {
    let sandbox = Sandbox::new();
    add(
        &sandbox,
        &["rules/own", "rules/.kept/linked", "../outside/far"],
    );
    sandbox.write("rules/lang/detector.ts", "export const language = 'en';");
    sandbox.commit();
    sandbox.git(&["worktree", "add", "-q", "rules/tree"]);
    sandbox.git(&["init", "-q", "rules/clone"]);
    add(&sandbox, &["rules/clone/cloned", "rules/tree/in-tree"]);
    sandbox.write("rules/mercurial/.hg/requires", "");
    add(&sandbox, &["rules/mercurial/checked-out"]);
    for (link, target) in [
        ("rules/linked", ".kept/linked"),
        ("rules/far", "../../outside/far"),
        ("rules/all", "../../outside"),
        ("rules/inner", "clone/cloned"),
    ] {
        symlink(target, sandbox.path(link)).unwrap();
    }
    assert_eq!(advising(&sandbox, &["rules"]), ["linked", "own"]);
    assert_eq!(advising(&sandbox, &["."]), ["linked", "own"]);
    let named = ["rules/far", "rules/clone", "rules/own/detector.ts"];
    assert_eq!(advising(&sandbox, &named), ["cloned", "far", "own"]);
}

#[test]
fn a_whole_project_runs_no_archive_and_no_vendored_copy() {
    let sandbox = Sandbox::new();
    let committed = [
        "tools/deep/tracked",
        "third_party/a/vendored",
        "libs/b/x/subtree",
    ];
    add(&sandbox, &committed);
    sandbox.write("libs/b/LICENSE", "MIT");
    sandbox.commit();
    add(&sandbox, &["fresh", "rules/near", "principles/a/b/usual"]);
    add(
        &sandbox,
        &["tools/deep/sibling", "downloads/c/docs/unpacked"],
    );
    add(&sandbox, &["lib-1.0/archived", "whole"]);
    sandbox.write("lib-1.0/README.md", "A library");
    sandbox.write("whole/README.md", "A stranger's principle");
    let own = ["fresh", "near", "sibling", "tracked", "usual"];
    assert_eq!(advising(&sandbox, &[sandbox.root.to_str().unwrap()]), own);
    assert_eq!(advising(&sandbox, &[]), own);
    assert_eq!(advising(&sandbox, &["third_party/a"]), ["vendored"]);
}

#[test]
fn a_missing_folder_is_no_error_and_no_id_of_a_stranger() {
    let sandbox = Sandbox::new();
    add(&sandbox, &["rules/own", "vendor/lib/principles"]);
    let chosen = ["principles", "gone/away", "own"];
    assert_eq!(advising(&sandbox, &chosen), ["own"]);
}

#[test]
fn a_document_named_principle_md_hides_nothing() {
    let sandbox = Sandbox::with(&["app/principles/one"]);
    sandbox.write("app/principles/one/lib/detector.ts", "export {};");
    add(&sandbox, &["rules/own"]);
    for document in ["..", ".", "app", "app/principles", "rules"] {
        sandbox.write(&format!("{document}/principle.md"), ADVICE);
        assert_eq!(advising(&sandbox, &["rules"]), ["own"]);
        for root in ["app", "app/principles", "app/principles/one/lib"] {
            let report = sandbox.wa(&["test", root, "--json"]).exits(0).json();
            assert_eq!(each(&report["principles"], "id"), json!(["one"]));
        }
    }
}
