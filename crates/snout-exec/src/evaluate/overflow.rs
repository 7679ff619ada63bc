//! Finds whole numbers that left the range of their type. Pig wraps them around without a warning.
//!
//! See the conformance case expressions/int-arithmetic-wraps-around.

use snout_data::batch::{Cell, Column, NumberKind};
use snout_data::{Arithmetic, Type, Value};

use super::{Evaluator, Scope};
use crate::mishap::Mishap;

impl Evaluator<'_> {
    pub(super) fn check_arithmetic(&mut self, operator: Arithmetic, operands: [&Column; 2], scope: &Scope<'_>) {
        let has_doubles =
            |column: &&Column| matches!(column, Column::Numbers(numbers) if numbers.kind == NumberKind::Double);
        if matches!(operator, Arithmetic::Divide | Arithmetic::Remainder) || operands.iter().any(has_doubles) {
            return;
        }
        let [left, right] = operands.map(|column| column.cells(scope.len()));
        let mut rows = (0..scope.len()).filter(|&row| overflows(operator, left.get(row), right.get(row)));
        let Some(first) = rows.next() else { return };
        let count = 1 + rows.count();
        let [left, right] = operands.map(|column| column.value(first));
        let ty = if matches!(left, Value::Int(_)) { Type::Int } else { Type::Long };
        let result = operator.apply(&left, &right).unwrap_or_default().to_string();
        let computation = format!("{left} {} {right}", operator.symbol());
        self.observe(Mishap::Overflow { computation, result, ty }, count, scope.origin(first));
    }

    /// A cast to int keeps the low bits of a long, and the nearest int to a float or double.
    pub(super) fn check_cast_to_int(&mut self, numbers: &[Value], ints: &Column, scope: &Scope<'_>) {
        let is_too_large = |number: f64| number.trunc() > f64::from(i32::MAX) || number.trunc() < f64::from(i32::MIN);
        let mut rows = (0..numbers.len()).filter(|&row| match numbers[row] {
            Value::Long(number) => i32::try_from(number).is_err(),
            Value::Float(number) => is_too_large(number.into()),
            Value::Double(number) => is_too_large(number),
            _ => false,
        });
        let Some(first) = rows.find(|&row| !matches!(ints.value(row), Value::Null)) else { return };
        let (computation, result) = (format!("(int){}", numbers[first]), ints.value(first).to_string());
        self.observe(Mishap::Overflow { computation, result, ty: Type::Int }, 1 + rows.count(), scope.origin(first));
    }
}

#[inline]
fn overflows(operator: Arithmetic, left: Cell<'_>, right: Cell<'_>) -> bool {
    let exact = |left: i64, right: i64| match operator {
        Arithmetic::Add => left.checked_add(right),
        Arithmetic::Subtract => left.checked_sub(right),
        _ => left.checked_mul(right),
    };
    let (Cell::Number(left), Cell::Number(right)) = (left, right) else { return false };
    match (left.kind, right.kind) {
        (NumberKind::Int, NumberKind::Int) => {
            exact(left.word, right.word).is_some_and(|result| i32::try_from(result).is_err())
        }
        (NumberKind::Long, NumberKind::Long) => exact(left.word, right.word).is_none(),
        _ => false,
    }
}
