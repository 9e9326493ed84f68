//! The user's own files that a shared package has to be named in.

use std::path::{Path, PathBuf};

use serde_json::Value;
use wa_common::files::{read_capped, shown};
use wa_common::text::without_bom;
use wa_runtime::disk::MAX_FILE_BYTES;

use super::plan::{FileChange, Plan};
use crate::json_edit::EditedJson;
use crate::{OperationError, Result, codes};

pub(super) const MANIFEST: &str = "package.json";
const NEW_MANIFEST: &str = "{\n  \"private\": true,\n  \"type\": \"module\"\n}\n";

/// A `package.json` to edit.
pub(super) struct Manifest {
    file: PathBuf,
    /// The file as messages name it.
    pub path: String,
    pub json: EditedJson,
    change: FileChange,
}

impl Manifest {
    pub fn read(cwd: &Path, folder: &Path) -> Result<Self> {
        let file = folder.join(MANIFEST);
        let path = shown(cwd, &file);
        let (text, change) = read_to_extend(cwd, &file, NEW_MANIFEST)?;
        let json = EditedJson::parse(&text).map_err(|why| refusal(&path, why))?;
        Ok(Self {
            file,
            path,
            json,
            change,
        })
    }

    pub fn value(&self) -> Value {
        serde_json::from_str(without_bom(&self.json.text())).unwrap_or_default()
    }

    pub fn add_to(&self, plan: &mut Plan) {
        plan.add(self.file.clone(), &self.json.text(), self.change);
    }
}

/// The text of `file`, or `new` if there is none, and what writing it then is.
pub(super) fn read_to_extend(cwd: &Path, file: &Path, new: &str) -> Result<(String, FileChange)> {
    if file.symlink_metadata().is_err() {
        return Ok((new.to_owned(), FileChange::Written));
    }
    let path = shown(cwd, file);
    let bytes = read_capped(file, MAX_FILE_BYTES).map_err(|why| refusal(&path, why))?;
    let text = String::from_utf8(bytes).map_err(|_| refusal(&path, "it is not UTF-8"))?;
    Ok((text, FileChange::Extended))
}

pub(super) fn refusal(path: &str, why: impl std::fmt::Display) -> OperationError {
    OperationError::failed(
        codes::CANNOT_WRITE,
        format!("{path} cannot be extended: {why}"),
        "correct that file, and run the command again. Nothing was written",
    )
}
