//! JsonLoader, which takes values by their position. See the conformance case
//! storage/jsonloader-reads-fields-by-position.

use std::sync::Arc;

use jiff::tz::TimeZone;
use snout_data::{
    BagBuilder, DateTime, Field, Name, Text, Type, Value, cast, parse_big_decimal, parse_double, parse_int, parse_long,
};

use super::tokens::{Token, TokenKind, Tokens, UsualKey};
use crate::{FormatError, LineFormat, LoadSite, Loader, Parsed, Row};

pub(super) fn loader(site: &LoadSite<'_>) -> Result<Loader, FormatError> {
    let mut fields = site.own_fields("JsonLoader")?;
    let names = fields.iter().filter_map(|(field, _)| field.name().cloned()).collect();
    // A field depends on those before it, but not on those after.
    while let Some((_, false)) = fields.last() {
        fields.pop();
    }
    let keys = fields.iter().map(|(field, _)| UsualKey::new(field.name()?)).collect();
    Ok(Loader::Lines(Box::new(JsonReader { fields, keys, names, zone: site.zone.clone() })))
}

struct JsonReader {
    /// Each field up to the last that is needed, with whether it is needed.
    fields: Vec<(Field, bool)>,
    /// For each of those, the key that it most likely has.
    keys: Vec<Option<UsualKey>>,
    /// The names of all the schema's fields.
    names: Vec<Name>,
    zone: TimeZone,
}

impl LineFormat for JsonReader {
    /// A line that goes wrong keeps the fields that were read before.
    fn parse(&self, line: &[u8], row: &mut Row<'_>) -> Result<Parsed, FormatError> {
        let mut tokens = Tokens::new(line);
        let mut is_misread = false;
        if tokens.next().is_some_and(|token| token.kind == TokenKind::StartObject) {
            for ((field, needed), usual_key) in self.fields.iter().zip(&self.keys) {
                if !usual_key.as_ref().is_some_and(|key| tokens.take_key(key)) {
                    let Some(key) = tokens.next() else { break };
                    is_misread |= self.misplaced(key, field).is_some();
                    if key.kind == TokenKind::Null {
                        row.push_null();
                        continue;
                    }
                }
                if self.push_value(&mut tokens, &field.ty, *needed, row).is_none() {
                    break;
                }
            }
        }
        is_misread |= row.width() < self.fields.len();
        while row.width() < self.fields.len() {
            row.push_null();
        }
        Ok(if is_misread { Parsed::MisreadRow } else { Parsed::Row })
    }

    fn misreading(&self, line: &[u8]) -> Option<String> {
        let mut tokens = Tokens::new(line);
        if line.trim_ascii().is_empty() {
            return Some("is blank, and so gives a row of nulls".to_owned());
        }
        if tokens.next().is_none_or(|token| token.kind != TokenKind::StartObject) {
            return Some("is not a JSON object, and so gives a row of nulls".to_owned());
        }
        for (field, needed) in &self.fields {
            let name = field.name().map_or("a field", Name::as_str);
            if let Some(key) = tokens.clone().next()
                && let Some(key) = self.misplaced(key, field)
            {
                return Some(format!("has `{key}` in the place of `{name}`, and JsonLoader takes values by position"));
            }
            if self.field(&mut tokens, &field.ty, *needed).is_none() {
                return Some(format!("has no {} for `{name}`, so the row is null from there on", field.ty.keyword()));
            }
        }
        None
    }
}

impl JsonReader {
    /// The name of another field of the schema, if the key that stands in this field's place spells it.
    #[inline(always)]
    fn misplaced(&self, key: Token<'_>, field: &Field) -> Option<&Name> {
        let (TokenKind::Key, [_, spelled @ .., _]) = (key.kind, key.raw) else { return None };
        if field.name().is_some_and(|name| name.as_bytes() == spelled) {
            return None;
        }
        self.names.iter().find(|name| name.as_bytes() == spelled)
    }

    /// Takes two tokens, which should be a key and a value. `None` ends the row.
    fn field(&self, tokens: &mut Tokens<'_>, ty: &Type, needed: bool) -> Option<Value> {
        if tokens.next()?.kind == TokenKind::Null {
            return Some(Value::Null);
        }
        let token = tokens.next()?;
        if !needed && is_surely_readable(token, ty) { Some(Value::Null) } else { self.value(token, tokens, ty) }
    }

    /// Takes the value after a key. A string goes into the row without an allocation.
    #[inline(always)]
    fn push_value(&self, tokens: &mut Tokens<'_>, ty: &Type, needed: bool, row: &mut Row<'_>) -> Option<()> {
        let token = tokens.next()?;
        match (token.kind, ty) {
            _ if !needed && is_surely_readable(token, ty) => row.push_null(),
            (TokenKind::String, Type::Chararray) => match token.plain_text() {
                Some(text) => row.push_utf8(text),
                None => row.push_chararray(&token.text()?),
            },
            _ => row.push(self.value(token, tokens, ty)?),
        }
        Some(())
    }

