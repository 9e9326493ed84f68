//! Runs one operation for the command line, and hands what it finds to reporters.

use std::path::Path;

use wa_operations::{BrokenPrinciple, Observer, Operation, Progress, Report, Result};

use crate::exit::Exit;
use crate::reporters::Reporter;
use crate::ui::{DelayedBar, Ui, indented, safe_line};

pub fn perform<O: Operation>(ui: &Ui, request: &O, reporter: impl Reporter<O>) -> Result<Exit> {
    perform_with(ui, request, vec![Box::new(reporter)])
}

/// The same with several reporters, such as one that prints and one that writes a file.
pub fn perform_with<O: Operation>(
    ui: &Ui,
    request: &O,
    mut reporters: Vec<Box<dyn Reporter<O> + '_>>,
) -> Result<Exit> {
    let mut observer = CliObserver {
        ui,
        reporters: &mut reporters,
        bar: None,
    };
    let result = request.run(&ui.cwd, &mut observer);
    // The progress bar has to go before anything else is printed.
    drop(observer);
    let report = result?;
    for reporter in &mut reporters {
        reporter.finish(ui, &report)?;
    }
    match report.error() {
        Some(error) => Err(error),
        None => Ok(Exit::from_ok(report.is_ok())),
    }
}

/// Shows what all operations tell alike, and passes their parts on to the reporters.
struct CliObserver<'a, 'r, O> {
    ui: &'a Ui,
    reporters: &'a mut [Box<dyn Reporter<O> + 'r>],
    bar: Option<DelayedBar>,
}

impl<O: Operation> Observer<O::Part> for CliObserver<'_, '_, O> {
    fn progress(&mut self, progress: Progress<'_>) {
        let ui = self.ui;
        match progress {
            Progress::Started { total, noun } => self.bar = Some(DelayedBar::new(total, noun)),
            Progress::Advanced => {
                if let Some(bar) = &mut self.bar {
                    bar.advance();
                }
            }
            Progress::Broken(broken) => tell_broken(ui, broken),
            Progress::Notice(notice) => ui.tell(ui.err.diagnostic(notice, Path::new(""))),
        }
    }

    fn part(&mut self, part: &O::Part) {
        let mut report_part = || {
            for reporter in self.reporters.iter_mut() {
                reporter.part(self.ui, part);
            }
        };
        match &self.bar {
            Some(bar) => bar.hidden_during(report_part),
            None => report_part(),
        }
    }

    fn confirm(&mut self, question: &str) -> bool {
        self.ui.tell(format!("{} [y/N]", safe_line(question)));
        let mut answer = String::new();
        let was_read = std::io::stdin().read_line(&mut answer).is_ok();
        was_read && matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
    }
}

fn tell_broken(ui: &Ui, broken: &BrokenPrinciple) {
    let headline = match &broken.revision {
        Some(revision) => format!("does not build at {revision}"),
        None => "does not build".to_owned(),
    };
    ui.tell(ui.err.status(false, &broken.id, &headline));
    for diagnostic in &broken.diagnostics {
        ui.tell(indented(&ui.err.diagnostic(diagnostic, &broken.folder), 2));
    }
}
