//! Tests that would pass while they show nothing, or something false.

use wa_test_harness::codes;

use crate::*;

#[test]
fn a_failure_in_async_code_fails_its_test() {
    for body in [
        "['a'].forEach(async (text) => { expect(text).toBe('b'); });",
        "async function check() { expect(1).toBe(2); } check();",
        "const check = () => expect(1).toBe(2); (async () => check())();",
        "({ async check() { expect(1).toHaveLength(2); } }).check();",
        "Promise.try(() => expect(1).toBe(2));",
        "new Promise(() => expect(1).toBe(2));",
        "(async () => { edit('a', '', {}); })();",
        "Promise.resolve().then(() => expect(1).toBe(2));",
    ] {
        let report = beside_good_tests(FIRES_ON_BAD, &in_a_test(body));
        assert_eq!(report.count(TestStatus::Failed), 1, "{body}");
        assert_says(&report, &["async", "detector.test.ts:4"]);
    }
    let outside = beside_good_tests(FIRES_ON_BAD, "(async () => expect(1).toBe(2))();");
    assert!(!outside.passes(false));
}

#[test]
fn a_failure_below_async_code_that_the_detector_shares_fails_its_test() {
    let detector = format!("import './later'; {FIRES_ON_BAD}");
    let tests = format!(
        "{GOOD_TESTS} import {{ later }} from './later'; {}",
        in_a_test("later(() => expect(1).toBe(2));")
    );
    let later = "export async function later(run) { run(); }";
    let principle = principle_with(&detector, &tests, &[("later.ts", later)]);
    let report = wa_test_harness::test(&principle, &TestOptions::default());
    assert_eq!(report.count(TestStatus::Failed), 1, "{}", said(&report));
}

#[test]
fn a_promise_that_can_lose_no_failure_is_portable() {
    let body = "expect([async () => true, Promise.resolve(1)]).toHaveLength(2);";
    let report = beside_good_tests(FIRES_ON_BAD, &in_a_test(body));
    assert!(report.passes(true), "{}", said(&report));
}

#[test]
fn an_error_without_a_text_message_fails_its_test() {
    for thrown in [
        "undefined",
        "Object.assign(new Error(), { message: undefined })",
        "Object.assign(new Error(), { message: { a: 1 } })",
        "Object.assign(new Error(), { message: Symbol() })",
    ] {
        let report = beside_good_tests(FIRES_ON_BAD, &in_a_test(&format!("throw {thrown};")));
        assert_eq!(report.count(TestStatus::Failed), 1, "{thrown}");
    }
}

#[test]
fn what_vitest_fails_fails() {
    for body in [
        "expect(1).not.not.toBe(1)",
        "expect(new Error('a', { cause: 1 })).toEqual(new Error('a', { cause: 2 }))",
        "expect([1]).not.toHaveLength('1')",
        "expect([NaN]).toContain(NaN)",
        "expect(() => { throw 12; }).toThrow('1')",
    ] {
        let report = beside_good_tests(FIRES_ON_BAD, &in_a_test(body));
        assert_eq!(report.count(TestStatus::Failed), 1, "{body}");
    }
}

#[test]
fn a_slip_in_a_test_gets_one_warning() {
    for (body, code) in [
        ("expect(1 === 2);", codes::NO_ASSERTION),
        ("(async () => { await 0; })();", codes::ASYNC_CODE),
        ("Promise.reject(1);", codes::ASYNC_CODE),
        ("const Later = globalThis.Promise;", codes::ASYNC_CODE),
        (
            "detect(prompt(''), { projekt: 'a' });",
            codes::UNKNOWN_TEST_OPTION,
        ),
        (
            "detect(prompt(''), 'fixtures');",
            codes::UNKNOWN_TEST_OPTION,
        ),
        (
            "write('a', '', { isnew: true });",
            codes::UNKNOWN_TEST_OPTION,
        ),
        (
            "edit('a', 'x', { written: 'x', remove: 'y' });",
            codes::UNKNOWN_TEST_OPTION,
        ),
        (
            "edit('a', 'x', { written: ['x', 'y'] });",
            codes::MISSING_PIECE,
        ),
        (r"detect(write('a', '\0'));", codes::IMPOSSIBLE_EVENT),
        (
            "detect(read('a', 'é'.repeat(300_000)));",
            codes::IMPOSSIBLE_EVENT,
        ),
        (
            "detect(output('a', 'x'.repeat(200_001)));",
            codes::IMPOSSIBLE_EVENT,
        ),
    ] {
        let tests = in_a_test(&format!("expect(1).toBe(1); {body}"));
        assert_only_warning(&beside_good_tests(FIRES_ON_BAD, &tests), code);
    }
    let idle = beside_good_tests(FIRES_ON_BAD, &in_a_test("expect(1).toBeFalsy;"));
    assert_only_warning(&idle, codes::NO_ASSERTION);
    let outside = beside_good_tests(FIRES_ON_BAD, "expect(1 === 2);");
    assert!(!outside.passes(true));
    assert_says(&outside, &["outside its tests that no matcher follows"]);
}

#[test]
fn a_file_or_a_describe_block_without_a_test_gets_a_warning() {
    let block = beside_good_tests(FIRES_ON_BAD, "describe('a', () => {});");
    assert_only_warning(&block, codes::EMPTY_SUITE);
    let file = principle_with(FIRES_ON_BAD, GOOD_TESTS, &[("more.test.ts", "export {};")]);
    let report = wa_test_harness::test(&file, &TestOptions::default());
    assert_only_warning(&report, codes::EMPTY_SUITE);
}

#[test]
fn a_slip_in_a_handler_gets_one_warning() {
    let with = |statement: &str| {
        let handler = format!("if (text === 'bad') {{ yield {{}}; {statement}; }}");
        beside_good_tests(
            &format!("onWrite({{ *detect({{ text }}) {{ {handler} }} }});"),
            "",
        )
    };
    for (statement, code) in [
        ("yield { lineNumber: 1 }", codes::MISSPELT_FINDING),
        ("yield { line: 1, end_line: 1 }", codes::MISSPELT_FINDING),
        ("yield { row: 1 }", codes::MISSPELT_FINDING),
        ("yield { path: 'a' }", codes::MISSPELT_FINDING),
        ("yield { mtach: 'bad' }", codes::MISSPELT_FINDING),
        ("return [{ line: 1 }]", codes::RETURNED_FINDINGS),
    ] {
        assert_only_warning(&with(statement), code);
    }
    for statement in [
        "yield { line: 1, lineText: '', text: '', why: '' }",
        "return []",
    ] {
        let report = with(statement);
        assert!(report.passes(true), "{}", said(&report));
    }
}

#[test]
fn a_failure_knows_whether_detect_threw_it() {
    let detector = "onWrite({ detect() { throw new Error('boom'); } });";
    let report = run(
        detector,
        "test('passed on', () => { detect(write('a', '')); });
        test('its own', () => {
            try { detect(write('a', '')); } catch (error) { throw new Error(error.message); }
        });",
    );
    let mut from_detect = Vec::new();
    for test in &report.tests {
        from_detect.push(test.failure.as_ref().unwrap().is_from_detect);
    }
    assert_eq!(from_detect, [true, false]);
}
