//! `try`, `probe`, `triage` and `hook` reach the same findings on the same events.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::hook::{Talk, after, before, context, is_whole, prompt};
use crate::support::{Random, Sandbox, each};

/// Every event has a text of its own, and these rules quote the number in it.
const RULES: [(&str, &str); 3] = [
    (
        "any-event",
        "const detect = ({ text }) => (text.match(/bad\\d+/) ?? []).map((match) => ({ match }));
         for (const on of [onWrite, onRead, onPrompt, onCommand, onOutput, onTool]) on({ detect });",
    ),
    (
        "reads-only",
        "onRead({ detect: ({ text }) => [{ match: text.trim() }] });",
    ),
    (
        "every-third",
        "import { memory, onResult } from 'wa:conversation';
         const count = memory('count', 0);
         onResult({ detect() { count.value += 1; } });
         onCommand({ detect: ({ text }) => (count.value % 3 === 1 ? [{ match: text }] : []) });",
    ),
];

fn list(value: &Value) -> &Vec<Value> {
    value.as_array().unwrap()
}

fn finding(id: &Value, finding: &Value) -> String {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    format!("{} {}", text(id), text(&finding["match"]))
}

fn findings_of_try(report: &Value) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for result in list(&report["events"])
        .iter()
        .flat_map(|event| list(&event["results"]))
    {
        found.extend(
            list(&result["findings"])
                .iter()
                .map(|one| finding(&result["id"], one)),
        );
    }
    found
}

fn random_payload(random: &mut Random, sandbox: &Sandbox, number: usize) -> Value {
    let text = format!("{}{number}", ["bad", "bad", "good"][random.below(3)]);
    let path = format!("{number}.ts");
    let command = json!({ "command": text });
    sandbox.write(&path, &text);
    let mut payload = match random.below(8) {
        0 => prompt(&text),
        1 | 2 => before("Bash", command),
        3 => after("Bash", command, json!({ "stdout": text, "stderr": "" })),
        4 => json!({ "hook_event_name": "PostToolUseFailure", "tool_name": "Bash",
                     "tool_input": command, "error": text }),
        5 => before("mcp__a__b", json!({ "text": text })),
        6 => after("Read", json!({ "file_path": path }), json!({})),
        _ => after(
            "Write",
            json!({ "file_path": path, "content": text }),
            json!({}),
        ),
    };
    payload["session_id"] = json!(["one", "two"][random.below(2)]);
    payload
}

#[test]
fn random_events_give_all_four_the_same_findings() {
    let entry = regex::Regex::new(r#"<principle id="local/([a-z-]+)".*\n- "(.*)""#).unwrap();
    for seed in 1..=3 {
        let talk = Talk::new();
        let sandbox = &talk.sandbox;
        std::fs::remove_dir_all(sandbox.path("rules")).unwrap();
        for (id, handlers) in RULES {
            sandbox.detector(&format!("rules/{id}"), handlers);
        }
        let mut random = Random(seed);
        let (mut live, mut bytes) = (BTreeSet::new(), 0);
        for number in 0..30 {
            let payload = random_payload(&mut random, sandbox, number);
            let message = context(&talk.call(&["--log", "log.jsonl"], payload));
            for found in entry.captures_iter(&message) {
                live.insert(format!("{} {}", &found[1], &found[2]));
            }
            if let Some(start) = message.find("<principle ") {
                bytes += message.rfind("</wellactually>").unwrap() - start;
            }
        }
        assert!(live.len() > 10, "{live:?}");

        let tried = sandbox.wa(&["try", "--events", "log.jsonl", "--json"]);
        assert_eq!(findings_of_try(&tried.json()), live, "try, seed {seed}");

        let source = ["--transcripts", "log.jsonl", "--json"];
        let probe = sandbox
            .wa(&[&["probe", "--all"], &source[..]].concat())
            .json();
        let (mut probed, mut places) = (BTreeSet::new(), vec!["try", "--json"]);
        for principle in list(&probe["principles"]) {
            for sample in list(&principle["samples"]) {
                probed.insert(finding(&principle["id"], &sample["findings"][0]));
                places.push(sample["places"][0].as_str().unwrap());
            }
        }
        assert_eq!(probed, live, "probe, seed {seed}");
        let context_bytes = each(&probe["principles"], "contextBytes");
        let sum: u64 = list(&context_bytes).iter().flat_map(Value::as_u64).sum();
        assert_eq!((sum as usize, &probe["conversations"]), (bytes, &json!(2)));
        let at_places = findings_of_try(&sandbox.wa(&places).json());
        assert_eq!(at_places, live, "places, seed {seed}");

        let triage = sandbox.wa(&[&["triage"], &source[..]].concat()).json();
        let question = |one: &Value| finding(&one["id"], &one["finding"]);
        let asked: BTreeSet<String> = list(&triage["unanswered"]).iter().map(question).collect();
        assert_eq!(asked, live, "triage, seed {seed}");
    }
}

#[test]
fn a_read_principle_fires_at_its_probed_place_beside_a_write_principle() {
    let sandbox = Sandbox::with(&["rules/writer"]);
    sandbox.detector(
        "rules/reader",
        "onRead({ detect: () => [{ line: 1, match: 'bad' }] });",
    );
    sandbox.write("app/a.ts", "bad");
    let probe = sandbox.wa(&["probe", "app", "--json"]).json();
    assert_eq!(probe["events"], 1);
    let place = probe["principles"][0]["samples"][0]["places"][0].clone();
    let tried = sandbox.wa(&["try", place.as_str().unwrap(), "--json"]);
    let expected = ["reader bad".to_owned(), "writer bad".to_owned()];
    assert_eq!(findings_of_try(&tried.json()), expected.into());
}

#[test]
fn an_unknown_verdict_in_a_commit_can_be_tried_again() {
    let sandbox = Sandbox::new();
    let handlers = "onWrite({ detect({ text }) { if (text === 'second') throw new Error(); } });";
    sandbox.detector("rule", handlers);
    for text in ["first", "second", "third"] {
        sandbox.write("a.txt", text);
        sandbox.commit();
    }
    let probe = sandbox
        .wa(&["probe", ".", "--commits", "2", "--json"])
        .json();
    let place = probe["principles"][0]["errors"][0]["path"]
        .as_str()
        .unwrap();
    sandbox.wa(&["try", place]).exits(1).says("threw");
}

#[test]
fn triage_names_a_transcript_that_it_cannot_read() {
    let sandbox = Talk::new().sandbox;
    sandbox.write("good.jsonl", r#"{"event":"command","text":"bad"}"#);
    sandbox.write("spoiled.jsonl", "this is no transcript");
    let ran = sandbox.wa(&[
        "triage",
        "--json",
        "--transcripts",
        "good.jsonl",
        "spoiled.jsonl",
    ]);
    assert!(
        ran.json()["unread"][0]
            .as_str()
            .unwrap()
            .starts_with("spoiled.jsonl has no event")
    );
}

#[test]
fn of_two_principles_with_one_id_the_hook_runs_the_first_and_says_so() {
    let talk = Talk::new();
    talk.sandbox
        .detector("team/no-bad", "onPrompt({ detect: () => [{}] });");
    let first = context(&talk.call(&["-p", "team"], prompt("bad")));
    assert!(
        is_whole(&first) && first.contains("local/no-bad: two folders"),
        "{first}"
    );
    assert_eq!(first.matches("<principle ").count(), 1);
    assert!(!is_whole(&context(
        &talk.call(&["-p", "team"], prompt("bad"))
    )));
}
