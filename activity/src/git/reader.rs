//! Reads both texts of a change, and makes its event.

use std::path::Path;

use wa_runtime::disk::{self, NoEvent};

use super::blobs::Blobs;
use super::changes::{Change, Side};
use super::repository::Repository;
use super::snapshot::read_copy;
use super::unreadable::UnreadableChange;
use crate::{EventMaker, Occurrence};

pub(super) struct ChangeReader {
    blobs: Blobs,
    maker: EventMaker,
}

impl ChangeReader {
    pub(super) fn new(repository: &Repository, cwd: &Path) -> Self {
        Self {
            blobs: Blobs::of(repository),
            maker: EventMaker::new(cwd),
        }
    }

    /// None when the text is the same after all.
    pub(super) fn read(&self, change: &Change) -> Result<Option<Occurrence>, NoEvent> {
        let Change { path, commit, .. } = change;
        if change.after == Side::Absent {
            let event = self.maker.delete(path, &self.text(path, &change.before)?);
            return Ok(Some(Occurrence {
                commit: commit.clone(),
                ..Occurrence::new(event)
            }));
        }
        let after = self.text(path, &change.after)?;
        let before = match self.text(path, &change.before) {
            Ok(stored) => Some(change.conversion.undo(stored, &after)),
            // No file was there, so every line is new.
            Err(NoEvent::SubmoduleOrLink) => None,
            Err(NoEvent::Binary | NoEvent::TooLarge) => {
                return Err(UnreadableChange::NoEarlierText.into());
            }
            Err(why) => return Err(why),
        };
        if before.as_ref() == Some(&after) {
            return Ok(None);
        }
        let is_new = change.before == Side::Absent;
        // As in `git diff`, a new file has no empty line after its final newline.
        let earlier = before.as_deref().unwrap_or_default();
        let event = self.maker.write(path, &after, Some(earlier), is_new);
        Ok(Some(Occurrence {
            before,
            commit: commit.clone(),
            ..Occurrence::new(event)
        }))
    }

    pub(super) fn text(&self, path: &Path, side: &Side) -> Result<String, NoEvent> {
        match side {
            Side::Blob(id) => self.blobs.text(id),
            Side::WorkTree => disk::read_text(path),
            Side::Copy(copy) => {
                read_copy(copy).ok_or_else(|| UnreadableChange::NoEarlierText.into())
            }
            Side::Unknown(gap) => Err((*gap).into()),
            Side::Absent | Side::Link(_) | Side::SubmoduleOrLink => Err(NoEvent::SubmoduleOrLink),
        }
    }
}
