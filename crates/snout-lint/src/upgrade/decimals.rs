//! Division of bigdecimals, and their zeros with decimal places.

use snout_data::{Arithmetic, Behaviour, Type};
use snout_plan::ExprKind;

use super::{Upgrade, live_expressions, quote, written_at};
use crate::expressions::{constant, uncast};

pub(super) fn check(upgrade: &mut Upgrade<'_>) {
    let (rounding, zeros) =
        (upgrade.sides(Behaviour::RoundedDecimalDivision), upgrade.sides(Behaviour::ScaledZeroIsZero));
    let analysis = upgrade.from;
    for (node, expr) in live_expressions(analysis) {
        let finding = match (&expr.kind, rounding, zeros) {
            (ExprKind::Arithmetic { operator: Arithmetic::Divide, .. }, Some(sides), _)
                if expr.ty == Type::BigDecimal =>
            {
                let (old, new) = (sides.without.release(), sides.with.release());
                let message =
                    format!("this quotient is exact on Pig {old}, but has six or more decimal places on {new}");
                sides.warning(expr.range, message)
            }
            (ExprKind::Arithmetic { operator: Arithmetic::Divide, right, .. }, None, Some(sides))
                if uncast(right).ty == Type::BigDecimal && constant(right).is_none() =>
            {
                let (old, new) = (sides.without.release(), sides.with.release());
                let divisor = quote(analysis, node, right.range);
                let message = format!("where {divisor} is 0.00, this fails the job on Pig {old}, but is null on {new}");
                sides.warning(expr.range, message).note("`((double)divisor == 0.0 ? null : …)` is null on both")
            }
            (ExprKind::Cast(of), _, Some(sides)) if of.ty == Type::BigDecimal && expr.ty == Type::Boolean => {
                let (old, new) = (sides.without.release(), sides.with.release());
                let value = quote(analysis, node, of.range);
                let message = format!("where {value} is 0.00, this is true on Pig {old}, but false on {new}");
                let finding = sides.warning(expr.range, message);
                match written_at(analysis, node, of.range) {
                    Some(text) => finding.fix("make it false on both releases", of.range, format!("(double)({text})")),
                    None => finding,
                }
            }
            _ => continue,
        };
        upgrade.report_at(analysis, node, &finding);
    }
}
