//! Why a change that git reports cannot be read.

use std::io;

use serde::{Deserialize, Serialize};
use wa_runtime::disk::NoEvent;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub(super) enum UnreadableChange {
    #[error("this shallow clone lacks the commit before; `git fetch --unshallow` gets it")]
    Shallow,
    #[error("git does not have its content; clone without `--filter` to get it")]
    NotInClone,
    #[error("git stores it through a filter or in another encoding, so its old lines are unknown")]
    Filtered,
    #[error("its earlier text is binary, too large or not known")]
    NoEarlierText,
}

impl From<UnreadableChange> for NoEvent {
    fn from(gap: UnreadableChange) -> Self {
        Self::Unreadable(io::Error::other(gap))
    }
}
