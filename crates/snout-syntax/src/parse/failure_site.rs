//! The tokens around the one at which the parser failed.

use text_size::{TextRange, TextSize};

use super::failure::Failure;
use super::outline::Outline;
use super::reading::Reading;
use crate::scan::is_any;
use crate::{Token, TokenKind, is_reserved};

/// A `step` names a token by its distance from the failing token: 0 is the failing token, -1 is the one before it,
/// and 1 is the one after it. A token past either end of the statement is empty.
#[derive(Clone, Copy)]
pub(super) struct FailureSite<'a> {
    pub(super) text: &'a str,
    tokens: &'a [Token],
    index: usize,
    pub(super) outline: &'a Outline,
    pub(super) failure: Failure,
}

impl<'a> FailureSite<'a> {
    pub(super) fn new(reading: &'a Reading, outline: &'a Outline, failure: Failure) -> FailureSite<'a> {
        let index = reading.tokens.partition_point(|token| usize::from(token.range.end()) <= failure.offset);
        FailureSite { text: reading.text.as_str(), tokens: &reading.tokens, index, outline, failure }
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
        if let Some(token) = self.token(step) {
            return token.range;
        }
        match self.tokens.last() {
            Some(last) if step >= 0 => TextRange::empty(last.range.end()),
            _ => TextRange::default(),
        }
    }

    pub(super) fn cover(&self, first: isize, last: isize) -> TextRange {
        self.at(first).cover(self.at(last))
    }

    /// The failing token and some that follow it.
    pub(super) fn through(&self, last: isize) -> TextRange {
        self.cover(0, last)
    }

    /// The text that must parse for a repair to count: the failing token, the edited range and the token after both.
    /// That last token is left out if it is a mistake of its own.
    pub(super) fn and_one_more(&self, edited: TextRange) -> TextRange {
        let covered = edited.cover(self.place());
        let next = self.tokens.partition_point(|token| token.range.start() < covered.end());
        match self.tokens.get(next) {
            Some(token) if token.kind != TokenKind::Unknown && &self.text[token.range] != "&" => {
                covered.cover(token.range)
            }
            _ => covered,
        }
    }

    pub(super) fn before(&self, step: isize) -> TextRange {
        TextRange::empty(self.at(step).start())
    }

    pub(super) fn after(&self, step: isize) -> TextRange {
        TextRange::empty(self.at(step).end())
    }

    /// Whether the next token follows this one without a space.
    pub(super) fn touches(&self, step: isize) -> bool {
        match (self.token(step), self.token(step + 1)) {
            (Some(left), Some(right)) => left.range.end() == right.range.start(),
            _ => false,
        }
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

    /// The failing token, as a message names it.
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

    /// Searches forward from `first` for one of the words, skipping anything in brackets. The search also stops at a
    /// bracket that closes an earlier one, and at the end of the statement.
    pub(super) fn next_outside(&self, first: isize, words: &[&str]) -> isize {
        let mut depth = 0;
        for step in self.steps_from(first) {
            let is_wanted = depth == 0 && self.is_any(step, words);
            depth += self.depth_change(step);
            if is_wanted || depth < 0 {
                return step;
            }
        }
        (self.tokens.len() - self.index) as isize
    }

    /// Searches back from the failing token for one of the words, skipping anything in brackets. The search also stops
    /// at a bracket that is still open.
    pub(super) fn previous_outside(&self, words: &[&str]) -> Option<isize> {
        let mut depth = 0;
        for step in self.steps_back() {
            depth += self.depth_change(step);
            if depth > 0 || (depth == 0 && self.is_any(step, words)) {
                return Some(step);
            }
        }
        None
    }

    /// Whether one of the words comes after the token at `earlier` and before the failing token.
    pub(super) fn has_since(&self, earlier: isize, words: &[&str]) -> bool {
        (earlier + 1..0).any(|step| self.is_any(step, words))
    }

    pub(super) fn innermost_bracket(&self) -> Option<isize> {
        self.open_brackets().first().copied()
    }

    /// The brackets that are open at the failing token, innermost first.
    pub(super) fn open_brackets(&self) -> Vec<isize> {
        let mut open = Vec::new();
        let mut depth = 0;
        for step in self.steps_back() {
            depth += self.depth_change(step);
            if depth > 0 {
                open.push(step);
                depth = 0;
            }
        }
        open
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
    pub(super) fn keywords_meant_as_names(&self) -> Vec<TextRange> {
        let mut keywords = Vec::new();
        for step in [-1, 0] {
            let is_upper_case = !self.word(step).contains(char::is_lowercase);
            let is_operator = self.is(step - 1, "=") && !self.is_any(step + 1, &[",", "."]);
            let looks_like_name = self.is(step + 1, "=") || !(is_upper_case || is_operator);
            if self.is_kind(step, TokenKind::Keyword) && looks_like_name {
                keywords.push(self.at(step));
            }
        }
        keywords
    }

    /// Tree-sitter reads a keyword as a name where only a name is valid, and then fails one token too late. This moves
    /// the failure back to such a keyword.
    pub(super) fn before_misread_keyword(self) -> FailureSite<'a> {
        let is_column = self.is(-1, "group") || self.is(-2, ".") || !self.is_kind(-1, TokenKind::Keyword);
        if is_column || !is_reserved(self.word(-1)) || !self.word(-1).starts_with(char::is_alphabetic) {
            return self;
        }
        let keyword = self.word(-1).to_ascii_uppercase();
        if is_any(&keyword, STARTS_OPERAND) || self.is(-2, "=") {
            return self;
        }
        let offset = usize::from(self.after(-2).end());
        let Some(failure) = self.outline.failure_after(offset) else { return self };
        let was_read_as_name = self.outline.takes(offset, "x") && !failure.candidates().contains(&keyword.as_str());
        if was_read_as_name { FailureSite { index: self.index - 1, failure, ..self } } else { self }
    }

    /// The end of the token before the failing one.
    pub(super) fn offset(&self) -> usize {
        usize::from(if self.index == 0 { TextSize::new(0) } else { self.at(-1).end() })
    }
}

/// The keywords that are valid in the place of a name, but that the parser does not list among its candidates.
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
