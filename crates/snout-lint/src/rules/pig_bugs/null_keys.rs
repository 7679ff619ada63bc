//! Whether the key of a COGROUP's input can be null.

use snout_data::{Type, Value};
use snout_functions::Role;
use snout_plan::{Expr, ExprForm, ExprKind, NodeId, Operator};

use super::search::Search;
use crate::columns::REACH;
use crate::expressions::{called, conjuncts, constant, uncast};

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
    let is_key = |expr: &Expr| is_same_value(uncast(expr), uncast(key));
    conjuncts(condition).into_iter().any(|test| match &test.kind {
        ExprKind::Not(is_null) if test.form == ExprForm::IsNotNull => is_null.operands().into_iter().any(is_key),
        ExprKind::Compare { .. } | ExprKind::Matches { .. } => test.operands().into_iter().any(is_key),
        _ => false,
    })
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
