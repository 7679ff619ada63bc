//! Reads a cell's text as the value that it spells, and hashes values so that equal ones nearly always meet.

use std::hash::BuildHasher;

use jiff::tz::TimeZone;
use rustc_hash::FxBuildHasher;
use snout_data::{Bag, DateTime, Field, Map, Tuple, Type, Value, parse_big_integer};
use snout_fixture::bracketed_items;

/// Brackets that are nested more deeply are compared as text.
const DEEPEST: usize = 32;

/// The bits of a fraction that a hash keeps. Equal numbers differ far below these, so few are rounded apart.
const DOUBLE_BITS: i32 = 30;
const FLOAT_BITS: i32 = 12;

/// How many times the tolerance a hash rounds numbers to.
const TOLERANCES_PER_STEP: f64 = 256.0;

pub(super) fn make_text(cell: &mut Value) {
    if !matches!(cell, Value::Null | Value::Bytearray(_)) {
        let mut text = Vec::new();
        cell.write_text(&mut text);
        *cell = if text.is_empty() { Value::Null } else { Value::Bytearray(text[..].into()) };
    }
}

/// Text is read as the type of its column. Without one, it is read as a number, a datetime, a tuple, a bag or a map.
pub(super) fn parsed(cell: Value, ty: &Type) -> Value {
    match (cell, ty) {
        (Value::Bytearray(bytes), _) => match str::from_utf8(&bytes) {
            Ok(text) => of_text(text, ty, 0),
            Err(_) => Value::Bytearray(bytes),
        },
        (Value::Chararray(text), Type::DateTime) => of_text(&text, ty, 0),
        (Value::Double(number), Type::Float) => Value::Float(number as f32),
        (Value::Tuple(cells), _) => Value::Tuple(parsed_row(&cells, ty)),
        (Value::Bag(bag), _) => Value::Bag(bag.rows().map(|row| parsed_row(row, ty)).collect()),
        (Value::Map(map), _) => {
            Value::Map(map.entries().map(|(key, value)| (key.clone(), parsed(value.clone(), entry_type(ty)))).collect())
        }
        (cell, _) => cell,
    }
}

fn parsed_row(cells: &[Value], ty: &Type) -> Tuple {
    cells.iter().enumerate().map(|(index, cell)| parsed(cell.clone(), field_type(ty, index))).collect()
}

fn field_type(ty: &Type, index: usize) -> &Type {
    ty.fields().and_then(|fields| fields.get(index)).map_or(&Type::Bytearray, |field: &Field| &field.ty)
}

fn entry_type(ty: &Type) -> &Type {
    if let Type::Map(Some(entry)) = ty { &entry.ty } else { &Type::Bytearray }
}

fn of_text(text: &str, ty: &Type, depth: usize) -> Value {
    let spelled = match text.as_bytes() {
        [] => Some(Value::Null),
        _ if *ty == Type::Chararray || depth > DEEPEST => None,
        [b'(', .., b')'] => tuple(text, ty, depth).map(Value::Tuple),
        [b'{', .., b'}'] => bag(text, ty, depth).map(Value::Bag),
        [b'[', .., b']'] => map(text, ty, depth).map(Value::Map),
        b"true" | b"false" => Some(Value::Boolean(text == "true")),
        [_, _, _, _, b'-', _, _, b'-', _, _, rest @ ..] if rest.starts_with(b"T") || *ty == Type::DateTime => {
            DateTime::parse_iso(text, &TimeZone::UTC).map(Value::DateTime)
        }
        _ => number(text, ty),
    };
    spelled.unwrap_or_else(|| Value::Chararray(text.into()))
}

fn tuple(text: &str, ty: &Type, depth: usize) -> Option<Tuple> {
    let items = bracketed_items(text, '(', ')')?;
    Some(items.iter().enumerate().map(|(index, item)| of_text(item, field_type(ty, index), depth + 1)).collect())
}

