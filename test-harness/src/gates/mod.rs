//! Runs a principle's tests, and then the gates: are the tests enough, and can the registry run
//! them too?

mod enough;
mod portability;

use wa_bundler::{Built, Principle};
use wa_common::{Diagnostic, Place};
use wa_runtime::{Limits, Value, isolate};

use crate::recorder::Recorder;
use crate::{TestOptions, TestRun, codes};

/// The plugin's engine was measured at up to this many times slower.
const PLUGIN_SLOWDOWN: u32 = 3;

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
        if options.filter.is_none() {
            report.diagnostics.push(enough::no_test());
        }
        return report;
    };
    // The argument of `main` in `sdk/ts/vitest/main.ts`.
    let filter = match &options.filter {
        Some(filter) => filter.pattern().into(),
        None => Value::Undefined,
    };
    let recorder = Recorder::new(built, bundle, &principle.files, options);
    let run = isolate::run(&program, vec![filter], Limits::TESTS, recorder);
    let mut recorder = run.host;
    if let Err(stop) = &run.result {
        recorder.stopped(stop);
    }

    let unportable = portability::check(&recorder, &run.logs);
    let mut report = TestRun {
        tests: recorder.tests,
        diagnostics: recorder.diagnostics,
    };
    // What failed or filtered tests would have shown is unknown, so these gates would be noise.
    if options.filter.is_none() && report.passes(false) {
        report.diagnostics.extend(enough::check(&report, built));
    }
    if options.forbid_only && !recorder.only.is_empty() {
        report.diagnostics.push(only_in_ci(recorder.only));
    }
    report.diagnostics.extend(unportable);
    report
        .diagnostics
        .extend(enough::tests_without_expect(&report));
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
    let limit = Limits::EVENT.time;
    let (test, judgement) = report.slowest()?;
    if judgement.stop.is_some() || judgement.time * PLUGIN_SLOWDOWN <= limit {
        return None;
    }
    let message = format!(
        "the detector took {:.0} ms of its {} ms in \"{}\", and the plugin's engine is up to \
         {PLUGIN_SLOWDOWN} times slower",
        judgement.ms(),
        limit.as_millis(),
        test.name
    );
    Some(Diagnostic::new(codes::SLOW_RUN, message))
}
