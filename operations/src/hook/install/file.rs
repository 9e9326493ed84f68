//! One file of an agent's settings, whichever form it has.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use wa_activity::agents::{Agent, Registration};
use wa_common::files::{ReadError, read_capped, shown};

use super::command::HookCommand;
use super::{script, settings};
use crate::{OperationError, Result, codes};

/// Editing JSON in place takes over a hundred times the memory of its text.
const MAX_MIB: usize = 1;

/// Whom a setting is for.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SettingScope {
    /// One user in one project. It names paths of this machine, so git ignores it.
    Private,
    /// A team. It is committed, and names no path of this machine.
    Shared,
    /// One user in all projects.
    User,
}

pub(super) struct SettingsFile {
    pub agent: &'static dyn Agent,
    pub path: PathBuf,
    pub scope: SettingScope,
}

/// What a file says about the hook.
#[derive(Default)]
pub(super) struct FoundHook {
    /// The different commands that only start the hook.
    pub commands: Vec<HookCommand>,
    /// The user's own command starts it.
    pub has_custom_command: bool,
    /// Installing it again would change more than its command.
    pub is_outdated: bool,
    pub lacks_end_of_turn: bool,
    /// The file turns all of the agent's hooks off.
    pub disables_hooks: bool,
}

/// A file of settings without the hook.
pub(super) enum WithoutHook {
    /// The hook is not in it.
    Same,
    Text(String),
    Nothing,
}

/// Why a file is left as it is.
#[derive(Debug, thiserror::Error)]
pub(super) enum BadSettings {
    #[error("{0}")]
    Unreadable(ReadError),
    #[error("it is larger than {MAX_MIB} MiB")]
    TooLarge,
    #[error("it is not UTF-8")]
    NotUtf8(#[from] std::string::FromUtf8Error),
    #[error("{0}")]
    Json(#[from] crate::json_edit::BadJson),
    #[error("its \"hooks\" is not an object")]
    HooksNoObject,
    #[error("its \"hooks.{0}\" is not a list")]
    EventNoList(&'static str),
    #[error("it starts the hook more than {} times", settings::MAX_ENTRIES)]
    TooManyHooks,
    #[error("`wa` did not write it")]
    ForeignScript,
    #[error("it was edited after `wa` wrote it")]
    EditedScript,
}

type Read<T> = std::result::Result<T, BadSettings>;

impl SettingsFile {
    pub fn new(agent: &'static dyn Agent, project: &Path, scope: SettingScope) -> Result<Self> {
        let settings = agent.settings();
        let path = match scope {
            SettingScope::Private => project.join(settings.private_file),
            SettingScope::Shared => project.join(settings.shared_file),
            SettingScope::User => settings
                .user_file()
                .ok_or_else(|| OperationError::usage("the home folder is unknown", "set HOME"))?,
        };
        Ok(Self { agent, path, scope })
    }

    /// The different files from which the agent takes hooks in `project`.
    pub fn all(agent: &'static dyn Agent, project: &Path) -> Vec<Self> {
        let scopes = [
            SettingScope::User,
            SettingScope::Shared,
            SettingScope::Private,
        ];
        let files = scopes.map(|scope| Self::new(agent, project, scope));
        let mut files: Vec<Self> = files.into_iter().flatten().collect();
        files.dedup_by(|one, other| one.path == other.path);
        files
    }

    /// A file that does not exist reads as an empty one.
    /// The scope of a `command` in this file. Some agents have one file for both kinds of a
    /// project's setting, and there a path of this machine shows a private one.
    pub fn scope_of(&self, command: &HookCommand) -> SettingScope {
        let settings = self.agent.settings();
        let holds_both = settings.private_file == settings.shared_file;
        match self.scope {
            SettingScope::Shared if holds_both && Path::new(&command.program).is_absolute() => {
                SettingScope::Private
            }
            scope => scope,
        }
    }

    pub fn read(&self) -> Read<String> {
        match read_capped(&self.path, MAX_MIB << 20) {
            Ok(bytes) => Ok(String::from_utf8(bytes)?),
            Err(ReadError::Unreadable(cause))
                if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Ok(String::new())
            }
            Err(ReadError::TooLarge) => Err(BadSettings::TooLarge),
            Err(other) => Err(BadSettings::Unreadable(other)),
        }
    }

    pub fn find_hook(&self) -> Read<FoundHook> {
        let text = self.read()?;
        match self.agent.settings().registration {
            Registration::Script(template) => Ok(script::find_hook(&text, template)),
            Registration::Hooks { events, .. } => settings::find_hook(&text, events),
        }
    }

    /// `text` with `command`, which a shell reads as `line`.
    pub fn with_hook(&self, text: &str, command: &HookCommand, line: &str) -> Read<String> {
        match self.agent.settings().registration {
            Registration::Script(template) => script::with_hook(text, template, command),
            Registration::Hooks { events, version } => {
                settings::with_hook(text, events, version, line)
            }
        }
    }

    pub fn without_hook(&self) -> Read<WithoutHook> {
        let text = self.read()?;
        match self.agent.settings().registration {
            Registration::Script(_) => script::without_hook(&text),
            Registration::Hooks { .. } => match settings::without_hook(&text)? {
                // The link's target must lose the hook too, and is not this project's to delete.
                WithoutHook::Nothing if self.path.is_symlink() => {
                    Ok(WithoutHook::Text("{}\n".to_owned()))
                }
                rest => Ok(rest),
            },
        }
    }

    /// What the user has to do before the agent runs this file's hook.
    pub fn trust(&self) -> Option<&'static str> {
        match self.scope {
            SettingScope::User => self.agent.settings().user_trust,
            _ => self.agent.settings().project_trust,
        }
    }

    pub fn refusal(&self, cwd: &Path, why: &BadSettings) -> OperationError {
        let help = match why {
            BadSettings::ForeignScript | BadSettings::EditedScript => {
                "move the file away or delete it, and run this again"
            }
            _ => "correct the file or move it away, and run this again",
        };
        let message = format!("{} was left as it is, since {why}", shown(cwd, &self.path));
        OperationError::failed(codes::BAD_AGENT_SETTINGS, message, help)
    }
}
