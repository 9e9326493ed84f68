//! `wa new`: a principle whose tests pass at once.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wa_bundler::{ADVICE_FILE, check_id, is_code, is_own_name};
use wa_common::files::{absolute, shown};
use wa_templates::TEMPLATES;

use super::editor_types::{self, DOT_FOLDER};
use crate::discover::{FIXTURES, id_of};
use crate::error::write_files;
use crate::{Observer, Operation, OperationError, Report, Result};

/// Make a principle whose tests pass at once. It never overwrites.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRequest {
    /// The new folder. Its name is the id: a-z, 0-9 and dashes.
    pub dir: PathBuf,
    /// write (the default), read, delete, prompt, command, output, tool, project or advice.
    pub template: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct NewReport {
    pub id: String,
    pub path: String,
    pub template: String,
    pub files: Vec<String>,
}

impl Report for NewReport {}

impl Operation for NewRequest {
    type Part = ();
    type Report = NewReport;

    fn run(&self, cwd: &Path, _: &mut dyn Observer<()>) -> Result<NewReport> {
        let template = self.template.as_deref().unwrap_or(TEMPLATES[0]);
        if !TEMPLATES.contains(&template) {
            return Err(OperationError::wrong_call(
                format!("there is no template {template}"),
                format!("choose one of {}", TEMPLATES.join(", ")),
            ));
        }
        let folder = absolute(cwd, &self.dir);
        let path = shown(cwd, &folder);
        check_place(&folder, &path)?;

        let mut files = Vec::new();
        for (name, text) in wa_templates::principle(template) {
            files.push((name, text.to_owned()));
        }
        let has_code = files.iter().any(|(name, _)| is_code(name));
        let mut to_write = Vec::new();
        if has_code && !editor_types::provides_types(&folder) {
            to_write = editor_types::own_type_files(&folder.join(DOT_FOLDER));
            let config = editor_types::tsconfig(DOT_FOLDER);
            files.push(("tsconfig.json".to_owned(), config));
        }
        for (name, text) in &files {
            to_write.push((folder.join(name), text.clone()));
        }
        // Half a principle would be in the way of the next try.
        write_files(&to_write)?;
        Ok(NewReport {
            id: id_of(&folder),
            path,
            template: template.to_owned(),
            files: files.into_iter().map(|(name, _)| name).collect(),
        })
    }
}

/// Refuses a `folder` in which a new principle would overwrite files or never be found.
fn check_place(folder: &Path, path: &str) -> Result<()> {
    let id = id_of(folder);
    if let Err(diagnostic) = check_id(&id) {
        return Err(OperationError {
            is_wrong_call: true,
            diagnostic,
        });
    }
    if id == FIXTURES {
        return Err(OperationError::wrong_call(
            "a folder named fixtures is never searched for principles",
            "choose another name",
        ));
    }
    let mut entries = folder.read_dir().into_iter().flatten().flatten();
    let has_files = entries.any(|entry| is_own_name(&entry.file_name().to_string_lossy()));
    if has_files || folder.is_file() {
        return Err(OperationError::wrong_call(
            format!("{path} already exists, and is not empty"),
            "choose another name: wa new never overwrites",
        ));
    }
    for above in folder.ancestors().skip(1) {
        if above.join(ADVICE_FILE).exists() {
            return Err(OperationError::wrong_call(
                format!("{path} would lie inside the principle {}", id_of(above)),
                "make it beside that one",
            ));
        }
    }
    Ok(())
}
