use snout_data::Type;
use snout_plan::{Expr, ExprKind, Nested, NodeId, Operator};
use snout_syntax::Diagnostic;

use super::bug::{Bug, Check, EVERY_RELEASE, Optimisation};
use super::decided::truth;
use super::search::Search;
use crate::expressions::contains;

pub(super) const BUG: Bug = Bug {
    title: "A nested FILTER that is always true",
    releases: EVERY_RELEASE,
    ticket: None,
    optimisation: Some(Optimisation::Rule("ConstantCalculator")),
    effect: "Pig drops the FILTER, and so returns null for a null bag. snout returns `{}`, as both do for any other \
        condition.",
    remedy: "remove the FILTER",
    example: "r = FOREACH a { f = FILTER b BY 1 < 2; GENERATE f; };",
    twin: "r = FOREACH a { f = FILTER b BY 1 > 2; GENERATE f; };",
    check: Check::Node(check),
};

fn check<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let Some(block) = search.block(node, operator) else { return };
    // The bags of a GROUP are never null.
    if let Some((_, Operator::Group(_))) = search.input(node) {
        return;
    }
    for (_, alias, nested) in block.operators() {
        if let Nested::Filter { bag: Expr { kind: ExprKind::Column(_), ty: Type::Bag(_), .. }, condition } = nested
            && alias.is_generated
            && truth(condition, None) == Some(true)
            && !contains(condition, reads_rows)
            && !search.is_left_out(node, alias.value)
        {
            let message = "Pig drops this FILTER because it is always true, so a null bag stays null and is not `{}`";
            search.report(&BUG, node, Diagnostic::pig_bug(condition.range, message));
        }
    }
}

fn reads_rows(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Column(_) | ExprKind::Local(_) | ExprKind::Scalar { .. })
}
