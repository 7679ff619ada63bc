//! Values as JSON that loses nothing. One that JSON has no type for is an object whose only key names its type.

use serde::{Serialize, Serializer};
use snout_data::Value;

pub(super) struct Cells<'a>(pub(super) &'a [Value]);

struct Cell<'a>(&'a Value);

impl Serialize for Cells<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(Cell))
    }
}

impl Serialize for Cell<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Null => serializer.serialize_none(),
            Value::Boolean(truth) => serializer.serialize_bool(*truth),
            Value::Int(number) => serializer.serialize_i32(*number),
            Value::Long(number) => serializer.serialize_i64(*number),
            Value::Float(number) if number.is_finite() => serializer.serialize_f32(*number),
            Value::Double(number) if number.is_finite() => serializer.serialize_f64(*number),
            Value::Float(_) | Value::Double(_) => tagged(serializer, "double", self.0.to_string()),
            Value::BigInteger(_) => tagged(serializer, "biginteger", self.0.to_string()),
            Value::BigDecimal(_) => tagged(serializer, "bigdecimal", self.0.to_string()),
            Value::DateTime(time) => tagged(serializer, "datetime", [time.local_millis(), time.offset_millis()]),
            Value::Chararray(text) => serializer.serialize_str(text),
            // Latin-1 has a character for every byte.
            Value::Bytearray(bytes) => {
                tagged(serializer, "bytearray", bytes.iter().copied().map(char::from).collect::<String>())
            }
            Value::Tuple(cells) => tagged(serializer, "tuple", Cells(cells)),
            Value::Bag(bag) => tagged(serializer, "bag", bag.rows().map(Cells).collect::<Vec<_>>()),
            Value::Map(map) => {
                let entries: Vec<_> = map.entries().map(|(key, value)| (&**key, Cell(value))).collect();
                tagged(serializer, "map", entries)
            }
        }
    }
}

fn tagged<S: Serializer>(serializer: S, tag: &str, content: impl Serialize) -> Result<S::Ok, S::Error> {
    serializer.collect_map([(tag, content)])
}
