//! `wa hook` on the payloads of a conversation.

use serde_json::{Value, json};
use wa_common::files::slashed;

use crate::support::{Ran, Sandbox, each};

const WHOLE_ADVICE: &str = "Enough advice below the summary";
const SUMMARY: &str = "Say good, not bad.";
/// It fires on the word "bad" in any event.
const HANDLERS: &str = r#"
const inText = (event) => (event.text.includes("bad") ? [{ match: "bad" }] : []);
const isBad = (line) => line.text.includes("bad");
onWrite({ globs: ["*.ts"], detect: (event) => [...event.written, ...event.removed].filter(isBad) });
onRead({ globs: ["*.ts"], detect: inText });
onDelete({ globs: ["*.ts"], detect: inText });
for (const on of [onPrompt, onCommand, onOutput, onTool]) on({ detect: inText });
"#;

/// A project with the principle `no-bad`, and an agent's conversation in it.
pub struct Talk {
    pub sandbox: Sandbox,
}

impl Talk {
    pub fn new() -> Self {
        let sandbox = Sandbox::new();
        sandbox.detector("rules/no-bad", HANDLERS);
        Self { sandbox }
    }

    /// `own` with the keys that every payload has.
    pub fn payload(&self, own: Value) -> String {
        let mut payload = json!({ "session_id": "one", "cwd": self.sandbox.root });
        for (key, value) in own.as_object().unwrap() {
            payload[key] = value.clone();
        }
        payload.to_string()
    }

    #[track_caller]
    pub fn call(&self, flags: &[&str], own: Value) -> Ran {
        let arguments = [&["hook", "-p", "rules"], flags].concat();
        let payload = self.payload(own);
        self.sandbox.wa_with_input(&arguments, &payload).exits(0)
    }

    /// What the agent reads.
    #[track_caller]
    pub fn send(&self, own: Value) -> String {
        context(&self.call(&[], own))
    }

    /// The events that a payload gives, as the log has them.
    pub fn events(&self, own: Value) -> Value {
        self.sandbox.write("log.jsonl", "");
        self.call(&["--log", "log.jsonl"], own);
        let log = self.sandbox.read("log.jsonl");
        let parse = |line| serde_json::from_str::<Value>(line).unwrap();
        log.lines().map(parse).collect()
    }
}

pub fn context(ran: &Ran) -> String {
    if ran.out.is_empty() {
        return String::new();
    }
    let answer = ran.json();
    let text = &answer["hookSpecificOutput"]["additionalContext"];
    text.as_str().unwrap().to_owned()
}

pub fn prompt(text: &str) -> Value {
    json!({ "hook_event_name": "UserPromptSubmit", "prompt": text })
}

pub fn before(tool: &str, input: Value) -> Value {
    json!({
        "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input, "tool_use_id": "t",
    })
}

pub fn after(tool: &str, input: Value, response: Value) -> Value {
    let mut payload = before(tool, input);
    payload["hook_event_name"] = json!("PostToolUse");
    payload["tool_response"] = response;
    payload
}

pub fn after_command(printed: &str) -> Value {
    after("Bash", json!({ "command": "make" }), json!(printed))
}

pub fn is_whole(message: &str) -> bool {
    message.contains(WHOLE_ADVICE)
}

pub fn is_summary(message: &str) -> bool {
    message.contains(SUMMARY) && !is_whole(message)
}

#[test]
fn the_answer_is_the_message_of_try_and_has_no_other_key() {
    let talk = Talk::new();
    let tried = talk.sandbox.wa(&["try", "--command", "bad", "--json"]);
    let answer = talk.call(&[], before("Bash", json!({ "command": "bad" })));
    let expected = json!({ "hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "additionalContext": tried.json()["events"][0]["message"],
    }});
    assert_eq!(answer.json(), expected);
    assert!(is_whole(&context(&answer)));
    let quiet = talk.call(&[], before("Bash", json!({ "command": "good" })));
    assert_eq!((quiet.out.as_str(), quiet.err.as_str()), ("", ""));
}

