//! Avro's binary encoding as Pig's values.

use jiff::tz::TimeZone;
use snout_data::{BagBuilder, Text, Value};

use super::container::{damaged, read_array, read_item_count, read_length, read_long};
use super::resolution::{DEEPEST, Reading};
use crate::FormatError;
use crate::formats::file_set::too_narrow;
use crate::formats::lossless::number_as;

/// A null takes no bytes, so the size of a block does not bound the number of items in it.
const MOST_ITEMS_WITHOUT_BYTES: u64 = 1 << 22;

pub(super) struct Decoder<'a> {
    readings: &'a [Reading],
    zone: &'a TimeZone,
    /// What is left of the block.
    pub(super) bytes: &'a [u8],
    items_allowed: u64,
}

impl<'a> Decoder<'a> {
    pub(super) fn new(readings: &'a [Reading], zone: &'a TimeZone, bytes: &'a [u8]) -> Decoder<'a> {
        Decoder { readings, zone, bytes, items_allowed: bytes.len() as u64 + MOST_ITEMS_WITHOUT_BYTES }
    }

    /// A record's fields are the row's. Any other value is its only field.
    pub(super) fn row(&mut self, row: &mut Vec<Value>) -> Result<(), FormatError> {
        if let Reading::Record(fields, defaults) = &self.readings[0] {
            return self.record(fields, defaults, 0, row);
        }
        match self.value(0, 0)? {
            Value::Tuple(cells) => row.extend_from_slice(&cells),
            other => row.push(other),
        }
        Ok(())
    }

    fn value(&mut self, reading: usize, depth: usize) -> Result<Value, FormatError> {
        Ok(match &self.readings[reading] {
            Reading::Null => Value::Null,
            Reading::Boolean => Value::Boolean(read_array(&mut self.bytes)? == [1]),
            Reading::Int => {
                Value::Int(read_long(&mut self.bytes)?.try_into().map_err(|_| damaged("an int is too large"))?)
            }
            Reading::Long => Value::Long(read_long(&mut self.bytes)?),
            Reading::Float => Value::Float(f32::from_le_bytes(read_array(&mut self.bytes)?)),
            Reading::Double => Value::Double(f64::from_le_bytes(read_array(&mut self.bytes)?)),
            Reading::Text => Value::Chararray(self.text()?),
            Reading::Bytes => Value::Bytearray(self.counted_bytes()?.into()),
            Reading::Fixed(size) => Value::Bytearray(self.take(*size)?.into()),
            Reading::Enum(symbols) => self.choice(symbols)?.clone().map_err(FormatError::Invalid)?,
            Reading::Union(branches) => {
                let branch = *self.choice(branches)?;
                self.value(branch, depth)?
            }
            Reading::Record(fields, defaults) => {
                let mut cells = Vec::new();
                self.record(fields, defaults, depth, &mut cells)?;
                Value::Tuple(cells.into())
            }
            Reading::Array(item) => self.array(*item, depth)?,
            Reading::Map(value) => self.map(*value, depth)?,
            Reading::Promoted { written, to, column } => {
                let number = self.value(*written, depth)?;
                number_as(&number, to).ok_or_else(|| too_narrow(column, &number, to.keyword()))?
            }
            Reading::Interpreted { written, measure } => {
                let stored = self.value(*written, depth)?;
                measure.interpret(&stored, self.zone).ok_or_else(|| damaged(&format!("{stored} is not {measure}")))?
            }
            Reading::Impossible(cause) => return Err(FormatError::Invalid(cause.clone())),
        })
    }

    fn record(
        &mut self,
        fields: &[(usize, Option<usize>)],
        defaults: &[Value],
        depth: usize,
        cells: &mut Vec<Value>,
    ) -> Result<(), FormatError> {
        if depth >= DEEPEST {
            return Err(FormatError::Invalid(format!("a row has more than the limit of {DEEPEST} nested records")));
        }
        cells.extend_from_slice(defaults);
        for (reading, position) in fields {
            match position {
                Some(position) => cells[*position] = self.value(*reading, depth + 1)?,
                None => self.skip(*reading, depth + 1)?,
            }
        }
        Ok(())
    }

    fn skip(&mut self, reading: usize, depth: usize) -> Result<(), FormatError> {
        match &self.readings[reading] {
            Reading::Text | Reading::Bytes => self.counted_bytes().map(drop),
            Reading::Union(branches) => {
                let branch = *self.choice(branches)?;
                self.skip(branch, depth)
            }
            _ => self.value(reading, depth).map(drop),
        }
    }

    fn array(&mut self, item: usize, depth: usize) -> Result<Value, FormatError> {
        let mut bag = BagBuilder::default();
        while let count @ 1.. = self.item_count()? {
            for _ in 0..count {
                push_item(&mut bag, self.value(item, depth + 1)?);
            }
        }
        Ok(Value::Bag(bag.finish()))
    }

    fn map(&mut self, value: usize, depth: usize) -> Result<Value, FormatError> {
        let mut entries = Vec::new();
        while let count @ 1.. = self.item_count()? {
            for _ in 0..count {
                entries.push((self.text()?, self.value(value, depth + 1)?));
            }
        }
        Ok(Value::Map(entries.into_iter().collect()))
    }

    fn item_count(&mut self) -> Result<u64, FormatError> {
        let count = read_item_count(&mut self.bytes)?;
        self.items_allowed = self.items_allowed.checked_sub(count).ok_or_else(|| damaged("an array is too long"))?;
        Ok(count)
    }

    fn choice<'c, T>(&mut self, choices: &'c [T]) -> Result<&'c T, FormatError> {
        let index = read_length(&mut self.bytes)? as usize;
        choices.get(index).ok_or_else(|| damaged("a value is not one of its union or enum"))
    }

    fn text(&mut self) -> Result<Text, FormatError> {
        Ok(String::from_utf8_lossy(self.counted_bytes()?).as_ref().into())
    }

    fn counted_bytes(&mut self) -> Result<&'a [u8], FormatError> {
        let length = read_length(&mut self.bytes)?;
        self.take(length as usize)
    }

    fn take(&mut self, length: usize) -> Result<&'a [u8], FormatError> {
        self.bytes.split_off(..length).ok_or_else(|| damaged("a value is longer than its block"))
    }
}

/// A record is one of the bag's tuples. Any other item gets a tuple around it.
pub(super) fn push_item(bag: &mut BagBuilder, item: Value) {
    match item {
        Value::Tuple(cells) => bag.push(cells.iter().cloned()),
        other => bag.push([other]),
    }
}
