//! Casts from one type to another, as Pig's `POCast` and `Utf8StorageConverter` do them.

use std::num::Wrapping;
use std::sync::Arc;

use bigdecimal::{BigDecimal, ToPrimitive, Zero};
use jiff::tz::TimeZone;
use num_bigint::{BigInt, Sign};

use crate::numbers::{self, MOST_DIGITS, java_double, java_float, parse_big_decimal, parse_big_integer, parse_boolean};
use crate::{Bag, BagBuilder, DateTime, Field, Map, Tuple, Type, Value, nested_text};

/// Why a cast gave no value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CastError {
    /// Pig goes on with a null.
    BecameNull,
    /// Pig fails the job.
    Fails(String),
}

impl CastError {
    /// Goes on as Pig does: with a null, or with the message of a failure.
    pub fn into_null(self) -> Result<Value, String> {
        match self {
            CastError::BecameNull => Ok(Value::Null),
            CastError::Fails(message) => Err(message),
        }
    }
}

/// Casts a value whose column has a type of its own. `zone` is the default time zone.
pub fn cast(value: &Value, to: &Type, zone: &TimeZone) -> Result<Value, CastError> {
    match (value, to) {
        (Value::Null, _) | (_, Type::Bytearray | Type::Unset | Type::Unseen(_) | Type::UnseenColumns(_)) => {
            Ok(value.clone())
        }
        (Value::Bytearray(bytes), _) => cast_bytes(bytes, to, zone),
        (Value::Chararray(_), Type::Chararray) | (Value::DateTime(_), Type::DateTime) => Ok(value.clone()),
        (Value::Tuple(_) | Value::Bag(_) | Value::Map(_), _) => cast_nested(value, to, zone),
        (_, Type::Tuple(_) | Type::Bag(_) | Type::Map(_)) => Err(impossible(value, to)),
        (Value::Chararray(text), _) => cast_text(text, to, zone),
        (_, Type::Chararray) => Ok(Value::Chararray(value.to_string().into())),
        _ => cast_number(value, to, zone).ok_or_else(|| impossible(value, to)),
    }
}

/// Casts a value whose column is typed bytearray, and so may hold anything. Pig is stricter with the real values
/// there than in [`cast`]: text must be just a number, and a tuple, bag or map is left as it is.
#[inline]
pub fn cast_untyped(value: &Value, to: &Type, zone: &TimeZone) -> Result<Value, CastError> {
    match (value, to) {
        (Value::Bytearray(_), Type::Bytearray) => Ok(value.clone()),
        (Value::Bytearray(bytes), _) => cast_bytes(bytes, to, zone),
        (Value::Tuple(_), Type::Tuple(_)) | (Value::Bag(_), Type::Bag(_)) | (Value::Map(_), Type::Map(_)) => {
            Ok(value.clone())
        }
        (Value::Chararray(text), Type::Int | Type::Long | Type::Float | Type::Double) => {
            strict_number(text, to).ok_or_else(|| impossible(value, to))
        }
        _ => cast(value, to, zone),
    }
}

fn strict_number(text: &str, to: &Type) -> Option<Value> {
    match to {
        Type::Int => text.parse().ok().map(Value::Int),
        Type::Long => text.parse().ok().map(Value::Long),
        Type::Float => java_float(text).map(Value::Float),
        Type::Double => java_double(text).map(Value::Double),
        _ => None,
    }
}

/// Reads a field of a text file as a type, without making a bytearray of it first.
#[inline]
pub fn cast_bytes(bytes: &[u8], to: &Type, zone: &TimeZone) -> Result<Value, CastError> {
    let value = match to {
        Type::Chararray => Some(Value::Chararray(String::from_utf8_lossy(bytes).as_ref().into())),
        Type::Bytearray | Type::Unset | Type::Unseen(_) | Type::UnseenColumns(_) => {
            Some(Value::Bytearray(bytes.into()))
        }
        _ if bytes.is_empty() => Some(Value::Null),
        Type::Boolean => parse_boolean(bytes).map(Value::Boolean),
        Type::Int => numbers::parse_int(bytes).map(Value::Int),
        Type::Long => numbers::parse_long(bytes).map(Value::Long),
        Type::Float => numbers::parse_float(bytes).map(Value::Float),
        Type::Double => numbers::parse_double(bytes).map(Value::Double),
        Type::BigInteger | Type::BigDecimal => return cast_text(&String::from_utf8_lossy(bytes), to, zone),
        Type::DateTime => cast_text(&String::from_utf8_lossy(bytes), to, zone).ok(),
        Type::Tuple(_) | Type::Bag(_) | Type::Map(_) => return nested_text::parse(bytes, to, zone),
    };
    value.ok_or(CastError::BecameNull)
}

