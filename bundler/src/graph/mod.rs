//! Follows imports from a detector or from test files, and links what they reach into a bundle.

mod resolve;

use crate::codes;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use serde::Serialize;

use crate::inputs::Memo;
use crate::packages::{Carried, Package, Store};
use crate::syntax::{Import, Module, Style};
use crate::{Bundle, Folder, PrincipleSettings, sdk};
use wa_common::{Diagnostic, Source};

/// Packages' modules, transformed once for all the principles that share them.
pub type SharedModules = Memo<Source, Result<Arc<Module>, Diagnostic>>;

/// What the bundles of one principle have in common.
pub struct Linker<'a> {
    pub folder: &'a Folder,
    pub settings: &'a PrincipleSettings,
    pub store: Store<'a>,
    pub shared: &'a SharedModules,
    pub carried: Carried,
    /// The principle's own modules so far, and the files that did not parse.
    pub own: BTreeMap<Arc<str>, Option<Arc<Module>>>,
    /// The file on the disk that each import of a package led to.
    pub entries: BTreeMap<String, std::path::PathBuf>,
    pub diagnostics: Vec<Diagnostic>,
}

struct Node {
    module: Arc<Module>,
    package: Option<Arc<Package>>,
    /// The node that first imported it.
    importer: Option<usize>,
    links: BTreeMap<String, Link>,
}

/// What an import leads to in the bundle.
#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
enum Link {
    Node(usize),
    Sdk(&'static str),
}

/// One bundle as it grows.
struct Graph<'a, 'b> {
    linker: &'a mut Linker<'b>,
    /// In the tests' bundle, the detector's.
    detector: Option<&'a Bundle>,
    nodes: Vec<Node>,
    by_name: HashMap<Arc<str>, usize>,
    sdk: sdk::Used,
    failed: bool,
}

enum Target {
    Sdk(&'static wa_sdk::SdkModule),
    File(Source, Option<Arc<Package>>),
}

impl Linker<'_> {
    /// None when a problem was added to the diagnostics. To bundle tests, pass the `detector`'s bundle.
    pub fn bundle(&mut self, entries: &[Source], detector: Option<&Bundle>) -> Option<Bundle> {
        let sdk = if detector.is_some() {
            sdk::Used::by_tests()
        } else {
            sdk::Used::by_detectors()
        };
        Graph {
            linker: self,
            detector,
            nodes: Vec::new(),
            by_name: HashMap::new(),
            sdk,
            failed: false,
        }
        .link(entries)
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        if !self.diagnostics.contains(&diagnostic) {
            self.diagnostics.push(diagnostic);
        }
    }

    fn module(&mut self, source: &Source) -> Result<Arc<Module>, Diagnostic> {
        let transform = || Module::new(source).map(Arc::new);
        if !source.is_own() {
            return self.shared.get(source.clone(), transform);
        }
        let module = self
            .own
            .get(&source.name)
            .cloned()
            .flatten()
            .map_or_else(transform, Ok);
        self.own.insert(source.name.clone(), module.clone().ok());
        module
    }
}

impl Graph<'_, '_> {
    fn link(mut self, entries: &[Source]) -> Option<Bundle> {
        let mut root = |source: &Source| {
            self.add(source, None, None)
                .map_err(|problem| self.fail(problem))
                .ok()
        };
        let entries: Vec<_> = entries.iter().map(|it| (&it.name, root(it))).collect();
        self.follow_imports();
        if !self.failed {
            self.check_names();
        }
        let main = if self.detector.is_some() {
            sdk::TESTS_MAIN
        } else {
            sdk::DETECTOR_MAIN
        };
        if self
            .nodes
            .iter()
            .any(|it| it.module.source.text.contains("console"))
        {
            self.sdk.add(sdk::CONSOLE);
        }
        let links: Vec<_> = self.nodes.iter().map(|it| &it.links).collect();
        let table = serde_json::json!({ "main": main, "entries": entries, "links": links });
        (!self.failed).then(|| {
            Bundle::new(
                self.sdk.base(),
                &table,
                self.nodes.into_iter().map(|it| it.module).collect(),
            )
        })
    }

    fn fail(&mut self, problem: Diagnostic) {
        self.failed = true;
        self.linker.report(problem);
    }

