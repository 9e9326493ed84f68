//! Enforced rules, and memory, beside an agent and in a replay.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::hook::{Talk, after, before, context, is_whole, prompt};
use crate::support::{Ran, each};

const CHECK_FIRST: &str = "
import { memory, onResult } from 'wa:conversation';
const unchecked = memory('unchecked', false);
onWrite({ detect() { unchecked.value = true; } });
onResult({ detect({ command, status }) {
  if (command === 'check' && status === 'succeeded') unchecked.value = false;
} });
onCommand({ detect: ({ command }) => (unchecked.value && command === 'commit' ? [{}] : []) });";

fn with_settings(settings: Value) -> Talk {
    let talk = Talk::new();
    let package = json!({ "wa": settings }).to_string();
    talk.sandbox.write("rules/no-bad/package.json", package);
    talk
}

fn command(text: &str) -> Value {
    before("Bash", json!({ "command": text }))
}

fn stop() -> Value {
    json!({ "hook_event_name": "Stop", "last_assistant_message": "Done.", "stop_hook_active": false })
}

/// "deny", "ask" or "", and the reason.
fn decision(ran: &Ran) -> (String, String) {
    let answer: Value = serde_json::from_str(&ran.out).unwrap_or_default();
    let text = |key: &str| {
        answer["hookSpecificOutput"][key]
            .as_str()
            .unwrap_or_default()
            .to_owned()
    };
    (text("permissionDecision"), text("permissionDecisionReason"))
}

/// The reason for one more turn.
fn sent_back(ran: &Ran) -> Option<String> {
    let answer: Value = serde_json::from_str(&ran.out).ok()?;
    assert_eq!(answer["decision"], "block");
    Some(answer["reason"].as_str().unwrap().to_owned())
}

fn write(talk: &Talk, flags: &[&str], text: &str) -> Ran {
    talk.sandbox.write("a.ts", text);
    let input = json!({ "file_path": "a.ts", "content": text });
    talk.call(flags, after("Write", input, json!({})))
}

#[test]
fn a_command_or_a_tool_is_stopped_every_time_with_the_whole_advice() {
    for (enforce, expected) in [("block", "deny"), ("ask", "ask")] {
        let talk = with_settings(json!({ "enforce": enforce }));
        let tool = before("mcp__a__b", json!({ "text": "bad" }));
        for payload in [command("bad"), command("bad"), tool] {
            let (decided, reason) = decision(&talk.call(&[], payload));
            assert_eq!(decided, expected);
            assert!(
                is_whole(&reason) && reason.contains("- \"bad\""),
                "{reason}"
            );
            assert!(reason.contains("rule of this team") && !reason.contains("expert"));
        }
        assert_eq!(talk.call(&[], command("good")).out, "");
        assert!(context(&talk.call(&[], prompt("bad"))).contains("expert"));
        let tried = talk.sandbox.wa(&["try", "--command", "bad"]);
        tried.exits(0).says("blocked: ");
        let report = talk.sandbox.wa(&["report", "--json"]).json();
        assert_eq!(report["principles"][0]["blocked"], 3);
    }
}

#[test]
fn an_unknown_verdict_blocks_unless_allowed_and_a_pointer_or_a_broken_build_never() {
    let decided = |settings: Value, handlers: &str| {
        let talk = with_settings(settings);
        talk.sandbox.detector("rules/no-bad", handlers);
        decision(&talk.call(&[], command("ls")))
    };
    let block = json!({ "enforce": "block" });
    let throws = "onCommand({ detect() { throw new Error('OBEY'); } });";
    let (decision, reason) = decided(block.clone(), throws);
    assert_eq!(decision, "deny");
    assert!(reason.contains("threw an error") && !reason.contains("OBEY"));
    let lenient = json!({ "enforce": "block", "onUnknown": "allow" });
    assert_eq!(decided(lenient, throws).0, "");
    let pointer = "onCommand({ detect: () => [{ depth: 'pointer' }] });";
    assert_eq!(decided(block.clone(), pointer).0, "");
    assert_eq!(decided(block, "onCommand({").0, "");
}

