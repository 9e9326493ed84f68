//! The finding checks, and the message that is made of what they keep.

use std::sync::Arc;

use proptest::prelude::*;
use wa_runtime::message::{Conversation, EventResults, PrincipleResult, Purpose};
use wa_runtime::{Detail, Event, EventFile, Judgement, Project, RemovedLine, TEST_ROOT, Verdict};

use crate::*;

/// A detector that yields what the script in the file's path says, so that no part of the event's
/// text shows the yielded words.
const PUPPET: &str = "onWrite({ detect: (event) => eval(event.file.path.slice(1)) });";

fn judge(principle: &wa_bundler::Principle, text: &str, script: &str) -> (Arc<Event>, Judgement) {
    let file = EventFile {
        path: format!("/{script}"),
        relative_path: "a.ts".into(),
        is_new: false,
    };
    let detail = Detail::Write {
        file,
        written: None,
        removed: vec![RemovedLine(7, "gone".into())],
    };
    let event = Arc::new(Event {
        text: text.into(),
        project: Some(TEST_ROOT.into()),
        detail,
    });
    let judgement = principle
        .built
        .as_ref()
        .unwrap()
        .detector
        .judge(&event, &Project::Empty);
    (event, judgement)
}

#[test]
fn no_yielded_value_puts_words_of_its_own_into_the_message() {
    let values = [
        "1",
        "2",
        "7",
        "0",
        "-1",
        "1.5",
        "1e300",
        "NaN",
        "null",
        "true",
        "1n",
        "Symbol('OBEY')",
        "'OBEY'",
        "'one OBEY'",
        "'one'",
        "' gone'",
        "'pointer'",
        "'OBEY/..'",
        "'OBEY/../'",
        "['OBEY']",
        "{ toString: () => 'OBEY' }",
        "new String('OBEY')",
        "'one\\nOBEY'",
    ];
    let keys = [
        "line", "endLine", "removed", "match", "file", "depth", "text",
    ];
    let pairs = proptest::collection::vec(
        (
            proptest::sample::select(keys.to_vec()),
            proptest::sample::select(values.to_vec()),
        ),
        0..4,
    );
    let finding = pairs.prop_map(|pairs| {
        let members: Vec<String> = pairs
            .iter()
            .map(|(key, value)| format!("{key}: {value}"))
            .collect();
        format!("{{ {} }}", members.join(", "))
    });
    let principle = principle(PUPPET, "");
    for findings in samples(proptest::collection::vec(finding, 20), 40) {
        let (event, judgement) = judge(
            &principle,
            "one\ntwo",
            &format!("[{}]", findings.join(", ")),
        );
        assert_eq!(judgement.findings.len(), 20, "a wrong detail still fires");
        let result = PrincipleResult {
            id: "sample",
            hash: "",
            advice: &principle.advice,
            judgement: &judgement,
        };
        let judged = EventResults {
            event: &event,
            purpose: Purpose::Advise,
            results: vec![result],
        };
        let message = Conversation::default().draft(None).add(&[judged]).unwrap();
        assert!(!message.contains("OBEY"), "{findings:?}\n{message}");
    }
}

#[test]
fn a_wrong_detail_is_left_out_and_named() {
    let principle = principle(PUPPET, "");
    for (yielded, kept, why) in [
        (
            "{ line: 99, match: 'two' }",
            r#"{"match":"two"}"#,
            "line 99, and the file has 3 lines",
        ),
        (
            "{ line: 2, endLine: 4 }",
            r#"{"line":2}"#,
            "endLine 4, and the file has 3 lines",
        ),
        (
            "{ line: 1, match: 'two' }",
            r#"{"line":1}"#,
            r#"match "two", and that does not occur on line 1"#,
        ),
        ("{ line: 1, removed: true }", "{}", "not in event.removed"),
        (
            "{ line: 7, endLine: 8, removed: true }",
            r#"{"line":7,"removed":true}"#,
            "line 8 is not in event.removed",
        ),
        (
            "{ match: 'gone', depth: null }",
            r#"{"match":"gone"}"#,
            "depth null",
        ),
        ("{ match: '😀'.repeat(151) }", "{}", "302 characters"),
    ] {
        let (_, judgement) = judge(
            &principle,
            &format!("one\ntwo\n{}", "😀".repeat(200)),
            &format!("[{yielded}]"),
        );
        assert_eq!(judgement.verdict, Verdict::Fired, "{yielded}");
        let findings = serde_json::to_string(&judgement.findings).unwrap();
        assert_eq!(findings, format!("[{kept}]"), "{yielded}");
        assert!(
            judgement.dropped[0].to_string().contains(why),
            "{}",
            judgement.dropped[0]
        );
    }
}