#[test]
fn each_context_reads_the_whole_advice_once() {
    let talk = Talk::new();
    let with = |key: &str, value: &str| {
        let mut payload = prompt("bad");
        payload[key] = json!(value);
        talk.send(payload)
    };
    assert!(is_whole(&talk.send(prompt("bad"))));
    assert!(is_summary(&talk.send(prompt("bad"))));
    assert!(is_whole(&with("agent_id", "helper")));
    assert!(is_summary(&with("agent_id", "helper")));
    assert!(is_whole(&with("session_id", "two")));

    talk.send(json!({ "hook_event_name": "SessionStart", "source": "resume" }));
    assert!(is_summary(&talk.send(prompt("bad"))));
    for compaction in [
        json!({ "hook_event_name": "SessionStart", "source": "compact" }),
        json!({ "hook_event_name": "PostCompact" }),
    ] {
        assert_eq!(talk.send(compaction), "");
        assert!(is_whole(&talk.send(prompt("bad"))));
        assert!(is_whole(&with("agent_id", "helper")));
    }

    // The user may resume, so only the copies of the project's files go at the end.
    talk.send(json!({ "hook_event_name": "SessionEnd" }));
    assert!(is_summary(&talk.send(prompt("bad"))));
}

#[test]
fn each_action_gives_its_events() {
    let talk = Talk::new();
    talk.sandbox.write("a.ts", "one\ntwo\nthree\n");
    let kinds = |payload| each(&talk.events(payload), "event");
    let file = json!({ "file_path": "a.ts" });
    let task = json!({ "prompt": "go" });
    assert_eq!(kinds(before("Agent", task.clone())), json!(["prompt"]));
    assert_eq!(kinds(before("mcp__a__b", json!({}))), json!(["tool"]));
    assert_eq!(
        kinds(after("Read", file.clone(), json!({}))),
        json!(["read"])
    );
    for silent in [
        before("Read", file),
        after("Agent", task, json!({})),
        prompt("<task-notification>done</task-notification>"),
    ] {
        assert_eq!(kinds(silent), json!([]));
    }
    for without_output in [
        after_command(" \n"),
        json!({ "hook_event_name": "PostToolUseFailure", "tool_name": "Bash",
                "tool_input": { "command": "make" }, "error": "bad" }),
    ] {
        assert_eq!(kinds(without_output), json!(["result"]));
    }

    let streams = json!({ "stdout": "out", "stderr": "err" });
    let output = talk.events(after("Bash", json!({ "command": "make" }), streams));
    assert_eq!(each(&output, "text"), json!(["out\nerr", "out\nerr"]));

    let input = json!({ "file_path": "a.ts", "old_string": "one\n2", "new_string": "one\ntwo" });
    let original = json!({ "originalFile": "one\n2\nthree\n" });
    let edit = talk.events(after("Edit", input, original));
    assert_eq!(edit[0]["written"], json!([1, 2]));
    assert_eq!(edit[0]["before"], "one\n2\nthree\n");

    let input = json!({ "file_path": "a.ts", "content": "one\ntwo\nthree\n" });
    let write = talk.events(after("Write", input, json!({ "type": "create" })));
    assert_eq!(write[0]["isNew"], true);
}

#[test]
fn a_patch_has_the_removed_lines_and_the_text_of_a_deleted_file() {
    let talk = Talk::new();
    talk.sandbox.write("old.ts", "keep\nbad one\n");
    talk.sandbox.write("gone.ts", "bad two\n");
    let patch = json!({ "command": "*** Begin Patch\n*** Update File: old.ts\n@@\n-bad one\n+good\n\
        *** Add File: new.ts\n+bad three\n*** Delete File: gone.ts\n*** End Patch\n" });
    assert_eq!(talk.send(before("apply_patch", patch.clone())), "");
    talk.sandbox.write("old.ts", "keep\ngood\n");
    talk.sandbox.write("new.ts", "bad three\n");
    std::fs::remove_file(talk.sandbox.path("gone.ts")).unwrap();
    let message = talk.send(after("apply_patch", patch, json!("")));
    for part in [
        "removed line 2: bad one",
        "line 1: bad three",
        "delete gone.ts",
    ] {
        assert!(message.contains(part), "{message}");
    }
    assert_eq!(message.matches("<wellactually>").count(), 1);
}

