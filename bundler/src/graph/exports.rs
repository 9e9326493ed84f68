//! Refuses the import of a name that an ES module lacks. It would otherwise be `undefined`, and
//! fail at some later line.

use std::collections::HashSet;

use wa_common::Diagnostic;

use super::GraphNode;
use crate::bundle::ModuleLink;
use crate::syntax::ImportStyle;
use crate::{codes, sdk};

const HELP: &str = "check the spelling, and that the name is exported and is not only a type";

/// A problem for each imported name that is certainly not exported.
pub(super) fn missing(nodes: &[GraphNode]) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    for node in nodes {
        for import in &node.module.imports {
            if import.style != ImportStyle::Import {
                continue;
            }
            let Some(&link) = node.links.get(&import.specifier) else {
                continue;
            };
            for name in import.names() {
                if may_export(nodes, link, &name.imported) {
                    continue;
                }
                let message = format!("{} does not export {}", import.specifier, name.imported);
                let problem = Diagnostic::new(codes::MISSING_EXPORT, message)
                    .at(node.module.source.at(name.at.clone()))
                    .help(HELP);
                problems.push(problem);
            }
        }
    }
    problems
}

/// Whether the module at `link` may export `name`, by itself or through `export * from`.
fn may_export(nodes: &[GraphNode], link: ModuleLink, name: &str) -> bool {
    let mut pending = vec![link];
    let mut seen = HashSet::new();
    while let Some(link) = pending.pop() {
        let node = match link {
            ModuleLink::Sdk(module) if sdk_may_export(module, name) => return true,
            ModuleLink::File(index) if seen.insert(index) => &nodes[index],
            _ => continue,
        };
        let Some(exports) = &node.module.exports else {
            return true;
        };
        if exports.names.iter().any(|exported| exported == name) {
            return true;
        }
        // `export *` does not pass on the default export.
        if name != "default" {
            let stars = exports.stars.iter();
            pending.extend(stars.filter_map(|specifier| node.links.get(specifier)));
        }
    }
    false
}

fn sdk_may_export(module: &str, name: &str) -> bool {
    // The names of the SDK's own entries are checked where they are imported, with more help.
    if !wa_sdk::NODE_MODULES.contains(&module) {
        return true;
    }
    sdk::module(module).is_ok_and(|module| module.has_value(name))
}
