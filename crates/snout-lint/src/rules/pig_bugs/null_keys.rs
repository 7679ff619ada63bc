//! Whether the key of a COGROUP's input can be null, and whether the groups of the null key reach an output.

use snout_data::{Type, Value};
use snout_functions::Role;
use snout_plan::{Expr, ExprKind, Foreach, KeyedInput, NodeId, Operator};

use super::jobs::JobId;
use super::null_effects::KnownNulls;
use super::search::Search;
use crate::columns::REACH;
use crate::expressions::{called, constant, uncast};

/// Any key may be null, unless a FILTER has compared or tested it, or it is a copy of a value that never is.
pub(super) fn may_be_null<'a>(search: &Search<'a>, mut node: NodeId, mut key: &'a Expr) -> bool {
    for _ in 0..REACH {
        if let Some(value) = constant(key) {
            return *value == Value::Null;
        }
        if matches!(called(key), Some((Role::Count | Role::CountStar, _))) {
            return false;
        }
        match (search.analysis.operator(node), column_of(key)) {
            (Some(Operator::Filter(condition)), _) if rejects_null(condition, key) => return false,
            (Some(Operator::Filter(_) | Operator::Order { .. } | Operator::Distinct | Operator::Limit(_)), _) => {}
            (Some(Operator::Rank { .. }), Some(0)) => return false,
            (Some(Operator::Join { inputs, .. }), Some(column)) => {
                return !is_matched_key(search, node, inputs, column);
            }
            (Some(Operator::Group(inputs)), Some(0)) if inputs.len() == 1 && inputs[0].keys.len() == 1 => {
                key = &inputs[0].keys[0];
            }
            (Some(Operator::Foreach(foreach)), Some(column)) => {
                let index = search.analysis.item_positions(node).binary_search(&column);
                let Some(item) = index.ok().and_then(|index| foreach.items.get(index)) else { return true };
                if item.flatten {
                    return !is_map_with_constant_keys(&item.value);
                }
                key = &item.value;
            }
            _ => return true,
        }
        let Some((input, _)) = search.input(node) else { break };
        node = input;
    }
    true
}

/// Whether a column of an inner JOIN is one of its keys. A null matches nothing.
fn is_matched_key(search: &Search<'_>, join: NodeId, inputs: &[KeyedInput], mut column: usize) -> bool {
    if !inputs.iter().all(|input| input.required) {
        return false;
    }
    for (input, keyed) in search.analysis.inputs(join).zip(inputs) {
        let Some(schema) = search.analysis.schema(input) else { break };
        if column < schema.len() {
            return has_null_key(keyed, &[column]);
        }
        column -= schema.len();
    }
    false
}

/// The column that is null exactly where an expression is.
fn column_of(expr: &Expr) -> Option<usize> {
    match &expr.kind {
        ExprKind::Column(column) => Some(*column),
        ExprKind::Cast(of) if of.ty.is_number() && expr.ty != Type::Int => column_of(of),
        _ => None,
    }
}

fn is_map_with_constant_keys(expr: &Expr) -> bool {
    let Some((Role::ToMap, arguments)) = called(expr) else { return false };
    arguments.iter().step_by(2).all(|key| matches!(constant(key), Some(Value::Chararray(_))))
}

/// Whether a condition holds for no row whose key is null.
pub(super) fn rejects_null(condition: &Expr, key: &Expr) -> bool {
    KnownNulls(&|expr| is_same_value(uncast(expr), uncast(key))).fail(condition)
}

/// Whether two expressions name the same column, field or map value, wherever they are written.
fn is_same_value(left: &Expr, right: &Expr) -> bool {
    match (&left.kind, &right.kind) {
        (ExprKind::Column(left), ExprKind::Column(right)) => left == right,
        (ExprKind::Project { of: left, columns }, ExprKind::Project { of: right, columns: others }) => {
            columns == others && is_same_value(left, right)
        }
        (ExprKind::Lookup { of: left, key }, ExprKind::Lookup { of: right, key: other }) => {
            key == other && is_same_value(left, right)
        }
        _ => false,
    }
}

/// Whether a FILTER or a JOIN drops a COGROUP's rows with a null key on each way through `reader` to an output.
pub(super) fn drops_null_groups(search: &Search<'_>, cogroup: NodeId, reader: NodeId) -> bool {
    search.jobs.needing(reader).all(|job| are_dropped_in(search, job, cogroup))
}

fn are_dropped_in(search: &Search<'_>, job: JobId, cogroup: NodeId) -> bool {
    let analysis = search.analysis;
    // Each node comes with the columns that are null in those rows.
    let mut pending = vec![(cogroup, vec![0])];
    for _ in 0..REACH {
        let Some((node, nulls)) = pending.pop() else { return true };
        if nulls.is_empty() || search.jobs.get(job).outputs.contains(&node) {
            return false;
        }
        for reader in search.jobs.readers(node, job) {
            if analysis.scalars(reader).any(|scalar| scalar == node) {
                return false;
            }
            match analysis.operator(reader) {
                Some(Operator::Filter(condition)) if KnownNulls(&|expr| is_among(expr, &nulls)).fail(condition) => {}
                Some(
                    Operator::Filter(_)
                    | Operator::Assert { .. }
                    | Operator::Order { .. }
                    | Operator::Distinct
                    | Operator::Union,
                ) => pending.push((reader, nulls.clone())),
                Some(Operator::Foreach(foreach)) => {
                    pending.push((reader, null_columns(search, reader, foreach, &nulls)))
                }
                Some(Operator::Join { inputs, .. }) if finds_no_match(search, reader, inputs, node, &nulls) => {}
                _ => return false,
            }
        }
    }
    false
}

fn is_among(expr: &Expr, columns: &[usize]) -> bool {
    matches!(expr.kind, ExprKind::Column(column) if columns.contains(&column))
}

/// The columns of a FOREACH that are null where these columns of its input are.
fn null_columns(search: &Search<'_>, node: NodeId, foreach: &Foreach, nulls: &[usize]) -> Vec<usize> {
    let mut columns = Vec::new();
    for (item, &position) in foreach.items.iter().zip(search.analysis.item_positions(node)) {
        if KnownNulls(&|expr| is_among(expr, nulls)).make_null(&item.value) {
            columns.push(position);
        }
    }
    columns
}

/// Whether a JOIN drops the rows of `source` in which these columns are null.
fn finds_no_match(search: &Search<'_>, join: NodeId, inputs: &[KeyedInput], source: NodeId, nulls: &[usize]) -> bool {
    let sides: Vec<(NodeId, &KeyedInput)> = search.analysis.inputs(join).zip(inputs).collect();
    sides.iter().any(|(input, keyed)| *input != source && keyed.required)
        && sides.iter().all(|(input, keyed)| *input != source || has_null_key(keyed, nulls))
}

fn has_null_key(input: &KeyedInput, nulls: &[usize]) -> bool {
    input.keys.iter().any(|key| KnownNulls(&|expr| is_among(expr, nulls)).make_null(key))
}
