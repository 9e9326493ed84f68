//! Stress: each kind of weakness is planted and found, and sound code is left alone.

use wa_test_harness::stress::{self, Likelihood, ProblemKind, Stress, StressProblem};

use crate::measures::{on_lines, tests};
use crate::*;

fn stressed_with_seed(detector: &str, cases: &[(&str, &str)], seed: u64) -> Stress {
    let principle = principle(detector, &tests(cases));
    let options = TestOptions {
        keep_events: true,
        ..TestOptions::default()
    };
    let report = wa_test_harness::test(&principle, &options);
    assert_all_pass(&report);
    stress::run(&principle, &report, seed)
}

/// Stresses a detector, and checks that each test is short, runs it, and fails when it is pasted in.
fn stressed(detector: &str, cases: &[(&str, &str)]) -> Stress {
    let stress = stressed_with_seed(detector, cases, 1);
    let with_test = (stress.problems.iter()).filter(|one| one.kind != ProblemKind::ProjectRoot);
    let of_problems = with_test.map(|problem| &problem.test);
    let of_lookalikes = stress.lookalikes.iter().map(|lookalike| &lookalike.test);
    for test in of_problems.chain(of_lookalikes) {
        assert!(test.len() < 600, "{test}");
        let pasted = run(detector, test);
        assert_eq!(pasted.calls().count(), 1, "{test}");
        assert_eq!(pasted.count(TestStatus::Failed), 1, "{test}");
    }
    stress
}

fn problem_kinds(detector: &str, cases: &[(&str, &str)]) -> Vec<ProblemKind> {
    let problems = stressed(detector, cases).problems;
    problems.iter().map(|problem| problem.kind).collect()
}

#[track_caller]
fn only_problem(detector: &str, cases: &[(&str, &str)]) -> StressProblem {
    let mut problems = stressed(detector, cases).problems;
    assert_eq!(problems.len(), 1, "{problems:#?}");
    problems.remove(0)
}

/// The second engine counts no work, so there `wa stress` finds only what takes very long.
fn counts_work() -> bool {
    wa_runtime::ENGINE.contains("rquickjs")
}

const ON_LINES: &[(&str, &str)] = &[
    ("write('a', 'some name: value;')", "[{ line: 1 }]"),
    ("write('a', 'plain')", "[]"),
];

#[test]
fn stress_finds_an_exponential_pattern() {
    let detector = on_lines(r"/^(\w+\s?)+:/.test(text)");
    assert_eq!(problem_kinds(&detector, ON_LINES), [ProblemKind::Slow]);
}

#[test]
fn stress_finds_a_pattern_that_is_quadratic_on_a_repeated_start() {
    let detector = r#"onCommand({ *detect(event) {
        if (/git\s+commit\b[^\n;|&]*?(?:-m|--message)(?:\s+|=)["']/.test(event.command)) yield {};
    } });"#;
    let cases = [
        ("command('git commit -m \"feat: x\"')", "[{}]"),
        ("command('ls')", "[]"),
    ];
    assert_eq!(problem_kinds(detector, &cases), [ProblemKind::Slow]);
}

#[test]
fn stress_finds_line_ends() {
    let detector = on_lines("/;$/.test(text)");
    assert_eq!(problem_kinds(&detector, ON_LINES), [ProblemKind::LineEnds]);
}

#[test]
fn stress_finds_a_throw() {
    let detector = on_lines("event.text[0].trim() && text.includes(':')");
    assert_eq!(problem_kinds(&detector, ON_LINES), [ProblemKind::Throws]);
}

#[test]
fn stress_finds_too_much_memory() {
    let detector = "onWrite({ *detect({ text }) {
        new ArrayBuffer(text.length > 2000 ? 4e7 : 0);
        if (text.includes(':')) yield { line: 1 };
    } });";
    assert_eq!(problem_kinds(detector, ON_LINES), [ProblemKind::Memory]);
}

#[test]
fn stress_finds_a_match_that_grows_too_long() {
    let detector = r"onTool({ *detect({ input }) {
        if (/^x\w*$/.test(input.a[0])) yield { match: input.a[0] };
    } });";
    let cases = [
        ("tool('s', 't', { a: ['x'] })", "[{ match: 'x' }]"),
        ("tool('s', 't', { a: [''] })", "[]"),
    ];
    assert_eq!(problem_kinds(detector, &cases), [ProblemKind::Finding]);
}

#[test]
fn stress_leaves_a_sound_detector_alone() {
    let stress = stressed(&on_lines("text.includes(':')"), ON_LINES);
    assert!(stress.problems.is_empty(), "{:#?}", stress.problems);
    assert!(stress.largest_bytes.unwrap() > 60_000);
}

