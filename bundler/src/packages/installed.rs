//! Finds packages on the disk: in `node_modules` upwards, through links, and then among workspace siblings.

use crate::codes;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;
use wa_common::files::slashed;
use wa_runtime::Files;
use wa_runtime::globs::Globs;

use super::{MARKER, Package, licence, spec, too_much};
use crate::inputs::{Disk, Found, Inputs, Memo};
use wa_common::Diagnostic;

/// How far `**` in a workspace pattern looks down.
const DEEPEST_WORKSPACE: usize = 5;

/// What was worked out once, with what that read.
type Recorded<T> = (T, Arc<Inputs>);

type Loaded = Result<Arc<Package>, Diagnostic>;

#[derive(Default)]
pub struct Installed {
    disk: Disk,
    packages: Memo<(String, PathBuf), Recorded<Loaded>>,
    workspaces: Memo<PathBuf, Recorded<Arc<BTreeMap<String, PathBuf>>>>,
    locks: Memo<PathBuf, Arc<Value>>,
    real_paths: Memo<PathBuf, Option<PathBuf>>,
}

fn recording<T>(work: impl FnOnce(&mut Inputs) -> T) -> Recorded<T> {
    let mut inputs = Inputs::new();
    (work(&mut inputs), Arc::new(inputs))
}

fn replay<T>((value, read): Recorded<T>, inputs: &mut Inputs) -> T {
    inputs.extend(read.iter().map(|(path, stamp)| (path.clone(), *stamp)));
    value
}

impl Installed {
    pub fn find(
        &self,
        name: &str,
        from: &Path,
        inputs: &mut Inputs,
    ) -> Result<Option<Arc<Package>>, Diagnostic> {
        let mut candidates = from
            .ancestors()
            .map(|it| it.join("node_modules").join(name));
        let installed =
            candidates.find(|it| self.disk.text(&it.join("package.json"), inputs).is_some());
        let folder = installed.or_else(|| {
            from.ancestors()
                .find_map(|root| self.workspace(root, inputs).get(name).cloned())
        });
        let load = |folder: PathBuf| {
            let loaded = self.packages.get((name.to_owned(), folder.clone()), || {
                recording(|it| self.load(name, &folder, it))
            });
            replay(loaded, inputs)
        };
        folder.map(load).transpose()
    }

    pub fn read(
        &self,
        package: &Package,
        path: &str,
        inputs: &mut Inputs,
    ) -> Result<Option<Arc<str>>, Diagnostic> {
        package
            .root
            .as_ref()
            .map_or(Ok(None), |root| self.read_inside(root, path, inputs))
    }

    fn read_inside(
        &self,
        root: &Path,
        path: &str,
        inputs: &mut Inputs,
    ) -> Result<Option<Arc<str>>, Diagnostic> {
        let file = root.join(path);
        let text = match self.disk.look(&file, inputs) {
            Found::Text(text) => text,
            Found::TooLarge => return Err(too_much(&slashed(&file))),
            Found::Nothing | Found::Folder(_) => return Ok(None),
        };
        let real = self.real(&file);
        match real.strip_prefix(root) {
            Ok(inner)
                if !inner
                    .iter()
                    .any(|it| it.as_encoded_bytes().starts_with(b".")) =>
            {
                Ok(Some(text))
            }
            _ => Err(Diagnostic::new(
                codes::PACKAGE_UNREADABLE,
                format!(
                    "{} is a dot file, or a link to somewhere outside its package",
                    slashed(&file)
                ),
            )
            .help("an upload carries neither: put a plain copy in the package")),
        }
    }

    fn real(&self, path: &Path) -> PathBuf {
        self.real_paths
            .get(path.to_owned(), || fs::canonicalize(path).ok())
            .unwrap_or_else(|| path.to_owned())
    }

