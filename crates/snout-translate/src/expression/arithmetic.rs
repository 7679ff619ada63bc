//! Arithmetic. Pig's whole numbers wrap around and its divisions by zero are null, where Spark may raise.

use snout_data::{Arithmetic, Behaviour, Type, Value};
use snout_functions::{DateField, Role};
use snout_plan::{Expr, ExprKind};

use super::{fixed_value, method_call, plain_value, translate};
use crate::context::Context;
use crate::finding::{Refusal, Result};
use crate::python::{BinaryOperator, Py, UnaryOperator, f, pig};
use crate::scope::Scope;
use crate::{Blocker, types};

/// No relation has more rows than this many bits count.
const BITS_OF_A_COUNT: u32 = 48;

pub(super) fn negate(cx: &mut Context<'_>, scope: &Scope, of: &Expr) -> Result<Py> {
    let code = translate(cx, scope, of)?;
    Ok(match of.ty {
        Type::Int | Type::Long if bits(cx, of) < width(&of.ty) => code.unary(UnaryOperator::Negate),
        Type::Int | Type::Long | Type::BigDecimal => pig(&format!("negate_{}", of.ty.keyword()), [code]),
        Type::Float | Type::Double | Type::BigInteger => code.unary(UnaryOperator::Negate),
        _ => return Err(not_a_number()),
    })
}

pub(super) fn apply(
    cx: &mut Context<'_>,
    scope: &Scope,
    expr: &Expr,
    operator: Arithmetic,
    left: &Expr,
    right: &Expr,
) -> Result<Py> {
    let (a, b) = (translate(cx, scope, left)?, translate(cx, scope, right)?);
    let (verb, symbol) = match operator {
        Arithmetic::Add => ("add", BinaryOperator::Add),
        Arithmetic::Subtract => ("subtract", BinaryOperator::Subtract),
        Arithmetic::Multiply => ("multiply", BinaryOperator::Multiply),
        Arithmetic::Divide => ("divide", BinaryOperator::Divide),
        Arithmetic::Remainder => ("mod", BinaryOperator::Remainder),
    };
    let ty = &expr.ty;
    let helper = format!("{verb}_{}", ty.keyword());
    Ok(match (ty, operator) {
        (Type::Float, Arithmetic::Divide) => divide(cx, a, b, right).method("cast", [types::argument(ty)]),
        (Type::Double, Arithmetic::Divide) => divide(cx, unwidened(a, left), unwidened(b, right), right),
        (Type::Float | Type::Double, _) | (Type::Int | Type::Long, Arithmetic::Remainder) => {
            operation(a, left, symbol, b, right)
        }
        (Type::Int | Type::Long, _) if operator != Arithmetic::Divide && bits(cx, expr) < width(ty) => {
            operation(a, left, symbol, b, right)
        }
        (Type::Int | Type::Long, _) => pig(&helper, [unwidened(a, left), unwidened(b, right)].map(plain_value)),
        (Type::BigInteger, Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply) => {
            f(&format!("try_{verb}"), [a, b])
        }
        (Type::BigDecimal, Arithmetic::Divide) if !cx.plan.release.has(Behaviour::RoundedDecimalDivision) => {
            return Err(Refusal::of(Blocker::Feature("the exact division of bigdecimals before Pig 0.17")));
        }
        (Type::BigDecimal, Arithmetic::Remainder) => return Err(not_a_number()),
        (Type::BigInteger | Type::BigDecimal, _) => pig(&helper, [a, b]),
        _ => return Err(not_a_number()),
    })
}

fn not_a_number() -> Refusal {
    Refusal::of(Blocker::Feature("arithmetic on this type"))
}

fn divide(cx: &Context<'_>, top: Py, bottom: Py, divisor: &Expr) -> Py {
    match fixed_value(cx, divisor) {
        Some(Value::Double(number)) if number != 0.0 => top.binary(BinaryOperator::Divide, bottom.or_value()),
        Some(Value::Float(number)) if number != 0.0 => top.binary(BinaryOperator::Divide, bottom),
        // A whole number is never -0.0.
        _ if matches!(&divisor.kind, ExprKind::Cast(of) if matches!(of.ty, Type::Int | Type::Long)) => {
            f("try_divide", [top.or_name(), bottom.or_name()])
        }
        _ => pig("divide", [top.or_value(), bottom.or_value()]),
    }
}

/// Applies an operator, without the casts and the `F.lit` that Spark supplies itself. One side keeps its type.
pub(super) fn operation(a: Py, left: &Expr, symbol: BinaryOperator, b: Py, right: &Expr) -> Py {
    let short = plain_value(unwidened(b.clone(), right));
    // Python's linters take `== True` for a mistake.
    if left.ty == Type::Boolean {
        return a.binary(symbol, b);
    }
    if short != b {
        return a.binary(symbol, short);
    }
    plain_value(unwidened(a, left)).binary(symbol, b)
}

/// Drops the cast of a number to a long or a double, which Spark adds beside an operand of that type.
pub(super) fn unwidened(code: Py, expr: &Expr) -> Py {
    if let ExprKind::Cast(of) = &expr.kind
        && matches!((&of.ty, &expr.ty), (Type::Int, Type::Long) | (Type::Int | Type::Long | Type::Float, Type::Double))
        && let Some((narrow, [ty])) = method_call(&code, "cast")
        && *ty == types::argument(&expr.ty)
        && narrow.arguments_of_f("lit").is_none()
    {
        return narrow.clone();
    }
    code
}

fn width(ty: &Type) -> u32 {
    if *ty == Type::Int { i32::BITS } else { i64::BITS }
}

/// The size of a whole number is below two to this power. If that fits its type, computing it cannot overflow.
fn bits(cx: &Context<'_>, expr: &Expr) -> u32 {
    let of_number = |number: i64| i64::BITS - number.unsigned_abs().leading_zeros();
    let most = match (&expr.kind, fixed_value(cx, expr)) {
        (_, Some(Value::Int(number))) => of_number(number.into()),
        (_, Some(Value::Long(number))) => of_number(number),
        (ExprKind::Cast(of), _) if of.ty == Type::Int => bits(cx, of),
        (ExprKind::Arithmetic { operator, left, right }, _) => match operator {
            Arithmetic::Add | Arithmetic::Subtract => bits(cx, left).max(bits(cx, right)) + 1,
            Arithmetic::Multiply => bits(cx, left) + bits(cx, right),
            Arithmetic::Divide => bits(cx, left),
            Arithmetic::Remainder => bits(cx, right),
        },
        (ExprKind::Call(call), _) => match call.role() {
            Some(Role::Count | Role::CountStar | Role::BagSize) => BITS_OF_A_COUNT,
            Some(Role::Size | Role::StringSize) => 31,
            Some(Role::IndexOf | Role::LastIndexOf | Role::Length) => 30,
            Some(Role::Get(DateField::Year | DateField::WeekYear)) => 29,
            Some(Role::Get(_)) => 10,
            _ => u32::MAX,
        },
        _ => u32::MAX,
    };
    most.min(width(&expr.ty))
}
