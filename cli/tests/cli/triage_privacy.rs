//! What `wa triage` copies into git, and what it does not.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Ran, Sandbox, each};
use crate::triage::answer_files;

fn triage(sandbox: &Sandbox, arguments: &[&str]) -> Ran {
    sandbox.wa(&[&["triage", "-p", "rule"], arguments].concat())
}

fn stored(sandbox: &Sandbox) -> String {
    let files = Vec::from_iter(sandbox.tree("rule/.triage").into_values());
    String::from_utf8(files.concat()).unwrap()
}

#[track_caller]
fn assert_answers_pass(sandbox: &Sandbox, count: usize) {
    let tested = &sandbox.wa(&["test", "rule", "--json"]).json()["principles"][0];
    let statuses = each(&tested["tests"], "status");
    assert_eq!(statuses, json!(vec!["passed"; count]), "{tested}");
    assert_eq!(tested["notes"], json!([]));
}

fn with_talk(handlers: &str, events: &[Value]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.detector("rule", handlers);
    let lines: Vec<String> = events.iter().map(Value::to_string).collect();
    sandbox.write("talk.jsonl", lines.join("\n"));
    sandbox
}

/// A repository in `me/app`, whose detector runs `reads` before it fires.
fn app_that_reads(reads: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let handler = format!(
        "import fs from 'node:fs';
        const read = (name) => fs.readFileSync(findUp(name, root), 'utf8');
        let root;
        onWrite({{ globs: ['a.ts'], *detect(event) {{
          root = event.project; {reads}; yield {{ line: 1 }};
        }} }});"
    );
    sandbox.detector("rule", &handler);
    sandbox.write("me/app/.gitignore", ".env\n*.local\n");
    sandbox.write("me/app/a.ts", "a");
    sandbox.write("me/app/.env", "secret-env");
    sandbox.write("me/app/tracked.local", "public-text");
    sandbox.write("me/.toolrc", "secret-above");
    sandbox.write("me/secret-name", "");
    sandbox.git(&["-C", "me/app", "init", "--quiet"]);
    sandbox.git(&["-C", "me/app", "add", "--force", "tracked.local"]);
    sandbox.git(&["-C", "me/app", "remote", "add", "origin", "secret-remote"]);
    sandbox
}

const RIGHT: [&str; 3] = ["me/app", "--right", "a.ts:1"];

#[test]
fn ignored_files_and_files_outside_the_project_are_not_copied() {
    let reads = "['.env', '.toolrc', '.git/config', 'tracked.local'].forEach(read)";
    let sandbox = app_that_reads(reads);
    let ran = triage(&sandbox, &RIGHT).exits(0);
    ran.says("not copied").says("me/.toolrc, me/app/.env");
    let stored = stored(&sandbox);
    assert!(stored.contains("public-text"), "{stored}");
    assert!(
        !stored.contains("secret") && !stored.contains("café"),
        "{stored}"
    );
    fs::rename(sandbox.path("me"), sandbox.path(".gone")).unwrap();
    assert_answers_pass(&sandbox, 1);
}

#[cfg(unix)]
#[test]
fn neither_a_link_nor_a_listing_gives_private_text_away() {
    let sandbox = app_that_reads("read('to-env'); read('to-above'); fs.readdirSync('..')");
    for (link, target) in [("to-env", ".env"), ("to-above", "../.toolrc")] {
        std::os::unix::fs::symlink(target, sandbox.path("me/app").join(link)).unwrap();
    }
    triage(&sandbox, &RIGHT).exits(0);
    assert!(!stored(&sandbox).contains("secret"));
}

