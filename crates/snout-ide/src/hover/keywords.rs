//! What Pig Latin's keywords and Grunt's commands do.

use snout_syntax::{TextRange, TextSize, TokenKind, tokenize};

use super::Hover;
use crate::Markup;
use crate::cursor::Cursor;
use crate::script::script;

/// Entries of three lines and a blank one: the words, their form, and what they do.
const PAGES: &str = include_str!("keywords.txt");

pub(super) fn hover(cursor: &Cursor<'_>, offset: TextSize) -> Option<Hover> {
    let written = cursor.placed?.span().range;
    let text = &script(cursor.analysis)[written];
    let mut tokens = tokenize(text).enumerate();
    let (index, token) = tokens.find(|(_, token)| (token.range + written.start()).contains(offset))?;
    // Grunt's commands are not reserved, and what follows one is no Pig Latin.
    let is_command = matches!(cursor.placed?.statement.syntax, snout_syntax::ast::Statement::Command(_));
    let is_keyword = if is_command { index == 0 } else { token.kind == TokenKind::Keyword };
    if !is_keyword {
        return None;
    }
    let range: TextRange = token.range + written.start();
    Some(Hover { range, contents: page(&text[token.range])? })
}

pub(crate) fn page(keyword: &str) -> Option<Markup> {
    let mut lines = PAGES.lines();
    let (form, meaning) = loop {
        let (words, form, meaning, _) = (lines.next()?, lines.next()?, lines.next()?, lines.next());
        if words.split(' ').any(|word| word.eq_ignore_ascii_case(keyword)) {
            break (form, meaning);
        }
    };
    let mut markup = Markup::default();
    markup.code("pig", form).documentation(meaning);
    Some(markup)
}
