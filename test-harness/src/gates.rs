//! Runs the tests, and decides whether they are enough and whether the registry can run them too.

use crate::codes;
use wa_bundler::{Built, Bundle, Principle};
use wa_common::Diagnostic;
use wa_common::text::counted;
use wa_runtime::isolate::{self, Logs};
use wa_runtime::{Limits, Stop, Value, Verdict};

use crate::recorder::Recorder;
use crate::report::{TestRun, TestStatus};

const REGISTRY_TESTS: usize = 100;
const REGISTRY_CALLS: usize = 300;
/// The plugin's engine was measured at up to this many times slower.
const PLUGIN_SLOWDOWN: u32 = 3;

/// A JavaScript regular expression, as vitest's `-t` takes.
#[derive(Clone, Debug)]
pub struct NameFilter(String);

impl NameFilter {
    pub fn new(pattern: &str) -> Result<Self, Stop> {
        isolate::apply("(pattern) => new RegExp(pattern).source", pattern)
            .map(|_| Self(pattern.to_owned()))
    }
}

#[derive(Clone, Debug, Default)]
pub struct TestOptions {
    pub filter: Option<NameFilter>,
    /// Stop at the first failed test.
    pub bail: bool,
    /// `.only` is a problem, as in CI.
    pub forbid_only: bool,
    pub keep_events: bool,
}

/// The report has no diagnostics of the build.
pub fn test(principle: &Principle, options: &TestOptions) -> TestRun {
    principle
        .built
        .as_ref()
        .map(|built| test_code(principle, built, options))
        .unwrap_or_default()
}

/// Tests `built`, which may be a variant of the principle's code.
pub(crate) fn test_code(principle: &Principle, built: &Built, options: &TestOptions) -> TestRun {
    let Some((bundle, program)) = built.tests.as_ref().zip(built.tests_program()) else {
        return TestRun {
            tests: Vec::new(),
            diagnostics: Vec::from_iter(options.filter.is_none().then(no_test)),
        };
    };
    let input = vec![
        options
            .filter
            .as_ref()
            .map_or(Value::Undefined, |it| it.0.as_str().into()),
    ];
    let run = isolate::run(
        &program,
        input,
        Limits::TESTS,
        Recorder::new(built, bundle, &principle.files, options),
    );
    let mut recorder = run.host;
    if let Err(stop) = &run.result {
        recorder.stopped(stop);
    }

    let mut unportable = portability(&recorder);
    unportable.extend(
        console_use("the detector", &recorder.detector_logs, &built.bundle).or_else(|| {
            let message = format!(
                "{} names console, which the plugin lacks; no test reaches a call of it",
                built.bundle.console()?
            );
            Some(Diagnostic::new(codes::NAMES_CONSOLE, message))
        }),
    );
    unportable.extend(console_use("the tests", &run.logs, bundle));
    let mut report = TestRun {
        tests: recorder.tests,
        diagnostics: recorder.diagnostics,
    };
    // What failed tests would have shown is unknown, so the gates would only add noise.
    if options.filter.is_none() && report.passes(false) {
        report.diagnostics.extend(gates(&report, built));
    }
    if options.forbid_only && !recorder.only.is_empty() {
        report.diagnostics.push(
            Diagnostic::new(
                codes::ONLY_IN_CI,
                ".only hides the other tests, and CI is set",
            )
            .at_all(recorder.only)
            .help("remove it"),
        );
    }
    report.diagnostics.extend(unportable);
    report
        .diagnostics
        .extend(without_expect(&report).into_iter().chain(timing(&report)));
    report
}

fn no_test() -> Diagnostic {
    Diagnostic::new(codes::NO_TEST, "the detector has no test that runs")
        .help("add detector.test.ts, with one test where it fires and one where it stays quiet")
}

