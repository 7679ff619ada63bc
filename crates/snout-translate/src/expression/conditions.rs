//! Comparisons, AND, OR, NOT and conditionals.

use snout_data::{Comparison, Type, Value};
use snout_plan::{Expr, ExprKind};

use super::arithmetic::{operation, unwidened};
use super::{Purpose, actual, casts, constant_value, convert, fixed_value, method_call, plain_value};
use super::{is_reference, reveal, translate, translate_as, value_key};
use crate::context::Context;
use crate::finding::Result;
use crate::python::{BinaryOperator, Py, UnaryOperator, lit, pig};
use crate::scope::Scope;
use crate::{functions, types};

pub(super) fn compare(
    cx: &mut Context<'_>,
    scope: &Scope,
    operator: Comparison,
    left: &Expr,
    right: &Expr,
) -> Result<Py> {
    let (symbol, purpose) = match operator {
        Comparison::Equal => (BinaryOperator::Equal, Purpose::Equality),
        Comparison::NotEqual => (BinaryOperator::NotEqual, Purpose::Equality),
        Comparison::Less => (BinaryOperator::Less, Purpose::Order),
        Comparison::LessOrEqual => (BinaryOperator::LessOrEqual, Purpose::Order),
        Comparison::Greater => (BinaryOperator::Greater, Purpose::Order),
        Comparison::GreaterOrEqual => (BinaryOperator::GreaterOrEqual, Purpose::Order),
    };
    let is_uniform = actual(cx, left).or(actual(cx, right)).is_uniform();
    if !is_uniform {
        let message = "Pig takes values of different types to be unequal; on Spark, these are compared by their text";
        cx.warn(Some(left.range.cover(right.range)), message);
    }
    let (mut a, mut b, mut ty);
    if is_uniform && left.ty.is_untyped() && right.ty.is_untyped() {
        let other_type;
        ((a, ty), (b, other_type)) = (reveal(cx, scope, left)?, reveal(cx, scope, right)?);
        b = convert(cx, b, &other_type, &ty)?;
    } else {
        ty = common_type(&left.ty, &right.ty);
        (a, b) = (translate(cx, scope, left)?, translate(cx, scope, right)?);
        (a, b) = (convert(cx, a, &left.ty, &ty)?, convert(cx, b, &right.ty, &ty)?);
    }
    let (fixed_left, fixed_right) = (fixed_value(cx, left), fixed_value(cx, right));
    let is_ascii = |value: &Value| matches!(value, Value::Chararray(text) if text.is_ascii());
    if [&fixed_left, &fixed_right].into_iter().flatten().any(is_ascii) {
        (a, b) = (casts::undecoded(a), casts::undecoded(b));
    }
    let ignores_sign_of_zero = matches!(operator, Comparison::Greater | Comparison::LessOrEqual);
    let is_plain = [&fixed_left, &fixed_right].into_iter().flatten().any(compares_as_on_spark)
        || (ignores_sign_of_zero && fixed_right.as_ref().is_some_and(is_positive_zero));
    if is_plain {
        ty = Type::Bytearray;
    }
    let (a_key, b_key) = (value_key(a.clone(), &ty, purpose), value_key(b.clone(), &ty, purpose));
    if a_key != a && fixed_right.as_ref().is_some_and(is_positive_zero) {
        return Ok(a_key.binary(symbol, Py::float(0.0)));
    }
    if a_key != a {
        return Ok(a_key.binary(symbol, b_key));
    }
    // Spark compares an int with a long or a double without a cast.
    if fixed_right.is_some() && left.ty != Type::Float {
        a = unwidened(a, left);
    }
    Ok(operation(a, left, symbol, b, right))
}

/// A type that holds the values of both.
pub(crate) fn common_type(left: &Type, right: &Type) -> Type {
    let (left_fields, right_fields) = (types::fields(left), types::fields(right));
    match (left, left_fields.zip(right_fields)) {
        _ if !left.same_kind(right) => Type::Bytearray,
        (_, Some((a, b))) if a.len() == b.len() => {
            let row = a.iter().zip(b).map(|(a, b)| a.with_type(common_type(&a.ty, &b.ty))).collect();
            if matches!(left, Type::Bag(_)) { Type::bag_of(Some(row)) } else { Type::Tuple(Some(row)) }
        }
        (Type::Tuple(_), _) => Type::Tuple(None),
        (Type::Bag(_), _) => Type::Bag(None),
        (Type::Map(_), _) => Type::map_of(common_type(types::value_type(left), types::value_type(right))),
        _ => left.clone(),
    }
}

/// Whether the order of UTF-16 and the sign of a zero cannot show in a comparison with this constant.
fn compares_as_on_spark(value: &Value) -> bool {
    match value {
        Value::Chararray(text) => text.chars().all(|character| character < '\u{E000}'),
        Value::Double(number) => *number != 0.0,
        Value::Float(number) => *number != 0.0,
        _ => false,
    }
}

fn is_positive_zero(value: &Value) -> bool {
    matches!(value, Value::Double(zero) if zero.to_bits() == 0)
        || matches!(value, Value::Float(zero) if zero.to_bits() == 0)
}

pub(super) fn not(condition: Py) -> Py {
    match method_call(&condition, "isNull") {
        Some((value, _)) => value.clone().method("isNotNull", []),
        None => condition.unary(UnaryOperator::Not),
    }
}

