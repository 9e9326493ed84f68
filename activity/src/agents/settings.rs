//! Where an agent keeps the settings that start the hook.

use std::path::{Path, PathBuf};

pub struct Settings {
    /// The project's file for one user, which may name paths of their machine.
    pub private_file: &'static str,
    /// The project's file that a team commits. It may be the same as the private one.
    pub shared_file: &'static str,
    /// The environment variable in which the agent names its project.
    pub project_variable: Option<&'static str>,
    pub registration: Registration,
    /// What the user has to do before the agent runs a project's hook.
    pub trust: Option<&'static str>,
}

pub enum Registration {
    /// A JSON file lists a shell command for each of these events.
    Hooks(&'static [EventHook]),
    /// The agent has no command hooks. It loads this script, which starts `wa hook`.
    Script(&'static str),
}

/// An event for which a JSON file lists the hook.
pub struct EventHook {
    pub event: &'static str,
}

impl EventHook {
    pub(super) const fn on(event: &'static str) -> Self {
        Self { event }
    }
}

impl Settings {
    pub fn file(&self, is_shared: bool) -> &'static str {
        if is_shared {
            self.shared_file
        } else {
            self.private_file
        }
    }

    /// The project whose shared setting has started the hook. The agent may be working in any
    /// folder of it.
    pub fn project_around(&self, cwd: &Path) -> Option<PathBuf> {
        let named = self.project_variable.and_then(std::env::var_os);
        if let Some(project) = named.map(PathBuf::from)
            && project.is_absolute()
        {
            return Some(project);
        }
        let has_setting = |folder: &&Path| folder.join(self.shared_file).exists();
        cwd.ancestors().find(has_setting).map(Path::to_owned)
    }
}
