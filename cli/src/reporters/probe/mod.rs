//! The forms of `wa probe`.

mod html;
mod remarks;
mod text;

pub use html::HtmlPage;
