//! OTHERWISE ALL uses its condition twice, so Pig computes a constant call in it twice. The second result is left as a
//! stray null, which Pig may take for the condition. See its class SplitConstantCalculator.

use snout_functions::regex::keeps_pattern_constant;
use snout_plan::{Expr, ExprKind, Form, NodeId, Operator};
use snout_syntax::Diagnostic;

use super::bug::{Bug, Check, Optimisation, SINCE_0_18};
use super::search::Search;
use crate::expressions::bundled_call;

pub(super) const BUG: Bug = Bug {
    title: "OTHERWISE ALL after a function of constants",
    releases: SINCE_0_18,
    ticket: None,
    optimisation: Some(Optimisation::Rule("SplitConstantCalculator")),
    effect: "In about half of its runs, Pig gives no rows at all to the OTHERWISE ALL branch.",
    remedy: "compute the value in a FOREACH before the SPLIT, or write it as a constant",
    example: "SPLIT a INTO near IF n < ABS(-3), r OTHERWISE ALL;",
    twin: "SPLIT a INTO near IF n < 3, r OTHERWISE ALL;",
    check: Check::Node(check),
};

fn check<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let Operator::Filter(condition) = operator else { return };
    let Form::Otherwise { all: true, keyword } = search.analysis.written(node).form else { return };
    if condition.find(&|part| bundled_call(part).is_some() && is_computed_early(part)).is_some() {
        let message =
            "Pig loses all rows of this branch in some runs, because a condition calls a function of constants";
        search.report(&BUG, node, Diagnostic::pig_bug(keyword, message));
    }
}

fn is_computed_early(expr: &Expr) -> bool {
    let allows_it = match &expr.kind {
        ExprKind::Constant(_) => return true,
        ExprKind::Call(_) => bundled_call(expr).is_some_and(|(function, _)| keeps_pattern_constant(function)),
        _ => true,
    };
    let operands = expr.operands();
    allows_it && !operands.is_empty() && operands.into_iter().all(is_computed_early)
}
