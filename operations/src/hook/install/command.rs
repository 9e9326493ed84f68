//! The command that an agent starts.

use std::path::{Path, PathBuf};

use wa_activity::agents::Agent;
use wa_common::files::{real_or_given, slashed};

use super::quoting;
use crate::{OperationError, Result, codes};

const PROGRAM: &str = "wa";
pub(super) const NO_JOURNAL: &str = "--no-journal";
/// Ends a shell's line with success even where `wa` is missing, since Copilot denies a tool when
/// its hook fails. PowerShell 5 has no `||`.
const NEVER_FAIL: &str = " ; exit 0";

#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct HookCommand {
    pub program: String,
    /// The agent's name, if the paths start at the project.
    pub shared: Option<String>,
    pub principles: Vec<String>,
    pub log: Option<String>,
    pub has_no_journal: bool,
    /// Makes the command differ from that of any other setting, so that the hook can tell two
    /// settings from an action that is repeated.
    pub label: Option<String>,
}

/// What a line in an agent's settings has to do with `wa`.
pub(super) enum ShellLine {
    /// It starts the hook and does nothing else, so `wa` may replace or remove it.
    Hook(HookCommand),
    /// The user wrote it, and it starts the hook among other things.
    Custom,
    Unrelated,
}

impl HookCommand {
    /// This very binary and absolute paths, which work from any folder and with any `PATH`.
    pub fn local(label: String, roots: &[PathBuf], log: Option<&Path>) -> Result<Self> {
        let binary = std::env::current_exe().map_err(|cause| {
            let message = format!("the path of this program is unknown: {cause}");
            OperationError::failed(codes::SYSTEM_FAILED, message, "install with --shared")
        })?;
        let binary = without_version(&binary).unwrap_or(binary);
        Ok(Self {
            label: Some(label),
            ..Self::with_paths(word_of(&binary)?, roots, log, word_of)?
        })
    }

    /// The `wa` on the `PATH`, and paths from the project, which work in every clone.
    pub fn shared(
        agent: &dyn Agent,
        project: &Path,
        roots: &[PathBuf],
        log: Option<&Path>,
    ) -> Result<Self> {
        let spell = |path: &Path| from_project(project, path);
        Ok(Self {
            shared: Some(agent.name().to_owned()),
            ..Self::with_paths(PROGRAM.to_owned(), roots, log, spell)?
        })
    }

    fn with_paths(
        program: String,
        roots: &[PathBuf],
        log: Option<&Path>,
        spell: impl Fn(&Path) -> Result<String>,
    ) -> Result<Self> {
        Ok(Self {
            program,
            principles: roots
                .iter()
                .map(|root| spell(root))
                .collect::<Result<_>>()?,
            log: log.map(spell).transpose()?,
            ..Self::default()
        })
    }

    /// None unless `words` are those of `wa hook` and its options.
    pub fn from_words(words: &[String]) -> Option<Self> {
        if !starts_hook(words) {
            return None;
        }
        let mut command = Self {
            program: words.first()?.clone(),
            ..Self::default()
        };
        let mut rest = words.iter().skip(2).map(String::as_str);
        while let Some(word) = rest.next() {
            if word == NO_JOURNAL {
                command.has_no_journal = true;
                continue;
            }
            let (flag, value) = word
                .split_once('=')
                .or_else(|| Some((word, rest.next()?)))?;
            match flag {
                "-p" | "--principle" => command.principles.push(value.to_owned()),
                "--log" => command.log = Some(value.to_owned()),
                "--shared" => command.shared = Some(value.to_owned()),
                "--label" => command.label = Some(value.to_owned()),
                _ => return None,
            }
        }
        Some(command)
    }

    pub fn words(&self) -> Vec<String> {
        let shared = self.shared.iter().map(|agent| ["--shared", agent]);
        let principles = self.principles.iter().map(|path| ["-p", path]);
        let log = self.log.iter().map(|path| ["--log", path]);
        let label = self.label.iter().map(|label| ["--label", label]);
        let options = shared.chain(label).chain(principles).chain(log).flatten();
        let options = options.chain(self.has_no_journal.then_some(NO_JOURNAL));
        let words = [&self.program, "hook"].into_iter().chain(options);
        words.map(str::to_owned).collect()
    }

    /// The words, quoted for a shell.
    pub fn quoted(&self) -> Result<String> {
        quoting::line_of(&self.words())
    }

    /// The line for an agent's settings.
    pub fn line(&self) -> Result<String> {
        Ok(self.quoted()? + NEVER_FAIL)
    }

    /// Whether the program is there, and may be run. It is not started, since a setting may have
    /// come with someone else's repository.
    pub fn finds_program(&self, project: &Path) -> bool {
        if Path::new(&self.program).components().count() > 1 {
            return is_program(&project.join(&self.program));
        }
        // `npx` puts `node_modules/.bin` on the path for one command only, and not for the agent.
        let folders = std::env::var_os("PATH").unwrap_or_default();
        std::env::split_paths(&folders)
            .filter(|folder| !folder.ends_with("node_modules/.bin"))
            .any(|folder| is_program(&folder.join(&self.program)))
    }
}

impl ShellLine {
    pub fn parse(line: &str) -> Self {
        let line = line.strip_suffix(NEVER_FAIL).unwrap_or(line);
        let commands = quoting::simple_commands(line);
        let words_of = |command: &&str| shlex::split(command).unwrap_or_default();
        let commands: Vec<Vec<String>> = commands.iter().map(words_of).collect();
        if let [only] = commands.as_slice()
            && let Some(command) = HookCommand::from_words(only)
        {
            return Self::Hook(command);
        }
        let is_prefix = |word: &&String| word.contains('=') || *word == "npx";
        let has_hook =
            |words: &Vec<String>| starts_hook(&words[words.iter().take_while(is_prefix).count()..]);
        if commands.iter().any(has_hook) {
            Self::Custom
        } else {
            Self::Unrelated
        }
    }
}

/// pnpm keeps a package in `.pnpm/NAME@VERSION/node_modules/`, which an upgrade removes. Its link
/// in `.pnpm/node_modules/` follows the upgrade.
fn without_version(binary: &Path) -> Option<PathBuf> {
    let store = binary
        .ancestors()
        .find(|folder| folder.ends_with(".pnpm"))?;
    let inside = binary.strip_prefix(store).ok()?.iter().skip(1);
    let linked = store.join(inside.collect::<PathBuf>());
    (real_or_given(&linked) == real_or_given(binary)).then_some(linked)
}

fn starts_hook(words: &[String]) -> bool {
    let [program, subcommand, ..] = words else {
        return false;
    };
    let program = Path::new(program);
    let is_wa = program
        .file_name()
        .is_some_and(|name| name == PROGRAM || name == "wa.exe")
        || std::env::current_exe().is_ok_and(|binary| binary == program);
    is_wa && subcommand == "hook"
}

#[cfg(unix)]
fn is_program(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    path.metadata()
        .is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_program(path: &Path) -> bool {
    path.is_file() || path.with_extension("exe").is_file()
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
