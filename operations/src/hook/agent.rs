//! The agents that can run the hook, and where each keeps its settings.

use std::path::{Path, PathBuf};

use wa_activity::hook::HookEvent;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agent {
    Claude,
    Codex,
    Pi,
}

impl Agent {
    pub const ALL: [Self; 3] = [Self::Claude, Self::Codex, Self::Pi];

    /// The agent's name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Pi => "pi",
        }
    }

    /// The file of a project that registers the hook. Only Claude Code has a second one for
    /// settings that are not committed.
    pub(super) fn file(self, is_shared: bool) -> &'static str {
        match self {
            Self::Claude if is_shared => ".claude/settings.json",
            Self::Claude => ".claude/settings.local.json",
            Self::Codex => ".codex/hooks.json",
            Self::Pi => ".pi/extensions/wellactually.ts",
        }
    }

    /// The events that the agent's settings have to list. pi's extension chooses its own.
    pub(super) fn events(self) -> &'static [HookEvent] {
        match self {
            Self::Claude => &[
                HookEvent::SessionStart,
                HookEvent::UserPromptSubmit,
                HookEvent::PreToolUse,
                HookEvent::PostToolUse,
                HookEvent::PostToolUseFailure,
                HookEvent::SessionEnd,
            ],
            Self::Codex => &[
                HookEvent::UserPromptSubmit,
                HookEvent::PreToolUse,
                HookEvent::PostToolUse,
                HookEvent::PostCompact,
                HookEvent::SessionEnd,
            ],
            Self::Pi => &[],
        }
    }

    /// The project whose shared setting has started the hook. The agent may be working in any
    /// folder of it.
    pub(super) fn project_around(self, cwd: &Path) -> Option<PathBuf> {
        if self == Self::Claude
            && let Some(project) = std::env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from)
            && project.is_absolute()
        {
            return Some(project);
        }
        let has_setting = |folder: &&Path| folder.join(self.file(true)).exists();
        cwd.ancestors().find(has_setting).map(Path::to_owned)
    }
}
