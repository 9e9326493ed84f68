//! The look at the git repository that a call takes.

use std::io;
use std::path::Path;

use wa_activity::{ActivityError, Step, git};

use super::state::{self, ConversationState};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum GitLook {
    Skip,
    /// Takes a look only so that the next command does not answer for what changed until now.
    Remember,
    Compare,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum LookError {
    #[error("the last look at the repository cannot be locked: {0}")]
    Lock(#[from] io::Error),
    #[error(transparent)]
    Git(#[from] ActivityError),
}

/// What changed since the last look, if `look` asks for that.
pub(super) fn take(
    look: GitLook,
    cwd: &Path,
    state: Option<&ConversationState>,
) -> Result<Vec<Step>, LookError> {
    let Some(state) = state else {
        return Ok(Vec::new());
    };
    if look == GitLook::Skip || !cwd.is_dir() {
        return Ok(Vec::new());
    }
    let steps = state.with_look_store(|store| {
        let steps = match look {
            GitLook::Compare => git::look(cwd, store),
            _ => git::remember(cwd, store).map(|()| Vec::new()),
        };
        // The store may be damaged, so a new one starts with this look.
        if steps.is_err() {
            state::remove(store);
            let _ = git::remember(cwd, store);
        }
        steps
    })?;
    Ok(steps?)
}
