//! Keys as bytes that compare as the values do. No key is the start of another.

use snout_data::Value;
use snout_data::batch::{Batch, BatchBuilder, Cell, Cells, Column, Number, NumberKind, Span, double_of, is_plain};

use super::decode_row;

// The first byte of a value. Whole numbers take a range, since theirs also tells their sign and length.
const NULL_FIRST: u8 = 1;
const FALSE: u8 = 2;
pub(super) const INT: u8 = 8;
pub(super) const LONG: u8 = 28;
const FLOAT: u8 = 48;
const DOUBLE: u8 = 49;
const DATETIME: u8 = 50;
pub(super) const BYTEARRAY: u8 = 51;
pub(super) const CHARARRAY: u8 = 52;
const BIGINTEGER: u8 = 53;
const BIGDECIMAL: u8 = 54;
const MAP: u8 = 55;
const TUPLE: u8 = 56;
const BAG: u8 = 57;
const NULL_LAST: u8 = 58;

#[derive(Clone, Copy, Default)]
pub(crate) struct KeyForm<'a> {
    pub descending: &'a [bool],
    /// Pig's shuffle puts null last, where ORDER puts it first. See the conformance case
    /// row-order/bags-are-in-reverse-and-null-keys-last.
    pub nulls_last: bool,
    /// Hadoop compares a lone chararray key by its UTF-8 bytes, where Java compares UTF-16 units.
    pub by_utf8: bool,
    /// For keys that are whole rows, which may differ in width.
    pub with_width: bool,
    /// Whether a key with a null in it equals only keys of the same input. See the conformance case
    /// operators/cogroup-keeps-null-keys-of-each-input-apart.
    pub nulls_apart: bool,
}

pub(crate) struct KeyEncoder<'a> {
    keys: &'a Batch,
    /// Each column, and whether its strings are known to need no escapes.
    columns: Vec<(Cells<'a>, bool)>,
    form: KeyForm<'a>,
    input: u8,
}

impl<'a> KeyEncoder<'a> {
    pub(crate) fn new(keys: &'a Batch, form: KeyForm<'a>, input: usize) -> KeyEncoder<'a> {
        let columns =
            keys.columns().iter().map(|column| (column.cells(keys.len()), needs_no_escapes(column))).collect();
        KeyEncoder { keys, columns, form, input: input as u8 }
    }

    /// Appends a row's key, and tells whether it is one that matches no key of another input.
    #[inline(always)]
    pub(crate) fn write(&self, row: usize, out: &mut Vec<u8>) -> bool {
        let (form, width) = (&self.form, self.keys.width(row));
        if form.with_width {
            write_whole(0, width as i64, out);
        }
        let mut apart = false;
        for (index, (column, plain)) in self.columns[..width].iter().enumerate() {
            let start = out.len();
            match column.span(row) {
                Some((buffer, span)) if *plain => {
                    out.push(if matches!(column, Cells::Chararrays(..)) { CHARARRAY } else { BYTEARRAY });
                    span.append(buffer, out);
                    out.push(0);
                }
                _ => match column.get(row) {
                    Cell::Chararray(text) => write_string(CHARARRAY, text.as_bytes(), !form.by_utf8, out),
                    Cell::Bytearray(bytes) => write_string(BYTEARRAY, bytes, false, out),
                    Cell::Number(Number { kind: NumberKind::Int, word }) => write_whole(INT, word, out),
                    Cell::Number(Number { kind: NumberKind::Long, word }) => write_whole(LONG, word, out),
                    Cell::Number(Number { kind: NumberKind::Double, word }) => write_real(DOUBLE, double_of(word), out),
                    Cell::Other(value) => {
                        let has_null = matches!(value, Value::Tuple(tuple) if tuple.iter().any(Value::is_null));
                        apart |= form.nulls_apart && (value.is_null() || (width == 1 && has_null));
                        write_value(value, form.nulls_last, out);
                    }
                },
            }
            if form.descending.get(index) == Some(&true) {
                invert(&mut out[start..]);
            }
        }
        if apart {
            out.push(self.input);
        }
        apart
    }
}

fn needs_no_escapes(column: &Column) -> bool {
    match column {
        Column::Chararrays(strings) | Column::Bytearrays(strings) => strings.buffer.is_plain(),
        _ => false,
    }
}

/// Whether [`decode_key_cells`] gives the cells of each of these keys back.
pub(crate) fn are_reversible(keys: &Batch) -> bool {
    let is_whole = |value: &Value| matches!(value, Value::Null | Value::Int(_) | Value::Long(_));
    keys.columns().iter().all(|column| match column.cells(keys.len()) {
        Cells::Numbers(numbers) => numbers.kind != NumberKind::Double,
        Cells::Values(values) => values.iter().all(is_whole),
        _ => needs_no_escapes(column),
    })
}

/// The number of cells in a key.
#[derive(Clone, Copy)]
pub(crate) enum KeyWidth {
    Fixed(usize),
    /// See [`KeyForm::with_width`].
    InKey,
}

