//! Values as JSON. JsonStorage cannot serve here, since it refuses rows without a schema and turns maps into text.

use serde::{Serialize, Serializer};
use snout_data::{Schema, Type, Value};

use super::column_name;

/// An object, or an array if the row has no schema.
pub(super) struct Row<'a> {
    pub cells: &'a [Value],
    pub schema: Option<&'a Schema>,
}

struct Typed<'a> {
    value: &'a Value,
    ty: Option<&'a Type>,
}

impl Serialize for Row<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Some(fields) = self.schema.filter(|fields| !fields.is_empty()) else {
            return serializer.collect_seq(self.cells.iter().map(|value| Typed { value, ty: None }));
        };
        serializer.collect_map((0..fields.len().max(self.cells.len())).map(|column| {
            let value = self.cells.get(column).unwrap_or(&Value::Null);
            (column_name(fields, column), Typed { value, ty: fields.get(column).map(|field| &field.ty) })
        }))
    }
}

impl Serialize for Typed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let schema = self.ty.and_then(Type::fields);
        match self.value {
            Value::Null => serializer.serialize_none(),
            Value::Boolean(truth) => serializer.serialize_bool(*truth),
            Value::Int(number) => serializer.serialize_i32(*number),
            Value::Long(number) => serializer.serialize_i64(*number),
            Value::Float(number) if number.is_finite() => serializer.serialize_f32(*number),
            Value::Double(number) if number.is_finite() => serializer.serialize_f64(*number),
            Value::Tuple(cells) => Row { cells, schema }.serialize(serializer),
            Value::Bag(bag) => serializer.collect_seq(bag.rows().map(|cells| Row { cells, schema })),
            Value::Map(map) => {
                let ty = if let Some(Type::Map(Some(field))) = self.ty { Some(&field.ty) } else { None };
                serializer.collect_map(map.entries().map(|(key, value)| (&**key, Typed { value, ty })))
            }
            // Big numbers are text too, since most readers would round them.
            other => serializer.collect_str(other),
        }
    }
}
