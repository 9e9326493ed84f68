//! `wa init`: types for the editor, ignore rules and a CI workflow. Only the types are ever
//! rewritten.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use wa_activity::git::repository_top;
use wa_common::files::{ReadError, absolute, read_capped, shown};
use wa_common::text::without_bom;

use super::application::has_application_scripts;
use super::editor_types::{self, DOT_FOLDER};
use crate::discover::{self, Search};
use crate::error::write_files;
use crate::{Observer, Operation, OperationError, Report, Result, write_file};

const IGNORED: [&str; 2] = ["node_modules", DOT_FOLDER];
const MAX_FILE_BYTES: usize = 16 << 20;
/// Where an application's principles go, unless it has some already.
const PRINCIPLES_FOLDER: &str = "principles";
const WORKFLOW: &str = ".github/workflows/principles.yml";

pub struct InitRequest {
    pub dir: PathBuf,
}

pub struct InitReport {
    pub files: Vec<(PathBuf, SetupChange)>,
    /// The folder for new principles, if the repository is an application's.
    pub principles_folder: Option<String>,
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
        let is_application = is_application(&root);
        let mut homes = vec![root.clone()];
        if is_application {
            homes = folders_for_principles(&root);
        }
        let mut files = Vec::new();
        for home in &homes {
            let types = home.join(DOT_FOLDER);
            editor_types::write_types(&types, &BTreeMap::new())?;
            files.push((types, SetupChange::TypesWritten));
            let config = editor_types::tsconfig(DOT_FOLDER);
            files.push(write_if_absent(home.join("tsconfig.json"), &config)?);
        }
        // A principle that was made before `wa init` has types of its own, which a clone lacks.
        for folder in Search::of(std::slice::from_ref(&root)).principles {
            let config = text_of(&folder.join("tsconfig.json"));
            if folder != root && config.contains(&format!("\"./{DOT_FOLDER}/tsconfig.json\"")) {
                let types = folder.join(DOT_FOLDER);
                write_files(&editor_types::own_type_files(&types))?;
                files.push((types, SetupChange::TypesWritten));
            }
        }

        let principles_folder = match &homes[..] {
            [only] if is_application => Some(shown(&root, only)),
            _ => None,
        };
        let workflow = workflow(principles_folder.as_deref());
        files.push(write_if_absent(root.join(WORKFLOW), &workflow)?);
        let ignore_file = root.join(".gitignore");
        let change = add_ignore_rules(&ignore_file)?;
        files.push((ignore_file, change));

        let top = repository_top(&root);
        Ok(InitReport {
            repository_above: top.filter(|top| *top != root).map(Path::to_owned),
            files,
            principles_folder,
        })
    }
}

/// Whether a `tsconfig.json` of ours at `root` would be in the way of the repository's own code.
fn is_application(root: &Path) -> bool {
    let has_config = ["tsconfig.json", "jsconfig.json"].map(|name| root.join(name).exists());
    !editor_types::extends_types(root)
        && (has_config.contains(&true) || has_application_scripts(root))
}

/// The folders of an application that hold nothing but principles and their shared packages.
fn folders_for_principles(root: &Path) -> Vec<PathBuf> {
    let search = discover::for_hook(root, &[]);
    if search.principles.is_empty() {
        return vec![root.join(PRINCIPLES_FOLDER)];
    }
    let holds_other_code = |folder: &PathBuf| {
        let entries = folder.read_dir().into_iter().flatten().flatten();
        entries.into_iter().any(|entry| {
            let (name, path) = (entry.file_name(), entry.path());
            let is_code = path.is_dir() || wa_bundler::is_code(&name.to_string_lossy());
            let is_ours = name == "packages" || discover::is_principle(&path);
            is_code && !is_ours && wa_bundler::is_own_name(&name.to_string_lossy())
        })
    };
    let mut folders = search.holding_folders(root);
    folders.retain(|folder| folder.ends_with(PRINCIPLES_FOLDER) || !holds_other_code(folder));
    folders
}

/// In an application, the commands name the `folder` of the principles, so that they leave the
/// application's own packages and tests alone.
fn workflow(folder: Option<&str>) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "/._-".contains(letter);
    let Some(folder) = folder.filter(|folder| folder.chars().all(is_plain)) else {
        return wa_templates::WORKFLOW.to_owned();
    };
    wa_templates::WORKFLOW
        .replace("wa test", &format!("wa test {folder}"))
        .replace("wa check", &format!("wa check {folder}"))
        .replace("wa review", &format!("wa review -p {folder}"))
}

fn write_if_absent(path: PathBuf, text: &str) -> Result<(PathBuf, SetupChange)> {
    if path.symlink_metadata().is_ok() {
        return Ok((path, SetupChange::Kept));
    }
    write_file(&path, text)?;
    Ok((path, SetupChange::Written))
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
