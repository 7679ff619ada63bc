//! The value of a field that a file lacks.

use serde_json::Value as Json;
use snout_data::{BagBuilder, Value, java_double};
use snout_functions::storage::avro::{AvroField, AvroSchema, AvroType, TypeId};

use super::decode::push_item;
use super::measure_of;
use crate::formats::file_set::{FileSet, Typing};

/// The defaults of nested fields may refer to each other without end, so only this many of them are followed.
const MOST_NESTED_DEFAULTS: usize = 1_000;

/// The error completes a sentence that starts with the field's name.
pub(super) fn default_value(schema: &AvroSchema, field: &AvroField, set: &FileSet) -> Result<Value, String> {
    let json = field.default.as_ref().ok_or("it has no default")?;
    if let Some(value) = (Converter { schema, set, nested_defaults: 0 }).value(json, field.ty) {
        return Ok(value);
    }
    let which = if matches!(schema[field.ty], AvroType::Union(_)) { "first type of" } else { "type" };
    Err(format!("its default {json} does not fit the {which} {}", schema.describe(field.ty)))
}

fn number(json: &Json) -> Option<f64> {
    match json {
        Json::String(text) => java_double(text),
        _ => json.as_f64(),
    }
}

fn whole_number(json: &Json) -> Option<i64> {
    if let Some(whole) = json.as_i64() {
        return Some(whole);
    }
    let number = json.as_f64()?;
    (number.fract() == 0.0).then_some(number as i64)
}

/// Each character of the string stands for one byte.
fn bytes(json: &Json) -> Option<Vec<u8>> {
    json.as_str()?.chars().map(|letter| u8::try_from(letter).ok()).collect()
}

struct Converter<'a> {
    schema: &'a AvroSchema,
    set: &'a FileSet,
    nested_defaults: usize,
}

impl Converter<'_> {
    fn value(&mut self, json: &Json, ty: TypeId) -> Option<Value> {
        let stored = self.stored_value(json, ty)?;
        match measure_of(self.schema, ty) {
            Some(measure) if self.set.typing == Typing::Table => {
                measure.interpret(&stored, &self.set.zone).or(Some(stored))
            }
            _ => Some(stored),
        }
    }

    fn nested_default<'f>(&mut self, field: &'f AvroField) -> Option<&'f Json> {
        self.nested_defaults += 1;
        if self.nested_defaults < MOST_NESTED_DEFAULTS { field.default.as_ref() } else { None }
    }

    fn stored_value(&mut self, json: &Json, ty: TypeId) -> Option<Value> {
        let schema = self.schema;
        Some(match &schema[ty] {
            AvroType::Null => json.is_null().then_some(Value::Null)?,
            AvroType::Boolean => Value::Boolean(json.as_bool()?),
            AvroType::Int => Value::Int(whole_number(json)?.try_into().ok()?),
            AvroType::Long => Value::Long(whole_number(json)?),
            AvroType::Float => Value::Float(number(json)? as f32),
            AvroType::Double => Value::Double(number(json)?),
            AvroType::String => Value::Chararray(json.as_str()?.into()),
            AvroType::Enum { symbols, .. } => {
                Value::Chararray(symbols.iter().find(|symbol| json == *symbol)?.as_str().into())
            }
            AvroType::Bytes => Value::Bytearray(bytes(json)?[..].into()),
            AvroType::Fixed { size, .. } => {
                let mut bytes = bytes(json)?;
                if bytes.len() > *size || *size > 1 << 20 {
                    return None;
                }
                bytes.resize(*size, 0);
                Value::Bytearray(bytes[..].into())
            }
            AvroType::Union(branches) => self.value(json, *branches.first()?)?,
            AvroType::Array(item) => {
                let mut bag = BagBuilder::default();
                for json in json.as_array()? {
                    push_item(&mut bag, self.value(json, *item)?);
                }
                Value::Bag(bag.finish())
            }
            AvroType::Map(value) => {
                let mut entries = Vec::new();
                for (key, json) in json.as_object()? {
                    entries.push((key.as_str().into(), self.value(json, *value)?));
                }
                Value::Map(entries.into_iter().collect())
            }
            AvroType::Record { fields, .. } => {
                let mut cells = Vec::new();
                for field in fields {
                    let cell = match json.get(&field.name) {
                        Some(given) => given,
                        None => self.nested_default(field)?,
                    };
                    cells.push(self.value(cell, field.ty)?);
                }
                Value::Tuple(cells.into())
            }
        })
    }
}
