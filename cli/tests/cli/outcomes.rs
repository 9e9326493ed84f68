//! Following findings to their outcomes, in the hook and in a replay of the same work.

use serde_json::{Value, json};

use crate::hook::{Talk, after, before, prompt};
use crate::support::Random;

const FINDS_BAD_LINES: &str =
    "onWrite({ detect: (event) => event.written.filter(({ text }) => text.includes('bad')) });";
const LOG: [&str; 2] = ["--log", ".home/log.jsonl"];

/// A conversation whose every action is logged.
struct Work {
    talk: Talk,
}

impl Work {
    fn new(handlers: &str) -> Self {
        let talk = Talk::new();
        talk.sandbox.detector("rules/no-bad", handlers);
        talk.sandbox.write(".gitignore", ".home\n");
        talk.sandbox
            .write("a.ts", "// bad, and not the agent's\n//\n");
        talk.sandbox.commit();
        talk.call(&LOG, prompt("go"));
        Self { talk }
    }

    /// Replaces the changed lines with an edit tool. Line 2 never changes, and is its anchor.
    fn edit(&self, text: &str) {
        let old = self.talk.sandbox.read("a.ts");
        let start = old.find("//\n").unwrap();
        let input =
            json!({ "file_path": "a.ts", "old_string": old[start..], "new_string": text[start..] });
        self.talk.call(&LOG, before("Edit", input.clone()));
        self.talk.sandbox.write("a.ts", text);
        let original = json!({ "originalFile": old });
        self.talk.call(&LOG, after("Edit", input, original));
    }

    fn command(&self, work: impl FnOnce()) {
        let input = json!({ "command": "./change" });
        self.talk.call(&LOG, before("Bash", input.clone()));
        work();
        self.talk.call(&LOG, after("Bash", input, json!("")));
    }

    fn set(&self, lines: &[&str]) {
        let text = format!("// bad, and not the agent's\n//\n{}\n", lines.join("\n"));
        self.command(|| self.talk.sandbox.write("a.ts", text));
    }

    /// Writes the whole of a file with the write tool, and calls the hook once for each setting.
    fn write_tool(&self, path: &str, text: &str, settings: &[&str]) {
        let input = json!({ "file_path": path, "content": text });
        let sandbox = &self.talk.sandbox;
        let exists = sandbox.path(path).exists();
        let response = json!({ "type": if exists { "update" } else { "create" } });
        sandbox.write(path, text);
        self.call_each(settings, after("Write", input, response));
    }

    fn call_each(&self, settings: &[&str], own: Value) {
        let payload = self.talk.payload(own);
        for principles in settings {
            let arguments = ["hook", "-p", principles];
            self.talk
                .sandbox
                .wa_with_input(&arguments, &payload)
                .exits(0);
        }
    }

    fn stop(&self) {
        self.talk.call(&LOG, json!({ "hook_event_name": "Stop" }));
    }

    /// Fixed, left, unknown and repeated, as the journal has them.
    fn live(&self) -> [u64; 4] {
        let report = self.talk.sandbox.wa(&["report", "--json"]).exits(0);
        counts(&report.json()["principles"][0])
    }

    #[track_caller]
    fn ends_with(&self, expected: [u64; 4]) {
        self.stop();
        assert_eq!(self.live(), expected, "the hook");
        let arguments = ["probe", "-p", "rules", "--json", "--transcripts", LOG[1]];
        let probed = self.talk.sandbox.wa(&arguments).json();
        let replayed = counts(&probed["principles"][0]["outcomes"]);
        assert_eq!(replayed, expected, "the replay");
    }
}

fn counts(outcomes: &Value) -> [u64; 4] {
    ["fixed", "left", "unknown", "repeated"].map(|key| outcomes[key].as_u64().unwrap())
}

/// A line of the simulated file. `finding` is set once the agent has made it a bad one.
#[derive(Clone)]
struct Line {
    text: String,
    finding: Option<usize>,
}

