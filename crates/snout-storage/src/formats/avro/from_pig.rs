//! Pig's schemas and values as Avro's.

use std::collections::{HashMap, HashSet};

use apache_avro::Schema as AvroSchema;
use apache_avro::schema::{Name, ResolvedSchema};
use apache_avro::types::Value as Datum;
use serde_json::{Value as Json, json};
use snout_data::{Field, Schema, Type, Value};

use super::AvroOptions;
use super::to_pig::is_long;
use crate::FormatError;

pub(super) fn schema(schema: &Schema, options: &AvroOptions) -> Result<AvroSchema, FormatError> {
    let mut builder = Builder { options, records: HashSet::new() };
    let json = match &schema[..] {
        [only] if options.piggybank => builder.type_of(&only.ty, ""),
        _ => builder.record(Some(schema), options.record_name.as_deref().unwrap_or("pig_output")),
    };
    let mut json =
        json.map_err(|cause| FormatError::Invalid(format!("AvroStorage cannot store this relation: {cause}")))?;
    if let Some(namespace) = &options.namespace {
        json["namespace"] = namespace.as_str().into();
    }
    Ok(AvroSchema::parse(json)?)
}

struct Builder<'a> {
    options: &'a AvroOptions,
    /// The names that records have taken.
    records: HashSet<String>,
}

impl Builder<'_> {
    fn record(&mut self, fields: Option<&Schema>, name: &str) -> Result<Json, String> {
        let fields = fields.ok_or_else(|| format!("the fields inside `{name}` are not declared"))?;
        let piggybank = self.options.piggybank;
        let candidate = |number| match number {
            _ if piggybank => format!("TUPLE_{number}"),
            0 => name.to_owned(),
            _ => format!("{name}_{number}"),
        };
        let name = (0..).map(candidate).find(|candidate| self.records.insert(candidate.clone())).unwrap_or_default();
        let member = |(index, field): (usize, &Field)| {
            let name = match field.name() {
                Some(name) if self.options.replaces_colons => name.replace("::", "__"),
                Some(name) if name.contains("::") => {
                    return Err(format!("Avro does not allow the name `{name}`; rename it with AS"));
                }
                Some(name) => name.to_string(),
                None => format!("{}_{index}", if piggybank { "FIELD" } else { &name }),
            };
            Ok(json!({ "type": self.type_of(&field.ty, &name)?, "name": name }))
        };
        let members = fields.iter().enumerate().map(member).collect::<Result<Vec<_>, _>>()?;
        Ok(json!({ "type": "record", "name": name, "fields": members }))
    }

    fn type_of(&mut self, ty: &Type, name: &str) -> Result<Json, String> {
        let piggybank = self.options.piggybank;
        let plain = match ty {
            Type::Unset => return Ok("null".into()),
            Type::Boolean | Type::Int | Type::Long | Type::Float | Type::Double => ty.keyword().into(),
            Type::Chararray => "string".into(),
            Type::Bytearray => "bytes".into(),
            Type::DateTime if !piggybank => "long".into(),
            Type::Tuple(fields) => self.record(fields.as_ref(), name)?,
            Type::Bag(Some(tuple)) if piggybank => {
                let is_wrapper = tuple.name().is_some_and(|name| name == "PIG_WRAPPER");
                let item = tuple.ty.fields().and_then(|fields| fields.first()).filter(|_| is_wrapper).unwrap_or(tuple);
                json!({ "type": "array", "items": self.type_of(&item.ty, name)? })
            }
            Type::Bag(_) => json!({ "type": "array", "items": self.record(ty.fields(), name)? }),
            Type::Map(Some(inner)) if !piggybank => json!({ "type": "map", "values": self.type_of(&inner.ty, name)? }),
            Type::Map(_) if piggybank => return Err(format!("the map `{name}` needs the `schema` option")),
            Type::Map(_) => return Err(format!("the map `{name}` does not declare the type of its values")),
            _ => return Err(format!("`{name}` is a {}, for which Avro has no type", ty.keyword())),
        };
        Ok(if self.options.never_null { plain } else { json!(["null", plain]) })
    }
}

/// Fits values to a schema, by position.
pub(super) struct Packer {
    names: HashMap<Name, AvroSchema>,
}

impl Packer {
    pub(super) fn new(schema: &AvroSchema) -> Result<Packer, FormatError> {
        let resolved = ResolvedSchema::new(schema)?;
        Ok(Packer {
            names: resolved.get_names().iter().map(|(name, schema)| (name.clone(), (*schema).clone())).collect(),
        })
    }

