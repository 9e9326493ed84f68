//! `wa:conversation` and its test API.

use std::sync::Arc;

use serde_json::json;
use wa_bundler::{Builder, Principle};
use wa_runtime::{CommandStatus, Detail, Event, Judgement, Memory, Project, Verdict};
use wa_test_harness::as_test::{self, TestCase};
use wa_test_harness::{TestOptions, TestRun, codes, stress};

use crate::{ADVICE, assert_all_pass, assert_says, in_a_test, said};

const MODULE: &str = "import { memory, onResult, onStop } from 'wa:conversation';";
const TEST_MODULE: &str = "import { conversation, result, stop } from 'wa:conversation/test';";
const CHECK_FIRST: &str = "const unchecked = memory('unchecked', false);
    onWrite({ detect() { unchecked.value = true; } });
    onResult({ detect(event) { if (event.status === 'succeeded') unchecked.value = false; } });
    onCommand({ *detect() { if (unchecked.value) yield {}; } });";
/// Runs the text of a stop as code, in which `kept` is a memory.
const EVALUATES: &str = "const kept = memory('kept', []);
    onStop({ detect: (event) => { eval(event.text); return [{}]; } });";

fn run(detector: &str, tests: &str) -> TestRun {
    crate::run(&[MODULE, detector].concat(), &[TEST_MODULE, tests].concat())
}

fn principle(detector: &str) -> Principle {
    crate::principle(&[MODULE, detector].concat(), "")
}

fn stop(text: &str) -> Arc<Event> {
    Arc::new(Event {
        text: text.into(),
        project: Some("/home/app".into()),
        detail: Detail::Stop {
            cwd: "/home/app".into(),
        },
    })
}

fn memory(values: serde_json::Value) -> Memory {
    serde_json::from_value(values).unwrap()
}

fn judge(principle: &Principle, event: &Arc<Event>, memory: &Memory) -> Judgement {
    let detector = &principle.built.as_ref().unwrap().detector;
    detector.judge_with_memory(event, &Project::Empty, memory)
}

#[test]
fn a_conversation_shares_one_memory_and_nothing_else_does() {
    let body = "const events = [write('a', ''), command('c'), result('c', { status: 'failed' }),
            command('c'), result('c'), command('c'), write('a', '')];
        expect(conversation(events)).toEqual([[], [{}], [], [{}], [], [], []]);
        expect(detect(command('c'))).toEqual([]);
        expect(conversation([command('c')])).toEqual([[]]);
        expect(conversation([command('c')], { memory: { unchecked: true } })).toEqual([[{}]]);
        expect('a').toMatch(/a/);";
    let report = run(CHECK_FIRST, &in_a_test(body));
    assert_all_pass(&report);
    let found = Vec::from_iter(report.diagnostics.iter().map(|diagnostic| diagnostic.code));
    assert_eq!(found, [codes::WA_ONLY], "{}", said(&report));
    assert!(report.passes(true));
}

#[test]
fn a_handler_must_fire_or_change_a_memory() {
    let body = "expect(conversation([result('c'), write('a', ''), command('c')])[2]).toEqual([{}])";
    let report = run(CHECK_FIRST, &in_a_test(body));
    assert!(!report.passes(true));
    assert_says(
        &report,
        &["this onResult handler neither fired nor changed a memory"],
    );
    assert!(!said(&report).contains("onWrite"));
}

#[test]
fn a_failed_test_lists_the_events_and_the_memory() {
    let body = "expect(conversation([write('a', ''), result('make'), command('c')])).toEqual([])";
    let trace = "1. write a: quiet, memory is now {\"unchecked\":true}\n\
                 2. result \"make\" (succeeded): quiet, memory is now {\"unchecked\":false}\n\
                 3. command \"c\": quiet";
    assert_says(&run(CHECK_FIRST, &in_a_test(body)), &[trace]);
}