const GO: &str =
    r"onCommand({ *detect({ command }) { if (/(?:^|\n)\s*go\b/.test(command)) yield {}; } });";
const ON_GO: &[(&str, &str)] = &[("command('go test')", "[{}]"), ("command('ls')", "[]")];

/// Fires on a block that has "bad". `end` is code for the index of the line that closes it.
fn on_blocks(end: &str) -> String {
    format!(
        "onWrite({{ *detect({{ text, lines }}) {{
            let offset = 0;
            for (let at = 0; at < lines.length; offset += lines[at++].length + 1) {{
                if (lines[at].trim() !== 'begin a transaction') continue;
                const end = {end};
                if (end > 0 && lines[at + 1]?.includes('bad')) yield {{ line: at + 1 }};
            }}
        }} }});
        function endOf(lines, at) {{
            if (lines.length < 0) throw new Error('never runs');
            while (at < lines.length && !lines[at].startsWith('end')) at++;
            return at;
        }}"
    )
}

const ON_BLOCKS: &[(&str, &str)] = &[
    (
        r"write('a', 'x\nbegin a transaction\nbad\nend')",
        "[{ line: 2 }]",
    ),
    (r"write('a', 'fine')", "[]"),
];

#[test]
fn a_scan_from_each_line_is_found_with_any_seed_and_any_kind_of_search() {
    let searches = [
        "endOf(lines, at)",
        "lines.findIndex((line, index) => index > at && line.startsWith('end'))",
        "Math.abs(lines.indexOf('end', at))",
        r"text.indexOf('end', offset)",
        r"text.slice(offset).search(/^end/m)",
        r"text.slice(offset).split('\n').length",
    ];
    for (seed, search) in (1..).zip(searches) {
        let is_gross = seed <= 2;
        if is_gross || counts_work() {
            let problems = stressed_with_seed(&on_blocks(search), ON_BLOCKS, seed).problems;
            let kinds = Vec::from_iter(problems.iter().map(|problem| problem.kind));
            assert_eq!(kinds, [ProblemKind::Slow], "{search}");
            assert!(problems[0].test.contains("begin a transaction"), "{search}");
        }
    }
}

#[test]
fn a_line_is_repeated_however_late_it_comes() {
    let mut cases = Vec::new();
    for number in 0..60 {
        cases.push((format!("write('a', 'line {number} of (many) tests')"), "[]"));
    }
    let late = r"write('a', 'fill\n'.repeat(600) + 'begin a transaction\nfine\nend')";
    cases.push((late.to_owned(), "[]"));
    let cases = Vec::from_iter(cases.iter().map(|(event, found)| (&**event, *found)));
    let problem = only_problem(&on_blocks("endOf(lines, at)"), &cases);
    assert_eq!(problem.kind, ProblemKind::Slow);
    assert!(!problem.test.contains("fill"), "{}", problem.test);
}

#[test]
fn a_scan_that_is_bounded_is_left_alone() {
    for search in [
        "lines.slice(at, at + 8).findIndex((line) => line.startsWith('end'))",
        r"text.slice(offset).split('\n', 3).length",
        "Number(text.includes('a', offset))",
    ] {
        let problems = stressed(&on_blocks(search), ON_BLOCKS).problems;
        assert!(problems.is_empty(), "{search}: {problems:#?}");
    }
}

#[test]
#[cfg_attr(not(feature = "rquickjs"), ignore = "deno_core counts no work")]
fn the_report_is_the_same_on_every_run() {
    let reports = [(); 3].map(|()| stressed_with_seed(GO, ON_GO, 1));
    assert_eq!(reports[0].problems.len(), 1);
    // Only the size of the suggested test comes from the clock, since that test must fail by it.
    let [first, others @ ..] = reports.map(|mut report| {
        report.problems[0]
            .test
            .retain(|next| !next.is_ascii_digit());
        format!("{report:?}")
    });
    assert_eq!(others, [first.clone(), first]);
}

#[test]
fn a_slow_problem_has_the_sizes_that_fit_and_explains_its_filler() {
    let stress = stressed(
        &on_lines(r"/^(\w+\s?)+$/.test(text.replace(/:.*/, ''))"),
        &[
            ("write('a', 'name')", "[{ line: 1 }]"),
            ("write('a', '-')", "[]"),
        ],
    );
    let mut problems = stress.problems.iter();
    let slow = problems.find(|problem| problem.kind == ProblemKind::Slow);
    let slow = slow.unwrap();
    assert!(slow.fits_bytes.unwrap() < slow.bytes && slow.bytes < 200);
    assert!(slow.diagnostic.message.ends_with(" fits"), "{slow:#?}");
    assert!(slow.test.contains("\"§\" is filler"), "{}", slow.test);
    assert!(stress.largest_bytes.unwrap() > 60_000);
}

