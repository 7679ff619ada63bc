//! The names that a statement seems to define, though it does not parse.

use super::reading::Reading;
use crate::TokenKind;
use crate::ast::{Name, Unreadable};
use crate::scan::is_any;
use crate::tokens::OPERATORS;

pub(super) fn names(reading: &Reading) -> Unreadable {
    let (text, tokens) = (reading.text.as_str(), &reading.tokens);
    let word = |index: usize| tokens.get(index).map_or("", |token| &text[token.range]);
    let name = |index: usize| {
        let is_name = |kind| matches!(kind, TokenKind::Name | TokenKind::Keyword | TokenKind::Parameter);
        let token = tokens.get(index).filter(|token| is_name(token.kind))?;
        Some(Name { text: word(index).into(), range: reading.written(token.range) })
    };
    let head = (0..tokens.len())
        .take_while(|&index| if index % 2 == 0 { name(index).is_some() } else { word(index) == "," })
        .count();
    let has_head = word(head) == "=" || (head == 1 && is_any(word(1), OPERATORS));
    let is_split = word(0).eq_ignore_ascii_case("split");
    let mut depth = 0;
    let defines = |&index: &usize| {
        depth += isize::from(word(index) == "{") - isize::from(word(index) == "}");
        let is_branch =
            is_any(word(index + 1), &["IF", "OTHERWISE"]) || (index > 0 && is_any(word(index - 1), &["INTO"]));
        (has_head && index < head)
            || (is_split && is_branch)
            || (depth == 0 && word(index + 1) == "=" && is_any(word(index + 2), OPERATORS))
    };
    let is_placeholder = |index: usize| tokens.get(index).is_some_and(|token| token.kind == TokenKind::Parameter);
    Unreadable {
        aliases: (0..tokens.len()).filter(defines).filter_map(name).collect(),
        defined: word(0).eq_ignore_ascii_case("define").then(|| name(1)).flatten(),
        anything: (is_placeholder(0) && !has_head)
            || is_any(word(0), &["IMPORT", "REGISTER"])
            || (is_split && (2..tokens.len()).any(is_placeholder)),
    }
}
