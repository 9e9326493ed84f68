//! A command's changes, and the earlier texts of a file, in real repositories.
#![cfg(unix)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use wa_activity::Step;
use wa_activity::git::Repository;
use wa_activity::git::snapshot::{EndedTool, Interval, Snapshots};
use wa_runtime::Detail;

const NOTHING: [&str; 0] = [];

struct Project {
    root: PathBuf,
    store: PathBuf,
    outer: tempfile::TempDir,
}

impl Project {
    /// A repository in which `script` has run, after its first snapshot.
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

    /// The changes of the tool that `ended`.
    fn snapshot(&self, ended: Option<&str>) -> Vec<Step> {
        let ended = ended.map(|id| EndedTool {
            id,
            started: None,
            revisions: &[],
            squashes: &[],
        });
        let interval = Interval {
            cwd: &self.root,
            running: &[],
            ended,
            reported: &[],
            excluded: &self.store,
        };
        let mut snapshots = Snapshots::around(&self.root, &self.store).unwrap();
        snapshots.take(&interval).unwrap().steps
    }

    #[track_caller]
    fn changes_of(&self, script: &str) -> Vec<String> {
        self.shell(script);
        let listing = "find .git -type f -exec cksum {} + | sort";
        let before = self.shell(listing);
        let steps = self.snapshot(Some("tool"));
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
fn each_snapshot_gives_what_changed_since_the_one_before() {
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
    project.snapshot(None);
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
    project.shell("for copy in ../store/*/copies/*; do echo xyz >$copy; done");
    assert_eq!(project.changes_of("echo 3 >>a"), ["skip a"]);
    project.shell("cd ../store/*; echo { >snapshot.json; rm -r copies; : >copies");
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
    assert!(Snapshots::around(project.outer.path(), &project.store).is_none());
}

/// Both branches change line 1 of `both`, and their own ends of `apart`. Only `side` has `theirs`.
const DIVERGED: &str = "seq 9 >apart; echo 0 >both; echo k >kept; ci; git checkout -qb side
    echo s >both; echo s >>apart; echo t >theirs; ci; git checkout -q main
    echo m >both; (echo m; seq 9) >apart; ci";

#[test]
fn what_git_brings_is_left_out_finished_or_not() {
    for steps in [
        &["git merge side", "git merge --abort"][..],
        &[
            "git merge side",
            "git checkout --theirs both",
            "git commit -qam c",
        ],
        &["git merge -X ours --no-commit side", "git commit -qm c"],
        &["git merge -s resolve side", "git reset --hard"],
        &["git merge -X ours --squash side", "git commit -qm c"],
        &["git pull --no-rebase . side"],
        &["git rebase side", "git rebase --abort"],
        &["git rebase --apply side", "git rebase --skip"],
        &["git cherry-pick side", "git cherry-pick --abort"],
        &["git cherry-pick -n -X theirs side"],
        &["git revert -n HEAD", "git restore -SW ."],
        &["git checkout side -- theirs both", "git commit -qm c"],
        &["git checkout side -- theirs; git commit -qm c"],
        &["git reset HEAD~1", "git checkout ."],
        &["git reset --soft HEAD~1"],
    ] {
        let project = Project::after(DIVERGED);
        for step in steps {
            let changes = project.changes_of(&format!("{step} || true"));
            assert_eq!(changes, NOTHING, "{step} of {steps:?}");
        }
    }
}

#[test]
fn a_stash_is_nobodys_work_unless_the_command_wrote_it() {
    let project = Project::after(&format!("{DIVERGED}; echo u >>kept; echo u >untracked"));
    for step in [
        "git stash -u",
        "git stash pop",
        "git stash -u",
        "git stash apply",
        "git stash; git merge -X ours side -m c; git stash pop",
        "git stash; git stash pop",
    ] {
        assert_eq!(project.changes_of(step), NOTHING, "{step}");
    }
    assert_eq!(
        project.changes_of("echo 3 >>kept; git stash; git stash pop"),
        ["write kept [3] from k\nu\n"]
    );
    let project = Project::after(&format!("{DIVERGED}; sed -i.old s/5/u/ apart; rm *.old"));
    let pull = "git pull --no-rebase --autostash --no-edit -X ours . side";
    assert_eq!(project.changes_of(pull), NOTHING);
}

#[test]
fn an_edit_beside_a_merge_counts_without_the_merged_lines() {
    let project = Project::after(DIVERGED);
    assert_eq!(
        project.changes_of("git merge side || echo 2 >>theirs; echo n >new; git add new"),
        ["write new [1] from nothing", "write theirs [2] from t\n"]
    );
    let resolved = project.changes_of("echo r >both; ci");
    assert_eq!(resolved.len(), 1);
    assert!(resolved[0].starts_with("write both [1] from <<<<<<<"));
    assert_eq!(
        project.changes_of("git checkout -q side; echo 2 >>both"),
        ["write both [2] from s\n"]
    );
    let project = Project::after(DIVERGED);
    let by_way_of_branch = "git checkout -qb x; echo x >x; ci; git checkout -q main; git merge x";
    assert_eq!(
        project.changes_of(by_way_of_branch),
        ["write x [1] from nothing"]
    );
    assert_eq!(
        project.changes_of("git reset HEAD~1; echo 2 >>x"),
        ["write x [2] from x\n"]
    );
}

#[test]
fn a_file_that_only_stopped_being_ignored_is_not_new() {
    let start = r"echo a >a; ci; git branch old; printf '.env\nout/\n' >.gitignore; ci
        echo key >.env; mkdir out; echo o >out/o; git init -q inner; echo i >inner/i";
    for script in [
        "git checkout -q old",
        "git add -f .env out; git commit -qm c",
        "rm -rf inner/.git",
    ] {
        assert_eq!(
            Project::after(start).changes_of(script),
            NOTHING,
            "{script}"
        );
    }
    let project = Project::after(start);
    assert_eq!(project.shell("grep -rl key ../store/*/copies || true"), "");
    assert_eq!(project.changes_of("rm .gitignore").len(), 1);
    assert_eq!(
        project.changes_of("echo 2 >>.env"),
        ["write .env [2] from key\n"]
    );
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
}
