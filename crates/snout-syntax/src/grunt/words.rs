//! Grunt's tokens outside a Pig Latin statement. The longest reading wins, and nearly anything is a path.

use std::cell::OnceCell;

use super::{KEYWORD_STARTS, is_command};
use crate::scan::{self, Stops, byte, has, is_any};

const ENDS_PATH: Stops = Stops::of(b"(); \t\r\n", &[]);

/// How far a list of aliases is followed in search of `=`, which each word of a long command could start afresh.
const MOST_RESULTS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WordKind {
    /// The beginning by which Grunt knows a Pig Latin statement, such as `alias =` or `STORE`.
    PigStart,
    Command,
    Flag,
    Name,
    Path,
    /// A string with a blank, a parenthesis or a `;` in it. Any other is a path.
    Quoted,
    Comment,
    Parenthesis,
    Semicolon,
    /// The end of a line or of the text.
    LineEnd,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Word {
    pub(crate) kind: WordKind,
    pub(crate) start: usize,
    pub(crate) end: usize,
}

pub(crate) struct Lexer<'a> {
    pub(crate) text: &'a str,
    /// Where the last `*/` is, so that no search for one fails twice.
    last_closer: OnceCell<Option<usize>>,
}

impl<'a> Lexer<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Lexer { text, last_closer: OnceCell::new() }
    }

    /// The word after any blanks.
    pub(crate) fn word_at(&self, at: usize) -> Word {
        let text = self.text;
        let start = scan::blanks(text, at);
        let word = |kind, end| Word { kind, start, end };
        let other_reading = match byte(text, start) {
            _ if start == text.len() => return word(WordKind::LineEnd, start),
            b'\r' | b'\n' => return word(WordKind::LineEnd, start + 1),
            b';' => return word(WordKind::Semicolon, start + 1),
            b'(' | b')' => return word(WordKind::Parenthesis, start + 1),
            b'\'' => scan::quoted_in_line(text, start).ok().map(|end| word(WordKind::Quoted, end)),
            b'#' if has(text, start, "#!") => Some(word(WordKind::Comment, scan::line_end(text, start))),
            b'-' | b'/' => self.comment(start).map(|end| word(WordKind::Comment, end)),
            _ => pig_start(text, start).map(|end| word(WordKind::PigStart, end)),
        };
        let path_end = ENDS_PATH.find(text, start);
        let wins = |word: &Word| word.end > path_end || (word.end == path_end && word.kind != WordKind::Quoted);
        other_reading.filter(wins).unwrap_or_else(|| word(kind_of(&text[start..path_end]), path_end))
    }

    /// Passes the comment that starts here, unless it is never closed.
    pub(crate) fn comment(&self, start: usize) -> Option<usize> {
        let is_closed = || self.last_closer.get_or_init(|| self.text.rfind("*/")).is_some_and(|at| at >= start + 2);
        (!has(self.text, start, "/*") || is_closed()).then(|| scan::comment(self.text, start))?
    }
}

fn kind_of(word: &str) -> WordKind {
    if is_any(word, KEYWORD_STARTS) {
        WordKind::PigStart
    } else if is_command(word) {
        WordKind::Command
    } else if is_any(word, &["-param", "-param_file", "-script", "-dot", "-xml", "-out", "-brief", "-n"]) {
        WordKind::Flag
    } else if word == "@" || name(word, 0) == Some(word.len()) {
        WordKind::Name
    } else {
        WordKind::Path
    }
}

fn name(text: &str, at: usize) -> Option<usize> {
    (byte(text, at).is_ascii_alphabetic() || scan::placeholder(text, at).is_some()).then(|| scan::name(text, at))
}

/// Passes `=>`, `macro(`, `alias =` or `alias, alias =`.
fn pig_start(text: &str, start: usize) -> Option<usize> {
    if has(text, start, "=>") {
        return Some(scan::blanks(text, start + 2));
    }
    let mut at = scan::blanks(text, name(text, start)?);
    if byte(text, at) == b'(' {
        return Some(at + 1);
    }
    for _ in 1..MOST_RESULTS {
        if byte(text, at) != b',' {
            break;
        }
        at = name(text, scan::blanks(text, at + 1))?;
    }
    at = scan::blanks(text, at);
    (byte(text, at) == b'=').then_some(at + 1)
}
