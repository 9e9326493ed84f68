//! The look at the git repository that a call takes.

use std::path::Path;

use wa_activity::agents::{Moment, Payload, Tool};
use wa_activity::{Step, git};
use wa_common::Diagnostic;

use super::state;

#[derive(Default)]
pub(super) struct Changes {
    pub steps: Vec<Step>,
    pub warnings: Vec<Diagnostic>,
    /// For the user, once.
    pub notice: Option<String>,
}

/// After a command, what changed since the last look.
pub(super) fn observe(payload: &Payload, cwd: &Path, folder: &Path) -> Changes {
    let store = folder.join("look");
    let mut changes = Changes::default();
    let Ok(_lock) = state::lock(&folder.join("look.lock")) else {
        return changes;
    };
    let looked = match &payload.moment {
        Moment::BeforeTool(_) if store.exists() => return changes,
        Moment::AfterTool(call, _) if matches!(call.tool, Tool::Shell { .. }) => {
            git::look(cwd, &store)
        }
        _ => git::remember(cwd, &store).map(|()| Vec::new()),
    };
    match looked {
        Ok(steps) => changes.steps = steps,
        // The store may be damaged, so a new one starts with this look.
        Err(_) => {
            state::remove(&store);
            let _ = git::remember(cwd, &store);
        }
    }
    changes
}