    #[inline(always)]
    fn value(&self, first: Token<'_>, tokens: &mut Tokens<'_>, ty: &Type) -> Option<Value> {
        match ty {
            Type::Map(_) | Type::Tuple(_) | Type::Bag(_) => self.nested(tokens, first, ty),
            _ => self.simple(first, ty),
        }
    }

    #[inline(always)]
    fn simple(&self, token: Token<'_>, ty: &Type) -> Option<Value> {
        Some(match (token.kind, ty) {
            (TokenKind::Null, _) => Value::Null,
            (_, Type::Chararray) => Value::Chararray(token.text()?.as_ref().into()),
            (TokenKind::Integer | TokenKind::Decimal, Type::Int) => Value::Int(parse_int(token.raw)?),
            (TokenKind::Integer, Type::Long) if token.raw.len() > 18 => Value::Long(token.text()?.parse().ok()?),
            (TokenKind::Integer | TokenKind::Decimal, Type::Long) => Value::Long(parse_long(token.raw)?),
            (TokenKind::Integer, Type::Float | Type::Double) if token.raw == b"-0" => {
                cast(&Value::Int(0), ty, &self.zone).ok()?
            }
            (TokenKind::Integer | TokenKind::Decimal, Type::Double) => Value::Double(parse_double(token.raw)?),
            (TokenKind::Integer | TokenKind::Decimal, Type::Float) => Value::Float(parse_double(token.raw)? as f32),
            (TokenKind::Boolean, Type::Boolean) => Value::Boolean(token.raw == b"true"),
            (_, Type::Bytearray | Type::Unset) => Value::Bytearray(token.text()?.as_bytes().into()),
            (TokenKind::Integer | TokenKind::Decimal, Type::BigInteger) | (_, Type::BigDecimal) => {
                cast(&Value::BigDecimal(Arc::new(parse_big_decimal(&token.text()?)?)), ty, &self.zone).ok()?
            }
            (_, Type::DateTime) => {
                Value::DateTime(DateTime::parse_iso(&token.text().filter(|text| !text.contains(' '))?, &self.zone)?)
            }
            _ => return None,
        })
    }

    fn nested(&self, tokens: &mut Tokens<'_>, first: Token<'_>, ty: &Type) -> Option<Value> {
        match (first.kind, ty) {
            (TokenKind::StartObject, Type::Map(_)) => map(tokens),
            (TokenKind::StartObject, Type::Tuple(_)) => {
                let mut cells = Vec::new();
                Some(if self.object(tokens, ty.fields()?, &mut cells)? {
                    Value::Tuple(cells.into())
                } else {
                    Value::Null
                })
            }
            (TokenKind::StartArray, Type::Bag(_)) => self.bag(tokens, ty.fields()?),
            _ => first.text().map(|_| Value::Null),
        }
    }

    /// Reads the fields, and gives whether the object ends after them.
    fn object(&self, tokens: &mut Tokens<'_>, fields: &[Field], cells: &mut Vec<Value>) -> Option<bool> {
        for field in fields {
            cells.push(self.field(tokens, &field.ty, true)?);
        }
        Some(tokens.next()?.kind == TokenKind::EndObject)
    }

    fn bag(&self, tokens: &mut Tokens<'_>, fields: &[Field]) -> Option<Value> {
        let (mut bag, mut cells) = (BagBuilder::default(), Vec::with_capacity(fields.len()));
        loop {
            let token = tokens.next()?;
            match token.kind {
                TokenKind::EndArray => return Some(Value::Bag(bag.finish())),
                TokenKind::StartObject if self.object(tokens, fields, &mut cells)? => {}
                TokenKind::StartObject => return Some(Value::Null),
                _ => cells.push(self.simple(token, &fields.first()?.ty)?),
            }
            cells.resize(fields.len(), Value::Null);
            bag.push(cells.drain(..));
        }
    }
}

/// Whether a value that nothing needs can be passed over, since reading it would not end the row.
#[inline(always)]
fn is_surely_readable(token: Token<'_>, ty: &Type) -> bool {
    match (ty, token.kind) {
        (Type::Chararray | Type::Bytearray, _) => token.raw.is_ascii(),
        (Type::Int, TokenKind::Integer) => token.raw.len() <= 9,
        (Type::Long, TokenKind::Integer) => token.raw.len() <= 18,
        (Type::Float | Type::Double, TokenKind::Integer | TokenKind::Decimal) => true,
        _ => false,
    }
}

/// The values are chararrays, whatever the schema says. The map ends at the first closing brace, and takes the keys
/// of an object inside it as its own. See the conformance case storage-more/jsonloader-odd-nesting.
fn map(tokens: &mut Tokens<'_>) -> Option<Value> {
    let (mut entries, mut key) = (Vec::new(), Text::default());
    loop {
        let token = tokens.next()?;
        match token.kind {
            TokenKind::EndObject => return Some(Value::Map(entries.into_iter().collect())),
            TokenKind::Key => key = token.text()?.as_ref().into(),
            TokenKind::Null => entries.push((key.clone(), Value::Null)),
            _ => entries.push((key.clone(), Value::Chararray(token.text()?.as_ref().into()))),
        }
    }
}
