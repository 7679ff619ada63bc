//! The running totals of one aggregate for many groups, which are numbered from 0.

use std::sync::Arc;

use bigdecimal::BigDecimal;
use snout_data::batch::{Cell, Column, ColumnBuilder, NumberKind, Numbers, Span, double_of};
use snout_data::{Arithmetic, Value, parse_double};

use crate::AggregateOperation::{Average, Maximum, Minimum, Sum};
use crate::aggregate::InputType;
use crate::{Aggregate, Failure, java};

#[derive(Debug)]
pub struct Accumulators {
    aggregate: Aggregate,
    partials: Partials,
}

/// A list with an entry for each group.
#[derive(Debug)]
enum Partials {
    Counts(Vec<i64>),
    Whole(Vec<Partial<i64>>),
    Real(Vec<Partial<f64>>),
    Other(Vec<Partial<Value>>),
}

#[derive(Clone, Debug)]
struct Partial<T> {
    /// The number of values taken so far. While it is 0, the total means nothing.
    count: i64,
    total: T,
}

impl Accumulators {
    pub fn new(aggregate: Aggregate, groups: usize) -> Accumulators {
        let partials = match aggregate.input {
            InputType::Any => Partials::Counts(Vec::new()),
            InputType::Int | InputType::Long => Partials::Whole(Vec::new()),
            InputType::Bytearray | InputType::Float | InputType::Double => Partials::Real(Vec::new()),
            _ => Partials::Other(Vec::new()),
        };
        let mut accumulators = Accumulators { aggregate, partials };
        accumulators.grow(groups);
        accumulators
    }

    /// Adds empty groups until there are this many.
    pub fn grow(&mut self, groups: usize) {
        let (whole, real) = match self.aggregate.operation {
            Minimum => (i64::MAX, f64::INFINITY),
            Maximum => (i64::MIN, f64::NEG_INFINITY),
            _ => (0, 0.0),
        };
        match &mut self.partials {
            Partials::Counts(counts) => counts.resize(groups, 0),
            Partials::Whole(partials) => partials.resize(groups, Partial { count: 0, total: whole }),
            Partials::Real(partials) => partials.resize(groups, Partial { count: 0, total: real }),
            Partials::Other(partials) => partials.resize(groups, Partial { count: 0, total: Value::Null }),
        }
    }

    pub fn byte_len(&self) -> usize {
        match &self.partials {
            Partials::Counts(counts) => size_of_val(&counts[..]),
            Partials::Whole(partials) => size_of_val(&partials[..]),
            Partials::Real(partials) => size_of_val(&partials[..]),
            Partials::Other(partials) => size_of_val(&partials[..]),
        }
    }

    /// Takes cells of a column, in order. Each pair is a row and the group that it belongs to.
    #[inline]
    pub fn add(&mut self, column: &Column, pairs: impl Iterator<Item = (u32, u32)>) -> Result<(), Failure> {
        let pairs = pairs.map(|(row, group)| (row as usize, group as usize));
        let aggregate = self.aggregate;
        match (&mut self.partials, column) {
            (Partials::Counts(counts), _) => count(counts, aggregate, column, pairs),
            (Partials::Whole(partials), Column::Numbers(numbers)) if aggregate.takes(numbers.kind) => {
                fold(partials, numbers, pairs, |total, next| aggregate.whole(total, next));
            }
            (Partials::Real(partials), Column::Numbers(numbers)) if aggregate.takes(numbers.kind) => {
                fold(partials, numbers, pairs, |total, next| aggregate.real(total, double_of(next)));
            }
            (_, Column::Tuples(_) | Column::Bags(_)) => {
                for (row, group) in pairs {
                    self.add_cell(group, (&column.value(row)).into())?;
                }
            }
            _ => {
                let cells = column.cells(0);
                for (row, group) in pairs {
                    self.add_cell(group, cells.get(row))?;
                }
            }
        }
        Ok(())
    }

