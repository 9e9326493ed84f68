//! The JSON of `wa try`.

use std::io::{self, BufWriter, Read, Seek, Write};

use tempfile::SpooledTempFile;
use wa_operations::try_event::{TryPart, TryReport, TryRequest};
use wa_operations::{OperationError, Result};

use super::skipped_line;
use crate::reporters::Reporter;
use crate::ui::{Ui, safe_json};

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
const MAX_IN_MEMORY: usize = 1 << 20;

impl Default for StreamedJson {
    fn default() -> Self {
        Self {
            has_begun: false,
            skipped: BufWriter::new(SpooledTempFile::new(MAX_IN_MEMORY)),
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
        match part {
            TryPart::Event(tried) => {
                let before = if self.has_begun { "," } else { EVENTS_START };
                self.has_begun = true;
                ui.write(format!("{before}{}", safe_json(tried)).as_bytes());
            }
            TryPart::Skipped(skipped) => {
                ui.tell(skipped_line(&ui.err, skipped));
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
