//! What the registry's test runner does, and what is unportable because it would not.

use std::sync::Arc;

use wa_runtime::{Detail, Event, EventFile, Project, RemovedLine, TEST_ROOT};
use wa_test_harness::{as_test, codes};

use crate::*;

/// The detector that the released `wa` wrote the tests below for.
const FINDS_BAD_LINES: &str = "onWrite({ *detect({ written, removed }) {
    for (const line of [...written, ...removed]) if (line.text.trim() === 'bad') yield line;
} });";

#[track_caller]
fn assert_portable(detector: &str, body: &str) {
    let report = beside_good_tests(detector, &in_a_test(body));
    assert!(report.passes(true), "{}", said(&report));
}

#[test]
fn an_event_is_the_hosts_record() {
    assert_portable(
        FINDS_BAD_LINES,
        r"const none = { project: '/project', file: null, command: null, tool: null };
        const cwd = '/project';
        expect(prompt('a')).toStrictEqual({ ...none, event: 'prompt', text: 'a', cwd });
        expect(output('c', 'a'))
            .toStrictEqual({ ...none, event: 'output', text: 'a', cwd, command: 'c' });
        expect(tool('s', 'n').tool).toStrictEqual({ server: 's', name: 'n', input: {} });
        expect(read('a', 'x')).toMatchObject({ cwd: null, file: { written: [], removed: [] } });
        expect(deleted('a', 'x').file.removed).toStrictEqual([{ line: 1, text: 'x' }]);
        const event = write('[...a].ts', 'bad\nbad');
        expect(Object.keys(event)).toHaveLength(7);
        event.file.written = [{ line: 2, text: 'bad' }];
        event.file.removed = [{ line: 5, text: 'bad' }];
        expect(detect(event)).toEqual([{ line: 2 }, { line: 5, removed: true }]);",
    );
}

#[test]
fn edit_throws_in_the_registrys_order_and_words() {
    assert_portable(
        FIRES_ON_BAD,
        "const of = (change) => expect(() => edit('a', 'x', change));
        of({ written: 'z' }).toThrow();
        of({ written: 'z', removed: 'y' }).toThrow('the written text does not occur in the file');
        of({ written: 'x', removed: '' }).toThrow('pass the file as it was before the edit');
        of({ removed: 'z', before: 'y' }).toThrow('the removed text does not occur in before');
        of({ written: 'x', removed: [] }).not.toThrow();",
    );
}

#[test]
fn detect_throws_with_the_registrys_first_words() {
    assert_portable(
        "onWrite({ *detect({ text }) {
            if (text === 'throw') throw new Error('boom');
            if (text !== 'good') yield { line: text === 'bad' ? 1 : 9 };
        } });",
        "expect(() => detect(write('a', 'throw'))).toThrow('The detector failed: ');
        expect(() => detect(write('a', 'throw'))).toThrow('boom');
        expect(() => detect(write('a', ''))).toThrow('The host would leave out ');",
    );
}

#[test]
fn what_the_registry_would_fail_runs_and_is_unportable() {
    let events = [
        r"expect(prompt('a\nb').lines).toHaveLength(2)",
        "expect(deleted('a', 'x').removed).toEqual([{ line: 1, text: 'x', removed: true }])",
        "expect(tool('s', 'n').server).toBe('s')",
        "expect('written' in write('a', '')).toBe(true)",
        "const event = write('a', 'bad'); event.written = []; expect(detect(event)).toEqual([])",
        "expect(detect(write('a/../b', ''))).toEqual([])",
        "expect(detect(write('', ''))).toEqual([])",
        "expect(detect(prompt(''), { project: '.' })).toEqual([])",
        "expect(edit('a', '', { written: '', removed: 'x', before: 'x' })).toBeDefined()",
    ];
    let assertions = [
        "expect([NaN]).toEqual([NaN])",
        "expect(new Set([1])).not.toEqual(new Set([2]))",
        "expect({ a: undefined }).not.toStrictEqual({})",
        "expect(new Set([1])).toContain(1)",
        "expect(() => write(1, '')).toThrow('must be a string')",
        "expect(() => expect(1).toBe(2)).toThrow('expected 1 to be 2')",
        "expect({}).not.toMatchObject({ a: undefined })",
        "expect(() => { throw { message: 'boom' }; }).toThrow('boom')",
        "expect(() => edit('a', 'x', { written: 'z' })).toThrow('was not found')",
    ];
    for (bodies, code) in [
        (&events[..], codes::UNPORTABLE_EVENT),
        (&assertions[..], codes::UNPORTABLE_ASSERTION),
    ] {
        for body in bodies {
            assert_only_warning(&beside_good_tests(FINDS_BAD_LINES, &in_a_test(body)), code);
        }
    }
}

