//! Finds the nested operators that can shrink a group's bag a part at a time: a LIMIT, perhaps of an ORDER, a DISTINCT
//! and TOP. Each gives the same for a bag as for its result on the start of the bag, followed by the rest.

use snout_data::Value;
use snout_functions::Role;

use crate::graph::{BagTotal, Expr, ExprOp, FirstRows, Fold};

pub(super) fn reduction(expr: &Expr, locals: &[Expr]) -> Option<BagTotal> {
    let kept = Expr::column(0);
    let (source, reduce) = match (&expr.kind, &expr.operands[..]) {
        (ExprOp::Distinct, [bag]) => (bag, ExprOp::Distinct.of([kept])),
        (ExprOp::Limit, [bag, count]) if is_constant(count) => match defined(bag, locals) {
            Expr { kind: order @ ExprOp::Order(_), operands } => {
                let mut sorted = order.clone().of([kept]);
                sorted.operands.extend_from_slice(&operands[1..]);
                (&operands[0], ExprOp::Limit.of([sorted, count.clone()]))
            }
            _ => (bag, ExprOp::Limit.of([kept, count.clone()])),
        },
        (ExprOp::Call(call), [count, column, bag])
            if call.function.role == Some(Role::Top) && is_constant(count) && is_constant(column) =>
        {
            (bag, expr.kind.clone().of([count.clone(), column.clone(), kept]))
        }
        _ => return None,
    };
    let (input, bag) = row_by_row(source, locals)?;
    (!reduce.reads_local() && reduce.is_repeatable()).then_some(BagTotal { input, bag, fold: Fold::Reduce(reduce) })
}

/// The rows that a reduction keeps, if it sorts the group's own bag, or some fields of it, and then limits it.
pub(super) fn first_rows(total: &BagTotal) -> Option<FirstRows> {
    let Fold::Reduce(limit) = &total.fold else { return None };
    let projected = match (&total.bag.kind, &total.bag.operands[..]) {
        (ExprOp::Column(_), _) => None,
        (ExprOp::Project { columns, .. }, [Expr { kind: ExprOp::Column(_), .. }]) => Some(columns),
        _ => return None,
    };
    let (ExprOp::Limit, [sorted, count]) = (&limit.kind, &limit.operands[..]) else { return None };
    let ExprOp::Order(descending) = &sorted.kind else { return None };
    let count = match count.kind {
        ExprOp::Constant(Value::Long(count @ 1..)) => count.try_into().ok()?,
        ExprOp::Constant(Value::Int(count @ 1..)) => count as usize,
        _ => return None,
    };
    let mut columns = Vec::new();
    for key in &sorted.operands[1..] {
        let ExprOp::Column(column) = key.kind else { return None };
        columns.push(if let Some(projected) = projected { *projected.get(column)? } else { column });
    }
    Some(FirstRows { columns, descending: descending.clone(), count })
}

/// The input of the GROUP, and the bag without nested aliases, if each of its tuples comes from one row by itself.
fn row_by_row(bag: &Expr, locals: &[Expr]) -> Option<(usize, Expr)> {
    let bag = defined(bag, locals);
    match &bag.kind {
        ExprOp::Column(column @ 1..) => Some((column - 1, bag.clone())),
        ExprOp::Project { .. } | ExprOp::Filter | ExprOp::Foreach if bag.operands[1..].iter().all(Expr::is_movable) => {
            let (input, source) = row_by_row(&bag.operands[0], locals)?;
            let mut derived = bag.clone();
            derived.operands[0] = source;
            Some((input, derived))
        }
        _ => None,
    }
}

fn defined<'e>(mut expr: &'e Expr, locals: &'e [Expr]) -> &'e Expr {
    while let ExprOp::Local(index) = expr.kind {
        expr = &locals[index];
    }
    expr
}

fn is_constant(expr: &Expr) -> bool {
    matches!(expr.kind, ExprOp::Constant(_))
}
