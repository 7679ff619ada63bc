//! The names that a statement seems to define, though it does not parse.

use super::reading::Reading;
use crate::TokenKind;
use crate::ast::{Name, Unreadable};
use crate::scan::is_any;
use crate::tokens::{OPERATORS, brace_depth_change};

pub(super) fn names(reading: &Reading) -> Unreadable {
    let head = head_length(reading);
    let has_head = reading.word(head) == "=" || (head == 1 && is_any(reading.word(1), OPERATORS));
    let is_split = reading.is_word(0, "split");

    let mut unreadable =
        Unreadable { anything: is_any(reading.word(0), &["IMPORT", "REGISTER"]), ..Unreadable::default() };
    if reading.is_word(0, "define") {
        unreadable.defined = name_at(reading, 1);
    }
    let mut depth = 0;
    for (index, token) in reading.tokens.iter().enumerate() {
        depth += brace_depth_change(reading.word(index));
        let next = reading.word(index + 1);
        let is_in_head = has_head && index < head;
        let is_branch =
            is_split && (is_any(next, &["IF", "OTHERWISE"]) || (index > 0 && reading.is_word(index - 1, "into")));
        let starts_statement = depth == 0 && next == "=" && is_any(reading.word(index + 2), OPERATORS);
        if is_in_head || is_branch || starts_statement {
            unreadable.aliases.extend(name_at(reading, index));
        }
        // A placeholder at the start may be whole statements, and one in a SPLIT may be whole branches.
        if token.kind == TokenKind::Parameter && ((index == 0 && !has_head) || (is_split && index >= 2)) {
            unreadable.anything = true;
        }
    }
    unreadable
}

/// The number of tokens in the list of names and commas that starts the statement.
fn head_length(reading: &Reading) -> usize {
    let mut length = 0;
    while name_at(reading, length).is_some() {
        if reading.word(length + 1) != "," {
            return length + 1;
        }
        length += 2;
    }
    length
}

fn name_at(reading: &Reading, index: usize) -> Option<Name> {
    let token = reading.tokens.get(index)?;
    if !matches!(token.kind, TokenKind::Name | TokenKind::Keyword | TokenKind::Parameter) {
        return None;
    }
    Some(Name { text: reading.word(index).into(), range: reading.written(token.range) })
}
