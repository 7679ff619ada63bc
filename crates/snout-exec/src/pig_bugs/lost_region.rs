//! Pig writes a datetime between two tasks with its offset and without its region. See its class BinInterSedes.

use rustc_hash::FxHashSet;
use snout_data::batch::Column;
use snout_data::{Release, Type, Value};
use snout_functions::Role;
use snout_plan::{Expr, ExprKind, Foreach, JoinStrategy, Nested, NodeId, Operator, Plan};

use super::{DataBug, Met, met_where, role_of};

/// In later releases, the only key of a GROUP keeps its region (PIG-4748).
const RELEASES_WHOSE_KEYS_LOSE_IT: &[Release] = &[Release::V0_16];

/// The rows in which adding a duration leads to another offset, which takes a region.
pub(super) fn in_shift(rows: usize, before: &Column, after: &Column) -> Option<Met> {
    let (before, after) = (before.values(rows), after.values(rows));
    met_where(DataBug::LostRegion, rows, |row| match (&before[row], &after[row]) {
        (Value::DateTime(before), Value::DateTime(after)) => before.offset_millis() != after.offset_millis(),
        _ => false,
    })
}

/// Whether a statement adds a duration to a datetime that has been through a shuffle.
pub(crate) fn shifts_shuffled_datetime(plan: &Plan, statement: NodeId) -> bool {
    let node = &plan[statement];
    let locals = if let Operator::Foreach(foreach) = &*node.operator { &foreach.locals[..] } else { &[] };
    let (mut parts, mut columns) = (node.operator.expressions(), Vec::new());
    while let Some(part) = parts.pop() {
        if let Some(Role::AddDuration | Role::SubtractDuration) = role_of(part) {
            columns.extend(datetime_sources(part, locals));
        }
        parts.extend(part.operands());
    }
    let mut pending = Vec::new();
    for &input in &node.inputs {
        pending.extend(columns.iter().map(|&column| (input, column)));
    }
    has_shuffled_source(plan, pending)
}

/// Follows columns of relations back to where their datetimes are made.
fn has_shuffled_source(plan: &Plan, mut pending: Vec<(NodeId, usize)>) -> bool {
    let mut seen = FxHashSet::default();
    while let Some((id, column)) = pending.pop() {
        if !seen.insert((id, column)) {
            continue;
        }
        let node = &plan[id];
        match &*node.operator {
            Operator::Foreach(foreach) => {
                let Some(item) = item_at(foreach, column) else { continue };
                pending.extend(datetime_sources(item, &foreach.locals).into_iter().map(|read| (node.inputs[0], read)));
            }
            Operator::Group(inputs) if column == 0 && inputs[0].keys.len() == 1 => {
                if RELEASES_WHOSE_KEYS_LOSE_IT.contains(&plan.release.modelled()) {
                    return true;
                }
                let read = datetime_sources(&inputs[0].keys[0], &[]);
                pending.extend(read.into_iter().map(|read| (node.inputs[0], read)));
            }
            // These joins run where their first input is read.
            Operator::Join { strategy: JoinStrategy::Replicated | JoinStrategy::Merge, .. }
                if plan[node.inputs[0]].schema.as_ref().is_some_and(|schema| column < schema.len()) =>
            {
                pending.push((node.inputs[0], column));
            }
            Operator::Group(_)
            | Operator::Join { .. }
            | Operator::Cross
            | Operator::Distinct
            | Operator::Order { .. }
            | Operator::Rank { .. } => return true,
            Operator::Filter(_) | Operator::Limit(_) | Operator::Sample(_) | Operator::Union => {
                pending.extend(node.inputs.iter().map(|&input| (input, column)));
            }
            _ => {}
        }
    }
    false
}

fn item_at(foreach: &Foreach, column: usize) -> Option<&Expr> {
    let mut end = 0;
    for item in &foreach.items {
        end += item.width?;
        if column < end {
            return Some(&item.value);
        }
    }
    None
}

/// The row's columns whose datetimes an expression may pass on.
fn datetime_sources<'a>(expr: &'a Expr, locals: &'a [Expr]) -> Vec<usize> {
    let (mut pending, mut followed, mut columns) = (vec![expr], FxHashSet::default(), Vec::new());
    while let Some(expr) = pending.pop() {
        match &expr.kind {
            _ if !expr.ty.is_complex() && expr.ty != Type::DateTime => {}
            ExprKind::Column(column) => columns.push(*column),
            ExprKind::Local(local) if followed.insert(*local) => pending.extend(locals.get(*local)),
            ExprKind::Nested(nested) if !matches!(**nested, Nested::Cross(_)) => {
                pending.extend(expr.operands().first());
            }
            _ => pending.extend(expr.operands()),
        }
    }
    columns
}
