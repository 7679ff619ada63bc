//! Where a format puts the fields of a line.

use snout_data::Value;
use snout_data::batch::{BatchBuilder, ColumnBuilder};

/// The fields of one line, in order. Strings that go into a batch need no allocation of their own.
pub struct Row<'a> {
    place: Place<'a>,
    len: usize,
}

enum Place<'a> {
    Values(&'a mut Vec<Value>),
    Batch { rows: &'a mut BatchBuilder, needed: Option<&'a [bool]> },
}

impl<'a> From<&'a mut Vec<Value>> for Row<'a> {
    fn from(values: &'a mut Vec<Value>) -> Row<'a> {
        Row { len: values.len(), place: Place::Values(values) }
    }
}

impl<'a> Row<'a> {
    /// The next row of a batch, which the caller ends. If `needed` is given, only the columns that it marks are kept.
    #[inline]
    pub fn in_batch(rows: &'a mut BatchBuilder, needed: Option<&'a [bool]>) -> Row<'a> {
        Row { place: Place::Batch { rows, needed }, len: 0 }
    }

    /// The number of fields so far, kept or not.
    #[inline]
    pub fn width(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, value: Value) {
        if let Place::Values(values) = &mut self.place {
            values.push(value);
        } else if let Some(column) = self.column() {
            column.push_value(value);
        }
        self.len += 1;
    }

    #[inline(always)]
    pub(crate) fn push_null(&mut self) {
        if let Place::Values(values) = &mut self.place {
            values.push(Value::Null);
        }
        self.len += 1;
    }

    #[inline(always)]
    pub(crate) fn push_bytearray(&mut self, bytes: &[u8]) {
        if let Place::Values(values) = &mut self.place {
            values.push(Value::Bytearray(bytes.into()));
        } else if let Some(column) = self.column() {
            column.push_bytearray(bytes);
        }
        self.len += 1;
    }

    #[inline(always)]
    pub(crate) fn push_chararray(&mut self, text: &str) {
        self.push_utf8(text.as_bytes());
    }

    /// Adds a chararray whose bytes are known to be UTF-8.
    #[inline(always)]
    pub(crate) fn push_utf8(&mut self, text: &[u8]) {
        if let Place::Values(values) = &mut self.place {
            values.push(Value::Chararray(String::from_utf8_lossy(text).as_ref().into()));
        } else if let Some(column) = self.column() {
            column.push_chararray(text);
        }
        self.len += 1;
    }

    #[inline(always)]
    fn column(&mut self) -> Option<&mut ColumnBuilder> {
        let Place::Batch { rows, needed } = &mut self.place else { return None };
        if needed.is_some_and(|needed| needed.get(self.len) != Some(&true)) {
            return None;
        }
        Some(rows.column(self.len))
    }
}
