//! Which of an agent's tools answers for a changed file.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Ran, Sandbox};

/// A conversation in the repository `app`, whose principle fires on every written line.
struct Conversation {
    sandbox: Sandbox,
    cwd: &'static str,
    environment: Vec<(&'static str, String)>,
}

impl Conversation {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        let handler = "onWrite({ detect: (event) => event.written.filter((it) => it.text) });";
        sandbox.detector("rules/echo", handler);
        let conversation = Self {
            sandbox,
            cwd: "app",
            environment: Vec::new(),
        };
        conversation.shell(
            "git config --global user.name t; git config --global user.email t@t
            for name in app lib; do git init -q $name; (cd $name; echo old >a; ci); done",
        );
        conversation
    }

    #[track_caller]
    fn shell(&self, script: &str) {
        let script = format!("ci() {{ git add -A; git commit -qm c; }}; {script}");
        let mut command = self.sandbox.program("sh", &["-ec", &script]);
        self.sandbox.run(&mut command).exits(0);
    }

    fn send(&self, mut payload: Value) -> Ran {
        payload["session_id"] = json!("one");
        payload["cwd"] = json!(self.sandbox.path(self.cwd));
        let mut command = self.sandbox.command(&["hook", "-p", "rules"]);
        command.envs(self.environment.clone()).stdin(Stdio::piped());
        let mut child = command.spawn().unwrap();
        write!(child.stdin.take().unwrap(), "{payload}").unwrap();
        let output = child.wait_with_output().unwrap();
        self.sandbox.ran(&output).exits(0)
    }

    /// A call of a tool whose id is its `command`.
    fn tool(&self, event: &str, name: &str, command: &str) -> Ran {
        let input = json!({ "command": command, "file_path": command, "content": "by-tool\n" });
        self.send(json!({
            "hook_event_name": event, "tool_name": name, "tool_use_id": command,
            "tool_input": input, "tool_response": { "stdout": "", "stderr": "" },
        }))
    }

    fn start(&self, command: &str) -> Ran {
        self.tool("PreToolUse", "Bash", command)
    }

    fn end(&self, command: &str) -> Vec<String> {
        lines(&self.tool("PostToolUse", "Bash", command))
    }

    /// The lines for which `command` answers.
    fn run(&self, command: &str) -> Vec<String> {
        self.start(command);
        self.shell(&format!("cd {}; {command}", self.cwd));
        self.end(command)
    }
}

fn lines(ran: &Ran) -> Vec<String> {
    let bullet = regex::Regex::new(r"- line \d+: ([a-z-]+)").unwrap();
    let found = bullet.captures_iter(&ran.out);
    found.map(|parts| parts[1].to_owned()).collect()
}

#[test]
fn the_users_edits_between_tools_are_not_the_agents() {
    let talk = Conversation::new();
    assert_eq!(talk.run("echo first >>a"), ["first"]);
    talk.shell("echo by-user >>app/a; echo by-user >app/b");
    assert_eq!(talk.run("echo second >>a"), ["second"]);
    talk.start("a command that is denied");
    talk.shell("echo by-user >>app/a");
    assert_eq!(talk.run("echo third >>a; ci"), ["third"]);
    assert!(talk.run("git checkout HEAD~1 -- a").is_empty());
}

#[test]
fn every_tool_that_may_write_answers_also_when_it_fails() {
    let talk = Conversation::new();
    for (name, event) in [
        ("Bash", "PostToolUseFailure"),
        ("mcp__editor__save", "PostToolUse"),
        ("NotebookEdit", "PostToolUse"),
        ("ToolOfNextYear", "PostToolUse"),
    ] {
        talk.tool("PreToolUse", name, "id");
        talk.shell("echo new >>app/a");
        assert_eq!(lines(&talk.tool(event, name, "id")), ["new"], "{name}");
    }
}

#[test]
fn tools_that_overlap_hide_nothing_and_repeat_nothing() {
    let talk = Conversation::new();
    talk.start("long");
    talk.shell("echo early >app/early");
    assert!(lines(&talk.tool("PostToolUse", "Grep", "search")).is_empty());
    talk.send(json!({ "hook_event_name": "UserPromptSubmit", "prompt": "and also" }));
    assert_eq!(talk.run("echo short >short"), ["short"]);
    talk.tool("PreToolUse", "Write", "written");
    talk.shell("echo by-tool >app/written");
    let written = talk.tool("PostToolUse", "Write", "written");
    assert_eq!(lines(&written), ["by-tool"]);
    talk.start("other");
    talk.shell("echo late >app/late");
    assert_eq!(talk.end("long"), ["early", "late"]);
    assert!(talk.end("other").is_empty());
}

