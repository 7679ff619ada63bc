//! One column of a batch.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::{Batch, Number, Numbers, Span, Strings};
use crate::{BagBuilder, Value};

static NULL: Value = Value::Null;

/// `Values` can hold any column; the other forms are cheaper where they fit.
#[derive(Clone, Debug)]
pub enum Column {
    Constant(Value),
    Values(Arc<Vec<Value>>),
    Numbers(Arc<Numbers>),
    /// The buffer is UTF-8.
    Chararrays(Arc<Strings>),
    Bytearrays(Arc<Strings>),
    /// Tuples, none of them null.
    Tuples(Arc<Batch>),
    Bags(Arc<Bags>),
}

/// Bags, none of them null, whose tuples lie end to end.
#[derive(Clone, Debug)]
pub struct Bags {
    /// Where each bag starts, and then where the last ends. It runs from 0 to the number of rows.
    pub offsets: Arc<Vec<u32>>,
    pub rows: Batch,
}

/// A borrowed value.
#[derive(Clone, Copy, Debug)]
pub enum Cell<'a> {
    Chararray(&'a str),
    Bytearray(&'a [u8]),
    Number(Number),
    /// A value that none of the other variants can hold.
    Other(&'a Value),
}

/// A column made ready for reading cell by cell.
pub enum Cells<'a> {
    Constant(Cell<'a>),
    Values(Cow<'a, [Value]>),
    Numbers(&'a Numbers),
    Chararrays(&'a str, &'a [Span]),
    Bytearrays(&'a [u8], &'a [Span]),
}

impl Column {
    pub const NULL: Column = Column::Constant(Value::Null);

    pub fn cells(&self, len: usize) -> Cells<'_> {
        match self {
            Column::Constant(value) => Cells::Constant(value.into()),
            Column::Numbers(numbers) => Cells::Numbers(numbers),
            Column::Chararrays(strings) => Cells::Chararrays(strings.buffer.text().unwrap_or_default(), &strings.spans),
            Column::Bytearrays(strings) => Cells::Bytearrays(strings.buffer.bytes(), &strings.spans),
            Column::Values(_) | Column::Tuples(_) | Column::Bags(_) => Cells::Values(self.values(len)),
        }
    }

    pub fn values(&self, len: usize) -> Cow<'_, [Value]> {
        match self {
            Column::Values(values) => Cow::Borrowed(values),
            _ => (0..len).map(|row| self.value(row)).collect(),
        }
    }

    /// `None` unless it has numbers of one kind, and otherwise only nulls.
    pub fn numbers(&self, len: usize) -> Option<Cow<'_, Numbers>> {
        match self {
            Column::Numbers(numbers) => Some(Cow::Borrowed(numbers)),
            Column::Values(values) => Numbers::of_values(values).map(Cow::Owned),
            Column::Constant(value) => {
                let Number { kind, word } = Number::of(value)?;
                Some(Cow::Owned(Numbers::without_nulls(kind, vec![word; len])))
            }
            _ => None,
        }
    }

    #[inline]
    pub fn value(&self, row: usize) -> Value {
        match self {
            Column::Constant(value) => value.clone(),
            Column::Values(values) => values[row].clone(),
            Column::Numbers(numbers) => numbers.get(row).map_or(Value::Null, Number::to_value),
            Column::Chararrays(_) | Column::Bytearrays(_) => self.cells(0).get(row).to_value(),
            Column::Tuples(tuples) => Value::Tuple(tuples.row(row).collect()),
            Column::Bags(bags) => bags.value(row),
        }
    }

    pub fn take(&self, rows: &[u32]) -> Column {
        let indices = rows.iter().map(|&row| row as usize);
        match self {
            Column::Constant(_) => self.clone(),
            Column::Values(values) => indices.map(|row| values[row].clone()).collect(),
            Column::Numbers(numbers) => numbers.take(rows).into(),
            Column::Chararrays(strings) => {
                Column::Chararrays(strings.with_spans(indices.map(|row| strings.spans[row])))
            }
            Column::Bytearrays(strings) => {
                Column::Bytearrays(strings.with_spans(indices.map(|row| strings.spans[row])))
            }
            Column::Tuples(tuples) => Column::Tuples(Arc::new(tuples.take(rows))),
            Column::Bags(bags) => bags.rearranged(indices.map(|bag| bags.range(bag))).into(),
        }
    }

    /// As [`Column::take`], but an index from `len` on, which is the number of rows, gives null.
    pub fn take_or_null(&self, rows: &[u32], len: usize) -> Column {
        let indices = rows.iter().map(|&row| row as usize);
        let pick = |strings: &Strings| {
            strings.with_spans(indices.clone().map(|row| strings.spans.get(row).copied().unwrap_or(Span::NULL)))
        };
        match self {
            Column::Constant(Value::Null) => Column::NULL,
            Column::Numbers(numbers) => numbers.take(rows).into(),
            Column::Chararrays(strings) => Column::Chararrays(pick(strings)),
            Column::Bytearrays(strings) => Column::Bytearrays(pick(strings)),
            _ => indices.map(|row| if row < len { self.value(row) } else { Value::Null }).collect(),
        }
    }
}

impl From<Vec<Value>> for Column {
    fn from(values: Vec<Value>) -> Column {
        Column::Values(Arc::new(values))
    }
}

impl From<Numbers> for Column {
    fn from(numbers: Numbers) -> Column {
        Column::Numbers(Arc::new(numbers))
    }
}

impl From<Bags> for Column {
    fn from(bags: Bags) -> Column {
        Column::Bags(Arc::new(bags))
    }
}

impl FromIterator<Value> for Column {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Column {
        Vec::from_iter(values).into()
    }
}

impl Bags {
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn range(&self, bag: usize) -> Range<u32> {
        self.offsets[bag]..self.offsets[bag + 1]
    }

    pub fn ranges(&self) -> impl ExactSizeIterator<Item = Range<u32>> {
        self.offsets.windows(2).map(|pair| pair[0]..pair[1])
    }

    /// For each row, the bag that it is in.
    pub fn owners(&self) -> Vec<u32> {
        let mut owners = Vec::with_capacity(self.rows.len());
        for (range, bag) in self.ranges().zip(0..) {
            owners.resize(range.end as usize, bag);
        }
        owners
    }

    /// New bags, each given as indices into these rows.
    pub fn rearranged<Rows: IntoIterator<Item = u32>>(&self, bags: impl Iterator<Item = Rows>) -> Bags {
        let (mut offsets, mut rows) = (vec![0], Vec::new());
        for bag in bags {
            rows.extend(bag);
            offsets.push(rows.len() as u32);
        }
        Bags { offsets: Arc::new(offsets), rows: self.rows.take(&rows) }
    }

    /// Bags of the same sizes, with other rows.
    pub fn with_rows(&self, rows: Batch) -> Bags {
        Bags { offsets: self.offsets.clone(), rows }
    }

    fn value(&self, bag: usize) -> Value {
        let mut built = BagBuilder::default();
        for row in self.range(bag) {
            built.push(self.rows.row(row as usize));
        }
        Value::Bag(built.finish())
    }
}

impl Cells<'_> {
    /// A string that lies in a buffer, for copying. It is `None` for a null and in a column of values.
    #[inline(always)]
    pub fn span(&self, row: usize) -> Option<(&[u8], Span)> {
        let (buffer, span) = match self {
            Cells::Chararrays(text, spans) => (text.as_bytes(), spans[row]),
            Cells::Bytearrays(bytes, spans) => (*bytes, spans[row]),
            _ => return None,
        };
        (span.start <= span.end).then_some((buffer, span))
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> Cell<'_> {
        match self {
            Cells::Constant(cell) => *cell,
            Cells::Values(values) => (&values[row]).into(),
            Cells::Numbers(numbers) => numbers.get(row).map_or(Cell::Other(&NULL), Cell::Number),
            Cells::Chararrays(text, spans) => text.get(spans[row].range()).map_or(Cell::Other(&NULL), Cell::Chararray),
            Cells::Bytearrays(bytes, spans) => {
                bytes.get(spans[row].range()).map_or(Cell::Other(&NULL), Cell::Bytearray)
            }
        }
    }
}

