//! Avro's schemas and data as Pig's. Logical types count as the types beneath them, as they do in Pig's Avro.

use std::sync::Arc;

use apache_avro::Schema as AvroSchema;
use apache_avro::schema::{NamesRef, RecordSchema, ResolvedSchema, UuidSchema};
use apache_avro::types::Value as Datum;
use snout_data::{BagBuilder, Field, Schema, Type, Value};

use super::AvroOptions;
use crate::FormatError;
use crate::formats::by_name;

/// A named record may be used many times, so a small schema can stand for a vast one.
const MOST_FIELDS: usize = 1_000_000;
const DEEPEST: usize = 100;

impl AvroOptions {
    pub(crate) fn pig_schema(&self, schema: &AvroSchema) -> Result<Schema, FormatError> {
        let resolved = ResolvedSchema::new(schema)?;
        let mut converter = Converter { options: self, names: resolved.get_names(), within: Vec::new(), fields: 0 };
        let top = converter.field(schema, if self.piggybank { "FIELD" } else { "" }).map_err(FormatError::Invalid)?;
        Ok(match top.ty {
            Type::Tuple(Some(fields)) => fields,
            _ if top.name().is_none() => Schema::from(vec![Field::named(type_word(&top.ty), top.ty)]),
            _ => Schema::from(vec![top]),
        })
    }
}

/// Avro's word for what became this type.
fn type_word(ty: &Type) -> &'static str {
    match ty {
        Type::Chararray => "string",
        Type::Bytearray => "bytes",
        Type::Bag(_) => "array",
        _ => ty.keyword(),
    }
}

struct Converter<'a> {
    options: &'a AvroOptions,
    names: &'a NamesRef<'a>,
    /// The records that are being converted.
    within: Vec<&'a RecordSchema>,
    fields: usize,
}

