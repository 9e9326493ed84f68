//! The text of `wa mutate` and `wa stress`.

use wa_common::text::{counted, shorten, size};
use wa_operations::measure::MeasuredPrinciple;
use wa_operations::mutate::{MutateRequest, MutationScore};
use wa_operations::stress::{Endurance, StressRequest};
use wa_runtime::disk::LARGEST_FILE;
use wa_test_harness::mutate::EXCUSE;

use super::{ForPeople, Reporter, test};
use crate::ui::{Painter, Ui, indented, safe, safe_line};

impl Reporter<MutateRequest> for ForPeople {
    fn part(&mut self, ui: &Ui, measured: &MeasuredPrinciple<MutationScore>) {
        say_measured(ui, measured, describe_mutation);
    }
}

impl Reporter<StressRequest> for ForPeople {
    fn part(&mut self, ui: &Ui, measured: &MeasuredPrinciple<Endurance>) {
        say_measured(ui, measured, describe_endurance);
    }
}

fn say_measured<M>(
    ui: &Ui,
    measured: &MeasuredPrinciple<M>,
    describe: fn(&Painter, &MeasuredPrinciple<M>) -> String,
) {
    if !measured.tested.ok {
        ui.say(test::result(&ui.out, &measured.tested));
        ui.say("  Its tests must pass before they can be measured.");
    } else if measured.tested.is_advice_only {
        ui.say(ui.out.status(true, &measured.id, "advice only"));
    } else {
        ui.say(describe(&ui.out, measured));
    }
    for diagnostic in &measured.diagnostics {
        if diagnostic.code == wa_test_harness::codes::SLOW_RUN {
            let note = ui.err.diagnostic(diagnostic, &measured.tested.folder);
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

fn describe_endurance(painter: &Painter, measured: &MeasuredPrinciple<Endurance>) -> String {
    let Endurance {
        problems,
        largest_bytes,
    } = &measured.measurement;
    let detail = match *largest_bytes {
        _ if !problems.is_empty() => counted(problems.len(), "problem"),
        _ if measured.measurement.fits_largest_file() => {
            format!(
                "{} fits the budget, which is the most that is tried",
                size(LARGEST_FILE)
            )
        }
        Some(bytes) => format!("{} fits the budget", size(bytes)),
        None => "no problem, and its tests have no text to grow".to_owned(),
    };
    let mut text = painter.status(problems.is_empty(), &measured.id, &detail);
    for problem in problems {
        let diagnostic = problem.diagnostic.clone().help("this test shows it:");
        let shown = painter.diagnostic(&diagnostic, &measured.tested.folder);
        text += &format!(
            "\n\n{}\n\n{}\n",
            indented(&shown, 2),
            indented(&safe(&problem.test), 4)
        );
    }
    text
}
