//! JsonLoader, which takes values by their position.

use std::sync::Arc;

use jiff::tz::TimeZone;
use snout_data::{
    BagBuilder, DateTime, Field, Name, Text, Type, Value, cast, parse_big_decimal, parse_double, parse_int, parse_long,
};

use super::tokens::{Kind, Token, Tokens};
use crate::{FormatError, LineFormat, LoadSite, Parsed};

pub(crate) struct JsonReader {
    fields: Vec<(Field, bool)>,
    /// Those of all the fields, even past the last that is needed.
    names: Vec<Name>,
    zone: TimeZone,
}

impl LineFormat for JsonReader {
    /// A line that goes wrong keeps the fields that were read before.
    fn parse(&self, line: &[u8], row: &mut Vec<Value>) -> Result<Parsed, FormatError> {
        let mut tokens = Tokens::new(line);
        let mut is_misread = false;
        if tokens.next().is_some_and(|token| token.kind == Kind::StartObject) {
            for (field, needed) in &self.fields {
                let Some(key) = tokens.next() else { break };
                is_misread |= self.misplaced(key, field).is_some();
                let Some(value) = self.value_after(key, &mut tokens, &field.ty, *needed) else { break };
                row.push(value);
            }
        }
        is_misread |= row.len() < self.fields.len();
        row.resize(self.fields.len(), Value::Null);
        Ok(if is_misread { Parsed::MisreadRow } else { Parsed::Row })
    }

    fn misreading(&self, line: &[u8]) -> Option<String> {
        let mut tokens = Tokens::new(line);
        if line.trim_ascii().is_empty() {
            return Some("is blank, and so gives a row of nulls".to_owned());
        }
        if tokens.next().is_none_or(|token| token.kind != Kind::StartObject) {
            return Some("is not a JSON object, and so gives a row of nulls".to_owned());
        }
        self.fields.iter().find_map(|(field, needed)| {
            let name = field.name().map_or("a field", |name| name);
            if let Some(key) = tokens.clone().next().and_then(|key| self.misplaced(key, field)) {
                return Some(format!("has `{key}` in the place of `{name}`, and JsonLoader takes values by position"));
            }
            let is_read = self.field(&mut tokens, &field.ty, *needed).is_some();
            (!is_read).then(|| format!("has no {} for `{name}`, so the row is null from there on", field.ty.keyword()))
        })
    }
}

impl JsonReader {
    pub(crate) fn new(site: &LoadSite<'_>) -> Result<JsonReader, FormatError> {
        let mut fields = site.own_fields("JsonLoader")?;
        let names = fields.iter().filter_map(|(field, _)| field.name().cloned()).collect();
        // A field depends on those before it, but not on those after.
        fields.truncate(fields.iter().rposition(|(_, needed)| *needed).map_or(0, |last| last + 1));
        Ok(JsonReader { fields, names, zone: site.zone.clone() })
    }

    /// The name of another field of the schema, if the key that stands in this field's place spells it.
    #[inline(always)]
    fn misplaced(&self, key: Token<'_>, field: &Field) -> Option<&Name> {
        let (Kind::Key, [_, spelled @ .., _]) = (key.kind, key.raw) else { return None };
        if field.name().is_some_and(|name| name.as_bytes() == spelled) {
            return None;
        }
        self.names.iter().find(|name| name.as_bytes() == spelled)
    }

    /// Takes two tokens, which should be a key and a value. `None` ends the row.
    #[inline(always)]
    fn field(&self, tokens: &mut Tokens<'_>, ty: &Type, needed: bool) -> Option<Value> {
        self.value_after(tokens.next()?, tokens, ty, needed)
    }

    #[inline(always)]
    fn value_after(&self, key: Token<'_>, tokens: &mut Tokens<'_>, ty: &Type, needed: bool) -> Option<Value> {
        if key.kind == Kind::Null {
            return Some(Value::Null);
        }
        let token = tokens.next()?;
        match ty {
            Type::Map(_) | Type::Tuple(_) | Type::Bag(_) => self.nested(tokens, token.kind, ty),
            Type::Chararray | Type::Bytearray if !needed && token.raw.is_ascii() => Some(Value::Null),
            Type::Float | Type::Double if !needed && matches!(token.kind, Kind::Integer | Kind::Decimal) => {
                Some(Value::Null)
            }
            _ => self.simple(token, ty),
        }
    }

