//! The one workspace package that holds the helpers for all principles of a repository.

use std::path::{Path, PathBuf};

use serde_json::Value;
use wa_bundler::{Builder, workspace_lists};
use wa_common::files::{read_capped, real_or_given, shown};
use wa_common::text::without_bom;
use wa_runtime::disk::MAX_FILE_BYTES;
use wa_templates::{Helper, SHARED_LICENCE, SHARED_MANIFEST, SHARED_PACKAGE};

use super::plan::{FileChange, Plan};
use crate::authoring::editor_types::DOT_FOLDER;
use crate::json_edit::EditedJson;
use crate::{OperationError, Result};

/// Where a new package goes, from the workspace's root. It may be moved afterwards.
const PACKAGE_FOLDER: &str = "packages/wa-helpers";
const MANIFEST: &str = "package.json";
const NEW_MANIFEST: &str = "{\n  \"private\": true,\n  \"type\": \"module\"\n}\n";
const LOCK_FILE: &str = "package-lock.json";

/// How a principle declares the package.
pub(crate) const SPEC: &str = "*";

pub(crate) fn import_of(helper: &Helper) -> String {
    format!("{SHARED_PACKAGE}/{}", helper.name)
}

/// Plans the helper's copy in a package that `principle` can find.
pub(crate) fn provide(plan: &mut Plan, helper: &Helper, principle: &Path) -> Result<()> {
    // A build looks for packages from the principle's real place.
    let principle = real_or_given(principle);
    if let Some(package) = Builder::default().workspace_package(SHARED_PACKAGE, &principle) {
        return plan.copy_helper(helper, &package);
    }
    let root = workspace_root(plan.cwd, &principle)?;
    plan.copy_helper(helper, &root.join(PACKAGE_FOLDER))?;
    make_package(plan, &root.join(PACKAGE_FOLDER))?;
    list_package(plan, &root)
}

/// The nearest folder above `principle` that is the top of a project. Outside any project, it is
/// the working folder or else the principle's parent.
fn workspace_root(cwd: &Path, principle: &Path) -> Result<PathBuf> {
    let parent = principle.parent();
    let Some(parent) = parent.filter(|_| !principle.join(".git").exists()) else {
        return Err(OperationError::usage(
            "the principle is the top of its repository, so there is no place for a package",
            "leave out --shared, or move the principle into a folder of the repository",
        ));
    };
    let home = std::env::home_dir();
    for folder in parent.ancestors() {
        // What lies in the home folder itself belongs to no project.
        if home.as_deref() == Some(folder) {
            break;
        }
        let has = |name: &str| folder.join(name).exists();
        if has(MANIFEST) || has(DOT_FOLDER) || has(".git") {
            return Ok(folder.to_owned());
        }
    }
    Ok(if parent.starts_with(cwd) { cwd } else { parent }.to_owned())
}

fn make_package(plan: &mut Plan, folder: &Path) -> Result<()> {
    if !folder.join(MANIFEST).exists() {
        plan.add_new(folder.join(MANIFEST), SHARED_MANIFEST);
    } else if Manifest::read(plan.cwd, folder)?.value()["name"] != SHARED_PACKAGE {
        let path = shown(plan.cwd, folder);
        return Err(OperationError::usage(
            format!("{path} holds another package than {SHARED_PACKAGE}"),
            format!("copy the helper into that package without --shared, or move {path} away"),
        ));
    }
    let licence = folder.join("LICENSE");
    if !licence.exists() {
        plan.add_new(licence, SHARED_LICENCE);
    }
    Ok(())
}

