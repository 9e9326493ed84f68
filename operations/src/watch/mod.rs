//! Decides what `wa test --watch` reruns. The front end watches folders, tells of changes through
//! [`PendingChanges`], and runs the principles that the [`Tracker`] names.

mod pending;
mod route;
mod tracker;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use wa_bundler::inputs::Inputs;

use crate::test::{Stamp, Totals};
pub use pending::PendingChanges;
pub use tracker::{Tracker, Update};

/// The system's watches. Each method that returns a `bool` tells whether a folder was not watched
/// before, so that a change in it may have been missed.
pub trait FolderWatcher {
    fn add(&mut self, folder: &Path) -> bool;

    /// The same, for a path that may be a file, a link or missing.
    fn add_if_folder(&mut self, path: &Path) -> bool;

    /// Watches where `path` is, or where it would appear.
    fn add_around(&mut self, path: &Path) -> bool;

    /// Watches a principle's folder and those inside it.
    fn add_principle(&mut self, principle: &Path);
}

/// All that watch mode keeps of one principle's run. The report is already rendered, so the sources
/// that it quotes do not stay in memory.
#[derive(Serialize, Deserialize)]
pub struct RoundResult {
    pub folder: PathBuf,
    /// The report for people. It is empty when a name filter chose none of the principle's tests.
    pub text: String,
    /// The report as JSON, if the round asked for that.
    pub json: Value,
    pub totals: Totals,
    /// The stamp of the principle's own files, as the round read them.
    pub stamp: Stamp,
    pub inputs: Inputs,
}
