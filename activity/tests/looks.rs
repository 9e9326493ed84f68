//! A command's changes, and the earlier texts of a file, in real repositories.
#![cfg(unix)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use wa_activity::Step;
use wa_activity::git::{Repository, look, remember};
use wa_runtime::Detail;

const NOTHING: [&str; 0] = [];

struct Project {
    root: PathBuf,
    store: PathBuf,
    outer: tempfile::TempDir,
}

impl Project {
    /// A repository in which `script` has run, after its first look.
    fn after(script: &str) -> Self {
        let outer = tempfile::tempdir().unwrap();
        let project = Self {
            root: outer.path().join("my: café"),
            store: outer.path().join("store"),
            outer,
        };
        fs::create_dir(&project.root).unwrap();
        project.shell("git init -qb main; git config user.name t; git config user.email t@t");
        assert_eq!(project.changes_of(script), NOTHING);
        project
    }

    #[track_caller]
    fn shell(&self, script: &str) -> String {
        let script = format!("ci() {{ git add -A; git commit -qm c; }}; {script}");
        let mut command = Command::new("sh");
        command.args(["-ec", &script]).current_dir(&self.root);
        command.env_clear().env("HOME", self.outer.path());
        let done = command
            .env("PATH", std::env::var_os("PATH").unwrap())
            .output()
            .unwrap();
        assert!(done.status.success(), "{done:?}");
        String::from_utf8_lossy(&done.stdout).into_owned()
    }

    #[track_caller]
    fn changes_of(&self, script: &str) -> Vec<String> {
        self.shell(script);
        let listing = "find .git -type f -exec cksum {} + | sort";
        let before = self.shell(listing);
        let steps = look(&self.root, &self.store).unwrap();
        assert_eq!(self.shell(listing), before);
        steps.iter().map(describe).collect()
    }
}

fn describe(step: &Step) -> String {
    match step {
        Step::Event(occurrence) => match &occurrence.event.detail {
            Detail::Write { file, written, .. } => {
                let before = occurrence.before.as_deref().unwrap_or("nothing");
                let written = written.as_ref().unwrap();
                format!("write {} {written:?} from {before}", file.relative_path)
            }
            Detail::Delete(file) => {
                format!("delete {} {}", file.relative_path, occurrence.event.text)
            }
            _ => panic!("an event that is not about a change"),
        },
        Step::Skipped(skipped) => format!("skip {}", skipped.what),
        _ => panic!("a step that is not about a file"),
    }
}

#[test]
fn each_look_gives_what_changed_since_the_one_before() {
    let project = Project::after("echo a >a; echo z >z; echo out >.gitignore; ci; echo old >old");
    assert_eq!(
        project.changes_of("rm a; echo 2 >>z; echo n >new; : >empty; echo x >out; touch old"),
        [
            "write new [1] from nothing",
            "write z [2] from z\n",
            "delete a a\n"
        ]
    );
    assert_eq!(project.changes_of("git add -A"), NOTHING);
    assert_eq!(
        project.changes_of("echo 3 >>z; rm old"),
        ["write z [3] from z\n2\n", "delete old old\n"]
    );
    assert_eq!(
        project.changes_of("echo z >z"),
        ["write z [] from z\n2\n3\n"]
    );
    assert_eq!(project.changes_of("ci"), NOTHING);
    project.shell("echo by hand >>z; echo log >log");
    remember(&project.root, &project.store).unwrap();
    assert_eq!(
        project.changes_of("echo log >>.git/info/exclude; echo 2 >>log"),
        NOTHING
    );
}

