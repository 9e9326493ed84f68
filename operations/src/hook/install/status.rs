//! `wa hook status`: whether each agent's hook can work in a project, and whether it is called.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use wa_activity::agents::{AGENTS, Agent};
use wa_bundler::{Builder, Enforce};
use wa_common::files::{absolute, shown, slashed};
use wa_common::text::counted;
use wa_common::{Diagnostic, parallel};

use super::again::install_again;
use super::command::HookCommand;
use super::file::{FoundHook, SettingScope, SettingsFile};
use super::folders::ProjectHook;
use super::ignore::PrivateFile;
use super::last_call::{self, Caller};
use super::project_folder;
use crate::discover;
use crate::replay::LoadedPrinciples;
use crate::{Observer, Operation, Progress, Report, Result, codes};

pub struct StatusRequest {
    pub project: PathBuf,
}

#[derive(Serialize, JsonSchema)]
pub struct StatusReport {
    /// False if a hook that is installed cannot work.
    pub ok: bool,
    pub agents: Vec<AgentStatus>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AgentStatus {
    /// The agent's name, as `wa hook install` takes it.
    pub agent: &'static str,
    /// Whether one of its own settings, the project's or the user's, starts the hook.
    pub installed: bool,
    /// When the agent last called the hook in this project, in UTC.
    pub last_call: Option<String>,
    #[serde(skip)]
    pub seconds_since_last_call: Option<u64>,
    pub settings: Vec<SettingStatus>,
    /// What the user may still have to do before the agent runs the hook.
    pub trust: Option<&'static str>,
    /// Why the hook cannot work.
    pub problems: Vec<Diagnostic>,
    /// What needs a look, though the hook works.
    pub warnings: Vec<Diagnostic>,
}

#[derive(Serialize, JsonSchema)]
pub struct SettingStatus {
    pub file: String,
    pub scope: SettingScope,
    /// Null for a command that the user wrote, which `wa` does not take apart.
    pub command: Option<String>,
    /// Those that it runs, and then those that do not build.
    pub principles: Vec<PrincipleStatus>,
}

#[derive(Serialize, JsonSchema)]
pub struct PrincipleStatus {
    pub id: String,
    pub builds: bool,
    /// "block" or "ask".
    pub enforce: Option<&'static str>,
}

impl Report for StatusReport {
    fn is_ok(&self) -> bool {
        self.ok
    }
}

impl Operation for StatusRequest {
    type Part = ();
    type Report = StatusReport;

    fn run(&self, cwd: &Path, _observer: &mut dyn Observer<()>) -> Result<StatusReport> {
        let project = project_folder(cwd, &self.project)?;
        let home = absolute(cwd, &wa_common::home::folder());
        let inspection = Inspection {
            cwd,
            calls: last_call::in_project(&home, &project),
            project,
            builder: Builder::cached(),
        };
        let agents: Vec<_> = AGENTS
            .iter()
            .map(|agent| inspection.agent(*agent))
            .collect();
        let ok = agents.iter().all(|agent| agent.problems.is_empty());
        Ok(StatusReport { ok, agents })
    }
}

struct Inspection<'a> {
    cwd: &'a Path,
    project: PathBuf,
    calls: Vec<(Caller, SystemTime)>,
    builder: Builder,
}

impl AgentStatus {
    fn fail(&mut self, message: String, help: impl Into<String>) {
        let problem = Diagnostic::new(codes::HOOK_CANNOT_WORK, message).help(help);
        self.problems.push(problem);
    }

    fn warn(&mut self, message: String, help: impl Into<String>) {
        let warning = Diagnostic::new(codes::HOOK_SETUP, message).help(help);
        self.warnings.push(warning);
    }
}

/// Loading principles tells of those that are retired, or have the id of another.
impl Observer<()> for AgentStatus {
    fn progress(&mut self, progress: Progress<'_>) {
        if let Progress::Notice(notice) = progress {
            self.warnings.push(notice.clone());
        }
    }
}

