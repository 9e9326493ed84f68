//! The part of vitest that `wa` runs.

use wa_common::Severity;
use wa_test_harness::{NameFilter, TestOptions, TestStatus};

use crate::*;

#[test]
fn each_matcher_passes_and_fails_and_is_reversed_by_not() {
    let cases = [
        (
            "[{ a: 1, b: undefined }]",
            "toEqual([{ a: 1 }])",
            "toEqual([{ a: 1, c: 1 }])",
        ),
        (
            "[NaN, 0, new Date(1), /a/g]",
            "toEqual([NaN, 0, new Date(1), /a/g])",
            "toEqual([NaN, -0, new Date(1), /a/g])",
        ),
        (
            "new Map([[1, new Set([{}, 2])]])",
            "toEqual(new Map([[1, new Set([2, {}])]]))",
            "toEqual(new Map([[1, new Set([2])]]))",
        ),
        ("[1, undefined]", "toEqual([1, ,])", "toEqual([1])"),
        (
            "{ a: undefined }",
            "toStrictEqual({ a: undefined })",
            "toStrictEqual({})",
        ),
        ("new (class A {})()", "toEqual({})", "toStrictEqual({})"),
        ("EVENTS", "toBe(EVENTS)", "toBe([...EVENTS])"),
        ("'ab'", "toHaveLength(2)", "toHaveLength(1)"),
        ("'abc'", "toContain('bc')", "toContain('ac')"),
        ("[{}, 1]", "toContain(1)", "toContain({})"),
        (
            "[{ a: 1 }]",
            "toContainEqual({ a: 1 })",
            "toContainEqual({})",
        ),
        (
            "[{ a: { b: 1, c: 2 } }, {}]",
            "toMatchObject([{ a: { b: 1 } }, {}])",
            "toMatchObject([{ a: { b: 1 } }])",
        ),
        ("[]", "toBeTruthy()", "toBeFalsy()"),
        ("null", "toBeNull()", "toBeUndefined()"),
        ("undefined", "toBeUndefined()", "toBeDefined()"),
        (
            "() => { throw new TypeError('abc'); }",
            "toThrow('b')",
            "toThrow('d')",
        ),
        (
            "() => { throw new TypeError('abc'); }",
            "toThrow(/^a/)",
            "toThrow(RangeError)",
        ),
        ("'abc'", "toMatch(/b/)", "toMatch('d')"),
        ("2", "toBeGreaterThanOrEqual(2)", "toBeGreaterThan(2)"),
        ("2", "toBeLessThanOrEqual(2)", "toBeLessThan(2)"),
        (
            "{ a: [{ b: 1 }] }",
            "toHaveProperty('a[0].b', 1)",
            "toHaveProperty('a.1')",
        ),
        (
            "{ a: 1, b: 'xy' }",
            "toEqual({ a: expect.any(Number), b: expect.stringContaining('y') })",
            "toEqual({ a: expect.any(String), b: expect.anything() })",
        ),
        (
            "[{ a: 1, b: 2 }, 3]",
            "toEqual(expect.arrayContaining([expect.objectContaining({ a: 1 })]))",
            "toEqual(expect.arrayContaining([4]))",
        ),
    ];
    for (value, holding, failing) in cases {
        let calls = [
            holding.to_owned(),
            format!("not.{failing}"),
            failing.to_owned(),
            format!("not.{holding}"),
        ];
        let report = run(
            FIRES_ON_BAD,
            &calls
                .map(|call| format!("test('it', () => expect({value}).{call});\n"))
                .concat(),
        );
        let statuses: Vec<_> = report.tests.iter().map(|test| test.status).collect();
        assert_eq!(
            statuses,
            [
                TestStatus::Passed,
                TestStatus::Passed,
                TestStatus::Failed,
                TestStatus::Failed
            ],
            "{value}: {}",
            said(&report)
        );
    }
}

#[test]
fn titles_are_filled_in_as_vitest_does() {
    let report = run(
        FIRES_ON_BAD,
        r#"describe("group", () => {
        test.each(["a"])("%s %% %#", () => {});
        test.each([{ key: "it's", deep: { n: 1 } }])("$key $deep.n $absent %j", () => {});
        it.each([[1.5, "x"]])("%d %s", (n, text) => expect([n, text]).toEqual([1.5, "x"]));
        test.each([{ long: "x".repeat(50) }])("$long", () => {});
    });"#,
    );
    assert_all_pass(&report);
    let names: Vec<_> = report
        .tests
        .iter()
        .map(|test| test.name.strip_prefix("group > ").unwrap())
        .collect();
    assert_eq!(
        names,
        [
            "a % 0",
            r#"'it\'s' 1 undefined {"key":"it's","deep":{"n":1}}"#,
            "1.5 x",
            &format!("'{}…'", "x".repeat(37))
        ]
    );
}

