//! Conversions that either keep a value or refuse. Pig's loaders and storers silently truncate such values.

use bigdecimal::ToPrimitive;
use snout_data::{BagBuilder, Field, Schema, Type, Value};

/// A number as an int, long, float or double, if that type can hold it. A fraction may be rounded to the nearest
/// float or double, but a whole number must stay what it is.
pub(super) fn number_as(value: &Value, to: &Type) -> Option<Value> {
    Some(match (value, to) {
        (_, Type::Int) => Value::Int(whole(value)?.try_into().ok()?),
        (_, Type::Long) => Value::Long(whole(value)?.try_into().ok()?),
        (Value::Float(_), Type::Float) | (Value::Double(_), Type::Double) => value.clone(),
        (Value::Float(number), Type::Double) => Value::Double((*number).into()),
        (Value::Double(number), Type::Float) => Value::Float(nearest_float(*number)?),
        (Value::BigDecimal(number), Type::Float) => Value::Float(nearest_float(number.to_f64()?)?),
        (Value::BigDecimal(number), Type::Double) => Value::Double(number.to_f64()?),
        (_, Type::Float) => match whole(value)? {
            whole if whole as f32 as i128 == whole => Value::Float(whole as f32),
            _ => return None,
        },
        (_, Type::Double) => match whole(value)? {
            whole if whole as f64 as i128 == whole => Value::Double(whole as f64),
            _ => return None,
        },
        _ => return None,
    })
}

fn whole(value: &Value) -> Option<i128> {
    match value {
        Value::Int(number) => Some((*number).into()),
        Value::Long(number) => Some((*number).into()),
        Value::Float(number) if number.fract() == 0.0 => number.to_i128(),
        Value::Double(number) if number.fract() == 0.0 => number.to_i128(),
        Value::BigInteger(number) => number.to_i128(),
        Value::BigDecimal(number) if number.is_integer() => number.to_i128(),
        _ => None,
    }
}

fn nearest_float(number: f64) -> Option<f32> {
    let nearest = number as f32;
    let is_in_range = nearest.is_finite() == number.is_finite() && (nearest == 0.0) == (number == 0.0);
    is_in_range.then_some(nearest)
}

fn is_number(value: &Value) -> bool {
    use Value::{BigDecimal, BigInteger, Double, Float, Int, Long};
    matches!(value, Int(_) | Long(_) | Float(_) | Double(_) | BigInteger(_) | BigDecimal(_))
}

/// The first number in a value that a cast to `to` would change, and the type that it would get.
pub(super) fn changed_by_cast<'a>(value: &'a Value, to: &'a Type) -> Option<(&'a Value, &'a Type)> {
    match (value, to) {
        (Value::Tuple(cells), _) => changed_in_row(cells, to.fields()?),
        (Value::Bag(bag), _) => {
            let fields = to.fields()?;
            bag.rows().find_map(|cells| changed_in_row(cells, fields))
        }
        (Value::Map(map), Type::Map(Some(inner))) => {
            map.entries().find_map(|(_, cell)| changed_by_cast(cell, &inner.ty))
        }
        (_, Type::Int | Type::Long | Type::Float | Type::Double) if is_number(value) => {
            number_as(value, to).is_none().then_some((value, to))
        }
        _ => None,
    }
}

fn changed_in_row<'a>(cells: &'a [Value], fields: &'a Schema) -> Option<(&'a Value, &'a Type)> {
    cells.iter().zip(fields.iter()).find_map(|(cell, field)| changed_by_cast(cell, &field.ty))
}

/// Arranges a row of one schema as another has it. A field is found by its name, an unnamed one by its position, and
/// one that is missing is null.
pub(super) fn by_name(cells: &[Value], from: &Schema, to: &Schema) -> Vec<Value> {
    let mut row = Vec::with_capacity(to.len());
    for (position, wanted) in to.iter().enumerate() {
        row.push(match counterpart(wanted, position, from) {
            Some(index) if index < cells.len() => nested_by_name(&cells[index], &from[index].ty, &wanted.ty),
            _ => Value::Null,
        });
    }
    row
}

/// The position in `from` of the field that stands for `wanted`. An exact name wins over one in another case.
fn counterpart(wanted: &Field, position: usize, from: &Schema) -> Option<usize> {
    let mut first_similar = None;
    for (index, field) in from.iter().enumerate() {
        let is_similar = match (field.name(), wanted.name()) {
            (Some(name), Some(wanted)) if name == wanted => return Some(index),
            (Some(name), Some(wanted)) => name.eq_ignore_ascii_case(wanted),
            _ => index == position,
        };
        if is_similar && first_similar.is_none() {
            first_similar = Some(index);
        }
    }
    first_similar
}

fn nested_by_name(value: &Value, from: &Type, to: &Type) -> Value {
    if let (Value::Map(map), Type::Map(Some(from)), Type::Map(Some(to))) = (value, from, to) {
        return Value::Map(
            map.entries().map(|(key, cell)| (key.clone(), nested_by_name(cell, &from.ty, &to.ty))).collect(),
        );
    }
    match (value, from.fields(), to.fields()) {
        (Value::Tuple(cells), Some(from), Some(to)) => Value::Tuple(by_name(cells, from, to).into()),
        (Value::Bag(bag), Some(from), Some(to)) => {
            let mut arranged = BagBuilder::default();
            for cells in bag.rows() {
                arranged.push(by_name(cells, from, to));
            }
            Value::Bag(arranged.finish())
        }
        // The executor casts a whole column to its type, but nothing inside one.
        _ if is_number(value) => number_as(value, to).unwrap_or_else(|| value.clone()),
        _ => value.clone(),
    }
}

/// Fails where a storer would drop the end of a row that is longer than its schema, as after a FLATTEN.
pub(super) fn require_no_more_than(width: usize, cells: &[Value]) -> Result<(), String> {
    match cells.iter().skip(width).find(|cell| !cell.is_null()) {
        Some(lost) => {
            Err(format!("a tuple has {} fields but its schema has {width}, so `{lost}` would be lost", cells.len()))
        }
        None => Ok(()),
    }
}
