//! The values that rows hold.

use std::ops::Deref;
use std::sync::Arc;

use bigdecimal::BigDecimal;
use ecow::{EcoBytes, EcoString, EcoVec};
use num_bigint::BigInt;

/// One cell. A column that is typed bytearray may hold any of these.
#[derive(Clone, Debug, Default)]
// With a tag of a whole word, a value is moved in aligned words, which makes loops over cells much faster.
#[repr(u64)]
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

// Columns of numbers are vectors of values, so a larger value slows every job.
const _: () = assert!(size_of::<Value>() <= 24);

/// A chararray. Up to 15 bytes need no allocation, and longer ones are shared by their clones.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Text(EcoString);

/// A bytearray, kept as [`Text`] is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bytes(EcoBytes);

#[derive(Clone, Debug, Default)]
pub struct Tuple(EcoVec<Value>);

/// The tuples of a bag lie end to end in one vector, so a bag costs no allocation for each tuple.
#[derive(Clone, Debug, Default)]
pub struct Bag(Arc<BagBuilder>);

/// A bag to which tuples can still be added.
#[derive(Clone, Debug, Default)]
pub struct BagBuilder {
    cells: Vec<Value>,
    len: usize,
    /// The width of every tuple, as long as `ends` is empty.
    width: usize,
    /// Where each tuple ends, once two have differed in width.
    ends: Vec<usize>,
}

/// Entries in the order of their keys' bytes, each with its position in the order in which they were added.
#[derive(Clone, Debug, Default)]
pub struct Map(Arc<Vec<(Text, Value, u32)>>);

/// An instant, and the zone in which it is shown.
#[derive(Clone, Debug)]
pub struct DateTime {
    pub millis: i64,
    pub zone: jiff::tz::TimeZone,
}

impl Value {
    #[inline]
    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }
}

impl Text {
    #[inline]
    pub(crate) fn assign(&mut self, text: &str) {
        if text.len() <= EcoString::INLINE_LIMIT {
            *self = text.into();
            return;
        }
        self.0.clear();
        self.0.push_str(text);
    }
}

impl Bytes {
    #[inline]
    pub(crate) fn assign(&mut self, bytes: &[u8]) {
        if bytes.len() <= EcoBytes::INLINE_LIMIT {
            *self = bytes.into();
            return;
        }
        self.0.clear();
        self.0.extend_from_slice(bytes);
    }
}

impl Deref for Text {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        &self.0
    }
}

impl From<&str> for Text {
    #[inline]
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

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl From<&[u8]> for Bytes {
    #[inline]
    fn from(bytes: &[u8]) -> Bytes {
        Bytes(bytes.into())
    }
}

impl Deref for Tuple {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        &self.0
    }
}

impl FromIterator<Value> for Tuple {
    fn from_iter<I: IntoIterator<Item = Value>>(cells: I) -> Tuple {
        Tuple(cells.into_iter().collect())
    }
}

impl From<&[Value]> for Tuple {
    fn from(cells: &[Value]) -> Tuple {
        Tuple(cells.into())
    }
}

impl From<Vec<Value>> for Tuple {
    fn from(cells: Vec<Value>) -> Tuple {
        Tuple(cells.into())
    }
}

impl Bag {
    /// A bag of tuples of one field each.
    #[inline]
    pub fn of_cells(cells: Vec<Value>) -> Bag {
        BagBuilder { len: cells.len(), width: usize::from(!cells.is_empty()), cells, ends: Vec::new() }.finish()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.0.len
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.len == 0
    }

    #[inline]
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[Value]> + DoubleEndedIterator + Clone {
        let bag = &*self.0;
        (0..bag.len).map(move |row| &bag.cells[bag.start(row)..bag.start(row + 1)])
    }
}

impl BagBuilder {
    #[inline]
    pub fn push(&mut self, row: impl IntoIterator<Item = Value>) {
        let start = self.cells.len();
        self.cells.extend(row);
        let width = self.cells.len() - start;
        if self.len == 0 {
            self.width = width;
        } else if width != self.width && self.ends.is_empty() {
            self.ends.extend((1..=self.len).map(|rows| rows * self.width));
        }
        if !self.ends.is_empty() {
            self.ends.push(self.cells.len());
        }
        self.len += 1;
    }

    #[inline]
    pub fn finish(self) -> Bag {
        Bag(Arc::new(self))
    }

    #[inline]
    fn start(&self, row: usize) -> usize {
        if self.ends.is_empty() || row == 0 { row * self.width } else { self.ends[row - 1] }
    }
}

impl FromIterator<Tuple> for Bag {
    fn from_iter<I: IntoIterator<Item = Tuple>>(rows: I) -> Bag {
        let mut bag = BagBuilder::default();
        for row in rows {
            bag.push(row.0);
        }
        bag.finish()
    }
}

impl<'a> FromIterator<&'a [Value]> for Bag {
    fn from_iter<I: IntoIterator<Item = &'a [Value]>>(rows: I) -> Bag {
        let mut bag = BagBuilder::default();
        for row in rows {
            bag.push(row.iter().cloned());
        }
        bag.finish()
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
        let index = self.0.binary_search_by(|(candidate, ..)| (**candidate).cmp(key)).ok()?;
        Some(&self.0[index].1)
    }

    pub fn entries(&self) -> impl ExactSizeIterator<Item = (&Text, &Value)> + Clone {
        self.0.iter().map(|(key, value, _)| (key, value))
    }

    /// The entries in the order in which they came, which shows when two fall in one bucket of a Java map.
    pub fn in_arrival_order(&self) -> Vec<(&Text, &Value)> {
        let mut entries: Vec<_> = self.0.iter().collect();
        entries.sort_unstable_by_key(|(.., arrival)| *arrival);
        entries.into_iter().map(|(key, value, _)| (key, value)).collect()
    }
}

/// Of two entries with one key, the last wins.
impl FromIterator<(Text, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (Text, Value)>>(entries: I) -> Map {
        let mut entries: Vec<_> =
            entries.into_iter().zip(0..).map(|((key, value), arrival)| (key, value, arrival)).collect();
        entries.sort_by(|(left, ..), (right, ..)| left.cmp(right));
        entries.dedup_by(|later, kept| {
            let repeated = later.0 == kept.0;
            if repeated {
                std::mem::swap(&mut later.1, &mut kept.1);
            }
            repeated
        });
        Map(Arc::new(entries))
    }
}
