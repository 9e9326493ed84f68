//! A source file as a script for the linker, with the way back from the script's positions to the source's.

use crate::codes;
use std::sync::Arc;

use swc_core::common::sync::Lrc;
use swc_core::common::{FileName, Mark, SourceMap, SyntaxContext};
use swc_core::ecma::ast::Program;
use swc_core::ecma::codegen::text_writer::JsWriter;
use swc_core::ecma::codegen::{Config, Emitter};
use swc_core::ecma::transforms::base::helpers::{HELPERS, Helpers, inject_helpers};
use swc_core::ecma::transforms::base::{fixer::fixer, hygiene::hygiene, resolver};
use swc_core::ecma::transforms::module::common_js::{FeatureFlag, common_js};
use swc_core::ecma::transforms::module::{path::Resolver, util};
use swc_core::ecma::transforms::proposal::decorator_2023_11::decorator_2023_11;
use swc_core::ecma::transforms::typescript::{self, TsImportExportAssignConfig};
use swc_core::ecma::visit::VisitMutWith;
use wa_common::text;
use wa_runtime::Script;

use super::imports::{Exports, Import};
use super::lower::{Lower, TRACE};
use super::survey::Survey;
use super::{bytes, is_typescript, with_survey};
use crate::json;
use wa_common::{Diagnostic, Place, Source};

const SHORT_LINE: usize = 180;

/// A position in the script, counted from 0, and the byte of the source that it came from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Mapping {
    pub line: u32,
    pub column: u32,
    pub offset: u32,
}

pub struct Module {
    pub source: Source,
    pub(crate) script: Arc<Script>,
    /// The imports that run.
    pub(crate) imports: Vec<Import>,
    /// The imports as written, so with those of types.
    pub(crate) written_imports: Vec<Import>,
    /// None for CommonJS and JSON, which may export anything.
    pub(crate) exports: Option<Exports>,
    /// Where it first names the global `console`.
    pub(crate) console: Option<Place>,
    /// In the script's order.
    pub(crate) mappings: Vec<Mapping>,
}

impl Module {
    pub fn new(source: &Source) -> Result<Self, Diagnostic> {
        if source.name.ends_with(".json") {
            json::parse::<serde_json::Value>(source)?;
            return Ok(Self::generated(
                source,
                &format!(
                    "module.exports = JSON.parse({});\n",
                    text::quoted(&source.text)
                ),
            ));
        }
        Self::rewritten(source, &mut |_| {})
    }

    /// Like `new`, but `rewrite` may change the tree as it was parsed.
    pub fn rewritten(
        source: &Source,
        rewrite: &mut dyn FnMut(&mut Program),
    ) -> Result<Self, Diagnostic> {
        with_survey(source, |mut program, survey| {
            if let Some(span) = survey.top_level_await {
                let problem = Diagnostic::new(
                    codes::UNSUPPORTED_SYNTAX,
                    "await cannot be used here: detectors and tests cannot be async",
                );
                return Err(problem
                    .at(source.at(bytes(span)))
                    .help("remove it; import modules with an import statement"));
            }
            if let Some(span) = survey.using {
                let problem = Diagnostic::new(
                    codes::UNSUPPORTED_SYNTAX,
                    "`using` needs Symbol.dispose, which the plugin's engine lacks",
                );
                return Err(problem
                    .at(source.at(bytes(span)))
                    .help("use try and finally"));
            }
            rewrite(&mut program);
            HELPERS.set(&Helpers::new(false), || transform(source, program, survey))
        })
    }

    /// A module from CommonJS code that needs no transform.
    fn generated(source: &Source, code: &str) -> Self {
        let script = wrap(source, code, false);
        Self {
            source: source.clone(),
            script,
            imports: Vec::new(),
            written_imports: Vec::new(),
            exports: None,
            console: None,
            mappings: Vec::new(),
        }
    }

