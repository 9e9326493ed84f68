//! `wa hook install` keeps the log, and a setting with this machine's paths, out of git.

use serde_json::json;

use crate::hook::Talk;
use crate::hook_install::{CODEX, PRIVATE_FILES};
use crate::support::Sandbox;

fn new_files(sandbox: &Sandbox) -> String {
    let listed = sandbox.git(&["ls-files", "--others", "--exclude-standard"]);
    listed.trim_end().to_owned()
}

#[test]
fn a_private_setting_and_its_log_are_ignored_without_a_change_to_commit() {
    let sandbox = Talk::new().sandbox;
    sandbox.write("app/a.ts", "");
    sandbox.commit();
    for (agent, _) in PRIVATE_FILES {
        let flags = [
            "--project",
            "app",
            "-p",
            "rules",
            "--log",
            "logs/[my] events!.jsonl",
        ];
        let installed = sandbox.wa(&[&["hook", "install", agent], &flags[..]].concat());
        installed.exits(0).says("git now ignores");
    }
    sandbox.write("logs/[my] events!.jsonl", "");
    sandbox.write("logs/m events!.jsonl", "");
    assert_eq!(new_files(&sandbox), "logs/m events!.jsonl");
}

#[test]
fn they_stay_ignored_when_the_project_becomes_a_repository() {
    let sandbox = Talk::new().sandbox;
    sandbox.write(".gitignore", "dist\r\nlast");
    sandbox
        .wa(&["hook", "install", "codex", "--log", "log"])
        .exits(0);
    sandbox.write("log", "");
    sandbox.commit();
    assert_eq!(sandbox.git(&["ls-files", "log", CODEX]), "");
    assert!(sandbox.read(".gitignore").starts_with("dist\r\nlast\r\n#"));
}

#[test]
fn a_shared_setting_is_committed_and_every_clone_ignores_its_log() {
    let sandbox = Talk::new().sandbox;
    sandbox.commit();
    sandbox.wa(&["hook", "install", "codex"]).exits(0);
    let shared = ["hook", "install", "codex", "--shared", "--log", "log"];
    sandbox.wa(&shared).exits(0);
    sandbox.write("log", "");
    assert_eq!(new_files(&sandbox), format!("{CODEX}\n.gitignore"));
    sandbox.wa(&shared).exits(0).never_says("git now ignores");
    sandbox.wa(&["hook", "uninstall", "codex"]).exits(0);
    assert_eq!(new_files(&sandbox), ".gitignore");
}

#[test]
fn nothing_private_is_written_into_a_tracked_file() {
    let sandbox = Talk::new().sandbox;
    sandbox.write(CODEX, "{}");
    sandbox.write("log", "");
    sandbox.commit();
    let before = sandbox.tree(".");
    sandbox
        .wa(&["hook", "install", "codex"])
        .exits(1)
        .says("git tracks .codex/hooks.json");
    let with_log = sandbox.wa(&["hook", "install", "claude", "--log", "log"]);
    with_log.exits(1).says("git tracks log");
    assert!(sandbox.tree(".") == before);
}

#[test]
fn the_hook_has_git_ignore_a_log_that_an_older_setting_names() {
    let talk = Talk::new();
    let sandbox = &talk.sandbox;
    sandbox.write(".gitignore", ".home\n");
    sandbox.commit();
    sandbox.write("old.jsonl", "{\"event\":\"prompt\",\"text\":\"a\"}\n");
    for log in ["old.jsonl", "logs/new.jsonl", "old.jsonl"] {
        let prompt = json!({ "hook_event_name": "UserPromptSubmit", "prompt": "my token" });
        talk.call(&["--log", log], prompt);
        assert!(sandbox.read(log).contains("my token"));
    }
    assert_eq!(new_files(sandbox), "");
    let rules = sandbox.read(".git/info/exclude");
    assert_eq!(rules.matches("/old.jsonl").count(), 1);
}

#[test]
fn a_rule_that_includes_files_again_does_not_expose_them() {
    let sandbox = Talk::new().sandbox;
    sandbox.write(".gitignore", "!*.json\n!*.jsonl\n");
    sandbox.commit();
    let install = ["hook", "install", "claude", "--log", "logs/a.jsonl"];
    sandbox.wa(&install).exits(0);
    sandbox.write("logs/a.jsonl", "");
    assert_eq!(new_files(&sandbox), ".claude/.gitignore\nlogs/.gitignore");
    sandbox.wa(&install).exits(0).never_says("git now ignores");
    sandbox.wa(&["hook", "uninstall", "claude"]).exits(0);
    assert_eq!(new_files(&sandbox), "logs/.gitignore");
}

#[test]
fn no_other_file_becomes_the_log() {
    let sandbox = Talk::new().sandbox;
    sandbox.write("a.ts", "precious();");
    let before = sandbox.tree(".");
    let installed = sandbox.wa(&["hook", "install", "claude", "--log", "a.ts"]);
    installed.exits(1).says("a.ts exists, and is not a log");
    assert!(sandbox.tree(".") == before);
}
