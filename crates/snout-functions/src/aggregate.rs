//! The functions of one bag that can be computed in parts: COUNT, COUNT_STAR, SUM, AVG, MIN and MAX.

use std::sync::Arc;

use bigdecimal::BigDecimal;
use snout_data::{Arithmetic, Value, parse_double};

use crate::call::Outcome;
use crate::{Failure, Function, functions, java};

/// A function of one bag that can be computed in parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Aggregate {
    pub operation: AggregateOperation,
    pub(crate) input: InputType,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AggregateOperation {
    Count,
    CountAll,
    Sum,
    Average,
    Minimum,
    Maximum,
}

/// The type of the values in the bag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum InputType {
    Any,
    Bytearray,
    Int,
    Long,
    Float,
    Double,
    BigInteger,
    BigDecimal,
    Chararray,
    DateTime,
}

/// An aggregate's state for one group. It takes three words.
#[derive(Clone, Debug)]
pub struct Accumulator(PartialResult);

/// `count` is the number of values taken so far; while it is 0 the total means nothing.
#[derive(Clone, Debug)]
enum PartialResult {
    Count { aggregate: Aggregate, count: i64 },
    Whole { aggregate: Aggregate, count: i64, total: i64 },
    Real { aggregate: Aggregate, count: i64, total: f64 },
    Boxed { aggregate: Aggregate, count: i64, total: Option<Box<Value>> },
}

impl AggregateOperation {
    /// The operation and the name of the input's type, from a name that Over takes, such as `sum(int)`.
    pub fn of_window_function(name: &str) -> Option<(AggregateOperation, &str)> {
        let (operation, input) = name.strip_suffix(')')?.split_once('(')?;
        let operation = match operation {
            "sum" => AggregateOperation::Sum,
            "avg" => AggregateOperation::Average,
            "min" => AggregateOperation::Minimum,
            "max" => AggregateOperation::Maximum,
            _ => return None,
        };
        Some((operation, input))
    }
}

impl Aggregate {
    /// Whether the result is one of the bag's values, as with MIN and MAX, so that nothing is rounded.
    pub fn picks_a_value(self) -> bool {
        matches!(self.operation, AggregateOperation::Minimum | AggregateOperation::Maximum)
    }

    pub fn start(self) -> Accumulator {
        let (aggregate, count) = (self, 0);
        Accumulator(match self.input {
            InputType::Any => PartialResult::Count { aggregate, count },
            InputType::Int | InputType::Long => {
                let total = self.seed(0, i64::MAX, i64::MIN);
                PartialResult::Whole { aggregate, count, total }
            }
            InputType::Bytearray | InputType::Float | InputType::Double => {
                let total = self.seed(0.0, f64::INFINITY, f64::NEG_INFINITY);
                PartialResult::Real { aggregate, count, total }
            }
            _ => PartialResult::Boxed { aggregate, count, total: None },
        })
    }

    /// False for COUNT_STAR, whose accumulator may be fed any value, since it counts nulls too.
    pub fn reads_values(self) -> bool {
        self.operation != AggregateOperation::CountAll
    }

    /// The function's body.
    pub(crate) fn fold(self, arguments: &[Value]) -> Outcome {
        let bag = match arguments.first() {
            Some(Value::Bag(bag)) => bag,
            Some(Value::Null) => return Ok(Value::Null),
            _ => return Err(Failure::wrong_arguments(arguments).of(self.name())),
        };
        let mut accumulator = self.start();
        for row in bag.rows() {
            let value = row.first().unwrap_or(&Value::Null);
            // AVG skips text that is no number only when Pig computes it in parts.
            if let (AggregateOperation::Average, Value::Bytearray(bytes)) = (self.operation, value) {
                parse_double(bytes).ok_or_else(|| self.cannot_take(value))?;
            }
            accumulator.add(value)?;
        }
        accumulator.finish()
    }

    fn seed<T>(self, sum: T, minimum: T, maximum: T) -> T {
        match self.operation {
            AggregateOperation::Minimum => minimum,
            AggregateOperation::Maximum => maximum,
            _ => sum,
        }
    }

