//! Pig 0.16 has no conversion to a bytearray inside a value. See `convertWithSchema` in its class POCast.

use snout_data::Type;
use snout_plan::{ExprForm, ExprKind, NodeId, Operator};
use snout_syntax::Diagnostic;

use super::bug::{Bug, Check, FIXED_IN_0_17};
use super::search::Search;

pub(super) const BUG: Bug = Bug {
    title: "A cast to a type with a bytearray inside",
    releases: FIXED_IN_0_17,
    ticket: Some(4933),
    optimisation: None,
    effect: "If the value is a tuple, bag or map already, Pig returns null in place of the whole value.",
    remedy: "give the inner field another type, such as chararray",
    example: "u = LOAD 'a' AS (k:int, n:int, b, t:tuple(p:int, q));\nr = FOREACH u GENERATE (tuple(long, bytearray))t;",
    twin: "u = LOAD 'a' AS (k:int, n:int, b, t:tuple(p:int, q));\nr = FOREACH u GENERATE (tuple(long, chararray))t;",
    check: Check::Node(check),
};

fn check<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let mut pending = operator.expressions();
    while let Some(expr) = pending.pop() {
        pending.extend(expr.operands());
        if let ExprKind::Cast(of) = &expr.kind
            && expr.form == ExprForm::Plain
            && of.ty.is_complex()
            && declares_bytearray(&expr.ty)
            && !search.is_left_out(node, expr)
        {
            let kind = expr.ty.keyword();
            let message = format!("Pig returns null for this cast, because the {kind} has a bytearray inside");
            search.report(&BUG, node, Diagnostic::pig_bug(expr.range, message));
        }
    }
}

/// Pig leaves the contents alone where the type does not list them, as in `map[]`.
fn declares_bytearray(ty: &Type) -> bool {
    match ty {
        Type::Bytearray => true,
        Type::Map(Some(value)) => declares_bytearray(&value.ty),
        _ => ty.fields().is_some_and(|fields| fields.iter().any(|field| declares_bytearray(&field.ty))),
    }
}
