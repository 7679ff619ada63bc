//! Cuts a text where its author meant each statement to end, and reports where Grunt would cut it otherwise.

mod extents;
mod scanner;
mod starts;
mod typed;

pub(crate) use extents::Extents;
use scanner::Scanner;
pub(crate) use scanner::ends_for_grunt;
use text_size::TextRange;
pub use typed::{Typed, first_typed};

use crate::ast::{Command, Statement};
use crate::grunt::{self, Lexer, Word, WordKind};
use crate::scan::{self, byte, is_any, range};
use crate::{Diagnostic, Dialect, OPERATORS};

pub struct Cut {
    pub statements: Vec<TextRange>,
    /// The errors that Grunt's scanner would report. One that lies in a statement is that statement's only syntax
    /// error.
    pub diagnostics: Vec<Diagnostic<TextRange>>,
}

/// Cuts substituted text into statements, and recovers after a broken one.
pub fn cut(text: &str, dialect: Dialect) -> Cut {
    let mut cut = Cut { statements: Vec::new(), diagnostics: Vec::new() };
    let mut extents = Extents::new(text);
    let mut scanner = Scanner::new(text);
    let lexer = Lexer::new(text);
    let mut at = 0;
    while at < text.len() {
        let word = first_word(&lexer, at, dialect);
        let start = word.start;
        at = match word.kind {
            WordKind::LineEnd | WordKind::Semicolon | WordKind::Comment => {
                at = word.end;
                continue;
            }
            WordKind::Command => {
                cut.diagnostics.extend(scanner.interrupt());
                let (parsed, end) = grunt::command(&lexer, word);
                if parsed.statement == Statement::Command(Command::Quit) && dialect == Dialect::Grunt {
                    cut.statements.push(range(start, end));
                    break;
                }
                end
            }
            WordKind::PigStart => {
                let end = extents.statement_end(start);
                if dialect == Dialect::Grunt {
                    cut.diagnostics.extend(scanner.follow(range(start, end), word.end));
                }
                end
            }
            _ => match starts::stray(text, word, &mut extents) {
                starts::Stray::Statement(end, diagnostic) => {
                    cut.diagnostics.extend(diagnostic);
                    end
                }
                starts::Stray::Comment(end, diagnostic) => {
                    cut.diagnostics.push(diagnostic);
                    at = end;
                    continue;
                }
            },
        };
        cut.statements.push(range(start, at));
    }
    cut.diagnostics.extend(scanner.interrupt());
    cut
}

/// The word that decides what kind of statement starts here. The Pig Latin parser accepts more layouts than Grunt.
pub(crate) fn first_word(lexer: &Lexer<'_>, at: usize, dialect: Dialect) -> Word {
    if dialect == Dialect::Grunt {
        return lexer.word_at(at);
    }
    let text = lexer.text;
    let start = scan::blanks(text, at);
    let word = |kind, end| Word { kind, start, end };
    let name = scan::name_at(text, start);
    let end = start + name.len();
    let is_command = grunt::is_command(name)
        && !name.eq_ignore_ascii_case("register")
        && !b"=,(".contains(&byte(text, scan::trivia(text, end)));
    match byte(text, start) {
        _ if is_command => word(WordKind::Command, end),
        b'a'..=b'z' | b'A'..=b'Z' => word(WordKind::PigStart, end),
        b'=' if byte(text, start + 1) == b'>' => word(WordKind::PigStart, start + 2),
        b'(' if starts_operator(text, scan::trivia(text, start + 1)) => word(WordKind::PigStart, start + 1),
        b'#' => word(WordKind::Path, start + 1),
        _ if let Some(end) = lexer.comment(start) => word(WordKind::Comment, end),
        _ => lexer.word_at(start),
    }
}

fn starts_operator(text: &str, at: usize) -> bool {
    let word = scan::name_at(text, at);
    is_any(word, OPERATORS) || word.eq_ignore_ascii_case("define")
}