impl Inspection<'_> {
    fn agent(&self, agent: &'static dyn Agent) -> AgentStatus {
        let last_call = self.last_call(agent, None);
        let age = last_call.map(|time| time.elapsed().unwrap_or_default());
        let mut status = AgentStatus {
            agent: agent.name(),
            installed: false,
            last_call: last_call
                .and_then(|time| Timestamp::try_from(time).ok())
                .map(|time| format!("{time:.3}")),
            seconds_since_last_call: age.map(|age| age.as_secs()),
            settings: Vec::new(),
            trust: None,
            problems: Vec::new(),
            warnings: Vec::new(),
        };
        let mut disabling = None;
        for file in SettingsFile::all(agent, &self.project) {
            let name = shown(self.cwd, &file.path);
            match file.find_hook() {
                Ok(found) => {
                    self.inspect_file(&file, &found, &mut status);
                    disabling = disabling.or(found.disables_hooks.then_some(name));
                }
                Err(why) if file.read().is_ok_and(|text| text.contains(" hook")) => {
                    status.installed = true;
                    status.fail(
                        format!("{name} cannot be used, since {why}"),
                        "correct the file",
                    );
                }
                Err(why) => {
                    status.warn(
                        format!("{name} was not read, since {why}"),
                        "correct the file",
                    );
                }
            }
        }
        status.installed |= !status.settings.is_empty();
        if let Some(name) = disabling.filter(|_| status.installed) {
            status.fail(
                format!("{name} turns all hooks off"),
                "remove its \"disableAllHooks\"",
            );
        }
        self.warn_of_missed_principles(agent, &mut status);
        status
    }

    fn warn_of_missed_principles(&self, agent: &'static dyn Agent, status: &mut AgentStatus) {
        let Some(hook) = ProjectHook::of(agent, &self.project) else {
            return;
        };
        let is_retired = |folder: &Path| {
            let built = self.builder.runnable(folder);
            built.is_ok_and(|principle| principle.policy.retired.is_some())
        };
        let mut search = discover::for_hook(&self.project, &[]);
        (search.principles).retain(|folder| !hook.runs(folder) && !is_retired(folder));
        let missed = &search.principles;
        let Some(first) = missed.first() else {
            return;
        };
        let mut message = format!("the hook does not run {}", shown(self.cwd, first));
        if missed.len() > 1 {
            message += &format!(" and {}", counted(missed.len() - 1, "other principle"));
        }
        let folders = search.holding_folders(&self.project);
        status.warn(
            message,
            hook.how_to_add(agent, &folders, self.cwd, &self.project),
        );
    }

    /// The last call of `agent`, through any setting or only through this `command`.
    fn last_call(&self, agent: &dyn Agent, command: Option<&HookCommand>) -> Option<SystemTime> {
        let is_wanted = |caller: &Caller| {
            let is_through = |it: &HookCommand| {
                it.label == caller.label
                    && it.principles.iter().map(Path::new).eq(&caller.principles)
            };
            caller.agent == agent.name() && command.is_none_or(is_through)
        };
        let calls = self.calls.iter().filter(|(caller, _)| is_wanted(caller));
        calls.map(|(_, time)| *time).max()
    }

    fn inspect_file(&self, file: &SettingsFile, found: &FoundHook, status: &mut AgentStatus) {
        let name = shown(self.cwd, &file.path);
        let custom = found.has_custom_command.then_some(None);
        for command in found.commands.iter().map(Some).chain(custom) {
            let scope = command.map_or(file.scope, |command| file.scope_of(command));
            let mut principles = Vec::new();
            if let Some(command) = command {
                let again = install_again(file.agent, scope, command, self.cwd, &self.project);
                principles = self.inspect_command(command, &again, status);
                if found.lacks_end_of_turn {
                    let message = format!(
                        "{name} lacks the end-of-turn hook, so `onStop` never runs, and the agent \
                         never gets an extra turn"
                    );
                    status.warn(message, &again);
                } else if found.is_outdated {
                    status.warn(format!("an older version of wa wrote {name}"), &again);
                }
                let setting = (scope == SettingScope::Private).then(|| file.path.clone());
                let log = command.log.as_ref().map(|log| self.project.join(log));
                for path in setting.into_iter().chain(log) {
                    if PrivateFile::new(&path).would_be_committed() {
                        let path = shown(self.cwd, &path);
                        status.warn(
                            format!("{path} is private, but git does not ignore it"),
                            &again,
                        );
                    }
                }
            }
            // A call since the file was written shows that the agent trusts it.
            let written = file.path.metadata().and_then(|file| file.modified()).ok();
            if self.last_call(file.agent, command) < written {
                status.trust = file.trust().or(status.trust);
            }
            status.settings.push(SettingStatus {
                file: slashed(&file.path),
                scope,
                command: command.map(|it| it.quoted().unwrap_or_else(|_| it.words().join(" "))),
                principles,
            });
        }
    }

    fn inspect_command(
        &self,
        command: &HookCommand,
        how_to_reinstall: &str,
        status: &mut AgentStatus,
    ) -> Vec<PrincipleStatus> {
        if !command.finds_program(&self.project) {
            if command.shared.is_some() {
                status.fail("`wa` is not on the PATH".to_owned(), "install wa globally");
            } else {
                status.fail(
                    format!("{} cannot be run", command.program),
                    how_to_reinstall,
                );
            }
        }
        let chosen: Vec<PathBuf> = command.principles.iter().map(PathBuf::from).collect();
        let help = "make one with `wa new`, or install the hook again with another -p";
        for path in &chosen {
            let found = discover::for_hook(&self.project, std::slice::from_ref(path));
            if found.principles.is_empty() {
                let path = absolute(&self.project, path);
                let what = if path.exists() {
                    "holds no principle"
                } else {
                    "does not exist"
                };
                status.fail(format!("{} {what}", shown(self.cwd, &path)), help);
            }
        }
        let search = discover::for_hook(&self.project, &chosen);
        if chosen.is_empty() && search.principles.is_empty() {
            status.fail("the project holds no principle".to_owned(), help);
        }
        status.warnings.extend(search.warnings(self.cwd));
        self.inspect_principles(&search.principles, status)
    }

    fn inspect_principles(
        &self,
        folders: &[PathBuf],
        status: &mut AgentStatus,
    ) -> Vec<PrincipleStatus> {
        // Build every principle first, with no deadline: over several calls, the hook does too.
        parallel::map(folders, |folder| self.builder.runnable(folder).is_ok());
        let loaded = LoadedPrinciples::for_hook(folders.to_vec(), &self.builder, status);
        let mut principles = Vec::new();
        for principle in &loaded.principles {
            principles.push(PrincipleStatus {
                id: principle.id().to_owned(),
                builds: true,
                enforce: principle.info.policy.enforce.map(|enforce| match enforce {
                    Enforce::Block => "block",
                    Enforce::Ask => "ask",
                }),
            });
        }
        for broken in loaded.broken {
            let problem = broken.diagnostics.iter().find(|it| it.is_problem());
            let why = problem
                .and_then(|it| it.message.lines().next())
                .unwrap_or_default();
            let help = format!(
                "`wa test {}` shows the place",
                shown(self.cwd, &broken.folder)
            );
            status.fail(format!("{} does not build: {why}", broken.id), help);
            principles.push(PrincipleStatus {
                id: broken.id,
                builds: false,
                enforce: None,
            });
        }
        principles
    }
}
