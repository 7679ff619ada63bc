//! What a stored number stands for: a date, a time or a decimal. Pig's loaders for files mostly give just the number.

use std::fmt;
use std::sync::Arc;

use bigdecimal::BigDecimal;
use jiff::tz::TimeZone;
use num_bigint::BigInt;
use snout_data::{DateTime, MILLIS_PER_DAY, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Measure {
    Date,
    Time(TimeUnit),
    Timestamp(TimeUnit),
    Decimal { scale: i32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TimeUnit {
    Millis,
    Micros,
    Nanos,
}

impl Measure {
    /// The type that a table's loader, such as HCatLoader, gives in place of the stored number.
    pub(super) fn type_in_table(self) -> Option<Type> {
        match self {
            Measure::Date | Measure::Timestamp(_) => Some(Type::DateTime),
            Measure::Decimal { .. } => Some(Type::BigDecimal),
            Measure::Time(_) => None,
        }
    }

    /// The datetime or bigdecimal that a stored value stands for. A date begins at midnight in `zone`.
    pub(super) fn interpret(self, stored: &Value, zone: &TimeZone) -> Option<Value> {
        let decimal = |unscaled, scale: i32| Some(Value::BigDecimal(Arc::new(BigDecimal::new(unscaled, scale.into()))));
        let number = match (stored, self) {
            (Value::Bytearray(bytes), Measure::Decimal { scale }) => {
                return decimal(BigInt::from_signed_bytes_be(bytes), scale);
            }
            (Value::Int(number), _) => i64::from(*number),
            (Value::Long(number), _) => *number,
            _ => return None,
        };
        let millis = match self {
            Measure::Decimal { scale } => return decimal(number.into(), scale),
            Measure::Time(_) => return None,
            Measure::Timestamp(TimeUnit::Millis) => number,
            Measure::Timestamp(TimeUnit::Micros) => number.div_euclid(1_000),
            Measure::Timestamp(TimeUnit::Nanos) => number.div_euclid(1_000_000),
            Measure::Date => {
                let epoch = jiff::civil::date(1970, 1, 1).at(0, 0, 0, 0);
                let since = jiff::SignedDuration::from_millis(number.checked_mul(MILLIS_PER_DAY)?);
                let midnight = zone.to_ambiguous_timestamp(epoch.checked_add(since).ok()?);
                let offset = match midnight.offset() {
                    jiff::tz::AmbiguousOffset::Unambiguous { offset } => offset,
                    jiff::tz::AmbiguousOffset::Gap { before, .. } | jiff::tz::AmbiguousOffset::Fold { before, .. } => {
                        before
                    }
                };
                number * MILLIS_PER_DAY - i64::from(offset.seconds()) * 1_000
            }
        };
        Some(Value::DateTime(DateTime { millis, zone: zone.clone() }))
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Measure::Date => f.write_str("a date"),
            Measure::Time(unit) => write!(f, "a time in {unit}"),
            Measure::Timestamp(unit) => write!(f, "a timestamp in {unit}"),
            Measure::Decimal { scale } => write!(f, "a decimal of scale {scale}"),
        }
    }
}

impl fmt::Display for TimeUnit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            TimeUnit::Millis => "milliseconds",
            TimeUnit::Micros => "microseconds",
            TimeUnit::Nanos => "nanoseconds",
        })
    }
}
