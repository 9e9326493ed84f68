//! The text of `wa mutate`, and what `wa stress` shares with it.

use wa_common::text::shorten;
use wa_operations::measure::MeasuredPrinciple;
use wa_operations::mutate::{MutateRequest, MutationScore};
use wa_operations::test::TestedPrinciple;
use wa_test_harness::mutate::EXCUSE;

use super::{ForPeople, Reporter, test};
use crate::ui::{Painter, Ui, indented, safe_line};

impl Reporter<MutateRequest> for ForPeople {
    fn part(&mut self, ui: &Ui, measured: &MeasuredPrinciple<MutationScore>) {
        say_measured(ui, &measured.tested, || {
            describe_mutation(&ui.out, measured)
        });
    }
}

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

fn describe_mutation(painter: &Painter, measured: &MeasuredPrinciple<MutationScore>) -> String {
    let MutationScore {
        killed,
        survived,
        excused,
        score,
        missed_score,
    } = &measured.measurement;
    let score = score.unwrap_or_default().floor();
    let mut detail = format!(
        "{killed} killed, {} survived, score {score}%",
        survived.len()
    );
    if let Some(excused @ 1..) = excused {
        detail += &format!(", {excused} excused");
    }
    if let Some(least) = missed_score {
        detail += &format!(", below the least score of {least}%");
    }
    let mut parts = vec![painter.status(missed_score.is_none(), &measured.id, &detail)];
    for survivor in survived {
        let change = if survivor.replacement.is_empty() {
            "removed".to_owned()
        } else {
            format!("changed to `{}`", shorten(&survivor.replacement, 80))
        };
        let excerpt = painter.places(
            [(&survivor.place, change.as_str())],
            &measured.tested.folder,
        );
        let headline = format!(
            "{} {}",
            painter.wary("survived:"),
            safe_line(&survivor.hint)
        );
        parts.push(indented(&format!("{headline}\n{excerpt}"), 2));
    }
    if !survived.is_empty() {
        let advice = "Add a test for each, simplify the code, or excuse its line with";
        parts.push(painter.faint(&format!("  {advice} // {EXCUSE}\n")));
    }
    parts.join("\n\n")
}
