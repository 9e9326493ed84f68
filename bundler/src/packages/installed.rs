//! Finds and reads packages on the disk: in `node_modules` upwards, through links, and then among
//! the members of a workspace.

use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;
use wa_common::Diagnostic;
use wa_common::files::{real_or_given, slashed};
use wa_runtime::Files;

use super::workspace::{self, WorkspaceMembers};
use super::{MANIFEST_FILE, Package, licence, origin, vendored};
use crate::codes;
use crate::inputs::{DiskCache, Inputs, PathContent, names_in};
use crate::memo::Memo;

/// The packages on the disk, read once for all the principles of a run.
#[derive(Default)]
pub struct InstalledPackages {
    disk: DiskCache,
    packages: InputsMemo<PackageLocation, Result<Arc<Package>, Diagnostic>>,
    /// The members of each workspace, by its root.
    workspaces: InputsMemo<PathBuf, Arc<WorkspaceMembers>>,
    lock_files: Memo<PathBuf, Arc<Value>>,
    real_paths: Memo<PathBuf, PathBuf>,
}

#[derive(PartialEq, Eq, Hash)]
struct PackageLocation {
    name: String,
    folder: PathBuf,
}

/// A memo for work that reads the disk. Every build that takes a value also gets the inputs that
/// were read for it, as if it had done the work.
struct InputsMemo<K, V>(Memo<K, WithInputs<V>>);

#[derive(Clone)]
struct WithInputs<V> {
    value: V,
    inputs: Arc<Inputs>,
}

impl<K, V> Default for InputsMemo<K, V> {
    fn default() -> Self {
        Self(Memo::default())
    }
}

impl<K: Eq + Hash, V: Clone> InputsMemo<K, V> {
    fn get(&self, key: K, inputs: &mut Inputs, make: impl FnOnce(&mut Inputs) -> V) -> V {
        let made = self.0.get(key, || {
            let mut inputs = Inputs::new();
            let value = make(&mut inputs);
            let inputs = Arc::new(inputs);
            WithInputs { value, inputs }
        });
        for (path, stamp) in made.inputs.iter() {
            inputs.insert(path.clone(), *stamp);
        }
        made.value
    }
}

impl InstalledPackages {
    /// The package `name` as seen from the folder `start`.
    pub fn find(
        &self,
        name: &str,
        start: &Path,
        inputs: &mut Inputs,
    ) -> Result<Option<Arc<Package>>, Diagnostic> {
        let Some(folder) = self.find_folder(name, start, inputs) else {
            return Ok(None);
        };
        let location = PackageLocation {
            name: name.to_owned(),
            folder: folder.clone(),
        };
        let load = |inputs: &mut Inputs| self.load(name, &folder, inputs);
        let package = self.packages.get(location, inputs, load)?;
        Ok(Some(package))
    }

    /// The text of the file at `path` inside `package`, if there is one.
    pub fn read(
        &self,
        package: &Package,
        path: &str,
        inputs: &mut Inputs,
    ) -> Result<Option<Arc<str>>, Diagnostic> {
        match &package.root {
            Some(root) => self.read_inside(root, path, inputs),
            None => Ok(None),
        }
    }

    /// The members of the workspace whose root is `root`, if it is one.
    pub fn members(&self, root: &Path, inputs: &mut Inputs) -> Arc<WorkspaceMembers> {
        let list = |inputs: &mut Inputs| Arc::new(workspace::members(root, &self.disk, inputs));
        self.workspaces.get(root.to_owned(), inputs, list)
    }

    fn find_folder(&self, name: &str, start: &Path, inputs: &mut Inputs) -> Option<PathBuf> {
        for ancestor in start.ancestors() {
            let folder = ancestor.join("node_modules").join(name);
            if self
                .disk
                .text(&folder.join(MANIFEST_FILE), inputs)
                .is_some()
            {
                return Some(folder);
            }
        }
        self.workspace_member(name, start, inputs)
    }

    /// The folder of the package `name` in the nearest workspace around `start` that has one.
    pub fn workspace_member(
        &self,
        name: &str,
        start: &Path,
        inputs: &mut Inputs,
    ) -> Option<PathBuf> {
        for root in start.ancestors() {
            if let Some(folder) = self.members(root, inputs).get(name) {
                return Some(folder.clone());
            }
        }
        None
    }

    fn load(
        &self,
        name: &str,
        folder: &Path,
        inputs: &mut Inputs,
    ) -> Result<Arc<Package>, Diagnostic> {
        let root = self.real_path(folder);
        // Its stamp changes when a licence file is added.
        self.disk.content(&root, inputs);
        let mut metadata_files = Files::new();
        for file in names_in(&root) {
            if file != MANIFEST_FILE && !licence::is_licence_file(&file) {
                continue;
            }
            if let Some(text) = self.read_inside(&root, &file, inputs)? {
                metadata_files.insert(file, text);
            }
        }
        if let Some(origin) = self.origin_of(folder, inputs) {
            metadata_files.insert(origin::FILE.to_owned(), origin.into());
        }
        Package::new(name, Some(root), metadata_files).map(Arc::new)
    }

    fn read_inside(
        &self,
        root: &Path,
        path: &str,
        inputs: &mut Inputs,
    ) -> Result<Option<Arc<str>>, Diagnostic> {
        let file = root.join(path);
        let text = match self.disk.content(&file, inputs) {
            PathContent::Text(text) => text,
            PathContent::TooLarge => return Err(vendored::over_limit(&slashed(&file))),
            PathContent::Nothing | PathContent::Folder(_) => return Ok(None),
        };
        if let Ok(inner) = self.real_path(&file).strip_prefix(root)
            && !inner
                .iter()
                .any(|part| part.as_encoded_bytes().starts_with(b"."))
        {
            return Ok(Some(text));
        }
        let file = slashed(&file);
        let message = format!("{file} is a dot file, or a link to somewhere outside its package");
        Err(Diagnostic::new(codes::PACKAGE_UNREADABLE, message)
            .help("an upload carries neither: put a plain copy in the package"))
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        let resolve = || real_or_given(path);
        self.real_paths.get(path.to_owned(), resolve)
    }

    /// The repository and commit that npm installed `folder` from, if it came from one.
    fn origin_of(&self, folder: &Path, inputs: &mut Inputs) -> Option<String> {
        let node_modules = folder
            .ancestors()
            .find(|path| path.ends_with("node_modules"))?;
        // npm keeps one lock file at the root of a workspace, also for what it installs further
        // down.
        for project in node_modules.parent()?.ancestors() {
            let lock_path = project.join("node_modules/.package-lock.json");
            let Some(text) = self.disk.text(&lock_path, inputs) else {
                continue;
            };
            let parse = || Arc::new(serde_json::from_str(&text).unwrap_or_default());
            let lock = self.lock_files.get(lock_path, parse);
            let key = slashed(folder.strip_prefix(project).ok()?);
            if let Some(resolved) = lock["packages"][key]["resolved"].as_str() {
                return origin::from_resolved(resolved);
            }
        }
        // A package that `wa pull` wrote is in no lock file, and states its origin itself.
        let stated = self.disk.text(&folder.join(origin::FILE), inputs)?;
        Some(stated.to_string())
    }
}
