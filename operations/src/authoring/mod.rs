//! The operations that write files for an author, or check their types.

pub mod add;
mod application;
pub mod check;
mod editor_types;
pub mod guide;
pub mod init;
pub mod new;

use serde::Serialize;
use wa_common::Source;
use wa_common::text::without_bom;

/// Whether the author wrote `source`. A helper is tested where it comes from, so it is not
/// measured.
pub(crate) fn is_authors(source: &Source) -> bool {
    !wa_templates::is_helper(without_bom(&source.text))
}

/// The text of a JSON file.
pub(crate) fn pretty_json(value: &impl Serialize) -> String {
    // Only a map whose keys are not texts could fail, and none is passed.
    serde_json::to_string_pretty(value).unwrap_or_default() + "\n"
}
