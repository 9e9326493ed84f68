//! Principles built from memory, and run in real isolates.

mod findings;
mod gates;
mod measures;
mod sdk;
mod vitest;

use wa_bundler::{Builder, Principle};
use wa_test_harness::{TestOptions, TestRun, TestStatus};

const ADVICE: &str =
    "# Title\n\nA summary.\n\nEnough advice below the summary to count as real advice.\n";
const SDK: &str = r#"import { EVENTS, findUp, findWord, lineAt, matchesGlob, matchesGlobs, mentioned, onCommand, onDelete, onOutput, onPrompt, onRead, onTool, onWrite } from "@wellactually/sdk/v5"; import path from "node:path";"#;
const TEST_API: &str = r#"import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, test } from "vitest"; import { command, deleted, detect, edit, output, prompt, read, source, tool, write } from "@wellactually/sdk/v5/test";"#;
const FIRES_ON_BAD: &str =
    r#"onWrite({ *detect(event) { if (event.text === "bad") yield { line: 1 }; } });"#;

/// Everything is imported on line 1, so the code starts on line 2.
#[track_caller]
fn principle_with(detector: &str, tests: &str, more: &[(&str, &str)]) -> Principle {
    let (detector, tests) = (
        format!("{SDK} import fs from 'node:fs';\n{detector}"),
        format!("{SDK}{TEST_API}\n{tests}"),
    );
    let files = [
        ("principle.md", ADVICE),
        ("detector.ts", &detector),
        ("detector.test.ts", &tests),
    ];
    let build = Builder::default().build_upload(
        "sample",
        &files
            .iter()
            .chain(more)
            .map(|(path, text)| (path.to_string(), (*text).into()))
            .collect(),
    );
    build
        .principle
        .unwrap_or_else(|| panic!("{}", build.diagnostics[0]))
}

fn principle(detector: &str, tests: &str) -> Principle {
    principle_with(detector, tests, &[])
}

fn run(detector: &str, tests: &str) -> TestRun {
    wa_test_harness::test(&principle(detector, tests), &TestOptions::default())
}

/// Runs `body` as the one test, whatever the gates say.
#[track_caller]
fn holds(detector: &str, body: &str) {
    assert_all_pass(&run(detector, &format!("test('it', () => {{ {body} }});")));
}

#[track_caller]
fn assert_all_pass(report: &TestRun) {
    assert!(
        !report.tests.is_empty() && report.count(TestStatus::Passed) == report.tests.len(),
        "{:#?}",
        report.failures()
    );
}

fn said(report: &TestRun) -> String {
    let failures = report
        .tests
        .iter()
        .filter_map(|it| it.failure.as_ref())
        .map(|it| format!("{it}\n"));
    report
        .diagnostics
        .iter()
        .map(|it| format!("{it}\n"))
        .chain(failures)
        .collect()
}

#[track_caller]
fn assert_says(report: &TestRun, parts: &[&str]) {
    let said = said(report);
    assert!(
        parts.iter().all(|it| said.contains(it)),
        "wanted {parts:?} in:\n{said}"
    );
}

/// The same values on every run.
fn samples<S: proptest::strategy::Strategy>(strategy: S, count: usize) -> Vec<S::Value> {
    use proptest::strategy::ValueTree;
    let mut runner = proptest::test_runner::TestRunner::deterministic();
    (0..count)
        .map(|_| strategy.new_tree(&mut runner).unwrap().current())
        .collect()
}