#[test]
fn the_new_events_have_their_fields() {
    let detector = "const show = (event) => { throw JSON.stringify(event).replaceAll('\"', '') };
        onResult({ detect: show }); onStop({ detect: show });";
    let tests = "test('a', () => detect(result('make', { status: 'unknown', text: 'x' })));
        test('b', () => detect(stop()));
        test('c', () => detect(result('make', { status: 'fail' })));
        test('d', () => detect(result('make', { failed: true })));";
    let expected = [
        "{event:result,text:x,lines:[x],project:/project,cwd:/project,command:make,status:unknown}",
        "{event:stop,text:,lines:[],project:/project,cwd:/project}",
        "The status must be",
        "result() takes the options { status, text }",
    ];
    assert_says(&run(detector, tests), &expected);
}

#[test]
fn a_judgement_has_the_memory_only_when_it_changed() {
    let principle = principle(EVALUATES);
    assert!(principle.built.as_ref().unwrap().detector.uses_memory());
    let after = |code: &str, before| judge(&principle, &stop(code), &memory(before)).memory;
    let kept = |value| Some(memory(json!({ "kept": value })));

    assert_eq!(after("", json!({})), None);
    assert_eq!(after("kept.value = [1]", json!({ "kept": [1] })), None);
    assert_eq!(
        after("kept.value.push(2)", json!({ "kept": [1] })),
        kept(json!([1, 2]))
    );
    assert_eq!(after("", json!({ "kept": 1, "gone": 2 })), kept(json!(1)));
    assert_eq!(after("kept.value = 1; throw 1", json!({})), None);
    assert_eq!(
        after("kept.value = { a: undefined }", json!({})),
        kept(json!({}))
    );
    let halved = after(r"kept.value = '😀'[0] + '\\ud800'", json!({}));
    assert_eq!(halved, kept(json!("\u{fffd}\\ud800")));
}

#[test]
fn a_handler_that_is_cut_off_at_the_cap_still_saves() {
    let endless =
        "const n = memory('n', 0); onStop({ *detect() { n.value++; for (;;) yield {} } })";
    let judgement = judge(&principle(endless), &stop(""), &Memory::default());
    assert_eq!(judgement.memory, Some(memory(json!({ "n": 1 }))));
}

#[test]
fn a_memory_that_cannot_be_saved_makes_the_run_unknown() {
    let principle = principle(EVALUATES);
    // `{"kept":""}` has 11 bytes.
    let at_limit = stop("kept.value = 'x'.repeat(65536 - 11)");
    assert!(
        judge(&principle, &at_limit, &Memory::default())
            .memory
            .is_some()
    );
    for (code, why) in [
        ("kept.value = 'x'.repeat(65536 - 10)", "65537 bytes"),
        ("kept.value = 'é'.repeat(40000)", "keep less"),
        (
            "kept.value.push({ a: new Set() })",
            "value[0].a is an instance of Set",
        ),
        ("kept.value = undefined", "value is undefined"),
        ("kept.value = [NaN]", "value[0] is NaN"),
        ("kept.value = { f() {} }", "value.f is a function"),
        ("kept.value = 1n", "value is a bigint"),
        ("kept.value.push(kept.value)", "contains itself"),
    ] {
        let judgement = judge(&principle, &stop(code), &Memory::default());
        assert_eq!(judgement.verdict, Verdict::Unknown, "{code}");
        assert!(judgement.memory.is_none() && judgement.findings.is_empty());
        let stop = judgement.stop.unwrap();
        let message = principle.built.as_ref().unwrap().failure(&stop);
        for part in ["memory \"kept\"", why, "detector.ts:2"] {
            assert!(message.contains(part), "{message}");
        }
    }
}

#[test]
fn a_memory_is_declared_at_the_top_level() {
    let detector = "onStop({ detect() { memory('late', 1); } });";
    let judgement = judge(&principle(detector), &stop(""), &Memory::default());
    assert!(
        judgement
            .stop
            .unwrap()
            .to_string()
            .contains("Declare it at the top level")
    );
}