#[test]
#[cfg_attr(not(feature = "rquickjs"), ignore = "deno_core has rougher places")]
fn a_slow_problem_points_at_the_running_code_and_its_caller() {
    let problem = only_problem(
        &on_blocks("lastOf(lines, at)").replace(
            "function endOf",
            "function lastOf(lines, at) {
            for (; at < lines.length; at++) {
                if (at < 0) throw new Error('never runs');
            }
            return at;
        }
        function endOf",
        ),
        ON_BLOCKS,
    );
    let places = Vec::from_iter(problem.diagnostic.places.iter().map(|place| place.text()));
    // Which of the two it is depends on the jump at which the engine was interrupted.
    let running = [
        "for (; at < lines.length; at++) {",
        "function lastOf(lines, at) {",
    ];
    assert!(running.contains(&places[0]), "{places:?}");
    assert_eq!(places[1..], ["const end = lastOf(lines, at);"]);
}

#[test]
#[cfg_attr(not(feature = "rquickjs"), ignore = "deno_core has rougher places")]
fn a_timeout_in_a_test_never_points_at_code_that_did_not_run() {
    let bodies = [
        "for (;;) {\nif (n < 0) {\nnever(n);\n}\n}",
        "if (n < 0) {\nnever(n);\n}\nwhile (true) {}",
        "while (true) {}",
        "for (;;) {\nif (n < 0)\nfor (const m of never(n)) never(m);\n}",
        "for (;;) {\nif (n > 0) continue;\nnever(\n(m) => never(m)\n);\n}",
        "for (;;) {\nif (n > 0) continue;\nn = function () { never(n); };\n}",
    ];
    for body in bodies {
        let detector =
            format!("function spin(n) {{\n{body}\n}}\nonWrite({{ *detect() {{\nspin(1);\n}} }});");
        let report = run(&detector, &in_a_test("detect(write('a', 'b'));"));
        let cause = report.tests[0].failure.as_ref().unwrap().cause.as_ref();
        let places = Vec::from_iter(cause.unwrap().places.iter().map(|place| place.text()));
        let running = ["function spin(n) {", "for (;;) {", "while (true) {}"];
        assert!(running.contains(&places[0]), "{body}: {places:?}");
        assert_eq!(places[1..], ["spin(1);"], "{body}");
    }
}

#[test]
#[cfg_attr(not(feature = "rquickjs"), ignore = "deno_core has rougher places")]
fn a_timeout_in_what_a_loop_goes_through_points_at_the_loop() {
    for items in ["'a'.repeat(40).matchAll(/(a+)+b/g)", "endless()"] {
        let detector = format!(
            "function* endless() {{ for (;;); }}
            onWrite({{ *detect() {{
                for (const item of {items}) {{
                    if (item) {{
                        yield never(item);
                    }}
                }}
            }} }});"
        );
        let report = run(&detector, &in_a_test("detect(write('a', 'b'));"));
        let cause = report.tests[0].failure.as_ref().unwrap().cause.as_ref();
        let caller = cause.unwrap().places.last().unwrap().text();
        assert!(caller.starts_with("for (const item of"), "{caller}");
    }
}

#[test]
fn likely_inputs_come_first_and_rare_ones_have_their_own_code() {
    let detector = r"function depth(text, at) { return text[at] === '(' ? depth(text, at + 1) + 1 : 0; }
        onWrite({ *detect({ written }) {
            for (const { line, text } of written) {
                depth(text, 0);
                if (/\w+\.bad;$/.test(text)) yield { line };
            }
        } });";
    let cases = [
        ("write('a', '(key).x.bad;')", "[{ line: 1 }]"),
        ("write('a', 'plain')", "[]"),
    ];
    let problems = stressed(detector, &cases).problems;
    let ranked = problems
        .iter()
        .map(|problem| (problem.likelihood, problem.diagnostic.code.name));
    let ranked = Vec::from_iter(ranked);
    assert_eq!(
        ranked[..2],
        [
            (Likelihood::Common, "stress-line-ends"),
            (Likelihood::Occasional, "stress-slow")
        ]
    );

    let only_deep = detector.replace(r"/\w+\.bad;$/", "/bad/");
    let problem = only_problem(&only_deep, &cases);
    assert_eq!(problem.kind, ProblemKind::Throws);
    assert_eq!(problem.diagnostic.code.name, "stress-rare-input");
}

