//! Statements as plain data. Every range counts from the start of its statement.
//!
//! A placeholder, `${NAME}`, stays in the text of the name or string that holds it.

mod expression;
mod operator;
mod schema;
mod statement;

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

/// The name in the first placeholder of a text.
pub fn placeholder_in(text: &str) -> Option<&str> {
    let (_, rest) = text.split_once("${")?;
    Some(rest.split_once('}')?.0)
}

/// The name of the placeholder that stands for a part which the author has yet to write, and which is reported.
pub const UNWRITTEN: &str = "unwritten:";