fn cast_text(text: &str, to: &Type, zone: &TimeZone) -> Result<Value, CastError> {
    let unreadable = || CastError::Fails(format!("`{text}` is not a {}", to.keyword()));
    let value = match to {
        Type::Boolean => parse_boolean(text.as_bytes()).map(Value::Boolean),
        Type::Int => Some(Value::Int(number_up_to(text, i32::MAX.into())? as i32)),
        Type::Long => match text.parse() {
            Ok(number) => Some(Value::Long(number)),
            Err(_) => Some(Value::Long(number_up_to(text, i64::MAX as f64)? as i64)),
        },
        Type::Float => java_float(text).map(Value::Float),
        Type::Double => java_double(text).map(Value::Double),
        Type::BigInteger => Some(Value::BigInteger(Arc::new(parse_big_integer(text).ok_or_else(unreadable)?))),
        Type::BigDecimal => Some(Value::BigDecimal(Arc::new(parse_big_decimal(text).ok_or_else(unreadable)?))),
        Type::DateTime => Some(Value::DateTime(DateTime::parse_iso(text, zone).ok_or_else(unreadable)?)),
        _ => return Err(unreadable()),
    };
    value.ok_or(CastError::BecameNull)
}

/// Pig's `CastUtils` tests only the upper bound, and lets the number just past it through.
fn number_up_to(text: &str, limit: f64) -> Result<f64, CastError> {
    match java_double(text) {
        Some(number) if number.is_nan() || number <= limit + 1.0 => Ok(number),
        _ => Err(CastError::BecameNull),
    }
}

/// The value with a plain 0 for each bigdecimal zero that a cast to this type would make a boolean.
pub fn with_plain_zeros(value: &Value, to: &Type) -> Value {
    let plain_row = |row: &[Value]| -> Vec<Value> {
        let mut row = row.to_vec();
        for (cell, field) in row.iter_mut().zip(to.fields().map_or(&[][..], |fields| fields)) {
            *cell = with_plain_zeros(cell, &field.ty);
        }
        row
    };
    match value {
        Value::BigDecimal(number) if *to == Type::Boolean && number.is_zero() => Value::Int(0),
        Value::Tuple(row) => Value::Tuple(plain_row(row).into_iter().collect()),
        Value::Bag(bag) => {
            let mut rows = BagBuilder::default();
            for row in bag.rows() {
                rows.push(plain_row(row));
            }
            Value::Bag(rows.finish())
        }
        _ => value.clone(),
    }
}

/// Booleans and datetimes count as numbers here.
fn cast_number(value: &Value, to: &Type, zone: &TimeZone) -> Option<Value> {
    Some(match (value, to) {
        (Value::Boolean(_), Type::DateTime) | (Value::DateTime(_), Type::Boolean) => return None,
        (Value::BigDecimal(number), Type::Boolean) => {
            Value::Boolean(!number.is_zero() || number.fractional_digit_count() != 0)
        }
        (_, Type::Boolean) => Value::Boolean(as_double(value)? != 0.0),
        (Value::Float(_) | Value::Double(_), Type::Int) => Value::Int(as_double(value)? as i32),
        (_, Type::Int) => Value::Int(as_long(value)? as i32),
        (_, Type::Long) => Value::Long(as_long(value)?),
        (Value::Float(_) | Value::Double(_), Type::Float) => Value::Float(as_double(value)? as f32),
        (Value::BigInteger(_) | Value::BigDecimal(_), Type::Float) => Value::Float(value.to_string().parse().ok()?),
        (_, Type::Float) => Value::Float(as_long(value)? as f32),
        (_, Type::Double) => Value::Double(as_double(value)?),
        (_, Type::DateTime) => Value::DateTime(DateTime { millis: as_long(value)?, zone: zone.clone() }),
        (Value::BigInteger(_), Type::BigInteger) | (Value::BigDecimal(_), Type::BigDecimal) => value.clone(),
        (Value::BigDecimal(number), Type::BigInteger) => Value::BigInteger(Arc::new(whole_part(number)?)),
        (_, Type::BigInteger) => Value::BigInteger(Arc::new(as_long(value)?.into())),
        (Value::BigInteger(number), Type::BigDecimal) => Value::BigDecimal(Arc::new((**number).clone().into())),
        (Value::Float(_) | Value::Double(_), Type::BigDecimal) => {
            Value::BigDecimal(Arc::new(parse_big_decimal(&Value::Double(as_double(value)?).to_string())?))
        }
        (_, Type::BigDecimal) => Value::BigDecimal(Arc::new(as_long(value)?.into())),
        _ => return None,
    })
}

