//! `wa add`: copies a helper's source, since the registry builds with an SDK of its own.

mod manifest;
mod plan;
mod pnpm;
pub(super) mod shared;

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use wa_common::text::without_bom;
use wa_runtime::disk;

use crate::discover::{self, is_principle};
use crate::{Observer, Operation, OperationError, Report, Result};
pub use plan::{AddedFile, FileChange};
pub(super) use plan::{EditedCopies, Plan};

/// Copy a helper's source into a principle or a workspace package, or update an unedited copy.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AddRequest {
    /// syntax (patterns in code), code (skips comments and strings), written (the written lines
    /// without those), shell (finds and matches commands) or predicate.
    pub helper: String,
    /// The principle or the package. The default is the working folder.
    pub path: Option<PathBuf>,
    /// Copy it into one workspace package for all principles, and declare that in the principle.
    #[serde(default)]
    pub shared: bool,
    /// Replace a copy that was edited. The edits are lost.
    #[serde(default)]
    pub force: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct AddReport {
    /// What to import the helper from.
    pub import: String,
    /// The helper's own file comes first.
    pub files: Vec<AddedFile>,
    /// What is left for the author to do.
    pub notes: Vec<String>,
}

impl Report for AddReport {}

impl Operation for AddRequest {
    type Part = ();
    type Report = AddReport;

    fn run(&self, cwd: &Path, _: &mut dyn Observer<()>) -> Result<AddReport> {
        let Some(helper) = wa_templates::helper(&self.helper) else {
            let names = Vec::from_iter(wa_templates::helpers().map(|helper| helper.name));
            return Err(OperationError::usage(
                format!("there is no helper {}", self.helper),
                format!("choose one of {}", names.join(", ")),
            ));
        };
        let roots = discover::roots(cwd, self.path.as_slice())?;
        let named = self.path.as_deref().unwrap_or(Path::new("."));
        let [root] = &roots[..] else {
            return Err(OperationError::usage(
                format!("more than one principle has the id {}", named.display()),
                "name its folder",
            ));
        };

        let edited_copies = if self.force {
            EditedCopies::Replace
        } else {
            EditedCopies::Refuse
        };
        let mut plan = Plan::new(cwd, edited_copies);
        let import = if self.shared {
            let Some(principle) = principle_around(root) else {
                return Err(OperationError::usage(
                    format!("{} is not a principle", named.display()),
                    format!("name one: wa add {} PATH --shared", helper.name),
                ));
            };
            shared::provide(&mut plan, &helper, principle)?;
            shared::declare(&mut plan, &helper, principle)?;
            shared::import_of(&helper)
        } else {
            let Some(folder) = home_of(root) else {
                return Err(OperationError::usage(
                    format!("{} is neither a principle nor a package", named.display()),
                    format!("name one: wa add {} PATH", helper.name),
                ));
            };
            plan.copy_helper(&helper, folder)?;
            format!("./{}", helper.entry.name)
        };
        plan.write()?;
        Ok(AddReport {
            import,
            files: plan.files,
            notes: plan.notes,
        })
    }
}

fn principle_around(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| is_principle(folder))
}

/// The top of the principle that `path` is in, or else `path` if it is a folder of a package.
fn home_of(path: &Path) -> Option<&Path> {
    if let Some(principle) = principle_around(path) {
        return Some(principle);
    }
    let read_manifest = |folder: &Path| disk::read_text(&folder.join("package.json")).ok();
    let text = path.ancestors().find_map(read_manifest)?;
    let manifest: Value = serde_json::from_str(without_bom(&text)).ok()?;
    let is_package = manifest["name"].is_string() && manifest["workspaces"].is_null();
    (is_package && path.is_dir()).then_some(path)
}
