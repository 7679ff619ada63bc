//! Statements as plain data. Every range counts from the start of its statement.
//!
//! A placeholder, `${NAME}`, stays in the text of the name or string that holds it.

mod expression;
mod operator;
mod schema;
mod statement;

use std::ops::Range;

pub use expression::*;
pub use operator::*;
pub use schema::*;
use smol_str::SmolStr;
pub use statement::*;
use text_size::TextRange;

/// An alias, field name or function name, or a word given to a Grunt command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    pub text: SmolStr,
    pub range: TextRange,
}

/// A string or backtick command: its value without quotes and escapes, and its range with them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quoted {
    pub value: String,
    pub range: TextRange,
}

/// `${NAME}`, which substitution leaves in the place of a parameter that has no value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placeholder<'a> {
    pub name: &'a str,
    /// The bytes of the text that are the whole placeholder.
    pub range: Range<usize>,
}

/// The placeholders in a text, in order.
pub fn placeholders(text: &str) -> impl Iterator<Item = Placeholder<'_>> {
    let mut searched = 0;
    std::iter::from_fn(move || {
        let name = placeholder_in(&text[searched..])?;
        let start = searched + text[searched..].find("${")?;
        searched = start + name.len() + "${}".len();
        Some(Placeholder { name, range: start..searched })
    })
}

/// The name in the first placeholder of a text.
pub fn placeholder_in(text: &str) -> Option<&str> {
    let (_, rest) = text.split_once("${")?;
    Some(rest.split_once('}')?.0)
}

/// The placeholder of a parameter.
pub fn placeholder_for(name: &str) -> String {
    format!("${{{name}}}")
}

/// Where an offset between the quotes of a string is in the string's value, in which each escape is one character.
pub fn offset_in_value(spelled: &str, offset: usize) -> usize {
    crate::tokens::unescape(&spelled[..offset]).len()
}

/// The name of the placeholder for a part that the author has not written yet. The parser has already reported the
/// part.
pub const UNWRITTEN: &str = "unwritten:";
