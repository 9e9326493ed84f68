//! Follows each imported name to the variable that it means, through `export … from` and
//! `export *`. A name that is missing would otherwise be `undefined`, and fail at some later line.

use std::collections::{BTreeMap, HashSet};

use wa_common::Diagnostic;

use super::GraphNode;
use crate::bundle::ModuleLink;
use crate::syntax::{ExportSource, Import, ImportStyle, ImportedName, ModuleFormat};
use crate::{codes, sdk};

const HELP: &str = "check the spelling, and that the name is exported and is not only a type";
/// What the registry's `vitest` exports.
const REGISTRY_VITEST: [&str; 4] = ["describe", "expect", "it", "test"];

/// A variable of a module, or without a name the module as a whole.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Binding<'a> {
    pub module: ModuleLink,
    pub name: Option<&'a str>,
}

/// All that one name of a module can mean.
#[derive(Default)]
pub(super) struct ExportResolution<'a> {
    /// More than one makes the name ambiguous.
    pub bindings: Vec<Binding<'a>>,
    /// Some module on the way exports the name, if only by passing it on.
    is_stated: bool,
    /// An `export *` on the way leads to CommonJS, which may have any name.
    is_open: bool,
    /// The name is passed on in a circle.
    is_circular: bool,
}

pub(super) fn resolve_export<'a>(
    nodes: &'a [GraphNode],
    link: ModuleLink,
    name: &'a str,
) -> ExportResolution<'a> {
    let mut found = ExportResolution::default();
    let start = (link, name);
    let mut pending = vec![start];
    let mut seen = HashSet::new();
    while let Some((module, name)) = pending.pop() {
        if !seen.insert((module, name)) {
            continue;
        }
        let node = match module {
            ModuleLink::File(index) => &nodes[index],
            ModuleLink::Sdk(sdk_module) => {
                if let Some(origin) = sdk_origin(sdk_module, name) {
                    found.add(ModuleLink::Sdk(origin), Some(name));
                }
                continue;
            }
        };
        let Some(exports) = &node.module.exports else {
            found.is_open = true;
            continue;
        };
        match exports.names.get(name) {
            Some(ExportSource::Local(local)) => found.add(module, Some(local)),
            Some(ExportSource::Imported { specifier, name }) => {
                found.is_stated = true;
                let Some(&target) = node.links.get(specifier) else {
                    continue;
                };
                match name {
                    Some(name) if !is_commonjs(nodes, target) => {
                        found.is_circular |= (target, name.as_str()) == start;
                        pending.push((target, name));
                    }
                    _ => found.add(target, name.as_deref()),
                }
            }
            // `export *` does not pass on the default export.
            None if name == "default" => {}
            None => {
                for star in stars(node).rev() {
                    // In esbuild, `export *` passes on no key of a JSON file.
                    if is_json(nodes, star) {
                        found.is_stated |= all_names(nodes, star).contains_key(name);
                    } else {
                        pending.push((star, name));
                    }
                }
            }
        }
    }
    found
}

impl<'a> ExportResolution<'a> {
    /// Whether esbuild refuses to import the name.
    fn is_refused(&self) -> bool {
        self.bindings.len() > 1 || (self.bindings.is_empty() && !self.is_open)
    }

    fn add(&mut self, module: ModuleLink, name: Option<&'a str>) {
        let binding = Binding { module, name };
        if !self.bindings.contains(&binding) {
            self.bindings.push(binding);
        }
    }
}

/// The SDK's module that defines what `module` exports as `name`.
fn sdk_origin(module: &str, name: &str) -> Option<&'static str> {
    let mut exports = sdk::module(module).ok()?.exports.iter();
    let (_, origin) = exports.find(|(exported, _)| *exported == name)?;
    Some(origin)
}

fn is_commonjs(nodes: &[GraphNode], link: ModuleLink) -> bool {
    matches!(link, ModuleLink::File(index) if nodes[index].module.exports.is_none())
}

fn is_json(nodes: &[GraphNode], link: ModuleLink) -> bool {
    matches!(link, ModuleLink::File(index) if nodes[index].module.format == ModuleFormat::Json)
}

fn stars(node: &GraphNode) -> impl DoubleEndedIterator<Item = ModuleLink> {
    let specifiers = node
        .module
        .exports
        .iter()
        .flat_map(|exports| &exports.stars);
    specifiers.filter_map(|specifier| node.links.get(specifier).copied())
}

/// A module and all that its `export *` lead to, in the order in which they are searched.
fn behind_stars(nodes: &[GraphNode], start: ModuleLink) -> Vec<ModuleLink> {
    let mut found = Vec::new();
    let mut pending = vec![start];
    while let Some(link) = pending.pop() {
        if found.contains(&link) {
            continue;
        }
        found.push(link);
        if let ModuleLink::File(index) = link {
            pending.extend(stars(&nodes[index]).rev());
        }
    }
    found
}