fn gates(report: &TestRun, built: &Built) -> Vec<Diagnostic> {
    if report.count(TestStatus::Passed) == 0 {
        return vec![no_test()];
    }
    let mut found = Vec::new();
    let firings: Vec<_> = report
        .calls()
        .filter(|it| it.returned(Verdict::Fired))
        .collect();
    if firings.is_empty() {
        found.push(
            Diagnostic::new(codes::NEVER_FIRES, "no test makes the detector fire")
                .help("add a test in which detect() returns a finding"),
        );
    }
    if !report.calls().any(|it| it.returned(Verdict::Quiet)) {
        let help = "add a near miss: an event that a handler and its globs select, on which detect() returns []";
        found.push(
            Diagnostic::new(
                codes::NEVER_QUIET,
                "no test runs the detector and sees it stay quiet",
            )
            .help(help),
        );
    }
    for (index, handler) in built.detector.handlers().enumerate() {
        if !firings.is_empty() && !firings.iter().any(|it| it.judgement.fired.contains(&index)) {
            let warning = Diagnostic::new(
                codes::UNTESTED_HANDLER,
                format!("this {} handler fired in no test", handler.event.handler()),
            );
            found.push(
                warning
                    .at_all(built.bundle.places(&handler.stack))
                    .help("add a test that makes it fire, or remove it"),
            );
        }
    }
    found
}

fn unportable(why: String, help: &str) -> Diagnostic {
    Diagnostic::new(codes::UNPORTABLE_TEST, format!("unportable: {why}")).help(help)
}

fn portability(recorder: &Recorder) -> Vec<Diagnostic> {
    let lacking = recorder.unportable.iter().map(|(what, places)| {
        let help = match what.as_str() {
            "toMatch" => "use toContain, or expect(pattern.test(text)).toBe(true)",
            it if it.contains("rows that are lists") => {
                "make each row an object: the registry passes a row whole"
            }
            it if it.starts_with("toBe") => "compare in the test: expect(a > b).toBe(true)",
            it if it.starts_with("expect.") || it == "toHaveProperty" => {
                "use toMatchObject, or spell the value out"
            }
            it if it.starts_with("before") || it.starts_with("after") => {
                "call a plain function in each test"
            }
            _ => "it runs here, but must go before `wa publish`",
        };
        unportable(format!("the registry's test runner lacks {what}"), help)
            .at_all(places.iter().cloned())
    });
    let counts = [
        (recorder.tests.len(), REGISTRY_TESTS, "test"),
        (recorder.calls, REGISTRY_CALLS, "detect() call"),
    ];
    let too_many = counts
        .into_iter()
        .filter(|(count, most, _)| count > most)
        .map(|(count, most, noun)| {
            unportable(
                format!(
                    "{}, and the registry runs at most {most}",
                    counted(count, noun)
                ),
                "drop the cases that show the same thing",
            )
        });
    lacking.chain(too_many).collect()
}

fn console_use(who: &str, logs: &Logs, bundle: &Bundle) -> Option<Diagnostic> {
    let lines: String = logs.lines.iter().map(|it| format!("\n  {it}")).collect();
    let hidden = logs.calls - logs.lines.len();
    let rest = if hidden > 0 {
        format!("\n  … and {hidden} more")
    } else {
        String::new()
    };
    let why = format!(
        "{who} called console, which the plugin and the registry lack. It logged:{lines}{rest}"
    );
    (logs.calls > 0).then(|| {
        unportable(why, "remove the call when you are done debugging")
            .at_all(bundle.places(&logs.stack))
    })
}

fn without_expect(report: &TestRun) -> Vec<Diagnostic> {
    let idle = report
        .tests
        .iter()
        .filter(|it| it.status == TestStatus::Passed && !it.called_expect);
    let warn = |test: &crate::TestResult| {
        let warning = Diagnostic::new(
            codes::NO_ASSERTION,
            format!("the test \"{}\" never called expect", test.name),
        );
        warning
            .at_all(test.place.clone())
            .help("assert what it finds: expect(detect(event)).toEqual([…])")
    };
    idle.take(REGISTRY_TESTS).map(warn).collect()
}

fn timing(report: &TestRun) -> Option<Diagnostic> {
    let limit = Limits::EVENT.time;
    let (test, run) = report
        .slowest()
        .filter(|(_, it)| it.time * PLUGIN_SLOWDOWN > limit && it.stop.is_none())?;
    let message = format!(
        "the detector took {:.0} ms of its {} ms in \"{}\", and the plugin's engine is up to {PLUGIN_SLOWDOWN} times slower",
        run.ms(),
        limit.as_millis(),
        test.name
    );
    Some(Diagnostic::new(codes::SLOW_RUN, message))
}
