//! Principles built from memory, and run in real isolates.

mod conversation;
mod false_greens;
mod findings;
mod gates;
mod measures;
mod mutants;
mod registry_rules;
mod sdk;
mod stress;
mod vitest;

use wa_bundler::{Builder, Principle};
use wa_test_harness::{TestOptions, TestRun, TestStatus};

const ADVICE: &str =
    "# Title\n\nA summary.\n\nEnough advice below the summary to count as real advice.\n";
const SDK: &str = "import { EVENTS, findUp, findWord, lineAt, matchesGlob, matchesGlobs, \
    mentioned, onCommand, onDelete, onOutput, onPrompt, onRead, onTool, onWrite } \
    from '@wellactually/sdk/v5'; import path from 'node:path';";
const TEST_API: &str = "import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, \
    test } from 'vitest'; import { command, deleted, detect, edit, output, prompt, read, source, \
    tool, write } from '@wellactually/sdk/v5/test';";
const FIRES_ON_BAD: &str =
    r#"onWrite({ *detect(event) { if (event.text === "bad") yield { line: 1 }; } });"#;

/// Builds a principle, with `more` files as pairs of a path and a text. Everything is imported on
/// line 1, so the detector and the tests start on line 2.
#[track_caller]
fn principle_with(detector: &str, tests: &str, more: &[(&str, &str)]) -> Principle {
    let detector = format!("{SDK} import fs from 'node:fs';\n{detector}");
    let tests = format!("{SDK}{TEST_API}\n{tests}");
    let usual = [
        ("principle.md", ADVICE),
        ("detector.ts", &detector),
        ("detector.test.ts", &tests),
    ];
    let mut files = wa_runtime::Files::new();
    for &(path, text) in usual.iter().chain(more) {
        files.insert(path.into(), text.into());
    }
    let build = Builder::default().build_upload("sample", &files);
    match build.principle {
        Some(principle) => principle,
        None => panic!("{}", build.diagnostics[0]),
    }
}

fn principle(detector: &str, tests: &str) -> Principle {
    principle_with(detector, tests, &[])
}

fn run(detector: &str, tests: &str) -> TestRun {
    wa_test_harness::test(&principle(detector, tests), &TestOptions::default())
}

/// Two lines that pass the gates with a detector that fires on "bad" and not on "good".
const GOOD_TESTS: &str = "test('fires', () => expect(detect(write('a', 'bad'))).not.toEqual([]));
    test('quiet', () => expect(detect(write('a', 'good'))).toEqual([]));\n";

/// Runs `tests`, which start on line 4, after [`GOOD_TESTS`].
fn beside_good_tests(detector: &str, tests: &str) -> TestRun {
    run(detector, &[GOOD_TESTS, tests].concat())
}

fn in_a_test(body: &str) -> String {
    format!("test('it', () => {{ {body} }});")
}

/// The report passes, and fails under `--strict` for one reason, which has a place.
#[track_caller]
fn assert_only_warning(report: &TestRun, code: &'static wa_common::Code) {
    assert!(report.passes(false), "{}", said(report));
    let mut found = Vec::new();
    for diagnostic in &report.diagnostics {
        if diagnostic.fails(true) {
            assert!(!diagnostic.places.is_empty(), "{diagnostic}");
            found.push(diagnostic.code);
        }
    }
    assert_eq!(found, [code], "{}", said(report));
}

/// Runs `body` as the one test, whatever the gates say.
#[track_caller]
fn holds(detector: &str, body: &str) {
    assert_all_pass(&run(detector, &in_a_test(body)));
}

#[track_caller]
fn assert_all_pass(report: &TestRun) {
    assert!(!report.tests.is_empty(), "no test ran:\n{}", said(report));
    let passed = report.count(TestStatus::Passed);
    assert_eq!(passed, report.tests.len(), "{}", said(report));
}

/// The diagnostics and the tests' failures, as one text.
fn said(report: &TestRun) -> String {
    let mut text = String::new();
    for diagnostic in &report.diagnostics {
        text += &format!("{diagnostic}\n");
    }
    for test in &report.tests {
        if let Some(failure) = &test.failure {
            text += &format!("{failure}\n");
        }
    }
    text
}

#[track_caller]
fn assert_says(report: &TestRun, parts: &[&str]) {
    let said = said(report);
    for part in parts {
        assert!(said.contains(part), "wanted {part:?} in:\n{said}");
    }
}

/// The same values on every run.
fn samples<S: proptest::strategy::Strategy>(strategy: S, count: usize) -> Vec<S::Value> {
    use proptest::strategy::ValueTree;
    let mut runner = proptest::test_runner::TestRunner::deterministic();
    (0..count)
        .map(|_| strategy.new_tree(&mut runner).unwrap().current())
        .collect()
}
