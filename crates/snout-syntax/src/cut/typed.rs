//! Decides when what has been typed at a prompt holds a whole statement.

use text_size::TextRange;

use super::scanner::end_for_grunt;
use crate::grunt::{self, Lexer, WordKind};
use crate::scan::{self, range};
use crate::tokens::brace_depth_change;
use crate::{TokenKind, tokenize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Typed {
    /// There are only blanks and comments.
    Nothing,
    /// A statement or comment goes on in the next line.
    Unfinished,
    Statement(TextRange),
}

/// Finds the first statement in some whole lines, whose parameters have not been substituted.
pub fn first_typed(lines: &str) -> Typed {
    let lexer = Lexer::new(lines);
    let mut at = 0;
    while at < lines.len() {
        let word = lexer.word_at(at);
        let start = word.start;
        let end = match word.kind {
            WordKind::LineEnd | WordKind::Semicolon | WordKind::Comment => {
                at = word.end;
                continue;
            }
            WordKind::Command => Some(grunt::command(&lexer, word).1),
            WordKind::PigStart => end_of_pig_latin(lines, start),
            _ if let Some(end) = scan::comment(lines, start) => {
                if scan::is_unclosed_comment(&lines[start..end]) {
                    None
                } else {
                    Some(end_of_line(lines, end))
                }
            }
            // A parameter may stand for the alias.
            _ if lines[start..word.end].contains('$') => end_of_pig_latin(lines, start),
            // This is a `%declare`, or a mistake that more lines would not mend.
            _ => Some(end_of_line(lines, start)),
        };
        return match end {
            Some(end) => Typed::Statement(range(start, end)),
            None => Typed::Unfinished,
        };
    }
    Typed::Nothing
}

fn end_of_line(text: &str, from: usize) -> usize {
    text[from..].find(['\n', '\r']).map_or(text.len(), |length| from + length)
}

/// Grunt waits for ever after a schema whose parenthesis is never closed, so a `;` outside braces ends a statement too.
fn end_of_pig_latin(text: &str, start: usize) -> Option<usize> {
    let statement = &text[start..];
    let mut length = end_for_grunt(statement).or_else(|| after_first_semicolon(statement))?;
    let rest = statement[length..].trim_start_matches([' ', '\t']);
    if statement[..length].ends_with('}') && rest.starts_with(';') {
        length = statement.len() - rest.len() + 1;
    }
    Some(start + length)
}

fn after_first_semicolon(statement: &str) -> Option<usize> {
    let mut braces = 0;
    for token in tokenize(statement) {
        let text = &statement[token.range];
        braces += brace_depth_change(text);
        if token.kind == TokenKind::Unclosed {
            return None;
        }
        if text == ";" && braces <= 0 {
            return Some(token.range.end().into());
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first(lines: &str) -> &str {
        match first_typed(lines) {
            Typed::Nothing => "nothing",
            Typed::Unfinished => "unfinished",
            Typed::Statement(range) => &lines[range],
        }
    }

    #[test]
    fn a_statement_goes_on_until_its_semicolon_or_brace() {
        assert_eq!(first("a = LOAD 'x;y'\n"), "unfinished");
        assert_eq!(first("a = LOAD 'x\n;"), "unfinished");
        assert_eq!(first("-- one;\na = LOAD 'x'\n AS (n); DUMP a\n"), "a = LOAD 'x'\n AS (n);");
        assert_eq!(first("b = FOREACH a {\n c = LIMIT d 1;\n"), "unfinished");
        assert_eq!(first("b = FOREACH a { GENERATE 1; }\n"), "b = FOREACH a { GENERATE 1; }");
        assert_eq!(
            first("DEFINE m() RETURNS o { $o = LOAD 'x'; } ; ls\n"),
            "DEFINE m() RETURNS o { $o = LOAD 'x'; } ;"
        );
        assert_eq!(first("$OUT = LOAD 'x'\n"), "unfinished");
    }

    #[test]
    fn a_command_or_directive_ends_with_its_line() {
        assert_eq!(first("dump a\nls\n"), "dump a");
        assert_eq!(first("%declare N 'a;b'\nls\n"), "%declare N 'a;b'");
        assert_eq!(first("SELECT * FROM a\n"), "SELECT * FROM a");
    }

    #[test]
    fn a_schema_that_is_never_closed_does_not_swallow_later_lines() {
        assert_eq!(first("a = LOAD 'x' AS (n:int;\n"), "a = LOAD 'x' AS (n:int;");
    }

    #[test]
    fn comments_are_no_statement() {
        assert_eq!(first(" ; -- a\n/* b */\n"), "nothing");
        assert_eq!(first("/* a = LOAD 'x';\n"), "unfinished");
    }
}
