//! Answers on principles that remember a conversation.

use serde_json::{Value, json};

use crate::support::{Sandbox, each, files_below, in_repository};

const DETECTOR: &str = "import { memory, onResult, onStop } from 'wa:conversation';
const unchecked = memory('unchecked', []);
onWrite({ detect({ file }) { unchecked.value.push(file.relativePath); } });
onResult({ *detect({ command, status }) {
  if (command === 'check' && status === 'succeeded') unchecked.value = [];
  if (status === 'failed' && unchecked.value.length > 0) yield {};
} });
onCommand({ *detect({ text }) { if (text === 'git commit' && unchecked.value.length > 0) yield {}; } });
onStop({ *detect() { if (unchecked.value.length > 0) yield {}; } });";

const TALK: &str = r#"{"event":"prompt","text":"Fix the bug"}
{"event":"write","path":"a.ts","content":"a"}
{"event":"command","text":"git commit"}
{"event":"result","command":"check","text":"1 failed","status":"failed"}
{"event":"result","command":"check","text":"ok","status":"succeeded"}
{"event":"write","path":"notes.md","content":"a"}
{"event":"command","text":"git commit"}
{"event":"stop","text":"Done."}
"#;

pub fn unchecked_commits() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.detector("rule", DETECTOR);
    sandbox.write("talk.jsonl", TALK);
    sandbox
}

fn unanswered(sandbox: &Sandbox) -> Value {
    let ran = sandbox.wa(&["triage", "--json", "--transcripts", "talk.jsonl"]);
    ran.exits(0).json()["unanswered"].clone()
}

fn statuses(sandbox: &Sandbox) -> Value {
    let report = sandbox.wa(&["test", "--json"]).json();
    each(&report["principles"][0]["tests"], "status")
}

#[test]
fn a_finding_is_listed_with_what_led_to_it() {
    let lead_up = json!({
        "prompt": "Fix the bug",
        "actions": ["write a.ts"],
        "memory": { "unchecked": ["a.ts"] },
    });
    assert_eq!(unanswered(&unchecked_commits())[0]["leadUp"], lead_up);
}

#[test]
fn an_answer_replays_with_the_memory_that_it_was_given_on() {
    let sandbox = unchecked_commits();
    let places = each(&unanswered(&sandbox), "place");
    assert_eq!(places.as_array().unwrap().len(), 4, "{places}");
    for (index, flag) in ["--right", "--right", "--wrong", "--wrong"]
        .into_iter()
        .enumerate()
    {
        let ran = sandbox.wa(&["triage", flag, places[index].as_str().unwrap()]);
        ran.exits(0).says("memory: {\"unchecked\":[");
    }
    assert_eq!(unanswered(&sandbox), json!([]));
    std::fs::remove_file(sandbox.path("talk.jsonl")).unwrap();
    let ran = sandbox.wa(&["test"]);
    ran.says("4 answers, precision 50.0%, recall 100.0%");

    let only_code = ".some((path) => path.endsWith('.ts'))";
    sandbox.replace("rule/detector.ts", ".length > 0", only_code);
    assert_eq!(statuses(&sandbox), json!(vec!["passed"; 4]));
}

/// Every later release must open this folder, so it never changes.
#[test]
fn format_2_opens_whole() {
    let sandbox = Sandbox::new();
    for (name, bytes) in files_below(&in_repository("cli/tests/fixtures/triage-format-2")) {
        sandbox.write(&format!("rule/{name}"), bytes);
    }
    assert_eq!(statuses(&sandbox), json!(vec!["passed"; 5]));
    let ran = sandbox.wa(&["test"]);
    ran.says("5 answers, precision 100.0%, recall 100.0%");
}
