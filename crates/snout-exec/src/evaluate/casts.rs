//! Casts of whole columns, and the count of values that they lose.

use std::sync::Arc;

use snout_data::batch::{Batch, Cell, Column, ColumnBuilder, NumberKind, Numbers, Strings, word_of};
use snout_data::{
    CastError, Type, Value, cast_bytes, cast_untyped, double_at, parse_double, plain_long_at, with_plain_zeros,
};

use super::{Evaluator, Scope};
use crate::fault::{Fault, Result, quote};
use crate::graph::Cast;
use crate::mishap::Mishap;

/// How the script asks for a cast. Only an expression is likely to be meant to drop a fraction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Asked {
    BySchema,
    ByExpression,
}

impl Evaluator<'_> {
    pub(crate) fn convert(&mut self, casts: &[Option<Arc<Cast>>], batch: &Batch) -> Result<Batch> {
        let mut converted = batch.clone();
        for (index, cast) in casts.iter().enumerate() {
            if let Some(cast) = cast {
                let column = self.cast(cast, batch.column(index), Asked::BySchema, &Scope::new(batch, &[]))?;
                converted.replace_column(index, column);
            }
        }
        Ok(converted)
    }

    pub(super) fn cast(&mut self, cast: &Arc<Cast>, column: Column, asked: Asked, scope: &Scope<'_>) -> Result<Column> {
        let (to, zone) = (&cast.to, &self.context.environment.zone);
        let convert = if cast.untyped { cast_untyped } else { snout_data::cast };
        if let Some(label) = &cast.labelled {
            check_label(&column, label, scope)?;
        }
        let column = match column {
            Column::Chararrays(_) | Column::Bytearrays(_) | Column::Numbers(_) => column,
            _ if cast.zeros_become_false => {
                column.values(scope.len()).iter().map(|value| with_plain_zeros(value, to)).collect()
            }
            _ => column,
        };
        let mut lost = Vec::new();
        let converted = match (&column, to) {
            (Column::Constant(value), _) if let Ok(value) = convert(value, to, zone) => Column::Constant(value),
            (Column::Chararrays(_), Type::Chararray) | (_, Type::Bytearray) => column.clone(),
            (Column::Bytearrays(strings), Type::Chararray) if strings.buffer.text().is_some() => {
                Column::Chararrays(strings.clone())
            }
            (Column::Bytearrays(strings), _) => {
                if let Some(numbers) = parse_plain_numbers(strings, to) {
                    numbers
                } else {
                    if asked == Asked::BySchema {
                        self.check_fractions(cast, &column, scope);
                    }
                    cast_each(scope, &mut lost, |row| match strings.buffer.bytes().get(strings.spans[row].range()) {
                        Some(field) => cast_bytes(field, to, zone),
                        None => Ok(Value::Null),
                    })?
                }
            }
            (Column::Numbers(numbers), _) if Some(numbers.kind) == number_kind(to) => column.clone(),
            (Column::Numbers(numbers), _)
                if let Some(wider) = number_kind(to).and_then(|kind| numbers.widened(kind)) =>
            {
                wider.into()
            }
            (Column::Numbers(numbers), Type::Chararray) => numbers_as_text(numbers),
            (Column::Values(values), _) if values.iter().all(|value| has_simple_type(value, to)) => column.clone(),
            _ => {
                if asked == Asked::BySchema && cast.untyped {
                    self.check_fractions(cast, &column, scope);
                }
                let values = column.values(scope.len());
                cast_each(scope, &mut lost, |row| convert(&values[row], to, zone))?
            }
        };
        if let Some(&row) = lost.first() {
            let value = quote(&column.value(row));
            let mishap = Mishap::NulledByCast { field: cast.field.clone(), ty: to.clone(), value };
            self.observe(mishap, lost.len(), scope.origin(row));
        }
        match (to, &column) {
            (Type::Int, Column::Numbers(numbers)) if numbers.kind == NumberKind::Int => {}
            (Type::Int, Column::Values(_) | Column::Numbers(_)) => {
                self.check_cast_to_int(&column.values(scope.len()), &converted, scope);
            }
            (Type::DateTime, _) => self.check_zones(&converted, scope),
            _ => {}
        }
        Ok(converted)
    }

    /// Pig's Utf8StorageConverter reads `19.99` into an int or long as 19.
    fn check_fractions(&mut self, cast: &Cast, fields: &Column, scope: &Scope<'_>) {
        if !matches!(cast.to, Type::Int | Type::Long) {
            return;
        }
        let cells = fields.cells(scope.len());
        let has_fraction = |number: f64| number.is_finite() && number.fract() != 0.0;
        let mut rows = (0..scope.len()).filter(|&row| match cells.get(row) {
            Cell::Bytearray(field) => field.contains(&b'.') && parse_double(field).is_some_and(has_fraction),
            _ => false,
        });
        if let Some(first) = rows.next() {
            let (field, ty, value) = (cast.field.clone(), cast.to.clone(), quote(&fields.value(first)));
            self.observe(Mishap::LostFraction { field, ty, value }, 1 + rows.count(), scope.origin(first));
        }
    }
}

