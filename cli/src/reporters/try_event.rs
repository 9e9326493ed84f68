//! The forms of `wa try`. The agent's message goes to standard output, and what only the author
//! needs to know goes to standard error.

use std::io::{self, BufWriter, Read, Seek, Write};

use tempfile::SpooledTempFile;
use wa_common::text::counted;
use wa_operations::try_event::{TriedEvent, TriedPrinciple, TryPart, TryReport, TryRequest};
use wa_operations::{OperationError, Result};
use wa_runtime::{Event, Limits, Verdict};

use super::Reporter;
use crate::ui::{Painter, Ui, indented, safe, safe_json, safe_line};

/// With more unselected principles than this, they are only counted.
const MOST_UNSELECTED: usize = 8;

fn tell_skipped(ui: &Ui, part: &TryPart) {
    if let TryPart::Skipped(skipped) = part {
        let text = format!("{} gives no event: {}", skipped.path, skipped.reason);
        ui.tell(format!("{} {}", ui.err.wary("skipped:"), safe_line(&text)));
    }
}

/// The same text as the JSON reporter's, but each event is printed as it comes, since a long
/// conversation's report would not fit into memory.
pub struct StreamedJson {
    has_begun: bool,
    /// The entries of `skipped`, which have to wait for the last event.
    skipped: BufWriter<SpooledTempFile>,
    has_skipped: bool,
    spool_error: Option<io::Error>,
}

const EVENTS_START: &str = r#"{"events":["#;
const SKIPPED_START: &str = r#"],"skipped":["#;
/// More skipped entries than fit into these bytes wait in a temporary file.
const MOST_IN_MEMORY: usize = 1 << 20;

impl Default for StreamedJson {
    fn default() -> Self {
        Self {
            has_begun: false,
            skipped: BufWriter::new(SpooledTempFile::new(MOST_IN_MEMORY)),
            has_skipped: false,
            spool_error: None,
        }
    }
}

impl StreamedJson {
    fn print_skipped(&mut self, ui: &Ui) -> io::Result<()> {
        if let Some(error) = self.spool_error.take() {
            return Err(error);
        }
        self.skipped.rewind()?;
        let mut chunk = vec![0; 64 << 10];
        loop {
            match self.skipped.get_mut().read(&mut chunk)? {
                0 => return Ok(()),
                length => ui.write(&chunk[..length]),
            }
        }
    }
}

impl Reporter<TryRequest> for StreamedJson {
    fn part(&mut self, ui: &Ui, part: &TryPart) {
        tell_skipped(ui, part);
        match part {
            TryPart::Event(tried) => {
                let before = if self.has_begun { "," } else { EVENTS_START };
                self.has_begun = true;
                ui.write(format!("{before}{}", safe_json(tried)).as_bytes());
            }
            TryPart::Skipped(skipped) => {
                let before = if self.has_skipped { "," } else { "" };
                self.has_skipped = true;
                if let Err(error) = write!(self.skipped, "{before}{}", safe_json(skipped)) {
                    self.spool_error = Some(error);
                }
            }
            TryPart::Message(_) => {}
        }
    }

    fn finish(&mut self, ui: &Ui, report: &TryReport) -> Result<()> {
        if !self.has_begun {
            ui.write(EVENTS_START.as_bytes());
        }
        ui.write(SKIPPED_START.as_bytes());
        self.print_skipped(ui)
            .map_err(|cause| OperationError::cannot_write(&std::env::temp_dir(), cause))?;
        // The two lists are the report's first keys, and they are empty in a streamed report.
        ui.say(&safe_json(report)[EVENTS_START.len() + SKIPPED_START.len()..]);
        Ok(())
    }
}

pub struct TryText {
    /// Tests take the place of the agent's message.
    pub as_test: bool,
}

impl Reporter<TryRequest> for TryText {
    fn part(&mut self, ui: &Ui, part: &TryPart) {
        tell_skipped(ui, part);
        match part {
            TryPart::Event(tried) => ui.tell(notes(&ui.err, tried)),
            TryPart::Message(message) if !self.as_test => ui.say_exactly(message),
            TryPart::Message(_) | TryPart::Skipped(_) => {}
        }
    }

    fn finish(&mut self, ui: &Ui, report: &TryReport) -> Result<()> {
        if report.steps == 0 {
            ui.tell("Nothing has changed, so there is no event.");
        }
        for tests in &report.tests {
            if report.tests.len() > 1 {
                ui.say(format!("// For {}", tests.id));
            }
            ui.say_exactly(tests.code.trim_end());
            for why in &tests.differences {
                let text = format!(
                    "{}: this test cannot give the same findings: {why}",
                    tests.id
                );
                ui.tell(format!("{} {}", ui.err.bad("error:"), safe_line(&text)));
            }
        }
        Ok(())
    }
}

fn notes(painter: &Painter, tried: &TriedEvent) -> String {
    let is_unselected = |result: &&TriedPrinciple| result.verdict == Verdict::Unselected;
    let unselected = tried.results.iter().filter(is_unselected).count();
    let mut lines = Vec::new();
    for result in &tried.results {
        if !is_unselected(&result) || unselected <= MOST_UNSELECTED {
            lines.push(describe(painter, &tried.event, result));
        }
    }
    if unselected > MOST_UNSELECTED {
        let count = counted(unselected, "principle");
        lines.push(painter.faint(&format!(
            "{count} unselected; try one of them alone to see why"
        )));
    }
    let title = painter.strong(&safe_line(&tried.event.title()));
    format!("{title}\n{}", indented(&lines.join("\n"), 2))
}

fn describe(painter: &Painter, event: &Event, result: &TriedPrinciple) -> String {
    let mut text = format!(
        "{}  {}",
        painter.strong(&result.id),
        safe_line(&result.outcome)
    );
    if result.verdict != Verdict::Unselected {
        let limit = Limits::EVENT.time.as_millis();
        text += &painter.faint(&format!(" ({:.1} ms of {limit} ms)", result.ms));
    }
    let mut add = |part: String| text += &format!("\n{}", indented(&part, 2));
    let judgement = &result.judgement;
    if result.verdict == Verdict::Fired {
        add(painter.event(event, &result.findings));
    }
    if let (Some(stop), Some(built)) = (&judgement.stop, &result.loaded.principle.built) {
        let stopped = built.bundle.stopped("the detector", stop);
        add(painter.diagnostic(&stopped, &result.loaded.folder));
    }
    for dropped in &result.dropped {
        add(format!(
            "{} {}",
            painter.wary("left out:"),
            safe_line(dropped)
        ));
    }
    for logged in &result.detector_logged {
        add(format!(
            "{} {}",
            painter.faint("the detector logged:"),
            safe(logged)
        ));
    }
    let warning = painter.wary("warning:");
    if judgement.logs.calls > 0 {
        let calls = counted(judgement.logs.calls, "call");
        add(format!(
            "{warning} {calls} of console, which the plugin lacks: there the detector would throw"
        ));
    }
    if let Some(line_ends) = &result.line_ends {
        add(format!("{warning} {}", safe_line(line_ends)));
    }
    for note in &result.notes.diagnostics {
        add(painter.diagnostic(note, &result.loaded.folder));
    }
    text
}