#[test]
fn random_edits_end_with_the_outcomes_that_they_really_had() {
    for seed in 1..=4 {
        let mut random = Random(seed);
        let work = Work::new(FINDS_BAD_LINES);
        let mut lines: Vec<Line> = Vec::new();
        let mut before_last_edit = lines.clone();
        let mut findings = 0;
        for step in 0..24 {
            let earlier = lines.clone();
            let place = random.below(lines.len() + 1);
            let existing = place.min(lines.len().saturating_sub(1));
            let choice = if lines.len() < 3 {
                step % 2
            } else {
                random.below(8)
            };
            match choice {
                0 | 7 => {
                    let (text, finding) = (format!("bad({step});"), Some(findings));
                    lines.insert(place, Line { text, finding });
                    findings += 1;
                }
                1 => {
                    let text = format!("good({step});");
                    lines.insert(
                        place,
                        Line {
                            text,
                            finding: None,
                        },
                    );
                }
                2 => {
                    let moved = lines.remove(existing);
                    lines.insert(random.below(lines.len() + 1), moved);
                }
                3 => lines[existing].text += " // reworded",
                4 => lines[existing].text = format!("good({step});"),
                5 => drop(lines.remove(existing)),
                _ => lines.clone_from(&before_last_edit),
            }
            before_last_edit = earlier;
            let texts: Vec<&str> = lines.iter().map(|line| line.text.as_str()).collect();
            match random.below(2) {
                0 => work.set(&texts),
                _ => work.edit(&format!(
                    "// bad, and not the agent's\n//\n{}\n",
                    texts.join("\n")
                )),
            }
        }
        let is_left = |line: &&Line| line.finding.is_some() && line.text.contains("bad");
        let left = lines.iter().filter(is_left).count() as u64;
        assert!(
            left > 0 && left < findings as u64,
            "seed {seed} is too easy"
        );
        work.ends_with([findings as u64 - left, left, 0, 0]);
    }
}

#[test]
fn more_findings_than_one_run_may_give_are_all_followed() {
    let work = Work::new(FINDS_BAD_LINES);
    let lines: Vec<String> = (0..45).map(|number| format!("bad({number});")).collect();
    let lines: Vec<&str> = lines.iter().map(String::as_str).collect();
    for end in [15, 30, 45] {
        work.set(&lines[..end]);
    }
    work.set(&lines[1..]);
    work.ends_with([1, 44, 0, 0]);
}

#[test]
fn a_deleted_file_is_fixed_and_one_that_cannot_be_read_is_unknown() {
    let work = Work::new(FINDS_BAD_LINES);
    let sandbox = &work.talk.sandbox;
    work.command(|| sandbox.write("b.ts", "bad\nbad\n"));
    work.command(|| std::fs::remove_file(sandbox.path("b.ts")).unwrap());
    work.ends_with([2, 0, 0, 0]);

    // No event tells of these two changes, so only the check at the end of the turn sees them.
    work.set(&["bad"]);
    sandbox.write("a.ts", "bad\0");
    work.stop();
    assert_eq!(work.live(), [2, 0, 1, 0]);
    sandbox.write("a.ts", "good");
    work.stop();
    assert_eq!(work.live(), [3, 0, 0, 0]);
}

#[test]
fn a_finding_on_a_whole_file_keeps_what_it_was_found_with() {
    let work = Work::new(
        "import { existsSync } from 'node:fs';
         onWrite({ globs: ['*.js'], detect: ({ file }) =>
           file.isNew && !existsSync(file.path + '.md') ? [{}] : [] });",
    );
    let sandbox = &work.talk.sandbox;
    work.command(|| sandbox.write("b.js", "one\n"));
    work.command(|| sandbox.write("b.js", "two\n"));
    work.ends_with([0, 1, 0, 0]);
    work.command(|| sandbox.write("b.js.md", "text\n"));
    work.stop();
    assert_eq!(work.live(), [1, 0, 0, 0]);
}

