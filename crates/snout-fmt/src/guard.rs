//! Layout matters to Grunt and to the preprocessor, so an edit is made only if Pig reads the same after it.

use snout_syntax::{Dialect, Edit, Parameters, TextRange, TokenKind, apply_edits, cut, tokenize};

use crate::substituted;

/// How much text the search for harmful edits may read. Edits that are still untested after that are dropped.
const SEARCH_BYTES: usize = 64 << 20;

/// Keeps the edits that do not change what Pig reads. The others are found by bisection.
pub(crate) fn harmless(text: &str, edits: Vec<Edit<TextRange>>, dialect: Dialect) -> Vec<Edit<TextRange>> {
    if edits.is_empty() {
        return edits;
    }
    let expected = readings(text, dialect);
    let mut accepted = Vec::new();
    let mut doubtful = vec![edits];
    for _ in 0..=SEARCH_BYTES / text.len() {
        let Some(mut tried) = doubtful.pop() else { break };
        if readings(&apply_edits(text, accepted.iter().chain(&tried)), dialect) == expected {
            accepted.append(&mut tried);
        } else if tried.len() > 1 {
            doubtful.extend([tried.split_off(tried.len() / 2), tried]);
        }
    }
    accepted
}

/// The tokens that reach the parser, and the messages of the stages before it.
#[derive(PartialEq)]
struct ParserInput {
    /// One token on a line, and an empty line after each statement.
    words: String,
    kinds: Vec<TokenKind>,
    messages: Vec<String>,
}

/// The text is read with its parameters as placeholders, and with the values that it gives them itself.
fn readings(text: &str, dialect: Dialect) -> Vec<ParserInput> {
    let mut readings = vec![read(text, Parameters::never_set(), dialect)];
    if text.contains('%') {
        readings.push(read(text, Parameters::default(), dialect));
    }
    readings
}

fn read(text: &str, parameters: Parameters, dialect: Dialect) -> ParserInput {
    let substituted = substituted(text, parameters);
    let text = substituted.text.as_str();
    let cut = cut(text, dialect);
    let (mut words, mut kinds) = (String::with_capacity(text.len()), Vec::new());
    for &at in &cut.statements {
        // A command ends with its line, so a `;` on the next line is the same as one directly after it.
        let statement = text[at].strip_suffix(';').unwrap_or(&text[at]);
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
    let messages = cut.diagnostics.into_iter().map(|diagnostic| diagnostic.message);
    let messages = messages.chain(substituted.diagnostics.into_iter().map(|diagnostic| diagnostic.message));
    ParserInput { words, kinds, messages: messages.collect() }
}
