//! Lets TOP look only at the rows that a nested ORDER and LIMIT leave, so that the others need not be kept.
//!
//! Which of several equal rows TOP keeps depends on the order of its bag, which Pig leaves undefined for a large input.

use snout_data::Value;
use snout_functions::{Role, top_takes_least};

use crate::graph::{Expr, ExprOp};

/// `expr` is over the row of a GROUP.
pub(super) fn limit_bags(expr: &mut Expr) {
    if let Some(first_rows) = first_rows(expr) {
        expr.operands[2] = first_rows;
        return;
    }
    let outer_count = expr.outer_count();
    for operand in &mut expr.operands[..outer_count] {
        limit_bags(operand);
    }
}

/// `None` unless the expression is a TOP of one of the group's own bags, by a simple column that it is known to have.
fn first_rows(expr: &Expr) -> Option<Expr> {
    let (ExprOp::Call(call), [_, _, bag]) = (&expr.kind, &expr.operands[..]) else { return None };
    let [Some(Value::Int(count @ 1..)), Some(Value::Int(column @ 0..)), None] = call.constants[..] else { return None };
    let source = if let ExprOp::Project { .. } = bag.kind { &bag.operands[0] } else { bag };
    if call.function.role != Some(Role::Top) || !matches!(source.kind, ExprOp::Column(1..)) {
        return None;
    }
    let field = call.fields.as_ref()?.get(2)?.ty.fields()?.get(column as usize)?;
    if field.ty.is_complex() {
        return None;
    }
    let order = ExprOp::Order(vec![!top_takes_least(&call.options)]);
    Some(ExprOp::Limit.of([order.of([bag.clone(), Expr::column(column as usize)]), Expr::long(count as usize)]))
}
