//! Records that are rare or of an unknown shape. Each gives its events or is counted.

use serde_json::{Value, json};

use crate::transcripts::*;

const ON_PROMPT: &str = "onPrompt({ detect() {} });";

fn codex(kind: &str, payload: Value) -> Value {
    json!({ "type": kind, "payload": payload })
}

fn meta(id: &str) -> Value {
    codex("session_meta", json!({ "id": id, "cwd": "/app" }))
}

fn prompt(text: &str) -> Value {
    codex(
        "event_msg",
        json!({ "type": "user_message", "message": text }),
    )
}

fn unread_calls(records: &[Value]) -> Value {
    let sandbox = with_transcripts(ON_PROMPT, &[]);
    sandbox.write("work/t", lines_of(records));
    probe(&sandbox, &[])["unreadCalls"].take()
}

#[test]
fn a_repeated_session_meta_loses_nothing_and_a_fork_needs_none_of_its_parent() {
    let sandbox = with_transcripts(ON_PROMPT, &[]);
    let go_on = || prompt("Go on");
    sandbox.write(
        "work/a",
        lines_of(&[meta("a"), go_on(), meta("a"), go_on()]),
    );
    assert_eq!(probe(&sandbox, &[])["kinds"]["prompt"], 2);
    let fork = codex("session_meta", json!({ "id": "b", "forked_from_id": "a" }));
    sandbox.write("work/b", lines_of(&[fork, go_on(), go_on(), go_on()]));
    assert_eq!(probe(&sandbox, &[])["kinds"]["prompt"], 3);
}

#[test]
fn a_patch_event_of_an_unknown_shape_falls_back_on_its_call_or_is_counted() {
    let patch = "*** Begin Patch\n*** Add File: a\n+one\n*** End Patch";
    let call = json!({
        "type": "custom_tool_call", "name": "apply_patch", "call_id": "c", "input": patch,
    });
    for changes in [
        json!(null),
        json!({ "/app/a": { "add": { "content": "one\n" } } }),
    ] {
        let end = json!({
            "type": "patch_apply_end", "call_id": "c", "success": true, "changes": changes,
        });
        let end = codex("event_msg", end);
        let records = [meta("a"), codex("response_item", call.clone()), end.clone()];
        assert_eq!(
            replayed(&lines_of(&records)),
            [r#"write a +1 - new "one\n""#]
        );
        let unread = unread_calls(&[meta("a"), prompt("Go"), end]);
        assert_eq!(unread, json!({ "apply_patch": 1 }));
    }
}

#[test]
fn calls_of_an_unknown_kind_are_counted_once() {
    let item = |id| {
        let item = json!({ "type": "DynamicToolCall", "id": id, "tool": "deploy" });
        codex(
            "event_msg",
            json!({ "type": "item_completed", "item": item }),
        )
    };
    let call = json!({ "type": "function_call", "name": "deploy", "call_id": "c" });
    let call = codex("response_item", call);
    let records = [meta("a"), prompt("Go"), call, item("c"), item("exec-1")];
    assert_eq!(unread_calls(&records), json!({ "deploy": 2 }));

    let message = |role, content| {
        let message = json!({ "role": role, "content": content });
        json!({ "type": "message", "message": message })
    };
    let foreign = json!([{ "type": "tool_use", "name": "bash", "input": {} }]);
    let records = [message("user", json!("Go")), message("assistant", foreign)];
    assert_eq!(unread_calls(&records), json!({ "bash": 1 }));
}

#[test]
fn another_agents_records_do_not_pass_for_claude_codes() {
    let sandbox = with_transcripts(ON_PROMPT, &[]);
    let record = json!({ "type": "user", "message": { "parts": [{ "text": "Go" }] } });
    sandbox.write("t", lines_of(&[record]));
    let ran = sandbox.wa(&["probe", "--transcripts", "t"]);
    ran.exits(2).says("an agent that wa knows");
}

#[test]
fn an_input_may_be_json_in_a_string() {
    let edits = json!([{ "oldText": "one", "newText": "two" }]).to_string();
    let pi = pi_call("write", json!({ "path": "a", "content": "one" }), "done")
        + &pi_call("edit", json!({ "path": "a", "edits": edits }), "done");
    assert_eq!(replayed(&pi)[1], r#"write a +1 -1 "two""#);

    let arguments = json!({ "command": "ls" }).to_string();
    let data = json!({ "toolName": "bash", "arguments": arguments });
    let copilot = lines_of(&[json!({ "type": "tool.execution_start", "data": data })]);
    assert_eq!(replayed(&copilot), [r#"command "ls""#]);
}

#[test]
fn a_file_of_which_only_the_end_of_a_turn_can_be_read_is_named() {
    let sandbox = with_transcripts(ON_PROMPT, &[]);
    let end = codex("event_msg", json!({ "type": "task_complete" }));
    let records = [meta("a"), codex("record_of_next_year", json!({})), end];
    sandbox.write("t", lines_of(&records));
    let ran = sandbox.wa(&["probe", "--transcripts", "t"]);
    ran.exits(2)
        .says("t has no event: wa can read only the ends");
}