/// Adds the cells of an ascending key to a batch. `cells` has them as a row, or else is empty because the keys
/// [are reversible](are_reversible).
#[inline]
pub(crate) fn decode_key_cells(mut key: &[u8], mut cells: &[u8], width: KeyWidth, rows: &mut BatchBuilder) {
    if !cells.is_empty() {
        return decode_row(&mut cells, rows);
    }
    let width = match width {
        KeyWidth::Fixed(width) => width,
        KeyWidth::InKey => read_whole(0, &mut key) as usize,
    };
    for index in 0..width {
        match key[0] {
            tag @ (CHARARRAY | BYTEARRAY) => {
                let end = memchr::memchr(0, key).unwrap_or(1);
                rows.column(index).copy_string(tag == CHARARRAY, key, Span { start: 1, end: end as u32 });
                key = &key[end + 1..];
            }
            INT..LONG => rows.column(index).push_number(Number::int(read_whole(INT, &mut key) as i32)),
            LONG..FLOAT => rows.column(index).push_number(Number::long(read_whole(LONG, &mut key))),
            _ => key = &key[1..],
        }
    }
    rows.end_row(width);
}

fn read_whole(base: u8, key: &mut &[u8]) -> i64 {
    let size = i32::from(key[0] - base) - 9;
    let (bytes, rest) = key[1..].split_at(if size < 0 { -size - 1 } else { size } as usize);
    *key = rest;
    bytes.iter().fold(-i64::from(size < 0), |number, &byte| number << 8 | i64::from(byte))
}

fn invert(bytes: &mut [u8]) {
    for byte in bytes {
        *byte = !*byte;
    }
}

/// Small numbers take few bytes, so that more keys fit in the words that are sorted and hashed. This gives
/// the bytes, the first of them lowest, and their number.
#[inline(always)]
pub(super) fn whole_piece(base: u8, number: i64) -> (u128, u8) {
    let length = (71 - (number ^ (number >> 63)).leading_zeros()) / 8;
    let tag = if number < 0 { base + 8 - length as u8 } else { base + 9 + length as u8 };
    let bytes = (number as u64).unbounded_shl(64 - 8 * length).swap_bytes();
    (u128::from(bytes) << 8 | u128::from(tag), 1 + length as u8)
}

#[inline(always)]
fn write_whole(base: u8, number: i64, out: &mut Vec<u8>) {
    let ((piece, len), start) = (whole_piece(base, number), out.len());
    out.extend_from_slice(&piece.to_le_bytes());
    out.truncate(start + usize::from(len));
}

/// A string ends with a zero, so the bytes zero and one are escaped.
#[inline(always)]
fn write_string(tag: u8, bytes: &[u8], by_utf16: bool, out: &mut Vec<u8>) {
    out.push(tag);
    if is_plain(bytes) {
        out.extend_from_slice(bytes);
    } else {
        for &byte in bytes {
            match byte {
                0 | 1 => out.extend([1, byte + 1]),
                // In UTF-16, the characters from U+E000 to U+FFFF come after those that need two units.
                0xEE | 0xEF if by_utf16 => out.push(byte + 0x10),
                _ => out.push(byte),
            }
        }
    }
    out.push(0);
}

fn write_real(tag: u8, number: f64, out: &mut Vec<u8>) {
    let bits = if number.is_nan() { f64::NAN.abs() } else { number }.to_bits();
    out.push(tag);
    out.extend((if bits >> 63 == 1 { !bits } else { bits | 1 << 63 }).to_be_bytes());
}

/// The number is `unscaled` divided by ten to the power of `scale`.
fn write_decimal(tag: u8, unscaled: &str, scale: i64, out: &mut Vec<u8>) {
    let digits = unscaled.trim_start_matches('-');
    let negative = digits.len() < unscaled.len();
    out.extend([tag, if negative { 0 } else { 1 + u8::from(digits != "0") }]);
    if digits != "0" {
        let start = out.len();
        write_whole(0, (digits.len() as i64).saturating_sub(scale), out);
        out.extend(digits.trim_end_matches('0').bytes().chain([0]));
        if negative {
            invert(&mut out[start..]);
        }
    }
}

fn write_tuple(cells: &[Value], nulls_last: bool, out: &mut Vec<u8>) {
    write_whole(0, cells.len() as i64, out);
    for cell in cells {
        write_value(cell, nulls_last, out);
    }
}

