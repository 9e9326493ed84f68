//! The lines of `wa try --events`.

use serde_json::json;

use crate::support::*;

const YIELDS_WRITTEN: &str =
    "onWrite({ detect: (event) => event.written.map(({ line }) => ({ line })) });";

#[test]
fn a_line_takes_cwd_written_and_half_a_surrogate_pair() {
    let sandbox = Sandbox::new();
    let log = "onPrompt({ detect(event) { console.log(event.cwd, event.text); } });";
    sandbox.detector("rule", &format!("{YIELDS_WRITTEN}{log}"));
    let lines = r#"{"event":"write","path":"a","content":"a\nb\nc","written":[3,1,3]}
        {"event":"prompt","text":"cut \ud83d","cwd":"sub"}"#;
    let report = sandbox
        .wa_with_input(&["try", "--json", "--events", "-"], lines)
        .exits(0)
        .never_says("is no key")
        .json();
    assert_eq!(
        report["events"][0]["results"][0]["findings"],
        json!([{ "line": 1 }, { "line": 3 }])
    );
    assert_eq!(
        report["events"][1]["results"][0]["detectorLogged"],
        json!(["[root]/sub cut \u{fffd}"])
    );
    sandbox
        .wa_with_input(&["try", "--events", "-"], &lines.replace("[3,", "[4,"))
        .exits(2)
        .says("line 1: written has line 4, and the content has lines 1 to 3");
}

#[test]
fn written_may_have_any_shape_that_the_first_release_took() {
    let sandbox = Sandbox::new();
    sandbox.detector("rule", YIELDS_WRITTEN);
    for (written, lines, has_warning) in [
        (json!([{ "line": 2, "text": "b" }]), json!([2]), false),
        (json!("b"), json!([1, 2]), true),
        (json!(["b"]), json!([1, 2]), true),
        (json!(null), json!([1, 2]), false),
    ] {
        let line = json!({ "event": "write", "path": "a", "content": "a\nb", "written": written });
        let call = ["try", "--json", "--events", "-"];
        let ran = sandbox.wa_with_input(&call, &line.to_string()).exits(0);
        let findings = &ran.json()["events"][0]["results"][0]["findings"];
        assert_eq!(each(findings, "line"), lines, "{written}");
        assert_eq!(ran.err.contains("line numbers"), has_warning, "{ran}");
    }
}

#[test]
fn an_unknown_key_gets_one_warning() {
    let sandbox = Sandbox::with(&["first"]);
    let line = "{\"event\":\"write\",\"path\":\"a.ts\",\"content\":\"bad\",\"is_new\":true}\n";
    let ran = sandbox
        .wa_with_input(&["try", "--events", "-"], &line.repeat(2))
        .exits(0)
        .says("<wellactually>");
    assert_eq!(
        ran.err
            .matches("\"is_new\" is no key of this event")
            .count(),
        1,
        "{ran}"
    );
}

#[test]
fn json_lists_every_skipped_line_whether_there_are_events_or_not() {
    let sandbox = Sandbox::with(&["first"]);
    let blank = "{\"event\":\"output\",\"command\":\"\",\"text\":\"\"}\n";
    let prompt = "{\"event\":\"prompt\",\"text\":\"go\"}\n";
    for prompts in [0, 2] {
        sandbox.write(
            "events",
            format!("{blank}{}{}", prompt.repeat(prompts), blank.repeat(29_999)),
        );
        let report = sandbox
            .wa(&["try", "--json", "--events", "events"])
            .exits(0)
            .json();
        assert_eq!(report["events"].as_array().unwrap().len(), prompts);
        assert_eq!(report["skipped"].as_array().unwrap().len(), 30_000);
        assert_eq!(
            report["skipped"][0],
            json!({ "path": "events, line 1", "reason": "it is blank" })
        );
    }
}

#[test]
fn a_line_of_very_many_values_is_skipped_and_a_text_of_commas_is_not() {
    let sandbox = Sandbox::with(&["first"]);
    let wide = json!({ "event": "prompt", "text": "go", "more": vec![0; 200_000] });
    let commas = json!({ "event": "prompt", "text": "\\\",".repeat(250_000) });
    sandbox.write("events", format!("{wide}\n{commas}\n"));
    let reason = "it has more than 200000 JSON values";
    let ran = sandbox.wa(&["try", "--json", "--events", "events"]);
    let report = ran.exits(0).says(reason).json();
    assert_eq!(each(&report["events"], "event"), json!(["prompt"]));
    let report = sandbox.wa(&["probe", "--json", "--transcripts", "events"]);
    assert_eq!(each(&report.json()["badLines"], "reason"), json!([reason]));
}
