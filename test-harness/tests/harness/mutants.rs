//! Mutation: each kind of weakness is planted and found, and sound code is left alone.

use wa_common::Source;
use wa_test_harness::Suite;
use wa_test_harness::mutate::{self, Fold, MutantKind, Mutation};

use crate::measures::{on_lines, tests};
use crate::*;

pub fn files_and_suite(principle: Principle) -> (Vec<Source>, Suite) {
    let files = principle
        .built
        .as_ref()
        .unwrap()
        .bundle
        .sources()
        .cloned()
        .collect();
    let suite = Suite::new(principle, "/sample".into(), TestOptions::default());
    (files, suite.unwrap())
}

fn mutated(detector: &str, cases: &[(&str, &str)]) -> Mutation {
    mutated_with(detector, cases, &[])
}

fn mutated_with(detector: &str, cases: &[(&str, &str)], more: &[(&str, &str)]) -> Mutation {
    let principle = principle_with(detector, &tests(cases), more);
    let report = wa_test_harness::test(&principle, &TestOptions::default());
    // If a gate failed already, every mutant would count as killed.
    assert!(report.passes(false), "{}", said(&report));
    let (files, suite) = files_and_suite(principle);
    mutate::run(&files, &[], &[suite]).unwrap()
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
        "event.file.isNew → false",
        "return; →",
        "event.written → event.lines",
        "text.length > 20 → false",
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
fn a_comment_ignores_its_own_line_or_the_next() {
    let detector = "onWrite({ *detect({ text }) {
        // wa-mutate-ignore: not worth a test
        if (text === 'below a comment') return;
        if (text === 'beside a comment') return; // wa-mutate-ignore
        if (text === 'not excused') return;
        if (text === 'bad') yield { line: 1 };
    } });";
    let mutation = mutated(detector, ON_BAD);
    // Each line has three mutants of its condition, one of its operator and one of its `return`.
    assert_eq!(mutation.ignored, 10);
    assert_eq!(
        survivors(&mutation),
        ["text === 'not excused' → false", "return; →"]
    );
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

/// The survivors in a detector that fires on a command for which `condition` holds of `text`.
fn survivors_on_commands(top: &str, condition: &str, fires: &[&str]) -> Vec<String> {
    let detector = format!(
        "{top}\nonCommand({{ *detect({{ command: text }}) {{ if ({condition}) yield {{}}; }} }});"
    );
    let events = Vec::from_iter(fires.iter().map(|text| format!("command({text:?})")));
    let mut cases = Vec::from_iter(events.iter().map(|event| (event.as_str(), "[{}]")));
    cases.push(("command('~')", "[]"));
    survivors(&mutated(&detector, &cases))
}

#[test]
fn each_word_of_a_list_needs_a_test() {
    let mentions = "mentioned({ text }, ['alpha', 'bteta']).length";
    assert_eq!(
        survivors_on_commands("", mentions, &["alpha"]),
        ["'bteta' →"]
    );
    assert_eq!(
        survivors_on_commands("", mentions, &["alpha", "bteta"]),
        [""; 0]
    );
    for (top, condition, survivor) in [
        (
            "const W = new Set([`a`, `b`] as const);",
            "W.has(text)",
            "`b` →",
        ),
        ("const W = 'a b'.split(' ');", "W.includes(text)", "b →"),
        (
            r"const W = 'a, b'.split(/,\s*/);",
            "W.includes(text)",
            "b →",
        ),
        ("const W = { a: true, b: 2 };", "W[text]", "b: 2 →"),
        (
            "const W = Object.freeze({ a: 'x', b: {} });",
            "W[text]",
            "b: {} →",
        ),
        (
            "const W = [['a', 'b']];",
            "W.flat().includes(text)",
            "'b' →",
        ),
        ("const A = 'a', B = 'b';", "[A, B].includes(text)", "B →"),
        (
            "const W = [97, 98];",
            "W.includes(text.charCodeAt(0))",
            "98 →",
        ),
        (
            "const any = (t, ...words) => words.includes(t);",
            "any(text, 'a', 'b')",
            "'b' →",
        ),
        ("", "text.match('a|b')", "b →"),
        (
            "const W = `\n a\n b`.trim().split(/\\s+/);",
            "W.includes(text)",
            "b →",
        ),
        ("const W = { a: 'x', b: 'y' };", "W[text]", "b: 'y' →"),
        (
            "const W = new Map([['a', 'x'], ['b', 'y']]);",
            "W.has(text)",
            "['b', 'y'] →",
        ),
        (
            "const W = [/a/, /b/];",
            "W.some((word) => word.test(text))",
            "/b/ →",
        ),
        (
            "function f(t) { switch (t) { case 'a': case'b': return true; } }",
            "f(text)",
            "'b' →",
        ),
    ] {
        assert_eq!(survivors_on_commands(top, condition, &["a"]), [survivor]);
        assert_eq!(survivors_on_commands(top, condition, &["a", "b"]), [""; 0]);
    }
}

