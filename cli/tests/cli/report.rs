//! The hook's journal, and `wa report` on it.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::hook::{Talk, after, before, context, prompt};
use crate::support::{Sandbox, each};

const FORMAT_1: &str = include_str!("../fixtures/journal-1/journal.jsonl");

fn report_of(sandbox: &Sandbox, journals: &[&str]) -> Value {
    let arguments = [&["report", "--json", "--journal"], journals].concat();
    sandbox.wa(&arguments).exits(0).json()
}

fn write(talk: &Talk, session: &str, text: &str) -> String {
    talk.sandbox.write("a.ts", text);
    let mut payload = after(
        "Write",
        json!({ "file_path": "a.ts", "content": text }),
        json!({}),
    );
    payload["session_id"] = json!(session);
    talk.send(payload)
}

#[test]
fn a_journal_of_format_1_opens_whole() {
    let sandbox = Sandbox::new();
    sandbox.write("one.jsonl", FORMAT_1);
    let report = report_of(&sandbox, &["one.jsonl"]);
    let of = |key| each(&report["principles"], key);
    assert_eq!(report["conversations"], 2);
    assert_eq!(
        of("id"),
        json!(["no-debugger", "no-force-push", "quiet-rule", "unfinished"])
    );
    assert_eq!(of("findings"), json!([3, 2, 0, 0]));
    for key in ["fixed", "left", "unknown"] {
        assert_eq!(of(key), json!([1, 0, 0, 0]), "{key}");
    }
    for key in ["repeated", "sentBack", "failed"] {
        assert_eq!(of(key), json!([0, 1, 0, 0]), "{key}");
    }
    assert_eq!(of("blocked"), json!([0, 2, 0, 0]));
    assert_eq!(of("contextBytes"), json!([700, 800, 0, 0]));
    assert_eq!(of("withheld")[0]["left"], 1);
    assert_eq!(of("effect")[0], Value::Null);
    insta::assert_snapshot!(sandbox.wa(&["report", "--journal", "one.jsonl"]));

    let later = [
        "report",
        "--json",
        "--since",
        "2026-03-03",
        "--journal",
        "one.jsonl",
    ];
    assert_eq!(sandbox.wa(&later).json()["conversations"], 1);
    sandbox
        .wa(&["report", "--since", "soon"])
        .exits(2)
        .says("7d");
}

#[test]
fn pooled_and_damaged_journals_lose_no_entry_and_count_none_twice() {
    let sandbox = Sandbox::new();
    sandbox.write("one.jsonl", FORMAT_1);
    let clean = report_of(&sandbox, &["one.jsonl"]);
    let backwards: Vec<&str> = FORMAT_1.lines().rev().collect();
    let cut = &backwards[0][..40];
    let copy = format!(
        "\u{feff}{}\r\n\r\n{cut}\n{{\"format\":2}}",
        backwards.join("\r\n")
    );
    sandbox.write("team/copy.jsonl", copy);
    for journals in [&["team"][..], &["team", "one.jsonl"]] {
        let pooled = report_of(&sandbox, journals);
        assert_eq!(pooled["principles"], clean["principles"]);
        assert_eq!(pooled["unreadLines"], 2);
    }
    let ran = sandbox.wa(&["report", "--journal", "team"]).exits(0);
    ran.says("team/copy.jsonl:20").says("update wa");
    sandbox.wa(&["report", "--journal", "nowhere"]).exits(2);
}

#[test]
fn a_pool_may_have_a_folder_for_each_teammate() {
    let sandbox = Sandbox::new();
    sandbox.write("one.jsonl", FORMAT_1);
    let lines: Vec<&str> = FORMAT_1.lines().collect();
    sandbox.write("team/first/2026-03-02.jsonl", lines[..9].join("\n"));
    sandbox.write(
        "team/second/journal/2026-03-02.jsonl",
        lines[9..].join("\n"),
    );
    let (pooled, whole) = (
        report_of(&sandbox, &["team"]),
        report_of(&sandbox, &["one.jsonl"]),
    );
    assert_eq!(pooled, whole);
}

#[test]
fn the_journal_is_private_holds_no_text_and_is_read_by_project() {
    let talk = Talk::new();
    let sandbox = &talk.sandbox;
    sandbox.write(".home/journal/2020-01-01.jsonl", "");
    sandbox.write(".home/journal/teammate.jsonl", "");
    talk.call(&["--no-journal"], prompt("bad"));
    sandbox.wa(&["report"]).exits(0).says("no entry");

    talk.send(prompt("bad hush"));
    talk.send(before("Bash", json!({ "command": "bad hush" })));
    write(&talk, "secret-session", "bad hush\n");
    let journal = sandbox.tree(".home/journal");
    assert_eq!(
        journal.len(),
        2,
        "the old day goes, and the teammate's file stays"
    );
    let (name, bytes) = journal.first_key_value().unwrap();
    let text = String::from_utf8_lossy(bytes);
    assert!(
        !text.contains("hush") && !text.contains("secret-session"),
        "{text}"
    );
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let metadata = sandbox.path(".home/journal").join(name).metadata().unwrap();
        assert_eq!(metadata.permissions().mode() & 0o777, 0o600);
    }
    let findings = |arguments: &[&str]| sandbox.wa(arguments).json()["total"]["findings"].clone();
    assert_eq!(
        findings(&["report", "--json", "--since", "1h"]),
        3,
        "{name}"
    );
    sandbox.write("other/.git/HEAD", "");
    assert_eq!(findings(&["report", "other", "--json"]), 0);
}

