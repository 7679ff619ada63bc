//! Lays out a script as it is written, with its parameters, templates and macro bodies in place.
//!
//! Only white space, the case of keywords, and the place of a comma or operator among comments ever change.

#![deny(clippy::disallowed_methods, clippy::disallowed_types)]

mod command;
mod guard;
mod layout;
mod printer;
mod script;
mod writer;

use snout_syntax::{Dialect, Edit, FileId, MappedText, Parameters, Substituted, TextRange, apply_edits, substitute};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// The number of columns that a line should not exceed.
    pub width: usize,
    /// The number of spaces in one level of indentation. Grunt needs at least one before AS and GENERATE.
    pub indent: usize,
    pub keyword_case: KeywordCase,
}

impl Default for Options {
    fn default() -> Options {
        Options { width: 100, indent: 4, keyword_case: KeywordCase::Upper }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeywordCase {
    /// Types, `true` and `false` are in lower case all the same.
    Upper,
    Lower,
    Preserve,
}

impl KeywordCase {
    fn of_keyword(self, word: &str) -> String {
        if self == KeywordCase::Upper { word.to_ascii_uppercase() } else { self.of_type(word) }
    }

    fn of_type(self, word: &str) -> String {
        if self == KeywordCase::Preserve { word.to_owned() } else { word.to_ascii_lowercase() }
    }
}

/// What holds for all of one text: a script, or the body of a macro in it.
#[derive(Clone, Copy)]
struct Style {
    options: Options,
    newline: &'static str,
    reader: Dialect,
}

impl Style {
    /// The indentation of a statement.
    fn margin(self) -> usize {
        if self.reader == Dialect::Grunt { 0 } else { self.options.indent }
    }
}

pub fn format(text: &str, options: Options) -> String {
    apply_edits(text, &edits(text, options, None))
}

/// The changes that format the statements which a range touches, or else the whole text, in order.
pub fn edits(text: &str, options: Options, within: Option<TextRange>) -> Vec<Edit<TextRange>> {
    let newline = first_line_end(text).unwrap_or("\n");
    let edits = edits_with(newline, text, options, within);
    // Where line ends are mixed, another kind may come first once lines are joined, and a second pass would take that.
    match text.contains('\r').then(|| first_line_end(&apply_edits(text, &edits))).flatten() {
        Some(kept) if kept != newline => edits_with(kept, text, options, within),
        _ => edits,
    }
}

fn first_line_end(text: &str) -> Option<&'static str> {
    let rest = &text[text.find(['\r', '\n'])?..];
    ["\r\n", "\r", "\n"].into_iter().find(|end| rest.starts_with(end))
}

fn edits_with(newline: &'static str, text: &str, options: Options, within: Option<TextRange>) -> Vec<Edit<TextRange>> {
    let mut edits = script::edits(text, Style { options, newline, reader: Dialect::Grunt });
    if let Some(range) = within {
        // A selection of whole lines ends where the next statement starts, and does not mean that one.
        let is_meant = |at: TextRange, common: TextRange| !common.is_empty() || range.is_empty() || at.is_empty();
        edits.retain(|edit| edit.at.intersect(range).is_some_and(|common| is_meant(edit.at, common)));
    }
    guard::harmless(text, edits, Dialect::Grunt)
}

fn substituted(text: &str, mut parameters: Parameters) -> Substituted {
    substitute(&MappedText::of_file(FileId::SCRIPT, text.into()), &mut parameters, &mut |_| None)
}

fn line_breaks(space: &str) -> usize {
    space.matches('\n').count().max(space.matches('\r').count())
}
