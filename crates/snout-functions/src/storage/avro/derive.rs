//! The Avro schema that AvroStorage makes from a relation's.

use rustc_hash::FxHashSet;
use serde_json::{Value as Json, json};
use snout_data::{Field, FieldName, Schema, Type};

use super::{AvroOptions, AvroSchema};

impl AvroOptions {
    pub fn derive_schema(&self, row: &Schema) -> Result<AvroSchema, String> {
        if let Some(cause) = &self.schema_error {
            return Err(format!("its Avro schema is not valid: {cause}"));
        }
        let mut builder = SchemaBuilder { options: self, records: FxHashSet::default() };
        let mut json = match &row[..] {
            [only] if self.piggybank => builder.type_of(&only.ty, "")?,
            _ => builder.record(Some(row), self.record_name.as_deref().unwrap_or("pig_output"))?,
        };
        if let Some(namespace) = &self.namespace {
            json["namespace"] = namespace.as_str().into();
        }
        let schema = AvroSchema::from_json(json)?;
        match schema.illegal_name() {
            Some(name) => Err(format!("Avro does not allow the name `{name}`")),
            None => Ok(schema),
        }
    }
}

struct SchemaBuilder<'a> {
    options: &'a AvroOptions,
    /// The names that records have taken.
    records: FxHashSet<String>,
}

impl SchemaBuilder<'_> {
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
                None if !piggybank && needs_name(field) => {
                    return Err(format!("`${index}` has no name that Avro allows; give it one with AS"));
                }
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
            // A type that cannot be seen may be any that Avro has.
            Type::Unseen(_) | Type::UnseenColumns(_) => "bytes".into(),
            Type::DateTime if !piggybank => "long".into(),
            Type::Tuple(fields) => self.record(fields.as_ref(), name)?,
            Type::Bag(Some(tuple)) if piggybank => {
                let is_wrapper = tuple.name().is_some_and(|name| name == "PIG_WRAPPER");
                let item = match tuple.ty.fields() {
                    Some(fields) if is_wrapper && !fields.is_empty() => &fields[0],
                    _ => tuple,
                };
                json!({ "type": "array", "items": self.type_of(&item.ty, name)? })
            }
            Type::Bag(_) => json!({ "type": "array", "items": self.record(ty.fields(), name)? }),
            Type::Map(Some(inner))
                if matches!(&inner.ty, Type::Bag(Some(tuple)) if needs_name(tuple)) && !piggybank =>
            {
                return Err(format!("the tuple of the bags in the map `{name}` has no name"));
            }
            Type::Map(Some(inner)) if !piggybank => json!({ "type": "map", "values": self.type_of(&inner.ty, name)? }),
            Type::Map(_) if piggybank => return Err(format!("the map `{name}` needs the `schema` option")),
            Type::Map(_) => return Err(format!("the map `{name}` does not declare the type of its values")),
            _ => return Err(format!("`{name}` is a {}, for which Avro has no type", ty.keyword())),
        };
        Ok(if self.options.never_null { plain } else { json!(["null", plain]) })
    }
}

/// Pig cannot make up a name for a tuple, and the one that it makes up for a function's result has dots. See the
/// conformance case avro/store-unnamed-tuple-with-given-schema.
fn needs_name(field: &Field) -> bool {
    match &field.name {
        FieldName::Unnamed => matches!(field.ty, Type::Tuple(_)),
        FieldName::Numbered(stem) => stem.contains('.'),
        _ => false,
    }
}
