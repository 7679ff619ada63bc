//! Layout matters to Grunt and to the preprocessor, so an edit is made only if Pig reads the same after it.

use snout_syntax::{Dialect, Edit, Parameters, TextRange, TokenKind, apply_edits, cut, tokenize};

use crate::substituted;

/// How much text is read again in search of the harmful edits. Those still in doubt after that are dropped.
const SEARCH_BYTES: usize = 64 << 20;

pub(crate) fn harmless(text: &str, edits: Vec<Edit<TextRange>>, reader: Dialect) -> Vec<Edit<TextRange>> {
    if edits.is_empty() {
        return edits;
    }
    let expected = readings(text, reader);
    let mut accepted = Vec::new();
    let mut doubtful = vec![edits];
    for _ in 0..=SEARCH_BYTES / text.len() {
        let Some(mut tried) = doubtful.pop() else { break };
        if readings(&apply_edits(text, accepted.iter().chain(&tried)), reader) == expected {
            accepted.append(&mut tried);
        } else if tried.len() > 1 {
            doubtful.extend([tried.split_off(tried.len() / 2), tried]);
        }
    }
    accepted
}

/// All that the parser gets to see, and all that the stages before it complain of.
#[derive(PartialEq)]
struct Reading {
    /// One token on a line, and an empty line after each statement.
    words: String,
    kinds: Vec<TokenKind>,
    complaints: Vec<String>,
}

/// The text is read with its parameters as placeholders, and with the values that it gives them itself.
fn readings(text: &str, reader: Dialect) -> Vec<Reading> {
    let declared = text.contains('%').then(Parameters::default);
    [Parameters::never_set()].into_iter().chain(declared).map(|parameters| read(text, parameters, reader)).collect()
}

fn read(text: &str, parameters: Parameters, reader: Dialect) -> Reading {
    let substituted = substituted(text, parameters);
    let text = substituted.text.as_str();
    let cut = cut(text, reader);
    let (mut words, mut kinds) = (String::with_capacity(text.len()), Vec::new());
    for statement in cut.statements.iter().map(|&at| &text[at]) {
        for token in tokenize(statement).filter(|token| token.kind != TokenKind::Comment) {
            let start = words.len();
            words.extend([&statement[token.range], "\n"]);
            if matches!(token.kind, TokenKind::Keyword | TokenKind::Name) {
                words[start..].make_ascii_lowercase();
            }
            kinds.push(token.kind);
        }
        words.push('\n');
    }
    let complaints = cut.diagnostics.into_iter().map(|diagnostic| diagnostic.message);
    let complaints = complaints.chain(substituted.diagnostics.into_iter().map(|diagnostic| diagnostic.message));
    Reading { words, kinds, complaints: complaints.collect() }
}
