//! Tells whether a principle's own files have changed since a run, in a way that could change its
//! result. A save that changes nothing starts no run in watch mode, and nor does a backup file.

use std::path::Path;

use serde::{Deserialize, Serialize};
use wa_bundler::inputs::stamp_of;
use wa_bundler::{Build, Folder, is_code};
use wa_common::Diagnostic;
use wa_common::text::tidy_path;
use wa_runtime::Files;
use wa_test_harness::TestRun;

use crate::triage;

const EDITORS_ENDINGS: [&str; 9] = [
    "~",
    ".swp",
    ".swo",
    ".swx",
    ".tmp",
    ".bak",
    ".crswap",
    "___jb_tmp___",
    "___jb_old___",
];

/// Whether the file is one that an editor leaves beside another, and that neither a build nor a
/// fixture can reach. Any folder below the principle's own may serve a test as its project.
fn is_editors(path: &str) -> bool {
    if path.contains('/') || is_code(path) || path.ends_with(".json") {
        return false;
    }
    // Vim tries whether it can write by making a file named 4913.
    path == "4913"
        || (path.starts_with('#') && path.ends_with('#'))
        || path.contains(".tmp.")
        || EDITORS_ENDINGS.iter().any(|ending| path.ends_with(ending))
}

/// Numbers for what a principle's folder held when it was read.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Stamp {
    with_editors_files: u64,
    without_editors_files: u64,
    answers: u64,
    /// The run could see the editor's files too.
    are_editors_files_read: bool,
}

impl Stamp {
    fn of_files(files: &Files, warnings: &[Diagnostic]) -> Self {
        let warnings: Vec<String> = warnings.iter().map(Diagnostic::to_string).collect();
        let kept: Vec<_> = files.iter().filter(|(path, _)| !is_editors(path)).collect();
        Self {
            with_editors_files: stamp_of(&(files, &warnings)),
            without_editors_files: stamp_of(&(kept, &warnings)),
            answers: 0,
            are_editors_files_read: false,
        }
    }

    /// The stamp of the files as `build` read them, or of why it could not.
    pub(crate) fn of_build(build: &Build) -> Self {
        match &build.files {
            Some(files) => Self::of_files(files, &build.folder_warnings),
            None => Self::of_files(
                &Files::new(),
                build.diagnostics.get(..1).unwrap_or_default(),
            ),
        }
    }

    /// The stamp of the files as they are now.
    pub(crate) fn of_folder(folder: &Path) -> Self {
        let stamp = match Folder::read(folder) {
            Ok(read) => Self::of_files(&read.files, &read.warnings),
            Err(why) => Self::of_files(&Files::new(), &[why]),
        };
        stamp.with_answers(folder)
    }

    /// Adds the answers in `.triage/` as they are now, which no build reads.
    pub(crate) fn with_answers(mut self, folder: &Path) -> Self {
        self.answers = triage::stamp(folder);
        self
    }

    /// Notes whether some test of `run` took the principle's whole folder as its project.
    pub(crate) fn after(mut self, run: &TestRun) -> Self {
        let mut projects = run.calls().filter_map(|call| call.fixture.as_deref());
        self.are_editors_files_read =
            projects.any(|project| tidy_path(project).as_deref() == Some(""));
        self
    }

    pub fn is_current(&self, folder: &Path) -> bool {
        let now = Self::of_folder(folder);
        if now.answers != self.answers {
            false
        } else if self.are_editors_files_read {
            now.with_editors_files == self.with_editors_files
        } else {
            now.without_editors_files == self.without_editors_files
        }
    }
}
