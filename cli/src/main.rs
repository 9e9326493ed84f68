//! The front ends of `wa`: the command line, watch mode and the MCP server. They turn input into a
//! request of `wa_operations` and its report into text, and decide nothing themselves. This is the
//! only crate that prints or exits.

mod child;
mod commands;
mod exit;
mod mcp;
mod perform;
#[cfg(test)]
mod reference;
mod reporters;
mod ui;
mod watch;

use std::path::Path;
use std::process::ExitCode;

use exit::Exit;
use ui::Ui;

/// Isolates and syntax trees are many small, short-lived blocks.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    ui::terminal::exit_on_signals();
    let ui = Ui::new(std::env::current_dir().unwrap_or_default());
    let result = if child::is_child() {
        child::serve(&ui)
    } else {
        commands::run(&ui)
    };
    let result = result.and_then(|exit| ui.check_output().map(|()| exit));
    let exit = result.unwrap_or_else(|error| {
        ui.tell(ui.err.diagnostic(&error.diagnostic, Path::new("")));
        Exit::from(&error)
    });
    ExitCode::from(exit as u8)
}