impl<'a> Converter<'a> {
    /// The schema behind a name, or behind a union with null.
    fn plain(&self, schema: &'a AvroSchema) -> &'a AvroSchema {
        match schema {
            AvroSchema::Ref { name } => self.names.get(name).copied().unwrap_or(schema),
            AvroSchema::Union(union) => match union.variants() {
                [only] | [AvroSchema::Null, only] | [only, AvroSchema::Null] => self.plain(only),
                _ => schema,
            },
            _ => schema,
        }
    }

    /// With an empty `name`, a record, array or map is named after itself and anything else is unnamed.
    fn field(&mut self, schema: &'a AvroSchema, name: &str) -> Result<Field, String> {
        let schema = self.plain(schema);
        let ty = self.type_of(schema)?;
        Ok(match schema {
            _ if !name.is_empty() => Field::named(name, ty),
            AvroSchema::Record(record) => Field::named(record.name.name(), ty),
            AvroSchema::Array(_) | AvroSchema::Map(_) => Field::named(type_word(&ty), ty),
            _ => Field::unnamed(ty),
        })
    }

    fn type_of(&mut self, schema: &'a AvroSchema) -> Result<Type, String> {
        self.fields += 1;
        if self.fields > MOST_FIELDS || self.within.len() > DEEPEST {
            return Err(format!("the Avro schema has more than {MOST_FIELDS} fields or {DEEPEST} levels"));
        }
        let piggybank = self.options.piggybank;
        Ok(match schema {
            AvroSchema::Null if piggybank => Type::Int,
            AvroSchema::Null => Type::Unset,
            AvroSchema::Boolean => Type::Boolean,
            AvroSchema::Int | AvroSchema::Date | AvroSchema::TimeMillis => Type::Int,
            AvroSchema::Float => Type::Float,
            AvroSchema::Double => Type::Double,
            AvroSchema::String | AvroSchema::Enum(_) | AvroSchema::Uuid(UuidSchema::String) => Type::Chararray,
            _ if is_long(schema) => Type::Long,
            AvroSchema::Record(record) => self.record(record)?,
            AvroSchema::Map(_) if piggybank => Type::Map(None),
            AvroSchema::Map(map) => Type::Map(Some(Arc::new(self.field(&map.types, "")?))),
            AvroSchema::Array(array) => {
                let item = self.field(&array.items, if piggybank { "ARRAY_ELEM" } else { "" })?;
                let wrapped = Type::Tuple(Some(Schema::from(vec![item.clone()])));
                Type::Bag(Some(Arc::new(match item.ty {
                    Type::Tuple(_) => item,
                    _ if piggybank => Field::named("PIG_WRAPPER", wrapped),
                    _ => item.with_type(wrapped),
                })))
            }
            AvroSchema::Union(union) => {
                let is_nested = |variant| {
                    matches!(self.plain(variant), AvroSchema::Record(_) | AvroSchema::Array(_) | AvroSchema::Map(_))
                };
                if piggybank || union.variants().iter().any(is_nested) {
                    return Err("AvroStorage cannot read this union of several types".into());
                }
                Type::Bytearray
            }
            _ => Type::Bytearray,
        })
    }

    fn record(&mut self, record: &'a RecordSchema) -> Result<Type, String> {
        if self.within.iter().any(|outer| outer.name == record.name) {
            return match self.options {
                AvroOptions { piggybank: true, .. } => Ok(Type::Bytearray),
                AvroOptions { allows_recursion: true, .. } => Ok(Type::Tuple(None)),
                _ => {
                    Err(format!("the record `{}` contains itself; allow that with AvroStorage('', '-r')", record.name))
                }
            };
        }
        self.within.push(record);
        let fields = record.fields.iter().map(|field| self.field(&field.schema, &field.name)).collect::<Result<_, _>>();
        self.within.pop();
        Ok(Type::Tuple(Some(fields?)))
    }
}

pub(super) fn is_long(schema: &AvroSchema) -> bool {
    use AvroSchema as Avro;
    matches!(
        schema,
        Avro::Long | Avro::TimeMicros | Avro::TimestampMillis | Avro::TimestampMicros | Avro::TimestampNanos
    ) || matches!(schema, Avro::LocalTimestampMillis | Avro::LocalTimestampMicros | Avro::LocalTimestampNanos)
}

/// A record's fields are found by name, since the files of one LOAD may have different schemas.
pub(super) fn row(datum: Datum, schema: Option<&Schema>) -> Vec<Value> {
    match (datum, schema) {
        (Datum::Union(_, inner), _) => row(*inner, schema),
        (Datum::Record(cells), Some(schema)) => by_name(cells, schema, value),
        (Datum::Record(cells), None) => cells.into_iter().map(|(_, cell)| value(cell, &Type::Bytearray)).collect(),
        (other, _) => {
            vec![value(other, schema.and_then(|schema| schema.first()).map_or(&Type::Bytearray, |field| &field.ty))]
        }
    }
}

fn value(datum: Datum, ty: &Type) -> Value {
    match datum {
        Datum::Null => Value::Null,
        Datum::Boolean(truth) => Value::Boolean(truth),
        Datum::Int(number) | Datum::Date(number) | Datum::TimeMillis(number) => Value::Int(number),
        Datum::Long(number)
        | Datum::TimeMicros(number)
        | Datum::TimestampMillis(number)
        | Datum::TimestampMicros(number)
        | Datum::TimestampNanos(number)
        | Datum::LocalTimestampMillis(number)
        | Datum::LocalTimestampMicros(number)
        | Datum::LocalTimestampNanos(number) => Value::Long(number),
        Datum::Float(number) => Value::Float(number),
        Datum::Double(number) => Value::Double(number),
        Datum::String(text) | Datum::Enum(_, text) => Value::Chararray(text.into()),
        Datum::Bytes(bytes) | Datum::Fixed(_, bytes) => Value::Bytearray(bytes[..].into()),
        Datum::Decimal(number) => Vec::try_from(number).map_or(Value::Null, |bytes| Value::Bytearray(bytes[..].into())),
        Datum::BigDecimal(number) => Value::BigDecimal(Arc::new(number)),
        Datum::Duration(duration) => Value::Bytearray(<[u8; 12]>::from(duration)[..].into()),
        Datum::Uuid(id) if *ty == Type::Bytearray => Value::Bytearray(id.as_bytes()[..].into()),
        Datum::Uuid(id) => Value::Chararray(id.to_string().into()),
        Datum::Union(_, inner) => value(*inner, ty),
        Datum::Record(_) => Value::Tuple(row(datum, ty.fields()).into()),
        Datum::Array(items) => {
            let mut bag = BagBuilder::default();
            items.into_iter().for_each(|item| bag.push(row(item, ty.fields())));
            Value::Bag(bag.finish())
        }
        Datum::Map(entries) => {
            let inner = if let Type::Map(Some(inner)) = ty { &inner.ty } else { &Type::Bytearray };
            Value::Map(entries.into_iter().map(|(key, entry)| (key.into(), value(entry, inner))).collect())
        }
    }
}
