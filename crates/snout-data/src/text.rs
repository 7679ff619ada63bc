//! Values as Pig stores and prints them.

use std::fmt;

use crate::number_text::{decimal_text, write_double, write_float, write_long};
use crate::{Bag, DateTime, Map, Text, Tuple, Value};

/// The two forms differ only in maps.
#[derive(Clone, Copy, PartialEq, Eq)]
enum TextForm {
    Stored,
    Printed,
}

impl Value {
    /// Appends the text that PigStorage writes. A null is nothing.
    #[inline]
    pub fn write_text(&self, out: &mut Vec<u8>) {
        write_value(self, TextForm::Stored, out);
    }
}

/// Appends a row as DUMP prints it, without the line end.
pub fn write_printed_row(row: &[Value], out: &mut Vec<u8>) {
    write_tuple(row, TextForm::Printed, out);
}

fn write_value(value: &Value, form: TextForm, out: &mut Vec<u8>) {
    match value {
        Value::Null => {}
        Value::Boolean(truth) => out.extend_from_slice(if *truth { b"true" } else { b"false" }),
        Value::Int(number) => write_long(i64::from(*number), out),
        Value::Long(number) => write_long(*number, out),
        Value::Float(number) => write_float(*number, out),
        Value::Double(number) => write_double(*number, out),
        Value::BigInteger(number) => out.extend_from_slice(number.to_string().as_bytes()),
        Value::BigDecimal(number) => out.extend_from_slice(decimal_text(number).as_bytes()),
        Value::DateTime(instant) => instant.write_text(out),
        Value::Chararray(text) => out.extend_from_slice(text.as_bytes()),
        Value::Bytearray(bytes) if form == TextForm::Stored => out.extend_from_slice(bytes),
        Value::Bytearray(bytes) => out.extend_from_slice(String::from_utf8_lossy(bytes).as_bytes()),
        Value::Tuple(tuple) => write_tuple(tuple, form, out),
        Value::Bag(bag) => write_bag(bag, form, out),
        Value::Map(map) => write_map(map, form, out),
    }
}

fn write_list<T>(
    [open, close]: [u8; 2],
    separator: &[u8],
    items: impl IntoIterator<Item = T>,
    out: &mut Vec<u8>,
    write_item: impl Fn(T, &mut Vec<u8>),
) {
    out.push(open);
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.extend_from_slice(separator);
        }
        write_item(item, out);
    }
    out.push(close);
}

fn write_tuple(cells: &[Value], form: TextForm, out: &mut Vec<u8>) {
    write_list(*b"()", b",", cells, out, |cell, out| write_value(cell, form, out));
}

fn write_bag(bag: &Bag, form: TextForm, out: &mut Vec<u8>) {
    write_list(*b"{}", b",", bag.rows(), out, |row, out| write_tuple(row, form, out));
}

fn write_map(map: &Map, form: TextForm, out: &mut Vec<u8>) {
    write_list(*b"[]", b",", ordered_entries(map, form), out, |(key, value), out| {
        out.extend_from_slice(key.as_bytes());
        out.push(b'#');
        match value {
            Value::Map(inner) if form == TextForm::Printed => write_java_map(inner, out),
            _ => write_value(value, form, out),
        }
    });
}

fn write_java_map(map: &Map, out: &mut Vec<u8>) {
    write_list(*b"{}", b", ", ordered_entries(map, TextForm::Printed), out, |(key, value), out| {
        out.extend_from_slice(key.as_bytes());
        out.push(b'=');
        write_java_string(value, out);
    });
}

fn write_java_string(value: &Value, out: &mut Vec<u8>) {
    match value {
        Value::Null => out.extend_from_slice(b"null"),
        Value::Map(map) => write_java_map(map, out),
        _ => write_value(value, TextForm::Printed, out),
    }
}

impl Value {
    /// What Java's `String.valueOf` gives: as Display, but a null is `null` and a map is `{key=value}`.
    pub fn java_string(&self) -> String {
        let mut out = Vec::new();
        write_java_string(self, &mut out);
        String::from_utf8_lossy(&out).into_owned()
    }
}

/// Java's `String.hashCode`.
pub fn java_string_hash(text: &str) -> i32 {
    text.encode_utf16().fold(0i32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
}

impl Map {
    /// The entries in the order in which a Java `HashMap` gives them.
    pub fn in_java_order(&self) -> Vec<(&Text, &Value)> {
        ordered_entries(self, TextForm::Stored)
    }
}

/// A `HashMap` is walked bucket by bucket, and each bucket from its oldest entry.
/// DUMP copies it into one with as few buckets as will do.
/// See the conformance case storage-more/map-order-in-dump-and-store.
fn ordered_entries(map: &Map, form: TextForm) -> Vec<(&Text, &Value)> {
    let fewest_buckets = (map.len() * 4).div_ceil(3).next_power_of_two();
    let usual_buckets = fewest_buckets.max(16);
    let buckets = if form == TextForm::Printed { fewest_buckets } else { usual_buckets };
    let mut entries = map.in_arrival_order();
    entries.sort_by_cached_key(|(key, _)| {
        let hash = java_string_hash(key) as u32;
        let spread = (hash ^ hash >> 16) as usize;
        (spread % buckets, spread % usual_buckets)
    });
    entries
}

fn display(f: &mut fmt::Formatter<'_>, write: impl FnOnce(&mut Vec<u8>)) -> fmt::Result {
    let mut out = Vec::new();
    write(&mut out);
    f.pad(&String::from_utf8_lossy(&out))
}

/// As DUMP prints it. A null is nothing.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        display(f, |out| write_value(self, TextForm::Printed, out))
    }
}

impl fmt::Display for Tuple {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        display(f, |out| write_tuple(self, TextForm::Printed, out))
    }
}

impl fmt::Display for DateTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        display(f, |out| self.write_text(out))
    }
}
