//! The forms in which a report is shown: text for people, JSON, and files for other tools.

mod authoring;
mod github;
pub mod hook;
mod measure;
pub mod mutate;
pub mod probe;
pub mod publish;
mod registry;
pub mod report;
pub mod review;
pub mod sarif;
mod stress;
pub mod test;
pub mod triage;
pub mod try_event;

use std::path::Path;

use minijinja::Environment;
use minijinja::value::Serde;
use serde::Serialize;
use wa_activity::Occurrence;
use wa_common::files::absolute;
use wa_operations::{Operation, OperationError, Result, codes, write_file};
use wa_runtime::Finding;

use crate::ui::{Ui, safe_line};

/// One way to show the results of the operation `O`.
pub trait Reporter<O: Operation> {
    /// Shows a piece of the result while the operation still runs.
    fn part(&mut self, _ui: &Ui, _part: &O::Part) {}

    fn finish(&mut self, _ui: &Ui, _report: &O::Report) -> Result<()> {
        Ok(())
    }
}

/// The usual text of an operation. Each module here implements it for its own operations.
pub struct ForPeople;

/// The report itself, on one line.
pub struct Json;

impl<O: Operation<Report: Serialize>> Reporter<O> for Json {
    fn finish(&mut self, ui: &Ui, report: &O::Report) -> Result<()> {
        ui.say_json(report);
        Ok(())
    }
}

pub fn json_or<O: Operation<Report: Serialize>>(
    wants_json: bool,
    otherwise: impl Reporter<O> + 'static,
) -> Box<dyn Reporter<O>> {
    if wants_json {
        Box::new(Json)
    } else {
        Box::new(otherwise)
    }
}

/// One finding as `place: id: quote`, the form that editors and scripts read.
fn finding_line(ui: &Ui, id: &str, occurrence: &Occurrence, finding: &Finding) -> String {
    let place = occurrence.place_of(finding, &ui.cwd);
    safe_line(&format!(
        "{place}: {id}: {}",
        occurrence.event.quote(finding)
    ))
}

/// Writes a page's `template` to `file`, filled in. Every value is escaped, so users' text stays
/// text.
fn write_page(ui: &Ui, file: &Path, template: &str, values: impl Serialize) -> Result<()> {
    let rendered = Environment::new().render_named_str("page.html", template, Serde(values));
    let html = rendered.map_err(|cause| {
        let message = format!("the page cannot be made: {cause}");
        OperationError::failed(codes::CANNOT_WRITE, message, "use --json")
    })?;
    let path = absolute(&ui.cwd, file);
    write_file(&path, html)?;
    ui.tell(format!("Wrote {}", safe_line(&ui.shown(&path))));
    Ok(())
}
