//! An Avro schema as Pig's. Logical types count as the types beneath them, as they do in Pig's Avro.

use std::sync::Arc;

use snout_data::{Field, Schema, Type};
use snout_functions::storage::avro::{AvroField, AvroName, AvroOptions, AvroSchema, AvroType, TypeId};

use super::measure_of;
use crate::formats::file_set::Typing;
use crate::formats::measure::Measure;

/// A named record may be used many times, so a small schema can stand for a vast one.
const MOST_FIELDS: usize = 1_000_000;
const DEEPEST: usize = 100;

pub(super) fn pig_schema(schema: &AvroSchema, options: &AvroOptions, typing: Typing) -> Result<Schema, String> {
    let mut converter = Converter { schema, options, typing, within: Vec::new(), fields: 0 };
    let root = schema.without_null(schema.root());
    let top = converter.field(root, if options.piggybank { "FIELD" } else { schema[root].keyword() })?;
    Ok(match top.ty {
        Type::Tuple(Some(fields)) => fields,
        _ => Schema::from(vec![top]),
    })
}

struct Converter<'a> {
    schema: &'a AvroSchema,
    options: &'a AvroOptions,
    typing: Typing,
    /// The records that are being converted.
    within: Vec<TypeId>,
    fields: usize,
}

impl Converter<'_> {
    /// With an empty `name`, a record, array or map is named after itself and anything else is unnamed.
    fn field(&mut self, id: TypeId, name: &str) -> Result<Field, String> {
        let id = self.schema.without_null(id);
        let ty = self.type_of(id)?;
        Ok(match &self.schema[id] {
            _ if !name.is_empty() => Field::named(name, ty),
            AvroType::Record { name, .. } => Field::named(name.simple(), ty),
            collection @ (AvroType::Array(_) | AvroType::Map(_)) => Field::named(collection.keyword(), ty),
            _ => Field::unnamed(ty),
        })
    }

    fn type_of(&mut self, id: TypeId) -> Result<Type, String> {
        self.fields += 1;
        if self.fields > MOST_FIELDS || self.within.len() > DEEPEST {
            return Err(format!("the Avro schema has more than {MOST_FIELDS} fields or {DEEPEST} levels"));
        }
        let (schema, piggybank) = (self.schema, self.options.piggybank);
        if self.typing == Typing::Table
            && let Some(ty) = measure_of(schema, id).and_then(Measure::type_in_table)
        {
            return Ok(ty);
        }
        Ok(match &schema[id] {
            AvroType::Null if piggybank => Type::Int,
            AvroType::Null => Type::Unset,
            AvroType::Boolean => Type::Boolean,
            AvroType::Int => Type::Int,
            AvroType::Long => Type::Long,
            AvroType::Float => Type::Float,
            AvroType::Double => Type::Double,
            AvroType::String | AvroType::Enum { .. } => Type::Chararray,
            AvroType::Bytes | AvroType::Fixed { .. } => Type::Bytearray,
            AvroType::Record { name, fields } => self.record(id, name, fields)?,
            AvroType::Map(_) if piggybank => Type::Map(None),
            AvroType::Map(value) => Type::Map(Some(Arc::new(self.field(*value, "")?))),
            AvroType::Array(item) => {
                let item = self.field(*item, if piggybank { "ARRAY_ELEM" } else { "" })?;
                let wrapped = Type::Tuple(Some(Schema::from(vec![item.clone()])));
                Type::Bag(Some(Arc::new(match item.ty {
                    Type::Tuple(_) => item,
                    _ if piggybank => Field::named("PIG_WRAPPER", wrapped),
                    _ => item.with_type(wrapped),
                })))
            }
            AvroType::Union(branches) => {
                let is_nested = |branch: &TypeId| {
                    matches!(schema[*branch], AvroType::Record { .. } | AvroType::Array(_) | AvroType::Map(_))
                };
                if piggybank || branches.iter().any(is_nested) {
                    return Err(format!("AvroStorage cannot read the union {}", schema.describe(id)));
                }
                Type::Bytearray
            }
        })
    }

    fn record(&mut self, id: TypeId, name: &AvroName, fields: &[AvroField]) -> Result<Type, String> {
        if self.within.contains(&id) {
            return match self.options {
                AvroOptions { piggybank: true, .. } => Ok(Type::Bytearray),
                AvroOptions { allows_recursion: true, .. } => Ok(Type::Tuple(None)),
                _ => Err(format!("the record `{}` contains itself; allow that with AvroStorage('', '-r')", name.full)),
            };
        }
        self.within.push(id);
        let fields = fields.iter().map(|field| self.field(field.ty, &field.name)).collect::<Result<_, _>>();
        self.within.pop();
        Ok(Type::Tuple(Some(fields?)))
    }
}
