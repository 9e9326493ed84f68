//! The transcripts of each agent and version. The fixtures were recorded from the real agents,
//! which a scripted model led through the same work. The other records are of kinds that such a run
//! does not give.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::*;
use crate::transcripts::*;

const ON_RESULT_AND_STOP: &str = "import { onResult, onStop } from 'wa:conversation';
onResult({ detect() {} }); onStop({ detect() {} });";

/// A sandbox whose folder `work` holds the fixtures of one run.
fn recorded_run(run: &str, handlers: &str) -> Sandbox {
    let sandbox = with_transcripts(handlers, &[]);
    let folder = in_repository(&format!("cli/tests/fixtures/transcripts/{run}"));
    for (name, bytes) in files_below(&folder) {
        sandbox.write(&format!("work/{name}"), bytes);
    }
    sandbox
}

/// The events of each file on its own, and then the counts for all together.
fn check_run(run: &str) {
    let sandbox = recorded_run(run, ON_RESULT_AND_STOP);
    let mut lines = Vec::new();
    for (name, bytes) in sandbox.tree("work") {
        // A fork starts with the events of the file that it was made from.
        if !name.starts_with("fork") {
            lines.push(format!("# {name}"));
            lines.extend(replayed(&String::from_utf8(bytes).unwrap()));
        }
    }
    let report = probe(&sandbox, &[]);
    lines.push("# together".to_owned());
    for key in ["conversations", "kinds", "unreadCalls", "withoutEvents"] {
        lines.push(format!("{key} {}", report[key]));
    }
    assert_snapshot!(run, lines.join("\n"));
}

#[test]
fn versions_of_claude_code() {
    ["claude-1.0.100", "claude-2.1.30", "claude-2.1.160"]
        .into_iter()
        .for_each(check_run);
}

#[test]
fn versions_of_codex() {
    for run in [
        "0.28.0",
        "0.64.0",
        "0.120.0",
        "0.144.0-scripts",
        "0.144.0-migrated",
        "0.177.3-direct",
        "0.177.3-blocked",
    ] {
        check_run(&format!("codex-{run}"));
    }
}

#[test]
fn versions_of_pi() {
    ["pi-0.13.2", "pi-0.31.1", "pi-1.11.0"]
        .into_iter()
        .for_each(check_run);
}

#[test]
fn copilot() {
    for run in ["", "-patch", "-views"] {
        check_run(&format!("copilot-1.0.102{run}"));
    }
}

#[test]
fn opencode() {
    ["opencode-1.19.5", "opencode-1.19.5-patch"]
        .into_iter()
        .for_each(check_run);
}

/// The places of all findings.
fn places(sandbox: &Sandbox, arguments: &[&str]) -> Vec<String> {
    let report = probe(sandbox, &[&["--all"], arguments].concat());
    let samples = report["principles"][0]["samples"].as_array().unwrap();
    let places = samples
        .iter()
        .flat_map(|it| it["places"].as_array().unwrap());
    places.map(|it| it.as_str().unwrap().to_owned()).collect()
}

fn tried(sandbox: &Sandbox, place: &str) -> Value {
    sandbox.wa(&["try", "--json", place]).exits(0).json()["events"].clone()
}

