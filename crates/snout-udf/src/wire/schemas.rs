//! A schema travels as a tuple of fields, and a field as a tuple of its name, its type's name and its own schema.

use std::sync::Arc;

use snout_data::{Field, FieldName, Schema, Type, Value};

pub(crate) fn schema_value(fields: Option<&[Field]>) -> Value {
    fields.map_or(Value::Null, |fields| Value::Tuple(fields.iter().map(field_value).collect()))
}

fn field_value(field: &Field) -> Value {
    let name = match &field.name {
        FieldName::Named(name) | FieldName::Numbered(name) | FieldName::Late(name) => {
            Value::Chararray(name.as_str().into())
        }
        FieldName::Unnamed | FieldName::Unseen(_) => Value::Null,
    };
    let inner = match &field.ty {
        Type::Tuple(schema) => schema.as_deref(),
        Type::Bag(inner) | Type::Map(inner) => inner.as_deref().map(std::slice::from_ref),
        _ => None,
    };
    let ty = if field.ty.unseen_cause().is_some() { &Type::Bytearray } else { &field.ty };
    Value::Tuple(vec![name, Value::Chararray(ty.keyword().into()), schema_value(inner)].into())
}

pub(crate) fn schema_from(value: &Value) -> Option<Schema> {
    let Value::Tuple(fields) = value else { return None };
    fields.iter().map(field_from).collect()
}

pub(crate) fn field_from(value: &Value) -> Option<Field> {
    let Value::Tuple(parts) = value else { return None };
    let [name, Value::Chararray(keyword), inner] = &parts[..] else { return None };
    let inner = schema_from(inner);

    let ty = match &**keyword {
        "tuple" => Type::Tuple(inner),
        "bag" => Type::Bag(only_field(inner)),
        "map" => Type::Map(only_field(inner)),
        keyword => Type::SIMPLE.into_iter().find(|ty| ty.keyword() == keyword).unwrap_or(Type::Unset),
    };
    Some(match name {
        Value::Chararray(name) => Field::named(&**name, ty),
        _ => Field::unnamed(ty),
    })
}

/// The one field that the schema of a bag or a map has.
fn only_field(schema: Option<Schema>) -> Option<Arc<Field>> {
    Some(Arc::new(schema?.first()?.clone()))
}
