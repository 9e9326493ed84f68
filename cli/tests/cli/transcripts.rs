//! `wa probe --transcripts`, and a transcript in `wa try --events`. The fixtures were recorded from
//! the real agents, which a scripted model led through the same work.

use std::fs;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::*;

const CALC: &str = "def add(a, b):\n    return a - b\n\n\ndef one():\n    return 1\n\n\n\
                    def two():\n    return 2\n";
const ON_EVERY_EVENT: &str = "const detect = () => [{}];
onPrompt({ detect }); onCommand({ detect }); onOutput({ detect }); onTool({ detect });
onWrite({ detect }); onRead({ detect }); onDelete({ detect });";
const LOGS_EVERY_EVENT: &str = "import { onResult, onStop } from 'wa:conversation';
const detect = (event) => {
  const numbers = (lines) => (lines ?? []).map(({ line }) => line).join();
  const { file, cwd, server, tool, status } = event;
  const change = event.event !== 'write' ? '' :
    `+${numbers(event.written)} -${numbers(event.removed)}${file.isNew ? ' new' : ''}`;
  const folder = cwd?.endsWith('/src') && 'in src';
  const facts = [file?.relativePath, change, folder, server && `${server}/${tool}`, status];
  const text = event.text.length > 150 ? `${event.text.slice(0, 50)}…` : event.text;
  console.log([...facts.filter(Boolean), JSON.stringify(text)].join(' '));
};
onPrompt({ detect }); onCommand({ detect }); onOutput({ detect }); onTool({ detect });
onWrite({ detect }); onRead({ detect }); onDelete({ detect });
onResult({ detect }); onStop({ detect });";

pub fn fixture(name: &str) -> String {
    fs::read_to_string(in_repository(&format!(
        "cli/tests/fixtures/transcripts/{name}.jsonl"
    )))
    .unwrap()
}

pub fn with_transcripts(handlers: &str, names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.detector("rule", handlers);
    for name in names {
        sandbox.write(&format!("work/{name}.jsonl"), fixture(name));
    }
    sandbox
}

pub fn probe(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    sandbox
        .wa(&[&["probe", "--json"], arguments, &["--transcripts", "work"]].concat())
        .json()
}

/// What a detector is handed for each event of `transcript`, and then what was skipped.
pub fn replayed(transcript: &str) -> Vec<String> {
    let sandbox = with_transcripts(LOGS_EVERY_EVENT, &[]);
    sandbox.write("t", transcript);
    let report = sandbox
        .wa(&["try", "--json", "--events", "t"])
        .exits(0)
        .json();
    let mut lines = Vec::new();
    for event in report["events"].as_array().unwrap() {
        let logged = event["results"][0]["detectorLogged"][0].as_str().unwrap();
        lines.push(format!(
            "{} {}",
            event["event"].as_str().unwrap(),
            logged.trim_start()
        ));
    }
    for skipped in report["skipped"].as_array().unwrap() {
        let path = without_drives(skipped["path"].as_str().unwrap());
        let reason = skipped["reason"].as_str().unwrap();
        lines.push(format!("skipped {path}: {reason}"));
    }
    lines
}