impl<'a> From<&'a Value> for Cell<'a> {
    #[inline(always)]
    fn from(value: &'a Value) -> Cell<'a> {
        match value {
            Value::Chararray(text) => Cell::Chararray(text),
            Value::Bytearray(bytes) => Cell::Bytearray(bytes),
            _ => Number::of(value).map_or(Cell::Other(value), Cell::Number),
        }
    }
}

impl Cell<'_> {
    #[inline]
    pub fn is_null(self) -> bool {
        matches!(self, Cell::Other(Value::Null))
    }

    #[inline]
    pub fn to_value(self) -> Value {
        match self {
            Cell::Chararray(text) => Value::Chararray(text.into()),
            Cell::Bytearray(bytes) => Value::Bytearray(bytes.into()),
            Cell::Number(number) => number.to_value(),
            Cell::Other(value) => value.clone(),
        }
    }

    /// As [`Value::write_text`].
    #[inline(always)]
    pub fn write_text(self, out: &mut Vec<u8>) {
        match self {
            Cell::Chararray(text) => out.extend_from_slice(text.as_bytes()),
            Cell::Bytearray(bytes) => out.extend_from_slice(bytes),
            Cell::Number(number) => number.write_text(out),
            Cell::Other(value) => value.write_text(out),
        }
    }

    /// Puts the value in `slot`, reusing the memory of a long string that nothing else holds.
    #[inline]
    pub fn assign_to(self, slot: &mut Value) {
        match (self, slot) {
            (Cell::Chararray(text), Value::Chararray(slot)) => slot.assign(text),
            (Cell::Bytearray(bytes), Value::Bytearray(slot)) => slot.assign(bytes),
            (_, slot) => *slot = self.to_value(),
        }
    }
}
