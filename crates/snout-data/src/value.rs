//! The values that rows hold.

use std::ops::Deref;
use std::sync::Arc;

use bigdecimal::BigDecimal;
use num_bigint::BigInt;

/// One cell. A column that is typed bytearray may hold any of these.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    Boolean(bool),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    BigInteger(Arc<BigInt>),
    BigDecimal(Arc<BigDecimal>),
    DateTime(DateTime),
    Chararray(Text),
    Bytearray(Bytes),
    Tuple(Tuple),
    Bag(Bag),
    Map(Map),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Text(ecow::EcoString);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bytes(ecow::EcoVec<u8>);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tuple(ecow::EcoVec<Value>);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bag(Arc<Vec<Tuple>>);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Map(Arc<Vec<(Text, Value)>>);

/// An instant, and the zone in which it is shown.
#[derive(Clone, Debug, PartialEq)]
pub struct DateTime {
    pub millis: i64,
    pub zone: jiff::tz::TimeZone,
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Text {
        Text(text.into())
    }
}

impl From<String> for Text {
    fn from(text: String) -> Text {
        Text(text.into())
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl From<&[u8]> for Bytes {
    fn from(bytes: &[u8]) -> Bytes {
        Bytes(bytes.into())
    }
}

impl Deref for Tuple {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.0
    }
}

impl FromIterator<Value> for Tuple {
    fn from_iter<I: IntoIterator<Item = Value>>(cells: I) -> Tuple {
        Tuple(cells.into_iter().collect())
    }
}

impl Bag {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn rows(&self) -> impl Iterator<Item = &[Value]> {
        self.0.iter().map(|tuple| &**tuple)
    }
}

impl FromIterator<Tuple> for Bag {
    fn from_iter<I: IntoIterator<Item = Tuple>>(rows: I) -> Bag {
        Bag(Arc::new(rows.into_iter().collect()))
    }
}

impl Map {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.entries().find(|(candidate, _)| &***candidate == key).map(|(_, value)| value)
    }

    pub fn entries(&self) -> impl Iterator<Item = (&Text, &Value)> {
        self.0.iter().map(|(key, value)| (key, value))
    }
}

/// Of two entries with one key, the last wins.
impl FromIterator<(Text, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (Text, Value)>>(entries: I) -> Map {
        let unique: std::collections::BTreeMap<Text, Value> = entries.into_iter().collect();
        Map(Arc::new(unique.into_iter().collect()))
    }
}