#[test]
fn an_answer_that_depends_on_a_private_file_needs_a_flag_that_names_it() {
    let sandbox = app_that_reads("if (!read('.env').includes('env')) return; read('.toolrc')");
    let ran = triage(&sandbox, &RIGHT).exits(1);
    ran.says("--include me/app/.env");
    assert!(!sandbox.path("rule/.triage").exists());
    triage(
        &sandbox,
        &[&RIGHT[..], &["--include", "me/app/.env"]].concat(),
    )
    .exits(0);
    let stored = stored(&sandbox);
    assert!(stored.contains("secret-env") && !stored.contains("secret-above"));
    assert_answers_pass(&sandbox, 1);
}

#[test]
fn listing_findings_adds_a_private_file_only_when_a_flag_names_it() {
    let sandbox = app_that_reads("/*READS*/");
    triage(&sandbox, &["me/app", "--wrong", "a.ts:1"]).exits(0);
    sandbox.replace("rule/detector.ts", "/*READS*/", "read('.env')");
    triage(&sandbox, &["me/app", "--json"]).exits(0);
    assert!(!stored(&sandbox).contains("secret"));

    sandbox.replace(
        "rule/detector.ts",
        "read('.env')",
        "if (read('.env')) return",
    );
    let ran = sandbox.wa(&["test", "rule"]);
    ran.says("lacks the private file .env");
    triage(&sandbox, &["me/app", "--json", "--include", "me/app/.env"]).exits(0);
    assert_answers_pass(&sandbox, 1);
}

#[test]
fn a_private_file_in_a_transcript_is_refused() {
    let content = "bad\n\n\n\n\nsecret";
    let sandbox = with_talk(
        "onWrite({ *detect() { yield { line: 1 }; } });",
        &["gone.local", "../outside.ts", "src/a.ts"]
            .map(|path| json!({ "event": "write", "path": path, "content": content })),
    );
    sandbox.write("app/.gitignore", "*.local");
    sandbox.git(&["-C", "app", "init", "--quiet"]);
    let answer = |place| triage(&sandbox, &["app", "--right", place]);
    answer("talk.jsonl:1").exits(1).says("git ignores it");
    answer("talk.jsonl:2").exits(1).says("outside the project");
    answer("talk.jsonl:3").exits(0);
    assert!(stored(&sandbox).contains("secret"));
}

