//! Every way in which a source of events can fail, each with its fix.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use wa_runtime::disk::NoEvent;

use crate::git::snapshot::MAX_UNCOMMITTED_FILES;

pub type Result<T> = std::result::Result<T, ActivityError>;

#[derive(Debug, thiserror::Error)]
pub enum ActivityError {
    #[error("{name} cannot be read: {cause}")]
    Unreadable { name: String, cause: io::Error },
    #[error("{name} is UTF-16")]
    Utf16 { name: String },
    #[error("{name} is larger than {} MiB", max >> 20)]
    TooLarge { name: String, max: usize },
    #[error("{name} has no event")]
    NoEvents { name: String },
    #[error("{name} does not exist")]
    NoTranscript { name: String },
    #[error("{0} does not exist")]
    NoPlace(String),
    #[error("there is no event at {0}")]
    NothingAtPlace(String),
    #[error("{0} is past the end of the text")]
    PastTheEnd(String),
    #[error("{place} gives no event: {why}")]
    NoEventAtPlace { place: String, why: NoEvent },
    /// One text for each line, with its number.
    #[error("{}", .0.join("\n"))]
    BadLines(Vec<String>),
    #[error("{} is not in a git repository", .0.display())]
    NoRepository(PathBuf),
    #[error("git knows no commit {0}")]
    NoCommit(String),
    #[error("this clone is shallow, and lacks the commit at which the branch left {0}")]
    Shallow(String),
    #[error("this branch has no commit in common with {0}")]
    NoMergeBase(String),
    #[error("the default branch is unknown")]
    NoDefaultBranch,
    #[error("{0} is not checked out")]
    NotCheckedOut(String),
    #[error("git could not be run: {0}")]
    GitMissing(io::Error),
    #[error("git failed: {0}")]
    GitFailed(String),
    #[error("reading {} took longer than {} s", folder.display(), limit.as_secs_f32())]
    TimedOut { folder: PathBuf, limit: Duration },
    #[error("more than {MAX_UNCOMMITTED_FILES} files are uncommitted and not ignored")]
    TooManyFiles,
    #[error("this clone lacks the content of {} at {revision}", path.display())]
    NotInClone { path: PathBuf, revision: String },
    #[error("{} cannot be written: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
}

impl ActivityError {
    pub fn help(&self) -> &'static str {
        match self {
            Self::Unreadable { .. } => "name a file, or - for standard input",
            Self::Utf16 { .. } => "save it as UTF-8",
            Self::TooLarge { .. } => "pass less of it",
            Self::NoEvents { .. } | Self::BadLines(_) => {
                "each line is one event, such as \
                 {\"event\": \"write\", \"path\": \"a.ts\", \"content\": \"…\"} or \
                 {\"event\": \"prompt\", \"text\": \"…\"}"
            }
            Self::NoTranscript { .. } => crate::transcript::where_to_find(),
            Self::NoPlace(name) if name.contains(crate::transcript::short_names::ELLIPSIS) => {
                "a short name must fit exactly one transcript: probe again for today's names"
            }
            Self::NoPlace(_) | Self::NothingAtPlace(_) | Self::NoEventAtPlace { .. } => {
                "check the path, or take a place that `wa probe` printed in this folder, such as \
                 src/a.ts:3"
            }
            Self::PastTheEnd(_) => "the file may have changed, so probe it again",
            Self::NoRepository(_) => "run this in one, or `git init` first",
            Self::NoCommit(_) => {
                "name a branch, a tag or a commit, as `git log` shows them; a shallow clone may \
                 need `git fetch --unshallow` first"
            }
            Self::Shallow(_) => {
                "run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`; GitHub's \
                 checkout action needs fetch-depth: 0"
            }
            Self::NoMergeBase(_) | Self::NoDefaultBranch => {
                "name the branch that this one is to be merged into, as in `wa review --base main`"
            }
            Self::NotCheckedOut(_) => "the changes end at the work tree, so check that branch out",
            Self::GitMissing(_) => "install git, and put it on the PATH",
            Self::GitFailed(_) => "see whether `git status` works there",
            Self::TimedOut { .. } => {
                "see whether `git status` works there: a named pipe in place of a file such as \
                 .gitignore blocks it. If it is only slow, set WELLACTUALLY_GIT_TIMEOUT to more \
                 seconds"
            }
            Self::TooManyFiles => "have git ignore the generated ones",
            Self::NotInClone { .. } => "wa never fetches, so clone without `--filter`",
            Self::Unwritable { .. } => "check the path, its permissions and the free space",
        }
    }

    /// Whether the user named something wrong, as opposed to the system failing.
    pub fn is_usage_error(&self) -> bool {
        !matches!(
            self,
            Self::GitMissing(_)
                | Self::GitFailed(_)
                | Self::TimedOut { .. }
                | Self::TooManyFiles
                | Self::NotInClone { .. }
                | Self::Unwritable { .. }
        )
    }
}
