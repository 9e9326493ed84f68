//! The forms of `wa test`.

mod coverage;
mod github;
mod junit;
mod pretty;
mod summary;

pub use coverage::Lcov;
pub use github::GitHub;
pub use junit::JUnit;
pub use pretty::{explained, result, warnings};
pub use summary::summary;
