//! Calls of the common built-in functions, with arguments on which they do not fail.

use super::model::{Field, Order, Ty};
use super::values::{Expr, Scope};
use super::{Generator, Judge};

/// Each function's result, its call with `_` for each argument, and the arguments' types.
const FUNCTIONS: &[(Ty, &str, &[Ty])] = {
    use Ty::*;
    &[
        (Chararray, "UPPER(_)", &[Chararray]),
        (Chararray, "UPPER(_)", &[Bytearray]),
        (Bytearray, "CONCAT(_, _)", &[Bytearray, Bytearray]),
        (Chararray, "LOWER(_)", &[Chararray]),
        (Chararray, "TRIM(_)", &[Chararray]),
        (Chararray, "CONCAT(_, _)", &[Chararray, Chararray]),
        (Chararray, "CONCAT(_, '-', _)", &[Chararray, Chararray]),
        (Chararray, "CONCAT(_, _)", &[Bytearray, Chararray]),
        (Chararray, "SUBSTRING(_, 0, 2)", &[Chararray]),
        (Chararray, "SUBSTRING(_, 2, 9)", &[Chararray]),
        (Chararray, "REPLACE(_, '[ab]', 'x')", &[Chararray]),
        (Chararray, "REGEX_EXTRACT(_, '([a-z]) ?(b)', 1)", &[Chararray]),
        (Chararray, "SPRINTF('%s/%d', _, _)", &[Chararray, Int]),
        (Chararray, "ToString(_, 'yyyy/MM/dd HH:mm')", &[DateTime]),
        (Int, "INDEXOF(_, 'b', 0)", &[Chararray]),
        (Int, "LAST_INDEX_OF(_, 'b')", &[Chararray]),
        (Int, "ROUND(_)", &[Float]),
        (Int, "GetYear(_)", &[DateTime]),
        (Int, "GetHour(_)", &[DateTime]),
        (Long, "ROUND(_)", &[Double]),
        (Long, "SIZE(_)", &[Chararray]),
        (Long, "SIZE(_)", &[Bytearray]),
        (Long, "ToUnixTime(_)", &[DateTime]),
        (Long, "DaysBetween(_, _)", &[DateTime, DateTime]),
        (Double, "ABS(_)", &[Double]),
        (Double, "SQRT(ABS(_))", &[Double]),
        (Double, "FLOOR(_)", &[Double]),
        (Double, "CEIL(_)", &[Float]),
        (Double, "FLOOR(_)", &[Bytearray]),
        (Double, "ROUND_TO(_ / 8.0, 2)", &[Int]),
        (Boolean, "STARTSWITH(_, _)", &[Chararray, Chararray]),
        (Boolean, "ENDSWITH(_, 'b')", &[Chararray]),
        (DateTime, "ToDate(_)", &[Long]),
        (DateTime, "AddDuration(_, 'P1M2DT3H')", &[DateTime]),
    ]
};

impl Generator {
    pub(super) fn call(&mut self, result: &Ty, scope: &Scope, depth: usize) -> Option<Expr> {
        if *result == Ty::Long && self.chance(25) {
            let sized = self.path(scope, |field| !field.ty.is_simple())?;
            return Some(Expr::new(format!("SIZE({})", sized.text), Ty::Long));
        }
        let fitting: Vec<_> = FUNCTIONS.iter().filter(|(ty, ..)| ty == result).collect();
        let (_, call, parameters) = self.random.choice(fitting)?;
        let mut text = String::new();
        let mut parameters = parameters.iter();
        for word in call.split_inclusive(['(', ' ']) {
            match word.strip_prefix('_') {
                Some(rest) => {
                    let ty = parameters.next()?;
                    if matches!(ty, Ty::Bytearray | Ty::DateTime) {
                        self.path(scope, |field| field.ty == *ty)?;
                    }
                    text += &(self.value(ty, scope, depth).text + rest);
                }
                None => text += word,
            }
        }
        Some(Expr::new(text, result.clone()))
    }

    /// A function of a bag, with a result of the wanted type if there is one.
    pub(super) fn aggregate(&mut self, scope: &Scope, wanted: Option<&Ty>) -> Option<Expr> {
        let (bag, columns) = self.bag(scope)?;
        let column = self.pick(&columns);
        let function = self.pick(&["COUNT", "COUNT_STAR", "SIZE", "SUM", "SUM", "AVG", "MIN", "MAX", "BagToString"]);
        let result = self.result_of(function, &bag.field, &column.field)?;
        let is_whole = result == Ty::Long && ["COUNT", "COUNT_STAR", "SIZE"].contains(&function) && self.chance(70);
        let argument = if is_whole { bag } else { self.projected(&bag, vec![column]) };
        Some(Expr::new(format!("{function}({})", argument.text), result))
            .filter(|made| wanted.is_none_or(|wanted| made.field.ty == *wanted))
    }

    fn result_of(&self, function: &str, bag: &Field, column: &Field) -> Option<Ty> {
        let has_one_order = bag.order >= if self.judge == Judge::Pig { Order::Pig } else { Order::Snout };
        let has_one_sum = column.is_plain || (has_one_order && self.judge == Judge::Snout);
        Some(match (function, &column.ty) {
            ("COUNT" | "SIZE", _) | ("SUM", Ty::Int | Ty::Long) => Ty::Long,
            ("COUNT_STAR", _) if !bag.is_nullable => Ty::Long,
            ("AVG", Ty::Int | Ty::Long) => Ty::Double,
            ("SUM" | "AVG", Ty::Float | Ty::Double) if has_one_sum => Ty::Double,
            ("SUM", Ty::BigInteger | Ty::BigDecimal) => column.ty.clone(),
            ("AVG", Ty::BigInteger | Ty::BigDecimal) => Ty::BigDecimal,
            // These parse a bytearray themselves, and fail the job on text that is no number.
            ("MIN" | "MAX", ty) if column.is_key() && !matches!(ty, Ty::Boolean | Ty::Bytearray) => ty.clone(),
            ("BagToString", ty) if has_one_order && ty.is_simple() => Ty::Chararray,
            _ => return None,
        })
    }
}
