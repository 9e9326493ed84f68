//! The screen of `wa triage`, in a real terminal.

use std::io::Write;
use std::process::Child;

use crate::support::Sandbox;
use crate::terminal::Terminal;
use crate::triage::{answer_files, app};

fn start(sandbox: &Sandbox) -> (Terminal, Child) {
    Terminal::spawn(sandbox.command(&["triage", "app", "-p", "rule"]))
}

#[track_caller]
fn press(terminal: &mut Terminal, key: &str, shown: &str) -> String {
    terminal.0.write_all(key.as_bytes()).unwrap();
    terminal.read_until(shown)
}

#[test]
fn each_key_is_saved_at_once_and_can_be_undone() {
    let sandbox = app();
    sandbox.write("app/b.ts", "bad \u{1b}[31m\nbad\n");
    let (mut terminal, mut child) = start(&sandbox);
    let first = terminal.read_until("q quit");
    for part in [
        "1 of 4",
        "Say good, not bad.",
        "app/a.ts:1",
        "unique-marker",
    ] {
        assert!(first.contains(part), "{first}");
    }
    press(&mut terminal, "w", "Each copies its file");
    assert_eq!(answer_files(&sandbox).len(), 1);
    press(&mut terminal, "u", "1 of 4");
    assert!(!sandbox.path("rule/.triage").exists());

    press(&mut terminal, "r", "2 of 4");
    let third = press(&mut terminal, "a", "\\u{1b}[31m");
    assert!(third.contains("3 of 4"));
    press(&mut terminal, "s", "4 of 4");
    press(&mut terminal, "w", "That was the last one");
    press(
        &mut terminal,
        "\r",
        "4 findings, 1 without an answer; 3 answers, precision 33.3%",
    );
    assert_eq!(child.wait().unwrap().code(), Some(0));
    let ran = sandbox.wa(&["test", "rule"]).exits(1);
    ran.says("1 test failed").says("wrong: b.ts:2");
}

#[test]
fn a_later_run_asks_only_what_has_no_answer() {
    let sandbox = app();
    let (mut terminal, mut child) = start(&sandbox);
    terminal.read_until("1 of 2");
    press(&mut terminal, "r", "2 of 2");
    terminal.0.write_all(b"\x03").unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));

    let (mut terminal, mut child) = start(&sandbox);
    assert!(terminal.read_until("q quit").contains("app/a.ts:3"));
    press(&mut terminal, "q", "2 findings, 1 without an answer");
    assert_eq!(child.wait().unwrap().code(), Some(0));
}

#[test]
fn a_finding_in_a_transcript_is_shown_with_what_led_to_it_and_can_be_expanded() {
    let sandbox = crate::triage_memory::unchecked_commits();
    let arguments = ["triage", "--transcripts", "talk.jsonl"];
    let (mut terminal, mut child) = Terminal::spawn(sandbox.command(&arguments));
    let first = terminal.read_until("q quit");
    for part in ["Fix the bug", "write a.ts", r#"{"unchecked":["a.ts"]}"#] {
        assert!(first.contains(part), "{first}");
    }
    press(&mut terminal, "q", "without an answer");
    assert_eq!(child.wait().unwrap().code(), Some(0));

    let sandbox = crate::triage_privacy::long_prompt();
    let (mut terminal, mut child) = Terminal::spawn(sandbox.command(&arguments));
    assert!(!terminal.read_until("q quit").contains("urgent"));
    press(&mut terminal, "r", "depends on lines that were not shown");
    assert!(!sandbox.path("rule/.triage").exists());
    press(&mut terminal, "e", "urgent");
    press(&mut terminal, "r", "That was the last one");
    press(&mut terminal, "q", "1 answer, precision 100.0%");
    assert_eq!(child.wait().unwrap().code(), Some(0));
}
