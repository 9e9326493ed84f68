//! The text for people, with annotations for GitHub Actions at the failing lines.

use std::path::{Path, PathBuf};

use wa_common::Diagnostic;
use wa_common::files::slashed;
use wa_operations::Result;
use wa_operations::test::{TestReport, TestRequest, TestedPrinciple};

use super::{pretty, summary};
use crate::reporters::Reporter;
use crate::ui::{Ui, safe};

pub struct GitHub;

impl Reporter<TestRequest> for GitHub {
    fn part(&mut self, ui: &Ui, tested: &TestedPrinciple) {
        if tested.is_skipped() {
            return;
        }
        ui.say(defused(&pretty::result(&ui.out, tested)));
        for diagnostic in &tested.run.diagnostics {
            if !diagnostic.is_note() {
                ui.say(annotation(ui, tested, &tested.id, diagnostic, None));
            }
        }
        for test in &tested.run.tests {
            if let Some(failure) = &test.failure {
                let title = format!("{}: {}", tested.id, test.name);
                let outcome = failure.outcome.as_deref();
                ui.say(annotation(ui, tested, &title, &failure.diagnostic, outcome));
            }
        }
    }

    fn finish(&mut self, ui: &Ui, report: &TestReport) -> Result<()> {
        summary::say_ending(ui, report, defused);
        Ok(())
    }
}

fn annotation(
    ui: &Ui,
    tested: &TestedPrinciple,
    title: &str,
    diagnostic: &Diagnostic,
    outcome: Option<&str>,
) -> String {
    let level = if tested.fails_on(diagnostic) {
        "error"
    } else {
        "warning"
    };
    let place = match diagnostic.main_place() {
        Some(place) => {
            let file = property(&path_for_github(ui, &place.source.path(&tested.folder)));
            format!("file={file},line={},col={}", place.line(), place.column())
        }
        None => {
            let advice = tested.folder.join(wa_bundler::ADVICE_FILE);
            format!("file={}", property(&path_for_github(ui, &advice)))
        }
    };
    let mut message = diagnostic.message.clone();
    for more in [outcome, diagnostic.help.as_deref()].into_iter().flatten() {
        message += &format!("\n{more}");
    }
    format!(
        "::{level} {place},title={}::{}",
        property(title),
        data(&message)
    )
}

/// GitHub places an annotation by the path from the repository's root, wherever the step runs.
fn path_for_github(ui: &Ui, file: &Path) -> String {
    let workspace = std::env::var_os("GITHUB_WORKSPACE").map(PathBuf::from);
    let workspace =
        workspace.filter(|workspace| workspace.is_absolute() && file.starts_with(workspace));
    let is_repository = |folder: &&Path| folder.join(".git").exists();
    // The workspace is the root even for a file in a submodule, unless the checkout lies below it.
    let root = workspace
        .as_deref()
        .filter(is_repository)
        .or_else(|| file.ancestors().find(is_repository))
        .or(workspace.as_deref());
    match root.and_then(|root| file.strip_prefix(root).ok()) {
        Some(inside) => slashed(inside),
        None => ui.shown(file),
    }
}

fn data(text: &str) -> String {
    safe(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

/// The runner takes a line that starts with `::` as a command, and `##[` anywhere. A report's own
/// lines must not be one.
fn defused(text: &str) -> String {
    let mut lines = Vec::new();
    for line in text.split('\n') {
        if line.trim_start().starts_with("::") {
            lines.push(line.replacen("::", ": :", 1));
        } else {
            lines.push(line.to_owned());
        }
    }
    lines.join("\n").replace("##[", "## [")
}
