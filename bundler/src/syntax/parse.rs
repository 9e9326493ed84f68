//! Parses a file, so that neither deep nesting nor a panic in swc can end the process.

use std::panic::{AssertUnwindSafe, catch_unwind};

use swc_core::common::{BytePos, GLOBALS, Globals, Span, Spanned};
use swc_core::ecma::ast::{EsVersion, Program};
use swc_core::ecma::parser::error::Error;
use swc_core::ecma::parser::{EsSyntax, Lexer, Parser, StringInput, Syntax, TsSyntax};
use wa_common::{Diagnostic, Source};

use super::parse_budget::{self, GuardedLexer, ParseBudget};
use super::scan::{MAX_DEPTH, SyntaxScan};
use super::{bytes, is_typescript};
use crate::codes;

/// A chain such as `a.b.b…` is parsed in a loop, but dropped by recursion.
const STACK_PER_SOURCE_BYTE: usize = 128;

/// Parses `source`, and runs `work` on its tree, with swc's globals set and on a stack that is deep
/// enough.
pub fn with_scan<T>(
    source: &Source,
    work: impl FnOnce(Program, SyntaxScan) -> Result<T, Diagnostic>,
) -> Result<T, Diagnostic> {
    let parse_and_work = || {
        let program = parse(source)?;
        let scan = SyntaxScan::of(&program);
        if let Some(span) = scan.too_deep {
            return Err(too_deep(source, span));
        }
        work(program, scan)
    };
    let stack = parse_budget::STACK * 2 + source.text.len() * STACK_PER_SOURCE_BYTE;
    let with_globals = || GLOBALS.set(&Globals::new(), parse_and_work);
    let on_deep_stack = || stacker::maybe_grow(stack, stack, with_globals);

    // Some of swc's passes panic on code that its parser accepts. That must fail one principle, not
    // the process.
    let Ok(result) = catch_unwind(AssertUnwindSafe(on_deep_stack)) else {
        let message = format!("swc failed on {}", source.name);
        return Err(Diagnostic::new(codes::BUNDLER_FAILED, message)
            .at(source.at(0..0))
            .help("`wa check` may show what is wrong with it"));
    };
    result
}

fn parse(source: &Source) -> Result<Program, Diagnostic> {
    let end = BytePos(1 + source.text.len() as u32);
    let input = StringInput::new(&source.text, BytePos(1), end);
    let budget = ParseBudget::new(source.text.len());
    let mut parser = Parser::new_from(GuardedLexer {
        lexer: Lexer::new(syntax_of(&source.name), EsVersion::latest(), input, None),
        budget: &budget,
    });
    let parsed = parser.parse_program();
    if let Some(span) = budget.spent_at.get() {
        return Err(too_deep(source, span));
    }
    let program = parsed.map_err(|error| syntax_error(source, &error))?;
    // The parser goes on after some errors, and keeps those aside.
    match parser.take_errors().first() {
        Some(error) => Err(syntax_error(source, error)),
        None => Ok(program),
    }
}

fn syntax_of(name: &str) -> Syntax {
    if is_typescript(name) {
        return Syntax::Typescript(TsSyntax {
            decorators: true,
            dts: name.ends_with(".d.ts"),
            ..TsSyntax::default()
        });
    }
    Syntax::Es(EsSyntax {
        decorators: true,
        import_attributes: true,
        allow_return_outside_function: true,
        auto_accessors: true,
        explicit_resource_management: true,
        ..EsSyntax::default()
    })
}

fn syntax_error(source: &Source, error: &Error) -> Diagnostic {
    let place = source.at(bytes(error.span()));
    let line = source
        .text
        .split('\n')
        .nth(place.line() - 1)
        .unwrap_or_default();
    let message = format!("syntax error: {}", error.kind().msg());
    let problem = Diagnostic::new(codes::SYNTAX, message).at(place);
    if line.contains("yield") && !source.text.contains("*detect") {
        return problem.help("only a generator can yield: write *detect(event), with the star");
    }
    problem
}

fn too_deep(source: &Source, span: Span) -> Diagnostic {
    let start = bytes(span).start;
    let message = format!("the source is nested too deeply: the limit is {MAX_DEPTH} levels");
    Diagnostic::new(codes::TOO_DEEP, message)
        .at(source.at(start..start + 1))
        .help("split the expression, or move the data into a list")
}