fn bag(text: &str, ty: &Type, depth: usize) -> Option<Bag> {
    bracketed_items(text, '{', '}')?.into_iter().map(|row| tuple(row, ty, depth)).collect()
}

fn map(text: &str, ty: &Type, depth: usize) -> Option<Map> {
    let mut entries = Vec::new();
    for item in bracketed_items(text, '[', ']')? {
        let (key, value) = item.split_once('#')?;
        entries.push((key.into(), of_text(value, entry_type(ty), depth + 1)));
    }
    let count = entries.len();
    let map: Map = entries.into_iter().collect();
    // A repeated key would hide an entry.
    (map.len() == count).then_some(map)
}

/// `007` and `+44` are codes, whose zeros and signs matter, unless the column is known to hold numbers.
fn number(text: &str, ty: &Type) -> Option<Value> {
    let digits = text.strip_prefix('-').unwrap_or(text).as_bytes();
    let is_code = matches!(digits, [b'0', b'0'..=b'9', ..] | [b'+', ..]) && !ty.is_number();
    if is_code || !matches!(digits.first(), Some(b'0'..=b'9' | b'.' | b'+')) {
        return None;
    }
    if *ty == Type::Float {
        return text.parse().ok().map(Value::Float);
    }
    if digits.iter().all(u8::is_ascii_digit) {
        return match text.parse() {
            Ok(whole) => Some(Value::Long(whole)),
            Err(_) => Some(Value::BigInteger(parse_big_integer(text)?.into())),
        };
    }
    text.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Double)
}

/// A hash that ignores the order in bags and maps, and rounds numbers.
#[derive(Clone, Copy)]
pub(super) struct RoundingHash {
    pub(super) tolerance: Option<f64>,
}

impl RoundingHash {
    pub(super) fn of_cells<'v>(self, cells: impl IntoIterator<Item = &'v Value>) -> u64 {
        cells.into_iter().fold(1, |hash, cell| FxBuildHasher.hash_one((hash, self.of(cell))))
    }

    pub(super) fn of(self, value: &Value) -> u64 {
        match value {
            Value::Int(number) => self.of_number((*number).into(), DOUBLE_BITS),
            Value::Long(number) => self.of_number(*number as f64, DOUBLE_BITS),
            Value::Double(number) => self.of_number(*number, DOUBLE_BITS),
            Value::Float(number) => self.of_number((*number).into(), FLOAT_BITS),
            Value::BigInteger(_) | Value::BigDecimal(_) => {
                self.of_number(value.to_string().parse().unwrap_or(f64::NAN), DOUBLE_BITS)
            }
            Value::DateTime(instant) => FxBuildHasher.hash_one(instant.millis),
            Value::Chararray(text) => FxBuildHasher.hash_one(text.as_bytes()),
            Value::Bytearray(bytes) => FxBuildHasher.hash_one(&bytes[..]),
            Value::Boolean(truth) => 1 + u64::from(*truth),
            Value::Null => 0,
            Value::Tuple(cells) => self.of_cells(cells.iter()),
            Value::Bag(bag) => bag.rows().map(|row| self.of_cells(row)).fold(3, u64::wrapping_add),
            Value::Map(map) => {
                let entries = map.entries().map(|(key, value)| FxBuildHasher.hash_one((key, self.of(value))));
                entries.fold(4, u64::wrapping_add)
            }
        }
    }

    fn of_number(self, number: f64, bits: i32) -> u64 {
        let stepped = match self.tolerance {
            Some(tolerance) if tolerance > 0.0 => (number / (tolerance * TOLERANCES_PER_STEP)).round(),
            _ => number,
        };
        // Adding zero turns a negative zero into zero.
        let dropped = f64::MANTISSA_DIGITS as i32 - 1 - bits;
        FxBuildHasher.hash_one((stepped + 0.0).to_bits().wrapping_add(1 << (dropped - 1)) >> dropped)
    }
}
