//! `wa try --as-test` writes the fewest lines that give the findings.

use crate::support::{IMPORTS, Sandbox, TESTS};

/// The test that `wa try` writes, after it has passed in the principle under `--strict`.
fn written_test(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let ran = sandbox
        .wa(&[&["try", "--as-test"], arguments].concat())
        .exits(0);
    sandbox.write("rule/real.test.ts", &ran.out);
    sandbox.wa(&["test", "--strict", "rule"]).exits(0);
    ran.out
}

fn filler() -> String {
    "    filler();\r\n".repeat(500)
}

#[test]
fn a_large_file_becomes_the_lines_that_matter() {
    let sandbox = Sandbox::with(&["rule"]);
    let with_context = "text.includes('bad') && (line === 1 || event.text.includes('needed'))";
    sandbox.replace("rule/detector.ts", "text.includes(\"bad\")", with_context);
    let filler = filler();
    let tricky = r"bad(`${a}\n\\`, '\$', \u);";
    sandbox.write(
        "a.ts",
        format!("\u{feff}{filler}  needed();\r\n{filler}    {tricky}\r\n{filler}"),
    );
    insta::assert_snapshot!(written_test(&sandbox, &["a.ts"]));
    let whole = written_test(&sandbox, &["a.ts", "--whole"]);
    assert_eq!(
        whole.lines().filter(|line| line.contains("filler")).count(),
        1_500
    );
}

#[test]
fn source_gives_back_every_backslash_and_backtick() {
    let sandbox = Sandbox::with(&["rule"]);
    let text = "bad `${a}` \\n \\\\ \\\\\\ \\$ \\` \\${ \\u \\\n\n  \n\tlast\n";
    let is_exact = format!(
        "[{}, 'bad'].includes(event.text) && line === 1",
        serde_json::json!(text)
    );
    sandbox.replace("rule/detector.ts", "text.includes(\"bad\")", &is_exact);
    sandbox.write("a.ts", text);
    assert!(written_test(&sandbox, &["a.ts"]).contains("source`"));
}

#[test]
fn a_place_keeps_only_its_own_finding_and_a_file_past_the_cap_its_first_twenty() {
    let sandbox = Sandbox::with(&["rule"]);
    let lines: Vec<String> = (1..=30).map(|number| format!("bad{number};")).collect();
    sandbox.write("a.ts", lines.join("\n"));
    let one = written_test(&sandbox, &["a.ts:7"]);
    assert!(one.contains("bad7;") && !one.contains("bad6;") && !one.contains("bad8;"));
    let twenty = written_test(&sandbox, &["a.ts"]);
    assert!(twenty.contains("bad20;") && !twenty.contains("bad21;"));
}

#[test]
fn an_edit_keeps_its_kinds_of_lines() {
    let sandbox = Sandbox::new();
    sandbox.detector(
        "rule",
        "onWrite({ globs: ['*.ts'], *detect(event) {
           if (event.text === 'bad') yield { line: 1 };
           if (!event.text.includes('kept') || event.written.some((one) => one.text === 'kept')) return;
           for (const { line, text } of event.removed) if (text === 'check') yield { line, removed: true };
         } });",
    );
    sandbox.write(
        "rule/detector.test.ts",
        [&IMPORTS.replace("v4", "v5"), TESTS].concat(),
    );
    let filler = "filler\n".repeat(300);
    sandbox.write(
        "old.txt",
        format!("old\n{filler}check\nalso old\n{filler}kept\n"),
    );
    sandbox.write("a.ts", format!("new\n{filler}{filler}kept\n"));
    insta::assert_snapshot!(written_test(&sandbox, &["a.ts", "--before", "old.txt"]));
}

#[test]
fn a_quiet_event_keeps_the_lines_around_its_place() {
    let sandbox = Sandbox::with(&["rule"]);
    sandbox.write("a.ts", format!("{0}BAD();\r\n{0}bad\r\n", filler()));
    let test = written_test(&sandbox, &["a.ts:501"]);
    assert!(test.contains("BAD();") && test.contains("toEqual([])"));
    assert_eq!(test.matches("filler").count(), 30);
}

#[test]
fn findings_that_need_a_carriage_return_keep_it() {
    let sandbox = Sandbox::with(&["rule"]);
    sandbox.replace(
        "rule/detector.ts",
        "text.includes(\"bad\")",
        "/^bad$|bad\\r/.test(text)",
    );
    sandbox.write("a.ts", format!("{}so bad\r\n", filler()));
    assert!(written_test(&sandbox, &["a.ts"]).contains(r#"write("a.ts", "so bad\r")"#));
}
