//! The command that an agent starts.

use std::path::{Path, PathBuf};

use wa_activity::agents::Agent;
use wa_common::files::{real_or_given, slashed};

use super::quoting;
use crate::{OperationError, Result, codes};

const PROGRAM: &str = "wa";

pub(super) struct HookCommand {
    pub words: Vec<String>,
    /// The words, quoted for a shell.
    pub line: String,
}

impl HookCommand {
    /// This very binary and absolute paths, which work from any folder and with any `PATH`.
    pub fn local(roots: &[PathBuf], log: Option<&Path>) -> Result<Self> {
        let binary = std::env::current_exe().map_err(|cause| {
            let message = format!("the path of this program is unknown: {cause}");
            OperationError::failed(codes::SYSTEM_FAILED, message, "install with --shared")
        })?;
        let start = vec![word_of(&binary)?, "hook".to_owned()];
        Self::with_paths(start, roots, log, word_of)
    }

    /// The `wa` on the `PATH`, and paths from the project, which work in every clone.
    pub fn shared(
        agent: &dyn Agent,
        project: &Path,
        roots: &[PathBuf],
        log: Option<&Path>,
    ) -> Result<Self> {
        let start = [PROGRAM, "hook", "--shared", agent.name()].map(str::to_owned);
        Self::with_paths(start.into(), roots, log, |path| from_project(project, path))
    }

    fn with_paths(
        mut words: Vec<String>,
        roots: &[PathBuf],
        log: Option<&Path>,
        spell: impl Fn(&Path) -> Result<String>,
    ) -> Result<Self> {
        for root in roots {
            words.extend(["-p".to_owned(), spell(root)?]);
        }
        if let Some(log) = log {
            words.extend(["--log".to_owned(), spell(log)?]);
        }
        let line = quoting::line_of(&words)?;
        Ok(Self { words, line })
    }
}

/// Whether a shell's `line` starts this hook, with any arguments and from any `wa`.
pub(super) fn is_hook(line: &str) -> bool {
    let words = shlex::split(line).unwrap_or_default();
    let [program, subcommand, ..] = words.as_slice() else {
        return false;
    };
    let program = Path::new(program);
    let is_wa = program.file_stem().is_some_and(|name| name == PROGRAM)
        || std::env::current_exe().is_ok_and(|binary| binary == program);
    is_wa && subcommand == "hook"
}

/// Whether this `wa` came from npm, and an agent would find none on the `PATH`. `npx` puts
/// `node_modules/.bin` there for one command only.
pub(super) fn is_only_in_node_modules() -> bool {
    let is_from_npm = |path: &Path| path.iter().any(|part| part == "node_modules");
    if !std::env::current_exe().is_ok_and(|binary| is_from_npm(&binary)) {
        return false;
    }
    for folder in std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()) {
        let program = folder.join(PROGRAM);
        let exists = program.is_file() || program.with_extension("exe").is_file();
        if exists && !is_from_npm(&folder) {
            return false;
        }
    }
    true
}

fn word_of(path: &Path) -> Result<String> {
    if path.to_str().is_none() {
        return Err(OperationError::usage(
            format!("the path {} is not Unicode", path.display()),
            "rename it, since an agent's settings hold only text",
        ));
    }
    Ok(slashed(path))
}

fn from_project(project: &Path, path: &Path) -> Result<String> {
    let real_path = real_or_given(path);
    let inside = path.strip_prefix(project);
    let Ok(inside) = inside.or_else(|_| real_path.strip_prefix(real_or_given(project))) else {
        return Err(OperationError::usage(
            format!(
                "{} is outside the project, so a clone would not have it",
                path.display()
            ),
            "move it into the project, or leave out --shared",
        ));
    };
    let word = word_of(inside)?;
    if word.is_empty() {
        Ok(".".to_owned())
    } else if word.starts_with('-') {
        Ok(format!("./{word}"))
    } else {
        Ok(word)
    }
}
