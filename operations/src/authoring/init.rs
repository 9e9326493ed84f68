//! `wa init`: types for the editor, ignore rules and a CI workflow. Only the types are ever
//! rewritten.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use wa_activity::git::repository_top;
use wa_common::files::{ReadError, absolute, read_capped};
use wa_common::text::without_bom;

use super::editor_types::{self, DOT_FOLDER};
use crate::discover::Search;
use crate::error::write_files;
use crate::{Observer, Operation, OperationError, Report, Result, write_file};

const IGNORED: [&str; 2] = ["node_modules", DOT_FOLDER];
const MAX_FILE_BYTES: usize = 16 << 20;
const WORKFLOW: &str = ".github/workflows/principles.yml";

pub struct InitRequest {
    pub dir: PathBuf,
}

pub struct InitReport {
    pub files: Vec<(PathBuf, SetupChange)>,
    /// What the author's own `tsconfig.json` has to extend, if it does not yet.
    pub missing_extends: Option<String>,
    /// The top of the repository, if the workflow was written below it, where GitHub does not look.
    pub repository_above: Option<PathBuf>,
}

impl Report for InitReport {}

/// What `wa init` did at one path.
pub enum SetupChange {
    TypesWritten,
    Written,
    Kept,
    RulesAdded(Vec<String>),
}

impl Operation for InitRequest {
    type Part = ();
    type Report = InitReport;

    fn run(&self, cwd: &Path, _: &mut dyn Observer<()>) -> Result<InitReport> {
        let root = absolute(cwd, &self.dir);
        editor_types::write_types(&root.join(DOT_FOLDER), &BTreeMap::new())?;
        let mut files = vec![(root.join(DOT_FOLDER), SetupChange::TypesWritten)];
        // A principle that was made before `wa init` has types of its own, which a clone lacks.
        for folder in Search::of(std::slice::from_ref(&root)).principles {
            let config = text_of(&folder.join("tsconfig.json"));
            if folder != root && config.contains(&format!("\"./{DOT_FOLDER}/tsconfig.json\"")) {
                let types = folder.join(DOT_FOLDER);
                write_files(&editor_types::own_type_files(&types))?;
                files.push((types, SetupChange::TypesWritten));
            }
        }

        let config = editor_types::tsconfig(DOT_FOLDER);
        for (name, text) in [
            ("tsconfig.json", &*config),
            (WORKFLOW, wa_templates::WORKFLOW),
        ] {
            let path = root.join(name);
            if path.symlink_metadata().is_ok() {
                files.push((path, SetupChange::Kept));
            } else {
                write_file(&path, text)?;
                files.push((path, SetupChange::Written));
            }
        }
        let ignore_file = root.join(".gitignore");
        let change = add_ignore_rules(&ignore_file)?;
        files.push((ignore_file, change));

        let types_config = format!("{DOT_FOLDER}/tsconfig.json");
        let mut missing_extends = None;
        if !text_of(&root.join("tsconfig.json")).contains(&types_config) {
            missing_extends = Some(format!("./{types_config}"));
        }
        let top = repository_top(&root);
        Ok(InitReport {
            repository_above: top.filter(|top| *top != root).map(Path::to_owned),
            files,
            missing_extends,
        })
    }
}

fn text_of(path: &Path) -> String {
    String::from_utf8_lossy(&read_capped(path, MAX_FILE_BYTES).unwrap_or_default()).into_owned()
}

/// Appends the rules that are missing, with the file's own line ends.
fn add_ignore_rules(path: &Path) -> Result<SetupChange> {
    let mut bytes = match read_capped(path, MAX_FILE_BYTES) {
        Ok(bytes) => bytes,
        Err(ReadError::Unreadable(cause)) if cause.kind() == ErrorKind::NotFound => Vec::new(),
        Err(cause) => return Err(OperationError::cannot_write(path, cause)),
    };
    let text = String::from_utf8_lossy(&bytes).into_owned();
    let mut missing = Vec::new();
    for name in IGNORED {
        let ignores = |line: &str| line.trim().trim_start_matches("**").trim_matches('/') == name;
        if !without_bom(&text).lines().any(ignores) {
            missing.push(format!("{name}/"));
        }
    }
    if missing.is_empty() {
        return Ok(SetupChange::Kept);
    }
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    if !text.is_empty() && !text.ends_with('\n') {
        bytes.extend(newline.bytes());
    }
    for rule in &missing {
        bytes.extend(format!("{rule}{newline}").bytes());
    }
    write_file(path, bytes)?;
    Ok(SetupChange::RulesAdded(missing))
}
