//! What the texts of `wa mutate` and `wa stress` share.

use wa_operations::test::TestedPrinciple;

use super::test;
use crate::ui::{Ui, indented};

/// Says what `describe` gives, or why the principle was not measured.
pub(super) fn say_measured(ui: &Ui, tested: &TestedPrinciple, describe: impl FnOnce() -> String) {
    if !tested.ok {
        ui.say(test::result(&ui.out, tested));
        ui.say("  Its tests must pass before they can be measured.");
    } else if tested.is_advice_only {
        ui.say(ui.out.status(true, &tested.id, "advice only"));
    } else {
        ui.say(describe());
    }
    for diagnostic in &tested.run.diagnostics {
        if diagnostic.code == wa_test_harness::codes::SLOW_RUN {
            let note = ui.err.diagnostic(diagnostic, &tested.folder);
            ui.tell(indented(&note, 2));
        }
    }
}
