//! Where the events of a probe come from.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use wa_activity::{Activity, files, git, transcript};
use wa_common::files::absolute;

use crate::discover::id_of;
use crate::{OperationError, Result};

/// Every folder here is absolute.
#[derive(Clone, Debug)]
pub enum EventSource {
    /// Each file below the folder, as a write of every line.
    Files { folder: PathBuf },
    /// What the last commits changed below the folder.
    Commits {
        folder: PathBuf,
        count: NonZeroUsize,
    },
    /// Recorded work. The folder stands for the one that the agent worked in.
    Transcripts {
        paths: Vec<PathBuf>,
        folder: Option<PathBuf>,
    },
}

/// The steps of a source, and how to count the way through them.
pub struct OpenSource {
    pub activity: Activity,
    pub total: usize,
    pub noun: &'static str,
}

impl EventSource {
    /// The source that the arguments `DIR`, `--commits` and `--transcripts` name together.
    pub fn choose(
        cwd: &Path,
        dir: Option<&Path>,
        commits: Option<NonZeroUsize>,
        transcripts: &[PathBuf],
    ) -> Result<Self> {
        let folder = Self::folder(cwd, dir)?;
        if !transcripts.is_empty() {
            if commits.is_some() {
                return Err(OperationError::usage(
                    "commits and transcripts cannot be probed at once",
                    "give one of them",
                ));
            }
            let paths = transcripts.to_vec();
            return Ok(Self::Transcripts { paths, folder });
        }
        match (folder, commits) {
            (Some(folder), Some(count)) => Ok(Self::Commits { folder, count }),
            (Some(folder), None) => Ok(Self::Files { folder }),
            (None, _) => Err(OperationError::usage(
                "there is nothing to probe",
                "give dir, transcripts or both",
            )),
        }
    }

    /// The argument `DIR` as an absolute path.
    pub(crate) fn folder(cwd: &Path, dir: Option<&Path>) -> Result<Option<PathBuf>> {
        if let Some(dir) = dir
            && !absolute(cwd, dir).is_dir()
        {
            return Err(OperationError::usage(
                format!("{} is not a folder", dir.display()),
                "name the repository to probe; `wa try` takes single files, and a transcript goes \
                 after --transcripts",
            ));
        }
        Ok(dir.map(|dir| absolute(cwd, dir)))
    }

    pub fn open(&self, cwd: &Path) -> Result<OpenSource> {
        let activity = match self {
            Self::Files { folder } => files::below(folder)?,
            Self::Commits { folder, count } => git::last_commits(folder, count.get())?,
            Self::Transcripts { paths, folder } => {
                let conversations = transcript::open(cwd, paths, folder.as_deref())?;
                return Ok(OpenSource {
                    activity: conversations.activity,
                    total: conversations.count,
                    noun: "conversations",
                });
            }
        };
        Ok(OpenSource {
            total: activity.size_hint().0,
            activity,
            noun: "files",
        })
    }

    pub fn is_transcripts(&self) -> bool {
        matches!(self, Self::Transcripts { .. })
    }

    /// A name for the title of a report.
    pub(super) fn name(&self) -> String {
        match self {
            Self::Files { folder } | Self::Commits { folder, .. } => id_of(folder),
            Self::Transcripts {
                folder: Some(folder),
                ..
            } => format!("work in {}", id_of(folder)),
            Self::Transcripts { folder: None, .. } => "recorded work".to_owned(),
        }
    }
}