#[test]
fn hooks_run_in_vitests_order() {
    assert_all_pass(&run(
        FIRES_ON_BAD,
        r#"const log = []; const say = (word) => () => void log.push(word);
        describe("a", () => {
            beforeAll(say("all")); afterAll(say("/all"));
            beforeEach(() => (log.push("each"), say("undo"))); afterEach(say("/each"));
            describe("b", () => {
                beforeEach(say("inner")); afterEach(say("/inner"));
                test("one", say("one"));
            });
            test("two", say("two"));
        });
        test("log", () => expect(log.join(" "))
            .toBe("all each inner one /inner /each undo each two /each undo /all"));"#,
    ));
    assert_says(
        &run(
            FIRES_ON_BAD,
            "beforeAll(() => { throw new Error('early'); }); test('a', () => {});",
        ),
        &["detector.test.ts:2", "early"],
    );
    assert_says(
        &run(
            FIRES_ON_BAD,
            "afterAll(() => { throw new Error('late'); }); test('a', () => {});",
        ),
        &["outside a test: late"],
    );
}

#[test]
fn skip_only_todo_and_the_name_filter() {
    let tests = "test('a', () => {});
        describe('b', () => { test.only('c', () => {}); test('d', () => {}); });
        describe.only('e', () => {
            test('f', () => {}); test.skip('g', () => {}); test.todo('h');
        });";
    let principle = principle(FIRES_ON_BAD, tests);
    let unfiltered = wa_test_harness::test(&principle, &TestOptions::default());
    assert_eq!(passed_names(&unfiltered), ["b > c", "e > f"]);
    assert_eq!(unfiltered.count(TestStatus::Skipped), 4);
    assert!(!unfiltered.passes(false), "no test makes the detector fire");

    let mut options = TestOptions {
        filter: Some(NameFilter::new("^(?!b)e f$").unwrap()),
        ..TestOptions::default()
    };
    let filtered = wa_test_harness::test(&principle, &options);
    assert_eq!(passed_names(&filtered), ["e > f"]);
    assert!(
        filtered.passes(false),
        "with a filter the gates do not apply"
    );

    options.forbid_only = true;
    let in_ci = wa_test_harness::test(&principle, &options);
    assert_says(&in_ci, &[".only hides the other tests"]);
    assert!(!in_ci.passes(false));
}

fn passed_names(report: &wa_test_harness::TestRun) -> Vec<&str> {
    let passed = report
        .tests
        .iter()
        .filter(|test| test.status == TestStatus::Passed);
    passed.map(|test| test.name.as_str()).collect()
}

#[test]
fn a_bad_name_filter_gives_the_engines_reason_alone() {
    let reason = NameFilter::new("(").unwrap_err().to_string();
    let source = "(pattern) => new RegExp(pattern).source";
    let thrown = wa_runtime::isolate::apply(source, "(").unwrap_err();
    assert_eq!(format!("threw SyntaxError: {reason}"), thrown.to_string());
}

#[test]
fn what_the_registry_lacks_is_unportable_and_located_and_has_its_own_help() {
    let no_substitute = "must go before `wa publish`";
    for (code, name, help) in [
        ("test.skip('a', () => {})", "test.skip", no_substitute),
        (
            "describe.each([1])('a', () => {})",
            "describe.each",
            no_substitute,
        ),
        (
            "test.each([[1]])('a', () => {})",
            "rows that are lists",
            "make each row an object",
        ),
        (
            "beforeEach(() => {})",
            "beforeEach",
            "call a plain function",
        ),
        ("afterAll(() => {})", "afterAll", "call a plain function"),
        (
            "expect(() => {}).not.toThrow(/a/)",
            "toThrow",
            no_substitute,
        ),
        ("expect('a').toMatch('a')", "toMatch", "use toContain"),
        (
            "expect(1).toBeLessThan(2)",
            "toBeLessThan",
            "compare in the test",
        ),
        (
            "expect([]).toHaveProperty('length')",
            "toHaveProperty",
            "use toMatchObject",
        ),
        ("expect.anything()", "expect.anything", "use toMatchObject"),
        ("console.log({ a: 1 })", "{ a: 1 }", "remove the call"),
    ] {
        let report = run(FIRES_ON_BAD, code);
        let mut diagnostics = report.diagnostics.iter();
        let found = diagnostics
            .find(|diagnostic| diagnostic.severity == Severity::Unportable)
            .unwrap();
        assert!(
            found.to_string().starts_with("detector.test.ts:2:"),
            "{found}"
        );
        assert!(found.message.contains(name), "{found}");
        assert!(found.help.as_ref().unwrap().contains(help), "{found}");
    }
}

#[test]
fn what_wa_lacks_is_named() {
    for (code, name) in [
        (
            "test('a', () => expect(1).toMatchSnapshot())",
            "expect(…).toMatchSnapshot",
        ),
        ("test('a', () => expect(1).resolves)", "resolves"),
        ("test('a', () => expect.soft(1))", "expect.soft"),
        ("test.concurrent('a', () => {})", "test.concurrent"),
        ("test('a', { retry: 2 }, () => {})", "options"),
        ("test('a', async () => {})", "This test is async"),
        ("test('a', ({ expect }) => {})", "context.expect"),
        (
            "describe('a', async () => {})",
            "This describe block is async",
        ),
        ("test('a', () => test('b', () => {}))", "inside a test"),
    ] {
        let report = run(FIRES_ON_BAD, code);
        assert_says(&report, &["detector.test.ts:2", name]);
        assert!(!report.passes(false));
    }
}
