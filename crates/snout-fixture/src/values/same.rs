//! Whether a value is the one that was expected.

use jiff::tz::TimeZone;
use snout_data::{DateTime, Map, Value};

use super::whole;
use crate::diff::partners;

/// How far a number with a fraction may be off. Without a distance, only its last digits may differ, as they do
/// when the same numbers are added in another order.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tolerance(pub Option<f64>);

const DOUBLE_NOISE: f64 = 1e-12;
const FLOAT_NOISE: f64 = 1e-6;

impl Tolerance {
    pub(crate) const NONE: Tolerance = Tolerance(Some(0.0));

    pub(crate) fn same_row(self, expected: &[Option<Value>], actual: &[Value]) -> bool {
        expected.len() == actual.len() && (0..actual.len()).all(|index| self.same_cell(expected, actual, index))
    }

    pub(crate) fn same_cell(self, expected: &[Option<Value>], actual: &[Value], index: usize) -> bool {
        match (expected.get(index), actual.get(index)) {
            (Some(Some(expected)), Some(actual)) => self.same(expected, actual),
            // The expected row leaves this column out.
            (Some(None), Some(_)) => true,
            _ => false,
        }
    }

    pub(crate) fn same(self, expected: &Value, actual: &Value) -> bool {
        match (expected, actual) {
            (Value::Null, _) | (_, Value::Null) => expected.is_null() && actual.is_null(),
            // An untyped expected value matches any value that its text spells.
            (Value::Bytearray(text), _) => self.spells(text, actual),
            (Value::Chararray(text), Value::Bytearray(bytes)) => text.as_bytes() == &bytes[..],
            (Value::Tuple(expected), Value::Tuple(actual)) => self.same_row(&whole(expected), actual),
            (Value::Bag(expected), Value::Bag(actual)) => {
                let (expected, actual): (Vec<_>, Vec<_>) =
                    (expected.rows().map(whole).collect(), actual.rows().collect());
                expected.len() == actual.len() && partners(&expected, &actual, self).iter().all(Option::is_some)
            }
            (Value::Map(expected), Value::Map(actual)) => self.same_map(expected, actual),
            (Value::BigDecimal(_), Value::BigDecimal(_)) if expected == actual || self.0.unwrap_or(0.0) == 0.0 => {
                expected == actual
            }
            _ if is_whole(expected) && is_whole(actual) => {
                expected == actual || expected.to_string() == actual.to_string()
            }
            _ => match number(expected).zip(number(actual)) {
                Some((expected, number)) => self.is_near(expected, number, actual),
                None => expected == actual,
            },
        }
    }

    fn same_map(self, expected: &Map, actual: &Map) -> bool {
        expected.len() == actual.len()
            && expected.entries().all(|(key, value)| matches!(actual.get(key), Some(other) if self.same(value, other)))
    }

    fn spells(self, bytes: &[u8], actual: &Value) -> bool {
        let text = str::from_utf8(bytes).unwrap_or_default();
        let meant = match actual {
            Value::Float(_) => text.parse().ok().map(Value::Float),
            Value::Double(_) => text.parse().ok().map(Value::Double),
            Value::DateTime(_) => DateTime::parse_iso(text, &TimeZone::UTC).map(Value::DateTime),
            _ => None,
        };
        let mut written = vec![];
        actual.write_text(&mut written);
        written == bytes || meant.is_some_and(|meant| self.same(&meant, actual))
    }

    fn is_near(self, expected: f64, actual: f64, kind: &Value) -> bool {
        let noise = if matches!(kind, Value::Float(_)) { FLOAT_NOISE } else { DOUBLE_NOISE } * actual.abs();
        let allowed = if self.0 == Some(0.0) { 0.0 } else { self.0.unwrap_or(0.0) + noise };
        expected == actual
            || expected.is_nan() && actual.is_nan()
            || actual.is_finite() && (expected - actual).abs() <= allowed
    }
}

fn is_whole(value: &Value) -> bool {
    matches!(value, Value::Int(_) | Value::Long(_) | Value::BigInteger(_))
}

fn number(value: &Value) -> Option<f64> {
    match value {
        Value::Float(number) => Some((*number).into()),
        Value::Double(number) => Some(*number),
        _ if is_whole(value) || matches!(value, Value::BigDecimal(_)) => value.to_string().parse().ok(),
        _ => None,
    }
}
