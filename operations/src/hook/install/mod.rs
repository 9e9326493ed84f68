//! `wa hook install` and `uninstall`: the hook in an agent's settings for one project.

mod command;
mod extension;
mod quoting;
mod settings;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use wa_activity::agents::{Agent, Registration};
use wa_common::Diagnostic;
use wa_common::files::{ReadError, absolute, read_capped, shown};

use crate::discover::{self, Search};
use crate::{Observer, Operation, OperationError, Progress, Report, Result, codes, write_file};
use command::HookCommand;

const MAX_SETTINGS_BYTES: usize = 16 << 20;

pub struct InstallRequest {
    pub agent: &'static dyn Agent,
    pub project: PathBuf,
    /// None at all stands for the whole project.
    pub principles: Vec<PathBuf>,
    pub log: Option<PathBuf>,
    /// The setting is to be committed, so it names no path of this machine.
    pub is_shared: bool,
}

pub struct InstallReport {
    pub file: PathBuf,
    pub change: InstallChange,
    /// What the agent starts, as a shell reads it.
    pub command: String,
    /// The events for which the settings list it.
    pub events: Vec<&'static str>,
    /// The agent skips the hook until its user trusts it, which `wa` never does for them.
    pub trust: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InstallChange {
    Added,
    Updated,
    Unchanged,
}

impl Report for InstallReport {}

pub struct UninstallRequest {
    pub agent: &'static dyn Agent,
    pub project: PathBuf,
}

pub struct UninstallReport {
    pub project: PathBuf,
    /// Empty when the hook was not installed.
    pub files: Vec<UninstalledFile>,
}

pub struct UninstalledFile {
    pub path: PathBuf,
    /// Nothing else was in it.
    pub is_deleted: bool,
}

impl Report for UninstallReport {}

/// Why a file is left as it is.
#[derive(Debug, thiserror::Error)]
enum BadSettings {
    #[error("{0}")]
    Unreadable(#[from] ReadError),
    #[error("it is not UTF-8")]
    NotUtf8(#[from] std::string::FromUtf8Error),
    #[error("{0}")]
    Json(#[from] crate::json_edit::BadJson),
    #[error("its \"hooks\" is not an object")]
    HooksNoObject,
    #[error("its \"hooks.{0}\" is not a list")]
    EventNoList(&'static str),
    #[error("`wa` did not write it")]
    ForeignExtension,
}

impl BadSettings {
    fn in_file(self, cwd: &Path, path: &Path) -> OperationError {
        OperationError::failed(
            codes::BAD_AGENT_SETTINGS,
            format!("{} was left as it is, since {self}", shown(cwd, path)),
            "correct the file or move it away, and run this again",
        )
    }
}

/// A file of settings without the hook.
enum WithoutHook {
    /// The hook is not in it.
    Same,
    Text(String),
    Nothing,
}

impl Operation for InstallRequest {
    type Part = ();
    type Report = InstallReport;

    fn run(&self, cwd: &Path, observer: &mut dyn Observer<()>) -> Result<InstallReport> {
        let project = project_folder(cwd, &self.project)?;
        let mut roots = vec![project.clone()];
        if !self.principles.is_empty() {
            roots = discover::roots(cwd, &self.principles)?;
        }
        let log = self.log.as_ref().map(|path| absolute(cwd, path));
        let command = if self.is_shared {
            HookCommand::shared(self.agent, &project, &roots, log.as_deref())?
        } else {
            HookCommand::local(&roots, log.as_deref())?
        };

        let file = project.join(self.agent.settings().file(self.is_shared));
        let refuse = |why: BadSettings| why.in_file(cwd, &file);
        let before = read(&file).map_err(refuse)?;
        let after = match self.agent.settings().registration {
            Registration::Script(template) => extension::with_hook(&before, template, &command),
            Registration::Hooks(events) => settings::with_hook(&before, events, &command.line),
        };
        let after = after.map_err(refuse)?;
        let change = if after == before {
            InstallChange::Unchanged
        } else if has_hook(self.agent, &before) {
            InstallChange::Updated
        } else {
            InstallChange::Added
        };
        if change != InstallChange::Unchanged {
            write_file(&file, after)?;
        }

        if Search::of(&roots).principles.is_empty() {
            observer.progress(Progress::Notice(&super::no_principles(&roots)));
        }
        let other = project.join(self.agent.settings().file(!self.is_shared));
        if other != file && read(&other).is_ok_and(|text| has_hook(self.agent, &text)) {
            observer.progress(Progress::Notice(&registered_twice(cwd, &other)));
        }
        if self.is_shared && command::is_only_in_node_modules() {
            observer.progress(Progress::Notice(&not_on_path(self.agent)));
        }
        let events = match self.agent.settings().registration {
            Registration::Hooks(events) => events.iter().map(|hook| hook.event).collect(),
            Registration::Script(_) => Vec::new(),
        };
        Ok(InstallReport {
            file,
            change,
            command: command.line,
            events,
            trust: self.agent.settings().trust,
        })
    }
}

impl Operation for UninstallRequest {
    type Part = ();
    type Report = UninstallReport;

    fn run(&self, cwd: &Path, _observer: &mut dyn Observer<()>) -> Result<UninstallReport> {
        let project = project_folder(cwd, &self.project)?;
        let mut names = vec![
            self.agent.settings().file(false),
            self.agent.settings().file(true),
        ];
        names.dedup();
        // All files are read first, so that a refusal changes nothing.
        let mut plan = Vec::new();
        for name in names {
            let path = project.join(name);
            let rest = read(&path).and_then(|text| without_hook(self.agent, &text));
            plan.push((rest.map_err(|why| why.in_file(cwd, &path))?, path));
        }
        let mut files = Vec::new();
        for (rest, path) in plan {
            match &rest {
                WithoutHook::Same => continue,
                WithoutHook::Text(text) => write_file(&path, text)?,
                // The link's target must lose the hook too, and is not this project's to delete.
                WithoutHook::Nothing
                    if path.is_symlink()
                        && matches!(self.agent.settings().registration, Registration::Hooks(_)) =>
                {
                    write_file(&path, "{}\n")?;
                }
                WithoutHook::Nothing => delete(&path, &project)?,
            }
            let is_deleted = !path.exists();
            files.push(UninstalledFile { path, is_deleted });
        }
        Ok(UninstallReport { project, files })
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

/// A file that does not exist reads as an empty one.
fn read(path: &Path) -> std::result::Result<String, BadSettings> {
    match read_capped(path, MAX_SETTINGS_BYTES) {
        Err(ReadError::Unreadable(cause)) if cause.kind() == ErrorKind::NotFound => {
            Ok(String::new())
        }
        bytes => Ok(String::from_utf8(bytes?)?),
    }
}

fn without_hook(agent: &dyn Agent, text: &str) -> std::result::Result<WithoutHook, BadSettings> {
    match agent.settings().registration {
        Registration::Script(_) => Ok(extension::without_hook(text)),
        Registration::Hooks(_) => settings::without_hook(text),
    }
}

fn has_hook(agent: &dyn Agent, text: &str) -> bool {
    without_hook(agent, text).is_ok_and(|rest| !matches!(rest, WithoutHook::Same))
}

/// Deletes a file, and the folders of the project that held nothing else.
fn delete(path: &Path, project: &Path) -> Result<()> {
    fs::remove_file(path).map_err(|cause| OperationError::cannot_write(path, cause))?;
    for folder in path.ancestors().skip(1) {
        if folder == project || fs::remove_dir(folder).is_err() {
            break;
        }
    }
    Ok(())
}

fn registered_twice(cwd: &Path, other: &Path) -> Diagnostic {
    let message = format!("{} has the hook too, so both run", shown(cwd, other));
    Diagnostic::new(codes::HOOK_SETUP, message)
        .help("if they name the same principles, uninstall both and install one again")
}

fn not_on_path(agent: &dyn Agent) -> Diagnostic {
    let message = "the agent will not find `wa`: a shared setting takes it from the PATH, and \
                   this one is only in node_modules";
    Diagnostic::new(codes::HOOK_SETUP, message).help(format!(
        "install wa globally, or uninstall the hook and have each teammate run \
         `npx wa hook install {}`, which registers the binary for their system",
        agent.name()
    ))
}
