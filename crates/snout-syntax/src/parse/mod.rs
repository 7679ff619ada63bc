//! Parses the text of one statement. Where the parser fails, rules guess at the mistake and repair it. A guess is
//! accepted only if the parser gets further in the repaired text.

mod expected;
mod failure;
mod failure_site;
mod guess;
mod habits;
mod lexical;
mod lower;
pub(crate) mod macro_body;
mod outline;
mod rare_forms;
mod reading;
mod repair;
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
pub fn parse_statement(text: &str, dialect: Dialect) -> Parsed {
    let lexer = Lexer::new(text);
    let word = crate::cut::first_word(&lexer, 0, dialect);
    if word.kind != WordKind::Command {
        let reading = Reading::new(text, dialect);
        return rare_forms::plain_head(&reading).unwrap_or(reading).parse();
    }
    let (mut parsed, _) = grunt::command(&lexer, word);
    if dialect == Dialect::PigLatin {
        let at = range(word.start, word.end);
        let message = format!("`{}` is a Grunt command, which a macro or an imported file cannot hold", &text[at]);
        parsed.diagnostics = vec![Diagnostic::syntax(at, message)];
        parsed.statement = Statement::Unreadable(ast::Unreadable::default());
    }
    parsed
}

/// The grammar's tree for a Pig Latin statement that has no error. It has no comments, nothing inside a macro's body,
/// and one more `;` past the end of the text.
pub fn concrete_tree(text: &str, dialect: Dialect) -> Option<Tree> {
    if crate::cut::first_word(&Lexer::new(text), 0, dialect).kind == WordKind::Command {
        return None;
    }
    Reading::new(text, dialect).faultless_tree()
}

/// Whether a Pig Latin statement parses without repairs. This is much quicker than finding out why it does not.
pub(crate) fn is_grammatical(text: &str) -> bool {
    Reading::new(text, Dialect::Grunt).is_grammatical()
}

/// Parses a schema that is written in a string, such as JsonLoader's argument.
pub fn parse_schema(text: &str) -> Result<Vec<ast::FieldDefinition>, Box<Diagnostic<TextRange>>> {
    let end = TextSize::of(text);
    let wrapping = [(TextRange::default(), "LOAD '' AS ("), (TextRange::empty(end), "\n);")];
    let Parsed { statement, diagnostics } = Reading::new(text, Dialect::PigLatin).edited(wrapping).parse();
    if let Some(first) = diagnostics.into_iter().next() {
        return Err(first.into());
    }
    let Statement::Operator { operator: ast::Operator { kind: OperatorKind::Load(load), .. }, .. } = statement else {
        return Err(Diagnostic::syntax(TextRange::up_to(end), "expected a schema").into());
    };
    Ok(load.schema.map(|schema| schema.fields).unwrap_or_default())
}