#[test]
fn calls_at_once_lose_no_entry_and_a_journal_that_cannot_be_written_disturbs_nothing() {
    let talk = Talk::new();
    let sandbox = &talk.sandbox;
    let start = |number: usize| {
        let mut payload = prompt("bad");
        payload["session_id"] = json!(number.to_string());
        let mut command = sandbox.command(&["hook", "-p", "rules"]);
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        input.write_all(talk.payload(payload).as_bytes()).unwrap();
        child
    };
    for child in Vec::from_iter((0..16).map(start)) {
        assert!(child.wait_with_output().unwrap().status.success());
    }
    let report = sandbox.wa(&["report", "--json"]).json();
    assert_eq!(report["total"]["findings"], 16);

    std::fs::remove_dir_all(sandbox.path(".home/journal")).unwrap();
    sandbox.write(".home/journal", "");
    let ran = talk.call(&[], prompt("bad"));
    assert!(context(&ran).contains("<principle "));
    ran.says("the journal cannot be written");
}

#[test]
fn withheld_advice_is_followed_all_the_same_and_gives_the_effect() {
    let talk = Talk::new();
    let settings = r#"{ "wa": { "withhold": 0.5 } }"#;
    talk.sandbox.write("rules/no-bad/package.json", settings);
    let mut advised = 0;
    for number in 0..24 {
        let session = number.to_string();
        let is_advised = !write(&talk, &session, "bad\n").is_empty();
        let again = write(&talk, &session, if is_advised { "good\n" } else { "bad\n" });
        assert_eq!(again, "");
        advised += usize::from(is_advised);
    }
    let report = &talk.sandbox.wa(&["report", "--json"]).json()["principles"][0];
    assert!((6..=18).contains(&advised), "{advised}");
    assert_eq!(
        (&report["findings"], &report["fixed"]),
        (&json!(advised), &json!(advised))
    );
    for key in ["conversations", "findings", "left"] {
        assert_eq!(report["withheld"][key], 24 - advised, "{key}");
    }
    assert_eq!(report["effect"]["difference"], 1.0);
    assert!(report["effect"]["low"].as_f64().unwrap() > 0.3);
    talk.sandbox.wa(&["report"]).says("no-bad helps");
}

#[test]
fn an_edit_is_compared_with_the_version_before_and_the_page_keeps_text_as_text() {
    let talk = Talk::new();
    let sandbox = &talk.sandbox;
    write(&talk, "one", &"bad\n".repeat(6));
    sandbox.replace("rules/no-bad/principle.md", "Say good", "Use good");
    write(&talk, "two", &"bad\n".repeat(3));
    write(&talk, "two", "good\n");
    // Windows has no < in names.
    let (id, escaped) = match cfg!(windows) {
        true => ("a&b", "a&amp;b"),
        false => ("<b>", "&lt;b&gt;"),
    };
    sandbox.detector(&format!("rules/{id}"), "");
    talk.send(prompt("go"));
    let ran = sandbox.wa(&["report", "--html", "report.html"]).exits(0);
    let ran = ran
        .says("is mostly left unfixed, 6 of 9")
        .says("was edited: 3 of 3 fixed since");
    ran.says("and 0 of 6 fixed before")
        .says(&format!("{id} did not run"));
    let page = sandbox.read("report.html");
    assert!(page.contains(escaped) && page.contains("Findings by day"));
}

#[test]
fn work_in_a_worktree_counts_for_its_project_also_after_it_is_removed() {
    let talk = Talk::new();
    let sandbox = &talk.sandbox;
    sandbox.write("app/a.ts", "");
    let git = |arguments: &[&str]| sandbox.git(&[&["-C", "app"], arguments].concat());
    git(&["init", "--quiet"]);
    git(&["commit", "--quiet", "--allow-empty", "--message", "start"]);
    git(&["worktree", "add", "--quiet", "../topic"]);
    let mut payload = prompt("bad");
    payload["cwd"] = json!(sandbox.path("topic"));
    talk.send(payload);
    let findings = |dir| sandbox.wa(&["report", dir, "--json"]).json()["total"]["findings"].clone();
    assert_eq!(findings("topic"), 1);
    git(&["worktree", "remove", "../topic"]);
    assert_eq!(findings("app"), 1);
}