/// Java's `longValue`.
fn as_long(value: &Value) -> Option<i64> {
    Some(match value {
        Value::Boolean(truth) => (*truth).into(),
        Value::Int(number) => (*number).into(),
        Value::Long(number) => *number,
        Value::Float(number) => *number as i64,
        Value::Double(number) => *number as i64,
        Value::BigInteger(number) => low_bits(number),
        Value::BigDecimal(number) => low_bits(&whole_part(number)?),
        Value::DateTime(instant) => instant.millis,
        _ => return None,
    })
}

/// Java's `doubleValue`.
fn as_double(value: &Value) -> Option<f64> {
    match value {
        Value::Float(number) => Some((*number).into()),
        Value::Double(number) => Some(*number),
        Value::BigInteger(number) => number.to_f64(),
        Value::BigDecimal(_) => value.to_string().parse().ok(),
        _ => Some(as_long(value)? as f64),
    }
}

fn low_bits(number: &BigInt) -> i64 {
    let bits = Wrapping(number.iter_u64_digits().next().unwrap_or(0) as i64);
    if number.sign() == Sign::Minus { -bits } else { bits }.0
}

fn whole_part(number: &BigDecimal) -> Option<BigInt> {
    if number.fractional_digit_count().abs() > MOST_DIGITS {
        return None;
    }
    Some(number.with_scale(0).into_bigint_and_scale().0)
}

fn cast_nested(value: &Value, to: &Type, zone: &TimeZone) -> Result<Value, CastError> {
    match (value, to, to.fields()) {
        (Value::Tuple(_), Type::Tuple(_), None) | (Value::Bag(_), Type::Bag(_), None) => Ok(value.clone()),
        (Value::Tuple(row), Type::Tuple(_), Some(fields)) if row.len() != fields.len() => Err(CastError::BecameNull),
        (Value::Tuple(row), Type::Tuple(_), Some(fields)) => cast_row(row, fields, zone).map(Value::Tuple),
        (Value::Bag(bag), Type::Bag(_), Some(fields)) => cast_bag(bag, fields, zone).map(Value::Bag),
        (Value::Map(_), Type::Map(None), _) => Ok(value.clone()),
        (Value::Map(map), Type::Map(Some(inner)), _) => cast_map(map, &inner.ty, zone).map(Value::Map),
        _ => Err(impossible(value, to)),
    }
}

fn cast_row(row: &[Value], fields: &[Field], zone: &TimeZone) -> Result<Tuple, CastError> {
    row.iter().zip(fields).map(|(cell, field)| cast_part(cell, &field.ty, zone)).collect()
}

/// A tuple of another width stays in the bag as it is.
fn cast_bag(bag: &Bag, fields: &[Field], zone: &TimeZone) -> Result<Bag, CastError> {
    bag.rows().map(|row| if row.len() == fields.len() { cast_row(row, fields, zone) } else { Ok(row.into()) }).collect()
}

fn cast_map(map: &Map, to: &Type, zone: &TimeZone) -> Result<Map, CastError> {
    map.entries().map(|(key, value)| Ok((key.clone(), cast_part(value, to, zone)?))).collect()
}

/// Inside a tuple, bag or map, an unreadable part is null, and a part that fails makes the whole null.
fn cast_part(part: &Value, to: &Type, zone: &TimeZone) -> Result<Value, CastError> {
    match cast(part, to, zone) {
        Ok(value) => Ok(value),
        Err(CastError::BecameNull) => Ok(Value::Null),
        Err(CastError::Fails(_)) => Err(CastError::BecameNull),
    }
}

#[cold]
fn impossible(value: &Value, to: &Type) -> CastError {
    CastError::Fails(format!("the {} `{value}` cannot be cast to {}", value.type_name(), to.keyword()))
}
