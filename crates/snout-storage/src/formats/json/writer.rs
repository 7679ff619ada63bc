//! JsonStorage.

use std::io::Write;

use snout_data::{Field, Schema, Type, Value};

use super::tokens::plain_length;
use crate::formats::{required_schema, reread_names};
use crate::{Folder, FormatError, RecordFormat, StoreSite, write_schema_files};

pub(crate) struct JsonWriter {
    schema: Schema,
    members: Vec<Member>,
}

struct Member {
    /// In quotes, and with its colon.
    key: Vec<u8>,
    ty: Type,
    /// Those of its tuples, if they have a schema.
    members: Option<Vec<Member>>,
}

fn members(fields: &[Field]) -> Vec<Member> {
    let member = |(field, name): (&Field, String)| {
        let mut key = Vec::new();
        write_string(&name, &mut key);
        key.push(b':');
        Member { key, ty: field.ty.clone(), members: field.ty.fields().map(|fields| members(fields)) }
    };
    fields.iter().zip(reread_names(fields)).map(member).collect()
}

impl JsonWriter {
    pub(crate) fn new(site: &StoreSite<'_>) -> Result<JsonWriter, FormatError> {
        let schema = required_schema(site.schema, "JsonStorage")?;
        Ok(JsonWriter { schema: schema.clone(), members: members(schema) })
    }
}

impl RecordFormat for JsonWriter {
    fn write(&self, row: &[Value], out: &mut Vec<u8>) -> Result<(), FormatError> {
        write_object(&self.members, row, out).map(|()| out.push(b'\n'))
    }

    fn finish(&self, folder: &mut dyn Folder) -> Result<(), FormatError> {
        Ok(write_schema_files(folder, &self.schema, b'\t')?)
    }
}

fn write_list<T>(
    [open, close]: [u8; 2],
    items: impl IntoIterator<Item = T>,
    out: &mut Vec<u8>,
    write_item: impl Fn(T, &mut Vec<u8>) -> Result<(), FormatError>,
) -> Result<(), FormatError> {
    out.push(open);
    for (index, item) in items.into_iter().enumerate() {
        out.extend((index > 0).then_some(b','));
        write_item(item, out)?;
    }
    out.push(close);
    Ok(())
}

fn write_object(members: &[Member], cells: &[Value], out: &mut Vec<u8>) -> Result<(), FormatError> {
    write_list(*b"{}", members.iter().enumerate(), out, |(index, member), out| {
        out.extend_from_slice(&member.key);
        write_value(member, cells.get(index).unwrap_or(&Value::Null), out)
    })
}

fn write_value(member: &Member, value: &Value, out: &mut Vec<u8>) -> Result<(), FormatError> {
    let fault = |cause: &str| {
        let key = String::from_utf8_lossy(&member.key[..member.key.len() - 1]);
        FormatError::Invalid(format!("JsonStorage cannot write the field {key}: {cause}"))
    };
    let inner = || member.members.as_deref().ok_or_else(|| fault("the fields inside it are not declared"));
    match value {
        Value::Null => out.extend_from_slice(b"null"),
        _ if matches!(member.ty, Type::Bytearray | Type::Unset | Type::DateTime) => {
            write_string(&value.java_string(), out)
        }
        _ if value.type_name() != member.ty.keyword() => {
            return Err(fault(&format!(
                "it is declared {}, but holds the {} `{value}`",
                member.ty.keyword(),
                value.type_name()
            )));
        }
        Value::Chararray(text) => write_string(text, out),
        Value::Float(number) if !number.is_finite() => write_string(&value.to_string(), out),
        Value::Double(number) if !number.is_finite() => write_string(&value.to_string(), out),
        Value::Tuple(cells) => write_object(inner()?, cells, out)?,
        Value::Bag(bag) => write_list(*b"[]", bag.rows(), out, |row, out| write_object(inner()?, row, out))?,
        Value::Map(map) => write_list(*b"{}", map.in_java_order(), out, |(key, value), out| {
            write_string(key, out);
            out.push(b':');
            match value {
                Value::Null => out.extend_from_slice(b"null"),
                _ => write_string(&value.java_string(), out),
            }
            Ok(())
        })?,
        _ => value.write_text(out),
    }
    Ok(())
}

/// Escapes as Jackson does: in capitals, and with characters past U+FFFF as surrogate pairs.
fn write_string(text: &str, out: &mut Vec<u8>) {
    out.push(b'"');
    if text.is_ascii() && plain_length(text.as_bytes()) == text.len() {
        out.extend_from_slice(text.as_bytes());
    } else {
        text.chars().for_each(|character| write_character(character, out));
    }
    out.push(b'"');
}

fn write_character(character: char, out: &mut Vec<u8>) {
    match "\"\\\u{8}\u{c}\n\r\t".find(character) {
        Some(index) => out.extend([b'\\', b"\"\\bfnrt"[index]]),
        None if (' '..='\u{ffff}').contains(&character) => out.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        // Writing to a vector cannot fail.
        None => character.encode_utf16(&mut [0; 2]).iter().for_each(|unit| _ = write!(out, "\\u{unit:04X}")),
    }
}