#[test]
fn a_command_answers_for_its_own_changes_only() {
    let talk = Talk::new();
    let sandbox = &talk.sandbox;
    sandbox.write("gone.ts", "bad\n");
    sandbox.commit();
    sandbox.write("by-the-user.ts", "bad\n");
    let repository = sandbox.tree(".git");
    talk.send(prompt("start"));
    sandbox.write("by-a-tool.ts", "bad\n");
    let input = json!({ "file_path": "by-a-tool.ts", "content": "bad\n" });
    talk.send(after("Write", input, json!({})));

    sandbox.write("made.ts", "bad\n");
    std::fs::remove_file(sandbox.path("gone.ts")).unwrap();
    let events = talk.events(after_command("done"));
    assert_eq!(
        each(&events, "event"),
        json!(["write", "delete", "output", "result"])
    );
    assert_eq!(events[0]["path"], slashed(&sandbox.path("made.ts")));
    assert_eq!(
        each(&talk.events(after_command("")), "event"),
        json!(["result"])
    );
    assert_eq!(sandbox.tree(".git"), repository);
}

#[test]
fn a_saved_edit_applies_to_the_next_action_whatever_the_times_of_the_files() {
    let talk = Talk::new();
    let sandbox = &talk.sandbox;
    let package = r#"{ "name": "words", "version": "1.0.0", "type": "module", "license": "MIT" }"#;
    sandbox.write("node_modules/words/package.json", package);
    sandbox.write("node_modules/words/index.js", "export const WORD = 'aaa';");
    let settings = r#"{ "dependencies": { "words": "1.0.0" } }"#;
    sandbox.write("rules/no-bad/package.json", settings);
    sandbox.detector(
        "rules/no-bad",
        "import { WORD } from 'words';
         onPrompt({ detect: (event) => (event.text === WORD ? [{}] : []) });",
    );
    let edit = |path: &str, from: &str, to: &str| {
        let time = sandbox.path(path).metadata().unwrap().modified().unwrap();
        sandbox.replace(path, from, to);
        let file = std::fs::File::options()
            .write(true)
            .open(sandbox.path(path));
        file.unwrap().set_modified(time).unwrap();
    };
    assert!(is_whole(&talk.send(prompt("aaa"))));
    assert!(is_summary(&talk.send(prompt("aaa"))));

    edit("node_modules/words/index.js", "aaa", "bbb");
    assert_eq!(talk.send(prompt("aaa")), "");
    assert!(is_whole(&talk.send(prompt("bbb"))));

    sandbox.write("rules/node_modules/words/package.json", package);
    sandbox.write(
        "rules/node_modules/words/index.js",
        "export const WORD = 'ccc';",
    );
    assert!(is_whole(&talk.send(prompt("ccc"))));

    edit("rules/no-bad/principle.md", "Say good", "Use good");
    assert!(talk.send(prompt("ccc")).contains("Use good"));
    edit("rules/no-bad/detector.ts", "onPrompt({", "onOutput({");
    assert_eq!(talk.send(prompt("ccc")), "");
    assert!(talk.send(after_command("ccc")).contains("Use good"));

    sandbox.detector("rules/added", HANDLERS);
    assert!(talk.send(prompt("bad")).contains("local/added"));
    std::fs::remove_dir_all(sandbox.path("rules/added")).unwrap();
    assert_eq!(talk.send(prompt("bad")), "");
}

#[test]
fn a_principle_that_hangs_while_loading_is_built_again_only_after_an_edit() {
    let talk = Talk::new();
    talk.sandbox.detector("rules/endless", "for (;;);");
    // Only a real build has the source to show.
    talk.call(&[], prompt("go")).says("for (;;);");
    let again = talk.call(&[], prompt("bad")).never_says("for (;;);");
    assert!(is_whole(&context(&again.says("detector.ts:2"))));
    talk.sandbox.detector("rules/endless", HANDLERS);
    assert!(talk.send(prompt("bad")).contains("id=\"local/endless"));
}

