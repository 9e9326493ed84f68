//! About how large the registry's bundle is: indented, in ASCII, and without unused code.

use std::collections::HashSet;
use std::ops::Range;

use super::GraphNode;
use super::exports::{Binding, all_names, resolve_export};
use crate::bundle::ModuleLink;
use crate::syntax::{CompiledModule, ImportStyle, ModuleFormat, TopLevelItem, top_level_items};

/// The bytes that the modules take. Unused code is looked for only when they pass `room` with it.
pub(super) fn of_modules(nodes: &[GraphNode], room: usize) -> usize {
    let whole = nodes.iter().map(|node| node.module.printed_size).sum();
    if whole <= room {
        return whole;
    }
    let used = used_exports(nodes);
    let mut size = 0;
    for (index, node) in nodes.iter().enumerate() {
        let module = ModuleLink::File(index);
        let bindings = used.iter().filter(|binding| binding.module == module);
        let names: HashSet<&str> = bindings.filter_map(|binding| binding.name).collect();
        size += match node.module.format {
            ModuleFormat::Es => node.module.size_without(&unused_code(&node.module, &names)),
            ModuleFormat::Json if !names.contains("default") => size_of_keys(&node.module, &names),
            _ => node.module.printed_size,
        };
    }
    size
}

/// The variables that some import takes, even one in code that is itself unused.
fn used_exports(nodes: &[GraphNode]) -> HashSet<Binding<'_>> {
    let mut pending: Vec<Binding<'_>> = Vec::new();
    for node in nodes {
        for import in &node.module.imports {
            let Some(&module) = node.links.get(&import.link_key()) else {
                continue;
            };
            if import.style == ImportStyle::Reexport {
                continue;
            }
            if import.takes_whole() {
                pending.push(Binding { module, name: None });
            }
            for name in import.names() {
                pending.extend(resolve_export(nodes, module, &name.imported).bindings);
            }
        }
    }
    let mut used = HashSet::new();
    while let Some(binding) = pending.pop() {
        if used.insert(binding) && binding.name.is_none() {
            for name in all_names(nodes, binding.module).into_keys() {
                pending.extend(resolve_export(nodes, binding.module, name).bindings);
            }
        }
    }
    used
}

/// The bytes of the source's statements that nothing needs, in order.
fn unused_code(module: &CompiledModule, exported: &HashSet<&str>) -> Vec<Range<usize>> {
    let mut unused = top_level_items(&module.source);
    let mut needed: HashSet<String> = exported.iter().map(|name| (*name).to_owned()).collect();
    loop {
        let is_needed = |item: &mut TopLevelItem| {
            item.has_effects || item.declares.iter().any(|name| needed.contains(name))
        };
        let kept: Vec<TopLevelItem> = unused.extract_if(.., is_needed).collect();
        if kept.is_empty() {
            return unused.into_iter().map(|item| item.bytes).collect();
        }
        for item in kept {
            needed.extend(item.uses);
        }
    }
}

fn size_of_keys(module: &CompiledModule, keys: &HashSet<&str>) -> usize {
    let value = crate::json::parse(&module.source).unwrap_or_default();
    let texts = keys.iter().map(|key| value[*key].to_string());
    texts.map(|text| crate::syntax::json_size(&text)).sum()
}
