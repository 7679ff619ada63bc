//! The tokens around the one at which the parser failed, and a guess at what went wrong there.

use text_size::{TextRange, TextSize};

use super::reading::Reading;
use super::tree::{Failure, Outline};
use crate::scan::is_any;
use crate::{Diagnostic, Token, TokenKind, is_reserved};

/// A mistake that may have been made. Its first fix, if it has one, is tried before it is believed.
pub(super) struct Guess {
    pub(super) diagnostic: Diagnostic<TextRange>,
    /// The fix gives what the author meant, and not merely something that parses.
    pub(super) is_clear: bool,
}

pub(super) type Rule = fn(&Site<'_>) -> Option<Guess>;

impl Guess {
    pub(super) fn clear(diagnostic: Diagnostic<TextRange>) -> Guess {
        Guess { diagnostic, is_clear: true }
    }

    pub(super) fn unclear(diagnostic: Diagnostic<TextRange>) -> Guess {
        Guess { diagnostic, is_clear: false }
    }

    pub(super) fn rewrite(at: TextRange, message: impl Into<String>, meant: &str) -> Guess {
        Guess::clear(Diagnostic::syntax(at, message).fix(format!("write `{}`", meant.trim()), at, meant))
    }

    pub(super) fn safe_if(self, is_safe: bool) -> Guess {
        Guess { diagnostic: self.diagnostic.safe_if(is_safe), ..self }
    }

    pub(super) fn explain(at: TextRange, message: impl Into<String>, note: &str) -> Guess {
        Guess::unclear(Diagnostic::syntax(at, message).note(note))
    }

    pub(super) fn edits(&self) -> impl Iterator<Item = (TextRange, &str)> {
        self.diagnostic.fixes.iter().take(1).flat_map(|fix| &fix.edits).map(|edit| (edit.at, edit.text.as_str()))
    }
}

/// Tokens are counted from the failing one: 0 is that, and -1 the one before. Past either end they are empty.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub(super) text: &'a str,
    tokens: &'a [Token],
    index: usize,
    pub(super) outline: &'a Outline,
    pub(super) failure: Failure,
}

