//! Grunt's tokens outside a Pig Latin statement. The longest reading wins, and nearly anything is a path.
//! See Pig's PigScriptParser.jj.

use std::cell::OnceCell;

use super::{KEYWORD_STARTS, is_command};
use crate::scan::{self, Stops, byte, has, is_any};

const ENDS_PATH: Stops = Stops::of(b"(); \t\r\n", &[]);

/// How many aliases are skipped in search of `=`. Without a limit, each word of a long command could start a long
/// search.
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
        let (other_kind, other_end) = match byte(text, start) {
            _ if start == text.len() => return word(WordKind::LineEnd, start),
            b'\r' | b'\n' => return word(WordKind::LineEnd, start + 1),
            b';' => return word(WordKind::Semicolon, start + 1),
            b'(' | b')' => return word(WordKind::Parenthesis, start + 1),
            b'\'' => (WordKind::Quoted, scan::quoted_in_line(text, start).ok()),
            b'#' if has(text, start, "#!") => (WordKind::Comment, Some(scan::line_end(text, start))),
            b'-' | b'/' => (WordKind::Comment, self.comment(start)),
            _ => (WordKind::PigStart, pig_start(text, start)),
        };
        // The longer reading wins. In a tie, only a string loses to the path.
        let path_end = ENDS_PATH.find(text, start);
        match other_end {
            Some(end) if end > path_end || (end == path_end && other_kind != WordKind::Quoted) => word(other_kind, end),
            _ => word(kind_of(&text[start..path_end]), path_end),
        }
    }

    /// Skips the comment that starts here, unless it is never closed.
    pub(crate) fn comment(&self, start: usize) -> Option<usize> {
        if has(self.text, start, "/*") {
            let last_closer = (*self.last_closer.get_or_init(|| self.text.rfind("*/")))?;
            if last_closer < start + 2 {
                return None;
            }
        }
        scan::comment(self.text, start)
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
    let starts_name = byte(text, at).is_ascii_alphabetic() || scan::placeholder(text, at).is_some();
    if starts_name { Some(scan::name(text, at)) } else { None }
}

/// Skips `=>`, `macro(`, `alias =` or `alias, alias =`.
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