/// Every name that is known to be exported, with the first module that states it.
pub(super) fn all_names(nodes: &[GraphNode], start: ModuleLink) -> BTreeMap<&str, ModuleLink> {
    let mut names = BTreeMap::new();
    let mut modules = behind_stars(nodes, start);
    modules.sort_by_key(|link| is_json(nodes, *link));
    for link in modules {
        let mut stated: Vec<&str> = Vec::new();
        match link {
            ModuleLink::File(index) => {
                if let Some(exports) = &nodes[index].module.exports {
                    stated.extend(exports.names.keys().map(String::as_str));
                }
            }
            ModuleLink::Sdk(module) => {
                if let Ok(module) = sdk::module(module) {
                    stated.extend(module.exports.iter().map(|(name, _)| *name));
                }
            }
        }
        for name in stated {
            if link == start || name != "default" {
                names.entry(name).or_insert(link);
            }
        }
    }
    names
}

/// For a module with `export *`, each of its names and the other module that has it. A name that
/// esbuild leaves out is kept only if some file imports it: that is reported, and still runs.
pub(super) fn linked_names(nodes: &[GraphNode], index: usize) -> Vec<(&str, Option<ModuleLink>)> {
    let itself = ModuleLink::File(index);
    let mut names = Vec::new();
    if stars(&nodes[index]).next().is_none() {
        return names;
    }
    for (name, from) in all_names(nodes, itself) {
        if from == itself {
            names.push((name, None));
        } else if resolve_export(nodes, itself, name).bindings.len() == 1
            || is_imported(nodes, name)
        {
            names.push((name, Some(from)));
        }
    }
    names
}

fn is_imported(nodes: &[GraphNode], name: &str) -> bool {
    for node in nodes {
        for import in &node.module.imports {
            if import.names().any(|taken| taken.imported == name)
                && let Some(&link) = node.links.get(&import.specifier)
                && resolve_export(nodes, link, name).is_refused()
            {
                return true;
            }
        }
    }
    false
}

/// Those of a module's `export *` that lead to CommonJS.
pub(super) fn open_stars(nodes: &[GraphNode], index: usize) -> Vec<usize> {
    let mut open = Vec::new();
    for star in stars(&nodes[index]) {
        if let ModuleLink::File(target) = star
            && behind_stars(nodes, star)
                .iter()
                .any(|link| is_commonjs(nodes, *link))
        {
            open.push(target);
        }
    }
    open
}

/// What is wrong with the names that the modules import.
pub(super) fn check(nodes: &[GraphNode]) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for node in nodes {
        for import in &node.module.imports {
            for name in import.names() {
                if let Some(diagnostic) = check_name(nodes, node, import, name) {
                    found.push(diagnostic.at(node.module.source.at(name.at.clone())));
                }
            }
            for member in &import.members {
                if let Some(diagnostic) = check_member(nodes, node, import, &member.imported) {
                    found.push(diagnostic.at(node.module.source.at(member.at.clone())));
                }
            }
        }
    }
    found
}

/// A missing member of `import * as all` is undefined. But in esbuild's bundle, reading one that a
/// TypeScript file passes on, as it may a type, can throw.
fn check_member(
    nodes: &[GraphNode],
    node: &GraphNode,
    import: &Import,
    name: &str,
) -> Option<Diagnostic> {
    let Import { specifier, .. } = import;
    let resolution = resolve_export(nodes, *node.links.get(specifier)?, name);
    if !resolution.is_stated || !resolution.bindings.is_empty() || resolution.is_open {
        return None;
    }
    let message = format!("unportable: {specifier} passes on {name}, and no file has that value");
    Some(Diagnostic::new(codes::BUNDLER_REFUSES, message).help(HELP))
}

fn check_name(
    nodes: &[GraphNode],
    node: &GraphNode,
    import: &Import,
    name: &ImportedName,
) -> Option<Diagnostic> {
    let Import { specifier, .. } = import;
    let name = name.imported.as_str();
    let link = *node.links.get(specifier)?;
    match link {
        ModuleLink::Sdk(sdk::VITEST) if !REGISTRY_VITEST.contains(&name) => {
            sdk_origin(sdk::VITEST, name)?;
            let message = format!("unportable: the registry's vitest has no {name}");
            let help = format!("it has {}", REGISTRY_VITEST.join(", "));
            return Some(Diagnostic::new(codes::VITEST_IMPORT, message).help(help));
        }
        // The names of the SDK's own entries are checked where they are imported, with more help.
        ModuleLink::Sdk(module) if !wa_sdk::NODE_MODULES.contains(&module) => return None,
        _ => {}
    }

    let resolution = resolve_export(nodes, link, name);
    if resolution.bindings.len() > 1 {
        let message = format!(
            "unportable: {specifier} gets {name} from more than one `export *`, \
             which the registry's bundler refuses"
        );
        let help = format!("choose one there: export {{ {name} }} from …");
        return Some(Diagnostic::new(codes::BUNDLER_REFUSES, message).help(help));
    }
    let is_passed_on = import.style == ImportStyle::Reexport;
    let may_be_type = is_passed_on
        && !resolution.is_circular
        && crate::syntax::is_typescript(&node.module.source.name);
    let may_be_in_commonjs = resolution.is_open && !resolution.is_circular;
    if !resolution.bindings.is_empty() || may_be_in_commonjs || may_be_type {
        return None;
    }
    let missing = format!("{specifier} does not export {name}");
    if is_json(nodes, link) || is_passed_on || resolution.is_stated {
        let message = format!("unportable: {missing}, which the registry's bundler refuses");
        return Some(Diagnostic::new(codes::BUNDLER_REFUSES, message).help(HELP));
    }
    Some(Diagnostic::new(codes::MISSING_EXPORT, missing).help(HELP))
}
