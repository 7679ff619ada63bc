//! Turns an error in `snout.toml` into a diagnostic, with advice for a misspelt key or rule.

use std::fmt::Display;
use std::ops::Range;

use serde::de::DeserializeOwned;
use serde::de::value::MapDeserializer;
use snout_analysis::nearest;
use snout_syntax::{Code, Diagnostic, FileId, Span, TextRange, TextSize};
use toml::de::{DeTable, DeValue};

use super::format::Format;
use super::keys::{Override, Schemas, TopLevel};
use super::levels::RuleName;

pub(super) fn invalid(at: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::InvalidConfiguration, at, message)
}

/// Some bytes of a finding's only file.
pub(crate) fn span_of(bytes: Range<usize>) -> Span {
    let range = TextRange::new(TextSize::new(bytes.start as u32), TextSize::new(bytes.end as u32));
    Span { file: FileId::SCRIPT, range }
}

pub(super) fn explain(text: &str, error: &toml::de::Error) -> Diagnostic {
    let bytes = error.span().unwrap_or_default();
    let at = span_of(bytes.clone());
    if let Ok(document) = DeTable::parse(text)
        && let Some(path) = path_of_key(&DeValue::Table(document.into_inner()), &bytes)
        && let Some(diagnostic) = explain_key(&path, at)
    {
        return diagnostic;
    }
    // What serde calls a field, TOML calls a key.
    invalid(at, error.message().replacen("missing field", "missing key", 1))
}

/// The keys that lead to the key with this range, and that key itself.
fn path_of_key<'a>(value: &'a DeValue<'_>, range: &Range<usize>) -> Option<Vec<&'a str>> {
    match value {
        DeValue::Array(items) => items.iter().find_map(|item| path_of_key(item.get_ref(), range)),
        DeValue::Table(table) => {
            for (key, value) in table {
                let rest = if key.span() == *range { Some(vec![]) } else { path_of_key(value.get_ref(), range) };
                if let Some(mut path) = rest {
                    path.insert(0, key.get_ref());
                    return Some(path);
                }
            }
            None
        }
        _ => None,
    }
}

/// Returns `None` if nothing is wrong with the last key of the path.
fn explain_key(path: &[&str], at: Span) -> Option<Diagnostic> {
    let (key, tables) = path.split_last()?;
    let known = match tables {
        [] => keys_unless_known::<TopLevel>(key)?,
        ["override"] => keys_unless_known::<Override>(key)?,
        ["schemas"] | ["override", "schemas"] => keys_unless_known::<Schemas>(key)?,
        ["format"] | ["override", "format"] => keys_unless_known::<Format>(key)?,
        ["rules"] | ["override", "rules"] => return unknown_rule(key, at),
        _ => return None,
    };
    let diagnostic = invalid(at, format!("unknown key `{key}`"));
    if *key == "trust" {
        return Some(diagnostic.note("trust never comes from a file: pass `--trust`, or grant it in the editor"));
    }
    Some(match nearest(key, known.iter().copied()) {
        Some(meant) => diagnostic.fix(format!("write `{meant}`"), at, meant),
        None => diagnostic.note(format!("the keys here are `{}`", known.join("`, `"))),
    })
}

fn unknown_rule(name: &str, at: Span) -> Option<Diagnostic> {
    let diagnostic = invalid(at, RuleName::try_from(name.to_owned()).err()?);
    Some(match nearest(name, snout_lint::names()) {
        Some(meant) => diagnostic.fix(format!("write `{meant}`"), at, meant),
        None => diagnostic.note("a rule's name is shown in brackets in each of its findings"),
    })
}

/// All the keys of a table, if `key` is not one of them. Serde lists them when it is given a table with only that key.
fn keys_unless_known<Table: DeserializeOwned>(key: &str) -> Option<&'static [&'static str]> {
    match Table::deserialize(MapDeserializer::new([(key, ())].into_iter())) {
        Err(KeyError::Unknown { known }) => Some(known),
        _ => None,
    }
}

/// Keeps the list of known keys, which the `toml` crate's error holds only as text.
#[derive(Debug, thiserror::Error)]
#[error("the table cannot be read")]
enum KeyError {
    Unknown { known: &'static [&'static str] },
    Other,
}

impl serde::de::Error for KeyError {
    fn custom<T: Display>(_: T) -> KeyError {
        KeyError::Other
    }

    fn unknown_field(_: &str, known: &'static [&'static str]) -> KeyError {
        KeyError::Unknown { known }
    }
}
