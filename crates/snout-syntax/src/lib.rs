//! From a script's text to typed statements, in Pig's own stages: substitute parameters, cut the text as Grunt
//! does, and parse each statement alone.

#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]

pub mod ast;
mod cut;
mod encoding;
mod grunt;
mod mapped_text;
mod parse;
mod scan;
pub mod skim;
mod substitute;
mod tokens;

pub use cut::{Cut, Typed, cut, first_typed};
pub use encoding::{undecoded_in_parameters, undecoded_in_script};
pub use grunt::COMMANDS;
pub use mapped_text::MappedText;
pub use parse::{MAX_NESTING, Node, Parsed, Tree, concrete_tree, parse_schema, parse_statement};
pub use snout_diagnostic::{
    Code, ColumnUnit, Diagnostic, Edit, FileId, Fix, Label, LineColumn, LineIndex, Severity, Span, TableLayout,
    apply_edits,
};
pub use substitute::{
    Commands, Declaration, MAX_EXPANSION, ParameterReference, Parameters, Substituted, inserted_text,
    parameter_references, substitute,
};
pub use text_size::{TextRange, TextSize};
pub use tokens::{KEYWORDS, OPERATORS, Token, TokenKind, is_reserved, tokenize};

/// Which part of Pig reads a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dialect {
    /// A script: Grunt cuts it, and knows its own commands.
    Grunt,
    /// An imported file or a macro's body, which goes straight to the Pig Latin parser.
    PigLatin,
}
