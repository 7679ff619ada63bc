//! Where a biginteger or bigdecimal may outgrow Spark's decimals.

use snout_data::{Arithmetic, Type};
use snout_plan::{Class, Expr, ExprKind};

use super::constant_value;
use crate::context::Context;
use crate::types;

const MOST_DIGITS: usize = 38;

/// The most digits that a number has on each side of its point.
#[derive(Clone, Copy)]
struct Digits {
    whole: usize,
    fraction: usize,
}

/// Warns of a value that may have any number of digits, if its type has a big number in it.
pub(crate) fn warn_of_digits(cx: &mut Context<'_>, ty: &Type) {
    if has_big_number(ty) {
        cx.warn_once(None, "on Spark, a biginteger or bigdecimal of more than 38 digits is null");
    }
}

/// Warns of an expression that may give too many digits, even where its operands do not have them.
pub(crate) fn warn_of_growth(cx: &mut Context<'_>, expr: &Expr) {
    if !has_big_number(&expr.ty) {
        return;
    }
    let may_grow = match &expr.kind {
        _ if digits(expr).is_some_and(|digits| digits.whole + digits.fraction <= MOST_DIGITS) => false,
        _ if let Some(value) = constant_value(expr) => {
            let text = value.to_string().replace('.', "");
            text.split(|character: char| !character.is_ascii_digit()).any(|run| run.len() > MOST_DIGITS)
        }
        // The whole part of 1E+40 has more digits than the bigdecimal holds.
        ExprKind::Cast(of) if of.ty == Type::BigDecimal => expr.ty == Type::BigInteger,
        ExprKind::Cast(of) => !of.ty.is_number() && of.ty != expr.ty,
        ExprKind::Arithmetic { .. } => true,
        ExprKind::Call(call) => match call.function {
            Class::Bundled(function) if function.simple_name() == "Over" => true,
            Class::Bundled(function) => function.aggregate().is_some_and(|it| !it.picks_a_value()),
            Class::User(_) => true,
        },
        _ => false,
    };
    if may_grow {
        warn_of_digits(cx, &expr.ty);
    }
}

fn has_big_number(ty: &Type) -> bool {
    types::contains(ty, &|ty| matches!(ty, Type::BigInteger | Type::BigDecimal))
}

/// `None` unless the expression alone shows a limit.
fn digits(expr: &Expr) -> Option<Digits> {
    match (&expr.kind, &expr.ty) {
        (_, Type::Int) => Some(Digits { whole: 10, fraction: 0 }),
        (_, Type::Long) => Some(Digits { whole: 19, fraction: 0 }),
        (_, ty) if !matches!(ty, Type::BigInteger | Type::BigDecimal) => None,
        (ExprKind::Constant(_), _) => {
            let text = constant_value(expr)?.to_string();
            let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
            (!text.contains('E')).then_some(Digits { whole: whole.len(), fraction: fraction.len() })
        }
        (ExprKind::Cast(of) | ExprKind::Negate(of), _) => digits(of),
        (ExprKind::Arithmetic { operator, left, right }, _) => {
            let (a, b) = (digits(left)?, digits(right)?);
            match operator {
                Arithmetic::Add | Arithmetic::Subtract => {
                    Some(Digits { whole: a.whole.max(b.whole) + 1, fraction: a.fraction.max(b.fraction) })
                }
                Arithmetic::Multiply => Some(Digits { whole: a.whole + b.whole, fraction: a.fraction + b.fraction }),
                Arithmetic::Divide | Arithmetic::Remainder => None,
            }
        }
        _ => None,
    }
}
