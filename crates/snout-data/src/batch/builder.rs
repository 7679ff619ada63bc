//! Batches made a row at a time.

use std::mem;
use std::sync::Arc;

use super::{Batch, Buffer, Cell, Column, Number, Numbers, Span, Strings};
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
    numbers: Numbers,
    values: Vec<Value>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Form {
    #[default]
    Nulls,
    Numbers,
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
        match Number::of(&value) {
            Some(number) => self.push_number(number),
            None if value.is_null() => self.push_null(),
            None => self.push_any(value),
        }
    }

    #[inline]
    pub fn push_null(&mut self) {
        self.pad(self.len + 1);
    }

    #[inline(always)]
    pub fn push_number(&mut self, number: Number) {
        if self.form == Form::Nulls {
            self.numbers.kind = number.kind;
            self.begin(Form::Numbers);
        }
        if self.form != Form::Numbers || self.numbers.kind != number.kind {
            return self.push_any(number.to_value());
        }
        self.numbers.push(number.word);
        self.len += 1;
    }

    #[inline(always)]
    pub fn push_cell(&mut self, cell: Cell<'_>) {
        match cell {
            Cell::Chararray(text) => self.push_chararray(text.as_bytes()),
            Cell::Bytearray(bytes) => self.push_bytearray(bytes),
            Cell::Number(number) => self.push_number(number),
            Cell::Other(value) => self.push_value(value.clone()),
        }
    }

    /// The bytes must be UTF-8. That is checked once, for the whole column.
    #[inline(always)]
    pub fn push_chararray(&mut self, text: &[u8]) {
        self.write_chararray(|out| out.extend_from_slice(text));
    }

    /// As [`ColumnBuilder::push_chararray`], with the bytes that `write` appends.
    #[inline(always)]
    pub fn write_chararray(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        self.write_string(Form::Chararrays, write);
    }

    #[inline(always)]
    pub fn push_bytearray(&mut self, bytes: &[u8]) {
        self.write_string(Form::Bytearrays, |out| out.extend_from_slice(bytes));
    }

    /// Adds a string that lies in another buffer, which is faster than adding it as a slice.
    #[inline(always)]
    pub fn copy_string(&mut self, is_chararray: bool, buffer: &[u8], span: Span) {
        let form = if is_chararray { Form::Chararrays } else { Form::Bytearrays };
        self.write_string(form, |out| span.append(buffer, out));
    }

    pub fn finish(self) -> Column {
        // Bytes that are UTF-8 as a whole may still have a character that starts in one cell and ends in the next.
        let starts_character = |span: &Span| self.bytes.get(span.start as usize).is_none_or(|byte| byte & 0xC0 != 0x80);
        let may_be_text = self.form == Form::Bytearrays
            && (self.bytes.is_ascii() || self.spans.iter().filter(|span| **span != Span::NULL).all(starts_character));
        let strings = |buffer| Arc::new(Strings { buffer: Arc::new(buffer), spans: self.spans });
        match self.form {
            Form::Nulls => Column::NULL,
            Form::Numbers => self.numbers.into(),
            Form::Chararrays => Column::Chararrays(strings(Buffer::new(self.bytes))),
            Form::Bytearrays if may_be_text => Column::Bytearrays(strings(Buffer::new(self.bytes))),
            Form::Bytearrays => Column::Bytearrays(strings(Buffer::binary(self.bytes))),
            Form::Values => self.values.into(),
        }
    }

    #[inline(always)]
    fn write_string(&mut self, form: Form, write: impl FnOnce(&mut Vec<u8>)) {
        if self.form == Form::Nulls {
            self.begin(form);
        }
        let start = self.bytes.len();
        write(&mut self.bytes);
        let (true, Ok(end)) = (self.form == form, u32::try_from(self.bytes.len())) else {
            return self.move_string_to_values(form, start);
        };
        self.spans.push(Span { start: start as u32, end });
        self.len += 1;
    }

    /// Takes back the string at the end of the buffer, since it does not suit the column's form.
    #[inline(never)]
    fn move_string_to_values(&mut self, form: Form, start: usize) {
        let value = match form {
            Form::Chararrays => Value::Chararray(String::from_utf8_lossy(&self.bytes[start..]).as_ref().into()),
            _ => Value::Bytearray(self.bytes[start..].into()),
        };
        self.bytes.truncate(start);
        self.push_any(value);
    }

    #[inline]
    fn push_any(&mut self, value: Value) {
        if self.form != Form::Values {
            self.become_values();
        }
        self.values.push(value);
        self.len += 1;
    }

    #[cold]
    fn begin(&mut self, form: Form) {
        self.form = form;
        self.pad(self.len);
    }

    fn pad(&mut self, len: usize) {
        match self.form {
            Form::Nulls => {}
            Form::Numbers => self.numbers.pad(len),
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
