//! Quick looks at a text's tokens, for when a parse would be too slow or has failed.

use text_size::TextRange;

use crate::{TokenKind, tokenize};

/// Whether a statement may name a file to read, or change where files are looked for.
pub fn may_lead_to_files(statement: &str) -> bool {
    const KEYWORDS: [&str; 7] = ["import", "run", "exec", "explain", "illustrate", "set", "cd"];
    let first_word = statement.split(|character: char| !character.is_ascii_alphabetic()).next().unwrap_or_default();
    KEYWORDS.iter().any(|keyword| keyword.eq_ignore_ascii_case(first_word))
}

/// Whether a script may import or run a file. Most scripts have none of the words that could do so.
pub fn may_read_files(script: &str) -> bool {
    const WORDS: [&str; 5] = ["import", "run", "exec", "explain", "illustrate"];
    let mut words = script.split(|character: char| !character.is_ascii_alphabetic());
    words.any(|word| WORDS.iter().any(|known| known.eq_ignore_ascii_case(word)))
}

/// What a macro's body seems to hold before its parameters are substituted.
pub struct BodyOutline<'a> {
    pub statements: usize,
    /// The names that stand where a macro would be called, in order.
    pub calls: Vec<&'a str>,
}

pub fn outline_body(body: &str) -> BodyOutline<'_> {
    let mut outline = BodyOutline { statements: 0, calls: Vec::new() };
    let mut open_blocks = 0usize;
    let mut last_two = [";", ";"];
    for token in tokenize(body).filter(|token| token.kind != TokenKind::Comment) {
        let word = &body[token.range];
        match (last_two, word) {
            (_, "{") => open_blocks += 1,
            (_, "}") => open_blocks = open_blocks.saturating_sub(1),
            (_, ";") if open_blocks == 0 => outline.statements += 1,
            (["=" | ";" | "}", name], "(") if open_blocks == 0 => outline.calls.push(name),
            _ => {}
        }
        last_two = [last_two[1], word];
    }
    outline
}

/// The words that may have caused a syntax error at a range: the word there, and those that are called before it.
pub fn suspect_words(statement: &str, error: TextRange) -> Vec<&str> {
    let mut words = Vec::new();
    for token in tokenize(statement) {
        if token.range.start() > error.end() {
            break;
        }
        let is_called = statement[token.range.end().into()..].trim_start().starts_with('(');
        if is_called || token.range == error {
            words.push(&statement[token.range]);
        }
    }
    words
}
