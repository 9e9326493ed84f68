//! The real binary, on real files.

mod acceptance;
mod authoring;
#[cfg(unix)]
mod choosing;
mod detector_api;
mod diagnostics;
mod event_lines;
#[cfg(target_os = "linux")]
mod git_edges;
#[cfg(target_os = "linux")]
mod git_random;
mod hook;
#[cfg(unix)]
mod hook_bad_input;
#[cfg(unix)]
mod hook_install;
mod limits;
mod local_tests;
mod probe;
#[cfg(target_os = "linux")]
mod processes;
mod publish_folder;
mod publish_http;
mod reports;
mod searching;
mod slow_runs;
mod stand_in;
mod support;
#[cfg(target_os = "linux")]
mod terminal;
mod transcripts;
mod try_events;
mod try_git;
mod watch;
