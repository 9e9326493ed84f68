//! A source file as a script for the linker, with the way back from the script's positions to the
//! source's.

use std::sync::Arc;

use swc_core::ecma::ast::Program;
use wa_common::{Diagnostic, Place, Source, text};
use wa_runtime::Script;

use super::format::{self, ModuleFormat};
use super::imports::{Exports, Import};
use super::{transform, with_scan};
use crate::json;

/// A line of at most this many bytes is marked whole.
const SHORT_LINE: usize = 180;

/// A position in the script, counted from 0, and the byte of the source that it came from.
#[derive(Clone, Copy)]
pub(crate) struct Mapping {
    pub line: u32,
    pub column: u32,
    pub offset: u32,
}

pub struct CompiledModule {
    pub source: Source,
    pub(crate) script: Arc<Script>,
    pub(crate) format: ModuleFormat,
    /// What the registry would refuse in the file.
    pub(crate) warnings: Vec<Diagnostic>,
    /// About how many bytes it takes in the registry's bundle, if all of it is used.
    pub(crate) printed_size: usize,
    /// The imports that run.
    pub(crate) imports: Vec<Import>,
    /// The imports as written, so with those of types.
    pub(crate) written_imports: Vec<Import>,
    /// None for CommonJS, which may export anything.
    pub(crate) exports: Option<Exports>,
    /// Where the file first names the global `console`, unless it checks that there is one.
    pub(crate) console: Option<Place>,
    pub(crate) needs_console: bool,
    /// The mappings, in the script's order.
    pub(crate) mappings: Vec<Mapping>,
}

impl CompiledModule {
    pub fn new(source: &Source) -> Result<Self, Diagnostic> {
        if source.name.ends_with(".json") {
            return Self::of_json(source);
        }
        Self::rewritten(source, &mut |_| {})
    }

    /// Like `new`, but `rewrite` may change the tree as it was parsed.
    pub fn rewritten(
        source: &Source,
        rewrite: &mut dyn FnMut(&mut Program),
    ) -> Result<Self, Diagnostic> {
        with_scan(source, |mut program, scan| {
            transform::check_supported(source, &scan)?;
            rewrite(&mut program);
            transform::to_module(source, program, scan)
        })
    }

    fn of_json(source: &Source) -> Result<Self, Diagnostic> {
        let value = json::parse(source)?;
        let code = format!(
            "module.exports = JSON.parse({});\n",
            text::quoted(&source.text)
        );
        Ok(Self {
            source: source.clone(),
            script: format::factory(source, &code, ModuleFormat::Json, false),
            format: ModuleFormat::Json,
            warnings: Vec::new(),
            printed_size: super::json_size(&source.text),
            imports: Vec::new(),
            written_imports: Vec::new(),
            exports: Some(Exports::of_json(&value)),
            console: None,
            needs_console: false,
            mappings: Vec::new(),
        })
    }

    /// The source's byte for a position of a stack trace, counted from 1. None in code that swc
    /// added.
    pub(crate) fn offset(&self, line: u32, column: u32) -> Option<usize> {
        let mapping = self.mapping_near(line.checked_sub(1)?, column.saturating_sub(1))?;
        Some(mapping.offset as usize)
    }

    /// What to mark for a stack frame at the byte `start`.
    pub(crate) fn place(&self, start: usize) -> Option<Place> {
        // An engine names some spot in the statement, often its last argument, so a short line is
        // marked whole.
        let (text_before, text_after) = self.source.text.split_at_checked(start)?;
        let before = text_before.rsplit('\n').next()?.trim_start().len();
        let after = text_after
            .lines()
            .next()
            .unwrap_or_default()
            .trim_end()
            .len();
        if before + after <= SHORT_LINE {
            return Some(self.source.at(start - before..start + after));
        }
        Some(self.source.at(start..start + 1))
    }

    /// The line's last mapping up to `column`, or else its first one after that.
    fn mapping_near(&self, line: u32, column: u32) -> Option<&Mapping> {
        let is_not_past = |mapping: &Mapping| (mapping.line, mapping.column) <= (line, column);
        let (earlier, later) = self
            .mappings
            .split_at(self.mappings.partition_point(is_not_past));
        let mut nearest = [earlier.last(), later.first()].into_iter().flatten();
        nearest.find(|mapping| mapping.line == line)
    }
}
