//! One statement's text to its syntax tree. Where the parser fails, a likely mistake is guessed and repaired, and the
//! guess is believed only if the parser then gets further.

mod expected;
mod habits;
mod lexical;
mod lower;
pub(crate) mod macro_body;
mod rare_forms;
mod reading;
mod site;
mod slips;
mod sql;
mod tree;
mod unreadable;

use reading::Reading;
use text_size::{TextRange, TextSize};
pub use tree::{Node, Tree};

use crate::ast::{self, OperatorKind, Statement};
use crate::grunt::{self, Lexer, WordKind};
use crate::scan::range;
use crate::{Code, Diagnostic, Dialect};

/// How deep expressions, types and inline operators may nest. A chain such as `a + b + c` nests once for each operator.
pub const MAX_NESTING: usize = 1000;

fn too_deep(at: TextRange) -> Diagnostic<TextRange> {
    Diagnostic::error(Code::LimitExceeded, at, format!("this is nested deeper than the limit of {MAX_NESTING} levels"))
}

/// A statement and its syntax errors. Ranges count from the statement's start, so it depends on its text alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parsed {
    pub statement: ast::Statement,
    pub diagnostics: Vec<Diagnostic<TextRange>>,
}

/// Parses a statement that [`cut`](crate::cut()) found.
pub fn parse_statement(text: &str, reader: Dialect) -> Parsed {
    let lexer = Lexer::new(text);
    let word = crate::cut::first_word(&lexer, 0, reader);
    if word.kind != WordKind::Command {
        let reading = Reading::new(text, reader);
        return rare_forms::plain_head(&reading).unwrap_or(reading).parse();
    }
    let (mut parsed, _) = grunt::command(&lexer, word);
    if reader == Dialect::PigLatin {
        let at = range(word.start, word.end);
        let message = format!("`{}` is a Grunt command, which a macro or an imported file cannot hold", &text[at]);
        parsed.diagnostics = vec![Diagnostic::syntax(at, message)];
        parsed.statement = Statement::Unreadable(ast::Unreadable::default());
    }
    parsed
}

/// The grammar's tree for a Pig Latin statement that has no error. It has no comments, nothing inside a macro's body,
/// and one more `;` past the end of the text.
pub fn concrete_tree(text: &str, reader: Dialect) -> Option<Tree> {
    let is_command = crate::cut::first_word(&Lexer::new(text), 0, reader).kind == WordKind::Command;
    (!is_command).then(|| Reading::new(text, reader).faultless_tree())?
}

/// Whether a Pig Latin statement parses as it stands, which is much quicker to learn than why it does not.
pub(crate) fn is_grammatical(text: &str) -> bool {
    Reading::new(text, Dialect::Grunt).is_grammatical()
}

/// Parses a schema that stands in a string, such as JsonLoader's argument.
pub fn parse_schema(text: &str) -> Result<Vec<ast::FieldDefinition>, Box<Diagnostic<TextRange>>> {
    let end = TextSize::of(text);
    let wrapping = [(TextRange::default(), "LOAD '' AS ("), (TextRange::empty(end), "\n);")];
    let Parsed { statement, diagnostics } = Reading::new(text, Dialect::PigLatin).edited(wrapping).parse();
    match (diagnostics.into_iter().next(), statement) {
        (None, Statement::Operator { operator: ast::Operator { kind: OperatorKind::Load(load), .. }, .. }) => {
            Ok(load.schema.map(|schema| schema.fields).unwrap_or_default())
        }
        (diagnostic, _) => {
            Err(diagnostic.unwrap_or_else(|| Diagnostic::syntax(TextRange::up_to(end), "expected a schema")).into())
        }
    }
}
