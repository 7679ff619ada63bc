//! Tuples, bags and maps read from their text.
//!
//! Pig skips whatever stands before an opening bracket, and nothing is quoted or escaped. See Pig's
//! `Utf8StorageConverter`, and the conformance case storage/pigstorage-spaces-inside-complex-fields.

use jiff::tz::TimeZone;
use memchr::{memchr, memchr2};

use crate::{CastError, Field, Text, Tuple, Type, Value, cast_bytes};

pub(crate) fn parse(bytes: &[u8], ty: &Type, zone: &TimeZone) -> Result<Value, CastError> {
    match (NestedParser { rest: bytes, zone }).nested(ty)? {
        Value::Null => Err(CastError::BecameNull),
        value => Ok(value),
    }
}

struct NestedParser<'a> {
    rest: &'a [u8],
    zone: &'a TimeZone,
}

impl<'a> NestedParser<'a> {
    /// Takes the text before a mark that was found, and the mark.
    fn take(&mut self, mark: Option<usize>) -> Result<(&'a [u8], u8), CastError> {
        let (before, after) = self.rest.split_at(mark.ok_or(CastError::BecameNull)?);
        self.rest = &after[1..];
        Ok((before, after[0]))
    }

    fn until(&mut self, mark: u8) -> Result<&'a [u8], CastError> {
        Ok(self.take(memchr(mark, self.rest))?.0)
    }

    /// Takes the text up to a comma or `close` that is in no inner bracket.
    fn item(&mut self, close: u8) -> Result<(&'a [u8], u8), CastError> {
        let mut awaited = Vec::new();
        for (index, &byte) in self.rest.iter().enumerate() {
            match byte {
                _ if awaited.is_empty() && (byte == close || byte == b',') => return self.take(Some(index)),
                b'(' => awaited.push(b')'),
                b'[' => awaited.push(b']'),
                b'{' => awaited.push(b'}'),
                b')' | b']' | b'}' if awaited.last() == Some(&byte) => drop(awaited.pop()),
                // Only a map's value may hold a wrong closing bracket, and only within other brackets.
                b')' | b']' | b'}' if awaited.is_empty() || close == b')' => break,
                _ => {}
            }
        }
        Err(CastError::BecameNull)
    }

    fn nested(&mut self, ty: &Type) -> Result<Value, CastError> {
        let fields = ty.fields().map_or(&[][..], |fields| fields);
        match ty {
            Type::Map(inner) => self.map(inner.as_ref().map_or(&Type::Bytearray, |inner| &inner.ty)),
            Type::Bag(_) => self.bag(fields),
            _ => Ok(self.tuple(fields)?.map_or(Value::Null, Value::Tuple)),
        }
    }

    fn simple(&self, text: &[u8], ty: &Type) -> Result<Value, CastError> {
        cast_bytes(text, ty, self.zone).or_else(|error| error.into_null().map_err(CastError::Fails))
    }

    /// `None` where the bag ends first.
    fn tuple(&mut self, fields: &[Field]) -> Result<Option<Tuple>, CastError> {
        let start = memchr2(b'(', b'}', self.rest).ok_or(CastError::BecameNull)?;
        if self.rest[start] == b'}' {
            self.rest = &self.rest[start..];
            return Ok(None);
        }
        self.take(Some(start))?;
        let mut cells = Vec::with_capacity(fields.len());
        for (index, field) in fields.iter().enumerate() {
            let end = if index + 1 == fields.len() { b')' } else { b',' };
            if field.ty.is_complex() {
                cells.push(self.nested(&field.ty)?);
                self.until(end)?;
            } else {
                let text = self.until(end)?;
                cells.push(self.simple(text, &field.ty)?);
            }
        }
        // Without declared fields, each item is a bytearray.
        let mut open = fields.is_empty();
        while open {
            let (text, mark) = self.item(b')')?;
            cells.push(Value::Bytearray(text.into()));
            open = mark == b',';
        }
        Ok(Some(cells.into_iter().collect()))
    }

    fn bag(&mut self, fields: &[Field]) -> Result<Value, CastError> {
        self.until(b'{')?;
        let mut rows = Vec::new();
        loop {
            rows.extend(self.tuple(fields)?);
            if self.take(memchr2(b',', b'}', self.rest))?.1 == b'}' {
                return Ok(Value::Bag(rows.into_iter().collect()));
            }
        }
    }

    fn map(&mut self, ty: &Type) -> Result<Value, CastError> {
        self.until(b'[')?;
        let mut entries = Vec::new();
        let mut open = self.rest.first() != Some(&b']');
        if !open {
            self.take(Some(0))?;
        }
        while open {
            let key = String::from_utf8_lossy(self.until(b'#')?);
            if key.is_empty() {
                return Err(CastError::BecameNull);
            }
            let (text, mark) = self.item(b']')?;
            let value = match text {
                [] => Value::Null,
                _ if ty.is_complex() => NestedParser { rest: text, zone: self.zone }.nested(ty)?,
                _ => self.simple(text, ty)?,
            };
            entries.push((Text::from(key.as_ref()), value));
            open = mark == b',';
        }
        Ok(Value::Map(entries.into_iter().collect()))
    }
}