    /// The source's place for a position of a stack trace, counted from 1. None in code that swc added.
    pub(crate) fn place(&self, line: u32, column: u32) -> Option<Place> {
        let (line, column) = (line.checked_sub(1)?, column.saturating_sub(1));
        let after = self
            .mappings
            .partition_point(|it| (it.line, it.column) <= (line, column));
        let on_line = |index: usize| self.mappings.get(index).filter(|it| it.line == line);
        let start = after
            .checked_sub(1)
            .and_then(on_line)
            .or_else(|| on_line(after))?
            .offset as usize;
        // An engine names some spot in the statement, often its last argument, so a short line is marked whole.
        let (before, after) = self.source.text.split_at_checked(start)?;
        let before = before.rsplit('\n').next()?.trim_start().len();
        let after = after.lines().next().unwrap_or_default().trim_end().len();
        Some(self.source.at(if before + after <= SHORT_LINE {
            start - before..start + after
        } else {
            start..start + 1
        }))
    }
}

/// The code starts on the second line. An ES module gets a scope of its own, where it may declare `module`.
fn wrap(source: &Source, code: &str, is_es: bool) -> Arc<Script> {
    let (open, close) = if is_es {
        (" (() => {", "})(); ")
    } else {
        ("", "")
    };
    Script::new(
        &*source.name,
        format!("(function (module, exports, require, {TRACE}) {{{open}\n{code}{close}}})"),
    )
}

fn transform(source: &Source, mut program: Program, survey: Survey) -> Result<Module, Diagnostic> {
    let (unresolved, top_level) = (Mark::new(), Mark::new());
    program.mutate(resolver(unresolved, top_level, is_typescript(&source.name)));
    if is_typescript(&source.name) {
        let config = typescript::Config {
            native_class_properties: true,
            import_export_assign_config: TsImportExportAssignConfig::Preserve,
            ..Default::default()
        };
        program.mutate(typescript::typescript(config, unresolved, top_level));
    }
    let global = SyntaxContext::empty().apply_mark(unresolved);
    let mut lower = Lower {
        global,
        traces_throws: source.is_own(),
        imports: Vec::new(),
        console: None,
    };
    program.visit_mut_with(&mut lower);
    let exports = program.as_module().and_then(Exports::of);

    if survey.has_decorators {
        program.mutate(decorator_2023_11());
    }
    match &mut program {
        Program::Module(it) => it.shebang = None,
        Program::Script(it) => it.shebang = None,
    }
    if program.is_module() {
        let features = FeatureFlag {
            support_block_scoping: true,
            support_arrow: true,
        };
        program.mutate(common_js(
            Resolver::Default,
            unresolved,
            util::Config::default(),
            features,
        ));
    }
    program.mutate((inject_helpers(unresolved), hygiene(), fixer(None)));

    let (code, mappings) = emit(source, &program)?;
    let script = wrap(source, &code, program.is_module());
    Ok(Module {
        source: source.clone(),
        script,
        imports: lower.imports,
        written_imports: survey.imports,
        console: lower.console.map(|it| source.at(bytes(it))),
        exports,
        mappings,
    })
}

fn emit(source: &Source, program: &Program) -> Result<(String, Vec<Mapping>), Diagnostic> {
    let map = Lrc::new(SourceMap::default());
    map.new_source_file(FileName::Anon.into(), source.text.to_string());
    let (mut code, mut positions) = (Vec::new(), Vec::new());
    let mut writer = JsWriter::new(map.clone(), "\n", &mut code, Some(&mut positions));
    writer.set_indent_str(" ");
    let mut emitter = Emitter {
        cfg: Config::default(),
        cm: map,
        comments: None,
        wr: writer,
    };
    emitter.emit_program(program).map_err(|error| {
        Diagnostic::new(
            codes::BUNDLER_FAILED,
            format!("swc failed on {}: {error}", source.name),
        )
    })?;

    let in_source = positions
        .into_iter()
        .filter(|(at, _)| (1..=source.text.len()).contains(&(at.0 as usize)));
    let mappings = in_source
        .map(|(at, it)| Mapping {
            line: it.line + 1,
            column: it.col,
            offset: at.0 - 1,
        })
        .collect();
    Ok((String::from_utf8_lossy(&code).into_owned(), mappings))
}
