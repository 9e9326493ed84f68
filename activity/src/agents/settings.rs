//! Where an agent keeps the settings that start the hook.

use std::path::{Path, PathBuf};

pub struct Settings {
    /// The project's file for one user, which may name paths of their machine.
    pub private_file: &'static str,
    /// The project's file that a team commits. It may be the same as the private one.
    pub shared_file: &'static str,
    /// The user's folder of settings, from the home folder.
    pub(super) user_folder: &'static str,
    /// The environment variable that moves the user's folder.
    pub(super) user_folder_variable: &'static str,
    /// The file for all of the user's projects, from the user's folder.
    pub(super) user_file: &'static str,
    /// The environment variable in which the agent names its project.
    pub(super) project_variable: Option<&'static str>,
    pub registration: Registration,
    /// What the user has to do before the agent runs a project's hook.
    pub project_trust: Option<&'static str>,
    /// The same for the hook in the user's own file.
    pub user_trust: Option<&'static str>,
}

pub enum Registration {
    /// A JSON file lists a shell command for each of the `events`.
    Hooks {
        events: &'static [EventHook],
        /// The `version` that the file has to state.
        version: Option<usize>,
    },
    /// The agent has no command hooks. It loads this script, which starts `wa hook`.
    Script(&'static str),
}

/// An event for which a JSON file lists the hook.
pub struct EventHook {
    pub event: &'static str,
    /// A regular expression for the names of the tools that the hook is called for.
    pub matcher: Option<&'static str>,
}

impl EventHook {
    pub(super) const fn on(event: &'static str) -> Self {
        Self {
            event,
            matcher: None,
        }
    }

    pub(super) const fn matching(event: &'static str, matcher: &'static str) -> Self {
        Self {
            event,
            matcher: Some(matcher),
        }
    }

    pub fn is_end_of_turn(&self) -> bool {
        self.event == "Stop"
    }

    /// At the end of a conversation, agents have a short time limit of their own.
    pub fn takes_timeout(&self) -> bool {
        self.event != "SessionEnd"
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

    /// The file for all of the user's projects. None if the user has no home folder.
    pub fn user_file(&self) -> Option<PathBuf> {
        Some(self.user_folder()?.join(self.user_file))
    }

    pub(super) fn user_folder(&self) -> Option<PathBuf> {
        let in_home = || Some(std::env::home_dir()?.join(self.user_folder));
        absolute_path_in(self.user_folder_variable).or_else(in_home)
    }

    /// The project whose shared setting has started the hook. The agent may be working in any
    /// folder of it.
    pub fn project_around(&self, cwd: &Path) -> Option<PathBuf> {
        let has_setting = |folder: &&Path| folder.join(self.shared_file).exists();
        let above = || cwd.ancestors().find(has_setting).map(Path::to_owned);
        self.project_variable
            .and_then(absolute_path_in)
            .or_else(above)
    }
}

fn absolute_path_in(variable: &str) -> Option<PathBuf> {
    let path = PathBuf::from(std::env::var_os(variable)?);
    path.is_absolute().then_some(path)
}
