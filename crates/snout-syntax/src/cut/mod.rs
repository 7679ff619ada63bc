//! Cuts a text where its author meant each statement to end, and reports where Grunt would cut it otherwise.

mod extents;
mod scanner;
mod starts;

pub(crate) use extents::Extents;
use scanner::Scanner;
use text_size::TextRange;

use crate::ast::{Command, Statement};
use crate::grunt::{self, Word, WordKind};
use crate::scan::{self, byte, range};
use crate::{Diagnostic, Reader};

pub struct Cut {
    pub statements: Vec<TextRange>,
    /// What Grunt's scanner would refuse. Where one lies in a statement, it is that statement's only syntax error.
    pub diagnostics: Vec<Diagnostic<TextRange>>,
}

/// Cuts substituted text into statements, and finds its feet again after a broken one.
pub fn cut(text: &str, reader: Reader) -> Cut {
    let mut cut = Cut { statements: Vec::new(), diagnostics: Vec::new() };
    let mut extents = Extents::new(text);
    let mut scanner = Scanner::new(text);
    let mut at = 0;
    while at < text.len() {
        let word = first_word(text, at, reader);
        let start = word.start;
        at = match word.kind {
            WordKind::LineEnd | WordKind::Semicolon | WordKind::Comment => {
                at = word.end;
                continue;
            }
            WordKind::Command => {
                cut.diagnostics.extend(scanner.interrupt());
                let (parsed, end) = grunt::command(text, word);
                if parsed.statement == Statement::Command(Command::Quit) && reader == Reader::Grunt {
                    cut.statements.push(range(start, end));
                    break;
                }
                end
            }
            WordKind::PigStart => {
                let end = extents.statement_end(start);
                if reader == Reader::Grunt {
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

/// The word that decides what kind of statement starts here. The Pig Latin parser is less fussy than Grunt.
pub(crate) fn first_word(text: &str, at: usize, reader: Reader) -> Word {
    let word = grunt::word_at(text, at);
    if reader == Reader::Grunt {
        return word;
    }
    let start = word.start;
    let next = || byte(text, scan::trivia(text, word.end));
    let (kind, end) = match word.kind {
        _ if let Some(end) =
            scan::comment(text, start).filter(|&end| !scan::is_unclosed_comment(&text[start..end])) =>
        {
            (WordKind::Comment, end)
        }
        WordKind::Comment => (WordKind::Path, word.end),
        WordKind::Command if scan::has(text, start, "register") || b"=,(".contains(&next()) => {
            (WordKind::PigStart, word.end)
        }
        WordKind::Name | WordKind::Path if byte(text, start).is_ascii_alphabetic() || scan::has(text, start, "=>") => {
            (WordKind::PigStart, word.end)
        }
        kind => (kind, word.end),
    };
    Word { kind, start, end }
}
