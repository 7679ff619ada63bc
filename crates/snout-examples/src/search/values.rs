//! Plain values to start from, and values near others.

use fastrand::Rng;
use jiff::tz::TimeZone;
use snout_data::{
    Arithmetic, Bag, Comparison, DateTime, MILLIS_PER_DAY, Name, Text, Tuple, Type, Value, cast, cast_bytes,
};

/// The start of 2024 in UTC.
const FIRST_DAY: i64 = 19_723;

/// A value that shows its column and the number of its row, such as `city_2`.
pub(crate) fn ordinary(name: &str, ty: &Type, serial: usize, column: usize) -> Value {
    let number = (column % 5 * 10 + serial) as i64;

    match ty {
        Type::Boolean => Value::Boolean(serial % 2 == 1),
        Type::Float | Type::Double | Type::BigDecimal => typed(&Value::Double(number as f64 + 0.5), ty),
        _ if ty.is_number() => typed(&Value::Long(number), ty),
        Type::DateTime => {
            Value::DateTime(DateTime { millis: (FIRST_DAY + number) * MILLIS_PER_DAY, zone: TimeZone::UTC })
        }
        Type::Tuple(_) => Value::Tuple(ordinary_row(name, ty, serial)),
        // Bags within bags would double at each depth.
        Type::Bag(_) if ty.fields().is_some_and(|fields| fields.depth() > 1) => {
            Value::Bag([ordinary_row(name, ty, serial)].into_iter().collect())
        }
        Type::Bag(_) => {
            Value::Bag([ordinary_row(name, ty, serial), ordinary_row(name, ty, serial + 1)].into_iter().collect())
        }
        Type::Map(values) => {
            let value_type = values.as_ref().map_or(&Type::Chararray, |field| &field.ty);
            let value = ordinary("value", value_type, serial, column);
            Value::Map([("key".into(), value)].into_iter().collect())
        }
        _ => Value::Chararray(format!("{}_{serial}", name.rsplit("::").next().unwrap_or(name)).into()),
    }
}

/// `ty` is that of the tuple, or of its bag.
fn ordinary_row(name: &str, ty: &Type, serial: usize) -> Tuple {
    let Some(fields) = ty.fields() else { return vec![ordinary(name, &Type::Chararray, serial, 0)].into() };
    let mut cells = Vec::new();
    for (column, field) in fields.iter().enumerate() {
        cells.push(ordinary(field.name().map_or(name, Name::as_str), &field.ty, serial, column));
    }
    cells.into()
}

/// A plain result for an unseen function. A bag has one tuple, and what has no type is a number, which suits most uses.
pub(super) fn ordinary_result(ty: &Type, serial: usize, column: usize) -> Value {
    let row = || -> Tuple {
        let Some(fields) = ty.fields() else { return vec![Value::Long(serial as i64)].into() };
        fields.iter().enumerate().map(|(column, field)| ordinary_result(&field.ty, serial, column)).collect()
    };
    match ty {
        Type::Boolean => Value::Boolean(true),
        Type::Tuple(_) => Value::Tuple(row()),
        Type::Bag(_) => Value::Bag([row()].into_iter().collect()),
        _ if ty.is_untyped() => ordinary("result", &Type::Long, serial, column),
        _ => ordinary("result", ty, serial, column),
    }
}

/// Whether a value looks like the text that [`ordinary`] gives.
pub(crate) fn is_ordinary_text(value: &Value) -> bool {
    let Value::Chararray(text) = value else { return false };
    let Some((_, serial)) = text.rsplit_once('_') else { return false };
    serial.parse::<usize>().is_ok()
}

/// Null where there is no such cast.
pub(super) fn typed(value: &Value, ty: &Type) -> Value {
    cast(value, ty, &TimeZone::UTC).unwrap_or_default()
}

/// What a LOAD of this type would make of the value's text, so that no example is one that a file could not hold.
pub fn as_loaded(value: &Value, ty: &Type, zone: &TimeZone) -> Value {
    conformed(value, ty, &|value, ty| through_text(value, ty, zone))
}