    fn load(
        &self,
        name: &str,
        folder: &Path,
        inputs: &mut Inputs,
    ) -> Result<Arc<Package>, Diagnostic> {
        let root = self.real(folder);
        let names = root
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|it| it.file_name().into_string().ok());
        let mut papers = Files::new();
        for path in names.filter(|it| it == "package.json" || licence::is_file(it)) {
            papers.extend(
                self.read_inside(&root, &path, inputs)?
                    .map(|text| (path, text)),
            );
        }
        papers.extend(
            self.marker(folder, inputs)
                .map(|it| (MARKER.to_owned(), it.into())),
        );
        Package::new(name, Some(root), papers).map(Arc::new)
    }

    /// Which repository npm installed `folder` from.
    fn marker(&self, folder: &Path, inputs: &mut Inputs) -> Option<String> {
        let projects = folder
            .ancestors()
            .filter(|it| it.ends_with("node_modules"))
            .filter_map(Path::parent);
        // npm keeps one lock file, at the root of a workspace, also for what it installs further down.
        projects
            .take(1)
            .flat_map(Path::ancestors)
            .find_map(|project| {
                let path = project.join("node_modules/.package-lock.json");
                let text = self.disk.text(&path, inputs)?;
                let lock = self.locks.get(path, || {
                    Arc::new(serde_json::from_str(&text).unwrap_or_default())
                });
                Some(spec::marker(
                    lock["packages"][slashed(folder.strip_prefix(project).ok()?)]["resolved"]
                        .as_str()?,
                ))
            })?
    }

    /// The folders of the workspace at `root`, by their packages' names.
    fn workspace(&self, root: &Path, inputs: &mut Inputs) -> Arc<BTreeMap<String, PathBuf>> {
        let members = |inputs: &mut Inputs| {
            let manifest = self.manifest(root, inputs);
            let listed = manifest["workspaces"]
                .as_array()
                .or(manifest["workspaces"]["packages"].as_array());
            let patterns: Vec<&str> = listed
                .into_iter()
                .flatten()
                .filter_map(Value::as_str)
                .map(|it| it.trim_end_matches('/'))
                .collect();
            let exclusions = patterns
                .iter()
                .filter_map(|it| it.strip_prefix('!'))
                .map(|it| format!("!/{}", it.trim_start_matches("./")));
            let allowed = Globs::new(&exclusions.collect::<Vec<_>>());
            let mut folders = Vec::new();
            for pattern in patterns.iter().filter(|it| !it.starts_with('!')) {
                self.expand(
                    root.to_owned(),
                    &pattern.split('/').collect::<Vec<_>>(),
                    DEEPEST_WORKSPACE,
                    &mut folders,
                    inputs,
                );
            }
            folders.retain(|it| allowed.selects(&slashed(it.strip_prefix(root).unwrap_or(it))));
            let named = folders.into_iter().filter_map(|it| {
                Some((self.manifest(&it, inputs)["name"].as_str()?.to_owned(), it))
            });
            Arc::new(named.collect())
        };
        replay(
            self.workspaces.get(root.to_owned(), || recording(members)),
            inputs,
        )
    }

    fn manifest(&self, folder: &Path, inputs: &mut Inputs) -> Value {
        self.disk
            .text(&folder.join("package.json"), inputs)
            .and_then(|it| serde_json::from_str(&it).ok())
            .unwrap_or_default()
    }

    fn expand(
        &self,
        folder: PathBuf,
        parts: &[&str],
        depth: usize,
        found: &mut Vec<PathBuf>,
        inputs: &mut Inputs,
    ) {
        let plain = parts
            .iter()
            .take_while(|it| !it.contains(['*', '?', '{']))
            .count();
        let folder = parts[..plain]
            .iter()
            .filter(|it| **it != ".")
            .fold(folder, |folder, part| folder.join(part));
        let [part, rest @ ..] = &parts[plain..] else {
            return found.push(folder);
        };
        let (Found::Folder(names), Some(depth)) =
            (self.disk.look(&folder, inputs), depth.checked_sub(1))
        else {
            return;
        };
        let wanted = Globs::new(&[(*part).to_owned()]);
        for name in names.iter().filter(|it| wanted.selects(it)) {
            self.expand(
                folder.join(name),
                if *part == "**" { &parts[plain..] } else { rest },
                depth,
                found,
                inputs,
            );
        }
        if *part == "**" {
            self.expand(folder, rest, depth, found, inputs);
        }
    }
}
