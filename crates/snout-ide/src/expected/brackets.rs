//! The start of a statement as a flat list, in which what is closed no longer matters.

use snout_syntax::{TextRange, TokenKind, is_reserved, tokenize};

/// A token, or a closed pair of brackets with all that is between them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece<'a> {
    pub text: &'a str,
    /// `None` for a pair of brackets.
    pub kind: Option<TokenKind>,
}

/// Cuts a text into pieces. A bracket that is a piece by itself has not been closed.
pub(super) fn items(text: &str) -> Vec<Piece<'_>> {
    let mut items: Vec<Piece<'_>> = Vec::new();
    let mut open: Vec<(usize, TextRange)> = Vec::new();
    for token in tokenize(text) {
        if token.kind == TokenKind::Comment {
            continue;
        }
        let item = Piece { text: &text[token.range], kind: Some(token.kind) };
        if matches!(item.text, "}" | ";") {
            // Parentheses that were left open do not reach into the block's next statement.
            while open.pop_if(|(_, opener)| &text[*opener] != "{").is_some() {}
        }
        if matches!(item.text, ")" | "]" | "}")
            && let Some((index, opener)) = open.pop_if(|(_, opener)| (&text[*opener] == "{") == (item.text == "}"))
        {
            items.truncate(index);
            items.push(Piece { text: &text[opener.cover(token.range)], kind: None });
            continue;
        }
        if item.is_opener() {
            open.push((items.len(), token.range));
        }
        items.push(item);
    }
    items
}

impl Piece<'_> {
    pub(super) fn is(&self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word)
    }

    pub(super) fn is_any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.is(word))
    }

    pub(super) fn is_opener(&self) -> bool {
        matches!(self.text, "(" | "[" | "{")
    }

    pub(super) fn is_parenthesised(&self) -> bool {
        self.kind.is_none() && self.text.starts_with('(')
    }

    /// Whether it can be a column, an alias, or a part of a function's name.
    pub(super) fn is_name(&self) -> bool {
        match self.kind {
            Some(TokenKind::Name | TokenKind::Parameter | TokenKind::Position) => true,
            Some(TokenKind::Keyword) => {
                self.is("group") || !is_reserved(self.text) && !self.is_any(&["IN", "WHEN", "THEN", "ELSE"])
            }
            _ => false,
        }
    }
}

/// The items before the first open bracket.
pub(super) fn outside<'a, 'b>(items: &'a [Piece<'b>]) -> &'a [Piece<'b>] {
    items.split(Piece::is_opener).next().unwrap_or_default()
}

/// The items after the last of these words that is not in brackets.
pub(super) fn after_last<'a, 'b>(items: &'a [Piece<'b>], words: &[&str]) -> Option<&'a [Piece<'b>]> {
    let index = outside(items).iter().rposition(|item| item.is_any(words))?;
    Some(&items[index + 1..])
}

/// Whether the last item is one of these words.
pub(super) fn ends_with(items: &[Piece<'_>], words: &[&str]) -> bool {
    matches!(items, [.., last] if last.is_any(words))
}

pub(super) fn count(items: &[Piece<'_>], word: &str) -> usize {
    items.iter().filter(|item| item.is(word)).count()
}

pub(super) fn joined(items: &[Piece<'_>], separator: &str) -> String {
    items.iter().map(|item| item.text).collect::<Vec<_>>().join(separator)
}
