//! Casts of whole columns, and the count of values that they lose.

use std::sync::Arc;

use snout_data::batch::{Batch, Column};
use snout_data::{CastError, Type, Value, cast_bytes, cast_untyped};

use super::{Evaluator, Scope};
use crate::fault::{Fault, Result, quote};
use crate::graph::Cast;

/// Values of one batch that became null in one cast.
pub(crate) struct Nulled {
    pub cast: Arc<Cast>,
    pub count: u64,
    pub first: String,
    pub first_row: u32,
}

impl Evaluator<'_> {
    pub(crate) fn convert(&mut self, casts: &[Option<Arc<Cast>>], batch: &Batch) -> Result<Batch> {
        let mut converted = batch.clone();
        for (index, cast) in casts.iter().enumerate() {
            if let Some(cast) = cast {
                converted.replace_column(index, self.cast(cast, batch.column(index), &Scope::new(batch, &[]))?);
            }
        }
        Ok(converted)
    }

    pub(super) fn cast(&mut self, cast: &Arc<Cast>, column: Column, scope: &Scope<'_>) -> Result<Column> {
        let (to, zone) = (&cast.to, &self.context.environment.zone);
        let convert = if cast.untyped { cast_untyped } else { snout_data::cast };
        let mut lost = Vec::new();
        let converted = match (&column, to) {
            (Column::Constant(value), _) if let Ok(value) = convert(value, to, zone) => Column::Constant(value),
            (Column::Chararrays(_), Type::Chararray) | (_, Type::Bytearray) => column.clone(),
            (Column::Bytearrays(strings), Type::Chararray) if strings.buffer.text().is_some() => {
                Column::Chararrays(strings.clone())
            }
            (Column::Bytearrays(strings), _) => {
                let (bytes, spans) = (strings.buffer.bytes(), &strings.spans);
                let field = |row: usize| bytes.get(spans[row].range());
                // With the type as a constant, the choice of parser moves out of the loop.
                macro_rules! parse_as {
                    ($to:expr) => {
                        cast_each(scope, &mut lost, |row| {
                            field(row).map_or(Ok(Value::Null), |field| cast_bytes(field, $to, zone))
                        })?
                    };
                }
                match to {
                    Type::Int => parse_as!(&Type::Int),
                    Type::Long => parse_as!(&Type::Long),
                    Type::Double => parse_as!(&Type::Double),
                    _ => parse_as!(to),
                }
            }
            _ => {
                let values = column.values(scope.len());
                cast_each(scope, &mut lost, |row| convert(&values[row], to, zone))?
            }
        };
        if let Some(&row) = lost.first() {
            let (count, first) = (lost.len() as u64, quote(&column.value(row)));
            self.nulled.push(Nulled { cast: cast.clone(), count, first, first_row: scope.origin(row) });
        }
        Ok(converted)
    }
}

#[inline(always)]
fn cast_each(
    scope: &Scope<'_>,
    lost: &mut Vec<usize>,
    cast: impl Fn(usize) -> Result<Value, CastError>,
) -> Result<Column> {
    let values = scope.map(|row| {
        cast(row).or_else(|error| {
            lost.push(row);
            error.into_null().map_err(Fault::new)
        })
    });
    Ok(values?.into())
}