#[test]
fn a_subagents_call_with_the_same_id_hides_nothing() {
    let talk = Conversation::new();
    talk.start("make");
    talk.shell("echo early >app/early");
    talk.send(json!({
        "hook_event_name": "PreToolUse", "agent_id": "other", "tool_name": "Bash",
        "tool_use_id": "make", "tool_input": { "command": "ls" },
    }));
    assert_eq!(talk.end("make"), ["early"]);
}

#[test]
fn a_merge_that_the_same_command_commits_is_not_the_agents() {
    for merge in [
        "git merge --squash side",
        "git pull --no-rebase --squash . side",
        "git cherry-pick -n side",
        "git revert --no-commit HEAD~1",
    ] {
        let talk = Conversation::new();
        talk.shell(
            "cd app; (echo first; seq 9; echo gone; seq 9) >a; ci; grep -v gone a >b; mv b a; ci
            git checkout -qb side; echo theirs >>a; ci; git checkout -q -
            sed s/first/ours/ a >b; mv b a; ci",
        );
        let command = format!("{merge} && echo mine >mine && ci");
        assert_eq!(talk.run(&command), ["mine"], "{merge}");
    }
}

#[test]
fn a_file_that_comes_back_from_the_index_is_not_the_agents() {
    let talk = Conversation::new();
    talk.shell("cd app; echo staged >a; git add a; echo unstaged >a");
    assert!(talk.run("git restore a").is_empty());
    assert_eq!(talk.run("echo mine >>a; git add a"), ["mine"]);
}

#[test]
fn the_first_command_in_another_work_tree_counts() {
    let mut talk = Conversation::new();
    talk.shell("echo by-user >>lib/a");
    assert_eq!(talk.run("cd ../lib && echo there >>a"), ["there"]);
    assert_eq!(talk.run("echo known | tee -a ../lib/a"), ["known"]);
    let new_tree = "git worktree add -q ../new && cd ../new && sleep 0.1 && echo fresh >>a";
    assert_eq!(talk.run(new_tree), ["fresh"]);
    talk.shell("cd app; git worktree add -q inner; git worktree remove --force ../new");
    talk.cwd = "app/inner";
    assert_eq!(talk.run("echo inner >>a"), ["inner"]);
}

#[test]
fn the_home_folder_is_no_repository_and_snapshots_can_be_turned_off() {
    for (name, value) in [("HOME", None), ("WELLACTUALLY_GIT", Some("0"))] {
        let mut talk = Conversation::new();
        let app = talk.sandbox.path("app").display().to_string();
        talk.environment = vec![(name, value.map_or(app, str::to_owned))];
        talk.shell("echo private >app/key");
        assert!(talk.run("echo more >>key").is_empty());
        talk.shell("! grep -r private .home");
    }
}

#[test]
fn copies_have_a_limit_and_the_user_is_told_once() {
    let talk = Conversation::new();
    for number in 0..60 {
        let text = format!("{number:09}\n").repeat(50_000);
        talk.sandbox.write(&format!("app/data/{number}.csv"), text);
    }
    talk.shell("echo small >app/small");
    talk.start("first").says("too many uncommitted files");
    talk.start("second").never_says("uncommitted");
    let stored: usize = talk.sandbox.tree(".home").values().map(Vec::len).sum();
    assert!(stored < 17 << 20, "{stored}");
    assert_eq!(talk.run("echo edit >>small"), ["edit"]);
}

#[test]
fn a_work_tree_that_is_too_slow_is_left_alone() {
    let mut talk = Conversation::new();
    talk.shell("mkfifo app/.gitattributes; touch -t 200101010000 app/a");
    talk.environment = vec![("WELLACTUALLY_GIT_TIMEOUT", "0.2".to_owned())];
    talk.start("first").says("git took longer than 0.2 s");
    talk.shell("rm app/.gitattributes");
    talk.environment.clear();
    talk.start("second").never_says("took longer");
    assert!(talk.run("echo unseen >>a").is_empty());
    assert_eq!(talk.run("cd ../lib; echo seen >>a"), ["seen"]);
}
