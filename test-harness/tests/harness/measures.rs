//! Coverage and mutation: each kind of weakness is planted and found, and sound code is left alone.

use wa_test_harness::mutate::Mutation;
use wa_test_harness::{TestOptions, coverage, mutate};

use crate::*;

/// A test for each case. A case is the code of an event, and the code of its findings.
pub fn tests(cases: &[(&str, &str)]) -> String {
    let mut code = String::new();
    for (event, findings) in cases {
        code += &format!("test('case', () => expect(detect({event})).toEqual({findings}));\n");
    }
    code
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
    let gaps: Vec<&str> = file.gaps().iter().map(|gap| gap.place.text()).collect();
    assert_eq!(gaps, ["text === 'never'", "return;", "a ? 1 : 2"]);
    let lcov = file.lcov("x.ts");
    assert!(lcov.starts_with("SF:x.ts\nBRDA:4,"), "{lcov}");
    assert!(lcov.contains("\nBRF:9\nBRH:6\nDA:2,2\n"), "{lcov}");
    assert!(
        lcov.ends_with("DA:12,0\nLF:9\nLH:7\nend_of_record\n"),
        "{lcov}"
    );
}

fn mutated(detector: &str, cases: &[(&str, &str)]) -> Mutation {
    let principle = principle(detector, &tests(cases));
    let report = wa_test_harness::test(&principle, &TestOptions::default());
    // If a gate failed already, every mutant would count as killed.
    assert!(report.passes(false), "{}", said(&report));
    let mutation = mutate::run(&principle, |_| true).unwrap();
    assert!(mutation.killed > 0);
    mutation
}

/// Each surviving mutant as "original → replacement".
fn survivors(mutation: &Mutation) -> Vec<String> {
    let mut changes = Vec::new();
    for mutant in &mutation.survived {
        let change = format!("{} → {}", mutant.place.text(), mutant.replacement);
        changes.push(change.trim_end().to_owned());
    }
    changes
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
    let mutation = mutated(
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
    assert_eq!(survivors(&mutation), wanted);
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
    assert_eq!(survivors(&mutated(&detector, &cases)), [""; 0]);
}

const ON_BAD: &[(&str, &str)] = &[
    ("write('a', 'bad')", "[{ line: 1 }]"),
    ("write('a', 'good')", "[]"),
];

#[test]
fn a_timeout_kills_a_mutant() {
    let with_loop = |body: &str| {
        let detector = format!(
            "onWrite({{ *detect({{ text }}) {{
                while (text === 'in no test') {body}
                if (text === 'bad') yield {{ line: 1 }};
            }} }});"
        );
        mutated(&detector, ON_BAD)
    };
    // The mutant enters the loop, and changes no finding. So only the time limit can kill it.
    let ending = with_loop("break;");
    assert_eq!(survivors(&ending), ["=== → !=="]);
    let endless = with_loop("{}");
    assert_eq!(survivors(&endless), [""; 0]);
    assert_eq!(endless.killed, ending.killed + 1);
}

#[test]
fn a_comment_excuses_its_own_line_or_the_next() {
    let detector = "onWrite({ *detect({ text }) {
        // wa-mutate-ignore: not worth a test
        if (text === 'below a comment') return;
        if (text === 'beside a comment') return; // wa-mutate-ignore
        if (text === 'not excused') return;
        if (text === 'bad') yield { line: 1 };
    } });";
    let mutation = mutated(detector, ON_BAD);
    // Each line has two mutants of its condition, one of its operator and one of its `return`.
    assert_eq!(mutation.excused, 8);
    assert_eq!(survivors(&mutation), ["return; →"]);
    assert_eq!(mutation.survived[0].place.line(), 6);
}

#[test]
fn a_destructured_event_and_a_constructed_pattern_are_mutated() {
    let detector = r"onWrite({ *detect({ written }) {
        if (new RegExp('^b\\b', 'i').test(written[0].text)) yield { line: 1 };
    } });";
    let cases = [
        ("write('a', 'b')", "[{ line: 1 }]"),
        ("write('a', 'ab')", "[]"),
    ];
    assert_eq!(
        survivors(&mutated(detector, &cases)),
        ["written → lines", r"\\b →", "i →"]
    );
}

#[test]
fn each_count_of_a_pattern_is_mutated() {
    let detector = on_lines("/xa{2,3}?b*c?d{0,4};/.test(text)");
    let cases = [
        ("write('a', 'xaabcd;')", "[{ line: 1 }]"),
        ("write('a', 'y')", "[]"),
    ];
    assert_eq!(
        survivors(&mutated(&detector, &cases)),
        [
            "event.written → event.lines",
            "a{2,3}? → a{1,3}?",
            "a{2,3}? → a{2}",
            "b* → b+",
            "c? → c",
            "d{0,4} → d{1,4}"
        ]
    );
}

/// A detector that fires on each written line for which `condition` holds.
pub fn on_lines(condition: &str) -> String {
    format!(
        "onWrite({{ *detect(event) {{
            for (const {{ line, text }} of event.written) if ({condition}) yield {{ line }};
        }} }});"
    )
}