#[test]
fn copied_work_counts_in_the_conversation_that_did_it() {
    let on_prompt = "onPrompt({ detect: () => [{}] });";
    for run in [
        "claude-1.0.100",
        "claude-2.1.160",
        "pi-1.11.0",
        "opencode-1.19.5",
    ] {
        let found = places(&recorded_run(run, on_prompt), &[]);
        assert!(found[0].starts_with("work/main."), "{found:?}");
        assert!(found.last().unwrap().starts_with("work/fork."), "{found:?}");
    }

    let sandbox = recorded_run("codex-0.120.0", on_prompt);
    let alone = probe(&sandbox, &[])["kinds"].clone();
    let meta = json!({ "id": "fork", "forked_from_id": "main", "cwd": "/home/dev/app" });
    let own = json!({ "timestamp": "2030", "type": "session_meta", "payload": meta });
    let copy = sandbox
        .read("work/main.jsonl")
        .replace("\"timestamp\":\"2026", "\"timestamp\":\"2030");
    sandbox.write("work/a.jsonl", format!("{own}\n{copy}"));
    let report = probe(&sandbox, &[]);
    assert_eq!(report["kinds"], alone);
    let reason = report["withoutEvents"][0]["reason"].as_str().unwrap();
    assert!(
        reason.contains("copied from another transcript"),
        "{report}"
    );

    // The fork goes on from the files that the copied work has left.
    let patch = "*** Begin Patch\n*** Update File: src/moved.txt\n@@\n-Y\n+z\n*** End Patch";
    let more = codex_call("apply_patch", json!({ "input": patch }), "Done!");
    sandbox.write("work/a.jsonl", format!("{own}\n{copy}{more}"));
    assert_eq!(probe(&sandbox, &[])["kinds"]["write"], 4);
}

#[test]
fn a_worktree_is_a_project_also_after_it_has_gone() {
    let handlers = "onWrite({ globs: ['src/**'], detect: () => [{}] });";
    let sandbox = recorded_run("claude-2.1.160", handlers);
    sandbox.git(&["init", "--quiet", "app"]);
    for arguments in [&[][..], &["app"]] {
        let found = places(&sandbox, arguments);
        assert!(
            found.len() == 1 && found[0].ends_with(":src/w.txt:1"),
            "{found:?}"
        );
    }
}

#[test]
fn a_place_names_one_of_the_calls_in_a_record() {
    let sandbox = recorded_run(
        "pi-1.11.0",
        "onCommand({ detect: (event) => /exit 4|in$/.test(event.text) ? [{}] : [] });",
    );
    let found = places(&sandbox, &[]);
    assert_eq!(found, ["work/main.jsonl:30#1", "work/main.jsonl:30#5"]);
    assert_eq!(
        each(&tried(&sandbox, &found[1]), "event"),
        json!(["command"])
    );
    assert!(
        tried(&sandbox, "work/main.jsonl:30")
            .as_array()
            .unwrap()
            .len()
            > 3
    );
}

#[test]
fn a_place_in_a_subagent_has_the_memory_of_its_parent() {
    let handlers = "import { memory } from 'wa:conversation';
        const prompts = memory('prompts', 0);
        onPrompt({ detect() { prompts.value++; } });
        onCommand({ detect: (event) => prompts.value === 2 ? [{}] : [] });";
    for run in ["claude-2.1.160", "codex-0.177.3-direct", "opencode-1.19.5"] {
        let sandbox = recorded_run(run, handlers);
        let found = places(&sandbox, &[]);
        let place = found
            .iter()
            .find(|place| place.contains("subagent"))
            .unwrap();
        assert_eq!(
            tried(&sandbox, place)[0]["results"][0]["verdict"],
            "fired",
            "{place}"
        );
    }
}

#[test]
fn a_place_in_a_fork_has_the_memory_that_the_probe_had() {
    let handlers = "import { memory } from 'wa:conversation';
        const prompts = memory('prompts', 0);
        onPrompt({ detect: () => prompts.value++ === 0 ? [{}] : [] });";
    for run in ["claude-2.1.160", "pi-1.11.0"] {
        let sandbox = recorded_run(run, handlers);
        let found = places(&sandbox, &[]);
        // The fork's own first prompt, and the copy of the original's.
        let copied = "work/fork.jsonl:4".to_owned();
        for place in [&found[1], &copied] {
            assert!(place.starts_with("work/fork."), "{found:?}");
            let verdict = &tried(&sandbox, place)[0]["results"][0]["verdict"];
            assert_eq!(verdict, "fired", "{place}");
        }
    }
}

