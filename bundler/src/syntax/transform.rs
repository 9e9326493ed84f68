//! swc's passes from a parsed file to CommonJS, in order.

use swc_core::common::sync::Lrc;
use swc_core::common::{FileName, Mark, SourceMap, Span, SyntaxContext};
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
use wa_common::{Diagnostic, Source};

use super::esbuild_errors::{self, refusal};
use super::format::{self, ModuleFormat};
use super::imports::{Exports, add_members};
use super::lower::Lowering;
use super::module::{CompiledModule, Mapping};
use super::scan::SyntaxScan;
use super::{bytes, is_typescript};
use crate::codes;

/// Refuses syntax that parses, but that the plugin cannot run.
pub fn check_supported(source: &Source, scan: &SyntaxScan) -> Result<(), Diagnostic> {
    if let Some(span) = scan.top_level_await {
        let message = "await cannot be used here: detectors and tests cannot be async";
        return Err(Diagnostic::new(codes::UNSUPPORTED_SYNTAX, message)
            .at(source.at(bytes(span)))
            .help("remove it; import modules with an import statement"));
    }
    if let Some(span) = scan.using {
        let message = "`using` needs Symbol.dispose, which the plugin's engine lacks";
        return Err(Diagnostic::new(codes::UNSUPPORTED_SYNTAX, message)
            .at(source.at(bytes(span)))
            .help("use try and finally"));
    }
    Ok(())
}

pub fn to_module(
    source: &Source,
    program: Program,
    scan: SyntaxScan,
) -> Result<CompiledModule, Diagnostic> {
    // swc's helper functions go into each module that needs them, and are not imported.
    let inline_helpers = Helpers::new(false);
    HELPERS.set(&inline_helpers, || run_passes(source, program, scan))
}

fn run_passes(
    source: &Source,
    mut program: Program,
    scan: SyntaxScan,
) -> Result<CompiledModule, Diagnostic> {
    let stated_format = format::stated(source, &program);
    if stated_format.is_some() {
        format::make_module(&mut program);
    }
    let unresolved = Mark::new();
    let global = SyntaxContext::empty().apply_mark(unresolved);
    let top_level = Mark::new();
    program.mutate(resolver(unresolved, top_level, is_typescript(&source.name)));
    let imported = esbuild_errors::imports_of(&program);
    if is_typescript(&source.name) {
        let config = typescript::Config {
            native_class_properties: true,
            import_export_assign_config: TsImportExportAssignConfig::Preserve,
            ..Default::default()
        };
        program.mutate(typescript::typescript(config, unresolved, top_level));
    }

    // Imports and exports are collected now: the types are gone, and nothing is CommonJS yet.
    let mut lowering = Lowering {
        global,
        traces_throws: source.is_own(),
        imports: Vec::new(),
        computed_imports: Vec::new(),
        console: None,
        checks_console: false,
        uses_commonjs: false,
        hides_require: source.is_own() && program.is_module(),
        hidden_require: None,
    };
    program.visit_mut_with(&mut lowering);
    if let Program::Module(module) = &program {
        add_members(module, &mut lowering.imports);
    }
    let format = match stated_format {
        Some(format) => format,
        None if program.is_module() && !lowering.uses_commonjs => ModuleFormat::Es,
        None => ModuleFormat::CommonJs,
    };
    let exports = match &program {
        Program::Module(module) if format == ModuleFormat::Es => Some(Exports::of(module)),
        _ => None,
    };

    let mut warnings = esbuild_errors::check(source, &program, &imported);
    for span in exports.iter().flat_map(|exports| &exports.repeated) {
        let what = "a name that is exported twice";
        warnings.push(refusal(source, *span, what, "remove one of the two"));
    }
    for span in &lowering.computed_imports {
        let what = "an import whose path is put together at run time";
        let help = "import each file by a name that is written out";
        warnings.push(refusal(source, *span, what, help));
    }
    if let Some(span) = lowering.hidden_require {
        warnings.push(asks_for_require(source, span));
    }

    if scan.has_decorators {
        program.mutate(decorator_2023_11());
    }
    match &mut program {
        Program::Module(module) => module.shebang = None,
        Program::Script(script) => script.shebang = None,
    }
    if let Program::Module(module) = &mut program {
        format::mark_start(module);
        let features = FeatureFlag {
            support_block_scoping: true,
            support_arrow: true,
        };
        let config = util::Config {
            // The linker makes CommonJS look like an ES module, by esbuild's rules.
            no_interop: true,
            ..util::Config::default()
        };
        program.mutate(common_js(Resolver::Default, unresolved, config, features));
    }
    if let Program::Module(module) = &mut program {
        format::connect(module, format, global);
    }
    program.mutate((inject_helpers(unresolved), hygiene()));
    if let Program::Module(module) = &mut program {
        format::declare_with_var(module);
    }
    program.mutate(fixer(None));

    let unchecked_console = lowering.console.filter(|_| !lowering.checks_console);
    let emitted = emit(source, &program)?;
    Ok(CompiledModule {
        source: source.clone(),
        script: format::factory(source, &emitted.code, format, program.is_module()),
        format,
        warnings,
        printed_size: super::size::code_size(&emitted.code),
        imports: lowering.imports,
        written_imports: scan.imports,
        console: unchecked_console.map(|span| source.at(bytes(span))),
        needs_console: lowering.console.is_some(),
        exports,
        mappings: emitted.mappings,
    })
}

fn asks_for_require(source: &Source, span: Span) -> Diagnostic {
    let message = "unportable: an ES module has no require, \
                   but the registry's bundler puts a function that throws in its place";
    Diagnostic::new(codes::BUNDLER_REFUSES, message)
        .at(source.at(bytes(span)))
        .help("remove the check, and use an import statement")
}

struct EmittedCode {
    code: String,
    mappings: Vec<Mapping>,
}

fn emit(source: &Source, program: &Program) -> Result<EmittedCode, Diagnostic> {
    let map = Lrc::new(SourceMap::default());
    map.new_source_file(FileName::Anon.into(), source.text.to_string());
    let mut code = Vec::new();
    let mut positions = Vec::new();
    let mut writer = JsWriter::new(map.clone(), "\n", &mut code, Some(&mut positions));
    writer.set_indent_str(" ");
    let mut emitter = Emitter {
        cfg: Config::default(),
        cm: map,
        comments: None,
        wr: writer,
    };
    if let Err(error) = emitter.emit_program(program) {
        let message = format!("swc failed on {}: {error}", source.name);
        return Err(Diagnostic::new(codes::BUNDLER_FAILED, message).at(source.at(0..0)));
    }

    let mut mappings = Vec::new();
    for (in_source, in_code) in positions {
        // Code that swc added has positions outside the source.
        if (1..=source.text.len()).contains(&(in_source.0 as usize)) {
            mappings.push(Mapping {
                // `factory` puts one line before the code.
                line: in_code.line + 1,
                column: in_code.col,
                offset: in_source.0 - 1,
            });
        }
    }
    Ok(EmittedCode {
        code: String::from_utf8_lossy(&code).into_owned(),
        mappings,
    })
}