/// The value as a function of this type could return it. Unlike a file, it can give an empty text or an untyped bag.
pub fn as_returned(value: &Value, ty: &Type) -> Value {
    conformed(value, ty, &|value, ty| match value {
        Value::Tuple(_) | Value::Bag(_) | Value::Map(_) if ty.is_untyped() => value.clone(),
        Value::Chararray(_) if *ty == Type::Chararray => value.clone(),
        _ => through_text(value, ty, &TimeZone::UTC),
    })
}

fn through_text(value: &Value, ty: &Type, zone: &TimeZone) -> Value {
    let mut text = Vec::new();
    value.write_text(&mut text);
    if text.is_empty() { Value::Null } else { cast_bytes(&text, ty, zone).unwrap_or_default() }
}

/// Gives a value the shape of a type, and converts the cells in it.
fn conformed(value: &Value, ty: &Type, convert: &impl Fn(&Value, &Type) -> Value) -> Value {
    match (value, ty) {
        (Value::Tuple(tuple), Type::Tuple(_)) => Value::Tuple(conformed_row(tuple, ty, convert)),
        (Value::Bag(bag), Type::Bag(_)) => Value::Bag(bag.rows().map(|row| conformed_row(row, ty, convert)).collect()),
        (Value::Map(map), Type::Map(values)) => {
            let ty = values.as_ref().map_or(&Type::Bytearray, |field| &field.ty);
            Value::Map(map.entries().map(|(key, value)| (key.clone(), conformed(value, ty, convert))).collect())
        }
        _ => convert(value, ty),
    }
}

/// `ty` is that of the tuple, or of its bag. The row is padded or cut to the type's fields.
fn conformed_row(cells: &[Value], ty: &Type, convert: &impl Fn(&Value, &Type) -> Value) -> Tuple {
    let Some(fields) = ty.fields() else {
        return cells.iter().map(|cell| conformed(cell, &Type::Bytearray, convert)).collect();
    };
    let mut row = Vec::new();
    for (index, field) in fields.iter().enumerate() {
        row.push(conformed(cells.get(index).unwrap_or(&Value::Null), &field.ty, convert));
    }
    row.into()
}

/// The tuple with one cell replaced. It grows as far as it must.
pub(super) fn with_cell(tuple: &Value, position: usize, value: &Value) -> Value {
    let mut cells = if let Value::Tuple(cells) = tuple { cells.to_vec() } else { Vec::new() };
    set_cell(&mut cells, position, value);
    Value::Tuple(cells.into())
}

fn set_cell(cells: &mut Vec<Value>, position: usize, value: &Value) {
    while cells.len() <= position {
        cells.push(ordinary("text", &Type::Chararray, cells.len(), 0));
    }
    cells[position] = value.clone();
}
/// The bag with one tuple replaced. It grows as far as it must.
pub(super) fn with_member(bag: &Value, position: usize, row: &Tuple) -> Value {
    let mut rows: Vec<Tuple> = if let Value::Bag(bag) = bag { bag.rows().map(Tuple::from).collect() } else { vec![] };
    rows.resize(rows.len().max(position + 1), row.clone());
    rows[position] = row.clone();
    Value::Bag(rows.into_iter().collect())
}

/// The map with one entry added or replaced.
pub(super) fn with_entry(map: &Value, key: &Text, value: &Value) -> Value {
    let mut entries = Vec::new();
    if let Value::Map(map) = map {
        for (key, value) in map.entries() {
            entries.push((key.clone(), value.clone()));
        }
    }
    entries.push((key.clone(), value.clone()));
    Value::Map(entries.into_iter().collect())
}

/// A bag whose `columns` hold the tuples of `projection`. Its other fields come from the tuples of `bag`, in turn.
pub(super) fn with_projection(bag: &Value, columns: &[usize], projection: &Bag) -> Value {
    let bag = if let Value::Bag(bag) = bag { bag } else { &Bag::default() };
    let mut models = bag.rows().cycle();
    let mut rows = Vec::new();
    for projected in projection.rows() {
        let mut row = models.next().unwrap_or_default().to_vec();
        for (index, &column) in columns.iter().enumerate() {
            set_cell(&mut row, column, projected.get(index).unwrap_or(&Value::Null));
        }
        rows.push(Tuple::from(row));
    }
    Value::Bag(rows.into_iter().collect())
}

