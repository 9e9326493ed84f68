//! Whether passing tests are enough.

use wa_test_harness::codes;

use crate::*;

const FIRES: &str = "test('fires', () => expect(detect(write('a', 'bad'))).toHaveLength(1));\n";
const QUIET: &str = "test('quiet', () => expect(detect(write('a', 'good'))).toEqual([]));\n";

#[test]
fn a_firing_and_a_quiet_test_are_enough() {
    let report = run(FIRES_ON_BAD, &[FIRES, QUIET].concat());
    assert!(report.passes(true), "{}", said(&report));
}

#[test]
fn only_what_a_passing_test_got_back_counts() {
    let outside = run(
        FIRES_ON_BAD,
        &format!("detect(write('a', 'bad'));\n{QUIET}"),
    );
    let thrown = run(
        "onWrite({ *detect(event) { if (event.text === 'bad') yield { line: 9 }; } });",
        &format!("{QUIET}test('a', () => expect(() => detect(write('a', 'bad'))).toThrow());"),
    );
    for report in [outside, thrown] {
        assert_says(&report, &["no test makes the detector fire"]);
    }
    let unknown = "onWrite({ *detect(event) { if (event.text !== 'bad') throw 1; yield {}; } });";
    assert_says(
        &run(
            unknown,
            &format!("{FIRES}test('a', () => expect(() => detect(write('a', ''))).toThrow());"),
        ),
        &["stay quiet"],
    );
    assert_says(
        &run(FIRES_ON_BAD, "test.skip('a', () => {});"),
        &["no test that runs"],
    );
}

#[test]
fn warnings_fail_only_under_strict() {
    let calls = |count: usize| {
        format!(
            "test('many', () => {{
                for (let i = 0; i < {count}; i++) expect(detect(prompt(''))).toEqual([]);
            }});"
        )
    };
    let tests = |count: usize| {
        format!("for (let i = 0; i < {count}; i++) test('many', () => expect(1).toBe(1));")
    };
    assert!(
        run(
            FIRES_ON_BAD,
            &[FIRES, QUIET, &calls(298), &tests(97)].concat()
        )
        .passes(true)
    );
    for (more, code, warning) in [
        (
            "test('idle', () => { detect(write('a', '')); });",
            codes::NO_ASSERTION,
            "detector.test.ts:4:1: the test \"idle\" never ran a matcher",
        ),
        (
            "test('twice', () => expect(edit('a', 'x\\nx', { written: 'x' })).toBeDefined());",
            codes::AMBIGUOUS_EDIT,
            "occurs more than once",
        ),
        (&calls(299), codes::TOO_MANY_TESTS, "301 detect() calls"),
        (&tests(99), codes::TOO_MANY_TESTS, "101 tests"),
        (
            "console.log('hello');",
            codes::USES_CONSOLE,
            "the tests called console",
        ),
        (
            "beforeEach(() => {});",
            codes::UNPORTABLE_TEST,
            "lacks beforeEach",
        ),
    ] {
        let report = run(FIRES_ON_BAD, &[FIRES, QUIET, more].concat());
        assert_says(&report, &[warning]);
        let found: Vec<_> = report
            .diagnostics
            .iter()
            .map(|diagnostic| diagnostic.code)
            .collect();
        assert_eq!(found, [code]);
        assert!(report.passes(false) && !report.passes(true));
    }
}

#[test]
fn a_console_call_that_no_test_reaches_gets_a_note() {
    let report = run(
        &format!("{FIRES_ON_BAD}\nexport const debug = () => console.log(1);"),
        &[FIRES, QUIET].concat(),
    );
    assert_says(&report, &["detector.ts:3:28 names console"]);
    assert!(report.passes(true));
}

#[test]
fn a_console_call_in_the_detector_is_unportable() {
    let detector = format!("{FIRES_ON_BAD}\nonWrite({{ detect() {{ console.log('seen'); }} }});");
    let report = run(&detector, &[FIRES, QUIET].concat());
    let mut diagnostics = report.diagnostics.iter();
    let warning = diagnostics
        .find(|diagnostic| diagnostic.code == codes::USES_CONSOLE)
        .unwrap();
    assert_eq!(warning.places[0].line(), 3);
    assert!(
        warning.message.ends_with("It logged:\n  seen\n  seen"),
        "{warning}"
    );
}

#[test]
fn an_endless_loop_around_detect_ends() {
    assert_says(
        &run(
            FIRES_ON_BAD,
            "test('a', () => { for (;;) detect(prompt('')); });",
        ),
        &["5000 calls"],
    );
}

#[test]
fn the_tests_have_a_memory_limit_and_earlier_results_survive_it() {
    let report = run(
        FIRES_ON_BAD,
        &format!(
            "{FIRES}test('a', () => {{
                for (const all = []; ; ) all.push(new Uint8Array(1e6));
            }});"
        ),
    );
    assert_says(&report, &["passed the memory limit of 64 MB"]);
    assert_eq!(report.tests[0].status, wa_test_harness::TestStatus::Passed);
}

#[test]
fn any_thrown_value_is_told_with_its_line() {
    for (value, told) in [
        ("'plain'", "threw \"plain\""),
        ("undefined", "threw undefined"),
        ("Symbol('s')", "threw Symbol(s)"),
        ("{ toJSON() { throw 1; } }", "cannot be shown"),
        (
            "(0, new Proxy({}, { getPrototypeOf() { throw 1; } }))",
            "cannot be shown",
        ),
        ("Error('x'.repeat(6e3))", "xxx…"),
    ] {
        let report = run(
            &format!("onWrite({{ detect() {{\nthrow {value};\n}} }});"),
            FIRES,
        );
        assert_says(&report, &[told, "detector.ts:3"]);
        assert!(said(&report).len() < 5_000);
    }
    assert_says(
        &run(
            "onWrite({ detect() { throw { toJSON() { for (;;); } }; } });",
            FIRES,
        ),
        &["passed the time limit of 100 ms"],
    );
}
