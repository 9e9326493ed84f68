//! Whether a project's hook runs a principle. A setting names its folders once, so it misses a
//! principle that is later made in another place.

use std::path::{Path, PathBuf};

use wa_activity::agents::{AGENTS, Agent};
use wa_common::files::{absolute, shown};

use super::file::{SettingScope, SettingsFile};

/// The folders whose principles an agent runs in a project.
pub(super) struct HookFolders(Vec<PathBuf>);

impl HookFolders {
    /// None unless a setting of the project has the hook, and `wa` wrote each of its commands.
    pub(super) fn of(agent: &'static dyn Agent, project: &Path) -> Option<Self> {
        let (mut folders, mut is_in_project) = (Vec::new(), false);
        for file in SettingsFile::all(agent, project) {
            let found = file.find_hook().ok()?;
            if found.has_custom_command {
                return None;
            }
            for command in &found.commands {
                is_in_project |= file.scope != SettingScope::User;
                let paths = command.principles.iter();
                folders.extend(paths.map(|path| absolute(project, path.as_ref())));
                folders.extend(command.principles.is_empty().then(|| project.to_owned()));
            }
        }
        is_in_project.then_some(Self(folders))
    }

    pub(super) fn hold(&self, principle: &Path) -> bool {
        self.0.iter().any(|folder| principle.starts_with(folder))
    }
}

/// What to do about a principle that the hook of `agent` does not run.
pub(super) fn how_to_include(agent: &dyn Agent) -> String {
    let name = agent.name();
    format!("run `wa hook install {name}` again, with --shared if the team has the setting")
}

/// A sentence for each agent whose hook in `project` does not run the principle in `folder`.
pub(crate) fn notes_if_missed(cwd: &Path, project: &Path, folder: &Path) -> Vec<String> {
    let misses = |agent: &&&'static dyn Agent| {
        HookFolders::of(**agent, project).is_some_and(|folders| !folders.hold(folder))
    };
    let note = |agent: &&dyn Agent| {
        let (title, path, fix) = (agent.title(), shown(cwd, folder), how_to_include(*agent));
        format!("The hook of {title} does not run {path} yet: {fix}.")
    };
    AGENTS.iter().filter(misses).map(note).collect()
}
