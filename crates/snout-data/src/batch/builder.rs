//! Batches made a row at a time.

use std::mem;
use std::sync::Arc;

use super::{Batch, Buffer, Cell, Column, Span, Strings};
use crate::Value;

#[derive(Debug, Default)]
pub struct BatchBuilder {
    columns: Vec<ColumnBuilder>,
    widths: Vec<u32>,
}

/// Takes the cheapest form that fits what it has been given.
#[derive(Debug, Default)]
pub struct ColumnBuilder {
    form: Form,
    len: usize,
    bytes: Vec<u8>,
    spans: Vec<Span>,
    values: Vec<Value>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Form {
    #[default]
    Nulls,
    Chararrays,
    Bytearrays,
    Values,
}

impl BatchBuilder {
    pub fn len(&self) -> usize {
        self.widths.len()
    }

    pub fn is_empty(&self) -> bool {
        self.widths.is_empty()
    }

    /// A column of the current row, to be given one value. A column that is given none has null.
    #[inline(always)]
    pub fn column(&mut self, index: usize) -> &mut ColumnBuilder {
        if index >= self.columns.len() {
            self.columns.resize_with(index + 1, ColumnBuilder::default);
        }
        let column = &mut self.columns[index];
        if column.len < self.widths.len() {
            column.pad(self.widths.len());
        }
        column
    }

    #[inline]
    pub fn end_row(&mut self, width: usize) {
        self.widths.push(width as u32);
    }

    #[inline]
    pub fn push_row(&mut self, row: impl IntoIterator<Item = Value>) {
        let mut width = 0;
        for value in row {
            self.column(width).push_value(value);
            width += 1;
        }
        self.end_row(width);
    }

    pub fn finish(self) -> Batch {
        let len = self.len();
        let columns = self.columns.into_iter().map(|mut column| {
            column.pad(len);
            column.finish()
        });
        Batch::ragged(self.widths, columns.collect())
    }
}

impl ColumnBuilder {
    #[inline(always)]
    pub fn push_value(&mut self, value: Value) {
        if self.form != Form::Values {
            if value.is_null() {
                return self.pad(self.len + 1);
            }
            self.become_values();
        }
        self.values.push(value);
        self.len += 1;
    }

    #[inline]
    pub fn push_cell(&mut self, cell: Cell<'_>) {
        match cell {
            Cell::Chararray(text) => self.push_chararray(text.as_bytes()),
            Cell::Bytearray(bytes) => self.push_bytearray(bytes),
            Cell::Other(value) => self.push_value(value.clone()),
        }
    }

    /// The bytes must be UTF-8. That is checked once, for the whole column.
    #[inline(always)]
    pub fn push_chararray(&mut self, text: &[u8]) {
        if !self.push_string(Form::Chararrays, text) {
            self.push_value(Value::Chararray(String::from_utf8_lossy(text).as_ref().into()));
        }
    }

    #[inline(always)]
    pub fn push_bytearray(&mut self, bytes: &[u8]) {
        if !self.push_string(Form::Bytearrays, bytes) {
            self.push_value(Value::Bytearray(bytes.into()));
        }
    }

    pub fn finish(self) -> Column {
        // Bytes that are UTF-8 as a whole may still have a character that starts in one cell and ends in the next.
        let starts_character = |span: &Span| self.bytes.get(span.start as usize).is_none_or(|byte| byte & 0xC0 != 0x80);
        let may_be_text = self.form == Form::Bytearrays
            && (self.bytes.is_ascii() || self.spans.iter().filter(|span| **span != Span::NULL).all(starts_character));
        let strings = |buffer| Arc::new(Strings { buffer: Arc::new(buffer), spans: self.spans });
        match self.form {
            Form::Nulls => Column::NULL,
            Form::Chararrays => Column::Chararrays(strings(Buffer::new(self.bytes))),
            Form::Bytearrays if may_be_text => Column::Bytearrays(strings(Buffer::new(self.bytes))),
            Form::Bytearrays => Column::Bytearrays(strings(Buffer::binary(self.bytes))),
            Form::Values => self.values.into(),
        }
    }

    #[inline(always)]
    fn push_string(&mut self, form: Form, string: &[u8]) -> bool {
        if self.form == Form::Nulls {
            self.form = form;
            self.pad(self.len);
        }
        let start = self.bytes.len();
        let (true, Ok(end)) = (self.form == form, u32::try_from(start + string.len())) else { return false };
        self.bytes.extend_from_slice(string);
        self.spans.push(Span { start: start as u32, end });
        self.len += 1;
        true
    }

    fn pad(&mut self, len: usize) {
        match self.form {
            Form::Nulls => {}
            Form::Chararrays | Form::Bytearrays => self.spans.resize(len, Span::NULL),
            Form::Values => self.values.resize(len, Value::Null),
        }
        self.len = len;
    }

    #[cold]
    fn become_values(&mut self) {
        let len = self.len;
        let values = mem::take(self).finish().values(len).into_owned();
        *self = ColumnBuilder { form: Form::Values, len, values, ..ColumnBuilder::default() };
    }
}