#[test]
fn an_export_gives_the_same_events_however_it_is_saved() {
    let sandbox = recorded_run("opencode-1.19.5", "onCommand({ detect: () => [{}] });");
    let export = sandbox.read("work/main.json");
    let on_one_line = serde_json::from_str::<Value>(&export).unwrap().to_string();
    let from_windows = format!("\u{feff}{}", export.replace('\n', "\r\n"));
    assert_eq!(replayed(&on_one_line), replayed(&export));
    assert_eq!(replayed(&from_windows), replayed(&export));
    let with_notice = format!("Exporting session: ses_1\n{export}");
    assert_eq!(replayed(&with_notice), replayed(&export));

    sandbox.write("work/main.json", on_one_line);
    for place in places(&sandbox, &[]) {
        assert_eq!(tried(&sandbox, &place)[0]["event"], "command", "{place}");
    }
}

#[test]
fn opencodes_turn_goes_on_after_an_automatic_compaction() {
    let says = |text: &str| {
        json!({ "info": { "role": "assistant", "finish": "stop" },
                "parts": [{ "type": "text", "text": text }] })
    };
    let compaction = |is_automatic: bool| {
        json!({ "info": { "role": "user" },
                "parts": [{ "type": "compaction", "auto": is_automatic }] })
    };
    let messages = [says("a"), compaction(true), says("b"), compaction(false)];
    let export = json!({ "info": { "id": "ses_1" }, "messages": messages });
    assert_eq!(replayed(&export.to_string()), [r#"stop "b""#]);
}

#[test]
fn a_file_that_cannot_be_read_is_named_with_its_reason() {
    let sandbox = with_transcripts("onPrompt({ detect() {} });", &[]);
    let session = json!({ "type": "session", "cwd": "/app" });
    let unknown = pi_call("teleport", json!({ "command": "ls" }), "ok");
    let cases: [(&[u8], &str); 6] = [
        (
            b"{\n  \"info\": {},\n}",
            "one JSON document, but it is not JSON",
        ),
        (
            b"SQLite format 3\0{\"event\":\"compact\"}",
            "it is a database",
        ),
        (b"\x28\xb5\x2f\xfd", "`zstd -d`"),
        (
            b"{\n  \"info\": {\n",
            "one JSON document, but it is cut off",
        ),
        (
            &format!("{session}\n{{\"type\":\"mess").into_bytes(),
            "1 line of it cannot be read",
        ),
        (unknown.as_bytes(), "wa cannot read its calls of teleport"),
    ];
    for (content, reason) in cases {
        sandbox.write("work/a", content);
        sandbox
            .wa(&["probe", "--transcripts", "work"])
            .exits(2)
            .says(reason);
    }
    sandbox.write(
        "work/a",
        fixture("pi") + &unknown + &unknown + &pi_call("grep", json!({}), ""),
    );
    assert_eq!(
        probe(&sandbox, &[])["unreadCalls"],
        json!({ "teleport": 2 })
    );
    sandbox
        .wa(&["probe", "--transcripts", "work"])
        .says("wa cannot read 2 calls: 2 of teleport");
}

#[test]
fn what_the_user_types_to_claude_code_is_a_prompt_and_an_answer_ends_the_turn() {
    let user = |text: &str| json!({ "type": "user", "message": { "content": text } });
    let queued = |mode: &str, prompt: Value| {
        let attachment = json!({ "type": "queued_command", "commandMode": mode, "prompt": prompt });
        json!({ "type": "attachment", "attachment": attachment })
    };
    let answer = |id: &str, block: Value| {
        let message = json!({ "id": id, "content": [block] });
        json!({ "type": "assistant", "message": message })
    };
    let says = |text: &str| json!({ "type": "text", "text": text });
    let search = json!({ "type": "tool_use", "id": "1", "name": "Grep", "input": {} });
    let records = [
        user("<command-name>/model</command-name>\n<command-message>model</command-message>"),
        user("<command-message>fix</command-message>\n<command-name>/fix</command-name>"),
        answer("a", says("First a search.")),
        answer("a", search),
        queued("prompt", json!([says("also this")])),
        queued("task-notification", json!("<task-notification>done")),
        answer("b", says("Half an")),
        user("[Request interrupted by user]"),
        user("go on"),
        json!({ "type": "assistant", "isApiErrorMessage": true,
                "message": { "content": [says("Error")] } }),
        user("again"),
        answer("c", json!({ "type": "thinking" })),
        answer("c", says("Done.")),
    ];
    assert_eq!(
        replayed(&lines_of(&records)),
        [
            r#"prompt "/fix""#,
            r#"prompt "also this""#,
            r#"prompt "go on""#,
            r#"prompt "again""#,
            r#"stop "Done.""#
        ]
    );
}

#[test]
fn a_file_keeps_the_line_ends_that_claude_code_leaves_out() {
    let input = json!({ "file_path": "a", "old_string": "b", "new_string": "c" });
    let transcript = [
        claude_call(
            "Write",
            json!({ "file_path": "a", "content": "a\r\nb\r\n" }),
            "",
            Value::Null,
        ),
        claude_call("Edit", input, "", json!({ "originalFile": "a\nb\n" })),
    ];
    assert_eq!(
        replayed(&transcript.concat())[1],
        r#"write a +2 -2 "a\r\nc\r\n""#
    );
}

#[test]
fn pis_footers_and_early_diffs_do_not_lose_a_file() {
    let read = |range: Value, text: &str| {
        let input = json!({ "path": "a", "offset": range[0], "limit": range[1] });
        pi_call("read", input, text)
    };
    let edit = |old: &str, diff: &str| {
        let call = pi_call(
            "edit",
            json!({ "path": "~/app/a", "oldText": old, "newText": "x" }),
            "",
        );
        let details = json!({ "diff": diff });
        call.replace(
            r#""toolCallId""#,
            &format!(r#""details":{details},"toolCallId""#),
        )
    };
    let transcript = [
        lines_of(&[json!({ "type": "session", "cwd": "/srv/builder/app" })]),
        read(
            json!([1, 2]),
            "a\nb\n\n[3 more lines in file. Use offset=3 to continue]",
        ),
        read(json!([3, 9]), "c\nd\n"),
        read(
            json!([2, 1]),
            "b\n\n... (3 more lines not shown. Use offset=3 to continue reading)",
        ),
        read(
            json!([7, 1]),
            "Error: Offset 7 is beyond end of file (5 lines total)",
        ),
        edit("d", "   ...\n 1 c\n-4 d\n+4 x"),
        // A command has moved the line since.
        edit("c", " 4 b\n-5 c\n+5 x"),
        pi_call(
            "bash",
            json!({ "command": "make" }),
            "Command failed\n\nCommand exited with code 2",
        ),
    ];
    assert_eq!(
        replayed(&transcript.concat()),
        [
            r#"read a "a\nb\nc\nd\n""#,
            r#"read a "a\nb\nc\nd\n""#,
            r#"write a +4 -4 "a\nb\nc\nx\n""#,
            r#"command "make""#,
            r#"result failed """#,
            "skipped /srv/builder/app/a (t:3): the transcript holds only a part of the file that \
             it reads",
            "skipped /srv/builder/app/a (t:13): the file that it edits cannot be rebuilt",
        ]
    );
}

fn codex_record(kind: &str, payload: Value) -> String {
    lines_of(&[json!({ "type": kind, "payload": payload })])
}

fn codex_call(name: &str, arguments: Value, output: &str) -> String {
    let arguments = arguments.to_string();
    let call =
        json!({ "type": "function_call", "name": name, "call_id": "c", "arguments": arguments });
    let result = json!({ "type": "function_call_output", "call_id": "c", "output": output });
    codex_record("response_item", call) + &codex_record("response_item", result)
}

#[test]
fn codexs_calls_count_once_whichever_records_they_have() {
    let end = |id: &str, line: &str, source: &str| {
        let event = json!({ "type": "exec_command_end", "call_id": id, "source": source,
            "command": ["/bin/zsh", "-lc", line], "aggregated_output": "all", "exit_code": 1 });
        codex_record("event_msg", event)
    };
    let header = "Command: zsh -lc 'echo \nOutput:'\nChunk ID: 1\nWall time: 1 seconds\n\
                  Process exited with code 1\nOutput:\npart";
    let call = codex_call("exec_command", json!({ "cmd": "make" }), header);
    let (start, output) = call.split_at(call.find('\n').unwrap() + 1);
    let event = end("c", "make", "unified_exec_startup");
    let made = |text: &str| {
        [
            r#"command "make""#.to_owned(),
            format!(r#"output "{text}""#),
            format!(r#"result failed "{text}""#),
        ]
    };
    assert_eq!(replayed(&[start, &event, output].concat()), made("all"));
    assert_eq!(replayed(&[&event, start, output].concat()), made("all"));
    assert_eq!(replayed(&[start, output, &event].concat()), made("part"));

    let others = [
        end("user", "ls", "user_shell"),
        codex_call(
            "shell",
            json!({ "command": ["rg", "-c", "a b"] }),
            "exec command rejected by user",
        ),
        codex_call("js_repl", json!({}), ""),
    ];
    assert_eq!(
        replayed(&others.concat()),
        [
            r#"command "rg -c 'a b'""#,
            "skipped 1 call of js_repl (t): wa cannot read such a call"
        ]
    );
}

#[test]
fn only_the_certain_commands_of_a_legacy_script_are_taken() {
    let code = "// tools.exec_command({ cmd: 'in a comment' })
        const all = await Promise.all([
          tools.exec_command({ cmd: 'echo \\'(a)\\'', workdir: `/app/src`, yield_time_ms: 10 }),
          tools.exec_command({ cmd: `echo ${b}` }),
        ]);
        if (all[0].exit_code) await tools.exec_command({ cmd: 'perhaps' });";
    let call = json!({ "type": "custom_tool_call", "name": "exec", "call_id": "c", "input": code });
    let result = json!({ "type": "custom_tool_call_output", "call_id": "c", "output": "a" });
    assert_eq!(
        replayed(
            &[call, result]
                .map(|it| codex_record("response_item", it))
                .concat()
        ),
        [
            r#"command in src "echo '(a)'""#,
            r#"result in src unknown """#,
            "skipped 2 calls of exec_command in a script (t): wa cannot read such a call",
        ]
    );
}

#[test]
fn a_log_replays_each_conversation_and_action_as_the_hook_had_them() {
    let handlers = "const detect = () => [{}];
        onPrompt({ detect }); onWrite({ detect }); onOutput({ detect });";
    let sandbox = with_transcripts(handlers, &[]);
    for (version, conversations, messages, whole) in [(1, 1, 5, 2), (2, 2, 4, 3)] {
        let path = format!("cli/tests/fixtures/hook-log-{version}/events.jsonl");
        let log = std::fs::read_to_string(in_repository(&path)).unwrap();
        sandbox.write("work/log", &log);
        let report = probe(&sandbox, &[]);
        assert_eq!(
            [&report["conversations"], &report["events"]],
            [conversations, 6]
        );
        let ran = sandbox
            .wa_with_input(&["try", "--events", "-"], &log)
            .exits(0);
        assert_eq!(ran.out.matches("<wellactually>").count(), messages, "{ran}");
        let last_line = ADVICE.trim().lines().next_back().unwrap();
        assert_eq!(ran.out.matches(last_line).count(), whole, "{ran}");
    }
    assert_eq!(
        places(&sandbox, &[]),
        [
            "work/log:1",
            "work/log:4:a.ts:1",
            "work/log:5:1",
            "work/log:2",
            "work/log:8"
        ]
    );
}