#[test]
fn names_are_unportable_only_when_they_fail_a_gate_or_cannot_be_written() {
    let body = "(row) => { expect(detect(write('a', row.source))).toBeDefined(); }";
    let rows = |rows: &str| run(FIRES_ON_BAD, &format!("test.each({rows})('%s', {body});"));
    assert_only_warning(&rows("[/bad/, /good/]"), codes::UNPORTABLE_NAME);
    let big = rows("[{ source: 'bad', n: 1n }, { source: 'good' }]");
    assert_only_warning(&big, codes::UNPORTABLE_NAME);
    assert!(rows("[{ source: 'bad' }, { source: 'good' }]").passes(true));

    let hiding = "test('fires', () => expect(1).toBe(1));";
    assert_only_warning(
        &beside_good_tests(FIRES_ON_BAD, hiding),
        codes::UNPORTABLE_NAME,
    );
    assert!(beside_good_tests(FIRES_ON_BAD, GOOD_TESTS).passes(true));
}

#[test]
fn the_tests_that_the_released_wa_wrote_run_and_are_unportable() {
    let tests = include_str!("released-tests.txt");
    for test in tests.split("\n\n") {
        assert_only_warning(
            &beside_good_tests(FINDS_BAD_LINES, test),
            codes::UNPORTABLE_EVENT,
        );
    }
}

fn real_write(path: &str, text: &str, written: &[usize], removed: &str) -> Arc<Event> {
    Arc::new(Event {
        text: text.into(),
        project: Some(TEST_ROOT.into()),
        detail: Detail::Write {
            file: EventFile::in_test(path, false),
            written: Some(written.to_vec()),
            removed: vec![RemovedLine(2, removed.into())],
        },
    })
}

#[test]
fn a_pasted_test_is_portable() {
    let principle = principle(FINDS_BAD_LINES, GOOD_TESTS);
    let detector = &principle.built.as_ref().unwrap().detector;
    for (event, before) in [
        (real_write("a", "keep\n", &[], "bad"), "keep\nbad\n"),
        (real_write("a", "bad\nbad\n", &[2], "gone"), "bad\ngone\n"),
        (real_write("a", "keep\n\n", &[2], "bad"), "keep\nbad\n"),
        (real_write("../a", "keep\n", &[], ""), "keep\n\n"),
    ] {
        let judgement = detector.judge(&event, &Project::Empty);
        let before = Some(before.to_owned());
        let case = as_test::TestCase {
            memory: Default::default(),
            event,
            before,
            judgement,
        };
        let pasted = as_test::paste(&principle, &case);
        assert_eq!(pasted.differs, None);
        let report = beside_good_tests(FINDS_BAD_LINES, &pasted.test);
        assert!(report.passes(true), "{}{}", pasted.test, said(&report));
    }
}

#[test]
fn a_pasted_test_never_asks_for_a_dot_file_in_a_fixture() {
    let principle = principle(
        "onWrite({ *detect() { if (fs.existsSync('.env')) yield {}; } });",
        GOOD_TESTS,
    );
    let files = wa_runtime::Files::from([("app/.env".into(), "".into())]);
    let project = Project::fixture(&Arc::new(files), "app").unwrap();
    let event = real_write("a", "x\n", &[1], "y");
    let judgement = principle
        .built
        .as_ref()
        .unwrap()
        .detector
        .judge(&event, &project);
    let case = as_test::TestCase {
        memory: Default::default(),
        event,
        before: None,
        judgement,
    };
    let differs = as_test::paste(&principle, &case).differs.unwrap();
    assert!(differs.contains("depends on .env"), "{differs}");
    assert!(!differs.contains("fixtures/"), "{differs}");
}