impl<'a> Site<'a> {
    pub(super) fn new(reading: &'a Reading, outline: &'a Outline, failure: Failure) -> Site<'a> {
        let index = reading.tokens.partition_point(|token| usize::from(token.range.end()) <= failure.offset);
        Site { text: reading.text.as_str(), tokens: &reading.tokens, index, outline, failure }
    }

    fn token(&self, step: isize) -> Option<&'a Token> {
        self.tokens.get(self.index.checked_add_signed(step)?)
    }

    pub(super) fn word(&self, step: isize) -> &'a str {
        self.token(step).map_or("", |token| &self.text[token.range])
    }

    pub(super) fn is(&self, step: isize, word: &str) -> bool {
        self.word(step).eq_ignore_ascii_case(word)
    }

    pub(super) fn is_any(&self, step: isize, words: &[&str]) -> bool {
        is_any(self.word(step), words)
    }

    pub(super) fn is_kind(&self, step: isize, kind: TokenKind) -> bool {
        self.token(step).is_some_and(|token| token.kind == kind)
    }

    pub(super) fn is_word(&self, step: isize) -> bool {
        self.is_kind(step, TokenKind::Name) || self.is_kind(step, TokenKind::Keyword)
    }

    pub(super) fn at(&self, step: isize) -> TextRange {
        let end = || if step < 0 { None } else { self.tokens.last().map(|token| token.range.end()) };
        self.token(step).map_or_else(|| TextRange::empty(end().unwrap_or_default()), |token| token.range)
    }

    pub(super) fn cover(&self, first: isize, last: isize) -> TextRange {
        self.at(first).cover(self.at(last))
    }

    /// The failing token and some that follow it.
    pub(super) fn through(&self, last: isize) -> TextRange {
        self.cover(0, last)
    }

    /// The failing token and an edited range, and the token after both unless that is a mistake of its own.
    pub(super) fn and_one_more(&self, edited: TextRange) -> TextRange {
        let place = edited.cover(self.place());
        let next = self.tokens.partition_point(|token| token.range.start() < place.end());
        let is_foreign = |token: &&Token| token.kind == TokenKind::Unknown || &self.text[token.range] == "&";
        self.tokens.get(next).filter(|token| !is_foreign(token)).map_or(place, |token| place.cover(token.range))
    }

    pub(super) fn before(&self, step: isize) -> TextRange {
        TextRange::empty(self.at(step).start())
    }

    pub(super) fn after(&self, step: isize) -> TextRange {
        TextRange::empty(self.at(step).end())
    }

    /// Whether nothing parts a token from the next.
    pub(super) fn touches(&self, step: isize) -> bool {
        self.token(step).zip(self.token(step + 1)).is_some_and(|(left, right)| left.range.end() == right.range.start())
    }

    pub(super) fn starts_line(&self, step: isize) -> bool {
        self.text[self.after(step - 1).cover(self.before(step))].contains('\n')
    }

    pub(super) fn is_first(&self, step: isize) -> bool {
        self.index.checked_add_signed(step) == Some(0)
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.token(0).is_none()
    }

    /// The failing token, or the last one if the text ran out.
    pub(super) fn place(&self) -> TextRange {
        self.at(if self.is_at_end() { -1 } else { 0 })
    }

    pub(super) fn found(&self) -> String {
        match self.word(0) {
            "" => "the end of the statement".to_owned(),
            _ if self.is_kind(0, TokenKind::String) => "a string".to_owned(),
            _ if self.is_kind(0, TokenKind::Command) => "a command in backticks".to_owned(),
            word if word.contains(char::is_control) || word == "\u{fffd}" => format!("`{}`", word.escape_unicode()),
            word => format!("`{}`", &word[..word.floor_char_boundary(60)]),
        }
    }

    pub(super) fn steps_back(&self) -> impl Iterator<Item = isize> + use<> {
        (1..=self.index as isize).map(|steps| -steps)
    }

    pub(super) fn steps_from(&self, first: isize) -> impl Iterator<Item = isize> + use<> {
        first..(self.tokens.len() - self.index) as isize
    }

    /// The nearest earlier token that is one of some words.
    pub(super) fn last_of(&self, words: &[&str]) -> Option<isize> {
        self.steps_back().find(|&step| self.is_any(step, words))
    }

    fn depth_change(&self, step: isize) -> isize {
        isize::from(self.is_any(step, &["(", "{", "["])) - isize::from(self.is_any(step, &[")", "}", "]"]))
    }

    /// The first token from `first` on that is one of some words outside any new brackets, or closes an open one.
    pub(super) fn next_outside(&self, first: isize, words: &[&str]) -> isize {
        let mut depth = 0;
        let found = self.steps_from(first).find(|&step| {
            let is_wanted = depth == 0 && self.is_any(step, words);
            depth += self.depth_change(step);
            is_wanted || depth < 0
        });
        found.unwrap_or((self.tokens.len() - self.index) as isize)
    }

    /// The last token before the failing one that is one of some words outside any closed brackets, or is an open one.
    pub(super) fn previous_outside(&self, words: &[&str]) -> Option<isize> {
        let mut depth = 0;
        self.steps_back().find(|&step| {
            depth += self.depth_change(step);
            depth > 0 || (depth == 0 && self.is_any(step, words))
        })
    }

    /// The brackets that are open at the failing token, innermost first.
    pub(super) fn open_brackets(&self) -> Vec<isize> {
        let mut depth = 0;
        let is_open = |&step: &isize| {
            depth += self.depth_change(step);
            let is_open = depth > 0;
            depth = depth.min(0);
            is_open
        };
        self.steps_back().filter(is_open).collect()
    }

    /// Whether a parameter's value could have made the statement valid up to here.
    pub(super) fn follows_placeholder(&self) -> bool {
        let is_placeholder = |step| self.is_kind(step, TokenKind::Parameter) && self.word(step).contains("${");
        self.steps_back().chain([0]).any(is_placeholder) || (self.touches(0) && is_placeholder(1))
    }

    pub(super) fn touches_placeholder(&self) -> bool {
        (-1..=0).any(|step| self.is_kind(step, TokenKind::Parameter))
    }

    /// The keywords at the failure that the author may not know to be reserved.
    pub(super) fn keywords_meant_as_names(&self) -> impl Iterator<Item = TextRange> {
        let may_be_name = |&step: &isize| {
            let is_shouted = !self.word(step).contains(char::is_lowercase);
            let is_operator = self.is(step - 1, "=") && !self.is_any(step + 1, &[",", "."]);
            self.is_kind(step, TokenKind::Keyword) && (self.is(step + 1, "=") || !(is_shouted || is_operator))
        };
        [-1, 0].into_iter().filter(may_be_name).map(|step| self.at(step))
    }

    /// The parser takes a keyword for a name where only a name could stand, and so fails a token too late.
    pub(super) fn before_misread_keyword(self) -> Site<'a> {
        let is_column = self.is(-1, "group") || self.is(-2, ".") || !self.is_kind(-1, TokenKind::Keyword);
        if is_column || !is_reserved(self.word(-1)) || !self.word(-1).starts_with(char::is_alphabetic) {
            return self;
        }
        let offset = usize::from(self.after(-2).end());
        let keyword = self.word(-1).to_ascii_uppercase();
        match self.outline.failure_after(offset) {
            Some(failure)
                if self.outline.takes(offset, "x") && !is_any(&keyword, STARTS_OPERAND) && !self.is(-2, "=") =>
            {
                if failure.candidates().contains(&keyword.as_str()) {
                    self
                } else {
                    Site { index: self.index - 1, failure, ..self }
                }
            }
            _ => self,
        }
    }

    pub(super) fn offset(&self) -> usize {
        usize::from(if self.index == 0 { TextSize::new(0) } else { self.at(-1).end() })
    }
}

/// The keywords that the grammar's lookahead does not name, and that may stand where a name could.
const STARTS_OPERAND: &[&str] = &[
    "NULL",
    "TRUE",
    "FALSE",
    "BOOLEAN",
    "INT",
    "LONG",
    "FLOAT",
    "DOUBLE",
    "BIGINTEGER",
    "BIGDECIMAL",
    "DATETIME",
    "CHARARRAY",
    "BYTEARRAY",
    "TUPLE",
    "BAG",
    "MAP",
];
