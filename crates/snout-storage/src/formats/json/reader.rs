//! JsonLoader, which takes values by their position. See the conformance case
//! storage/jsonloader-reads-fields-by-position.

use std::sync::Arc;

use jiff::tz::TimeZone;
use snout_data::{
    BagBuilder, DateTime, Field, Name, Text, Type, Value, cast, parse_big_decimal, parse_double, parse_int, parse_long,
};

use super::tokens::{Token, TokenKind, Tokens};
use crate::{FormatError, LineFormat, LoadSite, Loader, Parsed, Row};

pub(super) fn loader(site: &LoadSite<'_>) -> Result<Loader, FormatError> {
    let mut fields = site.own_fields("JsonLoader")?;
    let names = fields.iter().filter_map(|(field, _)| field.name().cloned()).collect();
    // A field depends on those before it, but not on those after.
    while let Some((_, false)) = fields.last() {
        fields.pop();
    }
    Ok(Loader::Lines(Box::new(JsonReader { fields, names, zone: site.zone.clone() })))
}

struct JsonReader {
    /// Each field up to the last that is needed, with whether it is needed.
    fields: Vec<(Field, bool)>,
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
            for (field, needed) in &self.fields {
                let Some(key) = tokens.next() else { break };
                is_misread |= self.misplaced(key, field).is_some();
                if self.push_value_after(key, &mut tokens, &field.ty, *needed, row).is_none() {
                    break;
                }
            }
        }
        is_misread |= row.width() < self.fields.len();
        while row.width() < self.fields.len() {
            row.push(Value::Null);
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
    #[inline(always)]
    fn field(&self, tokens: &mut Tokens<'_>, ty: &Type, needed: bool) -> Option<Value> {
        self.value_after(tokens.next()?, tokens, ty, needed)
    }

    /// As [`JsonReader::value_after`], but a string goes into the row without an allocation.
    #[inline(always)]
    fn push_value_after(
        &self,
        key: Token<'_>,
        tokens: &mut Tokens<'_>,
        ty: &Type,
        needed: bool,
        row: &mut Row<'_>,
    ) -> Option<()> {
        if !needed || !matches!(ty, Type::Chararray) || key.kind == TokenKind::Null {
            row.push(self.value_after(key, tokens, ty, needed)?);
            return Some(());
        }
        match tokens.next()? {
            Token { kind: TokenKind::Null, .. } => row.push(Value::Null),
            token => row.push_chararray(&token.text()?),
        }
        Some(())
    }

    #[inline(always)]
    fn value_after(&self, key: Token<'_>, tokens: &mut Tokens<'_>, ty: &Type, needed: bool) -> Option<Value> {
        if key.kind == TokenKind::Null {
            return Some(Value::Null);
        }
        let token = tokens.next()?;
        match ty {
            Type::Map(_) | Type::Tuple(_) | Type::Bag(_) => self.nested(tokens, token.kind, ty),
            Type::Chararray | Type::Bytearray if !needed && token.raw.is_ascii() => Some(Value::Null),
            Type::Float | Type::Double if !needed && matches!(token.kind, TokenKind::Integer | TokenKind::Decimal) => {
                Some(Value::Null)
            }
            _ => self.simple(token, ty),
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

    fn nested(&self, tokens: &mut Tokens<'_>, first: TokenKind, ty: &Type) -> Option<Value> {
        match (first, ty) {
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
            _ => Some(Value::Null),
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
