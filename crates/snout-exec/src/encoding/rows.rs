//! Rows as bytes that give the same values back. Only the process that wrote them reads them.

use std::sync::Arc;

use jiff::tz::TimeZone;
use parking_lot::RwLock;
use snout_data::batch::{Batch, BatchBuilder, Cell, Cells, Number, NumberKind, Span};
use snout_data::{BagBuilder, DateTime, Text, Value, parse_big_decimal, parse_big_integer};

use crate::graph::Need;

const NULL: u8 = 0;
const BOOLEAN: u8 = 1;
const INT: u8 = 2;
const LONG: u8 = 3;
const FLOAT: u8 = 4;
const DOUBLE: u8 = 5;
const BIGINTEGER: u8 = 6;
const BIGDECIMAL: u8 = 7;
const DATETIME: u8 = 8;
const CHARARRAY: u8 = 9;
const BYTEARRAY: u8 = 10;
const TUPLE: u8 = 11;
const BAG: u8 = 12;
const MAP: u8 = 13;
/// Followed by the number of columns that were left out.
const SKIP: u8 = 14;
const END: u8 = 15;

/// A zone is written as its place in this list, since it may have no name.
static ZONES: RwLock<Vec<TimeZone>> = RwLock::new(Vec::new());

pub(crate) struct RowEncoder<'a> {
    rows: &'a Batch,
    columns: Vec<(usize, Cells<'a>)>,
}

