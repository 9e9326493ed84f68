//! Runs a principle's tests, and then the gates: are the tests enough, and can the registry run
//! them too?

mod names;
mod portability;
mod sufficiency;

use std::time::Instant;

use wa_bundler::{Built, Principle};
use wa_common::{Diagnostic, Place};
use wa_runtime::{Limits, Value, isolate};

use crate::recorder::Recorder;
use crate::{TestOptions, TestRun, codes, slow_run_note};

/// The report has no diagnostics of the build.
pub fn test(principle: &Principle, options: &TestOptions) -> TestRun {
    match &principle.built {
        Some(built) => test_code(principle, built, options),
        None => TestRun::default(),
    }
}

/// Tests `built`, which may be a variant of the principle's code.
pub(crate) fn test_code(principle: &Principle, built: &Built, options: &TestOptions) -> TestRun {
    let (Some(bundle), Some(program)) = (&built.tests, built.tests_program()) else {
        let mut report = TestRun::default();
        if options.applies_gates() {
            report.diagnostics.push(sufficiency::no_test());
        }
        return report;
    };
    // The argument of `main` in `sdk/ts/vitest/main.ts`.
    let filter = match &options.filter {
        Some(filter) => filter.pattern().into(),
        None => Value::Undefined,
    };
    let recorder = Recorder::new(built, bundle, &principle.files, options);
    let started = Instant::now();
    let run = isolate::run(&program, vec![filter], Limits::TESTS, recorder);
    let elapsed = started.elapsed();
    let mut recorder = run.host;
    if let Err(stop) = &run.result {
        recorder.stopped(stop);
    }

    let mut unportable = portability::check(&recorder, &run.logs);
    if run.result.is_ok()
        && let Some(warning) = portability::too_slow(elapsed, run.time + recorder.detector_time)
    {
        unportable.push(warning);
    }
    let mut report = TestRun {
        tests: recorder.tests,
        diagnostics: recorder.diagnostics,
    };
    // A test that failed for being async has said so.
    if report.passes(false)
        && let Some(warning) = recorder.async_code.warning()
    {
        report.diagnostics.push(warning);
    }
    // What failed tests would have shown is unknown, so these gates would be noise.
    if options.applies_gates() && report.passes(false) {
        report
            .diagnostics
            .extend(sufficiency::check(&report, built));
        report.diagnostics.extend(names::check(&report));
    }
    if options.forbid_only && !recorder.only.is_empty() {
        report.diagnostics.push(only_in_ci(recorder.only));
    }
    report.diagnostics.extend(unportable);
    report
        .diagnostics
        .extend(sufficiency::tests_without_matcher(&report));
    if let Some(import) = principle.conversation_import() {
        portability::mark_as_wa_only(&mut report.diagnostics, import);
    }
    if let Some(note) = slow_run(&report) {
        report.diagnostics.push(note);
    }
    report
}

fn only_in_ci(places: Vec<Place>) -> Diagnostic {
    let message = ".only hides the other tests, and CI is set";
    Diagnostic::new(codes::ONLY_IN_CI, message)
        .at_all(places)
        .help("remove it")
}

/// A note when a run that finished here might pass the time limit in the plugin.
fn slow_run(report: &TestRun) -> Option<Diagnostic> {
    let (test, judgement) = report.slowest()?;
    slow_run_note(judgement, &format!("in \"{}\"", test.name))
}
