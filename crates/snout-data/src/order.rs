//! Pig's total order of values, and the equality and hash that go with it. See Pig's `DataType.compare`.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use crate::{Bag, DateTime, Map, Text, Tuple, Value};

impl Value {
    /// Pig's number for the value's type. Values of different types are ordered by it.
    #[inline]
    pub fn type_code(&self) -> u8 {
        match self {
            Value::Null => 1,
            Value::Boolean(_) => 5,
            Value::Int(_) => 10,
            Value::Long(_) => 15,
            Value::Float(_) => 20,
            Value::Double(_) => 25,
            Value::DateTime(_) => 30,
            Value::Bytearray(_) => 50,
            Value::Chararray(_) => 55,
            Value::BigInteger(_) => 65,
            Value::BigDecimal(_) => 70,
            Value::Map(_) => 100,
            Value::Tuple(_) => 110,
            Value::Bag(_) => 120,
        }
    }

    /// The word for the value's type in a script, or `null`.
    pub fn type_name(&self) -> &'static str {
        match self {
            Value::Null => "null",
            Value::Boolean(_) => "boolean",
            Value::Int(_) => "int",
            Value::Long(_) => "long",
            Value::Float(_) => "float",
            Value::Double(_) => "double",
            Value::DateTime(_) => "datetime",
            Value::Bytearray(_) => "bytearray",
            Value::Chararray(_) => "chararray",
            Value::BigInteger(_) => "biginteger",
            Value::BigDecimal(_) => "bigdecimal",
            Value::Map(_) => "map",
            Value::Tuple(_) => "tuple",
            Value::Bag(_) => "bag",
        }
    }
}

/// Java's `Double.compare`: every NaN is the same and the greatest, and -0.0 is below 0.0.
#[inline]
pub fn compare_doubles(left: f64, right: f64) -> Ordering {
    one_nan(left).total_cmp(&one_nan(right))
}

#[inline]
fn one_nan(number: f64) -> f64 {
    if number.is_nan() { f64::NAN.abs() } else { number }
}

/// Java's `String.compareTo`, which goes by UTF-16 code units.
#[inline]
pub fn compare_text(left: &str, right: &str) -> Ordering {
    // The order is that of the bytes, except that surrogate pairs come before U+E000 to U+FFFF.
    let rank = |byte: u8| if matches!(byte, 0xEE | 0xEF) { byte + 0x10 } else { byte };
    match left.bytes().zip(right.bytes()).find(|(left, right)| left != right) {
        Some((left, right)) => rank(left).cmp(&rank(right)),
        None => left.len().cmp(&right.len()),
    }
}

/// The order of tuples: the shorter first, then cell by cell.
#[inline]
pub fn compare_rows(left: &[Value], right: &[Value]) -> Ordering {
    left.len().cmp(&right.len()).then_with(|| left.cmp(right))
}

impl Ord for Value {
    #[inline]
    fn cmp(&self, other: &Value) -> Ordering {
        match (self, other) {
            (Value::Boolean(left), Value::Boolean(right)) => left.cmp(right),
            (Value::Int(left), Value::Int(right)) => left.cmp(right),
            (Value::Long(left), Value::Long(right)) => left.cmp(right),
            (Value::Float(left), Value::Float(right)) => compare_doubles((*left).into(), (*right).into()),
            (Value::Double(left), Value::Double(right)) => compare_doubles(*left, *right),
            (Value::BigInteger(left), Value::BigInteger(right)) => left.cmp(right),
            (Value::BigDecimal(left), Value::BigDecimal(right)) => left.cmp(right),
            (Value::DateTime(left), Value::DateTime(right)) => left.cmp(right),
            (Value::Chararray(left), Value::Chararray(right)) => compare_text(left, right),
            (Value::Bytearray(left), Value::Bytearray(right)) => left[..].cmp(&right[..]),
            (Value::Tuple(left), Value::Tuple(right)) => left.cmp(right),
            (Value::Bag(left), Value::Bag(right)) => left.cmp(right),
            (Value::Map(left), Value::Map(right)) => left.cmp(right),
            _ => self.type_code().cmp(&other.type_code()),
        }
    }
}

impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Chararray(left), Value::Chararray(right)) => left == right,
            _ => self.cmp(other).is_eq(),
        }
    }
}

impl Ord for DateTime {
    fn cmp(&self, other: &DateTime) -> Ordering {
        self.millis.cmp(&other.millis)
    }
}

impl Ord for Tuple {
    fn cmp(&self, other: &Tuple) -> Ordering {
        compare_rows(self, other)
    }
}

impl Ord for Bag {
    fn cmp(&self, other: &Bag) -> Ordering {
        self.len().cmp(&other.len()).then_with(|| sorted_rows(self).cmp(&sorted_rows(other)))
    }
}

impl Ord for Map {
    fn cmp(&self, other: &Map) -> Ordering {
        if self.len() != other.len() {
            return self.len().cmp(&other.len());
        }
        for ((key, value), (other_key, other_value)) in sorted_entries(self).into_iter().zip(sorted_entries(other)) {
            let order = compare_text(key, other_key).then_with(|| value.cmp(other_value));
            if order.is_ne() {
                return order;
            }
        }
        Ordering::Equal
    }
}

fn sorted_rows(bag: &Bag) -> Vec<(usize, &[Value])> {
    let mut rows: Vec<_> = bag.rows().map(|row| (row.len(), row)).collect();
    rows.sort_unstable();
    rows
}

fn sorted_entries(map: &Map) -> Vec<(&Text, &Value)> {
    let mut entries: Vec<_> = map.entries().collect();
    entries.sort_unstable_by(|left, right| compare_text(left.0, right.0));
    entries
}

macro_rules! follow_the_order {
    ($($name:ty),*) => {$(
        impl PartialOrd for $name {
            #[inline]
            fn partial_cmp(&self, other: &$name) -> Option<Ordering> {
                Some(self.cmp(other))
            }
        }

        impl Eq for $name {}
    )*};
}

macro_rules! equal_by_order {
    ($($name:ty),*) => {$(
        impl PartialEq for $name {
            fn eq(&self, other: &$name) -> bool {
                self.cmp(other).is_eq()
            }
        }
    )*};
}

follow_the_order!(Value, DateTime, Tuple, Bag, Map);
equal_by_order!(DateTime, Tuple, Bag, Map);

impl Hash for Value {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Value::Null => state.write_u8(self.type_code()),
            Value::Boolean(truth) => truth.hash(state),
            Value::Int(number) => number.hash(state),
            Value::Long(number) => number.hash(state),
            Value::Float(number) => one_nan((*number).into()).to_bits().hash(state),
            Value::Double(number) => one_nan(*number).to_bits().hash(state),
            Value::BigInteger(number) => number.hash(state),
            Value::BigDecimal(number) => number.normalized().into_bigint_and_scale().hash(state),
            Value::DateTime(instant) => instant.millis.hash(state),
            Value::Chararray(text) => state.write(text.as_bytes()),
            Value::Bytearray(bytes) => state.write(bytes),
            Value::Tuple(tuple) => tuple.hash(state),
            Value::Bag(bag) => sorted_rows(bag).hash(state),
            Value::Map(map) => sorted_entries(map).hash(state),
        }
    }
}

impl Hash for Tuple {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self[..].hash(state);
    }
}