#[test]
fn a_long_test_gives_a_problem_of_one_line() {
    for long in [
        r"write('a', 'some filler\n'.repeat(2000) + 'bad;\n' + 'more filler\n'.repeat(2000))",
        r"edit('a', 'some filler\n'.repeat(2000) + 'bad;\nend', { written: ['bad;'] })",
        r"write('a', '\n'.repeat(2000) + 'x'.repeat(45000) + 'bad;')",
    ] {
        let detector = on_lines("text.endsWith('bad;')");
        let problem = only_problem(&detector, &[(long, "[{ line: 2001 }]")]);
        assert!(
            problem.test.contains(r#"write("a", "bad;\r\n");"#),
            "{}",
            problem.test
        );
    }
}

fn lookalikes(detector: &str, cases: &[(&str, &str)]) -> Vec<String> {
    let lookalikes = stressed(detector, cases).lookalikes;
    let describe = |found: &stress::Lookalike| format!("{}\n{}", found.diagnostic, found.test);
    lookalikes.iter().map(describe).collect()
}

#[test]
fn a_firing_line_is_tried_in_a_comment_and_a_string_of_its_language() {
    let anywhere = on_lines("text.includes('eval(')");
    let not_in_comments = on_lines(r"text.includes('eval(') && !/\/\/|#|--/.test(text)");
    for (file, comment, string) in [
        ("a.ts", "  // eval(x)", r#"  text = \"eval(x)\";"#),
        ("a.py", "  # eval(x)", r#"  text = \"eval(x)\""#),
        ("a.sql", "  -- eval(x)", "  SELECT 'eval(x)';"),
    ] {
        let event = format!(r"write('{file}', 'first\n  eval(x)\nlast')");
        let cases = [(&*event, "[{ line: 2 }]")];
        let [both] = &lookalikes(&anywhere, &cases)[..] else {
            panic!("{file}")
        };
        assert!(both.contains("inside a comment or a string"), "{both}");
        assert!(
            both.contains(&format!("\"{file}\", \"{comment}\")")),
            "{both}"
        );
        assert!(both.contains("wa add code"), "{both}");
        let [one] = &lookalikes(&not_in_comments, &cases)[..] else {
            panic!("{file}")
        };
        assert!(one.contains("code inside a string"), "{one}");
        assert!(one.contains(&format!("\"{file}\", \"{string}\")")), "{one}");
    }
}

#[test]
fn a_command_is_tried_in_a_comment_and_an_echo() {
    let detector = "onCommand({ *detect({ command }) {
        if (command.includes('rm -rf') && !command.includes('#')) yield { match: 'rm -rf' };
    } });";
    let found = lookalikes(
        detector,
        &[("command('rm -rf x')", "[{ match: 'rm -rf' }]")],
    );
    assert_eq!(found.len(), 1);
    assert!(found[0].contains("echo 'rm -rf x'") && found[0].contains("wa add shell"));
}

#[test]
fn what_is_no_lookalike_is_left_alone() {
    let at_line_one = "[{ line: 1 }]";
    for (condition, event) in [
        ("text.startsWith('eval(')", "write('a.ts', 'eval(x)')"),
        ("text.includes('eval(')", "write('a.md', 'eval(x)')"),
        ("text.includes('TODO')", "write('a.ts', 'run(); // TODO')"),
        ("text.includes('TODO')", "write('a.py', '# TODO')"),
        ("text.includes('TODO')", "write('a.ts', 'run();// TODO')"),
        ("text.includes('noqa')", "write('a.py', 'x = 1# noqa')"),
        ("text.includes('HACK')", "write('a.php', '# HACK')"),
        ("text.includes('TODO')", "write('a.sql', '/* TODO */')"),
        ("line === 1", "write('a.ts', 'anything')"),
    ] {
        let found = lookalikes(&on_lines(condition), &[(event, at_line_one)]);
        assert_eq!(found, [""; 0], "{condition} on {event}");
    }
    assert_eq!(lookalikes(GO, ON_GO), [""; 0]);
    let in_block = [(r"write('a.ts', '/**\n @old\n*/')", "[{ line: 2 }]")];
    assert_eq!(
        lookalikes(&on_lines("text.includes('@old')"), &in_block),
        [""; 0]
    );
}

