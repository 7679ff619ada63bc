//! Layout matters to Grunt and to the preprocessor, so an edit is made only if Pig reads the same after it.

use snout_syntax::{Dialect, Edit, MappedText, Parameters, TextRange, TokenKind, apply_edits, cut, tokenize};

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

/// The statements that reach the parser, and the messages of the stages before it.
struct ParserInput {
    text: MappedText,
    statements: Vec<TextRange>,
    messages: Vec<String>,
}

impl PartialEq for ParserInput {
    fn eq(&self, other: &ParserInput) -> bool {
        let is_same = |(own, others): (&TextRange, &TextRange)| {
            let (own, others) = (&self.text.as_str()[*own], &other.text.as_str()[*others]);
            own == others || words(own).eq(words(others))
        };
        self.messages == other.messages
            && self.statements.len() == other.statements.len()
            && self.statements.iter().zip(&other.statements).all(is_same)
    }
}

fn words(statement: &str) -> impl Iterator<Item = Word<'_>> {
    // A command ends with its line, so a `;` on the next line is the same as one directly after it.
    let statement = statement.strip_suffix(';').unwrap_or(statement);
    let tokens = tokenize(statement).filter(|token| token.kind != TokenKind::Comment);
    tokens.map(|token| Word { kind: token.kind, text: &statement[token.range] })
}

struct Word<'a> {
    kind: TokenKind,
    text: &'a str,
}

impl PartialEq for Word<'_> {
    fn eq(&self, other: &Self) -> bool {
        let ignores_case = matches!(self.kind, TokenKind::Keyword | TokenKind::Name);
        self.kind == other.kind
            && (self.text == other.text || ignores_case && self.text.eq_ignore_ascii_case(other.text))
    }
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
    let cut = cut(substituted.text.as_str(), dialect);
    let messages = cut.diagnostics.into_iter().map(|diagnostic| diagnostic.message);
    let messages = messages.chain(substituted.diagnostics.into_iter().map(|diagnostic| diagnostic.message));
    ParserInput { text: substituted.text, statements: cut.statements, messages: messages.collect() }
}
