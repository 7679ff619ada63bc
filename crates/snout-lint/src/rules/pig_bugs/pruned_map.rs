//! Pig keeps the column of an unread FLATTEN only if it is a bag or a tuple. See its class ColumnPruneHelper.

use snout_data::Type;
use snout_plan::{NodeId, Operator};
use snout_syntax::Diagnostic;

use super::bug::{Bug, Check, Optimisation, SINCE_0_17};
use super::search::Search;

pub(super) const BUG: Bug = Bug {
    title: "A FLATTEN of a map whose keys and values nothing reads",
    releases: SINCE_0_17,
    ticket: None,
    optimisation: Some(Optimisation::COLUMN_PRUNING),
    effect: "If the job does not need the map elsewhere, Pig removes the FLATTEN, and returns one row in place of a \
        row for each entry. A later COUNT or SUM is then wrong.",
    remedy: "flatten a bag, such as `KEYSET(m)`, in place of the map",
    example: "f = FOREACH a GENERATE k, FLATTEN(TOMAP('p', n, 'q', n));\nr = FOREACH f GENERATE k;",
    twin: "f = FOREACH a GENERATE k, FLATTEN(KEYSET(TOMAP('p', n, 'q', n)));\nr = FOREACH f GENERATE k;",
    check: Check::Node(check),
};

fn check<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    let Operator::Foreach(foreach) = operator else { return };
    for item in &foreach.items {
        if item.flatten && matches!(item.value.ty, Type::Map(_)) && search.is_ever_left_out(node, &item.value) {
            let message = "Pig removes this FLATTEN and returns too few rows, because nothing reads its keys or values";
            search.report(&BUG, node, Diagnostic::pig_bug(item.value.range, message));
        }
    }
}
