//! `wa hook` tells the agents apart, and speaks each one's dialect.

use serde_json::{Value, json};

use crate::hook::{Talk, is_whole, prompt};
use crate::support::each;

fn tool(event: &str, name: &str, input: &Value, keys: &Value) -> Value {
    let mut payload = keys.clone();
    payload["hook_event_name"] = json!(event);
    payload["tool_name"] = json!(name);
    payload["tool_input"] = input.clone();
    payload
}

fn copilot() -> Value {
    json!({ "timestamp": "2026-01-01T00:00:00.000Z" })
}

fn with(mut payload: Value, keys: Value) -> Value {
    payload
        .as_object_mut()
        .unwrap()
        .extend(keys.as_object().unwrap().clone());
    payload
}

#[test]
fn every_agents_edit_gives_the_same_event() {
    let patch = "*** Begin Patch\n*** Update File: a.ts\n@@\n-old\n+new\n*** End Patch\n";
    let (pi, opencode) = (json!({ "agent": "pi" }), json!({ "agent": "opencode" }));
    let pi_edit = |path| json!({ "path": path, "edits": [{ "oldText": "old", "newText": "new" }] });
    for (keys, name, input) in [
        (
            &copilot(),
            "Edit",
            json!({ "path": "a.ts", "old_str": "old", "new_str": "new" }),
        ),
        (&copilot(), "Edit", json!(patch)),
        (
            &opencode,
            "edit",
            json!({ "filePath": "a.ts", "oldString": "old", "newString": "new" }),
        ),
        (&opencode, "apply_patch", json!({ "patchText": patch })),
        (&pi, "edit", pi_edit("@a.ts")),
        (&pi, "edit", pi_edit("~/my café/a.ts")),
        (
            &json!({ "turn_id": "t" }),
            "apply_patch",
            json!({ "command": patch }),
        ),
    ] {
        let talk = Talk::new();
        talk.sandbox.write("a.ts", "first\nold\n");
        talk.send(tool("PreToolUse", name, &input, keys));
        talk.sandbox.write("a.ts", "first\nnew\n");
        let events = talk.events(tool("PostToolUse", name, &input, keys));
        assert_eq!(each(&events, "written"), json!([[2]]), "{input}");
        assert_eq!(events[0]["before"], "first\nold\n");
    }
}

#[test]
fn a_commands_output_has_none_of_the_agents_own_words() {
    let talk = Talk::new();
    let copilot_result = json!({ "tool_result": { "result_type": "success",
        "text_result_for_llm": "oops\n<shellId: 1 completed with exit code 3>" } });
    let opencode = json!({ "agent": "opencode", "tool_response": { "output": "oops", "exit": 3 } });
    let claude = json!({ "tool_response": { "stdout": "oops" } });
    for (name, keys) in [
        ("Bash", with(copilot(), copilot_result)),
        ("bash", opencode),
        ("PowerShell", claude),
    ] {
        let events = talk.events(tool(
            "PostToolUse",
            name,
            &json!({ "command": "make" }),
            &keys,
        ));
        assert_eq!(
            (&events[0]["event"], &events[0]["text"]),
            (&json!("output"), &json!("oops"))
        );
    }
}

#[test]
fn copilot_gets_advice_under_its_own_key_in_both_spellings() {
    let talk = Talk::new();
    let native = json!({ "sessionId": "two", "timestamp": 1, "prompt": "bad" });
    for payload in [with(prompt("bad"), copilot()), native] {
        let answer = talk.call(&[], payload).json();
        assert!(is_whole(answer["additionalContext"].as_str().unwrap()));
    }
    talk.send(with(json!({ "hook_event_name": "PreCompact" }), copilot()));
    assert!(is_whole(&talk.send(with(prompt("bad"), copilot()))));
}

#[test]
fn copilots_echoes_are_no_prompts() {
    let talk = Talk::new();
    let subagent = json!({ "session_id": "child", "agent_id": "child", "parent_agent_id": "one" });
    for echo in [prompt("<wellactually>\nbad"), with(prompt("bad"), subagent)] {
        assert_eq!(talk.events(with(echo, copilot())), json!([]));
    }
}

