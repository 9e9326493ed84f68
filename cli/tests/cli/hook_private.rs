//! `wa hook install` keeps the log, and a setting with this machine's paths, out of git.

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
