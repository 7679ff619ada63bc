//! TOML's values with their places, and with numbers as they are written.

use std::ops::Range;

use snout_syntax::{Code, TextRange, TextSize};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Mistake, Word};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Literal {
    pub kind: Kind,
    pub at: TextRange,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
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
        let mistakes = errors.iter().map(|error| {
            let Range { start, end } = error.span().unwrap_or_default();
            let at = range(text.floor_char_boundary(start)..text.ceil_char_boundary(end.max(start)));
            let mistake = Mistake::error(Code::InvalidToml, at, error.message());
            match text[at].eq_ignore_ascii_case("null") {
                true => Mistake { message: "TOML has no null".into(), ..mistake }.fix("write `{}`", at, "{}"),
                false => mistake,
            }
        });
        (entries(table.get_ref()), mistakes.min_by_key(|mistake| mistake.at.start()))
    }

    /// One value in TOML's spelling. Its ranges count from the start of `text`.
    pub(crate) fn parse(text: &str) -> Option<Literal> {
        DeValue::parse(text).ok().as_ref().map(Literal::of)
    }

    fn of(value: &Spanned<DeValue<'_>>) -> Literal {
        let kind = match value.get_ref() {
            DeValue::String(text) => Kind::String(text.to_string()),
            DeValue::Integer(number) => Kind::Integer(
                i128::from_str_radix(number.as_str(), number.radix()).map_or(number.to_string(), |it| it.to_string()),
            ),
            DeValue::Float(number) => Kind::Float(number.as_str().to_owned()),
            DeValue::Boolean(truth) => Kind::Boolean(truth.to_string()),
            DeValue::Datetime(instant) => Kind::Datetime(instant.to_string()),
            DeValue::Array(items) => Kind::Array(items.iter().map(Literal::of).collect()),
            DeValue::Table(table) => Kind::Table(entries(table)),
        };
        Literal { kind, at: range(value.span()) }
    }

    /// The text of anything but an array or a table.
    pub(crate) fn text(&self) -> Option<&str> {
        match &self.kind {
            Kind::Array(_) | Kind::Table(_) => None,
            Kind::String(text)
            | Kind::Integer(text)
            | Kind::Float(text)
            | Kind::Boolean(text)
            | Kind::Datetime(text)
            | Kind::Cell(text) => Some(text),
        }
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(&self.kind, Kind::Table(entries) if entries.is_empty())
    }

    /// Where the last of its parts ends. The range of a table that has a header is only that header.
    pub(super) fn end(&self) -> TextSize {
        let inner = match &self.kind {
            Kind::Table(entries) => entries.iter().map(|(_, value)| value.end()).max(),
            Kind::Array(items) => items.last().map(Literal::end),
            _ => None,
        };
        self.at.end().max(inner.unwrap_or_default())
    }

    pub(crate) fn noun(&self) -> &'static str {
        match self.kind {
            Kind::String(_) | Kind::Cell(_) => "a string",
            Kind::Integer(_) => "a whole number",
            Kind::Float(_) => "a number with a fraction",
            Kind::Boolean(_) => "a boolean",
            Kind::Datetime(_) => "a date",
            Kind::Array(_) => "an array",
            Kind::Table(_) => "a table",
        }
    }
}

fn entries(table: &DeTable<'_>) -> Vec<(Word, Literal)> {
    let word =
        |key: &Spanned<std::borrow::Cow<'_, str>>| Word { value: key.get_ref().to_string(), at: range(key.span()) };
    let mut entries: Vec<_> = table.iter().map(|(key, value)| (word(key), Literal::of(value))).collect();
    entries.sort_by_key(|(key, _)| key.at.start());
    entries
}

pub(crate) fn range(bytes: Range<usize>) -> TextRange {
    TextRange::new(TextSize::new(bytes.start as u32), TextSize::new(bytes.end.max(bytes.start) as u32))
}