#[test]
fn code_is_told_from_a_comment_in_each_kind_of_file() {
    for (file, code, comment) in [
        ("a.py", "f('a #1', bad)", "# f('a #1', bad)"),
        ("a.c", "* p = bad;", "// * p = bad;"),
        ("a.sh", "echo $# bad", "# echo $# bad"),
        ("app/Dockerfile", "FROM bad", "# FROM bad"),
        (
            "a.css",
            "a { b: url(http://bad) }",
            "/* a { b: url(http://bad) } */",
        ),
        ("a.vue", "<p bad>", "<!-- <p bad> -->"),
    ] {
        let event = format!("write({file:?}, {code:?})");
        let on_any_line = "onWrite({ *detect({ text }) { if (text.includes('bad')) yield {}; } });";
        for (detector, findings) in [
            (&*on_lines("text.includes('bad')"), "[{ line: 1 }]"),
            (on_any_line, "[{}]"),
        ] {
            let found = lookalikes(detector, &[(&event, findings)]).concat();
            assert!(found.contains(&format!("{comment:?}")), "{file}: {found}");
        }
    }
}

#[test]
fn a_small_edit_of_a_large_file_is_tried_since_the_cap_ends_other_runs() {
    let detector = r"onWrite({ *detect({ text, written }) {
        for (const found of text.matchAll(/\beval\(/g)) {
            const line = text.slice(0, found.index).split('\n').length;
            if (written.some((one) => one.line === line)) yield { line };
        }
    } });";
    let stress = stressed(detector, &[("write('a.md', 'eval(a);')", "[{ line: 1 }]")]);
    if counts_work() {
        assert!(stress.problems[0].test.contains("a small edit of a large"));
        assert!(stress.largest_bytes < Some(64 << 10));
    }
}

#[test]
#[cfg_attr(not(feature = "rquickjs"), ignore = "deno_core counts no work")]
fn the_size_that_fits_may_be_below_the_first_that_is_tried() {
    let detector = "onCommand({ *detect({ text }) {
        for (const a of text) for (const b of text);
        if (text === 'go test') yield {};
    } });";
    let fitting = stressed_with_seed(detector, ON_GO, 1)
        .largest_bytes
        .unwrap();
    assert!((200..4_000).contains(&fitting), "{fitting}");
}

#[test]
fn a_trailing_comment_is_tried_and_a_detector_of_strings_gets_no_string() {
    let skips_comment_lines = on_lines("text.includes('old/') && !text.startsWith('//')");
    let cases = [("write('a.ts', 'import \"old/a\";')", "[{ line: 1 }]")];
    let found = lookalikes(&skips_comment_lines, &cases).concat();
    assert!(found.contains("inside a trailing comment\n"), "{found}");
}

#[test]
fn shrinking_keeps_a_likely_text_likely_and_names_its_own_place() {
    let detector = "function endOf(text, at) {
            while (at < text.length && text[at] !== '}') at++;
            return at;
        }
        function lineOf(text, at) {
            let line = 1;
            while (at-- > 0) if (text[at] === '\\n') line++;
            return line;
        }
        onWrite({ *detect({ text }) {
            for (let at = text.indexOf('guard {'); at >= 0; at = text.indexOf('guard {', at + 1)) {
                const end = endOf(text, at);
                if (end === text.length || !text.slice(at, end).includes('leave')) continue;
                const line = lineOf(text, at);
                if (at === 0) yield { line };
            }
        } });";
    let cases = [(r"write('a', 'guard {\n  leave();\n}\n')", "[{ line: 1 }]")];
    let problem = only_problem(detector, &cases);
    assert_eq!(problem.likelihood, Likelihood::Occasional);
    assert!(problem.test.contains(r"leave();\n}"), "{}", problem.test);
    if counts_work() {
        let caller = problem.diagnostic.places.last().unwrap().text();
        assert!(caller.contains("lineOf"), "{caller}");
    }
}

#[test]
fn many_commands_in_one_call_are_rare_and_a_few_spaces_are_not() {
    let quadratic = r"onCommand({ *detect({ lines }) {
        for (const a of lines) for (const b of lines);
        if (lines[0] === 'go test') yield {};
    } });";
    assert!(!only_problem(quadratic, ON_GO).fails_the_run());
    let exponential = quadratic.replace("if (", r"/^( +)+$/.test(lines[0]); if (");
    assert!(only_problem(&exponential, ON_GO).fails_the_run());
}

#[test]
fn a_folder_above_the_project_is_not_taken_for_one_inside_it() {
    let with_path = |path: &str| {
        let condition =
            format!("text.includes(':') && !('/' + event.file.{path}).includes('/src/')");
        problem_kinds(&on_lines(&condition), ON_LINES)
    };
    assert_eq!(with_path("path"), [ProblemKind::ProjectRoot]);
    assert_eq!(with_path("relativePath"), []);
}
