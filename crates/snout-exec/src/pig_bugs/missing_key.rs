//! Pig takes a key that is a plain column out of the row, and puts it back after the shuffle. See its class Packager.

use snout_data::batch::Batch;
use snout_functions::Role;
use snout_plan::{ExprKind, JoinStrategy, NodeId, Operator, Plan};

use super::{DataBug, Met, is_short_of, met_where, role_of, shows_whole_rows};
use crate::graph::{ExprOp, Purpose, Shuffle};

/// A row that ends directly before its key gets a null there. A shorter one fails the job.
pub(super) fn in_rows(plan: &Plan, node: NodeId, shuffle: &Shuffle, input: usize, rows: &Batch) -> Option<Met> {
    let keys = shuffle.sides[input].keys.iter();
    let columns = keys.filter_map(|key| if let ExprOp::Column(column) = key.kind { Some(column) } else { None });
    let last = columns.max().filter(|last| is_short_of(rows, *last))?;
    let shows_added_null = match (&*plan[node].operator, shuffle.purpose) {
        (Operator::Group(_), _) => shows_whole_tuples(plan, node, input + 1),
        (Operator::Order { .. }, _) => shows_whole_rows(plan, node),
        // An inner JOIN drops the row.
        (Operator::Join { strategy: JoinStrategy::Hash, .. }, Purpose::Join { .. }) => false,
        _ => return None,
    };
    met_where(DataBug::MissingKey, rows.len(), |row| rows.width(row) < last + usize::from(shows_added_null))
}

/// Whether something does more with a GROUP's bag than count its tuples or take fields from them.
fn shows_whole_tuples(plan: &Plan, group: NodeId, bag: usize) -> bool {
    if shows_whole_rows(plan, group) {
        return true;
    }
    let mut pending = Vec::new();
    for (_, reader) in plan.readers(group) {
        let Operator::Foreach(_) = &*reader.operator else { return true };
        pending.extend(reader.operator.expressions());
    }
    while let Some(expr) = pending.pop() {
        match &expr.kind {
            ExprKind::Column(column) if *column == bag => return true,
            ExprKind::Project { of, .. } if matches!(of.kind, ExprKind::Column(_)) => {}
            _ if matches!(role_of(expr), Some(Role::Count | Role::CountStar)) => {}
            _ => pending.extend(expr.operands()),
        }
    }
    false
}
