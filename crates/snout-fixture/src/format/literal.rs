//! TOML's values with their ranges, and with numbers as they are written.

use std::ops::Range;

use snout_syntax::{Code, TextRange, TextSize};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Mistake, Word};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Literal {
    pub kind: LiteralKind,
    pub at: TextRange,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LiteralKind {
    String(String),
    Integer(String),
    Float(String),
    Boolean(String),
    Datetime(String),
    Array(Vec<Literal>),
    /// In the order of the text. An empty one stands for null.
    Table(Vec<(Word, Literal)>),
    /// A cell of a row file, which has no type until its column gives it one.
    Cell(String),
}

impl Literal {
    /// As much of a document as can be read, and its first fault. Later ones mostly follow from that.
    pub(super) fn document(text: &str) -> (Vec<(Word, Literal)>, Option<Mistake>) {
        let (table, errors) = DeTable::parse_recoverable(text);
        let mistakes = errors.iter().map(|error| syntax_mistake(text, error));
        (entries(table.get_ref()), mistakes.min_by_key(|mistake| mistake.at.start()))
    }

    /// One value in TOML's spelling. Its ranges count from the start of `text`.
    pub(crate) fn parse(text: &str) -> Option<Literal> {
        DeValue::parse(text).ok().as_ref().map(Literal::of)
    }

    fn of(value: &Spanned<DeValue<'_>>) -> Literal {
        let kind = match value.get_ref() {
            DeValue::String(text) => LiteralKind::String(text.to_string()),
            DeValue::Integer(number) => match i128::from_str_radix(number.as_str(), number.radix()) {
                Ok(decimal) => LiteralKind::Integer(decimal.to_string()),
                Err(_) => LiteralKind::Integer(number.to_string()),
            },
            DeValue::Float(number) => LiteralKind::Float(number.as_str().to_owned()),
            DeValue::Boolean(truth) => LiteralKind::Boolean(truth.to_string()),
            DeValue::Datetime(instant) => LiteralKind::Datetime(instant.to_string()),
            DeValue::Array(items) => LiteralKind::Array(items.iter().map(Literal::of).collect()),
            DeValue::Table(table) => LiteralKind::Table(entries(table)),
        };
        Literal { kind, at: range(value.span()) }
    }

    /// The text of anything but an array or a table.
    pub(crate) fn text(&self) -> Option<&str> {
        match &self.kind {
            LiteralKind::Array(_) | LiteralKind::Table(_) => None,
            LiteralKind::String(text)
            | LiteralKind::Integer(text)
            | LiteralKind::Float(text)
            | LiteralKind::Boolean(text)
            | LiteralKind::Datetime(text)
            | LiteralKind::Cell(text) => Some(text),
        }
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(&self.kind, LiteralKind::Table(entries) if entries.is_empty())
    }

    /// Where the last of its parts ends. The range of a table that has a header is only that header.
    pub(super) fn end(&self) -> TextSize {
        let inner = match &self.kind {
            LiteralKind::Table(entries) => entries.iter().map(|(_, value)| value.end()).max(),
            LiteralKind::Array(items) => items.last().map(Literal::end),
            _ => None,
        };
        self.at.end().max(inner.unwrap_or_default())
    }

    pub(crate) fn noun(&self) -> &'static str {
        match self.kind {
            LiteralKind::String(_) | LiteralKind::Cell(_) => "a string",
            LiteralKind::Integer(_) => "a whole number",
            LiteralKind::Float(_) => "a number with a fraction",
            LiteralKind::Boolean(_) => "a boolean",
            LiteralKind::Datetime(_) => "a date",
            LiteralKind::Array(_) => "an array",
            LiteralKind::Table(_) => "a table",
        }
    }
}

fn syntax_mistake(text: &str, error: &toml::de::Error) -> Mistake {
    let Range { start, end } = error.span().unwrap_or_default();
    let at = range(text.floor_char_boundary(start)..text.ceil_char_boundary(end.max(start)));
    if text[at].eq_ignore_ascii_case("null") {
        return Mistake::error(Code::InvalidToml, at, "TOML has no null").fix("write `{}`", at, "{}");
    }
    Mistake::error(Code::InvalidToml, at, error.message())
}

fn entries(table: &DeTable<'_>) -> Vec<(Word, Literal)> {
    let mut entries = Vec::new();
    for (key, value) in table {
        entries.push((Word { value: key.get_ref().to_string(), at: range(key.span()) }, Literal::of(value)));
    }
    entries.sort_by_key(|(key, _)| key.at.start());
    entries
}

pub(crate) fn range(bytes: Range<usize>) -> TextRange {
    TextRange::new(TextSize::new(bytes.start as u32), TextSize::new(bytes.end.max(bytes.start) as u32))
}
