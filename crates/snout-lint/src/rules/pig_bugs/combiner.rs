use snout_functions::Role;
use snout_plan::{Class, Expr, ExprKind, NodeId, Operator};
use snout_syntax::Diagnostic;

use super::bug::{Bug, Check, EVERY_RELEASE, Optimisation};
use super::search::Search;
use crate::expressions::{called, projected_column};

pub(super) const BUG: Bug = Bug {
    title: "COV or the function Distinct after a GROUP",
    releases: EVERY_RELEASE,
    ticket: None,
    optimisation: Some(Optimisation::COMBINER),
    effect: "The parts of these two functions that run in the combiner fail the job with a ClassCastException.",
    remedy: "use a nested DISTINCT in place of the function, or compute the covariance from AVG",
    example: "f = FOREACH a GENERATE (double)n AS x, n * 2.0 AS y;\ng = GROUP f ALL;\n\
        r = FOREACH g GENERATE COV(f.x, f.y);",
    twin: "f = FOREACH a GENERATE (double)n AS x, n * 2.0 AS y;\ng = GROUP f ALL;\n\
        r = FOREACH g GENERATE COV(f.x, f.y), SIZE(f);",
    check: Check::Node(check),
};

fn check<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let Operator::Foreach(foreach) = operator else { return };
    let Some((_, Operator::Group(inputs))) = search.direct_input(node) else { return };
    let Some(call) = foreach.items.iter().find_map(|item| item.value.find(&fails_in_combiner)) else { return };
    if inputs.len() == 1 && is_combined(operator) == Some(true) {
        let message = "Pig fails the job when it runs this function in the combiner";
        search.report(&BUG, node, Diagnostic::pig_bug(call.range, message));
    }
}

fn fails_in_combiner(expr: &Expr) -> bool {
    matches!(called(expr), Some((Role::Covariance | Role::Distinct, _)))
}

/// Whether Pig runs a combiner for the operator after a GROUP. `None` if that depends on a nested block or on a
/// user's function. See its class CombinerOptimizerUtil.
pub(super) fn is_combined(operator: &Operator) -> Option<bool> {
    let Operator::Foreach(foreach) = operator else { return Some(false) };
    let mut pending: Vec<&Expr> = foreach.items.iter().map(|item| &item.value).collect();
    let (mut has_aggregate, mut is_certain) = (false, true);
    while let Some(expr) = pending.pop() {
        match &expr.kind {
            ExprKind::Column(1..) => return Some(false),
            ExprKind::Local(_) | ExprKind::Unchecked(_) => is_certain = false,
            ExprKind::Call(call) if call.arguments.iter().any(|argument| projected_column(argument) == Some(1)) => {
                match call.function {
                    Class::User(_) => is_certain = false,
                    Class::Bundled(function) if function.aggregate().is_some() => has_aggregate = true,
                    _ if call.role() == Some(Role::Top) || fails_in_combiner(expr) => has_aggregate = true,
                    _ => return Some(false),
                }
            }
            _ => pending.extend(expr.operands()),
        }
    }
    is_certain.then_some(has_aggregate)
}