/// A bag of another size, whose new tuples differ from the others.
pub(super) fn resized(bag: &Bag, size: usize, random: &mut Rng) -> Value {
    let mut rows: Vec<Tuple> = bag.rows().take(size).map(Tuple::from).collect();
    while rows.len() < size {
        let Some(last) = rows.last() else {
            rows.push(vec![Value::Int(1)].into());
            continue;
        };
        let mut next = Vec::new();
        for cell in last.iter() {
            next.push(beside(cell, Comparison::Greater, 0, random).unwrap_or(cell.clone()));
        }
        rows.push(next.into());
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

/// A value of the same form, which is different for each number of steps.
pub(crate) fn stepped(value: &Value, steps: i64) -> Value {
    match value {
        Value::Boolean(truth) => Value::Boolean(*truth == (steps % 2 == 0)),
        Value::DateTime(time) => {
            Value::DateTime(DateTime { millis: time.millis.saturating_add(steps * MILLIS_PER_DAY), ..time.clone() })
        }
        Value::Chararray(_) | Value::Bytearray(_) => Value::Chararray(stepped_text(&value.to_string(), steps).into()),
        Value::Tuple(cells) => Value::Tuple(cells.iter().map(|cell| stepped(cell, steps)).collect()),
        Value::Bag(bag) => {
            Value::Bag(bag.rows().map(|row| row.iter().map(|cell| stepped(cell, steps)).collect::<Tuple>()).collect())
        }
        Value::Map(map) => Value::Map(map.entries().map(|(key, value)| (key.clone(), stepped(value, steps))).collect()),
        _ => match type_of_number(value) {
            Some(ty) => Arithmetic::Add.apply(value, &typed(&Value::Long(steps), &ty)).unwrap_or_default(),
            None => Value::Null,
        },
    }
}

fn stepped_text(text: &str, steps: i64) -> String {
    if let Some(date) = with_shifted_date(text, steps) {
        return date;
    }
    let stem = text.trim_end_matches(|character: char| character.is_ascii_digit());
    let width = text.len() - stem.len();
    let number = text[stem.len()..].parse::<i64>().unwrap_or(0).saturating_add(steps);
    if number < 0 && !stem.is_empty() { format!("{text}{}", -number) } else { format!("{stem}{number:0width$}") }
}

pub(super) fn type_of_number(value: &Value) -> Option<Type> {
    Type::SIMPLE.into_iter().find(|ty| ty.is_number() && ty.keyword() == value.type_name())
}

/// A text that sorts after this one, or before it, and keeps the form of a date or a number.
fn shifted(text: &str, step: i64) -> String {
    if let Some(shifted) = with_shifted_date(text, step) {
        return shifted;
    }
    if let Some(shifted) = with_shifted_number(text, step) {
        return shifted;
    }
    let mut characters = text.chars();
    let last = characters.next_back();
    let stem = characters.as_str();
    match last {
        Some(last) if let Some(neighbour) = alphanumeric_neighbour(last, step) => format!("{stem}{neighbour}"),
        _ if step > 0 => format!("{text}1"),
        _ if stem.is_empty() => "!".into(),
        _ => stem.into(),
    }
}

/// For a text that starts with a date.
fn with_shifted_date(text: &str, days: i64) -> Option<String> {
    let (date, rest) = text.split_at_checked("2024-01-01".len())?;
    if !date.contains('-') {
        return None;
    }
    let date = date.parse::<jiff::civil::Date>().ok()?.checked_add(jiff::Span::new().days(days)).ok()?;
    Some(format!("{date}{rest}"))
}

/// For a text that ends with a number, which has to keep its width in order to sort as a number does.
fn with_shifted_number(text: &str, step: i64) -> Option<String> {
    let stem = text.trim_end_matches(|character: char| character.is_ascii_digit());
    let digits = &text[stem.len()..];
    let width = digits.len();
    let number = digits.parse::<i64>().ok()?.checked_add(step)?;
    if number < 0 || number.to_string().len() > width {
        return None;
    }
    Some(format!("{stem}{number:0width$}"))
}

fn alphanumeric_neighbour(character: char, direction: i64) -> Option<char> {
    let neighbour = char::from_u32(u32::from(character).checked_add_signed(direction.signum() as i32)?)?;
    neighbour.is_alphanumeric().then_some(neighbour)
}