fn check_label(column: &Column, label: &Type, scope: &Scope<'_>) -> Result<()> {
    match column {
        Column::Chararrays(_) if *label == Type::Chararray => return Ok(()),
        Column::Numbers(numbers) if Some(numbers.kind) == number_kind(label) => return Ok(()),
        _ => {}
    }
    for (row, value) in column.values(scope.len()).iter().enumerate() {
        if !value.is_null() && value.type_name() != label.keyword() {
            let (found, value) = (value.type_name(), quote(value));
            let message = format!("the {found} {value} is only declared to be `{label}`; cast it before its AS");
            return Err(Fault::new(message).at(scope.origin(row)));
        }
    }
    Ok(())
}

fn has_simple_type(value: &Value, ty: &Type) -> bool {
    matches!(
        (value, ty),
        (Value::Null, _)
            | (Value::Int(_), Type::Int)
            | (Value::Long(_), Type::Long)
            | (Value::Double(_), Type::Double)
            | (Value::Chararray(_), Type::Chararray)
    )
}

fn number_kind(ty: &Type) -> Option<NumberKind> {
    match ty {
        Type::Int => Some(NumberKind::Int),
        Type::Long => Some(NumberKind::Long),
        Type::Double => Some(NumberKind::Double),
        _ => None,
    }
}

fn numbers_as_text(numbers: &Numbers) -> Column {
    let mut texts = ColumnBuilder::default();
    for row in 0..numbers.words().len() {
        match numbers.get(row) {
            Some(number) => texts.write_chararray(|out| number.write_text(out)),
            None => texts.push_null(),
        }
    }
    texts.finish()
}

/// The fast path for the usual case. Returns `None` unless every field is null, empty or a plain number.
fn parse_plain_numbers(strings: &Strings, to: &Type) -> Option<Column> {
    let is_int = |number: &i64| i32::try_from(*number).is_ok();
    match number_kind(to)? {
        kind @ NumberKind::Int => parse_all(strings, kind, |text, len| plain_long_at(text, len).filter(is_int)),
        kind @ NumberKind::Long => parse_all(strings, kind, plain_long_at),
        kind @ NumberKind::Double => parse_all(strings, kind, |text, len| double_at(text, len).map(word_of)),
    }
}

/// `parse` is given the text from the start of a field on, and the field's length.
#[inline(never)]
fn parse_all(strings: &Strings, kind: NumberKind, parse: impl Fn(&[u8], usize) -> Option<i64>) -> Option<Column> {
    let (bytes, spans, mut all_read) = (strings.buffer.bytes(), &strings.spans[..], true);
    let numbers = Numbers::from_fn(kind, spans.len(), |row| {
        let field = spans[row].range();
        if field.is_empty() {
            return None;
        }
        let word = parse(&bytes[field.start..], field.len());
        all_read &= word.is_some();
        word
    });
    all_read.then(|| numbers.into())
}

#[inline(always)]
fn cast_each(
    scope: &Scope<'_>,
    lost: &mut Vec<usize>,
    cast: impl Fn(usize) -> Result<Value, CastError>,
) -> Result<Column> {
    let values = scope.map(|row| match cast(row) {
        Ok(value) => Ok(value),
        Err(error) => {
            lost.push(row);
            error.into_null().map_err(Fault::new)
        }
    });
    Ok(values?.into())
}
