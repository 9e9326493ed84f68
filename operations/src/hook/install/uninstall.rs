//! `wa hook uninstall`: removes what `install` wrote, and nothing else.

use std::fs;
use std::path::{Path, PathBuf};

use wa_activity::agents::Agent;
use wa_common::Diagnostic;
use wa_common::files::shown;

use super::file::{SettingScope, SettingsFile, WithoutHook};
use super::ignore::PrivateFile;
use super::project_folder;
use crate::{Observer, Operation, OperationError, Progress, Report, Result, codes, write_file};

pub struct UninstallRequest {
    pub agent: &'static dyn Agent,
    /// None stands for the user's own settings.
    pub project: Option<PathBuf>,
}

pub struct UninstallReport {
    /// The project, or the user's file.
    pub searched: PathBuf,
    /// Empty when the hook was not installed.
    pub files: Vec<UninstalledFile>,
}

pub struct UninstalledFile {
    pub path: PathBuf,
    /// Nothing else was in it.
    pub is_deleted: bool,
}

impl Report for UninstallReport {}

impl Operation for UninstallRequest {
    type Part = ();
    type Report = UninstallReport;

    fn run(&self, cwd: &Path, observer: &mut dyn Observer<()>) -> Result<UninstallReport> {
        let project = self
            .project
            .as_ref()
            .map(|given| project_folder(cwd, given));
        let project = project.transpose()?;
        let (searched, settings) = match &project {
            Some(project) => {
                let mut settings = SettingsFile::all(self.agent, project);
                settings.retain(|file| file.scope != SettingScope::User);
                (project.clone(), settings)
            }
            None => {
                let file = SettingsFile::new(self.agent, cwd, SettingScope::User)?;
                (file.path.clone(), vec![file])
            }
        };
        // All files are read first, so that a refusal changes nothing.
        let mut plan = Vec::new();
        for file in &settings {
            plan.push(file.without_hook().map_err(|why| file.refusal(cwd, &why))?);
        }
        let mut files = Vec::new();
        for (file, rest) in settings.into_iter().zip(plan) {
            let keeps_hook = file.find_hook().is_ok_and(|found| found.has_custom_command);
            if keeps_hook {
                observer.progress(Progress::Notice(&custom_command_stays(cwd, &file.path)));
            }
            match &rest {
                WithoutHook::Same => continue,
                WithoutHook::Text(text) => write_file(&file.path, text)?,
                WithoutHook::Nothing => delete(&file.path, project.as_deref())?,
            }
            // The rule for a log stays, as the log does.
            if let Some(project) = project.as_ref().filter(|_| !keeps_hook) {
                PrivateFile::new(&file.path).stop_ignoring(project)?;
            }
            files.push(UninstalledFile {
                is_deleted: !file.path.exists(),
                path: file.path,
            });
        }
        Ok(UninstallReport { searched, files })
    }
}

/// Deletes a file, and the folders of the project that held nothing else.
fn delete(path: &Path, project: Option<&Path>) -> Result<()> {
    fs::remove_file(path).map_err(|cause| OperationError::cannot_write(path, cause))?;
    for folder in path.ancestors().skip(1) {
        if project.is_none_or(|project| folder == project) || fs::remove_dir(folder).is_err() {
            break;
        }
    }
    Ok(())
}

fn custom_command_stays(cwd: &Path, path: &Path) -> Diagnostic {
    let message = format!(
        "a command of your own in {} still starts the hook",
        shown(cwd, path)
    );
    Diagnostic::new(codes::HOOK_SETUP, message).help("take `wa hook` out of it by hand")
}
