//! The `wa hook install` that writes an existing setting, with all of its options.

use std::path::Path;

use wa_activity::agents::Agent;
use wa_common::files::{absolute, shown};

use super::command::{HookCommand, NO_JOURNAL};
use super::file::SettingScope;

/// The help that gives the command to write a setting anew.
pub(super) fn install_again(
    agent: &dyn Agent,
    scope: SettingScope,
    command: &HookCommand,
    cwd: &Path,
    project: &Path,
) -> String {
    let mut words = ["wa", "hook", "install", agent.name()]
        .map(str::to_owned)
        .to_vec();
    match scope {
        SettingScope::Private => {}
        SettingScope::Shared => words.push("--shared".to_owned()),
        SettingScope::User => words.push("--user".to_owned()),
    }
    let mut add = |flag: &str, path: &Path| {
        words.extend([flag.to_owned(), shown(cwd, &absolute(project, path))]);
    };
    if scope != SettingScope::User && project != cwd {
        add("--project", project);
    }
    for path in command.principles.iter().map(Path::new) {
        // Drop a `-p` for the whole project, so that `install` names its principles' folders.
        if scope == SettingScope::User || absolute(project, path) != project {
            add("-p", path);
        }
    }
    if let Some(log) = &command.log {
        add("--log", Path::new(log));
    }
    words.extend(command.has_no_journal.then(|| NO_JOURNAL.to_owned()));
    let line = super::quoting::line_of(&words).unwrap_or_else(|_| words.join(" "));
    format!("run `{line}`")
}
