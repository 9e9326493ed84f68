//! The real binary, on real files.

mod acceptance;
mod authoring;
#[cfg(unix)]
mod choosing;
mod diagnostics;
mod limits;
mod probe;
mod publish_folder;
mod publish_http;
mod reports;
mod stand_in;
mod support;
mod try_events;
mod try_git;
mod watch;