#[test]
fn what_changed_while_no_principle_handled_files_is_not_the_agents() {
    let talk = Talk::new();
    let sandbox = &talk.sandbox;
    sandbox.commit();
    let command = || before("Bash", json!({ "command": "make" }));
    for without_files in ["onWrite({", "onPrompt({ detect() {} });"] {
        talk.send(command());
        sandbox.detector("rules/no-bad", without_files);
        talk.send(after_command(""));
        talk.send(command());
        talk.send(after_command(""));
        sandbox.write("user.ts", format!("bad {without_files}"));
        talk.send(command());
        sandbox.detector("rules/no-bad", HANDLERS);
        assert!(!talk.send(after_command("")).contains("user.ts"));
    }
}

#[test]
fn a_broken_principle_is_named_once_and_stops_nothing() {
    let talk = Talk::new();
    talk.sandbox.detector("rules/broken", "onRead({");
    let thrower = "onPrompt({ detect() { console.log('hello'); throw new Error('secret'); } });";
    talk.sandbox.detector("rules/thrower", thrower);
    let first = talk.call(&[], prompt("bad"));
    let message = context(&first);
    assert!(is_whole(&message) && message.contains("- local/broken: "));
    assert!(message.contains("- local/thrower: the detector threw an error"));
    assert!(!message.contains("secret") && !message.contains("hello"));
    for part in ["does not build", "secret", "hello", "detector.ts:2"] {
        assert!(first.err.contains(part), "{first}");
    }
    assert_eq!(talk.send(prompt("good")), "");

    talk.sandbox
        .detector("rules/broken", "onRead({ detect: () => [] });");
    assert_eq!(talk.send(prompt("good")), "");
    talk.sandbox.detector("rules/broken", "onRead({");
    assert!(talk.send(prompt("good")).contains("- local/broken: "));
}

#[test]
fn detectors_share_their_time_and_the_rest_is_named() {
    let talk = Talk::new();
    let sandbox = &talk.sandbox;
    sandbox.detector("rules/endless", "onWrite({ detect() { for (;;); } });");
    sandbox.detector("rules/last", "onOutput({ detect: () => [{}] });");
    sandbox.commit();
    talk.send(prompt("start"));
    // Each file costs 100 ms of one core.
    for number in 0..50 * std::thread::available_parallelism().unwrap().get() {
        sandbox.write(&format!("{number}.txt"), "text");
    }
    let message = talk.send(after_command("done"));
    assert!(message.starts_with("<wellactually-notice>"), "{message}");
    assert!(message.contains("- local/endless: the detector ran longer"));
    assert!(message.contains("- local/last: "));
    assert!(is_whole(&talk.send(after_command("done"))));
}

#[test]
fn the_log_replays_and_nothing_is_stored_without_it() {
    let talk = Talk::new();
    let payloads = [
        prompt("bad hush"),
        before("Bash", json!({ "command": "bad hush" })),
        json!({ "hook_event_name": "PostCompact" }),
        after_command("bad hush"),
    ];
    for payload in payloads.clone() {
        talk.send(payload);
    }
    for bytes in talk.sandbox.tree(".home").values() {
        assert!(!String::from_utf8_lossy(bytes).contains("hush"));
    }

    talk.send(json!({ "hook_event_name": "PostCompact" }));
    let flags = ["--log", "logs/events.jsonl"];
    let messages = payloads.map(|payload| context(&talk.call(&flags, payload)));
    let replay = talk.sandbox.wa(&["try", "--events", flags[1], "--json"]);
    let expected = json!([messages[0], messages[1], messages[3], null]);
    assert_eq!(each(&replay.json()["events"], "message"), expected);
}

#[test]
fn state_of_version_1_opens() {
    let talk = Talk::new();
    talk.sandbox.detector("rules/broken", "onRead({");
    let stored = include_str!("../fixtures/hook-state-1/shown.json");
    // The folder's name is the start of the SHA-256 of the session id.
    let path = ".home/hook/7692c3ad3540bb803c020b3aee66cd88/shown.json";
    talk.sandbox.write(path, stored);
    let message = talk.send(prompt("bad"));
    assert!(is_summary(&message) && !message.contains("local/broken"));

    talk.sandbox
        .replace(path, r#""version":1"#, r#""version":2"#);
    let message = talk.send(prompt("bad"));
    assert!(is_whole(&message) && message.contains("local/broken"));
}
