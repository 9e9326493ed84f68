//! `wa hook` never blocks the agent, whatever it is given and whatever became of its state.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::hook::{Talk, after_command, context, is_summary, is_whole, prompt};

fn start(talk: &Talk, flags: &[&str], own: Value) -> Child {
    let arguments = [&["hook", "-p", "rules"], flags].concat();
    let mut command = talk.sandbox.command(&arguments);
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    input.write_all(talk.payload(own).as_bytes()).unwrap();
    child
}

fn conversations(talk: &Talk) -> Vec<PathBuf> {
    let entries = talk.sandbox.path(".home/hook").read_dir().unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn a_payload_that_cannot_be_used_is_answered_with_nothing() {
    let talk = Talk::new();
    let whole = talk.payload(prompt("bad"));
    let huge = talk.payload(prompt(&"bad ".repeat(17 << 20)));
    let deep = format!(r#"{{"tool_input":{}"#, "[".repeat(100_000));
    for payload in [
        "",
        "null",
        "[]",
        "{}",
        "\0",
        &whole[..whole.len() - 3],
        &huge,
        &deep,
        r#"{"hook_event_name":"Tomorrow","prompt":"bad"}"#,
        r#"{"hook_event_name":"Stop","prompt":"bad"}"#,
        r#"{"hook_event_name":"UserPromptSubmit","prompt":7}"#,
        r#"{"hook_event_name":"PostToolUse","tool_name":"Edit","tool_input":"bad"}"#,
    ] {
        let ran = talk.sandbox.wa_with_input(&["hook"], payload).exits(0);
        assert_eq!(ran.out, "");
    }
    let ran = talk.sandbox.wa_with_input(&["hook"], &huge);
    ran.says("larger than 64 MiB");
    let wide = talk.payload(json!({ "tool_input": vec![0; 200_000] }));
    let ran = talk.sandbox.wa_with_input(&["hook"], &wide).exits(0);
    ran.says("more than 200000 JSON values");
}

#[test]
fn a_payload_works_without_its_folder_or_session() {
    let talk = Talk::new();
    for payload in [
        r#"{"hook_event_name":"UserPromptSubmit","prompt":"bad"}"#,
        "\u{feff}{\"hook_event_name\":\"UserPromptSubmit\",\"prompt\":\"bad \\ud83d\"}\r\n",
        r#"{"hook_event_name":"UserPromptSubmit","prompt":"bad","session_id":"a","cwd":null}"#,
        r#"{"hook_event_name":"UserPromptSubmit","prompt":"bad","session_id":"b","cwd":"gone"}"#,
    ] {
        let ran = talk.sandbox.wa_with_input(&["hook"], payload).exits(0);
        assert!(is_whole(&context(&ran)), "{ran}");
    }
}

#[test]
fn a_wrong_call_ends_with_1() {
    let talk = Talk::new();
    for arguments in [
        &["hook", "--nothing"][..],
        &["hook", "-p"],
        &["hook", "extra"],
        &["hook", "install"],
        &["hook", "install", "nobody"],
        &["hook", "install", "pi", "--project", "nowhere"],
        &["--nothing", "hook"],
    ] {
        let ran = talk.sandbox.wa(arguments).exits(1).says("error");
        assert_eq!(ran.out, "");
    }
    talk.sandbox.wa(&["try", "--nothing"]).exits(2);
}

#[test]
fn an_id_is_never_a_path_and_the_state_is_private() {
    let talk = Talk::new();
    let rules = talk.sandbox.tree("rules");
    let absolute = talk.sandbox.path("rules").display().to_string();
    for id in ["../../rules", &absolute, "", "a\0b", &"x".repeat(5_000)] {
        let mut payload = prompt("bad");
        payload["session_id"] = json!(id);
        payload["agent_id"] = json!(id);
        assert!(is_whole(&talk.send(payload.clone())));
        assert!(is_summary(&talk.send(payload)));
        talk.send(json!({ "hook_event_name": "SessionEnd", "session_id": id }));
        assert_eq!(talk.sandbox.tree("rules"), rules);
    }
    assert_eq!(conversations(&talk).len(), 5);
    talk.sandbox.write("log", "a line that was cut");
    talk.call(&["--log", "log"], prompt("bad"));
    assert_eq!(talk.sandbox.read("log").lines().count(), 2);
    let mode = |path: &PathBuf| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(mode(&conversations(&talk)[0]), 0o700);
    assert_eq!(mode(&talk.sandbox.path("log")), 0o600);
}

#[test]
fn damaged_state_only_repeats_advice() {
    let talk = Talk::new();
    let sandbox = &talk.sandbox;
    sandbox.commit();
    let damages: [fn(&PathBuf); 4] = [
        |path| fs::write(path, b"\xff{").unwrap(),
        |path| fs::write(path, b"").unwrap(),
        |path| {
            fs::remove_file(path).unwrap();
            let made = std::process::Command::new("mkfifo").arg(path).status();
            assert!(made.unwrap().success());
        },
        |path| {
            fs::remove_file(path).unwrap();
            fs::create_dir(path).unwrap();
        },
    ];
    for (round, damage) in damages.into_iter().enumerate() {
        talk.send(prompt("bad"));
        // The home lies in the repository here, and git itself waits on a pipe of that name.
        let is_state = |name: &&String| !name.ends_with(".gitignore");
        for name in sandbox.tree(".home").keys().filter(is_state) {
            damage(&sandbox.path(".home").join(name));
        }
        assert!(is_whole(&talk.send(prompt("bad"))));
        assert!(is_summary(&talk.send(prompt("bad"))));
        sandbox.write(&format!("{round}.ts"), "bad");
        assert!(is_summary(&talk.send(after_command(""))), "{round}");
    }

    let folder = conversations(&talk).remove(0);
    fs::remove_dir_all(&folder).unwrap();
    fs::write(&folder, "").unwrap();
    assert!(is_whole(&talk.send(prompt("bad"))));
    assert!(is_summary(&talk.send(prompt("bad"))));
}

#[test]
fn advice_comes_even_if_nothing_can_be_written() {
    let talk = Talk::new();
    // Permissions would not stop root, but a file in a folder's place does.
    talk.sandbox.write(".home", "");
    for _ in 0..2 {
        let ran = talk.call(&["--log", ".home/log"], prompt("bad"));
        let ran = ran.says("is not kept").says("log cannot be written");
        assert!(is_whole(&context(&ran)));
    }
}

#[test]
fn state_expires_after_seven_days_without_a_call() {
    let talk = Talk::new();
    let age = |days: u64| {
        let then = SystemTime::now() - Duration::from_secs(days * 24 * 60 * 60);
        for folder in conversations(&talk) {
            File::open(folder).unwrap().set_modified(then).unwrap();
        }
    };
    talk.send(prompt("bad"));
    age(6);
    assert!(is_summary(&talk.send(prompt("bad"))));
    age(8);
    assert!(is_whole(&talk.send(prompt("bad"))));
    age(8);
    let mut other = prompt("bad");
    other["session_id"] = json!("two");
    talk.send(other);
    assert_eq!(conversations(&talk).len(), 1);
}

#[test]
fn of_16_calls_at_once_one_has_the_whole_advice() {
    let talk = Talk::new();
    talk.sandbox.commit();
    let long = format!("bad {}", "word ".repeat(5_000));
    let call = |_| start(&talk, &["--log", "log"], after_command(&long));
    let children: Vec<Child> = (0..16).map(call).collect();
    let mut messages = Vec::new();
    for child in children {
        let ran = talk.sandbox.ran(&child.wait_with_output().unwrap());
        messages.push(context(&ran.exits(0)));
    }
    assert_eq!(messages.iter().filter(|text| is_whole(text)).count(), 1);
    assert_eq!(messages.iter().filter(|text| is_summary(text)).count(), 15);
    let log = talk.sandbox.read("log");
    // Each call gives an output and a result.
    assert_eq!(log.lines().count(), 32);
    for line in log.lines() {
        assert_eq!(serde_json::from_str::<Value>(line).unwrap()["text"], long);
    }
}

#[test]
fn a_killed_or_stalled_call_holds_up_no_other() {
    let talk = Talk::new();
    let sandbox = &talk.sandbox;
    sandbox.commit();
    let repository = sandbox.tree(".git");
    for milliseconds in (0..60).step_by(4) {
        sandbox.write("a.ts", format!("bad {milliseconds}"));
        let mut child = start(&talk, &[], after_command("bad"));
        std::thread::sleep(Duration::from_millis(milliseconds));
        child.kill().unwrap();
        child.wait().unwrap();
    }
    talk.send(prompt("bad"));
    sandbox.write("b.ts", "bad");
    assert!(talk.send(after_command("")).contains("write b.ts"));
    assert_eq!(sandbox.tree(".git"), repository);

    let held = File::open(conversations(&talk)[0].join("shown.lock")).unwrap();
    held.lock().unwrap();
    assert!(is_summary(&talk.send(prompt("bad"))));
}