fn list_package(plan: &mut Plan, root: &Path) -> Result<()> {
    if root.join(LOCK_FILE).exists() {
        let lock = shown(plan.cwd, &root.join(LOCK_FILE));
        let note = format!("Run `npm install` to add the package to {lock}, which `npm ci` needs.");
        plan.notes.push(note);
    }
    let manifest = Manifest::read(plan.cwd, root)?;
    if root.join("pnpm-lock.yaml").exists() {
        plan.notes.push(format!(
            "pnpm would look for the package in a registry. In pnpm-workspace.yaml, list \
             {PACKAGE_FOLDER} under `packages` and set `linkWorkspacePackages: true`. Then run \
             `pnpm install`."
        ));
    }
    if root.join("yarn.lock").exists() && manifest.value()["private"] != true {
        let note = format!(
            "yarn has workspaces only with \"private\": true in {}.",
            manifest.path
        );
        plan.notes.push(note);
    }
    if workspace_lists(&manifest.value(), PACKAGE_FOLDER) {
        return Ok(());
    }
    // yarn may have the list one level down.
    let patterns = match manifest.json.top.object_value("workspaces") {
        Some(workspaces) => workspaces.array_value_or_create("packages"),
        None => manifest.json.top.array_value_or_create("workspaces"),
    };
    let Some(patterns) = patterns else {
        return Err(refusal(&manifest.path, "its \"workspaces\" is not a list"));
    };
    patterns.append(PACKAGE_FOLDER.into());
    if !workspace_lists(&manifest.value(), PACKAGE_FOLDER) {
        let why = format!("its \"workspaces\" excludes {PACKAGE_FOLDER}");
        return Err(refusal(&manifest.path, why));
    }
    manifest.add_to(plan);
    Ok(())
}

/// Plans the package's entry under the `dependencies` of a `principle` that exists.
pub(super) fn declare(plan: &mut Plan, helper: &Helper, principle: &Path) -> Result<()> {
    let own_copy = principle.join(helper.entry.name);
    if own_copy.exists() {
        let path = shown(plan.cwd, &own_copy);
        let note = format!("{path} is a second copy. Delete it once nothing imports it.");
        plan.notes.push(note);
    }
    let manifest = Manifest::read(plan.cwd, principle)?;
    let Some(dependencies) = manifest.json.top.object_value_or_create("dependencies") else {
        let why = "its \"dependencies\" is not an object";
        return Err(refusal(&manifest.path, why));
    };
    if dependencies.get(SHARED_PACKAGE).is_some() {
        return Ok(());
    }
    dependencies.append(SHARED_PACKAGE, SPEC.into());
    manifest.add_to(plan);
    if principle.join(LOCK_FILE).exists() {
        let lock = shown(plan.cwd, &principle.join(LOCK_FILE));
        plan.notes.push(format!(
            "npm finds {SHARED_PACKAGE} only from the workspace's root. List the principle under \
             \"workspaces\" there, delete {lock}, and run `npm install` at the root."
        ));
    }
    Ok(())
}

/// A `package.json` to edit.
struct Manifest {
    file: PathBuf,
    /// The file as messages name it.
    path: String,
    json: EditedJson,
    change: FileChange,
}

impl Manifest {
    fn read(cwd: &Path, folder: &Path) -> Result<Self> {
        let file = folder.join(MANIFEST);
        let path = shown(cwd, &file);
        let mut text = NEW_MANIFEST.to_owned();
        let mut change = FileChange::Written;
        if file.symlink_metadata().is_ok() {
            let bytes = read_capped(&file, MAX_FILE_BYTES).map_err(|why| refusal(&path, why))?;
            text = String::from_utf8(bytes).map_err(|_| refusal(&path, "it is not UTF-8"))?;
            change = FileChange::Extended;
        }
        let json = EditedJson::parse(&text).map_err(|why| refusal(&path, why))?;
        Ok(Self {
            file,
            path,
            json,
            change,
        })
    }

    fn value(&self) -> Value {
        serde_json::from_str(without_bom(&self.json.text())).unwrap_or_default()
    }

    fn add_to(&self, plan: &mut Plan) {
        plan.add(self.file.clone(), &self.json.text(), self.change);
    }
}

fn refusal(path: &str, why: impl std::fmt::Display) -> OperationError {
    OperationError::failed(
        crate::codes::CANNOT_WRITE,
        format!("{path} cannot be extended: {why}"),
        "correct that file, and run the command again. Nothing was written",
    )
}