#[test]
fn of_a_conversation_only_the_shown_lines_are_copied() {
    let gap = "\n.".repeat(20);
    let text = format!("secret{gap}\nbefore\nbad\nafter{gap}\nsecret");
    let long_line = format!("secret {0} bad {0} secret", "x".repeat(500));
    let input = json!({ "token": "secret", "a": 1, "b": 2, "c": 3, "sql": long_line });
    let sandbox = with_talk(
        "const detect = function* (event) { yield { match: 'bad' }; };
        onPrompt({ detect }); onCommand({ detect }); onOutput({ detect }); onWrite({ detect });
        onTool({ *detect({ input }) { if (input.sql.includes('bad')) yield { match: 'bad' }; } });",
        &[
            json!({ "event": "prompt", "text": text }),
            json!({ "event": "command", "text": long_line }),
            json!({ "event": "output", "command": "x".repeat(300) + "secret", "text": text }),
            json!({ "event": "tool", "server": "db", "tool": "query", "input": input }),
            json!({ "event": "write", "path": "a.ts", "content": text, "cwd": "/not/here" }),
        ],
    );
    let events = sandbox.read("talk.jsonl");
    sandbox.write(
        "talk.jsonl",
        events.replace(r#""prompt","#, r#""prompt","cwd":"/not/here","#),
    );
    let listing = ["--json", "--transcripts", "talk.jsonl"];
    let listed = triage(&sandbox, &listing).json();
    let places = each(&listed["unanswered"], "place");
    for place in places.as_array().unwrap() {
        let ran = triage(&sandbox, &["--right", place.as_str().unwrap()]);
        ran.exits(0).says("bad").never_says("secret");
    }
    let stored = stored(&sandbox);
    assert!(
        stored.contains("before") && !stored.contains("secret"),
        "{stored}"
    );
    assert_answers_pass(&sandbox, 5);
    assert_eq!(triage(&sandbox, &listing).json()["unanswered"], json!([]));
}

/// The detector fires because of the last line, and points at none.
pub fn long_prompt() -> Sandbox {
    with_talk(
        "onPrompt({ *detect({ text }) { if (text.endsWith('urgent')) yield {}; } });",
        &[json!({ "event": "prompt", "text": "line\n".repeat(30) + "urgent" })],
    )
}

#[test]
fn an_answer_that_depends_on_other_lines_needs_whole_and_shows_them() {
    let sandbox = long_prompt();
    let ran = triage(&sandbox, &["--right", "talk.jsonl:1"]).exits(1);
    ran.says("--whole");
    let ran = triage(&sandbox, &["--right", "talk.jsonl:1", "--whole"]).exits(0);
    ran.says("31 urgent");
    assert_answers_pass(&sandbox, 1);
}

#[test]
fn a_stored_text_can_be_redacted_by_flag_or_by_hand_and_stays_so() {
    let event = json!({ "event": "output", "command": "login token-1", "text": "token-1 pin-2" });
    let sandbox = with_talk("onOutput({ *detect() { yield { line: 1 }; } });", &[event]);
    triage(&sandbox, &["--right", "talk.jsonl:1:1"]).exits(0);
    let ran = triage(&sandbox, &["--redact", "token-1"]).exits(0);
    ran.says("redacted in 2 files");
    for name in sandbox.tree("rule/.triage").into_keys() {
        sandbox.replace(&format!("rule/.triage/{name}"), "pin-2", "xxx");
    }
    let listed = triage(&sandbox, &["--json", "--transcripts", "talk.jsonl"]).exits(0);
    assert_eq!(listed.json()["unanswered"], json!([]));
    assert_answers_pass(&sandbox, 1);

    triage(&sandbox, &["--wrong", "talk.jsonl:1:1", "--accepted"]).exits(0);
    let stored = stored(&sandbox);
    assert!(
        !stored.contains("token-1") && !stored.contains("pin-2"),
        "{stored}"
    );
    assert!(stored.contains(r#""wrong""#) && answer_files(&sandbox).len() == 1);
}

#[test]
fn calls_at_the_same_time_lose_nothing() {
    let sandbox = Sandbox::with(&["rule"]);
    let mut calls = Vec::new();
    for number in 0..12 {
        sandbox.write(&format!("app/{number}.ts"), format!("bad {number}"));
    }
    for number in 0..12 {
        let place = format!("app/{number}.ts:1");
        calls.push(
            sandbox
                .command(&["triage", "--right", &place])
                .spawn()
                .unwrap(),
        );
    }
    for call in calls {
        sandbox.ran(&call.wait_with_output().unwrap()).exits(0);
    }
    sandbox.wa(&["test"]).exits(0).says("12 answers");
}

#[cfg(unix)]
#[test]
fn a_call_waits_while_another_has_written_a_text_and_not_yet_its_answer() {
    let sandbox = crate::triage::app();
    triage(&sandbox, &["--right", "app/a.ts:1"]).exits(0);
    let file = &answer_files(&sandbox)[0];
    let answer = sandbox.read(file);

    let lock = fs::File::open(sandbox.path("rule")).unwrap();
    lock.lock().unwrap();
    fs::remove_file(sandbox.path(file)).unwrap();
    let other = sandbox
        .command(&["triage", "app", "--json"])
        .spawn()
        .unwrap();
    // A call that did not wait would be done, and the text gone, before these are.
    for _ in 0..3 {
        sandbox.wa(&["probe", "app"]).exits(0);
    }
    sandbox.write(file, answer);
    lock.unlock().unwrap();
    sandbox.ran(&other.wait_with_output().unwrap()).exits(0);
    sandbox.wa(&["test"]).exits(0).says("1 answer,");
}
