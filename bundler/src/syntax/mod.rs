//! One source file through swc: parsed within limits, then turned into a script that the linker can
//! load.

mod constants;
mod dependencies;
mod esbuild_errors;
mod format;
mod imports;
mod interrupted;
mod lower;
mod module;
mod parse;
mod parse_budget;
mod scan;
mod size;
mod transform;

use std::ops::Range;

use swc_core::common::Span;
use swc_core::ecma::ast::{Program, Regex};
use wa_common::text::quoted;
use wa_common::{Diagnostic, Place, Source};
use wa_runtime::isolate;

pub(crate) use dependencies::{TopLevelItem, top_level_items};
pub(crate) use format::{ModuleFormat, is_always_es_module};
pub(crate) use imports::{ExportSource, Exports, Import, ImportStyle, ImportedName};
pub(crate) use interrupted::{start_of_calling_code, start_of_running_code};
pub use module::CompiledModule;
pub(crate) use module::Mapping;
use parse::with_scan;
pub(crate) use size::json_size;

/// The bytes of the source that `span` covers. swc counts from 1.
pub fn bytes(span: Span) -> Range<usize> {
    span.lo.0.saturating_sub(1) as usize..span.hi.0.saturating_sub(1) as usize
}

pub(crate) fn is_typescript(name: &str) -> bool {
    [".ts", ".mts", ".cts", ".tsx"]
        .iter()
        .any(|ending| name.ends_with(ending))
}

/// Parses `source`, and lets `inspect` walk the tree on a stack that is deep enough for it.
pub fn with_tree<T>(source: &Source, inspect: impl FnOnce(&Program) -> T) -> Result<T, Diagnostic> {
    with_scan(source, |program, _| Ok(inspect(&program)))
}

/// Every import of a file, the ones of types included.
pub(crate) fn written_imports(source: &Source) -> Result<Vec<Import>, Diagnostic> {
    with_scan(source, |_, scan| Ok(scan.imports))
}

/// The first regular expression of a file that the engine refuses. The engine's own error does not
/// say where that is.
pub(crate) fn bad_pattern(source: &Source) -> Option<Place> {
    let patterns = with_scan(source, |_, scan| Ok(scan.patterns)).ok()?;
    let refused = patterns.into_iter().find(engine_refuses)?;
    Some(source.at(bytes(refused.span)))
}

fn engine_refuses(pattern: &Regex) -> bool {
    let parts = format!("[{},{}]", quoted(&pattern.exp), quoted(&pattern.flags));
    isolate::apply("(parts) => new RegExp(...JSON.parse(parts)).flags", &parts).is_err()
}
