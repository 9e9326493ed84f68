//! `wa add`: copies a helper module, since the registry builds with an SDK of its own.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use wa_common::files::shown;
use wa_common::text::without_bom;
use wa_runtime::disk;

use crate::discover::{self, is_principle};
use crate::{Observer, Operation, OperationError, Report, Result, codes, write_file};

/// Copy a helper module into a principle or a workspace package.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AddRequest {
    /// The helper's name, such as code or shell.
    pub helper: String,
    /// The principle or the package. The default is the working folder.
    pub path: Option<PathBuf>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AddReport {
    /// The helper's file.
    pub path: String,
    /// What to import the helper from.
    pub import: String,
    pub was_there: bool,
}

impl Report for AddReport {}

impl Operation for AddRequest {
    type Part = ();
    type Report = AddReport;

    fn run(&self, cwd: &Path, _: &mut dyn Observer<()>) -> Result<AddReport> {
        let Some(helper) = wa_templates::helpers().find(|helper| helper.name == self.helper) else {
            return Err(OperationError::wrong_call(
                format!("there is no helper {}", self.helper),
                "`wa add` lists the helpers",
            ));
        };
        let roots = discover::roots(cwd, self.path.as_slice())?;
        let named = self.path.as_deref().unwrap_or(Path::new("."));
        let [root] = &roots[..] else {
            return Err(OperationError::wrong_call(
                format!("more than one principle has the id {}", named.display()),
                "name its folder",
            ));
        };
        let Some(folder) = home_of(root) else {
            return Err(OperationError::wrong_call(
                format!("{} is neither a principle nor a package", named.display()),
                format!("name one: wa add {} PATH", helper.name),
            ));
        };

        let name = format!("{}.ts", helper.name);
        let file = folder.join(&name);
        let path = shown(cwd, &file);
        let was_there = file.symlink_metadata().is_ok();
        if !was_there {
            write_file(&file, helper.text)?;
        } else if !disk::read_text(&file).is_ok_and(|text| helper.is_unedited(without_bom(&text))) {
            return Err(OperationError::failed(
                codes::HELPER_EDITED,
                format!("{path} exists and differs from the helper, so it was kept"),
                "to get a fresh copy, move that file away first",
            ));
        }
        Ok(AddReport {
            path,
            import: format!("./{name}"),
            was_there,
        })
    }
}

/// The top of the principle that `path` is in, or else `path` if it is a folder of a package.
fn home_of(path: &Path) -> Option<&Path> {
    if let Some(principle) = path.ancestors().find(|folder| is_principle(folder)) {
        return Some(principle);
    }
    let read_manifest = |folder: &Path| disk::read_text(&folder.join("package.json")).ok();
    let text = path.ancestors().find_map(read_manifest)?;
    let manifest: Value = serde_json::from_str(without_bom(&text)).ok()?;
    let is_package = manifest["name"].is_string() && manifest["workspaces"].is_null();
    (is_package && path.is_dir()).then_some(path)
}
