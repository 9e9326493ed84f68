//! `wa hook status`.

use std::fs;

use serde_json::{Value, json};

use crate::hook::{Talk, prompt};
use crate::hook_install::{CODEX, LOCAL, command_in, run_by_shell};
use crate::support::{Sandbox, each};

#[track_caller]
fn status_of(sandbox: &Sandbox, agent: &str, exit: i32) -> Value {
    let report = sandbox.wa(&["hook", "status", "--json"]).exits(exit).json();
    assert_eq!(report["ok"], exit == 0);
    let mut agents = report["agents"].as_array().unwrap().iter();
    agents.find(|one| one["agent"] == agent).unwrap().clone()
}

#[test]
fn it_tells_where_the_hook_is_what_it_runs_and_whether_it_is_called() {
    let talk = Talk::new();
    let sandbox = &talk.sandbox;
    sandbox
        .wa(&["hook", "status"])
        .exits(0)
        .says("wa hook install");
    sandbox.detector("rules/gate", "onCommand({ detect() {} });");
    sandbox.write(
        "rules/gate/package.json",
        r#"{ "wa": { "enforce": "block" } }"#,
    );
    sandbox.wa(&["hook", "install", "claude"]).exits(0);
    let shown = sandbox.wa(&["hook", "status"]).exits(0);
    shown
        .says(LOCAL)
        .says("never called")
        .says("gate (enforced: block), no-bad")
        .never_says("warning");

    run_by_shell(&talk, &command_in(sandbox, LOCAL), ".");
    let claude = status_of(sandbox, "claude", 0);
    assert_eq!(
        (&claude["installed"], &claude["problems"]),
        (&json!(true), &json!([]))
    );
    assert!(claude["lastCall"].as_str().unwrap().ends_with('Z'));
    assert_eq!(
        each(&claude["settings"][0]["principles"], "enforce"),
        json!(["block", null])
    );
    let codex = status_of(sandbox, "codex", 0);
    assert_eq!(
        (&codex["installed"], &codex["lastCall"]),
        (&json!(false), &Value::Null)
    );
    let elsewhere = sandbox.wa(&["hook", "status", "--project", "rules"]);
    elsewhere.exits(0).never_says("last called");
}

#[test]
fn a_principle_outside_the_hooks_folders_is_named_until_it_is_installed_again() {
    let sandbox = Sandbox::with(&["first"]);
    let wa = |line: &str| sandbox.wa(&Vec::from_iter(line.split(' '))).exits(0);
    wa("hook install claude --no-journal");
    wa("new rules/second")
        .says("does not run rules/second yet")
        .says("run `wa hook install claude -p first -p rules/second --no-journal`");
    let again = "hook install claude -p first -p rules --no-journal";
    wa("hook status").says("not run rules/second").says(again);
    wa(again);
    wa("new rules/third").never_says("not run");
    wa("new old").says("not run");
    sandbox.write("old/package.json", r#"{ "retired": "Not needed" }"#);
    wa("hook status").never_says("not run");
    wa("new rules/.drafts/fourth").says("-p rules/.drafts/fourth");
}

#[test]
fn trust_is_named_until_the_agent_has_called_that_setting() {
    let talk = Talk::new();
    let sandbox = &talk.sandbox;
    sandbox.wa(&["hook", "install", "codex"]).exits(0);
    let mut payload = prompt("good");
    payload["turn_id"] = json!("t");
    talk.send(payload.clone());
    sandbox.wa(&["hook", "status"]).exits(0).says("type /hooks");

    let rules = wa_common::files::slashed(&sandbox.path("rules"));
    sandbox
        .wa_with_input(
            &["hook", "--label", "codex", "-p", &rules],
            &talk.payload(payload),
        )
        .exits(0);
    assert_eq!(status_of(sandbox, "codex", 0)["trust"], Value::Null);
}

#[test]
fn a_hook_that_cannot_work_ends_with_1_and_says_why() {
    type Breakage = fn(&Sandbox);
    let breakages: [(Breakage, &str); 6] = [
        (
            |it| it.write("rules/no-bad/detector.ts", "on("),
            "no-bad does not build",
        ),
        (
            |it| fs::remove_dir_all(it.path("rules")).unwrap(),
            "rules does not exist",
        ),
        (
            |it| fs::remove_dir_all(it.path("rules/no-bad")).unwrap(),
            "holds no principle",
        ),
        (
            |it| it.write(LOCAL, it.read(LOCAL).replace("/wa", "/gone/wa")),
            "cannot be run",
        ),
        (|it| it.write(LOCAL, it.read(LOCAL) + "}"), "not JSON"),
        (
            |it| it.write("../.claude/settings.json", r#"{"disableAllHooks":true}"#),
            "all hooks off",
        ),
    ];
    for (break_it, why) in breakages {
        let sandbox = Talk::new().sandbox;
        sandbox.wa(&["hook", "install", "claude"]).exits(0);
        break_it(&sandbox);
        sandbox.wa(&["hook", "status"]).exits(1).says(why);
        assert!(
            status_of(&sandbox, "claude", 1)["problems"]
                .to_string()
                .contains(why)
        );
    }
}

#[test]
fn a_setting_of_the_first_release_is_named_with_the_command_that_renews_it() {
    let sandbox = Talk::new().sandbox;
    sandbox.commit();
    sandbox.write(
        CODEX,
        include_str!("../fixtures/hook-0.1.0/codex-hooks.json"),
    );
    sandbox.write("events.jsonl", "");
    let shown = sandbox.wa(&["hook", "status"]);
    shown
        .says("lacks the end-of-turn hook")
        .says("events.jsonl is private, but git does not ignore it")
        .says("run `wa hook install codex --shared --log events.jsonl`");
    let again = [
        "hook",
        "install",
        "codex",
        "--shared",
        "--log",
        "events.jsonl",
    ];
    sandbox.wa(&again).exits(0).says("was updated");
    sandbox.wa(&["hook", "status"]).never_says("warning");
}
