//! The events of a probe: a folder's files, or the edits of its last commits. Texts are read one at a time.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::WalkBuilder;
use wa_runtime::disk::{self, NoEvent, Session};
use wa_runtime::{Event, change};

use crate::error::Result;
use crate::git::{Blobs, Change, Repository};

pub enum Item {
    File(PathBuf),
    /// With the commit's id.
    Edit(Box<Change>, Arc<str>),
}

impl Item {
    pub fn path(&self) -> &Path {
        match self {
            Self::File(path) => path,
            Self::Edit(change, _) => &change.path,
        }
    }

    pub fn commit(&self) -> Option<&str> {
        if let Self::Edit(_, commit) = self {
            commit.get(..8)
        } else {
            None
        }
    }
}

pub struct Files {
    pub items: Vec<Item>,
    session: Session,
    history: Option<(Repository, Blobs)>,
}

impl Files {
    pub fn of(folder: &Path, commits: Option<NonZeroUsize>) -> Result<Self> {
        let session = Session::new(folder);
        let Some(count) = commits else {
            return Ok(Self {
                items: listed(folder).into_iter().map(Item::File).collect(),
                session,
                history: None,
            });
        };
        let (repository, mut items) = (Repository::around(folder)?, Vec::new());
        for commit in repository
            .last_commits(folder, count.get())?
            .into_iter()
            .map(Arc::<str>::from)
        {
            items.extend(
                repository
                    .changes_of(&commit, folder)?
                    .into_iter()
                    .map(|it| Item::Edit(Box::new(it), commit.clone())),
            );
        }
        let blobs = Blobs::open(&repository)?;
        Ok(Self {
            items,
            session,
            history: Some((repository, blobs)),
        })
    }

    /// None when a commit left the text as it was.
    pub fn event(&self, item: &Item) -> std::result::Result<Option<Event>, NoEvent> {
        if let (Item::Edit(change, _), Some((repository, blobs))) = (item, &self.history) {
            return Ok(change
                .event(repository, blobs, &self.session)?
                .map(|it| it.event));
        }
        let text = disk::read_text(item.path())?;
        Ok(Some(self.session.on_file(item.path(), &text, |file| {
            change::write(file, None, &text)
        })))
    }
}

/// Git knows best, since it never ignores a tracked file. Outside a repository, or in a folder that it ignores whole,
/// the `.gitignore` files below still count.
fn listed(folder: &Path) -> Vec<PathBuf> {
    let mut paths = Repository::around(folder)
        .and_then(|it| it.files(folder))
        .unwrap_or_default();
    if paths.is_empty() {
        let mut walk = WalkBuilder::new(folder);
        walk.hidden(false)
            .ignore(false)
            .parents(false)
            .require_git(false)
            .filter_entry(|it| it.file_name() != ".git");
        paths.extend(
            walk.build()
                .flatten()
                .filter(|it| it.depth() > 0 && !it.file_type().is_some_and(|it| it.is_dir()))
                .map(|it| it.into_path()),
        );
    }
    paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    paths.dedup();
    paths
}
