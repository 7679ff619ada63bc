//! Pig moves a FILTER above a FOREACH whose input has the FILTER's columns with the same numbers and types. A cast keeps
//! a column's number. See its class FilterAboveForeach.

use snout_data::Type;
use snout_plan::{Expr, ExprForm, ExprKind, NodeId, Operator};
use snout_syntax::Diagnostic;

use super::bug::{Bug, Check, EVERY_RELEASE, Optimisation};
use super::search::Search;
use super::usage::columns_read;
use crate::columns::REACH;
use crate::expressions::uncast;

pub(super) const BUG: Bug = Bug {
    title: "A FILTER after a cast to another type and back",
    releases: EVERY_RELEASE,
    ticket: None,
    optimisation: Some(Optimisation::Rule("PushUpFilter")),
    effect: "Pig moves the FILTER above the FOREACH, and tests the value that has not been cast. The example loses the \
        row in which `d` is 2.5.",
    remedy: "put the two casts in separate FOREACHes",
    example: "c = FOREACH a GENERATE n / 2.0 AS d;\nf = FOREACH c GENERATE (double)(int)d AS whole;\n\
        r = FILTER f BY whole == 2.0;",
    twin: "c = FOREACH a GENERATE n / 2.0 AS d;\ne = FOREACH c GENERATE (int)d;\n\
        f = FOREACH e GENERATE (double)d AS whole;\nr = FILTER f BY whole == 2.0;",
    check: Check::NodesFrom(casts_twice, check),
};

fn casts_twice(operator: &Operator) -> bool {
    let Operator::Foreach(foreach) = operator else { return false };
    foreach
        .items
        .iter()
        .any(|item| matches!(&item.value.kind, ExprKind::Cast(of) if matches!(of.kind, ExprKind::Cast(_))))
}

fn check<'a>(search: &mut Search<'a>, node: NodeId, operator: &'a Operator) {
    for test in search.movable_tests(node, operator) {
        if let Some(foreach) = skipped_casts(search, node, test) {
            let message = "Pig applies this test before the casts that change the value";
            let label = (foreach, "the test moves above this");
            return search.report_with(&BUG, node, Diagnostic::pig_bug(test.range, message), Some(label));
        }
    }
}

/// The FOREACH that Pig moves a test above although its casts change a value that the test reads.
fn skipped_casts(search: &Search<'_>, mut node: NodeId, test: &Expr) -> Option<NodeId> {
    let mut columns = columns_read(vec![test], &[])?;
    for _ in 0..REACH {
        let (input, operator) = search.direct_input(node)?;
        node = input;
        let foreach = match operator {
            Operator::Filter(_) | Operator::Order { .. } | Operator::Distinct => continue,
            Operator::Foreach(foreach) => foreach,
            _ => return None,
        };
        let mut is_changed = false;
        for column in &mut columns {
            let item = foreach.items.get(search.analysis.item_positions(node).binary_search(column).ok()?)?;
            let original = uncast(&item.value);
            let ExprKind::Column(copied) = original.kind else { return None };
            // The cast of an AS is in a FOREACH of its own.
            if item.flatten || item.value.form == ExprForm::AsCast || original.ty != item.value.ty {
                return None;
            }
            is_changed |= loses_something(&item.value, &original.ty);
            *column = copied;
        }
        if is_changed {
            return Some(node);
        }
    }
    None
}

/// Whether some cast in a chain is to a type that cannot hold every value of the original type.
fn loses_something(value: &Expr, original: &Type) -> bool {
    let ExprKind::Cast(of) = &value.kind else { return false };
    let is_narrower = match (value.ty.numeric_rank(), original.numeric_rank()) {
        (Some(rank), Some(original)) => rank < original,
        _ => *original == Type::Chararray && value.ty != Type::Chararray,
    };
    is_narrower || loses_something(of, original)
}
