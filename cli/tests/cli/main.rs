//! The real binary, on real files.

#![allow(clippy::disallowed_methods, reason = "tests write plain files")]

mod acceptance;
mod add;
mod authoring;
mod build_cache;
mod choosing;
mod conversation;
mod detector_api;
mod diagnostics;
mod enforce;
mod event_lines;
#[cfg(target_os = "linux")]
mod git_edges;
#[cfg(target_os = "linux")]
mod git_random;
#[cfg(unix)]
mod guide;
mod hook;
mod hook_agents;
#[cfg(unix)]
mod hook_bad_input;
#[cfg(unix)]
mod hook_changes;
mod hook_install;
mod hook_private;
#[cfg(unix)]
mod hook_search;
mod hook_status;
mod limits;
mod local_tests;
mod mutate;
mod new_pattern;
mod new_shared;
mod one_path;
mod outcomes;
mod places;
mod probe;
mod probe_expect;
#[cfg(target_os = "linux")]
mod processes;
mod publish_checks;
mod publish_folder;
mod publish_http;
mod publish_pull;
mod publish_tls;
mod report;
mod report_files;
mod reports;
#[cfg(target_os = "linux")]
mod review;
mod rollout;
mod searching;
mod slow_runs;
mod stand_in;
mod stress;
mod support;
mod systems;
#[cfg(target_os = "linux")]
mod terminal;
mod test_changed;
mod transcript_formats;
mod transcript_rare_records;
mod transcripts;
mod triage;
mod triage_memory;
mod triage_privacy;
#[cfg(target_os = "linux")]
mod triage_screen;
mod try_as_test;
mod try_events;
mod try_git;
mod try_why;
mod watch;