    fn name(self) -> &'static str {
        match self.operation {
            AggregateOperation::Count => "COUNT",
            AggregateOperation::CountAll => "COUNT_STAR",
            AggregateOperation::Sum => "SUM",
            AggregateOperation::Average => "AVG",
            AggregateOperation::Minimum => "MIN",
            AggregateOperation::Maximum => "MAX",
        }
    }

    #[cold]
    fn cannot_take(self, value: &Value) -> Failure {
        let expected = match (self.input, value) {
            (InputType::Bytearray, Value::Bytearray(_)) => "a number".to_owned(),
            (input, _) => format!("a value of type {input:?}").to_lowercase(),
        };
        Failure::expected(expected, value).of(self.name())
    }

    #[inline]
    fn whole(self, total: i64, next: i64) -> i64 {
        match self.operation {
            AggregateOperation::Minimum => total.min(next),
            AggregateOperation::Maximum => total.max(next),
            _ => total.wrapping_add(next),
        }
    }

    #[inline]
    fn real(self, total: f64, next: f64) -> f64 {
        match self.operation {
            AggregateOperation::Minimum => java::min(total, next),
            AggregateOperation::Maximum => java::max(total, next),
            _ => total + next,
        }
    }

    fn boxed(self, total: &mut Option<Box<Value>>, next: &Value) -> Result<(), Failure> {
        let kept = match (self.operation, total.as_deref()) {
            (AggregateOperation::Minimum, Some(total)) if next >= total => return Ok(()),
            (AggregateOperation::Maximum, Some(total)) if next <= total => return Ok(()),
            (AggregateOperation::Minimum | AggregateOperation::Maximum, _) => next.clone(),
            (_, Some(total)) => self.sum(total, next)?,
            // Pig's sum starts from 0, so its scale is never negative.
            (_, None) if self.input == InputType::BigDecimal => self.sum(&Value::BigDecimal(Arc::default()), next)?,
            (_, None) => next.clone(),
        };
        **total.get_or_insert_default() = kept;
        Ok(())
    }

    fn sum(self, total: &Value, next: &Value) -> Outcome {
        Arithmetic::Add.apply(total, next).map_err(|error| Failure(error.0).of(self.name()))
    }

    /// Reads a value that is not of the plain type. Pig's sums of longs and doubles take any number.
    fn other_number<T>(self, value: &Value, convert: fn(&Value) -> Option<T>) -> Result<T, Failure> {
        let takes_any_number = self.operation == AggregateOperation::Sum
            || (self.operation != AggregateOperation::Average
                && matches!(self.input, InputType::Long | InputType::Double));
        match convert(value) {
            Some(number) if takes_any_number && self.input != InputType::Bytearray => Ok(number),
            _ => Err(self.cannot_take(value)),
        }
    }
}

