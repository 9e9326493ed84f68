//! Whether the plugin and the registry can run what `wa` has just run.

use std::time::Duration;

use wa_bundler::Bundle;
use wa_common::text::counted;
use wa_common::{Diagnostic, Place, Severity};
use wa_runtime::isolate::Logs;
use wa_runtime::protocol::VitestFeature;

use crate::codes;
use crate::mistakes::unportable;
use crate::recorder::Recorder;
use crate::slow_run::PLUGIN_SLOWDOWN;

pub(super) const REGISTRY_TESTS: usize = 100;
const REGISTRY_CALLS: usize = 300;
const REGISTRY_TIME: Duration = Duration::from_secs(5);

pub(super) fn check(recorder: &Recorder, test_logs: &Logs) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for (name, used) in &recorder.unportable {
        let why = format!("the registry's test runner lacks {name}");
        let warning = unportable(codes::UNPORTABLE_TEST, &why)
            .at_all(used.places.clone())
            .help(what_to_write_instead(used.feature));
        diagnostics.push(warning);
    }
    if recorder.tests.len() > REGISTRY_TESTS {
        diagnostics.push(too_many(recorder.tests.len(), "test", REGISTRY_TESTS));
    }
    if recorder.calls > REGISTRY_CALLS {
        diagnostics.push(too_many(recorder.calls, "detect() call", REGISTRY_CALLS));
    }

    let detector_bundle = &recorder.built.bundle;
    if recorder.detector_logs.calls > 0 {
        diagnostics.push(uses_console(
            "the detector",
            &recorder.detector_logs,
            detector_bundle,
        ));
    } else if let Some(place) = detector_bundle.console() {
        let message =
            format!("{place} names console, which the plugin lacks; no test reaches a call of it");
        diagnostics.push(Diagnostic::new(codes::NAMES_CONSOLE, message));
    }
    if test_logs.calls > 0 {
        diagnostics.push(uses_console("the tests", test_logs, &recorder.tests_bundle));
    }
    diagnostics
}

/// The registry's test runner never gets a principle that imports `wa:conversation`, so one note
/// replaces the warnings about what that runner lacks. The one about `console` shows the logs.
pub(super) fn mark_as_wa_only(diagnostics: &mut Vec<Diagnostic>, import: &Place) {
    diagnostics.retain(|diagnostic| {
        diagnostic.severity != Severity::Unportable || diagnostic.code == codes::USES_CONSOLE
    });
    let message = if wa_bundler::is_test(&import.source.name) {
        "runs only in wa, since its tests import wa:conversation/test. With detect() alone, the \
         public registry would take it"
    } else {
        "runs only in wa, since the plugin and the public registry lack wa:conversation"
    };
    diagnostics.push(Diagnostic::new(codes::WA_ONLY, message).at(import.clone()));
}

/// Both times include the detector's runs. When even a slower engine would be done in time with the
/// work that `cpu_time` shows, the tests only waited for a busy machine.
pub(super) fn too_slow(elapsed: Duration, cpu_time: Duration) -> Option<Diagnostic> {
    if elapsed <= REGISTRY_TIME || cpu_time * PLUGIN_SLOWDOWN <= REGISTRY_TIME {
        return None;
    }
    let why = format!(
        "the tests took {:.1} s with the detector's runs, and the registry waits {} s",
        elapsed.as_secs_f64(),
        REGISTRY_TIME.as_secs()
    );
    Some(unportable(codes::TESTS_TOO_SLOW, &why).help("use fewer or smaller events"))
}

fn what_to_write_instead(feature: VitestFeature) -> &'static str {
    match feature {
        VitestFeature::ToMatch => "use toContain, or expect(pattern.test(text)).toBe(true)",
        VitestFeature::ListRows => "make each row an object: the registry passes a row whole",
        VitestFeature::Comparison => "compare in the test: expect(a > b).toBe(true)",
        VitestFeature::PartialMatch => "use toMatchObject, or spell the value out",
        VitestFeature::Hook => "call a plain function in each test",
        VitestFeature::Other => "it runs here, but must go before `wa publish`",
    }
}

fn too_many(count: usize, noun: &str, most: usize) -> Diagnostic {
    let why = format!(
        "{}, and the registry runs at most {most}",
        counted(count, noun)
    );
    unportable(codes::TOO_MANY_TESTS, &why).help("drop the cases that show the same thing")
}

fn uses_console(who: &str, logs: &Logs, bundle: &Bundle) -> Diagnostic {
    let mut why =
        format!("{who} called console, which the plugin and the registry lack. It logged:");
    for line in &logs.lines {
        why += &format!("\n  {line}");
    }
    let hidden = logs.calls - logs.lines.len();
    if hidden > 0 {
        why += &format!("\n  … and {hidden} more");
    }
    unportable(codes::USES_CONSOLE, &why)
        .at_all(bundle.places(&logs.stack))
        .help("remove the call when you are done debugging")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waiting_for_a_busy_machine_is_not_too_slow() {
        let is_too_slow = |(elapsed, cpu_time)| {
            too_slow(Duration::from_secs(elapsed), Duration::from_secs(cpu_time)).is_some()
        };
        let times = [(4, 4), (6, 6), (6, 2), (60, 1)];
        assert_eq!(times.map(is_too_slow), [false, true, true, false]);
    }
}
