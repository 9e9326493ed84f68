//! Whether a project's hook runs a principle. A setting names its folders once, so it misses a
//! principle that is later made in another place.

use std::path::{Path, PathBuf};

use wa_activity::agents::{AGENTS, Agent};
use wa_common::files::{absolute, shown};

use super::again::install_again;
use super::command::HookCommand;
use super::file::{SettingScope, SettingsFile};
use crate::discover;

/// What an agent runs in a project, through all of its settings.
pub(super) struct ProjectHook {
    /// The folders of the principles.
    principles: Vec<PathBuf>,
    /// One setting of the project, to which folders can be added.
    scope: SettingScope,
    command: HookCommand,
}

impl ProjectHook {
    /// None unless a setting of the project has the hook, and each setting names its folders.
    pub(super) fn of(agent: &'static dyn Agent, project: &Path) -> Option<Self> {
        let (mut chosen, mut of_project) = (Vec::new(), None);
        for file in SettingsFile::all(agent, project) {
            let found = file.find_hook().ok()?;
            if found.has_custom_command {
                return None;
            }
            for command in found.commands {
                let paths = Vec::from_iter(command.principles.iter().map(PathBuf::from));
                if paths.is_empty() || paths.iter().any(|path| absolute(project, path) == project) {
                    return None;
                }
                chosen.extend(paths);
                if file.scope != SettingScope::User {
                    of_project = Some((file.scope_of(&command), command));
                }
            }
        }
        let (scope, command) = of_project?;
        Some(Self {
            principles: discover::for_hook(project, &chosen).principles,
            scope,
            command,
        })
    }

    pub(super) fn runs(&self, principle: &Path) -> bool {
        self.principles.iter().any(|folder| folder == principle)
    }

    /// The help that gives the command to add `folders` to the setting, which keeps all else.
    pub(super) fn how_to_add(
        mut self,
        agent: &dyn Agent,
        folders: &[PathBuf],
        cwd: &Path,
        project: &Path,
    ) -> String {
        let paths = folders.iter().map(|folder| folder.display().to_string());
        self.command.principles.extend(paths);
        install_again(agent, self.scope, &self.command, cwd, project)
    }
}

/// A sentence for each agent whose hook in `project` does not run the principle in `folder`.
pub(crate) fn notes_if_missed(cwd: &Path, project: &Path, folder: &Path) -> Vec<String> {
    let note = |agent: &&'static dyn Agent| {
        let hook = ProjectHook::of(*agent, project).filter(|hook| !hook.runs(folder))?;
        let fix = hook.how_to_add(*agent, &[folder.to_owned()], cwd, project);
        let (title, path) = (agent.title(), shown(cwd, folder));
        Some(format!(
            "The hook of {title} does not run {path} yet: {fix}"
        ))
    };
    AGENTS.iter().filter_map(note).collect()
}