#[test]
fn a_pattern_is_mutated_however_it_is_put_together() {
    for (top, pattern) in [
        ("const W = 'go';", r"new RegExp(`\\b${W} (?:up|down)`, 'i')"),
        (
            "const W = 'go';",
            r"RegExp(String.raw`\b${W} (?:up|down)`, `i`)",
        ),
        (
            "const W = 'go';",
            r"new RegExp('\\b' + W + ' (?:up|' + 'down)', 'i')",
        ),
        ("const W = '(?:up|down)';", r"new RegExp(`\\bgo ${W}`, 'i')"),
        (
            "const N = 1;",
            r"new RegExp(`\\bgo{${N}}\u0020(?:up|down)`, 'i')",
        ),
        (
            r"const W = /\bgo (?:up|down)/;",
            "new RegExp(W.source, 'i')",
        ),
    ] {
        let condition = format!("{pattern}.test(text)");
        let mut found = survivors_on_commands(top, &condition, &["go up"]);
        found = Vec::from_iter(found.iter().map(|change| change.replace(r"\\", r"\")));
        found.sort();
        assert_eq!(found, [r"\b →", "down →", "i →"], "{pattern}");
    }
    let words = r"const RE = new RegExp(`(?:${['a', 'b'].join('|')})[${'+*'}]`);";
    assert_eq!(
        survivors_on_commands(words, "RE.test(text)", &["a+"]),
        ["'b' →"]
    );
}

#[test]
fn a_mutant_that_is_a_syntax_error_is_not_counted() {
    let with_unused = |patterns: &str| {
        let detector = format!("{patterns}\n{FIRES_ON_BAD}");
        mutated(&detector, ON_BAD)
    };
    let unused = with_unused(r"const A = /(?=(z))\1/u, B = /(a)|b\1/u, C = /(?<n>a)|\k<n>/;");
    assert_eq!(unused.killed, with_unused("").killed);
    assert!(!survivors(&unused).contains(&"(a) →".to_owned()));
    assert!(survivors(&unused).contains(&r"b\1 →".to_owned()));
}

#[test]
fn a_dropped_alternative_leaves_the_groups_their_numbers() {
    let found = survivors_on_commands("", "/(x)|(a)/.exec(text)?.[2]", &["a"]);
    assert_eq!(found, ["(x) →"]);
}

#[test]
fn changes_that_no_test_can_notice_are_left_out() {
    for (top, condition) in [
        ("", r"/a=\w+/.test(text)"),
        ("", r"/\w+=b/.test(text)"),
        ("", r"/a\b=/.test(text)"),
        ("", r"/=/ims.test(text)"),
        ("", r"text.match(/a=(\w+)/)"),
        ("", r"/(?=a=\w+)./.exec(text)?.[0]"),
        (r"const RE = /a=\w+/;", "RE.test(text)"),
        (
            r"const found = (t) => /a=\w+/.exec(t) !== null;",
            "found(text)",
        ),
        (
            r"const found = (t) => t.search(/a=\w+/) !== -1;",
            "found(text)",
        ),
        (
            r"const ALL = [{ re: /a=\w+/ }];",
            "ALL.some(({ re }) => re.test(text))",
        ),
        (r"const ALL = { re: /a=\w+/ };", "ALL.re.test(text)"),
        (
            r"const ALL = [/a=\w+/];",
            "ALL.some((one) => one.test(text))",
        ),
        (
            "function f(t) { if (t === 'a=b') return true; return false; }",
            "f(text)",
        ),
        (
            "const f = (t) => { if (t === 'a=b') { return 1; } else { return; } };",
            "f(text)",
        ),
        (
            "function f(t) { for (const c of t) { if (c === '=') return 1; continue; } }",
            "f(text)",
        ),
    ] {
        assert_eq!(
            survivors_on_commands(top, condition, &["a=b"]),
            [""; 0],
            "{top}{condition}"
        );
    }
    let whole_words = r"/\b\w+=\w+\b/.test(text)";
    assert_eq!(survivors_on_commands("", whole_words, &["aa=bb"]), [""; 0]);
    // Here it matters how far the match reaches.
    for (top, condition) in [
        ("", r"/a=\w+/.exec(text)?.[0]"),
        ("", r"/a=\w+;/.test(text)"),
        (r"const RE = /a=\w+/;", "RE.test(text.replace(RE, '$&'))"),
    ] {
        assert_eq!(
            survivors_on_commands(top, condition, &["a=b;"]),
            [r"\w+ → \w"]
        );
    }
}

/// The hints for the globs of a detector that fires on `bad`.
fn glob_hints(top: &str, globs: &str, cases: &[(&str, &str)]) -> Vec<String> {
    let detector = format!(
        "{top}\n{}",
        FIRES_ON_BAD.replace("*detect", &format!("{globs}, *detect"))
    );
    let usual = [
        ("write('a.ts', 'bad')", "[{ line: 1 }]"),
        ("write('a.ts', 'ok')", "[]"),
    ];
    let lists = "export const CODE = ['*.ts', '*.js']; export default { code: CODE };";
    let mutation = mutated_with(&detector, &[&usual, cases].concat(), &[("lists.ts", lists)]);
    let mut hints = Vec::new();
    for survivor in mutation.survived {
        if survivor.kind == MutantKind::Glob {
            hints.push(survivor.hint.to_string());
        }
    }
    hints
}

#[test]
fn globs_are_mutated_however_they_are_named() {
    for (top, globs) in [
        ("import { CODE as C } from './lists.ts';", "globs: C"),
        (
            "import * as lists from './lists.ts';",
            "globs: [...lists.CODE]",
        ),
        ("import lists from './lists.ts';", "globs: lists.code"),
        (
            "const TS = '*.ts', JS = '*.js'; const globs = [TS, JS];",
            "globs",
        ),
        ("", "globs: ['ts', 'js'].map((ending) => `*.${ending}`)"),
    ] {
        assert_eq!(
            glob_hints(top, globs, &[]),
            ["no test has a file that `*.js` selects"]
        );
        let tested = [("write('a.js', 'bad')", "[{ line: 1 }]")];
        assert_eq!(glob_hints(top, globs, &tested), [""; 0]);
    }
}

#[test]
fn a_globs_hint_says_what_the_tests_really_lack() {
    let overlapping = "globs: ['!**/dist/**', '!*.min.js']";
    let hints = |cases| glob_hints("", overlapping, cases);
    assert_eq!(
        hints(&[]),
        [
            "no test has a file that `!**/dist/**` leaves out",
            "no test has a file that `!*.min.js` leaves out"
        ]
    );
    let in_both = hints(&[("write('dist/a.min.js', 'bad')", "[]")]);
    assert_eq!(in_both.len(), 2);
    assert!(
        in_both
            .iter()
            .all(|hint| hint.starts_with("other globs also leave out"))
    );
    let quiet_anyway = hints(&[
        ("write('dist/a.js', 'ok')", "[]"),
        ("write('a.min.js', 'bad')", "[]"),
    ]);
    assert_eq!(quiet_anyway.len(), 1);
    assert!(quiet_anyway[0].starts_with("the tests also pass when `!**/dist/**` lets"));
    assert!(glob_hints("", "globs: ['*.ts']", &[])[0].contains("a file outside `*.ts`"));
}

#[test]
fn survivors_that_say_little_are_folded() {
    let detector = r"onWrite({ *detect({ text }) {
        if (text === 'in no test') { if (text.length) yield {}; }
        if (/b\s*ad|^x+y/.test(text)) yield { line: 1 };
    } });";
    let mutation = mutated(detector, ON_BAD);
    let folded = |fold: Option<Fold>| {
        let survivors = mutation
            .survived
            .iter()
            .filter(|mutant| mutant.fold == fold);
        let mut texts = Vec::from_iter(survivors.map(|mutant| mutant.place.text()));
        texts.dedup();
        texts
    };
    assert_eq!(folded(None), ["text === 'in no test'"]);
    assert_eq!(folded(Some(Fold::PatternDetail)), ["^x+y"]);
    assert_eq!(folded(Some(Fold::NeverRan)), ["text.length", "yield {}"]);
    assert_eq!(folded(Some(Fold::WhiteSpace)), [r"\s*"]);
    assert_eq!(folded(Some(Fold::InsideAnother)), ["^", "x+"]);
}

#[test]
fn a_dropped_piece_that_breaks_its_pattern_is_not_counted() {
    let killed = |pieces: &str| {
        let detector = format!(
            "const RE = new RegExp([{pieces}].join(''));
             onCommand({{ *detect({{ text }}) {{ if (RE.test(text)) yield {{}}; }} }});"
        );
        mutated(
            &detector,
            &[("command('a')", "[{}]"), ("command('b')", "[]")],
        )
        .killed
    };
    assert_eq!(killed("'(', 'a', ')'"), killed("'a'"));
}
