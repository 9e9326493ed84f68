//! The one workspace package that holds the helpers for all principles of a repository.

use std::path::{Path, PathBuf};

use wa_activity::git::{is_home_or_root, is_repository_top};
use wa_bundler::{Builder, workspace_lists};
use wa_common::files::{real_or_given, shown, slashed};
use wa_templates::{Helper, SHARED_FOLDER, SHARED_LICENCE, SHARED_MANIFEST, SHARED_PACKAGE};

use super::manifest::{MANIFEST, Manifest, refusal};
use super::plan::Plan;
use super::pnpm::{self, PnpmWorkspace};
use crate::authoring::application::has_application_scripts;
use crate::authoring::editor_types::DOT_FOLDER;
use crate::{OperationError, Result};

const LOCK_FILE: &str = "package-lock.json";
const LOCK_FILES: [&str; 4] = [LOCK_FILE, pnpm::LOCK_FILE, "yarn.lock", "bun.lock"];
/// Files that `wa init` writes. A fresh clone has only the second.
const INIT_FILES: [&str; 2] = [".wa/tsconfig.json", ".github/workflows/principles.yml"];

/// How a principle declares the package.
pub(crate) const SPEC: &str = "*";

pub(crate) fn import_of(helper: &Helper) -> String {
    format!("{SHARED_PACKAGE}/{}", helper.name)
}

/// Whether a new `principle` takes the shared copy without being asked to: it can already import
/// one, or `wa init` has set up the project.
pub(crate) fn is_default(principle: &Path) -> bool {
    let principle = real_or_given(principle);
    let above = principle.ancestors().skip(1);
    let mut above = above.take_while(|folder| !is_home_or_root(folder));
    existing_package(&principle).is_some()
        || above.any(|folder| INIT_FILES.iter().any(|file| folder.join(file).is_file()))
}

fn existing_package(principle: &Path) -> Option<PathBuf> {
    Builder::default().workspace_package(SHARED_PACKAGE, principle)
}

/// Plans the helper's copy in a package that `principle` can find.
pub(crate) fn provide(plan: &mut Plan, helper: &Helper, principle: &Path) -> Result<()> {
    // A build looks for packages from the principle's real place.
    let principle = real_or_given(principle);
    if let Some(package) = existing_package(&principle) {
        return plan.copy_helper(helper, &package);
    }
    let root = workspace_root(plan.cwd, &principle)?;
    plan.copy_helper(helper, &root.join(SHARED_FOLDER))?;
    make_package(plan, &root.join(SHARED_FOLDER))?;
    list_package(plan, &root)
}

/// The folder whose workspace gets the package.
///
/// That is the project's top, unless a new member would break the project: `npm run --workspaces`
/// fails on one that lacks the script, and `npm ci` on one that the lock file lacks. The principles
/// then get a workspace of their own, in their parent folder.
fn workspace_root(cwd: &Path, principle: &Path) -> Result<PathBuf> {
    let no_place = |why: &str| {
        OperationError::usage(
            format!("{why}, so there is no place for a shared package"),
            "leave out --shared, or move the principle into a folder such as principles/",
        )
    };
    let Some(parent) = principle.parent().filter(|_| !is_repository_top(principle)) else {
        return Err(no_place("the principle is the top of its repository"));
    };
    let is_top = |folder: &&Path| {
        let markers = [MANIFEST, DOT_FOLDER, pnpm::WORKSPACE_FILE];
        is_repository_top(folder) || markers.iter().any(|name| folder.join(name).exists())
    };
    let mut above = parent.ancestors().take_while(|one| !is_home_or_root(one));
    let Some(top) = above.find(is_top) else {
        return Ok(if parent.starts_with(cwd) { cwd } else { parent }.to_owned());
    };

    let manifest = Manifest::read(cwd, top)?.value();
    let pnpm = PnpmWorkspace::read(cwd, top)?;
    let is_member = |folder: &Path| {
        let path = slashed(folder.strip_prefix(top).unwrap_or(folder));
        workspace_lists(&manifest, &path) || pnpm.lists(&path)
    };
    // The package manager installs a member's dependencies, so it has to know the package.
    if is_member(principle) {
        return Ok(top.to_owned());
    }
    let is_application = has_application_scripts(top);
    let is_locked = LOCK_FILES.iter().any(|name| top.join(name).exists());
    let can_nest = parent != top && !is_member(parent) && !is_member(&parent.join(SHARED_FOLDER));
    if can_nest && (is_application || is_locked || pnpm.exists()) {
        Ok(parent.to_owned())
    } else if is_application {
        Err(no_place(
            "a new package would join the application's workspace",
        ))
    } else {
        Ok(top.to_owned())
    }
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
    PnpmWorkspace::read(plan.cwd, root)?.link(plan, &manifest.value(), SHARED_FOLDER)?;
    if root.join("yarn.lock").exists() && manifest.value()["private"] != true {
        let note = format!(
            "yarn has workspaces only with \"private\": true in {}.",
            manifest.path
        );
        plan.notes.push(note);
    }
    if workspace_lists(&manifest.value(), SHARED_FOLDER) {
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
    patterns.append(SHARED_FOLDER.into());
    if !workspace_lists(&manifest.value(), SHARED_FOLDER) {
        let why = format!("its \"workspaces\" excludes {SHARED_FOLDER}");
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