    /// Returns the index of the file's node.
    fn add(
        &mut self,
        source: &Source,
        package: Option<Arc<Package>>,
        importer: Option<usize>,
    ) -> Result<usize, Diagnostic> {
        if package.is_some() {
            self.linker.carried.add_file(source)?;
        }
        let module = self.linker.module(source)?;
        let index = *self
            .by_name
            .entry(module.source.name.clone())
            .or_insert(self.nodes.len());
        if index == self.nodes.len() {
            self.nodes.push(Node {
                module,
                package,
                importer,
                links: BTreeMap::new(),
            });
        }
        Ok(index)
    }

    fn follow(&mut self, importer: usize, import: &Import) -> Result<Link, Diagnostic> {
        match self.resolve(importer, import)? {
            Target::File(source, package) => {
                self.add(&source, package, Some(importer)).map(Link::Node)
            }
            Target::Sdk(module) => {
                let names = import.names.as_ref();
                self.sdk.import(module, |name| {
                    names.is_none_or(|it| it.iter().any(|it| it.imported == name))
                });
                Ok(Link::Sdk(module.name))
            }
        }
    }

    fn follow_imports(&mut self) {
        let mut index = 0;
        while let Some(module) = self.nodes.get(index).map(|it| it.module.clone()) {
            for import in &module.imports {
                if self.linker.carried.is_full() {
                    return self.failed = true;
                }
                match self.follow(index, import) {
                    Ok(link) => drop(
                        self.nodes[index]
                            .links
                            .entry(import.specifier.clone())
                            .or_insert(link),
                    ),
                    Err(problem) if problem.places.is_empty() => {
                        self.fail(problem.at(module.source.at(import.at.clone())))
                    }
                    Err(problem) => self.fail(problem),
                }
            }
            index += 1;
        }
    }

    /// The files through which the node was reached: "detector.ts → node_modules/a/index.js".
    fn chain(&self, index: usize) -> String {
        let indexes = std::iter::successors(Some(index), |it| self.nodes[*it].importer);
        let mut names: Vec<&str> = indexes
            .map(|it| &*self.nodes[it].module.source.name)
            .collect();
        names.reverse();
        names.join(" → ")
    }

    /// Refuses the import of a name that an ES module lacks, which would otherwise be `undefined` at some later line.
    fn check_names(&mut self) {
        let mut problems = Vec::new();
        for node in &self.nodes {
            for Import {
                specifier, names, ..
            } in node
                .module
                .imports
                .iter()
                .filter(|it| it.style == Style::Import)
            {
                for name in names
                    .iter()
                    .flatten()
                    .filter(|it| !self.may_export(node, specifier, &it.imported))
                {
                    let problem = Diagnostic::new(
                        codes::MISSING_EXPORT,
                        format!("{specifier} does not export {}", name.imported),
                    );
                    let help =
                        "check the spelling, and that the name is exported and is not only a type";
                    problems.push(
                        problem
                            .at(node.module.source.at(name.at.clone()))
                            .help(help),
                    );
                }
            }
        }
        problems.into_iter().for_each(|it| self.fail(it));
    }

    fn may_export(&self, importer: &Node, specifier: &str, name: &str) -> bool {
        let (mut pending, mut seen) = (
            Vec::from_iter(importer.links.get(specifier)),
            HashSet::new(),
        );
        while let Some(link) = pending.pop() {
            let node = match link {
                Link::Node(index) if seen.insert(index) => &self.nodes[*index],
                // The names of the SDK's entries are checked where they are imported, with more help.
                Link::Sdk(module) if !wa_sdk::NODE_MODULES.contains(module) => return true,
                Link::Sdk(module) if sdk::module(module).is_ok_and(|it| it.has_value(name)) => {
                    return true;
                }
                _ => continue,
            };
            let Some(exports) = node
                .module
                .exports
                .as_ref()
                .filter(|it| !it.names.iter().any(|it| it == name))
            else {
                return true;
            };
            pending.extend(
                exports
                    .stars
                    .iter()
                    .filter(|_| name != "default")
                    .filter_map(|it| node.links.get(it)),
            );
        }
        false
    }
}
