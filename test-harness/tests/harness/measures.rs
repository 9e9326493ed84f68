//! Coverage, mutation and stress: each kind of weakness is planted and found, and sound code is left alone.

use wa_test_harness::stress::{self, ProblemKind};
use wa_test_harness::{TestOptions, coverage, mutate};

use crate::*;

/// A test for each case: the event, and the findings.
fn tests(cases: &[(&str, &str)]) -> String {
    cases
        .iter()
        .map(|(event, found)| {
            format!("test('case', () => expect(detect({event})).toEqual({found}));\n")
        })
        .collect()
}

#[test]
fn coverage_is_counted_across_isolates() {
    let detector = "onWrite({ *detect(event) {
        outer: for (const { line, text } of event.written) {
            if (text === 'skip') continue outer;
            if (text === 'bad' || text === 'worse')
                yield { line };
            else if (text === 'never')
                return;
        }
    } });
    export const unused = (a: number) =>
        a ? 1 : 2;";
    let principle = principle(
        detector,
        &tests(&[
            ("write('a', 'bad')", "[{ line: 1 }]"),
            ("write('a', 'skip\\ngood')", "[]"),
        ]),
    );
    let file = coverage::measure(&principle, &TestOptions::default(), |_| true)
        .unwrap()
        .remove(0);
    let lines = Vec::from_iter(file.lines());
    assert_eq!(
        lines,
        [
            (2, 2),
            (3, 2),
            (4, 1),
            (5, 2),
            (6, 1),
            (7, 1),
            (8, 0),
            (11, 2),
            (12, 0)
        ]
    );
    assert_eq!((file.branches().covered, file.branches().total), (6, 9));
    assert_eq!(
        file.gaps()
            .iter()
            .map(|it| it.place.text())
            .collect::<Vec<_>>(),
        ["text === 'never'", "return;", "a ? 1 : 2"]
    );
    assert!(
        file.lcov("x.ts").starts_with("SF:x.ts\n")
            && file.lcov("x.ts").ends_with("LF:9\nLH:7\nend_of_record\n")
    );
}

fn survivors(detector: &str, cases: &[(&str, &str)]) -> Vec<String> {
    let principle = principle(detector, &tests(cases));
    assert_all_pass(&wa_test_harness::test(&principle, &TestOptions::default()));
    let mutation = mutate::run(&principle, |_| true).unwrap();
    assert!(mutation.killed > 0);
    mutation
        .survived
        .iter()
        .map(|it| {
            format!("{} → {}", it.place.text(), it.replacement)
                .trim_end()
                .to_owned()
        })
        .collect()
}

const WEAKLY_TESTED: &str = r#"const GLOBS = ["*.ts", "*.js", "!*.d.ts"];
onWrite({ globs: GLOBS, *detect(event) {
    if (event.file.isNew) return;
    for (const { line, text } of event.written) {
        if (text.length > 20) continue;
        if (/^(?:var|let)\b(?! ok) +x/i.test(text) && !text.includes("!")) yield { line };
    }
} });"#;

#[test]
fn mutants_that_no_test_notices_survive() {
    let found = survivors(
        WEAKLY_TESTED,
        &[
            ("write('a.ts', 'var x')", "[{ line: 1 }]"),
            ("write('a.ts', 'y')", "[]"),
        ],
    );
    let wanted = [
        r#""*.js" →"#,
        r#""!*.d.ts" →"#,
        "return; →",
        "event.written → event.lines",
        "> → >=",
        "continue; →",
        "^ →",
        "let →",
        r"\b →",
        "(?! ok) →",
        " + →",
        "i →",
        r#"!text.includes("!") → true"#,
    ];
    assert_eq!(found, wanted);
}

#[test]
fn good_tests_kill_every_mutant() {
    let detector = WEAKLY_TESTED.replace(r"\b(?! ok)", "");
    let cases = [
        ("write('a.ts', 'var x')", "[{ line: 1 }]"),
        ("write('a.js', '\\nLET  x'.padEnd(21))", "[{ line: 2 }]"),
        ("write('a.d.ts', 'var x')", "[]"),
        ("write('a.ts', 'var x', { isNew: true })", "[]"),
        (
            "write('a.ts', ' var x\\nvar x!\\n' + 'var x'.padEnd(21))",
            "[]",
        ),
        ("edit('a.ts', 'var x\\ny', { written: 'y' })", "[]"),
    ];
    assert_eq!(survivors(&detector, &cases), [""; 0]);
}