    /// Takes the first field of the next tuple of a group's bag.
    #[inline]
    pub(crate) fn add_cell(&mut self, group: usize, cell: Cell<'_>) -> Result<(), Failure> {
        let aggregate = self.aggregate;
        match &mut self.partials {
            Partials::Counts(counts) => counts[group] += i64::from(!cell.is_null() || !aggregate.reads_values()),
            _ if cell.is_null() => {}
            Partials::Whole(partials) => {
                let next = match cell {
                    Cell::Number(number) if aggregate.takes(number.kind) => number.word,
                    _ => aggregate.other_number(&cell.to_value(), java::long_value)?,
                };
                partials[group].take(|total| aggregate.whole(total, next));
            }
            Partials::Real(partials) => {
                if let Some(next) = aggregate.real_number(cell)? {
                    partials[group].take(|total| aggregate.real(total, next));
                }
            }
            Partials::Other(partials) => {
                aggregate.add_other(&mut partials[group].total, cell.to_value())?;
                partials[group].count += 1;
            }
        }
        Ok(())
    }

    pub fn results(&self, groups: std::ops::Range<usize>) -> Column {
        let mut results = ColumnBuilder::default();
        for group in groups {
            results.push_value(self.result(group));
        }
        results.finish()
    }

    #[inline]
    pub fn result(&self, group: usize) -> Value {
        let Aggregate { operation, input } = self.aggregate;
        match &self.partials {
            Partials::Counts(counts) => Value::Long(counts[group]),
            Partials::Whole(partials) => match (&partials[group], operation, input) {
                (Partial { count: 0, .. }, ..) => Value::Null,
                (Partial { count, total }, Average, _) => Value::Double(*total as f64 / *count as f64),
                (Partial { total, .. }, Minimum | Maximum, InputType::Int) => Value::Int(*total as i32),
                (Partial { total, .. }, ..) => Value::Long(*total),
            },
            Partials::Real(partials) => match (&partials[group], operation, input) {
                (Partial { count: 0, .. }, ..) => Value::Null,
                (Partial { count, total }, Average, _) => Value::Double(total / *count as f64),
                (Partial { total, .. }, Minimum | Maximum, InputType::Float) => Value::Float(*total as f32),
                (Partial { total, .. }, ..) => Value::Double(*total),
            },
            Partials::Other(partials) => match (&partials[group], operation) {
                (Partial { count, total: Value::BigInteger(sum) }, Average) => {
                    average(&BigDecimal::from((**sum).clone()), *count)
                }
                (Partial { count, total: Value::BigDecimal(sum) }, Average) => average(sum, *count),
                (Partial { total, .. }, _) => total.clone(),
            },
        }
    }
}

impl<T: Copy> Partial<T> {
    #[inline(always)]
    fn take(&mut self, combine: impl FnOnce(T) -> T) {
        *self = Partial { count: self.count + 1, total: combine(self.total) };
    }
}

#[inline(always)]
fn fold<T: Copy>(
    partials: &mut [Partial<T>],
    numbers: &Numbers,
    pairs: impl Iterator<Item = (usize, usize)>,
    combine: impl Fn(T, i64) -> T,
) {
    for (row, group) in pairs {
        if let Some(next) = numbers.word(row) {
            partials[group].take(|total| combine(total, next));
        }
    }
}

/// A count looks at most at whether a value is null.
#[inline(always)]
fn count(counts: &mut [i64], aggregate: Aggregate, column: &Column, pairs: impl Iterator<Item = (usize, usize)>) {
    #[inline(always)]
    fn count_if(counts: &mut [i64], pairs: impl Iterator<Item = (usize, usize)>, test: impl Fn(usize) -> bool) {
        for (row, group) in pairs {
            counts[group] += i64::from(test(row));
        }
    }
    match column {
        _ if !aggregate.reads_values() => count_if(counts, pairs, |_| true),
        Column::Tuples(_) | Column::Bags(_) => count_if(counts, pairs, |_| true),
        Column::Constant(value) => count_if(counts, pairs, |_| !value.is_null()),
        Column::Values(values) => count_if(counts, pairs, |row| !values[row].is_null()),
        Column::Numbers(numbers) => count_if(counts, pairs, |row| !numbers.is_null(row)),
        Column::Chararrays(strings) | Column::Bytearrays(strings) => {
            count_if(counts, pairs, |row| strings.spans[row] != Span::NULL);
        }
    }
}

