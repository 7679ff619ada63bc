//! Lays out a script as it is written, with its parameters, templates and macro bodies in place.
//!
//! Only white space, the case of keywords, and the place of a comma, semicolon or operator among comments ever change.

#![deny(clippy::disallowed_methods, clippy::disallowed_types)]

mod alignment;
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
    /// Whether to line up the `=` of neighbouring statements, and each AS of a GENERATE that has a line for each item.
    pub align: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options { width: 100, indent: 4, keyword_case: KeywordCase::Upper, align: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeywordCase {
    /// Keywords are in upper case, but types, `true` and `false` are in lower case.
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

/// The settings for one text, which is a script or the body of a macro.
#[derive(Clone, Copy)]
struct Style {
    options: Options,
    newline: &'static str,
    dialect: Dialect,
}

impl Style {
    /// The indentation of a statement.
    fn margin(self) -> usize {
        if self.dialect == Dialect::Grunt { 0 } else { self.options.indent }
    }
}

pub fn format(text: &str, options: Options) -> String {
    apply_edits(text, &edits(text, options, None))
}

/// The edits, in order, that format the statements which `within` touches. Without a range they format the whole text.
pub fn edits(text: &str, options: Options, within: Option<TextRange>) -> Vec<Edit<TextRange>> {
    let newline = first_line_end(text).unwrap_or("\n");
    let edits = edits_with(newline, text, options, within);
    // If line ends are mixed, joining lines can change which kind comes first. That kind is used, so that formatting
    // the result again changes nothing.
    if text.contains('\r')
        && let Some(first) = first_line_end(&apply_edits(text, &edits))
        && first != newline
    {
        return edits_with(first, text, options, within);
    }
    edits
}

fn first_line_end(text: &str) -> Option<&'static str> {
    let rest = &text[text.find(['\r', '\n'])?..];
    ["\r\n", "\r", "\n"].into_iter().find(|end| rest.starts_with(end))
}

fn edits_with(newline: &'static str, text: &str, options: Options, within: Option<TextRange>) -> Vec<Edit<TextRange>> {
    let edits = script::edits(text, Style { options, newline, dialect: Dialect::Grunt }, within);
    guard::harmless(text, edits, Dialect::Grunt)
}

fn substituted(text: &str, mut parameters: Parameters) -> Substituted {
    substitute(&MappedText::of_file(FileId::SCRIPT, text.into()), &mut parameters, &mut |_| None)
}

fn line_breaks(space: &str) -> usize {
    space.matches('\n').count().max(space.matches('\r').count())
}

/// Whether a comment or another `;` stays on the line of a statement's `;`, and so would end up inside a comment that
/// moved there.
fn is_followed_on_its_line(text: &str, semicolon: TextRange) -> bool {
    let rest = text[usize::from(semicolon.end())..].trim_start_matches([' ', '\t']);
    ["--", "/*", ";"].iter().any(|start| rest.starts_with(start))
}
