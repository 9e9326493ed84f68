//! `wa test --watch`: waits for changes and keys, and runs one round of tests at a time.
//!
//! Everything that happens arrives as a [`Signal`] on one queue: changes from the system's watches
//! (`folders`), keys (`keys`), and the end of a round (`round`). [`wa_operations::watch`] decides
//! what a round runs, and `screen` shows the results.

mod folders;
mod keys;
mod round;
mod screen;
mod session;
mod strategy;

use std::path::PathBuf;
use std::sync::mpsc;

use wa_common::files::real_or_given;
use wa_operations::test::TestRequest;
use wa_operations::watch::RoundResult;
use wa_operations::{Result, discover};

use crate::exit::Exit;
use crate::ui::Ui;
pub use round::Round;
use session::WatchSession;

#[derive(Clone, Copy)]
pub struct WatchOptions {
    /// Print one line of JSON for each round.
    pub json: bool,
    /// Look for changes every moment, in place of asking the system to tell.
    pub poll: bool,
}

enum Signal {
    /// The files at these paths were written to.
    Written(Vec<PathBuf>),
    /// These paths were made, removed or renamed.
    Moved(Vec<PathBuf>),
    /// The system lost some events, so anything may have changed.
    EventsLost,
    Key(crossterm::event::KeyEvent),
    RoundDone(Vec<RoundResult>),
}

pub fn run(ui: &Ui, request: TestRequest, options: WatchOptions) -> Result<Exit> {
    request.validate()?;
    let mut roots = Vec::new();
    for root in discover::roots(&ui.cwd, &request.paths)? {
        // The system names a folder's events by the path that it was first watched under.
        roots.push(real_or_given(&root));
    }
    let (signals, queue) = mpsc::channel();
    Ok(WatchSession::new(ui, request, options, roots, signals).serve(&queue))
}
