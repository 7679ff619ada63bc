//! Pig's shuffle turns a lone key that is a null tuple into a tuple of one null.
//!
//! Where that key is a plain column, Pig rebuilds the column from it, so the row changes too.
//! See the conformance cases random-pipelines/null-tuple-as-group-key and random-pipelines/null-tuple-as-computed-key.

use snout_data::{Type, Value};
use snout_plan::{ExprKind, JoinStrategy, Operator};

use super::{Expr, ExprOp, Foreach};

fn tuple_key(operator: &Operator, input: usize) -> Option<&ExprKind> {
    let key = match operator {
        Operator::Group(inputs) | Operator::Join { inputs, strategy: JoinStrategy::Hash }
            if let [only] = &inputs[input].keys[..] =>
        {
            only
        }
        Operator::Order { keys, .. } if let [only] = &keys[..] => &only.key,
        _ => return None,
    };
    (matches!(key.ty, Type::Tuple(_)) && !matches!(key.kind, ExprKind::ColumnsFrom(_))).then_some(&key.kind)
}

/// The keys of one input as the shuffle sees them.
pub(super) fn shuffled_keys(operator: &Operator, input: usize, keys: Vec<Expr>) -> Vec<Expr> {
    match tuple_key(operator, input) {
        None | Some(ExprKind::Column(_)) => keys,
        Some(_) => keys.into_iter().map(never_null).collect(),
    }
}

fn never_null(key: Expr) -> Expr {
    let stand_in = ExprOp::Constant(Value::Tuple(vec![Value::Null].into())).into();
    ExprOp::Conditional.of([ExprOp::IsNull.of([key.clone()]), stand_in, key])
}

/// What the operator does to the rows of one input before it shuffles them.
pub(super) fn rebuilt_rows(operator: &Operator, input: usize) -> Option<Foreach> {
    let &ExprKind::Column(key) = tuple_key(operator, input)? else { return None };
    let mut items: Vec<Expr> = (0..key).map(Expr::column).collect();
    items.push(never_null(Expr::column(key)));
    items.push(ExprOp::Rest(key + 1).into());
    Some(Foreach { locals: Vec::new(), items })
}
