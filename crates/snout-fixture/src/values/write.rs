//! Spells values so that reading them gives them again.

use snout_data::{Field, Map, Type, Value};
use toml_writer::{ToTomlValue, TomlStringBuilder};

use super::{column_name, columns, type_at, value_type};
use crate::format::key_text;
use crate::{Literal, LiteralKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    /// A value keeps its very type, even in a column that has none.
    Given,
    /// Enough to tell the value from any other that a test could get.
    Expected,
    /// Like `Expected`, but a null is `null`.
    Shown,
}

impl Style {
    /// A row that leaves out some columns names the others.
    pub(crate) fn partial_row(self, cells: &[Option<Value>], fields: Option<&[Field]>) -> String {
        if let Some(whole) = cells.iter().cloned().collect::<Option<Vec<_>>>() {
            return self.row(&whole, fields);
        }
        let mut named = Vec::new();
        for (index, cell) in cells.iter().enumerate() {
            if let Some(value) = cell {
                named.push((column_name(fields, index), self.value(value, type_at(fields, index))));
            }
        }
        table(named.into_iter())
    }

    pub(crate) fn row(self, cells: &[Value], fields: Option<&[Field]>) -> String {
        if fields.is_some_and(|fields| fields.len() != cells.len()) {
            return tagged("tuple", &self.row(cells, None));
        }
        array(cells.iter().enumerate().map(|(index, cell)| self.value(cell, type_at(fields, index))))
    }

    pub(crate) fn value(self, value: &Value, ty: &Type) -> String {
        let (fits, is_untyped) = (value.type_name() == ty.keyword(), ty.is_untyped());
        let fields = if fits { columns(ty.fields()) } else { None };
        let (text, shows_its_type) = match value {
            Value::Null => return if self == Style::Shown { "null" } else { "{}" }.to_owned(),
            Value::Bytearray(bytes) => match str::from_utf8(bytes) {
                Ok(text) => (untyped(text), true),
                Err(_) => {
                    return tagged("hex", &string(&bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>()));
                }
            },
            Value::Map(map) if map.is_empty() || looks_tagged(map) => return tagged("map", &self.map(map, ty)),
            Value::Map(map) => (self.map(map, ty), true),
            Value::Bag(bag) => (array(bag.rows().map(|row| self.row(row, fields))), true),
            Value::Tuple(cells) => {
                let looks_like_bag = cells.iter().all(|cell| matches!(cell, Value::Tuple(_) | Value::Bag(_)));
                (self.row(cells, fields), !looks_like_bag)
            }
            _ => (simple(value), self != Style::Given),
        };
        if fits || is_untyped && shows_its_type { text } else { tagged(value.type_name(), &text) }
    }

    fn map(self, map: &Map, ty: &Type) -> String {
        table(
            map.in_arrival_order().into_iter().map(|(key, value)| (key.to_string(), self.value(value, value_type(ty)))),
        )
    }
}

fn simple(value: &Value) -> String {
    let text = value.to_string();
    match value {
        Value::Chararray(_) | Value::BigDecimal(_) => string(&text),
        Value::BigInteger(_) if text.parse::<i64>().is_err() => string(&text),
        Value::Float(number) => format!("{number:?}").to_ascii_lowercase(),
        Value::Double(number) => format!("{number:?}").to_ascii_lowercase(),
        Value::DateTime(_) => {
            let text = text.replacen(".000", "", 1);
            if Literal::parse(&text).is_some() { text } else { string(&text) }
        }
        _ => text,
    }
}

/// A number needs no quotes, if TOML keeps its spelling.
fn untyped(text: &str) -> String {
    if text.len() < 19
        && text.ends_with(|last: char| last.is_ascii_digit())
        && let Some(literal) = Literal::parse(text)
        && let LiteralKind::Integer(spelling) | LiteralKind::Float(spelling) = literal.kind
        && spelling == text
    {
        return spelling;
    }
    string(text)
}

fn looks_tagged(map: &Map) -> bool {
    map.len() == 2 && map.get("as").is_some() && map.get("value").is_some()
}

pub(crate) fn string(text: &str) -> String {
    TomlStringBuilder::new(text).as_basic().to_toml_value()
}

fn tagged(tag: &str, value: &str) -> String {
    format!("{{ as = \"{tag}\", value = {value} }}")
}

fn array(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(", "))
}

fn table(entries: impl Iterator<Item = (String, String)>) -> String {
    let entries: Vec<_> = entries.map(|(key, value)| format!("{} = {value}", key_text(&key))).collect();
    if entries.is_empty() { "{}".to_owned() } else { format!("{{ {} }}", entries.join(", ")) }
}
