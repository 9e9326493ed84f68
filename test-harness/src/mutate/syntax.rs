//! Questions about the syntax tree that the finders of mutants share.

use swc_core::common::Span;
use swc_core::ecma::ast::*;
use wa_bundler::syntax::bytes;
use wa_common::Source;

pub(super) fn text_of(source: &Source, span: Span) -> &str {
    source.text.get(bytes(span)).unwrap_or_default()
}

/// The expression without the brackets and the types around it.
pub(super) fn unwrapped(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(ParenExpr { expr, .. })
        | Expr::TsAs(TsAsExpr { expr, .. })
        | Expr::TsConstAssertion(TsConstAssertion { expr, .. })
        | Expr::TsNonNull(TsNonNullExpr { expr, .. })
        | Expr::TsSatisfies(TsSatisfiesExpr { expr, .. }) => unwrapped(expr),
        other => other,
    }
}

/// `object.name(arguments)`.
pub(super) struct MethodCall<'a> {
    pub object: &'a Expr,
    pub name: &'a str,
    pub first_argument: Option<&'a Expr>,
}

pub(super) fn method_call(expr: &Expr) -> Option<MethodCall<'_>> {
    let call = expr.as_call()?;
    let member = call.callee.as_expr()?.as_member()?;
    Some(MethodCall {
        object: &member.obj,
        name: &member.prop.as_ident()?.sym,
        first_argument: call.args.first().map(|argument| unwrapped(&argument.expr)),
    })
}

/// The text and the separator of `text.split(separator)`, also with a `trim()` between them.
pub(super) fn split_arguments(expr: &Expr) -> Option<(&Expr, &Expr)> {
    let call = method_call(expr).filter(|call| call.name == "split")?;
    let text = match method_call(call.object) {
        Some(inner) if inner.name == "trim" => inner.object,
        _ => call.object,
    };
    Some((text, call.first_argument?))
}

/// The pattern and the flags of `RegExp(…)`, with or without `new`.
pub(super) fn regexp_arguments(expr: &Expr) -> Option<(&Expr, Option<&Expr>)> {
    let (callee, arguments) = match expr {
        Expr::New(new) => (&new.callee, new.args.as_ref()?),
        Expr::Call(call) => (call.callee.as_expr()?, &call.args),
        _ => return None,
    };
    if !callee.is_ident_ref_to("RegExp") {
        return None;
    }
    let flags = arguments.get(1).map(|flags| unwrapped(&flags.expr));
    Some((unwrapped(&arguments.first()?.expr), flags))
}
