//! `wa hook install`, `uninstall` and `status`: the hook in an agent's settings.

mod again;
mod command;
mod file;
mod folders;
mod ignore;
pub(super) mod last_call;
mod quoting;
mod script;
mod settings;
mod status;
mod uninstall;

use std::path::{Path, PathBuf};

use wa_activity::agents::{Agent, Registration};
use wa_common::Diagnostic;
use wa_common::files::{absolute, shown};

use crate::discover;
use crate::{Observer, Operation, OperationError, Progress, Report, Result, codes, write_file};
use command::HookCommand;
pub use file::SettingScope;
use file::SettingsFile;
pub(crate) use folders::notes_if_missed;
pub(super) use ignore::ignore_log;
use ignore::{IgnoreRule, PrivateFile};
pub use status::{AgentStatus, PrincipleStatus, SettingStatus, StatusReport, StatusRequest};
pub use uninstall::{UninstallReport, UninstallRequest, UninstalledFile};

/// The folder that the hook is given in a project that has no principle yet.
const USUAL_FOLDER: &str = "principles";

pub struct InstallRequest {
    pub agent: &'static dyn Agent,
    pub scope: SettingScope,
    pub project: PathBuf,
    /// None at all stands for the project's folders that hold principles now.
    pub principles: Vec<PathBuf>,
    pub log: Option<PathBuf>,
    pub keeps_journal: bool,
}

pub struct InstallReport {
    pub file: PathBuf,
    pub change: InstallChange,
    /// What the agent starts, as a shell reads it.
    pub command: String,
    /// The events for which the settings list it.
    pub events: Vec<&'static str>,
    pub newly_ignored: Vec<IgnoredFile>,
    /// The agent skips the hook until its user trusts it, which `wa` never does for them.
    pub trust: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InstallChange {
    Added,
    Updated,
    Unchanged,
}

pub struct IgnoredFile {
    pub path: PathBuf,
    /// The file that holds the rule.
    pub rules: PathBuf,
}

impl Report for InstallReport {}

impl Operation for InstallRequest {
    type Part = ();
    type Report = InstallReport;

    fn run(&self, cwd: &Path, observer: &mut dyn Observer<()>) -> Result<InstallReport> {
        let mut notify = |warning: Diagnostic| observer.progress(Progress::Notice(&warning));
        let project = project_folder(cwd, &self.project)?;
        let roots = self.roots(cwd, &project, &mut notify)?;
        let log = self.log.as_ref().map(|path| absolute(cwd, path));
        let (name, log) = (self.agent.name(), log.as_deref());
        if let Some(other) = log.filter(|path| super::log::holds_something_else(path)) {
            return Err(OperationError::usage(
                format!("{} exists, and is not a log of the hook", shown(cwd, other)),
                "give --log another file",
            ));
        }
        let mut command = match self.scope {
            SettingScope::Shared => HookCommand::shared(self.agent, &project, &roots, log)?,
            SettingScope::Private => HookCommand::local(name.to_owned(), &roots, log)?,
            SettingScope::User => HookCommand::local(format!("{name}-user"), &roots, log)?,
        };
        command.has_no_journal = !self.keeps_journal;

        let file = SettingsFile::new(self.agent, &project, self.scope)?;
        let refuse = |why| file.refusal(cwd, &why);
        let before = file.read().map_err(refuse)?;
        let after = file
            .with_hook(&before, &command, &command.line()?)
            .map_err(refuse)?;
        let found = file.find_hook().map_err(refuse)?;
        let change = if after == before {
            InstallChange::Unchanged
        } else if found.commands.is_empty() {
            InstallChange::Added
        } else {
            InstallChange::Updated
        };
        let newly_ignored = self.ignore_private_files(cwd, &project, &file.path, log)?;
        if change != InstallChange::Unchanged {
            write_file(&file.path, after)?;
        }

        if discover::for_hook(&project, &roots).principles.is_empty() {
            notify(no_principles(cwd, &roots));
        }
        if self.scope == SettingScope::Shared && !command.finds_program(&project) {
            notify(not_on_path(self.agent));
        }
        let events = match self.agent.settings().registration {
            Registration::Hooks { events, .. } => events.iter().map(|hook| hook.event).collect(),
            Registration::Script(_) => Vec::new(),
        };
        Ok(InstallReport {
            trust: file.trust(),
            file: file.path,
            change,
            command: command.quoted()?,
            events,
            newly_ignored,
        })
    }
}

impl InstallRequest {
    /// The paths for the hook's `-p`. By default they never include the whole project, where
    /// someone else's principles may turn up later.
    fn roots(
        &self,
        cwd: &Path,
        project: &Path,
        notify: &mut impl FnMut(Diagnostic),
    ) -> Result<Vec<PathBuf>> {
        if !self.principles.is_empty() {
            return discover::roots(cwd, &self.principles);
        }
        if self.scope == SettingScope::User {
            return Err(OperationError::usage(
                "a hook for all projects has to be told its principles",
                "name their folder with -p",
            ));
        }
        let search = discover::for_hook(project, &[]);
        search.warnings(cwd).into_iter().for_each(notify);
        let mut folders = search.holding_folders(project);
        if folders.is_empty() {
            folders.push(project.join(USUAL_FOLDER));
        }
        Ok(folders)
    }