#[test]
fn a_timeout_kills_and_a_comment_excuses() {
    let detector = "onWrite({ *detect({ written }) {
        for (let at = 0; ; at++) if (at === 1) break;
        // wa-mutate-ignore: not worth a test
        if (written.length === 9) return;
        if (written.length === 8) return; // wa-mutate-ignore
        if (new RegExp('^b\\\\b', 'i').test(written[0].text)) yield { line: 1 };
    } });";
    let found = survivors(
        detector,
        &[
            ("write('a', 'b')", "[{ line: 1 }]"),
            ("write('a', 'ab')", "[]"),
        ],
    );
    assert_eq!(
        found,
        [
            "written → lines",
            "at === 1 → !(at === 1)",
            "at === 1 → true",
            "=== → !==",
            r"\\b →",
            "i →"
        ]
    );
}

/// The kinds of problem. Each one's test must fail when it is pasted in.
fn stressed(detector: &str, cases: &[(&str, &str)]) -> (Vec<ProblemKind>, Option<usize>) {
    let principle = principle(detector, &tests(cases));
    let report = wa_test_harness::test(
        &principle,
        &TestOptions {
            keep_events: true,
            ..TestOptions::default()
        },
    );
    assert_all_pass(&report);
    let result = stress::run(&principle, &report, 1);
    for problem in &result.problems {
        assert!(problem.test.len() < 600, "{}", problem.test);
        assert_eq!(
            run(detector, &problem.test).count(wa_test_harness::TestStatus::Failed),
            1,
            "{}\n{}",
            problem.message,
            problem.test
        );
    }
    (
        result.problems.iter().map(|it| it.kind).collect(),
        result.largest_bytes,
    )
}

fn on_lines(condition: &str) -> String {
    format!(
        "onWrite({{ *detect(event) {{ for (const {{ line, text }} of event.written) if ({condition}) yield {{ line }}; }} }});"
    )
}

const ON_LINES: &[(&str, &str)] = &[
    ("write('a', 'some name: value;')", "[{ line: 1 }]"),
    ("write('a', 'plain')", "[]"),
];

#[test]
fn stress_finds_an_exponential_pattern() {
    assert_eq!(
        stressed(&on_lines(r"/^(\w+\s?)+:/.test(text)"), ON_LINES).0,
        [ProblemKind::Slow]
    );
}

#[test]
fn stress_finds_a_pattern_that_is_quadratic_on_a_repeated_start() {
    let detector = r#"onCommand({ *detect(event) { if (/git\s+commit\b[^\n;|&]*?(?:-m|--message)(?:\s+|=)["']/.test(event.command)) yield {}; } });"#;
    assert_eq!(
        stressed(
            detector,
            &[
                ("command('git commit -m \"feat: x\"')", "[{}]"),
                ("command('ls')", "[]")
            ]
        )
        .0,
        [ProblemKind::Slow]
    );
}

#[test]
fn stress_finds_line_ends() {
    assert_eq!(
        stressed(&on_lines("/;$/.test(text)"), ON_LINES).0,
        [ProblemKind::LineEnds]
    );
}

#[test]
fn stress_finds_throws_memory_and_bad_findings() {
    assert_eq!(
        stressed(
            &on_lines("event.text[0].trim() && text.includes(':')"),
            ON_LINES
        )
        .0,
        [ProblemKind::Throws]
    );
    let hungry = "onWrite({ *detect({ text }) { new ArrayBuffer(text.length > 2000 ? 4e7 : 0); if (text.includes(':')) yield { line: 1 }; } });";
    assert_eq!(stressed(hungry, ON_LINES).0, [ProblemKind::Memory]);
    let unbounded = "onTool({ *detect({ input }) { if (/^x\\w*$/.test(input.a[0])) yield { match: input.a[0] }; } });";
    assert_eq!(
        stressed(
            unbounded,
            &[
                ("tool('s', 't', { a: ['x'] })", "[{ match: 'x' }]"),
                ("tool('s', 't', { a: [''] })", "[]")
            ]
        )
        .0,
        [ProblemKind::Finding]
    );
}

#[test]
fn stress_leaves_a_sound_detector_alone() {
    let (problems, largest) = stressed(&on_lines("text.includes(':')"), ON_LINES);
    assert_eq!(problems, []);
    assert!(largest.unwrap() > 60_000);
}
