//! Follows imports from a detector or from test files, and links what they reach into a bundle.

mod exports;
mod help;
mod linker;
mod resolve;
mod resolve_package;
mod size;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use wa_common::{Diagnostic, Place, Source};
use wa_sdk::SdkModule;

use crate::bundle::{Bundle, EntryModule, LinkTable, LinkedModule, ModuleLink};
use crate::packages::Package;
use crate::sdk::{self, SdkSelection};
use crate::syntax::{CompiledModule, Import, is_always_es_module};
use crate::{codes, is_test};
pub use linker::Linker;

const MAX_BUNDLE_BYTES: usize = 1 << 20;

/// One bundle as it grows.
struct ImportGraph<'a, 'b> {
    linker: &'a mut Linker<'b>,
    /// The detector's bundle while the tests are bundled. None while the detector itself is.
    detector: Option<&'a Bundle>,
    nodes: Vec<GraphNode>,
    index_by_name: HashMap<Arc<str>, usize>,
    sdk: SdkSelection,
    conversation_import: Option<Place>,
    has_failed: bool,
}

/// One file in the bundle.
struct GraphNode {
    module: Arc<CompiledModule>,
    /// None for a principle's own file.
    package: Option<Arc<Package>>,
    /// The index of the node that first imported this one. None for an entry.
    importer: Option<usize>,
    /// What each of the file's import specifiers leads to.
    links: BTreeMap<String, ModuleLink>,
}

/// What an import leads to, before that is added to the graph.
enum ImportTarget {
    Sdk(&'static SdkModule),
    File {
        source: Source,
        package: Option<Arc<Package>>,
    },
}

impl<'a, 'b> ImportGraph<'a, 'b> {
    fn new(linker: &'a mut Linker<'b>, detector: Option<&'a Bundle>) -> Self {
        let sdk = match detector {
            Some(_) => SdkSelection::for_tests(),
            None => SdkSelection::for_detector(),
        };
        Self {
            linker,
            detector,
            nodes: Vec::new(),
            index_by_name: HashMap::new(),
            sdk,
            conversation_import: None,
            has_failed: false,
        }
    }

    /// None when a problem was reported.
    fn link(mut self, entry_files: &[Source]) -> Option<Bundle> {
        let mut entries = Vec::new();
        for source in entry_files {
            match self.add(source, None, None) {
                Ok(index) => entries.push(EntryModule(&source.name, index)),
                Err(problem) => self.fail(problem),
            }
        }
        self.follow_imports();
        if self.has_failed {
            return None;
        }
        for diagnostic in exports::check(&self.nodes) {
            self.has_failed |= diagnostic.is_problem();
            self.linker.report(diagnostic);
        }
        if self.has_failed {
            return None;
        }

        let modules: Vec<_> = self.nodes.iter().map(|node| node.module.clone()).collect();
        let table = LinkTable {
            main: match self.detector {
                Some(_) => sdk::TESTS_MAIN,
                None => sdk::DETECTOR_MAIN,
            },
            entries,
            modules: (0..modules.len()).map(|index| self.linked(index)).collect(),
        };
        let mut bundle = Bundle::new(self.sdk.clone(), &table, modules, self.linker.shared);
        bundle.conversation_import = self.conversation_import.take();
        if let Some(diagnostic) = self.check_size(&bundle) {
            self.has_failed = diagnostic.is_problem();
            self.linker.report(diagnostic);
        }
        if self.has_failed { None } else { Some(bundle) }
    }

    fn linked(&self, index: usize) -> LinkedModule<'_> {
        let GraphNode { module, links, .. } = &self.nodes[index];
        LinkedModule {
            format: module.format,
            links,
            imports_like_node: is_always_es_module(&module.source.name),
            names: exports::linked_names(&self.nodes, index),
            open_stars: exports::open_stars(&self.nodes, index),
        }
    }

