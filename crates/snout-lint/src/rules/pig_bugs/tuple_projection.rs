//! Pig gives a projection of several fields of a tuple a new number whenever it works out a schema again.
//! See its class DereferenceExpression.

use snout_data::Type;
use snout_plan::{ExprKind, NodeId, Operator};
use snout_syntax::Diagnostic;

use super::bug::{Bug, Check, EVERY_RELEASE, Optimisation};
use super::search::Search;

pub(super) const BUG: Bug = Bug {
    title: "Several fields of a tuple as one column",
    releases: EVERY_RELEASE,
    ticket: None,
    optimisation: Some(Optimisation::COLUMN_PRUNING),
    effect: "If the job leaves a loaded column unread, Pig loses track of a column such as `t.(q, p)`. A later operator \
        that reads the column fails with ERROR 2229, or the column is missing from the rows.",
    remedy: "build the tuple, as in `TOTUPLE(t.q, t.p)`",
    example: "f = FOREACH a GENERATE n, t.(q, p) AS u;\nr = FOREACH f GENERATE u.q;",
    twin: "f = FOREACH a GENERATE n, TOTUPLE(t.q, t.p) AS u;\nr = FOREACH f GENERATE u.q;",
    check: Check::Node(check),
};

fn check<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let (analysis, Operator::Foreach(foreach)) = (search.analysis, operator) else { return };
    for (item, &column) in foreach.items.iter().zip(analysis.item_positions(node)) {
        let ExprKind::Project { of, columns } = &item.value.kind else { continue };
        if item.flatten || columns.len() < 2 || !matches!(of.ty, Type::Tuple(Some(_))) {
            continue;
        }
        for job in search.jobs.needing(node) {
            let is_output = |reader: NodeId| matches!(analysis.operator(reader), Some(Operator::Store(_)));
            if !search.jobs.readers(node, job).all(is_output)
                && search.usage(job).is_some_and(|usage| usage.is_pruned && usage.needs(node, column))
            {
                let message = "Pig loses this column when it leaves out the unread ones, and may fail with ERROR 2229";
                return search.report(&BUG, node, Diagnostic::pig_bug(item.value.range, message));
            }
        }
    }
}
