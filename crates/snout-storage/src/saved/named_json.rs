//! JSON lines, read by the names of their keys. Spark leaves out the key of a null, so positions would not do.

use std::fmt;
use std::io::Read;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::Value as Json;
use snout_data::{Field, Schema, Tuple, Type, Value, parse_big_integer, unprefixed};

use super::SavedOutput;
use super::recognise::SavedFormat;
use crate::formats::LineReader;
use crate::stored_schema::in_file;
use crate::{FileError, FileFormat, FormatError, InputFile, RowReader};

/// Rows whose keys are data, such as dates, would each be as wide as the whole output.
const MOST_KEYS: usize = 10_000;

/// Gives each JSON output a column for each of its keys. The other output's columns say which object is a tuple.
pub(super) fn settle_columns(outputs: &mut [SavedOutput; 2]) -> Result<(), FileError> {
    for side in 0..2 {
        if outputs[side].recognised != Some(SavedFormat::Json) {
            continue;
        }
        let mut keys = Vec::new();
        for file in &outputs[side].found.inputs {
            add_keys(file, &mut keys).map_err(in_file(file))?;
        }
        let mut fields = outputs[side].schema.as_ref().map_or(Vec::new(), |schema| schema.to_vec());
        if let (true, Some(other)) = (fields.is_empty(), &outputs[1 - side].schema) {
            let partitions = outputs[side].found.partitions.columns(&outputs[side].found.inputs);
            // A column that is null in every row has no key, but it is only that if the other keys fit.
            if keys.iter().all(|key| column_of(key, other).is_some()) {
                fields = other.to_vec();
                fields.retain(|field| !field.name().is_some_and(|name| partitions.iter().any(|own| own == name)));
            }
        }
        for key in keys {
            if column_of(&key, &fields).is_none() {
                fields.push(Field::named(key, Type::Bytearray));
            }
        }
        let schema = Schema::from(fields);
        outputs[side].format = Box::new(NamedJson(schema.clone()));
        outputs[side].schema = Some(schema);
    }
    Ok(())
}

/// Adds the keys that are new, each after the key that comes before it in its row.
fn add_keys(file: &InputFile, keys: &mut Vec<String>) -> Result<(), FormatError> {
    let mut lines = LineReader::new(file, file.open()?)?;
    while let Some(Entries(entries)) = next_object::<serde::de::IgnoredAny>(&mut lines)? {
        let mut next = 0;
        for (key, _) in entries {
            match keys[next..].iter().position(|known| *known == key) {
                Some(offset) => next += offset + 1,
                None if keys.contains(&key) => {}
                None => {
                    keys.insert(next, key);
                    next += 1;
                }
            }
        }
        if keys.len() > MOST_KEYS {
            return Err(FormatError::Invalid(format!("its rows have more than {MOST_KEYS} different keys")));
        }
    }
    Ok(())
}

fn column_of(key: &str, fields: &[Field]) -> Option<usize> {
    let exact = fields.iter().position(|field| field.name().is_some_and(|name| name == key));
    exact.or_else(|| {
        fields.iter().position(|field| field.name().is_some_and(|name| name.contains("::") && unprefixed(name) == key))
    })
}

fn next_object<V: for<'de> Deserialize<'de>>(lines: &mut LineReader) -> Result<Option<Entries<V>>, FormatError> {
    while let Some((number, line)) = lines.read()? {
        if line.trim_ascii().is_empty() {
            continue;
        }
        return match serde_json::from_slice(line) {
            Ok(entries) => Ok(Some(entries)),
            Err(error) => Err(FormatError::Invalid(format!("line {number} is not one JSON object: {error}"))),
        };
    }
    Ok(None)
}

/// An object's entries, in the order in which they are written.
struct Entries<V>(Vec<(String, V)>);

impl<'de, V: Deserialize<'de>> Deserialize<'de> for Entries<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Entries(Vec::new()))
    }
}

impl<'de, V: Deserialize<'de>> Visitor<'de> for Entries<V> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut object: A) -> Result<Self, A::Error> {
        while let Some(entry) = object.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

#[derive(Default)]
pub(super) struct NamedJson(Schema);

impl FileFormat for NamedJson {
    fn open(&self, file: &InputFile, bytes: Box<dyn Read + Send>) -> Result<Box<dyn RowReader>, FormatError> {
        Ok(Box::new(JsonRows { columns: self.0.clone(), lines: LineReader::new(file, bytes)? }))
    }
}

struct JsonRows {
    columns: Schema,
    lines: LineReader,
}

impl RowReader for JsonRows {
    fn read(&mut self, row: &mut Vec<Value>) -> Result<bool, FormatError> {
        let Some(Entries(entries)) = next_object(&mut self.lines)? else { return Ok(false) };
        *row = by_name(entries, &self.columns);
        Ok(true)
    }
}

fn by_name(entries: impl IntoIterator<Item = (String, Json)>, fields: &[Field]) -> Vec<Value> {
    let mut cells = vec![Value::Null; fields.len()];
    for (key, json) in entries {
        match column_of(&key, fields) {
            Some(column) => cells[column] = value(json, &fields[column].ty),
            None => cells.push(value(json, &Type::Bytearray)),
        }
    }
    cells
}

/// An object is a map, unless the type says that it is a tuple.
fn value(json: Json, ty: &Type) -> Value {
    match (json, ty) {
        (Json::Null, _) => Value::Null,
        (Json::Bool(truth), _) => Value::Boolean(truth),
        (Json::String(text), _) => Value::Chararray(text.into()),
        (Json::Number(number), _) if let Some(whole) = number.as_i64() => Value::Long(whole),
        (Json::Number(number), _) if let Some(whole) = parse_big_integer(&number.to_string()) => {
            Value::BigInteger(whole.into())
        }
        (Json::Number(number), _) => Value::Double(number.as_f64().unwrap_or(f64::NAN)),
        (Json::Object(entries), Type::Tuple(Some(fields))) => Value::Tuple(by_name(entries, fields).into()),
        (Json::Object(entries), _) => {
            let of_values = if let Type::Map(Some(field)) = ty { &field.ty } else { &Type::Bytearray };
            Value::Map(entries.into_iter().map(|(key, json)| (key.into(), value(json, of_values))).collect())
        }
        (Json::Array(items), _) => Value::Bag(items.into_iter().map(|item| bag_row(item, ty.fields())).collect()),
    }
}

fn bag_row(item: Json, fields: Option<&Schema>) -> Tuple {
    match (item, fields) {
        (Json::Object(entries), Some(fields)) => by_name(entries, fields).into(),
        (item, _) => vec![value(item, &Type::Bytearray)].into(),
    }
}
