//! From a script's text to typed statements, in Pig's own stages: substitute parameters, cut the text as Grunt
//! does, and parse each statement alone.

pub mod ast;
mod diagnostic;
mod mapped_text;

use std::sync::Arc;

pub use diagnostic::{Diagnostic, Edit, FileId, Fix, Label, Severity, Span};
pub use mapped_text::MappedText;
use smol_str::SmolStr;
use snout_data::Hidden;
pub use text_size::{TextRange, TextSize};

/// The parameters in force, in nested scopes: a macro call or `exec` opens one.
#[derive(Clone, Debug, Default)]
pub struct Parameters {}

impl Parameters {
    pub fn push_scope(&mut self) {}

    pub fn pop_scope(&mut self) {}

    /// Binds a macro's parameter or result, with no expansion of the value.
    pub fn bind(&mut self, _name: &str, _value: &str) {}

    /// Reads `NAME=value` assignments: one `-p` flag, or a whole parameter file.
    pub fn assign(&mut self, _text: &MappedText, _commands: &mut Commands<'_>) -> Vec<Diagnostic> {
        todo!()
    }
}

/// Gives the output of a backtick command, or why it failed, or `None` where it may not be run or has not run yet.
pub type Commands<'a> = dyn FnMut(&str) -> Option<Result<Arc<str>, Arc<str>>> + 'a;

pub struct Substituted {
    /// What has no value is left as a placeholder, `${NAME}`.
    pub text: MappedText,
    /// Each use of a parameter, backtick command or template that has no value, with the name in its placeholder.
    pub unset: Vec<(SmolStr, Hidden, Span)>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Applies `%default` and `%declare` and replaces parameters, leaving the bodies of macros alone.
pub fn substitute(_text: &MappedText, _parameters: &mut Parameters, _commands: &mut Commands<'_>) -> Substituted {
    todo!()
}

/// Which of Pig's two readers sees a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reader {
    /// A script: Grunt cuts it, and knows its own commands.
    Grunt,
    /// An imported file or a macro's body, which goes straight to the Pig Latin parser.
    PigLatin,
}

pub struct Cut {
    pub statements: Vec<TextRange>,
    /// What Grunt's scanner would refuse. Where one lies in a statement, it is that statement's only syntax error.
    pub diagnostics: Vec<Diagnostic<TextRange>>,
}

/// Cuts substituted text into statements, and finds its feet again after a broken one.
pub fn cut(_text: &str, _reader: Reader) -> Cut {
    todo!()
}

/// A statement and its syntax errors. Ranges count from the statement's start, so it depends on its text alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parsed {
    pub statement: ast::Statement,
    pub diagnostics: Vec<Diagnostic<TextRange>>,
}

pub fn parse_statement(_text: &str, _reader: Reader) -> Parsed {
    todo!()
}

/// Parses a schema that stands in a string, such as JsonLoader's argument.
pub fn parse_schema(_text: &str) -> Result<Vec<ast::FieldDefinition>, Box<Diagnostic<TextRange>>> {
    todo!()
}