impl Function {
    /// The function that gives exactly this aggregate's result, from its results for the parts of a bag in any order.
    pub fn of_parts(&'static self) -> Option<&'static Function> {
        use AggregateOperation::{Count, CountAll, Maximum, Minimum, Sum};
        use InputType::{Chararray, Double, Float, Int, Long};
        let Aggregate { operation, input } = self.aggregate()?;
        let long_sum = Some(Aggregate { operation: Sum, input: Long });
        match (operation, input) {
            (Count | CountAll, _) | (Sum, Int | Long) => functions().find(|function| function.aggregate() == long_sum),
            (Minimum | Maximum, Int | Long | Float | Double | Chararray) => Some(self),
            _ => None,
        }
    }
}

impl Accumulator {
    /// Takes the first field of the bag's next tuple.
    #[inline(always)]
    pub fn add(&mut self, first_field: &Value) -> Result<(), Failure> {
        match (&mut self.0, first_field) {
            (PartialResult::Count { aggregate, count }, Value::Null) => *count += i64::from(!aggregate.reads_values()),
            (PartialResult::Count { count, .. }, _) => *count += 1,
            (_, Value::Null) => {}
            (PartialResult::Whole { aggregate, count, total }, value) => {
                let next = match (aggregate.input, value) {
                    (InputType::Long, Value::Long(next)) => *next,
                    (InputType::Int, Value::Int(next)) => i64::from(*next),
                    (_, Value::Int(next)) if aggregate.operation == AggregateOperation::Sum => i64::from(*next),
                    _ => aggregate.other_number(value, java::long_value)?,
                };
                (*count, *total) = (*count + 1, aggregate.whole(*total, next));
            }
            (PartialResult::Real { aggregate, count, total }, value) => {
                let next = match (aggregate.input, value) {
                    (InputType::Double, Value::Double(next)) => *next,
                    (InputType::Float, Value::Float(next)) => f64::from(*next),
                    (InputType::Double, Value::Float(next)) if aggregate.operation == AggregateOperation::Sum => {
                        f64::from(*next)
                    }
                    (InputType::Bytearray, Value::Bytearray(bytes)) => match parse_double(bytes) {
                        Some(next) => next,
                        None if aggregate.operation == AggregateOperation::Average => return Ok(()),
                        None => return Err(aggregate.cannot_take(value)),
                    },
                    _ => aggregate.other_number(value, java::double_value)?,
                };
                (*count, *total) = (*count + 1, aggregate.real(*total, next));
            }
            (PartialResult::Boxed { aggregate, count, total }, value) => {
                match (aggregate.input, value) {
                    (InputType::BigInteger, Value::BigInteger(_))
                    | (InputType::BigDecimal, Value::BigDecimal(_))
                    | (InputType::Chararray, Value::Chararray(_))
                    | (InputType::DateTime, Value::DateTime(_)) => aggregate.boxed(total, value)?,
                    _ => return Err(aggregate.cannot_take(value)),
                }
                *count += 1;
            }
        }
        Ok(())
    }

    /// Takes the state of a later part of the same bag.
    pub fn merge(&mut self, later: Accumulator) -> Result<(), Failure> {
        match (&mut self.0, later.0) {
            (PartialResult::Count { count, .. }, PartialResult::Count { count: more, .. }) => *count += more,
            (
                PartialResult::Whole { aggregate, count, total },
                PartialResult::Whole { count: more, total: next, .. },
            ) => {
                (*count, *total) = (*count + more, aggregate.whole(*total, next));
            }
            (PartialResult::Real { aggregate, count, total }, PartialResult::Real { count: more, total: next, .. }) => {
                (*count, *total) = (*count + more, aggregate.real(*total, next));
            }
            (
                PartialResult::Boxed { aggregate, count, total },
                PartialResult::Boxed { count: more, total: next, .. },
            ) => {
                *count += more;
                if let Some(next) = next {
                    aggregate.boxed(total, &next)?;
                }
            }
            _ => return Err(Failure("the parts of two different aggregates were merged".into())),
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Value, Failure> {
        use AggregateOperation::{Average, Maximum, Minimum};
        Ok(match self.0 {
            PartialResult::Count { count, .. } => Value::Long(count),
            PartialResult::Whole { count: 0, .. }
            | PartialResult::Real { count: 0, .. }
            | PartialResult::Boxed { total: None, .. } => Value::Null,
            PartialResult::Whole { aggregate, count, total } => match (aggregate.operation, aggregate.input) {
                (Average, _) => Value::Double(total as f64 / count as f64),
                (Minimum | Maximum, InputType::Int) => Value::Int(total as i32),
                _ => Value::Long(total),
            },
            PartialResult::Real { aggregate, count, total } => match (aggregate.operation, aggregate.input) {
                (Average, _) => Value::Double(total / count as f64),
                (Minimum | Maximum, InputType::Float) => Value::Float(total as f32),
                _ => Value::Double(total),
            },
            PartialResult::Boxed { aggregate, count, total: Some(total) } => match (aggregate.operation, *total) {
                (Average, Value::BigInteger(sum)) => average(&BigDecimal::from((*sum).clone()), count),
                (Average, Value::BigDecimal(sum)) => average(&sum, count),
                (_, total) => total,
            },
        })
    }
}

fn average(sum: &BigDecimal, count: i64) -> Value {
    Value::BigDecimal(Arc::new(java::divide_decimal128(sum, count)))
}