    #[inline(always)]
    fn simple(&self, token: Token<'_>, ty: &Type) -> Option<Value> {
        Some(match (token.kind, ty) {
            (Kind::Null, _) => Value::Null,
            (_, Type::Chararray) => Value::Chararray(token.text()?.as_ref().into()),
            (Kind::Integer | Kind::Decimal, Type::Int) => Value::Int(parse_int(token.raw)?),
            (Kind::Integer, Type::Long) if token.raw.len() > 18 => Value::Long(token.text()?.parse().ok()?),
            (Kind::Integer | Kind::Decimal, Type::Long) => Value::Long(parse_long(token.raw)?),
            (Kind::Integer, Type::Float | Type::Double) if token.raw == b"-0" => {
                cast(&Value::Int(0), ty, &self.zone).ok()?
            }
            (Kind::Integer | Kind::Decimal, Type::Double) => Value::Double(parse_double(token.raw)?),
            (Kind::Integer | Kind::Decimal, Type::Float) => Value::Float(parse_double(token.raw)? as f32),
            (Kind::Boolean, Type::Boolean) => Value::Boolean(token.raw == b"true"),
            (_, Type::Bytearray | Type::Unset) => Value::Bytearray(token.text()?.as_bytes().into()),
            (Kind::Integer | Kind::Decimal, Type::BigInteger) | (_, Type::BigDecimal) => {
                cast(&Value::BigDecimal(Arc::new(parse_big_decimal(&token.text()?)?)), ty, &self.zone).ok()?
            }
            (_, Type::DateTime) => {
                Value::DateTime(DateTime::parse_iso(&token.text().filter(|text| !text.contains(' '))?, &self.zone)?)
            }
            _ => return None,
        })
    }

    fn nested(&self, tokens: &mut Tokens<'_>, first: Kind, ty: &Type) -> Option<Value> {
        match (first, ty) {
            (Kind::StartObject, Type::Map(_)) => map(tokens),
            (Kind::StartObject, Type::Tuple(_)) => {
                let mut cells = Vec::new();
                Some(if self.object(tokens, ty.fields()?, &mut cells)? {
                    Value::Tuple(cells.into())
                } else {
                    Value::Null
                })
            }
            (Kind::StartArray, Type::Bag(_)) => self.bag(tokens, ty.fields()?),
            _ => Some(Value::Null),
        }
    }

    /// Reads the fields, and gives whether the object ends after them.
    fn object(&self, tokens: &mut Tokens<'_>, fields: &[Field], cells: &mut Vec<Value>) -> Option<bool> {
        for field in fields {
            cells.push(self.field(tokens, &field.ty, true)?);
        }
        Some(tokens.next()?.kind == Kind::EndObject)
    }

    fn bag(&self, tokens: &mut Tokens<'_>, fields: &[Field]) -> Option<Value> {
        let (mut bag, mut cells) = (BagBuilder::default(), Vec::with_capacity(fields.len()));
        loop {
            let token = tokens.next()?;
            match token.kind {
                Kind::EndArray => return Some(Value::Bag(bag.finish())),
                Kind::StartObject if self.object(tokens, fields, &mut cells)? => {}
                Kind::StartObject => return Some(Value::Null),
                _ => cells.push(self.simple(token, &fields.first()?.ty)?),
            }
            cells.resize(fields.len(), Value::Null);
            bag.push(cells.drain(..));
        }
    }
}

/// The values are chararrays, whatever the schema says. The map ends at the first closing brace, and takes the keys
/// of an object inside it as its own.
fn map(tokens: &mut Tokens<'_>) -> Option<Value> {
    let (mut entries, mut key) = (Vec::new(), Text::default());
    loop {
        let token = tokens.next()?;
        match token.kind {
            Kind::EndObject => return Some(Value::Map(entries.into_iter().collect())),
            Kind::Key => key = token.text()?.as_ref().into(),
            Kind::Null => entries.push((key.clone(), Value::Null)),
            _ => entries.push((key.clone(), Value::Chararray(token.text()?.as_ref().into()))),
        }
    }
}