#[test]
fn what_cannot_be_fixed_is_counted_when_it_is_repeated() {
    let work = Work::new(
        "onWrite({ detect: ({ removed }) => removed.some(({ text }) => text === 'test') ? [{}] : [] });",
    );
    for _ in 0..3 {
        work.set(&["test"]);
        work.set(&["other"]);
    }
    work.ends_with([0, 0, 0, 2]);

    let work = Work::new("onCommand({ detect: () => [{}] });");
    work.command(|| {});
    work.command(|| {});
    let compaction = json!({ "hook_event_name": "SessionStart", "source": "compact" });
    work.talk.call(&LOG, compaction);
    work.command(|| {});
    work.ends_with([0, 0, 0, 1]);
}

#[test]
fn an_edited_detector_does_not_turn_findings_into_fixed_ones() {
    let work = Work::new(FINDS_BAD_LINES);
    work.set(&["bad one", "", "bad two"]);
    let silent = "onWrite({ detect: () => [] });";
    work.talk.sandbox.detector("rules/no-bad", silent);
    work.set(&["bad one", ""]);
    assert_eq!(work.live(), [1, 0, 1, 0]);
}

#[test]
fn findings_from_a_new_file_and_from_its_edits_never_share_a_line() {
    let work = Work::new(FINDS_BAD_LINES);
    let set = |path, text| work.command(|| work.talk.sandbox.write(path, text));
    for text in ["bad(1)\n", "bad(1)\nbad(2)\n", "bad(3)\n"] {
        set("merged.ts", text);
    }
    work.ends_with([1, 1, 0, 0]);
    for text in [
        "bad\nx\ny\nz\n",
        "bad\nx\ny\nz\nbad\n",
        "x\ny\nz\nbad\n",
        "x\nbad\ny\nz\n",
    ] {
        set("moved.ts", text);
    }
    work.ends_with([2, 2, 0, 0]);
}

#[test]
fn an_extra_turn_names_a_file_once() {
    let work = Work::new(FINDS_BAD_LINES);
    let sandbox = &work.talk.sandbox;
    sandbox.write(
        "rules/no-bad/package.json",
        r#"{ "wa": { "enforce": "block" } }"#,
    );
    work.command(|| sandbox.write("b.ts", "bad one\n"));
    work.command(|| sandbox.write("b.ts", "bad one\nbad two\n"));
    let answer = work.talk.call(&LOG, json!({ "hook_event_name": "Stop" }));
    let answer = answer.says("bad one").says("bad two");
    assert_eq!(answer.out.matches("write b.ts").count(), 1);
}

#[test]
fn a_rewritten_line_without_a_verdict_stays_unknown_until_there_is_one() {
    let work = Work::new(
        "onWrite({ detect({ written }) {
           if (written.some(({ text }) => text.includes('crash'))) throw new Error('crash');
           return written.filter(({ text }) => text.includes('bad'));
         } });",
    );
    work.set(&["bad"]);
    work.set(&["bad crash"]);
    work.ends_with([0, 0, 1, 0]);
    work.set(&["bad again"]);
    work.ends_with([0, 1, 0, 0]);
}

#[test]
fn one_setting_of_the_hook_does_not_lose_the_findings_of_another() {
    let work = Work::new(FINDS_BAD_LINES);
    let sandbox = &work.talk.sandbox;
    sandbox.detector("others/quiet", "onWrite({ detect: () => [] });");
    let both = ["others", "rules"];
    for text in ["bad(1)\nx\ny\n", "bad(2)\nx\ny\n", "x\ny\nbad(2)\n"] {
        work.write_tool("b.ts", text, &both);
    }
    assert_eq!(work.live(), [0, 1, 0, 0]);
    sandbox.write("b.ts", "x\ny\ngood\n");
    work.call_each(&both, json!({ "hook_event_name": "Stop" }));
    assert_eq!(work.live(), [1, 0, 0, 0]);
}
