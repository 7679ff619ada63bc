//! Plain values to start from, and values near others.

use fastrand::Rng;
use jiff::tz::TimeZone;
use snout_data::{Arithmetic, Bag, Comparison, DateTime, Field, MILLIS_PER_DAY, Tuple, Type, Value, cast, cast_bytes};

/// The start of 2024 in UTC.
const FIRST_DAY: i64 = 19_723;

/// A value that shows its column and the number of its row, such as `city_2`.
pub(crate) fn ordinary(name: &str, ty: &Type, serial: usize, column: usize) -> Value {
    let number = (column % 5 * 10 + serial) as i64;
    let row = |serial: usize| match ty.fields() {
        Some(fields) => {
            let cell =
                |(at, field): (usize, &Field)| ordinary(field.name().map_or(name, |it| it), &field.ty, serial, at);
            fields.iter().enumerate().map(cell).collect::<Tuple>()
        }
        None => Tuple::from(vec![ordinary(name, &Type::Chararray, serial, 0)]),
    };
    match ty {
        Type::Boolean => Value::Boolean(serial % 2 == 1),
        Type::Float | Type::Double | Type::BigDecimal => typed(&Value::Double(number as f64 + 0.5), ty),
        _ if ty.is_number() => typed(&Value::Long(number), ty),
        Type::DateTime => {
            Value::DateTime(DateTime { millis: (FIRST_DAY + number) * MILLIS_PER_DAY, zone: TimeZone::UTC })
        }
        Type::Tuple(_) => Value::Tuple(row(serial)),
        // Bags within bags would double at each depth.
        Type::Bag(_) if ty.fields().is_some_and(|fields| fields.depth() > 1) => {
            Value::Bag([row(serial)].into_iter().collect())
        }
        Type::Bag(_) => Value::Bag([row(serial), row(serial + 1)].into_iter().collect()),
        Type::Map(values) => {
            let value = ordinary("value", values.as_ref().map_or(&Type::Chararray, |it| &it.ty), serial, column);
            Value::Map([("key".into(), value)].into_iter().collect())
        }
        _ => Value::Chararray(format!("{}_{serial}", name.rsplit("::").next().unwrap_or(name)).into()),
    }
}

/// Whether it looks like the text that [`ordinary`] gives.
pub(super) fn is_ordinary_text(value: &Value) -> bool {
    matches!(value, Value::Chararray(text) if text.rsplit_once('_').is_some_and(|(_, end)| end.parse::<usize>().is_ok()))
}

/// Null where there is no such cast.
pub(super) fn typed(value: &Value, ty: &Type) -> Value {
    cast(value, ty, &TimeZone::UTC).unwrap_or_default()
}

/// What a LOAD of this type would make of the value's text, so that no example is one that a file could not hold.
pub(super) fn as_loaded(value: &Value, ty: &Type, zone: &TimeZone) -> Value {
    let row = |cells: &[Value]| -> Tuple {
        let Some(fields) = ty.fields() else {
            return cells.iter().map(|cell| as_loaded(cell, &Type::Bytearray, zone)).collect();
        };
        let cells = cells.iter().chain(std::iter::repeat(&Value::Null));
        fields.iter().zip(cells).map(|(field, cell)| as_loaded(cell, &field.ty, zone)).collect()
    };
    match (value, ty) {
        (Value::Tuple(tuple), Type::Tuple(_)) => Value::Tuple(row(tuple)),
        (Value::Bag(bag), Type::Bag(_)) => Value::Bag(bag.rows().map(row).collect()),
        (Value::Map(map), Type::Map(values)) => {
            let ty = values.as_ref().map_or(&Type::Bytearray, |field| &field.ty);
            Value::Map(map.entries().map(|(key, value)| (key.clone(), as_loaded(value, ty, zone))).collect())
        }
        _ => {
            let mut text = Vec::new();
            value.write_text(&mut text);
            if text.is_empty() { Value::Null } else { cast_bytes(&text, ty, zone).unwrap_or_default() }
        }
    }
}

/// The tuple with one cell replaced. It grows as far as it must.
pub(super) fn with_cell(tuple: &Value, position: usize, value: &Value) -> Value {
    let mut cells = if let Value::Tuple(cells) = tuple { cells.to_vec() } else { Vec::new() };
    cells.extend((cells.len()..=position).map(|at| ordinary("text", &Type::Chararray, at, 0)));
    cells[position] = value.clone();
    Value::Tuple(cells.into())
}