    /// A row of one field stands for that field where the schema is not a record.
    pub(super) fn row(&self, row: &[Value], schema: &AvroSchema) -> Result<Datum, String> {
        match (schema, row) {
            (AvroSchema::Record(record), _) if row.len() >= record.fields.len() => {
                let cells = record.fields.iter().zip(row).map(|(field, cell)| match self.value(cell, &field.schema) {
                    Ok(datum) => Ok((field.name.clone(), datum)),
                    Err(cause) => Err(format!("in `{}`: {cause}", field.name)),
                });
                cells.collect::<Result<_, _>>().map(Datum::Record)
            }
            (AvroSchema::Ref { name }, _) if self.names.contains_key(name) => self.row(row, &self.names[name]),
            (AvroSchema::Union(union), _) => pick(union.variants(), |variant| self.row(row, variant)),
            (_, [only]) => self.value(only, schema),
            _ => Err(format!("a tuple of {} fields does not fit the Avro schema", row.len())),
        }
    }

    fn value(&self, value: &Value, schema: &AvroSchema) -> Result<Datum, String> {
        Ok(match (schema, value) {
            (AvroSchema::Ref { name }, _) if self.names.contains_key(name) => self.value(value, &self.names[name])?,
            (AvroSchema::Union(union), _) => pick(union.variants(), |variant| self.value(value, variant))?,
            (AvroSchema::Null, Value::Null) => Datum::Null,
            (AvroSchema::Boolean, Value::Boolean(truth)) => Datum::Boolean(*truth),
            (AvroSchema::Int | AvroSchema::Date | AvroSchema::TimeMillis, Value::Int(number)) => Datum::Int(*number),
            (_, Value::Int(number)) if is_long(schema) => Datum::Long((*number).into()),
            (_, Value::Long(number)) if is_long(schema) => Datum::Long(*number),
            (_, Value::DateTime(instant)) if is_long(schema) => Datum::Long(instant.millis),
            (AvroSchema::Float, Value::Int(number)) => Datum::Float(*number as f32),
            (AvroSchema::Float, Value::Long(number)) => Datum::Float(*number as f32),
            (AvroSchema::Float, Value::Float(number)) => Datum::Float(*number),
            (AvroSchema::Double, Value::Int(number)) => Datum::Double((*number).into()),
            (AvroSchema::Double, Value::Long(number)) => Datum::Double(*number as f64),
            (AvroSchema::Double, Value::Float(number)) => Datum::Double((*number).into()),
            (AvroSchema::Double, Value::Double(number)) => Datum::Double(*number),
            (AvroSchema::String | AvroSchema::Uuid(_), Value::Chararray(text)) => Datum::String(text.to_string()),
            (AvroSchema::Bytes, Value::Bytearray(bytes)) => Datum::Bytes(bytes.to_vec()),
            (AvroSchema::Decimal(_), Value::Bytearray(bytes)) => {
                Datum::Bytes(bytes.to_vec()).resolve(schema).map_err(|error| error.to_string())?
            }
            (AvroSchema::Fixed(fixed), Value::Bytearray(bytes)) if bytes.len() == fixed.size => {
                Datum::Fixed(fixed.size, bytes.to_vec())
            }
            (AvroSchema::Enum(choices), Value::Chararray(text)) => {
                let index = choices.symbols.iter().position(|symbol| **symbol == **text);
                Datum::Enum(
                    index.ok_or_else(|| format!("`{value}` is not a `{}`", choices.name))? as u32,
                    text.to_string(),
                )
            }
            (AvroSchema::Record(_), Value::Tuple(cells)) => self.row(cells, schema)?,
            (AvroSchema::Array(array), Value::Bag(bag)) => {
                Datum::Array(bag.rows().map(|row| self.row(row, &array.items)).collect::<Result<_, _>>()?)
            }
            (AvroSchema::Map(map), Value::Map(entries)) => {
                let entries =
                    entries.entries().map(|(key, entry)| Ok((key.to_string(), self.value(entry, &map.types)?)));
                Datum::Map(entries.collect::<Result<_, String>>()?)
            }
            (_, Value::Null) => return Err("the Avro schema does not allow a null".into()),
            _ => return Err(format!("the {} `{value}` does not fit the Avro schema", value.type_name())),
        })
    }
}

/// The first variant of a union that fits. Null is tried last, since it rarely does and its refusal says the least.
fn pick(variants: &[AvroSchema], pack: impl Fn(&AvroSchema) -> Result<Datum, String>) -> Result<Datum, String> {
    let of_kind = |null| (0..).zip(variants).filter(move |(_, variant)| matches!(variant, AvroSchema::Null) == null);
    let mut first_refusal = None;
    for (index, variant) in of_kind(false).chain(of_kind(true)) {
        match pack(variant) {
            Ok(datum) => return Ok(Datum::Union(index, Box::new(datum))),
            Err(refusal) => _ = first_refusal.get_or_insert(refusal),
        }
    }
    Err(first_refusal.unwrap_or_else(|| "a union in the Avro schema is empty".into()))
}
