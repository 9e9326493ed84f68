//! Follows imports from a detector or from test files, and links what they reach into a bundle.

mod resolve;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use crate::inputs::Memo;
use crate::packages::{Carried, Package, Store};
use crate::syntax::{Import, Module, Style};
use crate::{Bundle, Diagnostic, Folder, Settings, Source, sdk};

/// The linker's index for the module that it supplies.
const HOST_INDEX: isize = -1;

/// Packages' modules, transformed once for all the principles that share them.
pub type SharedModules = Memo<Source, Result<Arc<Module>, Diagnostic>>;

/// What the bundles of one principle have in common.
pub struct Linker<'a> {
    pub folder: &'a Folder,
    pub settings: &'a Settings,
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
    links: BTreeMap<String, isize>,
}

/// One bundle as it grows.
struct Graph<'a, 'b> {
    linker: &'a mut Linker<'b>,
    /// In the tests' bundle, the detector's.
    detector: Option<&'a Bundle>,
    nodes: Vec<Node>,
    by_name: HashMap<Arc<str>, usize>,
    failed: bool,
}

enum Target {
    Host,
    Sdk(Arc<Module>),
    File(Source, Option<Arc<Package>>),
}

impl Linker<'_> {
    /// None when a problem was added to the diagnostics. To bundle tests, pass the `detector`'s bundle.
    pub fn bundle(&mut self, entries: &[Source], detector: Option<&Bundle>) -> Option<Bundle> {
        Graph { linker: self, detector, nodes: Vec::new(), by_name: HashMap::new(), failed: false }.link(entries)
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
        let module = self.own.get(&source.name).cloned().flatten().map_or_else(transform, Ok);
        self.own.insert(source.name.clone(), module.clone().ok());
        module
    }
}

impl Graph<'_, '_> {
    fn link(mut self, entries: &[Source]) -> Option<Bundle> {
        let main = self.root(
            sdk::module(if self.detector.is_some() { sdk::TESTS_MAIN } else { sdk::DETECTOR_MAIN }).map(Target::Sdk),
        );
        let entries: Vec<_> =
            entries.iter().map(|it| (it.name.clone(), self.root(Ok(Target::File(it.clone(), None))))).collect();
        self.follow_imports(0);
        let mut before = Vec::new();
        if self.nodes.iter().any(|it| !sdk::owns(&it.module.source.name) && it.module.source.text.contains("console")) {
            let linked = self.nodes.len();
            before.push(self.root(sdk::module(sdk::CONSOLE).map(Target::Sdk)));
            self.follow_imports(linked);
        }
        if !self.failed {
            self.check_names();
        }
        let links: Vec<_> = self.nodes.iter().map(|it| &it.links).collect();
        let table = serde_json::json!({ "before": before, "main": main, "entries": entries, "links": links });
        (!self.failed).then(|| Bundle::new(&table, self.nodes.into_iter().map(|it| it.module).collect()))
    }

    fn fail(&mut self, problem: Diagnostic) {
        self.failed = true;
        self.linker.report(problem);
    }

    fn root(&mut self, target: Result<Target, Diagnostic>) -> Option<isize> {
        target.and_then(|it| self.add(it, None)).map_err(|problem| self.fail(problem)).ok()
    }

    fn add(&mut self, target: Target, importer: Option<usize>) -> Result<isize, Diagnostic> {
        let (module, package) = match target {
            Target::File(source, package) => {
                if package.is_some() {
                    self.linker.carried.add_file(&source)?;
                }
                (self.linker.module(&source)?, package)
            }
            Target::Sdk(module) => (module, None),
            Target::Host => return Ok(HOST_INDEX),
        };
        let index = *self.by_name.entry(module.source.name.clone()).or_insert(self.nodes.len());
        if index == self.nodes.len() {
            self.nodes.push(Node { module, package, importer, links: BTreeMap::new() });
        }
        Ok(index as isize)
    }

    fn follow_imports(&mut self, mut index: usize) {
        while let Some(module) = self.nodes.get(index).map(|it| it.module.clone()) {
            for import in &module.imports {
                if self.linker.carried.is_full() {
                    return self.failed = true;
                }
                match self.resolve(index, import).and_then(|it| self.add(it, Some(index))) {
                    Ok(target) => drop(self.nodes[index].links.entry(import.specifier.clone()).or_insert(target)),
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
        let mut names: Vec<&str> = indexes.map(|it| &*self.nodes[it].module.source.name).collect();
        names.reverse();
        names.join(" → ")
    }

    /// Refuses the import of a name that an ES module lacks, which would otherwise be `undefined` at some later line.
    fn check_names(&mut self) {
        let mut problems = Vec::new();
        for node in self.nodes.iter().filter(|it| !sdk::owns(&it.module.source.name)) {
            for Import { specifier, names, .. } in node.module.imports.iter().filter(|it| it.style == Style::Import) {
                for name in names.iter().flatten().filter(|it| !self.may_export(node, specifier, &it.imported)) {
                    let problem = Diagnostic::problem(format!("{specifier} does not export {}", name.imported));
                    let help = "check the spelling, and that the name is exported and is not only a type";
                    problems.push(problem.at(node.module.source.at(name.at.clone())).help(help));
                }
            }
        }
        problems.into_iter().for_each(|it| self.fail(it));
    }

    fn may_export(&self, importer: &Node, specifier: &str, name: &str) -> bool {
        let target = |node: &Node, specifier: &str| node.links.get(specifier).and_then(|it| usize::try_from(*it).ok());
        let (mut pending, mut seen) = (Vec::from_iter(target(importer, specifier)), HashSet::new());
        while let Some(node) = pending.pop().map(|it| &self.nodes[it]) {
            let Some(exports) = node.module.exports.as_ref().filter(|it| !it.names.iter().any(|it| it == name)) else {
                return true;
            };
            let stars = exports.stars.iter().filter(|_| name != "default");
            pending.extend(stars.filter_map(|it| target(node, it)).filter(|it| seen.insert(*it)));
        }
        false
    }
}