#[test]
fn copilots_transcript_tells_where_the_name_of_a_server_ends() {
    let talk = Talk::new();
    let record = json!({ "type": "tool.execution_start", "data": {
        "toolName": "my-shop-place-order", "mcpServerName": "my-shop", "mcpToolName": "place-order",
    }});
    talk.sandbox.write(
        "../.copilot/session-state/one/events.jsonl",
        record.to_string(),
    );
    for (name, server) in [("my-shop-place-order", "my-shop"), ("tiny-echo", "tiny")] {
        let events = talk.events(tool("PreToolUse", name, &json!({}), &copilot()));
        assert_eq!(events[0]["server"], server);
    }
}

#[test]
fn an_editor_that_runs_claude_codes_hooks_gets_no_answer() {
    let talk = Talk::new();
    let command = json!({ "command": "bad" });
    let cursor = json!({ "conversation_id": "c", "cursor_version": "3", "cwd": "" });
    let vs_code = json!({ "transcript_path": "/t.jsonl", "tool_use_id": "t" });
    for payload in [
        tool("preToolUse", "Shell", &command, &cursor),
        with(prompt("bad"), cursor.clone()),
        tool("PreToolUse", "run_in_terminal", &command, &vs_code),
        with(
            with(prompt("bad"), copilot()),
            json!({ "transcript_path": "/t.jsonl" }),
        ),
    ] {
        assert_eq!(talk.call(&[], payload).out, "");
    }
    assert!(is_whole(&talk.send(prompt("bad"))));
}

#[test]
fn pis_first_extension_gets_no_advice_for_a_scripts_call() {
    let talk = Talk::new();
    talk.sandbox.write("a.ts", "bad");
    let read = |id| {
        tool(
            "PostToolUse",
            "read",
            &json!({ "path": "a.ts" }),
            &json!({ "tool_use_id": id }),
        )
    };
    assert_eq!(talk.send(read("call/1")), "");
    assert_ne!(talk.send(read("call")), "");
}

#[test]
fn an_agent_that_cannot_ask_its_user_blocks() {
    let talk = Talk::new();
    let settings = r#"{ "wa": { "enforce": "ask" } }"#;
    talk.sandbox.write("rules/no-bad/package.json", settings);
    for (name, keys, decision) in [
        ("Bash", json!({}), "ask"),
        ("Bash", json!({ "turn_id": "t" }), "deny"),
        ("Bash", copilot(), "ask"),
        ("bash", json!({ "agent": "opencode" }), "deny"),
        ("bash", json!({ "agent": "pi" }), "ask"),
    ] {
        let answer = talk.call(
            &[],
            tool("PreToolUse", name, &json!({ "command": "bad" }), &keys),
        );
        assert_eq!(
            answer.json()["hookSpecificOutput"]["permissionDecision"],
            decision,
            "{keys}"
        );
    }
}

#[test]
fn what_a_payload_lacks_is_taken_from_the_end_of_the_transcript() {
    let talk = Talk::new();
    let in_transcript = |record: Value| {
        talk.sandbox
            .write("t.jsonl", format!("{record}\n{{\"cut off"));
        json!({ "transcript_path": talk.sandbox.path("t.jsonl") })
    };
    let stop = json!({ "hook_event_name": "Stop" });
    let claude = json!({ "type": "assistant", "message": { "content": [{ "text": "Done." }] } });
    assert_eq!(
        talk.events(with(stop, in_transcript(claude)))[0]["text"],
        "Done."
    );

    let codex = in_transcript(json!({ "payload": { "item": { "id": "call", "exit_code": 3 } } }));
    for (id, status) in [("call", "failed"), ("other", "unknown")] {
        let keys = with(codex.clone(), json!({ "turn_id": "t", "tool_use_id": id }));
        let events = talk.events(tool(
            "PostToolUse",
            "Bash",
            &json!({ "command": "make" }),
            &keys,
        ));
        assert_eq!(events[0]["status"], status);
    }
}