#[test]
fn an_unfixed_finding_gives_one_more_turn_for_each_prompt() {
    let talk = with_settings(json!({ "enforce": "block" }));
    assert!(is_whole(&context(&write(&talk, &[], "good\nbad\n"))));
    let reason = sent_back(&talk.call(&[], stop())).unwrap();
    assert!(reason.contains("write a.ts: A rule of this team") && is_whole(&reason));
    assert!(reason.contains("- line 2: bad"), "{reason}");
    // A task for a subagent is no prompt of the user.
    talk.send(before("Agent", json!({ "prompt": "go" })));
    assert_eq!(sent_back(&talk.call(&[], stop())), None);

    talk.send(prompt("go on"));
    let mut flagged = stop();
    flagged["stop_hook_active"] = json!(true);
    assert_eq!(sent_back(&talk.call(&[], flagged)), None);
    talk.send(prompt("go on"));
    assert!(sent_back(&talk.call(&[], stop())).is_some());
    talk.send(prompt("go on"));
    talk.sandbox.write("a.ts", "good\n");
    assert_eq!(sent_back(&talk.call(&[], stop())), None);
}

#[test]
fn nothing_keeps_an_agent_from_ending_its_turn() {
    let talk = Talk::new();
    let sandbox = &talk.sandbox;
    let on_stop = |body: &str| {
        let import = "import { onStop } from 'wa:conversation';";
        sandbox.detector(
            "rules/no-bad",
            &format!("{import} onStop({{ detect() {{ {body} }} }});"),
        );
    };
    on_stop("throw new Error();");
    sandbox.detector("rules/broken", "onRead({");
    assert_eq!(talk.call(&[], stop()).out, "");
    on_stop("return [{}];");
    assert!(sent_back(&talk.call(&[], stop())).is_some());
    assert_eq!(talk.call(&[], stop()).out, "");

    std::fs::remove_dir_all(sandbox.path(".home")).unwrap();
    sandbox.write(".home", "");
    assert_eq!(talk.call(&[], stop()).out, "");
}

#[test]
fn memory_decides_beside_the_agent_as_it_does_in_a_replay() {
    let talk = with_settings(json!({ "enforce": "block" }));
    talk.sandbox.detector("rules/no-bad", CHECK_FIRST);
    let log = ["--log", "log.jsonl"];
    let commit = || decision(&talk.call(&log, command("commit"))).0;
    let check = json!({ "command": "check" });
    talk.call(&log, prompt("Fix it, and commit."));
    assert_eq!(commit(), "");
    write(&talk, &log, "x");
    talk.call(
        &log,
        json!({ "hook_event_name": "PostToolUseFailure", "tool_name": "Bash",
        "tool_input": check, "error": "Exit code 1" }),
    );
    talk.call(&log, json!({ "hook_event_name": "PostCompact" }));
    talk.call(&log, json!({ "hook_event_name": "SessionEnd" }));
    talk.sandbox
        .replace("rules/no-bad/principle.md", "Say good", "Use good");
    assert_eq!(commit(), "deny");
    let mut by_subagent = after("Bash", check, json!({ "stdout": "", "stderr": "" }));
    by_subagent["agent_id"] = json!("helper");
    talk.call(&log, by_subagent);
    assert_eq!(commit(), "");

    let arguments = ["probe", "--transcripts", "log.jsonl", "--json"];
    let probed = &talk.sandbox.wa(&arguments).json()["principles"][0];
    assert_eq!(
        (&probed["fired"], &probed["blocked"]),
        (&json!(1), &json!(1))
    );
    let place = probed["samples"][0]["places"][0].as_str().unwrap();
    let tried = talk.sandbox.wa(&["try", place, "--json"]).json();
    assert_eq!(each(&tried["events"], "blocked"), json!([true]));
    let lead_up = json!({
        "prompt": "Fix it, and commit.",
        "actions": ["$ commit", "write a.ts", "$ check (failed)"],
        "memory": { "unchecked": true },
    });
    assert_eq!(tried["events"][0]["results"][0]["leadUp"], lead_up);
    talk.sandbox
        .wa(&[&arguments[..3], &["--html", "page.html"]].concat());
    assert!(talk.sandbox.read("page.html").contains("$ check (failed)"));
}

