//! The source map of a bundle that is saved as one file.

use swc_sourcemap::SourceMapBuilder;
use wa_common::{Source, text};
use wa_runtime::Script;

use super::Bundle;
use crate::syntax::CompiledModule;

/// The lines of a bundle's text that open its two lists of scripts.
const OPENING_LINES: u32 = 2;

impl Bundle {
    /// The source map of [`Self::text`], which is saved as `file`.
    pub fn source_map(&self, file: &str) -> String {
        let mut map = SourceMapBuilder::new(Some(file.to_owned().into()));
        let mut first_line = OPENING_LINES + line_count(&self.start);
        for script in self.prelude.iter() {
            first_line += line_count(script);
        }
        for module in &self.modules {
            add_module(&mut map, module, first_line);
            first_line += line_count(&module.script);
        }
        let mut json = Vec::new();
        // Writing to memory cannot fail.
        let _ = map.into_sourcemap().to_writer(&mut json);
        String::from_utf8_lossy(&json).into_owned()
    }
}

fn line_count(script: &Script) -> u32 {
    script.source().matches('\n').count() as u32 + 1
}

/// Adds the mappings of a module whose script starts at `first_line` of the bundle.
fn add_module(map: &mut SourceMapBuilder, module: &CompiledModule, first_line: u32) {
    let Source { name, text, .. } = &module.source;
    let source_id = map.add_source(name.to_string().into());
    map.set_source_contents(source_id, Some(text.to_string().into()));

    let mut line_starts = vec![0];
    for (line_end, _) in text.match_indices('\n') {
        line_starts.push(line_end + 1);
    }
    for mapping in &module.mappings {
        let offset = text.floor_char_boundary(mapping.offset as usize);
        let line = line_starts.partition_point(|start| *start <= offset) - 1;
        let before = &text[line_starts[line]..offset];
        // Counting units is slow on the long lines of minified code, which are mostly ASCII.
        let column = if before.is_ascii() {
            before.len()
        } else {
            text::units(before)
        };
        map.add_raw(
            first_line + mapping.line,
            mapping.column,
            line as u32,
            column as u32,
            Some(source_id),
            None,
            false,
        );
    }
}
