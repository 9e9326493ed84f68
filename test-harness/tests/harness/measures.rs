//! Coverage: code that no test ran is found, and code that ran is left alone.

use wa_test_harness::coverage;

use crate::mutants::files_and_suite;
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
    let (files, suite) = files_and_suite(principle);
    let file = coverage::measure(&files, &[suite]).unwrap().remove(0);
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

/// A detector that fires on each written line for which `condition` holds.
pub fn on_lines(condition: &str) -> String {
    format!(
        "onWrite({{ *detect(event) {{
            for (const {{ line, text }} of event.written) if ({condition}) yield {{ line }};
        }} }});"
    )
}
