//! The functions of one bag that can be computed in parts: COUNT, COUNT_STAR, SUM, AVG, MIN and MAX.

use snout_data::{Value, parse_double};

use crate::call::Outcome;
use crate::{Accumulators, Failure, Function, functions};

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

    /// False for COUNT_STAR, which may be given any value, since it counts nulls too.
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
        let mut accumulators = Accumulators::new(self, 1);
        for row in bag.rows() {
            let value = row.first().unwrap_or(&Value::Null);
            // AVG skips text that is no number only when Pig computes it in parts.
            if let (AggregateOperation::Average, Value::Bytearray(bytes)) = (self.operation, value) {
                parse_double(bytes).ok_or_else(|| self.cannot_take(value))?;
            }
            accumulators.add_cell(0, value.into())?;
        }
        Ok(accumulators.result(0))
    }

    pub(crate) fn name(self) -> &'static str {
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
    pub(crate) fn cannot_take(self, value: &Value) -> Failure {
        let expected = match (self.input, value) {
            (InputType::Bytearray, Value::Bytearray(_)) => "a number".to_owned(),
            (input, _) => format!("a value of type {input:?}").to_lowercase(),
        };
        Failure::expected(expected, value).of(self.name())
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
