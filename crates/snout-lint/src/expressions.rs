//! Small questions about typed expressions.

use snout_data::Value;
pub(crate) use snout_data::sniff::string_literal as literal;
use snout_functions::{Function, Role};
use snout_plan::{Class, Expr, ExprKind, KeyedInput};
use snout_syntax::ast::placeholder_in;

/// The expression without the casts around it.
pub(crate) fn uncast(expr: &Expr) -> &Expr {
    if let ExprKind::Cast(of) = &expr.kind { uncast(of) } else { expr }
}

pub(crate) fn constant(expr: &Expr) -> Option<&Value> {
    if let ExprKind::Constant(value) = &uncast(expr).kind { Some(value) } else { None }
}

/// The value of a string constant, unless it holds an unset parameter.
pub(crate) fn constant_text(expr: &Expr) -> Option<&str> {
    let Value::Chararray(text) = constant(expr)? else { return None };
    (!has_unset_parameter(text)).then_some(&**text)
}

pub(crate) fn has_unset_parameter(text: &str) -> bool {
    placeholder_in(text).is_some()
}

pub(crate) fn constant_number(expr: &Expr) -> Option<f64> {
    match &uncast(expr).kind {
        ExprKind::Negate(of) => Some(-constant_number(of)?),
        ExprKind::Constant(Value::Int(number)) => Some(f64::from(*number)),
        ExprKind::Constant(Value::Long(number)) => Some(*number as f64),
        ExprKind::Constant(Value::Float(number)) => Some(f64::from(*number)),
        ExprKind::Constant(Value::Double(number)) => Some(*number),
        _ => None,
    }
}

/// Whether all rows have the same key, as in GROUP ALL.
pub(crate) fn are_constant_keys(inputs: &[KeyedInput]) -> bool {
    inputs.iter().flat_map(|input| &input.keys).all(|key| constant(key).is_some())
}

/// The function and the arguments of a call of a function that comes with Pig.
pub(crate) fn bundled_call(expr: &Expr) -> Option<(&'static Function, &[Expr])> {
    let ExprKind::Call(call) = &expr.kind else { return None };
    let Class::Bundled(function) = call.function else { return None };
    Some((function, &call.arguments))
}

/// The role and the arguments of a call. Rules recognise a function by its role, never by its name.
pub(crate) fn called(expr: &Expr) -> Option<(Role, &[Expr])> {
    let (function, arguments) = bundled_call(expr)?;
    Some((function.role?, arguments))
}

pub(crate) fn is_aggregate(expr: &Expr) -> bool {
    bundled_call(expr).is_some_and(|(function, _)| function.aggregate().is_some())
}

pub(crate) fn is_user_call(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Call(call) if matches!(call.function, Class::User(_)))
}

/// Whether an expression, or any part of it, passes a test.
pub(crate) fn contains(expr: &Expr, test: impl Fn(&Expr) -> bool) -> bool {
    expr.find(&test).is_some()
}

pub(crate) fn tests_for_null(expr: &Expr) -> bool {
    contains(expr, |part| matches!(part.kind, ExprKind::IsNull(_)))
}

/// The conditions that must all hold.
pub(crate) fn conjuncts(condition: &Expr) -> Vec<&Expr> {
    if let ExprKind::And(all) = &condition.kind { all.iter().flat_map(conjuncts).collect() } else { vec![condition] }
}

/// If one of two operands passes a test, the other operand. The right one is tested first.
pub(crate) fn operand_beside<'a>(left: &'a Expr, right: &'a Expr, test: impl Fn(&Expr) -> bool) -> Option<&'a Expr> {
    if test(right) {
        Some(left)
    } else if test(left) {
        Some(right)
    } else {
        None
    }
}

/// The position of the column that an expression is, or takes fields from, as in `sales` or `sales.price`.
pub(crate) fn projected_column(expr: &Expr) -> Option<usize> {
    let whole = if let ExprKind::Project { of, .. } = &expr.kind { of } else { expr };
    if let ExprKind::Column(position) = whole.kind { Some(position) } else { None }
}
