//! One source file through swc: parsed within limits, then turned into a script that the linker can load.

mod guard;
mod imports;
mod lower;
mod module;
mod survey;

use crate::codes;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use swc_core::common::{BytePos, GLOBALS, Globals, Span, Spanned};
use swc_core::ecma::ast::{EsVersion, Program, Regex};
use swc_core::ecma::parser::{EsSyntax, Lexer, Parser, StringInput, Syntax, TsSyntax};

use guard::{Budget, Guarded};
pub(crate) use imports::{Import, Style};
pub use module::Module;
use survey::{DEEPEST, Survey};
use wa_common::{Diagnostic, Place, Source};

/// A chain such as `a.b.b…` is parsed in a loop, but dropped by recursion.
const STACK_PER_SOURCE_BYTE: usize = 128;

/// The bytes of the source that `span` covers. swc counts from 1.
pub fn bytes(span: Span) -> Range<usize> {
    span.lo.0.saturating_sub(1) as usize..span.hi.0.saturating_sub(1) as usize
}

fn is_typescript(name: &str) -> bool {
    [".ts", ".mts", ".cts"].iter().any(|it| name.ends_with(it))
}

/// Parses `source`, and lets `inspect` walk the tree on a stack that is deep enough for it.
pub fn with_tree<T>(source: &Source, inspect: impl FnOnce(&Program) -> T) -> Result<T, Diagnostic> {
    with_survey(source, |program, _| Ok(inspect(&program)))
}

/// Every import of a file, the ones of types included.
pub(crate) fn written_imports(source: &Source) -> Result<Vec<Import>, Diagnostic> {
    with_survey(source, |_, survey| Ok(survey.imports))
}

/// The first regular expression of a file that the engine refuses. Its own message does not say where that is.
pub(crate) fn bad_pattern(source: &Source) -> Option<Place> {
    let is_refused = |it: &Regex| {
        let parts = serde_json::json!([it.exp.as_str(), it.flags.as_str()]).to_string();
        wa_runtime::isolate::apply("(parts) => new RegExp(...JSON.parse(parts)).flags", &parts)
            .is_err()
    };
    with_survey(source, |_, survey| Ok(survey.patterns))
        .ok()?
        .into_iter()
        .find(is_refused)
        .map(|it| source.at(bytes(it.span)))
}

fn with_survey<T>(
    source: &Source,
    then: impl FnOnce(Program, Survey) -> Result<T, Diagnostic>,
) -> Result<T, Diagnostic> {
    let stack = guard::STACK * 2 + source.text.len() * STACK_PER_SOURCE_BYTE;
    let work = || {
        let program = parse(source)?;
        let survey = Survey::of(&program);
        match survey.too_deep {
            Some(span) => Err(too_deep(source, span)),
            None => then(program, survey),
        }
    };
    // Some of swc's passes panic on code that its parser accepts. That must fail one principle, not the process.
    catch_unwind(AssertUnwindSafe(|| {
        stacker::maybe_grow(stack, stack, || GLOBALS.set(&Globals::new(), work))
    }))
    .unwrap_or_else(|_| {
        Err(Diagnostic::new(
            codes::BUNDLER_FAILED,
            format!("swc failed on {}", source.name),
        )
        .help("`wa check` may show what is wrong with it"))
    })
}

fn too_deep(source: &Source, span: Span) -> Diagnostic {
    let at = bytes(span).start;
    Diagnostic::new(
        codes::TOO_DEEP,
        format!("the source is nested too deeply: the limit is {DEEPEST} levels"),
    )
    .at(source.at(at..at + 1))
    .help("split the expression, or move the data into a list")
}

fn parse(source: &Source) -> Result<Program, Diagnostic> {
    let syntax = if is_typescript(&source.name) {
        Syntax::Typescript(TsSyntax {
            decorators: true,
            dts: source.name.ends_with(".d.ts"),
            ..TsSyntax::default()
        })
    } else {
        Syntax::Es(EsSyntax {
            decorators: true,
            import_attributes: true,
            allow_return_outside_function: true,
            auto_accessors: true,
            explicit_resource_management: true,
            ..EsSyntax::default()
        })
    };
    let input = StringInput::new(
        &source.text,
        BytePos(1),
        BytePos(1 + source.text.len() as u32),
    );
    let budget = Budget::new(source.text.len());
    let mut parser = Parser::new_from(Guarded {
        lexer: Lexer::new(syntax, EsVersion::latest(), input, None),
        budget: &budget,
    });
    let parsed = parser.parse_program();
    if let Some(span) = budget.spent_at.get() {
        return Err(too_deep(source, span));
    }
    let recovered = parser.take_errors().into_iter().next();
    parsed
        .and_then(|program| recovered.map_or(Ok(program), Err))
        .map_err(|error| {
            let place = source.at(bytes(error.span()));
            let yields = source
                .text
                .split('\n')
                .nth(place.line() - 1)
                .is_some_and(|it| it.contains("yield"))
                && !source.text.contains("*detect");
            let help = yields.then(|| {
                "only a generator can yield: write *detect(event), with the star".to_owned()
            });
            Diagnostic {
                help,
                ..Diagnostic::new(
                    codes::SYNTAX,
                    format!("syntax error: {}", error.kind().msg()),
                )
                .at(place)
            }
        })
}
