//! The forms of `wa probe`.

mod html;
mod remarks;
mod text;

pub use html::HtmlPage;
pub use remarks::agreement;
pub use text::ProbeText;