#[test]
fn what_head_brings_is_left_out_and_what_was_committed_counts() {
    let project = Project::after("echo a >a");
    assert_eq!(
        project.changes_of("echo b >b; ci"),
        ["write b [1] from nothing"]
    );
    let on_branch = "git checkout -qb side; echo 2 >>a; ci";
    assert_eq!(project.changes_of(on_branch), ["write a [2] from a\n"]);
    assert_eq!(project.changes_of("git checkout -q main"), NOTHING);
    let merge_and_edit = "git merge -q side; echo 2 >>b; ci";
    assert_eq!(project.changes_of(merge_and_edit), ["write b [2] from b\n"]);
    assert_eq!(project.changes_of("git reset -q --hard HEAD~2"), NOTHING);
}

#[test]
fn only_a_change_to_a_file_without_text_is_told() {
    let project = Project::after("head -c 600000 /dev/zero >huge; ln -s huge link");
    assert_eq!(project.changes_of("true"), NOTHING);
    assert_eq!(project.changes_of("echo >>huge"), ["skip huge"]);
    assert_eq!(project.changes_of("ci"), NOTHING);
    assert_eq!(project.shell("find ../store -size +100k"), "");
}

#[test]
fn converted_line_ends_and_a_sparse_checkout_are_no_change() {
    let project = Project::after(
        r"git config core.autocrlf true; mkdir x y; printf 'a\r\nb\n' >x/a; echo y >y/a; ci",
    );
    assert_eq!(
        project.changes_of("git sparse-checkout set --sparse-index x"),
        NOTHING
    );
    assert_eq!(
        project.changes_of("echo c >>x/a"),
        ["write x/a [3] from a\r\nb\n"]
    );
}

#[test]
fn a_damaged_store_recovers_and_no_hook_runs() {
    let project = Project::after("echo a >a; ci");
    project.shell("cd ../store/*; echo junk >index; : >index.lock");
    assert_eq!(project.changes_of("echo 2 >>a"), ["write a [2] from a\n"]);
    project.shell("for copy in ../store/*/texts/*; do echo xyz >$copy; done");
    assert_eq!(project.changes_of("echo 3 >>a"), ["skip a"]);
    project.shell("cd ../store/*; echo { >look.json; rm -r texts; : >texts");
    assert_eq!(project.changes_of("echo 4 >>a"), NOTHING);
    project.shell(
        r"hook=.git/hooks/post-index-change; mkdir -p .git/hooks; echo b >b; ci
          printf '#!/bin/sh\n: >../ran' >$hook; chmod +x $hook; git config core.fsmonitor $hook",
    );
    assert_eq!(
        project.changes_of("touch -t 200101010000 a"),
        ["write b [1] from nothing"]
    );
    assert!(!project.outer.path().join("ran").exists());
    assert!(
        look(project.outer.path(), &project.store)
            .unwrap()
            .is_empty()
    );
}

#[test]
fn a_look_of_version_1_opens() {
    let project = Project::after("echo a >a");
    let stored = r#"{"version":1,"head":null,"files":{"a":
        {"content":"Absent","is_new":true,"stamp":"","is_settled":false}}}"#;
    let script = format!("cd ../store/*; echo '{stored}' >look.json");
    assert_eq!(project.changes_of(&script), ["write a [1] from nothing"]);
}

#[test]
fn a_files_versions_come_newest_first() {
    let project = Project::after("echo 1 >a; ci; echo 2 >a; ci; echo b >b; ci; echo 3 >a; ci");
    let repository = Repository::around(&project.root).unwrap();
    let path = project.root.join("a");
    assert_eq!(
        repository.versions_of(&path, 9).unwrap(),
        ["3\n", "2\n", "1\n"]
    );
    assert_eq!(
        repository.versions_of(Path::new("a"), 2).unwrap(),
        ["3\n", "2\n"]
    );
    assert_eq!(
        repository.versions_of(Path::new("/elsewhere"), 2).unwrap(),
        NOTHING
    );
    assert_eq!(repository.text_at("HEAD~1", &path).unwrap().unwrap(), "2\n");
    assert_eq!(repository.text_at("HEAD~2", Path::new("b")).unwrap(), None);
}