impl Aggregate {
    /// Whether a number of this kind is added as it is.
    #[inline]
    fn takes(self, kind: NumberKind) -> bool {
        match (self.input, kind) {
            (InputType::Long, NumberKind::Int) => self.operation != Average,
            (InputType::Int, NumberKind::Int) => true,
            (InputType::Long, NumberKind::Long) | (InputType::Double, NumberKind::Double) => true,
            _ => false,
        }
    }

    #[inline(always)]
    fn whole(self, total: i64, next: i64) -> i64 {
        match self.operation {
            Minimum => total.min(next),
            Maximum => total.max(next),
            _ => total.wrapping_add(next),
        }
    }

    #[inline(always)]
    fn real(self, total: f64, next: f64) -> f64 {
        match self.operation {
            Minimum => java::min(total, next),
            Maximum => java::max(total, next),
            _ => total + next,
        }
    }

    /// `None` for text that is skipped.
    #[inline]
    fn real_number(self, cell: Cell<'_>) -> Result<Option<f64>, Failure> {
        match (self.input, cell) {
            (_, Cell::Number(number)) if self.takes(number.kind) => Ok(Some(double_of(number.word))),
            (InputType::Float, Cell::Other(Value::Float(next))) => Ok(Some(f64::from(*next))),
            (InputType::Bytearray, Cell::Bytearray(bytes)) => match parse_double(bytes) {
                None if self.operation != Average => Err(self.cannot_take(&cell.to_value())),
                parsed => Ok(parsed),
            },
            _ => self.other_number(&cell.to_value(), java::double_value).map(Some),
        }
    }

    /// Reads a value that is not of the plain type. Pig's sums of longs and doubles take any number.
    fn other_number<T>(self, value: &Value, convert: fn(&Value) -> Option<T>) -> Result<T, Failure> {
        let takes_any_number = self.operation == Sum
            || (self.operation != Average && matches!(self.input, InputType::Long | InputType::Double));
        match convert(value) {
            Some(number) if takes_any_number && self.input != InputType::Bytearray => Ok(number),
            _ => Err(self.cannot_take(value)),
        }
    }

    /// `total` is null until the first value.
    fn add_other(self, total: &mut Value, next: Value) -> Result<(), Failure> {
        let has_input_type = matches!(
            (self.input, &next),
            (InputType::BigInteger, Value::BigInteger(_))
                | (InputType::BigDecimal, Value::BigDecimal(_))
                | (InputType::Chararray, Value::Chararray(_))
                | (InputType::DateTime, Value::DateTime(_))
        );
        if !has_input_type {
            return Err(self.cannot_take(&next));
        }
        let sum = |total: &Value| Arithmetic::Add.apply(total, &next).map_err(|error| Failure(error.0).of(self.name()));
        *total = match (self.operation, &*total) {
            // Pig's sum starts from 0, so its scale is never negative.
            (Sum | Average, Value::Null) if self.input == InputType::BigDecimal => {
                sum(&Value::BigDecimal(Arc::default()))?
            }
            (_, Value::Null) => next,
            (Minimum, least) if next >= *least => return Ok(()),
            (Maximum, greatest) if next <= *greatest => return Ok(()),
            (Minimum | Maximum, _) => next,
            (_, total) => sum(total)?,
        };
        Ok(())
    }
}

fn average(sum: &BigDecimal, count: i64) -> Value {
    Value::BigDecimal(Arc::new(java::divide_decimal128(sum, count)))
}
