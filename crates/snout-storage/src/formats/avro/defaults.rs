//! The value of a field that a file lacks.

use serde_json::Value as Json;
use snout_data::{BagBuilder, Value, java_double};
use snout_functions::storage::avro::{AvroField, AvroSchema, AvroType, TypeId};

use super::decode::push_item;
use super::measure_of;
use crate::formats::file_set::{FileSet, Typing};

/// The defaults of nested fields may refer to each other without end, so only this many of them are followed.
const MOST_NESTED_DEFAULTS: usize = 1_000;

/// The error goes on from the field's name.
pub(super) fn default_value(schema: &AvroSchema, field: &AvroField, set: &FileSet) -> Result<Value, String> {
    let json = field.default.as_ref().ok_or("it has no default")?;
    let mut converter = Converter { schema, set, nested_defaults: 0 };
    converter.value(json, field.ty).ok_or_else(|| match &schema[field.ty] {
        AvroType::Union(_) => {
            format!("its default {json} does not fit the first type of {}", schema.describe(field.ty))
        }
        _ => format!("its default {json} does not fit the type {}", schema.describe(field.ty)),
    })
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

    fn stored_value(&mut self, json: &Json, ty: TypeId) -> Option<Value> {
        let number = || json.as_f64().or_else(|| java_double(json.as_str()?));
        let whole = || json.as_i64().or_else(|| Some(json.as_f64().filter(|number| number.fract() == 0.0)? as i64));
        // Each character stands for one byte.
        let bytes = || json.as_str()?.chars().map(|letter| u8::try_from(letter).ok()).collect::<Option<Vec<u8>>>();
        let schema = self.schema;
        Some(match &schema[ty] {
            AvroType::Null => json.is_null().then_some(Value::Null)?,
            AvroType::Boolean => Value::Boolean(json.as_bool()?),
            AvroType::Int => Value::Int(whole()?.try_into().ok()?),
            AvroType::Long => Value::Long(whole()?),
            AvroType::Float => Value::Float(number()? as f32),
            AvroType::Double => Value::Double(number()?),
            AvroType::String => Value::Chararray(json.as_str()?.into()),
            AvroType::Enum { symbols, .. } => {
                Value::Chararray(symbols.iter().find(|symbol| json == *symbol)?.as_str().into())
            }
            AvroType::Bytes => Value::Bytearray(bytes()?[..].into()),
            AvroType::Fixed { size, .. } => {
                let mut bytes = bytes().filter(|bytes| bytes.len() <= *size && *size <= 1 << 20)?;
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
                    self.nested_defaults += usize::from(json.get(&field.name).is_none());
                    let own_default = field.default.as_ref().filter(|_| self.nested_defaults < MOST_NESTED_DEFAULTS);
                    cells.push(self.value(json.get(&field.name).or(own_default)?, field.ty)?);
                }
                Value::Tuple(cells.into())
            }
        })
    }
}