fn write_value(value: &Value, nulls_last: bool, out: &mut Vec<u8>) {
    match value {
        Value::Null => out.push(if nulls_last { NULL_LAST } else { NULL_FIRST }),
        Value::Boolean(truth) => out.push(FALSE + u8::from(*truth)),
        Value::Int(number) => write_whole(INT, i64::from(*number), out),
        Value::Long(number) => write_whole(LONG, *number, out),
        Value::Float(number) => write_real(FLOAT, f64::from(*number), out),
        Value::Double(number) => write_real(DOUBLE, *number, out),
        Value::DateTime(instant) => {
            out.push(DATETIME);
            write_whole(0, instant.millis, out);
        }
        Value::Bytearray(bytes) => write_string(BYTEARRAY, bytes, false, out),
        Value::Chararray(text) => write_string(CHARARRAY, text.as_bytes(), true, out),
        Value::BigInteger(number) => write_decimal(BIGINTEGER, &number.to_string(), 0, out),
        Value::BigDecimal(number) => {
            let (unscaled, scale) = number.as_bigint_and_scale();
            write_decimal(BIGDECIMAL, &unscaled.to_string(), scale, out);
        }
        Value::Tuple(tuple) => {
            out.push(TUPLE);
            write_tuple(tuple, nulls_last, out);
        }
        Value::Map(map) => write_unordered(MAP, map.entries(), out, |(key, value), out| {
            write_string(CHARARRAY, key.as_bytes(), true, out);
            write_value(value, nulls_last, out);
        }),
        Value::Bag(bag) => write_unordered(BAG, bag.rows(), out, |row, out| write_tuple(row, nulls_last, out)),
    }
}

fn write_unordered<T>(tag: u8, items: impl Iterator<Item = T>, out: &mut Vec<u8>, write: impl Fn(T, &mut Vec<u8>)) {
    let mut written = Vec::new();
    for item in items {
        let mut bytes = Vec::new();
        write(item, &mut bytes);
        written.push(bytes);
    }
    written.sort_unstable();
    out.push(tag);
    write_whole(0, written.len() as i64, out);
    out.extend(written.concat());
}

#[cfg(test)]
pub(super) mod tests {
    use jiff::tz::TimeZone;
    use snout_data::{Type, cast_bytes};

    use super::super::Keys;
    use super::*;

    pub(in crate::encoding) fn samples() -> Vec<Value> {
        let whole = "0|1|-1|-2|255|256|-256|-257|65536|2147483647|-2147483648";
        let real = "0.0|-0.0|1.5|-1.5|NaN|Infinity|-Infinity|1e-30";
        let text = "|a|a\0|a\u{1}|a\u{2}|ab|b|é|\u{ffff}|\u{1f600}|longer than sixteen bytes";
        let kinds = [
            (Type::Boolean, "true|false|"),
            (Type::Int, whole),
            (Type::Long, whole),
            (Type::Long, "9223372036854775807|-9223372036854775808"),
            (Type::BigInteger, whole),
            (Type::Float, real),
            (Type::Double, real),
            (Type::BigDecimal, "0|0.00|1.5|1.50|15|-1.5|-1.55|0.015|1E+3|1000|-20"),
            (Type::DateTime, "1960-01-01T00:00:00Z|2021-03-04T05:00:00+01:00|2021-03-04T04:00:00Z"),
            (Type::Chararray, text),
            (Type::Bytearray, text),
            (Type::Tuple(None), "()|(b)|(a,b)|(a,)|(a,c)"),
            (Type::Bag(None), "{}|{(b),(a)}|{(a),(b)}|{(c)}|{(a,b),(c)}"),
            (Type::Map(None), "[]|[a#1]|[a#2]|[b#1,a#1]"),
        ];
        let parse = |ty: &Type, text: &str| cast_bytes(text.as_bytes(), ty, &TimeZone::UTC).unwrap();
        kinds.iter().flat_map(|(ty, texts)| texts.split('|').map(|text| parse(ty, text))).collect()
    }

    #[test]
    fn whole_numbers_come_back_from_their_keys() {
        let mut values = samples();
        values.retain(|value| matches!(value, Value::Null | Value::Int(_) | Value::Long(_)));
        let batch = Batch::new(values.len(), vec![values.clone().into(); 2]);
        assert!(are_reversible(&batch));
        let (keys, mut decoded) = (Keys::new(&batch, KeyForm::default(), 0), BatchBuilder::default());
        for row in 0..batch.len() {
            decode_key_cells(keys.get(row), &[], KeyWidth::Fixed(2), &mut decoded);
        }
        assert_eq!(*decoded.finish().column(1).values(values.len()), values);
    }

    #[test]
    fn keys_compare_as_their_values_do() {
        let values = samples();
        let batch = Batch::new(values.len(), vec![values.clone().into()]);
        let up = Keys::new(&batch, KeyForm::default(), 0);
        let down = Keys::new(&batch, KeyForm { descending: &[true], ..KeyForm::default() }, 0);
        for (i, left) in values.iter().enumerate() {
            for (j, right) in values.iter().enumerate() {
                assert_eq!(up.get(i).cmp(up.get(j)), left.cmp(right), "{left:?} and {right:?}");
                assert_eq!(down.get(i).cmp(down.get(j)), right.cmp(left), "{left:?} and {right:?}");
                assert_eq!(up.get(i).starts_with(up.get(j)), left == right, "{left:?} and {right:?}");
            }
        }
    }
}