pub fn lines_of(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// A call of Claude Code and its result. `details` is the record's `toolUseResult`.
pub fn claude_call(name: &str, input: Value, text: &str, details: Value) -> String {
    let call = json!({ "type": "tool_use", "id": "1", "name": name, "input": input });
    let result = json!({ "type": "tool_result", "tool_use_id": "1", "content": text });
    lines_of(&[
        json!({ "type": "assistant", "cwd": "/app", "message": { "content": [call] } }),
        json!({ "type": "user", "cwd": "/app", "message": { "content": [result] },
                "toolUseResult": details }),
    ])
}

pub fn pi_call(name: &str, arguments: Value, text: &str) -> String {
    let call = json!({ "type": "toolCall", "id": "1", "name": name, "arguments": arguments });
    let content = json!([{ "type": "text", "text": text }]);
    lines_of(&[
        json!({ "type": "message", "message": { "role": "assistant", "content": [call] } }),
        json!({ "type": "message", "message": { "role": "toolResult", "toolCallId": "1",
                                                "content": content } }),
    ])
}

fn codex_item(item: Value) -> String {
    lines_of(&[
        json!({ "type": "event_msg", "payload": { "type": "item_completed", "item": item } }),
    ])
}

fn codex_change(status: &str, path: &str, change: Value) -> String {
    codex_item(json!({ "type": "FileChange", "status": status, "changes": { path: change } }))
}

#[test]
fn each_agent_gives_the_events_of_its_actions() {
    for name in ["claude", "codex", "pi"] {
        assert_snapshot!(name, replayed(&fixture(name)).join("\n"));
    }
}

#[test]
fn a_transcript_as_editors_save_it_gives_the_same_events() {
    for name in ["claude", "codex", "pi"] {
        let saved = format!("\u{feff}{}", fixture(name).replace('\n', "\r\n"));
        assert_eq!(replayed(&saved), replayed(&fixture(name)));
    }
}

#[test]
fn the_report_has_rates_context_and_what_failed_commands_hide() {
    let handlers =
        "onCommand({ detect: (event) => event.text.includes('>>') ? [{ match: '>>' }] : [] });
        onOutput({ detect: (event) => event.text.includes('oops') ? [{ line: 1 }] : [] });";
    let all = ["claude", "claude-subagent", "codex", "codex-subagent", "pi"];
    let sandbox = with_transcripts(handlers, &all);
    assert_snapshot!(sandbox.wa(&["probe", "--transcripts", "work", "work/pi.jsonl"]));
    let report = probe(&sandbox, &[]);
    assert_eq!(report["conversations"], 3);
    assert_eq!(
        report["kinds"],
        json!({ "prompt": 8, "command": 10, "output": 5, "write": 11,
                "read": 3, "delete": 1, "tool": 2 })
    );
    assert_eq!(report["events"], 40);
    let principle = &report["principles"][0];
    assert_eq!(principle["firedOnFailedCommands"], 2);
    assert_eq!(
        principle["samples"][0],
        json!({ "path": null, "transcript": "work/claude.jsonl", "line": 28, "event": "command",
                "findings": [{ "match": ">>" }], "places": ["work/claude.jsonl:28"],
                "quotes": ["echo more >> notes.txt"] })
    );
}

#[test]
fn a_long_name_of_a_transcript_is_shortened_to_one_that_try_and_triage_take() {
    let sandbox = with_transcripts("onPrompt({ detect: () => [{}] });", &[]);
    let id = "0b9c1a2f-77aa-4c1e-9d3b-4f2a9c1d3b7e";
    let prompt = |text: &str| lines_of(&[json!({ "event": "prompt", "text": text })]);
    sandbox.write(&format!("work/-home-zoë-app/{id}.jsonl"), prompt("first"));
    let short = "work/…-9d3b-4f2a9c1d3b7e.jsonl:1";
    let probed =
        |options: &[&str]| sandbox.wa(&[&["probe", "--transcripts", "work"], options].concat());
    probed(&[]).says(&format!("  {short}: first"));
    sandbox.wa(&["try", short]).exits(0).says("fired");
    let answered = sandbox.wa(&["triage", "--transcripts", "work", "--right", short]);
    answered.exits(0).says("1 answer");
    let name = short.trim_end_matches(":1");
    sandbox.wa(&["try", "--events", name]).says("fired");
    sandbox.wa(&["probe", "--transcripts", name]).says("first");
    // Scripts read these two.
    probed(&["--all"]).says(&format!("{id}.jsonl:1: "));
    probed(&["--json"]).says(&format!("{id}.jsonl:1"));

    sandbox.write(&format!("work/copy/{id}.jsonl"), prompt("second"));
    probed(&[]).says(&format!("work/copy/{id}.jsonl:1: second"));
    sandbox.wa(&["try", short]).exits(2).says("exactly one");
}

#[test]
fn a_file_of_many_bad_lines_takes_few_lines_of_the_report() {
    let sandbox = with_transcripts("onPrompt({ detect: () => [] });", &[]);
    let prompt = lines_of(&[json!({ "event": "prompt", "text": "go" })]);
    for name in ["work/a", "work/b"] {
        sandbox.write(name, format!("{prompt}{}", "oops\n".repeat(20)));
    }
    let probed = sandbox.wa(&["probe", "--transcripts", "work"]);
    let probed = probed.says("work/b:2 was skipped").says("40 lines");
    assert_eq!(probed.out.matches("was skipped").count(), 6);
}

#[test]
fn advice_counts_in_full_once_for_each_context_and_again_after_a_compaction() {
    let sandbox = with_transcripts("onPrompt({ detect: () => [{}] });", &[]);
    let prompt = json!({ "event": "prompt", "text": "go" });
    let bytes = |records: &[Value]| {
        sandbox.write("work/a", lines_of(records));
        probe(&sandbox, &[])["principles"][0]["contextBytes"]
            .as_u64()
            .unwrap()
    };
    let whole = bytes(std::slice::from_ref(&prompt));
    let summary = bytes(&[prompt.clone(), prompt.clone()]) - whole;
    let advice_below_summary = ADVICE.trim().len() - "Say good, not bad.".len();
    assert_eq!(whole - summary, advice_below_summary as u64);
    assert_eq!(
        bytes(&[
            prompt.clone(),
            json!({ "event": "compact" }),
            prompt.clone()
        ]),
        2 * whole
    );
    let of_subagent = json!({ "event": "prompt", "text": "go", "agent": "sub" });
    assert_eq!(bytes(&[prompt.clone(), of_subagent]), 2 * whole);

    sandbox.write("work/b", lines_of(&[prompt]));
    let principle = &probe(&sandbox, &[])["principles"][0];
    assert_eq!(principle["contextBytes"], 3 * whole);
    assert_eq!(
        principle["worstConversation"],
        json!({ "transcript": "work/a", "contextBytes": 2 * whole })
    );
}

#[test]
fn a_subagent_acts_between_the_records_of_its_parent() {
    let handlers =
        "onWrite({ globs: ['sub.txt'], detect: () => [{}] }); onPrompt({ detect: () => [{}] });";
    for (names, expected) in [
        (["claude", "claude-subagent"], json!([3, 32, 5, 43])),
        (["codex", "codex-subagent"], json!([6, 35, 8, 52])),
    ] {
        let report = probe(&with_transcripts(handlers, &names), &[]);
        assert_eq!(each(&report["principles"][0]["samples"], "line"), expected);
    }
}

#[test]
fn the_folder_supplies_project_files_and_the_version_that_was_edited() {
    let handlers = "import fs from 'node:fs';
        onWrite({ globs: ['calc.py'], *detect(event) {
          if (!fs.existsSync('notes.txt')) return;
          for (const { line } of event.written) yield { line };
          yield* event.removed;
        } });";
    let sandbox = with_transcripts(handlers, &["codex"]);
    let without = probe(&sandbox, &[]);
    assert_eq!(without["principles"][0]["selected"], 0);
    assert_eq!(without["skipped"][0]["count"], 1);

    sandbox.write("app/notes.txt", "log\n");
    let commit = |text: &str| {
        sandbox.write("app/calc.py", text);
        sandbox.git(&["-C", "app", "init", "--quiet"]);
        sandbox.git(&["-C", "app", "add", "--all"]);
        sandbox.git(&["-C", "app", "commit", "--quiet", "--message", "change"]);
    };
    commit(&format!("# The same lines, at other numbers.\n{CALC}"));
    assert_eq!(probe(&sandbox, &["app"])["skipped"][0]["count"], 1);
    commit(CALC);
    commit(&CALC.replace("a - b", "a + b"));
    let with = probe(&sandbox, &["app"]);
    assert_eq!(with["skipped"], json!([]));
    assert_eq!(
        with["principles"][0]["samples"][0]["findings"],
        json!([{ "line": 2 }, { "line": 2, "removed": true }])
    );
}

#[test]
fn without_the_folder_nothing_of_the_disk_is_seen() {
    let handlers = "import fs from 'node:fs';
        onPrompt({ detect: (event) => fs.existsSync(`${event.cwd}/secret`) ? [{}] : [] });";
    let sandbox = with_transcripts(handlers, &[]);
    sandbox.write("app/secret", "");
    sandbox.write(
        "work/pi.jsonl",
        fixture("pi").replace(
            "/home/dev/app",
            &wa_common::files::slashed(&sandbox.path("app")),
        ),
    );
    sandbox
        .wa(&["probe", "--transcripts", "work"])
        .exits(0)
        .says("2      0  0.0%")
        .says("It asked for project files");
    sandbox
        .wa(&["probe", "app", "--transcripts", "work"])
        .exits(0)
        .says("(2 of 2)")
        .never_says("It asked");
}

#[test]
fn claude_codes_files_are_rebuilt_from_earlier_records_and_never_guessed() {
    let edit = |old: &str, new: &str, details: Value| {
        claude_call(
            "Edit",
            json!({ "file_path": "/app/a", "old_string": old, "new_string": new }),
            "",
            details,
        )
    };
    let hunk = |start: usize, lines: Value| {
        let hunk = json!({ "oldStart": start, "newStart": start, "lines": lines });
        json!({ "originalFile": null, "structuredPatch": [hunk] })
    };
    let part =
        json!({ "file": { "content": "\tB", "startLine": 2, "numLines": 1, "totalLines": 4 } });
    let read_part = claude_call(
        "Read",
        json!({ "file_path": "/app/a", "limit": 1 }),
        "",
        part,
    );
    let transcript = [
        read_part.clone(),
        claude_call(
            "Read",
            json!({ "file_path": "/app/a" }),
            "1\ta\n2\t\tb\n3\tc\n4\t",
            Value::Null,
        ),
        edit("b", "B", hunk(1, json!([" a", "-  b", "+  B", " c"]))),
        read_part,
        edit("a", "", hunk(1, json!(["-a", "   B"]))),
        // A command has moved the line since.
        edit("c", "C", hunk(7, json!(["-c", "+C"]))),
        edit("B", "b", Value::Null),
    ];
    assert_eq!(
        replayed(&transcript.concat()),
        [
            r#"read a "a\n\tb\nc\n""#,
            r#"write a +2 -2 "a\n\tB\nc\n""#,
            r#"read a "a\n\tB\nc\n""#,
            r#"write a + -1 "\tB\nc\n""#,
            "skipped /app/a (t:2): the transcript holds only a part of the file that it reads",
            "skipped /app/a (t:12): the file that it edits cannot be rebuilt",
            "skipped /app/a (t:14): the file that it edits cannot be rebuilt",
        ]
    );
}

#[test]
fn pis_edits_keep_line_ends_and_all_apply_to_the_original() {
    let swap = json!([{ "oldText": "a", "newText": "b" }, { "oldText": "b", "newText": "a\nc" }]);
    let transcript = [
        lines_of(&[json!({ "type": "session", "cwd": "C:\\my app" })]),
        pi_call(
            "write",
            json!({ "path": "src\\x", "content": "a\r\nb\r\n" }),
            "",
        ),
        pi_call(
            "edit",
            json!({ "path": "C:\\my app\\src\\x", "edits": swap }),
            "",
        ),
        pi_call(
            "edit",
            json!({ "path": "src/x", "oldText": "c", "newText": "d" }),
            "",
        ),
        pi_call(
            "read",
            json!({ "path": "y" }),
            "y\n\n[Showing lines 1-1 of 9. Use offset=2 to continue.]",
        ),
    ];
    let events = replayed(&transcript.concat());
    assert!(events[1].starts_with("write src/x +1,2,3 -"), "{events:?}");
    assert_eq!(events[2], r#"write src/x +3 -3 "b\r\na\r\nd\r\n""#);
    assert!(events[3].ends_with("only a part of the file that it reads"));
}

#[test]
fn codex_moves_files_and_a_failed_patch_leaves_them_unknown() {
    let diff = "@@ -2 +2,2 @@\n-b\n\\ No newline at end of file\n+B\n+c\n";
    let undo = json!({ "type": "update", "unified_diff": "@@ -1 +1 @@\n-a\n+A\n" });
    let transcript = [
        lines_of(&[json!({ "type": "session_meta", "payload": { "cwd": "/app" } })]),
        codex_change(
            "completed",
            "/app/x",
            json!({ "type": "add", "content": "a\nb" }),
        ),
        codex_change(
            "completed",
            "/app/x",
            json!({ "type": "update", "unified_diff": diff, "move_path": "/app/y" }),
        ),
        codex_change("failed", "/app/y", undo.clone()),
        codex_change("completed", "/app/y", undo),
    ];
    assert_eq!(
        replayed(&transcript.concat()),
        [
            r#"write x +1,2 - new "a\nb""#,
            r#"write y +2,3 -2 "a\nB\nc\n""#,
            "skipped /app/y (t:5): the file that it edits cannot be rebuilt",
        ]
    );
}

#[test]
fn bad_lines_are_counted_and_files_without_events_are_named() {
    let sandbox = with_transcripts("onPrompt({ detect() {} });", &[]);
    let half_an_emoji = r#"{"type":"message","message":{"role":"user","content":"cut \ud83d"}}"#;
    let too_long = "x".repeat(17 << 20);
    let pi = fixture("pi");
    let odd = "[1]\n{\"type\":7}\n{\"type\":\"message\",\"message\":[]}";
    sandbox.write(
        "work/pi.jsonl",
        format!(
            "junk\n{pi}{odd}\n{too_long}\n{half_an_emoji}\n{}",
            &half_an_emoji[..30]
        ),
    );
    sandbox.write("work/other/empty.jsonl", "");
    sandbox.write("work/other/quiet.jsonl", pi.lines().next().unwrap());
    sandbox.write("work/other/utf16.jsonl", b"\xff\xfe{\0");
    sandbox.write("work/other/agent-1.meta.json", "{}");
    let report = probe(&sandbox, &[]);
    assert_eq!(report["kinds"]["prompt"], 3);
    assert_eq!(report["badLineCount"], 3);
    assert_snapshot!(sandbox.wa(&["probe", "--transcripts", "work"]));
    sandbox
        .wa(&["probe", "--transcripts", "work/other"])
        .exits(2)
        .says("work/other/quiet.jsonl has no event");
    sandbox
        .wa(&["probe", "--transcripts", "missing"])
        .exits(2)
        .says("missing does not exist")
        .says("~/.codex/sessions");
    sandbox
        .wa(&["probe", "--commits", "1", "--transcripts", "work"])
        .exits(2);
}

#[test]
fn against_lists_the_commands_that_were_gained_and_lost() {
    let handlers = "onCommand({ detect: (event) => event.text.includes('hello') ? [{}] : [] });";
    let sandbox = with_transcripts(handlers, &["pi"]);
    sandbox.commit();
    sandbox.replace("rule/detector.ts", "hello", "oops");
    sandbox
        .wa(&["probe", "--against", "HEAD", "--transcripts", "work"])
        .exits(0)
        .says("gained work/pi.jsonl:19: echo oops >&2; exit 3")
        .says("lost work/pi.jsonl:17: echo hello");
}

#[test]
fn a_transcripts_text_stays_text_and_is_never_run() {
    let sandbox = with_transcripts(ON_EVERY_EVENT, &[]);
    let text = "touch ran <script>\u{1b}[2J\u{202e}{{ 6 * 7 }}";
    let transcript = [
        pi_call("bash", json!({ "command": text }), text),
        pi_call("write", json!({ "path": text, "content": text }), ""),
        pi_call(
            "edit",
            json!({ "path": text, "oldText": "absent", "newText": "" }),
            "",
        ),
    ];
    // Windows has no names with angle brackets or control characters.
    let name = if cfg!(windows) { "a" } else { "<img>\u{1b}" };
    sandbox.write(&format!("work/{name}.jsonl"), transcript.concat() + "junk");
    let ran = sandbox
        .wa(&["probe", "--html", "page.html", "--transcripts", "work"])
        .exits(0)
        .says("<script>\\u{1b}[2J");
    let page = sandbox.read("page.html");
    assert!(
        page.contains("<code>touch ran &lt;script&gt;") && page.contains("{{ 6 * 7 }}"),
        "{page}"
    );
    assert!(
        page.matches("<script").count() == 1 && !page.contains("<img"),
        "{page}"
    );
    for shown in [page, ran.to_string()] {
        assert!(!shown.contains(['\u{1b}', '\u{202e}']), "{shown}");
    }
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn a_rule_that_files_cannot_reach_names_the_flag_and_has_no_rate() {
    let sandbox = Sandbox::new();
    sandbox.write("app/a.ts", "a");
    for (handlers, flag) in [
        ("onCommand({ detect() {} });", "--transcripts"),
        ("onDelete({ detect() {} });", "--commits"),
        (
            "onWrite({ detect: (event) => event.removed });",
            "--commits",
        ),
        (
            "onWrite({ detect: ({ written, removed }) => removed });",
            "--commits",
        ),
    ] {
        sandbox.detector("rule", handlers);
        sandbox
            .wa(&["probe", "app", "--html", "page.html"])
            .exits(0)
            .says("did not run")
            .says(flag)
            .never_says("0.0%");
        let page = sandbox.read("page.html");
        assert!(page.contains(flag) && !page.contains("0.0%"), "{page}");
    }
    sandbox.detector("rule", "// Nothing is removed.\nonWrite({ detect() {} });");
    sandbox
        .wa(&["probe", "app"])
        .says(" 0.0% ")
        .never_says("did not run");
}