fn truths(cx: &mut Context<'_>, scope: &Scope, operands: &[Expr]) -> Result<Vec<Py>> {
    operands.iter().map(|operand| translate_as(cx, scope, operand, &Type::Boolean)).collect()
}

fn joined(conditions: Vec<Py>, operator: BinaryOperator) -> Py {
    let joined = conditions.into_iter().reduce(|left, right| left.binary(operator, right));
    joined.unwrap_or_else(|| lit(Py::bool(operator == BinaryOperator::And)))
}

pub(super) fn all(cx: &mut Context<'_>, scope: &Scope, operands: &[Expr]) -> Result<Py> {
    Ok(joined(truths(cx, scope, operands)?, BinaryOperator::And))
}

pub(super) fn any(cx: &mut Context<'_>, scope: &Scope, operands: &[Expr]) -> Result<Py> {
    let conditions = truths(cx, scope, operands)?;
    Ok(as_membership(&conditions).unwrap_or_else(|| joined(conditions, BinaryOperator::Or)))
}

/// `x.isin(..)`, if each condition is that `x` equals a constant.
fn as_membership(conditions: &[Py]) -> Option<Py> {
    let subject = null_subject(conditions.first()?)?;
    let mut members = Vec::new();
    for condition in conditions {
        let Py::Binary(left, BinaryOperator::Equal, member) = condition else { return None };
        if **left != *subject || !is_python_value(member) {
            return None;
        }
        members.push((**member).clone());
    }
    Some(subject.clone().method("isin", members))
}

fn is_python_value(code: &Py) -> bool {
    matches!(code, Py::Number(_) | Py::Str(_) | Py::Format(_))
}

/// The value that is null just where a condition is.
fn null_subject(condition: &Py) -> Option<&Py> {
    match condition {
        Py::Binary(left, BinaryOperator::And | BinaryOperator::Or, right) => {
            let subject = null_subject(left)?;
            (null_subject(right)? == subject).then_some(subject)
        }
        Py::Binary(left, _, right) if is_python_value(right) => Some(left),
        Py::Unary(UnaryOperator::Not, inner) => null_subject(inner),
        _ => {
            let tests = ["isin", "startswith", "endswith", "contains"];
            let (subject, operands) = tests.into_iter().find_map(|test| method_call(condition, test))?;
            operands.iter().all(is_python_value).then_some(subject)
        }
    }
}

/// `?:` and CASE. In Pig a null condition gives null, where Spark goes on to the next branch.
pub(super) fn choose(cx: &mut Context<'_>, scope: &Scope, expr: &Expr) -> Result<Py> {
    let (mut branches, mut last) = (Vec::new(), expr);
    while let ExprKind::Conditional { branches: more, otherwise } = &last.kind
        && last.ty == expr.ty
    {
        branches.extend(more);
        last = otherwise;
    }
    if !actual(cx, expr).fits(&expr.ty) {
        casts::warn_of_misfit(cx, expr);
    }
    let mut tests = Vec::new();
    for (condition, _) in &branches {
        tests.push(translate_as(cx, scope, condition, &Type::Boolean)?);
    }
    // A long constant is shortened only after a first value has fixed the type.
    let value = |cx: &mut Context<'_>, value: &Expr, is_first: bool| {
        let code = translate_as(cx, scope, value, &expr.ty)?;
        Ok(if is_first { code.or_value() } else { plain_value(code) })
    };
    let has_last = !constant_value(last).is_some_and(|value| value.is_null());
    if let ([(condition, result)], [test]) = (&branches[..], &tests[..])
        && has_last
        && may_be_null(condition)
        && !is_reference(null_subject(test).unwrap_or(test))
    {
        return Ok(pig("if_else", [test.clone(), value(cx, result, true)?, value(cx, last, false)?]));
    }
    let mut code = Py::name("F");
    let mut doubtful = None;
    for (index, (condition, result)) in branches.into_iter().enumerate() {
        let subject = null_subject(&tests[index]).unwrap_or(&tests[index]);
        if let Some(earlier) = doubtful.take_if(|earlier| *earlier != subject) {
            code = code.method("when", [Py::clone(earlier).method("isNull", []), Py::none()]);
        }
        code = code.method("when", [tests[index].clone(), value(cx, result, index == 0)?]);
        if may_be_null(condition) {
            doubtful = Some(subject);
        }
    }
    if !has_last {
        return Ok(code);
    }
    let last = value(cx, last, false)?;
    Ok(match doubtful {
        Some(subject) => code.method("when", [subject.clone().method("isNotNull", []), last]),
        None => code.method("otherwise", [last]),
    })
}

/// False only where the expression alone shows that it is never null.
pub(crate) fn may_be_null(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Constant(value) => value.is_null(),
        ExprKind::IsNull(_) => false,
        ExprKind::Cast(of) if of.ty.is_number() && matches!(expr.ty, Type::Long | Type::Float | Type::Double) => {
            may_be_null(of)
        }
        ExprKind::And(operands) | ExprKind::Or(operands) => operands.iter().any(may_be_null),
        ExprKind::Not(_) | ExprKind::Compare { .. } | ExprKind::Matches { .. } | ExprKind::Conditional { .. } => {
            expr.operands().into_iter().any(may_be_null)
        }
        ExprKind::Call(call) => !functions::is_never_null(call),
        _ => true,
    }
}
