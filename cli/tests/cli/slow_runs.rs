//! The note on a slow run, in every command that runs a detector.

use serde_json::Value;

use crate::support::{Ran, Sandbox};

/// The limit counts CPU time, which no detector can read. So the detector's work grows in small
/// steps until the command notes it, and a run that is stopped first starts the climb again.
fn climb_to_note(sandbox: &Sandbox, arguments: &[&str]) -> Ran {
    let mut rounds = 100_000;
    for _ in 0..60 {
        sandbox.principle("first");
        let work = format!("for (let n = 0; n < {rounds}; n++) Math.sqrt(n);\nonWrite({{");
        sandbox.replace("first/detector.ts", "onWrite({", &work);
        let ran = sandbox.wa(arguments);
        let said = format!("{}{}", ran.out, ran.err);
        if said.contains("slow-run") {
            return ran;
        }
        let was_stopped = said.contains("passed the time limit");
        rounds = if was_stopped {
            rounds / 3
        } else {
            rounds * 3 / 2
        };
    }
    panic!("{arguments:?} never gave the note");
}

fn assert_noted(entry: &Value) {
    assert!(
        entry["notes"].to_string().contains("times slower"),
        "{entry}"
    );
    assert_eq!(entry["diagnostics"][0]["code"], "slow-run");
}

#[test]
fn publish_gives_the_note_before_it_sends() {
    let arguments = ["publish", "--dry-run", "--registry", "./registry", "first"];
    climb_to_note(&Sandbox::new(), &arguments).says("times slower");
}

#[test]
fn try_and_probe_give_the_note_unless_it_is_allowed() {
    let sandbox = Sandbox::new();
    sandbox.write("app/a.ts", "good");
    for (command, entry) in [
        (["try", "app/a.ts"], "/events/0/results/0"),
        (["probe", "app"], "/principles/0"),
    ] {
        let report = climb_to_note(&sandbox, &[&command[..], &["--json"]].concat()).json();
        assert_noted(report.pointer(entry).unwrap());
        let allowed = [&command[..], &["--allow", "slow-run"]].concat();
        sandbox.wa(&allowed).never_says("times slower");
        climb_to_note(&sandbox, &command).says("times slower");
    }
}