#[test]
fn mistakes_at_the_top_level_fail_the_build() {
    for (code, why) in [
        ("memory('a', 1); memory('a', 2);", "\"a\" is declared twice"),
        ("memory([]);", "needs a name first"),
        ("memory('a');", "initial value is undefined"),
        ("memory('a', new Map());", "instance of Map"),
        (
            "onStop({ globs: ['*.ts'], detect() {} });",
            "onStop() takes no globs",
        ),
        ("onResult({});", "onResult() needs a detect function"),
        (
            "import { stop } from 'wa:conversation/test'; stop();",
            "is for tests",
        ),
        (
            "import { onWrite } from 'wa:conversation'; onWrite();",
            "from @wellactually/sdk/v",
        ),
        (
            "import { onStop as a } from '@wellactually/sdk/v5'; a();",
            "from wa:conversation",
        ),
        ("import 'wa:memory';", "wa has no module"),
    ] {
        let detector = format!("{MODULE}\n{code}");
        let files = [("principle.md", ADVICE), ("detector.ts", &detector)];
        let files = files.map(|(path, text)| (path.to_owned(), text.into()));
        let build = Builder::default().build_upload("sample", &files.into());
        let message = build.diagnostics[0].to_string();
        assert!(build.principle.is_none(), "{code}");
        assert!(
            message.contains(why) && message.contains("detector.ts:2"),
            "{message}"
        );
    }
}

#[test]
fn stress_finds_a_memory_that_grows_without_end() {
    let problems = |keep: &str| {
        let detector = format!(
            "{MODULE} const seen = memory('seen', []); onCommand({{ *detect(event) {{
                if (seen.value.length) yield {{}};
                seen.value = [...seen.value, event.text.slice(0, 200)]{keep};
            }} }});"
        );
        let body = "const make = command('make ' + 'x'.repeat(120));
            expect(conversation([make, make])).toEqual([[], [{}]]);";
        let principle = crate::principle(&detector, &[TEST_MODULE, &in_a_test(body)].concat());
        let options = TestOptions {
            keep_events: true,
            ..TestOptions::default()
        };
        let report = wa_test_harness::test(&principle, &options);
        (stress::run(&principle, &report, 0).problems, detector)
    };
    assert!(problems(".slice(-20)").0.is_empty());

    let (found, detector) = problems("");
    assert_eq!(found.len(), 1);
    assert!(
        found[0]
            .diagnostic
            .message
            .contains("events in one conversation")
    );
    let report = crate::run(&detector, &[TEST_MODULE, &found[0].test].concat());
    assert_says(&report, &["could not save its memory"]);
}

fn pasted(principle: &Principle, event: Arc<Event>, memory: Memory) -> as_test::GeneratedTest {
    let case = TestCase {
        judgement: judge(principle, &event, &memory),
        event,
        before: None,
        memory,
    };
    let detector = &principle.built.as_ref().unwrap().detector;
    let pasted = as_test::paste(principle, &case.shrunk(detector, &Project::Empty, None));
    assert_eq!(pasted.differs, None, "{}", pasted.test);
    pasted
}

#[test]
fn a_place_becomes_a_test_with_the_memory_that_it_needs() {
    let principle = principle(
        "const files = memory('files', []); memory('other', 0);
        onStop({ *detect(event) { if (files.value.includes(event.cwd + '/b')) yield {}; } });",
    );
    let before = memory(json!({ "files": ["/home/app/a", "/home/app/b"], "other": 1 }));
    let test = pasted(&principle, stop("Done."), before).test;
    let call = r#"conversation([event], { memory: { files: ["/project/b"] } })[0]"#;
    assert!(test.contains(call), "{test}");
}

#[test]
fn a_result_becomes_a_test() {
    let principle = principle(
        "onResult({ *detect(event) { if (event.status === 'failed') yield { line: 1 }; } });",
    );
    let event = Event {
        text: "no\nmore".into(),
        project: None,
        detail: Detail::Result {
            cwd: "/".into(),
            command: "make".into(),
            status: CommandStatus::Failed,
        },
    };
    let test = pasted(&principle, Arc::new(event), Memory::default()).test;
    assert!(
        test.contains(r#"result("make", { status: "failed", text: "#),
        "{test}"
    );
}