/// The bag with one tuple replaced. It grows as far as it must.
pub(super) fn with_member(bag: &Value, position: usize, row: &Tuple) -> Value {
    let mut rows: Vec<Tuple> = if let Value::Bag(bag) = bag { bag.rows().map(Tuple::from).collect() } else { vec![] };
    rows.resize(rows.len().max(position + 1), row.clone());
    rows[position] = row.clone();
    Value::Bag(rows.into_iter().collect())
}

/// A bag of another size, whose new tuples differ from the others.
pub(super) fn resized(bag: &Bag, size: usize, random: &mut Rng) -> Value {
    let mut rows: Vec<Tuple> = bag.rows().take(size).map(Tuple::from).collect();
    while rows.len() < size {
        let next = |cell: &Value| beside(cell, Comparison::Greater, 0, random).unwrap_or_else(|| cell.clone());
        let first = || Tuple::from(vec![Value::Int(1)]);
        rows.push(rows.last().map_or_else(first, |last| last.iter().map(next).collect()));
    }
    Value::Bag(rows.into_iter().collect())
}

/// A value `x` for which `x operator value` is likely to hold.
pub(super) fn beside(value: &Value, operator: Comparison, boldness: u32, random: &mut Rng) -> Option<Value> {
    let direction = match (operator, value) {
        (_, Value::Null) => return None,
        (Comparison::Equal, _) => return Some(value.clone()),
        (Comparison::LessOrEqual | Comparison::GreaterOrEqual, _) if boldness == 0 || random.bool() => {
            return Some(value.clone());
        }
        (Comparison::NotEqual, Value::Chararray(_) | Value::Bytearray(_)) if boldness == 0 => {
            return Some(Value::Chararray(format!("not_{value}").into()));
        }
        (Comparison::NotEqual, _) if boldness > 0 && random.bool() => -1,
        (Comparison::Less | Comparison::LessOrEqual, _) => -1,
        _ => 1,
    };
    let step = direction * if boldness == 0 { 1 } else { [1, 1, 2, 3, 10, 100][random.usize(..6)] };
    match value {
        Value::Boolean(truth) => Some(Value::Boolean(!truth)),
        Value::DateTime(time) => {
            let unit = if boldness > 1 && random.bool() { 1000 } else { MILLIS_PER_DAY };
            Some(Value::DateTime(DateTime { millis: time.millis.checked_add(step * unit)?, ..time.clone() }))
        }
        Value::Chararray(_) | Value::Bytearray(_) => Some(Value::Chararray(shifted(&value.to_string(), step).into())),
        Value::Tuple(cells) => Some(with_cell(value, 0, &beside(cells.first()?, operator, boldness, random)?)),
        _ => {
            let ty = type_of_number(value)?;
            let is_fractional = matches!(ty, Type::Float | Type::Double | Type::BigDecimal);
            let scale = if is_fractional && boldness > 0 { [1.0, 0.1, 0.01, 0.001][random.usize(..4)] } else { 1.0 };
            Arithmetic::Add.apply(value, &typed(&Value::Double(step as f64 * scale), &ty)).ok()
        }
    }
}

pub(super) fn type_of_number(value: &Value) -> Option<Type> {
    Type::SIMPLE.into_iter().find(|ty| ty.is_number() && ty.keyword() == value.type_name())
}

/// A text that sorts after this one, or before it, and keeps the form of a date or a number.
fn shifted(text: &str, step: i64) -> String {
    let later_date = |date: jiff::civil::Date| date.checked_add(jiff::Span::new().days(step)).ok();
    if let Some((date, rest)) = text.split_at_checked("2024-01-01".len())
        && date.contains('-')
        && let Some(date) = date.parse().ok().and_then(later_date)
    {
        return format!("{date}{rest}");
    }
    let stem = text.trim_end_matches(|character: char| character.is_ascii_digit());
    let (digits, width) = (&text[stem.len()..], text.len() - stem.len());
    if let Some(number) = digits.parse::<i64>().ok().and_then(|number| number.checked_add(step))
        && number >= 0
        && number.to_string().len() <= width
    {
        return format!("{stem}{number:0width$}");
    }
    let mut characters = text.chars();
    let last =
        characters.next_back().and_then(|last| char::from_u32((last as u32).checked_add_signed(step.signum() as i32)?));
    match last.filter(|last| last.is_alphanumeric()) {
        Some(last) => format!("{}{last}", characters.as_str()),
        None if step > 0 => format!("{text}1"),
        None if characters.as_str().is_empty() => "!".into(),
        None => characters.as_str().into(),
    }
}
