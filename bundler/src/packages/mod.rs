//! Packages: where they are found, which of their files an import means, and what an upload carries of them.

mod entry;
mod installed;
mod licence;
pub(crate) mod spec;

use crate::codes;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use wa_runtime::Files;

use crate::inputs::Inputs;
use crate::json;
pub(crate) use entry::{candidates, entry_candidates};
pub(crate) use installed::Installed;
use wa_common::{Diagnostic, Source};

/// The file that says which repository a package came from.
const MARKER: &str = ".wellactually-from";
const MOST_FILES: usize = 500;
const MOST_BYTES: usize = 2 << 20;

pub(crate) struct Package {
    /// As it is imported.
    pub name: String,
    pub manifest: Value,
    /// Its real folder. None in an upload.
    pub root: Option<PathBuf>,
    /// What every upload carries: `package.json`, the licence files and the marker.
    pub papers: Files,
}

impl Package {
    fn new(name: &str, root: Option<PathBuf>, papers: Files) -> Result<Self, Diagnostic> {
        let mut package = Self {
            name: name.to_owned(),
            manifest: Value::Null,
            root,
            papers,
        };
        package.manifest = json::parse(&package.manifest_source())?;
        Ok(package)
    }

    pub fn manifest_source(&self) -> Source {
        self.source(
            "package.json",
            &self.papers.get("package.json").cloned().unwrap_or_default(),
        )
    }

    fn source(&self, path: &str, text: &Arc<str>) -> Source {
        let on_disk = self.root.as_ref().map(|root| Arc::new(root.join(path)));
        Source {
            on_disk,
            ..Source::new(&format!("node_modules/{}/{path}", self.name), text)
        }
    }

    pub fn version(&self) -> &str {
        self.manifest["version"].as_str().unwrap_or_default()
    }

    pub fn from(&self) -> Option<&str> {
        self.papers.get(MARKER).map(|it| &**it)
    }

    /// `name@version`, or `name@` and the marker's text. It is also the key of an approval.
    pub fn key(&self) -> String {
        format!("{}@{}", self.name, self.from().unwrap_or(self.version()))
    }
}

/// Where a build gets its packages.
pub(crate) enum Store<'a> {
    /// What npm, pnpm or yarn installed, from `folder`, the principle's real one, upwards. What is not found
    /// there is looked for from `fallback`.
    Disk {
        installed: &'a Installed,
        folder: PathBuf,
        fallback: Option<&'a Path>,
        inputs: Inputs,
    },
    /// The flat `node_modules/` of an upload.
    Upload(&'a Files),
}

impl Store<'_> {
    /// The package `name` as seen from `importer`, which is a package's file or one of the principle's own.
    pub fn find(
        &mut self,
        name: &str,
        importer: &Source,
    ) -> Result<Option<Arc<Package>>, Diagnostic> {
        match self {
            Self::Disk {
                installed,
                folder,
                fallback,
                inputs,
            } => {
                let own = || folder.join(&*importer.name);
                let file = importer.on_disk.as_deref().cloned().unwrap_or_else(own);
                let mut starts = file.parent().into_iter().chain(*fallback);
                starts
                    .find_map(|it| installed.find(name, it, inputs).transpose())
                    .transpose()
            }
            Self::Upload(files) => {
                let prefix = format!("node_modules/{name}/");
                let inside = files.iter().filter_map(|(path, text)| {
                    Some((path.strip_prefix(&prefix)?.to_owned(), text.clone()))
                });
                let papers: Files = inside
                    .filter(|(path, _)| {
                        path == "package.json" || path == MARKER || licence::is_file(path)
                    })
                    .collect();
                papers
                    .contains_key("package.json")
                    .then(|| Package::new(name, None, papers).map(Arc::new))
                    .transpose()
            }
        }
    }

    pub fn read(&mut self, package: &Package, path: &str) -> Result<Option<Source>, Diagnostic> {
        let text = match self {
            Self::Disk {
                installed, inputs, ..
            } => installed.read(package, path, inputs)?,
            Self::Upload(files) => files
                .get(&format!("node_modules/{}/{path}", package.name))
                .cloned(),
        };
        Ok(text.map(|it| package.source(path, &it)))
    }
}

/// A package whose licence does not pass by itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Unapproved {
    pub name: String,
    pub version: Option<String>,
    pub license: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
}

impl Unapproved {
    /// What `--approve` takes.
    pub fn key(&self) -> String {
        format!(
            "{}@{}",
            self.name,
            self.from
                .as_deref()
                .or(self.version.as_deref())
                .unwrap_or_default()
        )
    }
}

/// The package files that a principle's detector and tests reach.
#[derive(Clone, Default)]
pub struct Carried {
    /// By their paths in the upload.
    pub files: Files,
    /// Each package, with the chain of imports that first led to it.
    pub(crate) packages: BTreeMap<String, (Arc<Package>, String)>,
    bytes: usize,
}

impl Carried {
    /// The one package of this name that the upload has. An equal version in another place is the same package.
    pub(crate) fn add_package(
        &mut self,
        package: Arc<Package>,
        chain: String,
    ) -> Result<Arc<Package>, Diagnostic> {
        if let Some((first, first_chain)) = self.packages.get(&package.name) {
            if first.key() == package.key() {
                return Ok(first.clone());
            }
            let message = format!(
                "two versions of {} are needed: {} through {first_chain}, and {} through {}",
                package.name,
                first.key(),
                package.key(),
                chain
            );
            return Err(Diagnostic::new(codes::PACKAGE_VERSION, message)
                .help("an upload has one version of a package: align them, and run `npm dedupe`"));
        }
        if package.from().is_none() && !spec::is_exact(package.version()) {
            let problem = Diagnostic::new(
                codes::PACKAGE_VERSION,
                format!("the package {} states no exact version", package.name),
            );
            return Err(problem
                .at(package.manifest_source().find("\"version\""))
                .help(r#"give it one: "version": "1.0.0""#));
        }
        package
            .papers
            .iter()
            .try_for_each(|(path, text)| self.add_file(&package.source(path, text)))?;
        self.packages
            .insert(package.name.clone(), (package.clone(), chain));
        Ok(package)
    }

    pub(crate) fn add_file(&mut self, source: &Source) -> Result<(), Diagnostic> {
        if self
            .files
            .insert(source.name.to_string(), source.text.clone())
            .is_none()
        {
            self.bytes += source.text.len();
        }
        if self.is_full() {
            Err(too_much(&source.name))
        } else {
            Ok(())
        }
    }

    pub(crate) fn is_full(&self) -> bool {
        self.files.len() > MOST_FILES || self.bytes > MOST_BYTES
    }

    /// The packages that have some of `sources`.
    pub(crate) fn among<'a>(&self, sources: impl Iterator<Item = &'a Source>) -> Vec<&Package> {
        let names: BTreeSet<&str> = sources.filter_map(|it| package_of(&it.name)).collect();
        names
            .into_iter()
            .filter_map(|it| self.packages.get(it))
            .map(|(package, _)| &**package)
            .collect()
    }
}

/// The package that a path of an upload belongs to. None for a principle's own file.
pub fn package_of(path: &str) -> Option<&str> {
    spec::split(path.strip_prefix("node_modules/")?).map(|(name, _)| name)
}

fn too_much(name: &str) -> Diagnostic {
    Diagnostic::new(
        codes::PACKAGES_TOO_LARGE,
        format!(
            "with {name}, the packages pass an upload's limit of {MOST_FILES} files and {} MiB",
            MOST_BYTES >> 20
        ),
    )
    .help("import a single module of the package, or use a smaller package")
}