impl<'a> RowEncoder<'a> {
    pub(crate) fn new(rows: &'a Batch, stored: &Need) -> RowEncoder<'a> {
        let mut columns = Vec::new();
        for (index, column) in rows.columns().iter().enumerate() {
            if stored.has(index) {
                columns.push((index, column.cells(rows.len())));
            }
        }
        RowEncoder { rows, columns }
    }

    #[inline(always)]
    pub(crate) fn write(&self, row: usize, out: &mut Vec<u8>) {
        let (width, mut next) = (self.rows.width(row), 0);
        for (index, column) in self.columns.iter().take_while(|(index, _)| *index < width) {
            if *index > next {
                write_counted(SKIP, index - next, out);
            }
            if let Some((buffer, span)) = column.span(row) {
                let tag = if matches!(column, Cells::Chararrays(..)) { CHARARRAY } else { BYTEARRAY };
                write_counted(tag, span.range().len(), out);
                span.append(buffer, out);
            } else {
                match column.get(row) {
                    Cell::Chararray(text) => write_string(CHARARRAY, text.as_bytes(), out),
                    Cell::Bytearray(bytes) => write_string(BYTEARRAY, bytes, out),
                    Cell::Number(number) => write_number(number, out),
                    Cell::Other(value) => encode_value(value, out),
                }
            }
            next = index + 1;
        }
        write_counted(END, width - next, out);
    }
}

/// Adds the row at the start of `bytes` to a batch, and moves past it.
#[inline(always)]
pub(crate) fn decode_row(bytes: &mut &[u8], rows: &mut BatchBuilder) {
    let mut index = 0;
    loop {
        match read::<1>(bytes)[0] {
            SKIP => {
                index += read_count(bytes);
                continue;
            }
            END => return rows.end_row(index + read_count(bytes)),
            NULL => {}
            tag @ (CHARARRAY | BYTEARRAY) => {
                let length = read_count(bytes);
                rows.column(index).copy_string(tag == CHARARRAY, bytes, Span { start: 0, end: length as u32 });
                *bytes = &bytes[length..];
            }
            INT => rows.column(index).push_number(Number::int(i32::from_le_bytes(read(bytes)))),
            LONG => rows.column(index).push_number(Number::long(i64::from_le_bytes(read(bytes)))),
            DOUBLE => rows.column(index).push_number(Number::double(f64::from_le_bytes(read(bytes)))),
            tag => rows.column(index).push_value(read_tagged(tag, bytes)),
        }
        index += 1;
    }
}

/// Appends a row that [`decode_cells`] gives back, in this process.
pub fn encode_cells(cells: &[Value], out: &mut Vec<u8>) {
    write_cells(cells, out);
}

pub fn decode_cells(mut bytes: &[u8]) -> Vec<Value> {
    read_cells(&mut bytes).collect()
}

fn encode_value(value: &Value, out: &mut Vec<u8>) {
    match value {
        Value::Null => out.push(NULL),
        Value::Boolean(truth) => write_counted(BOOLEAN, usize::from(*truth), out),
        Value::Int(number) => write_number(Number::int(*number), out),
        Value::Long(number) => write_word(LONG, *number as u64, out),
        Value::Float(number) => write_word(FLOAT, number.to_bits().into(), out),
        Value::Double(number) => write_word(DOUBLE, number.to_bits(), out),
        Value::BigInteger(_) => write_string(BIGINTEGER, value.to_string().as_bytes(), out),
        Value::BigDecimal(_) => write_string(BIGDECIMAL, value.to_string().as_bytes(), out),
        Value::DateTime(instant) => {
            write_word(DATETIME, instant.millis as u64, out);
            write_count(zone_number(&instant.zone), out);
        }
        Value::Chararray(text) => write_string(CHARARRAY, text.as_bytes(), out),
        Value::Bytearray(bytes) => write_string(BYTEARRAY, bytes, out),
        Value::Tuple(tuple) => {
            out.push(TUPLE);
            write_cells(tuple, out);
        }
        Value::Bag(bag) => {
            write_counted(BAG, bag.len(), out);
            for row in bag.rows() {
                write_cells(row, out);
            }
        }
        Value::Map(map) => {
            write_counted(MAP, map.len(), out);
            for (key, value) in map.in_arrival_order() {
                write_count(key.len(), out);
                out.extend_from_slice(key.as_bytes());
                encode_value(value, out);
            }
        }
    }
}

fn read_tagged(tag: u8, bytes: &mut &[u8]) -> Value {
    match tag {
        BOOLEAN => Value::Boolean(read_count(bytes) == 1),
        INT => Value::Int(i32::from_le_bytes(read(bytes))),
        LONG => Value::Long(i64::from_le_bytes(read(bytes))),
        FLOAT => Value::Float(f32::from_bits(u64::from_le_bytes(read(bytes)) as u32)),
        DOUBLE => Value::Double(f64::from_le_bytes(read(bytes))),
        BIGINTEGER => {
            parse_big_integer(&read_text(bytes)).map_or(Value::Null, |number| Value::BigInteger(Arc::new(number)))
        }
        BIGDECIMAL => {
            parse_big_decimal(&read_text(bytes)).map_or(Value::Null, |number| Value::BigDecimal(Arc::new(number)))
        }
        DATETIME => {
            let millis = i64::from_le_bytes(read(bytes));
            Value::DateTime(DateTime { millis, zone: zone_of_number(read_count(bytes)) })
        }
        CHARARRAY => Value::Chararray(read_text(bytes)),
        BYTEARRAY => Value::Bytearray(read_string(bytes).into()),
        TUPLE => Value::Tuple(read_cells(bytes).collect()),
        BAG => {
            let mut bag = BagBuilder::default();
            for _ in 0..read_count(bytes) {
                bag.push(read_cells(bytes));
            }
            Value::Bag(bag.finish())
        }
        MAP => Value::Map((0..read_count(bytes)).map(|_| (read_text(bytes), read_value(bytes))).collect()),
        _ => Value::Null,
    }
}

/// UTC, which is by far the most common, is 0 and takes no lock.
fn zone_number(zone: &TimeZone) -> usize {
    if *zone == TimeZone::UTC {
        return 0;
    }
    if let Some(index) = ZONES.read().iter().position(|known| known == zone) {
        return index + 1;
    }
    let mut zones = ZONES.write();
    zones.push(zone.clone());
    zones.len()
}

fn zone_of_number(number: usize) -> TimeZone {
    if number == 0 { TimeZone::UTC } else { ZONES.read()[number - 1].clone() }
}

fn write_cells(cells: &[Value], out: &mut Vec<u8>) {
    write_count(cells.len(), out);
    for cell in cells {
        encode_value(cell, out);
    }
}

fn read_cells(bytes: &mut &[u8]) -> impl Iterator<Item = Value> {
    (0..read_count(bytes)).map(|_| read_value(bytes))
}

fn read_value(bytes: &mut &[u8]) -> Value {
    read_tagged(read::<1>(bytes)[0], bytes)
}

#[inline(always)]
fn write_number(Number { kind, word }: Number, out: &mut Vec<u8>) {
    match kind {
        NumberKind::Int => {
            out.push(INT);
            out.extend_from_slice(&(word as i32).to_le_bytes());
        }
        NumberKind::Long => write_word(LONG, word as u64, out),
        NumberKind::Double => write_word(DOUBLE, word as u64, out),
    }
}

#[inline(always)]
fn write_word(tag: u8, word: u64, out: &mut Vec<u8>) {
    out.push(tag);
    out.extend_from_slice(&word.to_le_bytes());
}

#[inline(always)]
fn write_string(tag: u8, bytes: &[u8], out: &mut Vec<u8>) {
    write_counted(tag, bytes.len(), out);
    out.extend_from_slice(bytes);
}

#[inline(always)]
fn write_counted(tag: u8, count: usize, out: &mut Vec<u8>) {
    if count < usize::from(u8::MAX) {
        return out.extend_from_slice(&[tag, count as u8]);
    }
    out.push(tag);
    write_count(count, out);
}

fn write_count(count: usize, out: &mut Vec<u8>) {
    if count < usize::from(u8::MAX) { out.push(count as u8) } else { write_word(u8::MAX, count as u64, out) }
}

#[inline(always)]
fn read_count(bytes: &mut &[u8]) -> usize {
    match read(bytes) {
        [u8::MAX] => u64::from_le_bytes(read(bytes)) as usize,
        [count] => count.into(),
    }
}

#[inline(always)]
fn read_string<'a>(bytes: &mut &'a [u8]) -> &'a [u8] {
    let length = read_count(bytes);
    let (string, rest) = bytes.split_at(length);
    *bytes = rest;
    string
}

fn read_text(bytes: &mut &[u8]) -> Text {
    String::from_utf8_lossy(read_string(bytes)).as_ref().into()
}

#[inline(always)]
fn read<const N: usize>(bytes: &mut &[u8]) -> [u8; N] {
    let (first, rest) = bytes.split_first_chunk().expect("a row is read as it was written");
    *bytes = rest;
    *first
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::encoding::keys::tests::samples;

    #[test]
    fn rows_come_back_as_they_were() {
        let mut values = samples();
        values.push(Value::Chararray("long ".repeat(100).into()));
        let mut rows = BatchBuilder::default();
        for start in 0..values.len() {
            rows.push_row(values[start..].iter().cloned());
        }
        let (rows, mut decoded) = (rows.finish(), BatchBuilder::default());
        for row in 0..rows.len() {
            let mut bytes = Vec::new();
            RowEncoder::new(&rows, &Need::All).write(row, &mut bytes);
            decode_row(&mut &bytes[..], &mut decoded);
        }
        let debug = |rows: &Batch| {
            format!("{:?}", (0..rows.len()).map(|row| Vec::from_iter(rows.row(row))).collect::<Vec<_>>())
        };
        assert_eq!(debug(&decoded.finish()), debug(&rows));
    }
}
