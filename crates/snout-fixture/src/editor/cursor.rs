//! Where in a TOML document the cursor is. Only the text before it counts, since what is being typed does not parse.

use snout_syntax::{TextRange, TextSize};
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use crate::format::range;

#[derive(Debug, Default)]
pub(super) struct Cursor {
    /// The keys of the tables around it, and for a value that value's own key.
    pub path: Vec<String>,
    pub is_value: bool,
    pub is_in_header: bool,
    /// How many arrays lie between the last key and the cursor.
    pub arrays: usize,
    /// The word or string that it is in, with any quotes.
    pub word: TextRange,
}

/// The current section, or a bracket that is still open.
#[derive(Clone, Copy, Default)]
struct Nesting {
    path_length: usize,
    arrays: usize,
    is_array: bool,
}

/// Returns `None` in a comment.
pub(super) fn cursor(text: &str, offset: TextSize) -> Option<Cursor> {
    let mut now = Cursor { word: TextRange::empty(offset), ..Cursor::default() };
    let mut open = vec![Nesting::default()];
    for token in Source::new(text).lex() {
        let at = range(token.span().start()..token.span().end());
        let is_word = matches!(token.kind(), TokenKind::Atom | TokenKind::BasicString | TokenKind::LiteralString);
        if is_word && at.contains_inclusive(offset) {
            now.word = TextRange::at(at.start(), TextSize::of(text[at].trim_end()).max(offset - at.start()));
            break;
        }
        if at.start() >= offset {
            break;
        }
        let is_outermost = open.len() == 1;
        match token.kind() {
            TokenKind::Comment if at.end() >= offset => return None,
            _ if is_word && !now.is_value => now.path.push(text[at].trim_matches(['"', '\'']).to_owned()),
            TokenKind::Equals => (now.is_value, now.arrays) = (true, 0),
            TokenKind::LeftSquareBracket if is_outermost && !now.is_value => {
                (now.path, now.is_in_header) = (vec![], true)
            }
            TokenKind::RightSquareBracket if now.is_in_header => open[0].path_length = now.path.len(),
            TokenKind::LeftSquareBracket => {
                now.arrays += 1;
                open.push(Nesting { path_length: now.path.len(), arrays: now.arrays, is_array: true });
            }
            TokenKind::LeftCurlyBracket => {
                now.is_value = false;
                open.push(Nesting { path_length: now.path.len(), arrays: now.arrays, is_array: false });
            }
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket if !is_outermost => {
                now.path.truncate(open.pop()?.path_length);
                (now.is_value, now.arrays) = (true, open.last()?.arrays);
            }
            TokenKind::Comma | TokenKind::Newline if is_outermost || token.kind() == TokenKind::Comma => {
                let &Nesting { path_length, arrays, is_array } = open.last()?;
                now.path.truncate(path_length);
                (now.is_value, now.arrays, now.is_in_header) = (is_array, arrays, false);
            }
            _ => {}
        }
    }
    Some(now)
}
