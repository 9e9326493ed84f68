//! The note on a slow run, in every command that runs a detector.

use serde_json::Value;

use crate::support::{Ran, Sandbox};

/// The limit counts CPU time, which no detector can read. So the detector's work grows in small
/// steps until the command `is_there`, and a run that is stopped first starts the climb again.
fn climb(sandbox: &Sandbox, arguments: &[&str], is_there: impl Fn(&Ran) -> bool) -> Ran {
    let mut rounds = 100_000;
    for _ in 0..60 {
        sandbox.principle("first");
        let work = format!("for (let n = 0; n < {rounds}; n++) Math.sqrt(n);\nonWrite({{");
        sandbox.replace("first/detector.ts", "onWrite({", &work);
        let ran = sandbox.wa(arguments);
        let was_stopped = ran.code != Some(0);
        if !was_stopped && is_there(&ran) {
            return ran;
        }
        rounds = if was_stopped {
            rounds / 3
        } else {
            rounds * 3 / 2
        };
    }
    panic!("{arguments:?} was never slow");
}

fn climb_to_note(sandbox: &Sandbox, arguments: &[&str]) -> Ran {
    climb(sandbox, arguments, |ran| {
        ran.to_string().contains("slow-run")
    })
}

/// Whether the time at this place of the JSON is well past a third of the limit of 100 ms.
fn is_slow(ran: &Ran, time: &str) -> bool {
    ran.json().pointer(time).unwrap().as_f64().unwrap() > 40.0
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
    for (command, entry, time) in [
        (
            ["try", "app/a.ts"],
            "/events/0/results/0",
            "/events/0/results/0/ms",
        ),
        (
            ["probe", "app"],
            "/principles/0",
            "/principles/0/slowest/ms",
        ),
    ] {
        let report = climb_to_note(&sandbox, &[&command[..], &["--json"]].concat()).json();
        assert_noted(report.pointer(entry).unwrap());
        let allowed = [&command[..], &["--allow", "slow-run", "--json"]].concat();
        climb(&sandbox, &allowed, |ran| is_slow(ran, time)).never_says("slow-run");
        climb_to_note(&sandbox, &command).says("times slower");
    }
}
