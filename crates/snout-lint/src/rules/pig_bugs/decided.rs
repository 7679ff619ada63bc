//! The conditions that constants decide, and the code that no row reaches because of them.

use snout_data::Value;
use snout_functions::Role;
use snout_plan::{Expr, ExprKind};

use crate::expressions::{called, constant, constant_number, constant_text, contains};

/// The value that a simple condition has in every row. `first_column` is the constant in that column, if it has one.
pub(super) fn truth<'a>(condition: &'a Expr, first_column: Option<&'a Expr>) -> Option<bool> {
    let known = |value: &'a Expr| match value.kind {
        ExprKind::Column(0) => first_column,
        _ => (!contains(value, narrows)).then_some(value),
    };
    let text = |value: &'a Expr| constant_text(known(value)?);
    match &condition.kind {
        ExprKind::Constant(Value::Boolean(truth)) => Some(*truth),
        ExprKind::Not(of) => Some(!truth(of, first_column)?),
        ExprKind::IsNull(of) => Some(*constant(known(of)?)? == Value::Null),
        ExprKind::And(operands) | ExprKind::Or(operands) => {
            let decisive = matches!(condition.kind, ExprKind::Or(_));
            let truths: Vec<_> = operands.iter().map(|operand| truth(operand, first_column)).collect();
            if truths.contains(&Some(decisive)) {
                return Some(decisive);
            }
            (!truths.contains(&None)).then_some(!decisive)
        }
        ExprKind::Compare { operator, left, right } => {
            let order = match (constant_number(known(left)?), constant_number(known(right)?)) {
                (Some(left), Some(right)) => left.partial_cmp(&right)?,
                _ => text(left)?.cmp(text(right)?),
            };
            Some(operator.holds(order))
        }
        _ => match called(condition)? {
            (Role::StartsWith, [whole, part]) => Some(text(whole)?.starts_with(text(part)?)),
            (Role::EndsWith, [whole, part]) => Some(text(whole)?.ends_with(text(part)?)),
            _ => None,
        },
    }
}

fn narrows(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Cast(of) if expr.ty.is_number() && of.ty.numeric_rank() > expr.ty.numeric_rank())
}

/// The operands of an expression that Pig computes for some row.
pub(super) fn reached_operands<'a>(expr: &'a Expr, first_column: Option<&'a Expr>) -> Vec<&'a Expr> {
    let mut reached = Vec::new();
    match &expr.kind {
        ExprKind::And(operands) | ExprKind::Or(operands) => {
            let decisive = matches!(expr.kind, ExprKind::Or(_));
            for operand in operands {
                reached.push(operand);
                if truth(operand, first_column) == Some(decisive) {
                    break;
                }
            }
        }
        ExprKind::Conditional { branches, otherwise } => {
            for (condition, then) in branches {
                reached.push(condition);
                let holds = truth(condition, first_column);
                if holds != Some(false) {
                    reached.push(then);
                }
                if holds == Some(true) {
                    return reached;
                }
            }
            reached.push(otherwise);
        }
        _ => return expr.operands(),
    }
    reached
}
