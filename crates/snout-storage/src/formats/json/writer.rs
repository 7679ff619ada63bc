//! JsonStorage.

use std::io::Write;

use snout_data::{Bag, Field, Map, Schema, Type, Value};

use super::tokens::plain_length;
use crate::formats::{required_schema, reread_names};
use crate::{Folder, FormatError, RecordFormat, StoreSite, Storer, write_schema_files};

pub(super) fn storer(site: &StoreSite<'_>) -> Result<Storer, FormatError> {
    let schema = required_schema(site.schema, "JsonStorage")?;
    Ok(Storer::Records(Box::new(JsonWriter { schema: schema.clone(), members: members(schema) })))
}

struct JsonWriter {
    schema: Schema,
    members: Vec<JsonField>,
}

struct JsonField {
    /// The name in quotes, followed by its colon.
    key: Vec<u8>,
    ty: Type,
    /// The fields of the tuple, or of the bag's tuples, if they are declared.
    members: Option<Vec<JsonField>>,
}

fn members(fields: &[Field]) -> Vec<JsonField> {
    let mut all = Vec::with_capacity(fields.len());
    for (field, name) in fields.iter().zip(reread_names(fields)) {
        let mut key = Vec::new();
        write_string(&name, &mut key);
        key.push(b':');
        all.push(JsonField { key, ty: field.ty.clone(), members: field.ty.fields().map(|inner| members(inner)) });
    }
    all
}

impl JsonField {
    fn fault(&self, cause: &str) -> FormatError {
        let key = String::from_utf8_lossy(&self.key[..self.key.len() - 1]);
        FormatError::Invalid(format!("JsonStorage cannot write the field {key}: {cause}"))
    }

    fn inner_fields(&self) -> Result<&[JsonField], FormatError> {
        self.members.as_deref().ok_or_else(|| self.fault("the fields inside it are not declared"))
    }
}

impl RecordFormat for JsonWriter {
    fn write(&self, row: &[Value], out: &mut Vec<u8>) -> Result<(), FormatError> {
        write_object(&self.members, row, out)?;
        out.push(b'\n');
        Ok(())
    }

    fn finish(&self, folder: &mut dyn Folder) -> Result<(), FormatError> {
        Ok(write_schema_files(folder, &self.schema, b'\t')?)
    }
}

fn write_object(members: &[JsonField], cells: &[Value], out: &mut Vec<u8>) -> Result<(), FormatError> {
    out.push(b'{');
    for (index, member) in members.iter().enumerate() {
        write_comma_before(index, out);
        out.extend_from_slice(&member.key);
        write_value(member, cells.get(index).unwrap_or(&Value::Null), out)?;
    }
    out.push(b'}');
    Ok(())
}

fn write_bag(member: &JsonField, bag: &Bag, out: &mut Vec<u8>) -> Result<(), FormatError> {
    out.push(b'[');
    for (index, row) in bag.rows().enumerate() {
        write_comma_before(index, out);
        write_object(member.inner_fields()?, row, out)?;
    }
    out.push(b']');
    Ok(())
}

/// Every value becomes a string. See the conformance case storage/jsonstorage-nested-values.
fn write_map(map: &Map, out: &mut Vec<u8>) {
    out.push(b'{');
    for (index, (key, value)) in map.in_java_order().into_iter().enumerate() {
        write_comma_before(index, out);
        write_string(key, out);
        out.push(b':');
        match value {
            Value::Null => out.extend_from_slice(b"null"),
            _ => write_string(&value.java_string(), out),
        }
    }
    out.push(b'}');
}

fn write_comma_before(index: usize, out: &mut Vec<u8>) {
    if index > 0 {
        out.push(b',');
    }
}

fn write_value(member: &JsonField, value: &Value, out: &mut Vec<u8>) -> Result<(), FormatError> {
    match value {
        Value::Null => out.extend_from_slice(b"null"),
        _ if matches!(member.ty, Type::Bytearray | Type::Unset | Type::DateTime) => {
            write_string(&value.java_string(), out)
        }
        _ if value.type_name() != member.ty.keyword() => {
            let (declared, held) = (member.ty.keyword(), value.type_name());
            return Err(member.fault(&format!("it is declared {declared}, but holds the {held} `{value}`")));
        }
        Value::Chararray(text) => write_string(text, out),
        Value::Float(number) if !number.is_finite() => write_string(&value.to_string(), out),
        Value::Double(number) if !number.is_finite() => write_string(&value.to_string(), out),
        Value::Tuple(cells) => write_object(member.inner_fields()?, cells, out)?,
        Value::Bag(bag) => write_bag(member, bag, out)?,
        Value::Map(map) => write_map(map, out),
        _ => value.write_text(out),
    }
    Ok(())
}

/// Escapes as Jackson does: in capitals, and with characters past U+FFFF as surrogate pairs.
/// See the conformance case storage-more/jsonstorage-escapes-and-specials.
fn write_string(text: &str, out: &mut Vec<u8>) {
    out.push(b'"');
    if text.is_ascii() && plain_length(text.as_bytes()) == text.len() {
        out.extend_from_slice(text.as_bytes());
    } else {
        for character in text.chars() {
            write_character(character, out);
        }
    }
    out.push(b'"');
}

fn write_character(character: char, out: &mut Vec<u8>) {
    match "\"\\\u{8}\u{c}\n\r\t".find(character) {
        Some(index) => out.extend([b'\\', b"\"\\bfnrt"[index]]),
        None if (' '..='\u{ffff}').contains(&character) => out.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        None => {
            for unit in character.encode_utf16(&mut [0; 2]) {
                // Writing to a vector cannot fail.
                _ = write!(out, "\\u{unit:04X}");
            }
        }
    }
}
