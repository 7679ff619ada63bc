//! The parts of a script that fold, and those that a selection grows to.

use snout_analysis::{Analysis, Mention, mentions};
use snout_syntax::ast::OperatorKind;
use snout_syntax::{FileId, TextRange, TextSize, Token, TokenKind, tokenize};

use crate::site::{Site, script};
use crate::symbols::word_at;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fold {
    pub range: TextRange,
    pub is_comment: bool,
}

/// Statements, brackets and comments that span lines, each before those inside it.
pub fn folds(analysis: &Analysis) -> Vec<Fold> {
    let text = script(analysis);
    let own = analysis.statements.iter().filter(|placed| placed.source.file() == FileId::SCRIPT);
    let mut code: Vec<TextRange> = own.map(|placed| placed.span().range).collect();
    code.sort_by_key(|range| (range.start(), std::cmp::Reverse(range.end())));
    code.dedup();
    // A glob outside quotes, as in `rm out/*`, starts no comment, so each statement is read apart.
    let mut tokens = Vec::new();
    let mut done = TextSize::default();
    for edge in code.iter().flat_map(|range| [range.start(), range.end()]).chain([TextSize::of(text)]) {
        if edge > done {
            tokens.extend(tokens_in(text, TextRange::new(done, edge)));
            done = edge;
        }
    }
    let mut comments: Vec<TextRange> = Vec::new();
    let starts_line =
        |at: TextSize| text[..at.into()].trim_end_matches([' ', '\t']).chars().next_back().is_none_or(is_line_end);
    for token in tokens.iter().filter(|token| token.kind == TokenKind::Comment) {
        let follows = |last: &&mut TextRange| {
            let gap = &text[TextRange::new(last.end(), token.range.start())];
            gap.trim().is_empty() && gap.matches('\n').count() <= 1 && starts_line(last.start())
        };
        match comments.last_mut().filter(follows) {
            Some(last) => *last = last.cover(token.range),
            None => comments.push(token.range),
        }
    }
    let code = code.into_iter().chain(brackets(text, &tokens)).map(|range| Fold { range, is_comment: false });
    let mut folds: Vec<Fold> = code.chain(comments.into_iter().map(|range| Fold { range, is_comment: true })).collect();
    folds.retain(|fold| text[fold.range].trim_end().contains(is_line_end));
    folds.sort_by_key(|fold| (fold.range.start(), std::cmp::Reverse(fold.range.end())));
    folds
}

fn is_line_end(character: char) -> bool {
    matches!(character, '\n' | '\r')
}

fn tokens_in(text: &str, range: TextRange) -> impl Iterator<Item = Token> {
    tokenize(&text[range]).map(move |token| Token { range: token.range + range.start(), ..token })
}

/// Each pair, with what is between.
fn brackets(text: &str, tokens: &[Token]) -> Vec<TextRange> {
    let (mut open, mut pairs) = (Vec::new(), Vec::new());
    for token in tokens {
        match &text[token.range] {
            "(" | "[" | "{" => open.push(token.range),
            ")" | "]" | "}" => pairs.extend(open.pop().map(|opener| opener.cover(token.range))),
            _ => {}
        }
    }
    pairs
}

/// Ever larger ranges around a place, each holding the one before, up to the whole script.
pub fn selection_ranges(analysis: &Analysis, offset: TextSize) -> Vec<TextRange> {
    let text = script(analysis);
    let mut ranges = Vec::from_iter(word_at(text, offset));
    let own = analysis.statements.iter().filter(|placed| placed.source.file() == FileId::SCRIPT);
    ranges.extend(own.map(|placed| placed.span().range));
    ranges.push(TextRange::up_to(TextSize::of(text)));
    if let Some(placed) = Site::at(analysis, offset).placed {
        let tokens: Vec<Token> = tokens_in(text, placed.span().range).collect();
        ranges.extend(tokens.iter().map(|token| token.range).filter(|range| range.contains(offset)));
        let one = TextSize::new(1);
        let pairs = brackets(text, &tokens).into_iter();
        ranges.extend(pairs.flat_map(|pair| [pair, TextRange::new(pair.start() + one, pair.end() - one)]));
        let mut parts = Vec::new();
        for mention in mentions(&placed.statement.syntax) {
            match mention {
                Mention::Expression(expr) => parts.push(expr.range),
                Mention::Load(load) => {
                    parts.extend(load.schema.iter().flat_map(|schema| &schema.fields).map(|field| field.range));
                    parts.extend(load.using.as_ref().map(|using| using.range));
                }
                Mention::Operator(operator) => {
                    parts.push(operator.range);
                    if let OperatorKind::Foreach { block, generate, .. } = &operator.kind {
                        parts.extend(
                            block.iter().map(|nested| nested.range).chain(generate.iter().map(|item| item.range)),
                        );
                    }
                }
                _ => {}
            }
        }
        ranges.extend(parts.into_iter().map(|range| placed.span_of(range).range));
    }
    ranges.retain(|range| range.contains_inclusive(offset));
    ranges.sort_by_key(|range| (range.len(), !range.contains(offset)));
    ranges.dedup_by(|larger, smaller| larger == smaller || !larger.contains_range(*smaller));
    ranges
}