    /// Has git ignore the log and a private setting. If one of them is tracked, nothing changes.
    fn ignore_private_files(
        &self,
        cwd: &Path,
        project: &Path,
        setting: &Path,
        log: Option<&Path>,
    ) -> Result<Vec<IgnoredFile>> {
        let refuse = |file: &PrivateFile, holds: &str, help: &str| {
            let path = shown(cwd, &file.path);
            OperationError::usage(format!("git tracks {path}, which would hold {holds}"), help)
        };
        let setting = PrivateFile::new(setting);
        let mut rules: Vec<(&Path, Option<IgnoreRule>)> = Vec::new();
        if self.scope == SettingScope::Private {
            if setting.is_tracked() {
                let help = "install with --shared or --user, or untrack it with `git rm --cached`";
                return Err(refuse(&setting, "paths of this machine", help));
            }
            let rule = setting.local_rule(Some(project));
            rules.push((&setting.path, setting.effective_rule(rule)));
        }
        let log = log.map(PrivateFile::new);
        if let Some(log) = &log {
            if log.is_tracked() {
                let help = "give --log another file, or untrack it with `git rm --cached`";
                return Err(refuse(log, "every prompt", help));
            }
            let rule = match self.scope {
                SettingScope::Shared => log.shared_rule(project),
                SettingScope::Private => log.local_rule(Some(project)),
                SettingScope::User => log.local_rule(None),
            };
            rules.push((&log.path, log.effective_rule(rule)));
        }
        // Some agents have one file for both kinds of setting, and a shared one is to be committed.
        if self.scope == SettingScope::Shared {
            setting.stop_ignoring(project)?;
        }
        let mut added = Vec::new();
        for (path, rule) in rules {
            if let Some(rule) = rule
                && rule.add()?
            {
                added.push(IgnoredFile {
                    path: path.to_owned(),
                    rules: rule.file,
                });
            }
        }
        Ok(added)
    }
}

fn project_folder(cwd: &Path, given: &Path) -> Result<PathBuf> {
    let project = absolute(cwd, given);
    if !project.is_dir() {
        return Err(OperationError::usage(
            format!("{} is not a folder", given.display()),
            "give --project the folder that the agent is started in",
        ));
    }
    Ok(project)
}

fn no_principles(cwd: &Path, roots: &[PathBuf]) -> Diagnostic {
    let places: Vec<String> = roots.iter().map(|root| shown(cwd, root)).collect();
    let message = format!("there is no principle in {} yet", places.join(", "));
    Diagnostic::new(codes::HOOK_SETUP, message)
        .help("make one there with `wa new`, or name their folder with -p")
}

fn not_on_path(agent: &dyn Agent) -> Diagnostic {
    let message = "the agent will not find `wa`, which a shared setting takes from the PATH";
    Diagnostic::new(codes::HOOK_SETUP, message).help(format!(
        "install wa globally and not only in node_modules, or have each teammate run \
         `npx wa hook install {}`, which registers the binary for their system",
        agent.name()
    ))
}
