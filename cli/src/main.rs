//! `wa`, the toolkit for people who write principles. This is the only crate that prints or exits.

mod commands;
mod discover;
mod editor;
mod error;
mod git;
mod ui;

/// Isolates and syntax trees are many small, short-lived blocks.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    (commands::run() as u8).into()
}
