//! Piggybank's FixedWidthLoader and FixedWidthStorer. Positions in a line are counted in UTF-16 units.

use std::ops::Range;

use jiff::tz::TimeZone;
use snout_data::batch::Batch;
use snout_data::{DateTime, Field, Type, Value, cast_untyped, parse_big_decimal, parse_boolean};
use snout_functions::storage::Format;
use snout_functions::storage::options::{LINE_END, column_ranges};

use super::header::AfterHeader;
use super::{argument, required_schema, reread_names};
use crate::format::separators::with_line_breaks;
use crate::registry::FormatCode;
use crate::{FormatError, LineFormat, LoadSite, Loader, MangledRows, Parsed, RecordFormat, Row, StoreSite, Storer};

pub(super) const FORMATS: &[FormatCode] = &[FormatCode::of(Format::FixedWidth).loads(loader).stores(storer)];

fn columns(options: &[String]) -> Result<Vec<Range<usize>>, FormatError> {
    column_ranges(argument(options, 0)).map_err(FormatError::Invalid)
}

fn asks_for(options: &[String], header_word: &str) -> bool {
    argument(options, 1).eq_ignore_ascii_case(header_word)
}

fn loader(site: &LoadSite<'_>) -> Result<Loader, FormatError> {
    let (columns, fields) = (columns(site.options)?, site.own_fields("FixedWidthLoader")?);
    let reader = FixedWidthReader { columns, fields, zone: site.zone.clone() };
    Ok(Loader::Lines(AfterHeader::wrap_if(asks_for(site.options, "SKIP_HEADER"), reader)))
}

struct FixedWidthReader {
    columns: Vec<Range<usize>>,
    fields: Vec<(Field, bool)>,
    zone: TimeZone,
}

impl FixedWidthReader {
    /// See the conformance case storage-more/fixedwidthloader-odd-values.
    fn value(&self, text: &str, ty: &Type) -> Option<Value> {
        if text.is_empty() {
            return None;
        }
        let text = text.trim_matches(|character| character <= ' ');
        match ty {
            Type::Boolean => Some(Value::Boolean(parse_boolean(text.as_bytes()) == Some(true))),
            Type::BigInteger | Type::BigDecimal => None,
            _ if text.is_empty() => None,
            Type::DateTime => Some(Value::DateTime(in_utc(&DateTime::parse_iso(text, &self.zone)?))),
            _ => cast_untyped(&Value::Chararray(text.into()), ty, &self.zone).ok(),
        }
    }
}

fn in_utc(instant: &DateTime) -> DateTime {
    DateTime { millis: instant.millis, zone: TimeZone::UTC }
}

impl LineFormat for FixedWidthReader {
    fn parse(&self, line: &[u8], row: &mut Row<'_>) -> Result<Parsed, FormatError> {
        let line = String::from_utf8_lossy(line);
        let units: Option<Vec<u16>> = if line.is_ascii() { None } else { Some(line.encode_utf16().collect()) };
        let length = units.as_ref().map_or(line.len(), Vec::len);
        for ((field, needed), column) in self.fields.iter().zip(&self.columns) {
            let within = column.start.min(length)..column.end.min(length);
            let value = match &units {
                _ if !needed => None,
                Some(units) => self.value(&String::from_utf16_lossy(&units[within]), &field.ty),
                None => self.value(&line[within], &field.ty),
            };
            row.push(value.unwrap_or_default());
        }
        Ok(Parsed::Row)
    }
}

fn storer(site: &StoreSite<'_>) -> Result<Storer, FormatError> {
    let schema = required_schema(site.schema, "FixedWidthStorer")?;
    let mut columns = columns(site.options)?;
    if columns.len() < schema.len() {
        return Err(FormatError::Invalid(format!("{} fields do not fit in {} columns", schema.len(), columns.len())));
    }
    columns.truncate(schema.len());
    if columns.iter().any(|column| column.end == LINE_END) {
        return Err(FormatError::Invalid("FixedWidthStorer needs to know where each column ends".into()));
    }
    let mut header = None;
    if asks_for(site.options, "WRITE_HEADER") {
        header = Some(reread_names(schema).into_iter().map(|name| Value::Chararray(name.into())).collect());
    }
    Ok(Storer::Records(Box::new(FixedWidthWriter { columns, header })))
}

struct FixedWidthWriter {
    columns: Vec<Range<usize>>,
    header: Option<Vec<Value>>,
}

impl FixedWidthWriter {
    fn write_line(&self, row: &[Value], out: &mut Vec<u8>) {
        let mut position = 0;
        for (value, column) in row.iter().zip(&self.columns) {
            let text = fitted(value, column.len()).unwrap_or_default();
            let padding =
                column.start.saturating_sub(position) + column.len().saturating_sub(text.encode_utf16().count());
            out.resize(out.len() + padding, b' ');
            out.extend_from_slice(text.as_bytes());
            position = column.end;
        }
        out.push(b'\n');
    }
}

/// A value that is too wide loses decimals if it has any, and is otherwise left blank.
/// See the conformance case storage-more/fixedwidthstorer-too-wide.
fn fitted(value: &Value, width: usize) -> Option<String> {
    let text = match value {
        Value::Null => return None,
        Value::DateTime(instant) => in_utc(instant).to_string(),
        _ => value.java_string(),
    };
    let number = match value {
        _ if text.encode_utf16().count() <= width => return Some(text),
        Value::Float(number) => f64::from(*number),
        Value::Double(number) => *number,
        _ => return None,
    };
    let decimals = width as i64 - number.abs().log10().ceil().clamp(-400.0, 400.0) as i64 - 1;
    if decimals < 0 {
        return None;
    }
    let exact = parse_big_decimal(&Value::Double(number).to_string())?;
    Some(exact.with_scale_round(decimals, bigdecimal::RoundingMode::HalfUp).to_plain_string())
}

impl RecordFormat for FixedWidthWriter {
    fn header(&self) -> Vec<u8> {
        let mut out = Vec::new();
        if let Some(names) = &self.header {
            self.write_line(names, &mut out);
        }
        out
    }

    fn write(&self, row: &[Value], out: &mut Vec<u8>) -> Result<(), FormatError> {
        self.write_line(row, out);
        Ok(())
    }

    fn mangled(&self, rows: &Batch, written: Option<&[u8]>) -> Option<MangledRows> {
        let too_wide = MangledRows::find(rows, |cell, index| {
            let width = self.columns.get(index)?.len();
            if cell.is_null() || fitted(&cell.to_value(), width).is_some() {
                return None;
            }
            Some(format!("is wider than its column of {width}, so Pig writes blanks; widen the column"))
        });
        too_wide.or_else(|| with_line_breaks(rows, written))
    }
}
