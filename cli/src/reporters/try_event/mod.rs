//! The forms of `wa try`. The agent's message goes to standard output, and what only the author
//! needs to know goes to standard error.

mod json;
mod notes;
mod text;

use wa_operations::try_event::SkippedEvent;

use crate::ui::{Painter, safe_line};
pub use json::StreamedJson;
pub use text::TryText;

fn skipped_line(painter: &Painter, skipped: &SkippedEvent) -> String {
    let text = format!("{} gives no event: {}", skipped.path, skipped.reason);
    format!("{} {}", painter.warn("skipped:"), safe_line(&text))
}
