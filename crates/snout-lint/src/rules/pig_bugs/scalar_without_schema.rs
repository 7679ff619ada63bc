use snout_plan::{ExprKind, NodeId, Operator};
use snout_syntax::Diagnostic;

use super::bug::{Bug, Check, EVERY_RELEASE};
use super::rewrites::offer_conditional;
use super::search::Search;
use crate::expressions::uncast;

pub(super) const BUG: Bug = Bug {
    title: "A scalar without a schema as a column",
    releases: EVERY_RELEASE,
    ticket: None,
    optimisation: None,
    effect: "Pig fails with ERROR 2271, also if the scalar has a cast or an AS. In a computation or a condition it works.",
    remedy: "give the scalar's relation a schema",
    example: "u = LOAD 'a';\nf = FILTER u BY $1 == 5;\nr = FOREACH a GENERATE n, f.$1;",
    twin: "u = LOAD 'a' AS (k, n);\nf = FILTER u BY $1 == 5;\nr = FOREACH a GENERATE n, f.$0;",
    check: Check::Node(check),
};

fn check<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let (analysis, Operator::Foreach(foreach)) = (search.analysis, operator) else { return };
    for item in &foreach.items {
        if let ExprKind::Scalar { relation, .. } = uncast(&item.value).kind
            && analysis.schema(node).is_some()
            && analysis.scalars(node).nth(relation).is_some_and(|scalar| analysis.schema(scalar).is_none())
        {
            let message = "Pig fails with ERROR 2271 on a column that is a scalar of a relation without a schema";
            let finding = offer_conditional(search, node, &item.value, Diagnostic::pig_bug(item.value.range, message));
            return search.report(&BUG, node, finding);
        }
    }
}