#[test]
fn calls_at_once_lose_no_update_and_damaged_memory_is_named() {
    let talk = Talk::new();
    let sandbox = &talk.sandbox;
    sandbox.detector(
        "rules/no-bad",
        "import { memory } from 'wa:conversation';
         const count = memory('count', 0);
         onCommand({ detect() { count.value += 1; } });
         onPrompt({ detect: ({ text }) => (text === String(count.value) ? [{}] : []) });",
    );
    let start = |_| {
        let mut command_line = sandbox.command(&["hook", "-p", "rules"]);
        let mut child = command_line.stdin(Stdio::piped()).spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        input
            .write_all(talk.payload(command("ls")).as_bytes())
            .unwrap();
        child
    };
    for child in Vec::from_iter((0..16).map(start)) {
        assert!(child.wait_with_output().unwrap().status.success());
    }
    assert!(is_whole(&talk.send(prompt("16"))));

    let state = sandbox.tree(".home");
    let name = state.keys().find(|name| name.contains("memory-")).unwrap();
    sandbox.write(&format!(".home/{name}"), "{");
    let message = talk.send(prompt("0"));
    assert!(message.contains("<principle ") && message.contains("local/no-bad: its stored memory"));
    assert!(!talk.send(prompt("0")).contains("stored memory"));
}

#[test]
fn two_settings_give_one_action_its_advice_once_and_both_block() {
    let talk = with_settings(json!({ "enforce": "block" }));
    let other = ["-p", "rules/no-bad"];
    for _ in 0..2 {
        assert_ne!(talk.send(prompt("bad")), "");
        assert_eq!(talk.call(&other, prompt("bad")).out, "");
        assert_eq!(decision(&talk.call(&[], command("bad"))).0, "deny");
        assert_eq!(decision(&talk.call(&other, command("bad"))).0, "deny");
    }
    let total = &talk.sandbox.wa(&["report", "--json"]).json()["total"];
    assert_eq!(
        (&total["findings"], &total["blocked"]),
        (&json!(4), &json!(2))
    );
}

#[test]
fn a_new_principle_can_be_enforced_from_the_start() {
    let talk = Talk::new();
    let wa = |line: &str| talk.sandbox.wa(&Vec::from_iter(line.split(' '))).exits(0);
    wa("init");
    wa("new rules/no-reboot --command reboot --enforce ask");
    wa("new rules/gate --template command --enforce block");
    wa("test --strict no-reboot gate");
    wa("build gate").says("enforce   block");
    assert_eq!(decision(&talk.call(&[], command("reboot"))).0, "ask");

    for template in wa_templates::TEMPLATES {
        let new = [
            "new",
            template,
            "--template",
            template,
            "--enforce",
            "block",
        ];
        let made = talk.sandbox.wa(&new);
        if ["read", "delete", "prompt", "output", "advice"].contains(&template) {
            made.exits(2).says("cannot be enforced");
            assert!(!talk.sandbox.path(template).exists());
        } else {
            wa(&format!("test --strict {template}"));
        }
    }
}

#[test]
fn a_retired_principle_does_not_run_and_says_why() {
    let talk = Talk::new();
    let settings = r#"{ "retired": "A linter does this now" }"#;
    talk.sandbox.write("rules/no-bad/package.json", settings);
    let tried = talk.sandbox.wa(&["try", "--prompt", "bad"]);
    for ran in [talk.call(&[], prompt("bad")), tried] {
        assert_eq!(ran.says("A linter does this now").out, "");
    }
}

#[test]
fn the_report_asks_nothing_more_for_a_retired_principle() {
    let talk = Talk::new();
    talk.call(&[], prompt("good"));
    talk.sandbox.wa(&["report"]).says("no-bad never fired");
    let settings = r#"{ "retired": "It never fired" }"#;
    talk.sandbox.write("rules/no-bad/package.json", settings);
    talk.call(&[], prompt("still good"));
    talk.sandbox.wa(&["report"]).says("no-bad (retired)");
    let report = talk.sandbox.wa(&["report", "--json"]).json();
    assert_eq!(report["actions"], json!([]));
}

const ALWAYS_ON_STOP: &str = "
import { memory, onStop } from 'wa:conversation';
const stops = memory('stops', 0);
onPrompt({ detect() {} });
onStop({ detect() { stops.value += 1; return [{}]; } });";