    fn check_size(&self, bundle: &Bundle) -> Option<Diagnostic> {
        let mut bytes = bundle.sdk_bytes();
        for package in self.linker.vendored.packages_of(bundle.sources()) {
            bytes += package.licence_bytes();
        }
        bytes += size::of_modules(&self.nodes, MAX_BUNDLE_BYTES.saturating_sub(bytes));
        if bytes <= MAX_BUNDLE_BYTES {
            return None;
        }
        let whose = match self.detector {
            Some(_) => "tests'",
            None => "detector's",
        };
        let why = format!(
            "the {whose} bundle has about {} KiB in the registry, and at most {} MiB is allowed",
            bytes >> 10,
            MAX_BUNDLE_BYTES >> 20
        );
        // A detector is loaded again for every event, so one this large is not run here either.
        let diagnostic = if self.detector.is_none() && bundle.bytes() > MAX_BUNDLE_BYTES {
            Diagnostic::new(codes::BUNDLE_TOO_LARGE, why)
        } else {
            Diagnostic::new(codes::BUNDLE_UNPORTABLE, format!("unportable: {why}"))
        };
        let largest = self
            .nodes
            .iter()
            .max_by_key(|node| node.module.printed_size)?;
        Some(diagnostic.help(format!(
            "import less; the largest file is {}. The registry counts licence texts too, \
             and 4 to 9 bytes for a character outside ASCII",
            largest.module.source.name
        )))
    }

    fn fail(&mut self, problem: Diagnostic) {
        self.has_failed = true;
        self.linker.report(problem);
    }

    /// Adds a file unless the graph has it, and returns the index of its node.
    fn add(
        &mut self,
        source: &Source,
        package: Option<Arc<Package>>,
        importer: Option<usize>,
    ) -> Result<usize, Diagnostic> {
        if let Some(&index) = self.index_by_name.get(&source.name) {
            return Ok(index);
        }
        if package.is_some() {
            self.linker.vendored.add_file(source)?;
        }
        let module = self.linker.module(source)?;
        for warning in &module.warnings {
            self.linker.report(warning.clone());
        }
        if source.is_own() && is_test(&source.name) && source.text.starts_with("#!") {
            let message = "unportable: the registry's bundler refuses #! in a test file";
            let warning = Diagnostic::new(codes::BUNDLER_REFUSES, message).at(source.at(0..2));
            self.linker.report(warning.help("remove the line"));
        }
        let index = self.nodes.len();
        self.index_by_name.insert(source.name.clone(), index);
        self.nodes.push(GraphNode {
            module,
            package,
            importer,
            links: BTreeMap::new(),
        });
        Ok(index)
    }

    /// Follows the imports of every node, also of the nodes that this adds.
    fn follow_imports(&mut self) {
        let mut index = 0;
        while index < self.nodes.len() {
            let module = self.nodes[index].module.clone();
            for import in &module.imports {
                // The limit is reported once, and not again for each further file.
                if self.linker.vendored.is_over_limit() {
                    self.has_failed = true;
                    return;
                }
                match self.follow(index, import) {
                    Ok(link) => {
                        let links = &mut self.nodes[index].links;
                        links.insert(import.link_key(), link);
                    }
                    Err(problem) if problem.places.is_empty() => {
                        self.fail(problem.at(module.source.at(import.at.clone())));
                    }
                    Err(problem) => self.fail(problem),
                }
            }
            index += 1;
        }
    }

    fn follow(&mut self, importer: usize, import: &Import) -> Result<ModuleLink, Diagnostic> {
        match self.resolve(importer, import)? {
            ImportTarget::File { source, package } => {
                let index = self.add(&source, package, Some(importer))?;
                Ok(ModuleLink::File(index))
            }
            ImportTarget::Sdk(module) => {
                if [sdk::CONVERSATION, sdk::CONVERSATION_TEST_API].contains(&module.name) {
                    let place = self.nodes[importer].module.source.at(import.at.clone());
                    self.conversation_import.get_or_insert(place);
                }
                self.sdk.add_exports(module, |name| import.takes(name));
                Ok(ModuleLink::Sdk(module.name))
            }
        }
    }

    /// The files through which a node was reached: "detector.ts → node_modules/a/index.js".
    fn import_chain(&self, index: usize) -> String {
        let mut names = Vec::new();
        let mut next = Some(index);
        while let Some(index) = next {
            let node = &self.nodes[index];
            names.push(&*node.module.source.name);
            next = node.importer;
        }
        names.reverse();
        names.join(" → ")
    }
}
