//! The values that esbuild knows before the code runs. They decide which imports it follows.

use swc_core::ecma::ast::*;

/// Whether `test` is always truthy or always falsy. None when that shows only at run time.
pub(super) fn truth_of(test: &Expr) -> Option<bool> {
    match test.unwrap_parens() {
        Expr::Lit(Lit::Bool(flag)) => Some(flag.value),
        Expr::Lit(Lit::Num(number)) => Some(number.value != 0.0),
        Expr::Lit(Lit::Null(_)) => Some(false),
        Expr::Lit(Lit::Str(text)) => Some(!text.value.is_empty()),
        Expr::Unary(unary) if unary.op == UnaryOp::Bang => Some(!truth_of(&unary.arg)?),
        Expr::Bin(pair) => truth_of_pair(pair),
        _ => None,
    }
}

fn truth_of_pair(pair: &BinExpr) -> Option<bool> {
    if let Some(deciding) = deciding_truth(pair.op) {
        let (left, right) = (truth_of(&pair.left), truth_of(&pair.right));
        if left == Some(deciding) || right == Some(deciding) {
            return Some(deciding);
        }
        return left.and(right);
    }
    let are_equal = || Some(written_text(&pair.left)? == written_text(&pair.right)?);
    match pair.op {
        BinaryOp::EqEq | BinaryOp::EqEqEq => are_equal(),
        BinaryOp::NotEq | BinaryOp::NotEqEq => Some(!are_equal()?),
        _ => None,
    }
}

/// The truth of one side of `&&` or `||` that makes the other side needless.
fn deciding_truth(operator: BinaryOp) -> Option<bool> {
    match operator {
        BinaryOp::LogicalAnd => Some(false),
        BinaryOp::LogicalOr => Some(true),
        _ => None,
    }
}

/// Whether the right side never runs, as in `0 && require("os")`.
pub(super) fn skips_right_side(pair: &BinExpr) -> bool {
    deciding_truth(pair.op).is_some_and(|deciding| truth_of(&pair.left) == Some(deciding))
}

/// The text of a string, of a template without values, or of a sum of those.
pub(super) fn written_text(expr: &Expr) -> Option<String> {
    match expr.unwrap_parens() {
        Expr::Lit(Lit::Str(text)) => Some(text.value.to_string_lossy().into_owned()),
        Expr::Tpl(template) if template.exprs.is_empty() => written_start(expr),
        Expr::Bin(sum) if sum.op == BinaryOp::Add => {
            Some(written_text(&sum.left)? + &written_text(&sum.right)?)
        }
        _ => None,
    }
}

/// The string that a template or a sum starts with.
pub(super) fn written_start(expr: &Expr) -> Option<String> {
    match expr.unwrap_parens() {
        Expr::Tpl(template) => {
            let text = template.quasis.first()?.cooked.as_ref()?;
            Some(text.to_string_lossy().into_owned())
        }
        Expr::Bin(sum) if sum.op == BinaryOp::Add => written_start(&sum.left),
        other => written_text(other),
    }
}