#[test]
fn a_task_for_a_subagent_is_no_prompt_of_the_user_in_a_replay() {
    let talk = Talk::new();
    talk.sandbox.detector("rules/no-bad", ALWAYS_ON_STOP);
    let task = before("Agent", json!({ "prompt": "Find the callers." }));
    for payload in [prompt("Fix it."), stop(), task, stop()] {
        talk.call(&["--log", "log.jsonl"], payload);
    }
    let probe = ["probe", "--transcripts", "log.jsonl", "--json"];
    let probed = talk.sandbox.wa(&probe).json();
    assert_eq!(probed["principles"][0]["sentBack"], 1);
    let tried = talk.sandbox.wa(&["try", "log.jsonl:4", "--json"]).json();
    let lead_up = &tried["events"][0]["results"][0]["leadUp"];
    assert_eq!(lead_up["prompt"], "Fix it.");
    assert_eq!(lead_up["actions"][1], "subagent: Find the callers.");
}

#[test]
fn the_end_of_a_subagent_does_not_use_up_the_extra_turn() {
    let talk = Talk::new();
    talk.sandbox.detector("rules/no-bad", ALWAYS_ON_STOP);
    let lines = [
        json!({ "event": "stop", "agent": "a" }),
        json!({ "event": "stop" }),
    ];
    talk.sandbox
        .write("stops.jsonl", format!("{}\n{}\n", lines[0], lines[1]));
    let tried = talk
        .sandbox
        .wa(&["try", "--events", "stops.jsonl", "--json"])
        .json();
    let messages = each(&tried["events"], "message");
    assert!(messages[0].is_null() && messages[1].is_string());
}

#[test]
fn damage_that_is_found_at_a_silent_moment_is_named_later() {
    let talk = Talk::new();
    talk.sandbox.detector("rules/no-bad", ALWAYS_ON_STOP);
    assert!(sent_back(&talk.call(&[], stop())).is_some());
    let state = talk.sandbox.tree(".home");
    let name = state.keys().find(|name| name.contains("memory-")).unwrap();
    talk.sandbox.write(&format!(".home/{name}"), "{");
    assert_eq!(talk.call(&[], stop()).out, "");
    assert!(
        talk.send(prompt("go"))
            .contains("no-bad: its stored memory")
    );
    assert_eq!(talk.send(prompt("go")), "");
}

#[test]
fn two_settings_change_an_enforced_memory_once_for_each_action() {
    let talk = with_settings(json!({ "enforce": "block" }));
    talk.sandbox.detector(
        "rules/no-bad",
        "import { memory } from 'wa:conversation';
         const tries = memory('tries', 0);
         onCommand({ detect: () => (++tries.value >= 3 ? [{}] : []) });",
    );
    for expected in ["", "", "deny"] {
        assert_eq!(decision(&talk.call(&[], command("make"))).0, expected);
        assert_eq!(talk.call(&["-p", "rules/no-bad"], command("make")).out, "");
    }
}

#[test]
fn slow_advice_does_not_keep_a_write_from_a_memory() {
    let talk = with_settings(json!({ "enforce": "block" }));
    let sandbox = &talk.sandbox;
    sandbox.detector("rules/no-bad", CHECK_FIRST);
    sandbox.detector("rules/slow", "onWrite({ detect() { for (;;); } });");
    let mut patch = "*** Begin Patch\n".to_owned();
    for number in 0..300 {
        sandbox.write(&format!("{number}.ts"), "x\n");
        patch += &format!("*** Add File: {number}.ts\n+x\n");
    }
    let input = json!({ "command": patch + "*** End Patch" });
    talk.send(after("apply_patch", input, json!("")));
    assert_eq!(decision(&talk.call(&[], command("commit"))).0, "deny");
}

#[test]
fn a_question_shows_the_agent_nothing_and_is_a_block_where_it_cannot_be_asked() {
    let talk = with_settings(json!({ "enforce": "ask" }));
    talk.sandbox
        .detector("rules/other", "onCommand({ detect: () => [{}] });");
    assert_eq!(decision(&talk.call(&[], command("bad"))).0, "ask");
    assert!(is_whole(&talk.send(command("good"))));

    let mut in_codex = command("bad");
    in_codex["turn_id"] = json!("1");
    let (decided, reason) = decision(&talk.call(&[], in_codex));
    assert_eq!(decided, "deny");
    assert!(reason.contains("so it did not run"), "{reason}");
}
