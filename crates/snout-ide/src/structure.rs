//! The parts of a script that fold, and those that a selection grows to.

use std::cmp::Reverse;

use snout_analysis::{Analysis, Mention, Placed, mentions};
use snout_syntax::ast::OperatorKind;
use snout_syntax::{TextRange, TextSize, Token, TokenKind, tokenize};

use crate::cursor::Cursor;
use crate::script::{is_in_script, script};
use crate::symbols::word_at;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fold {
    pub range: TextRange,
    pub is_comment: bool,
}

/// The statements, brackets and comments that span lines. Each fold comes before the folds inside it.
pub fn folds(analysis: &Analysis) -> Vec<Fold> {
    let text = script(analysis);
    let mut statements = statement_ranges(analysis);
    statements.sort_by_key(outer_first);
    statements.dedup();
    let tokens = tokens_by_statement(text, &statements);
    let mut folds = Vec::new();
    for range in statements.into_iter().chain(brackets(text, &tokens)) {
        folds.push(Fold { range, is_comment: false });
    }
    for range in comment_blocks(text, &tokens) {
        folds.push(Fold { range, is_comment: true });
    }
    folds.retain(|fold| text[fold.range].trim_end().contains(is_line_end));
    folds.sort_by_key(|fold| outer_first(&fold.range));
    folds
}

fn outer_first(range: &TextRange) -> (TextSize, Reverse<TextSize>) {
    (range.start(), Reverse(range.end()))
}

fn statement_ranges(analysis: &Analysis) -> Vec<TextRange> {
    analysis.statements.iter().filter(|placed| is_in_script(placed)).map(|placed| placed.span().range).collect()
}

/// A glob outside quotes, as in `rm out/*`, starts no comment, so each statement is tokenised by itself.
fn tokens_by_statement(text: &str, statements: &[TextRange]) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut done = TextSize::default();
    for statement in statements {
        for edge in [statement.start(), statement.end()] {
            if edge > done {
                tokens.extend(tokens_in(text, TextRange::new(done, edge)));
                done = edge;
            }
        }
    }
    tokens.extend(tokens_in(text, TextRange::new(done, TextSize::of(text))));
    tokens
}

/// Comments on consecutive lines fold together, unless the first one follows code.
fn comment_blocks(text: &str, tokens: &[Token]) -> Vec<TextRange> {
    let mut blocks: Vec<TextRange> = Vec::new();
    for token in tokens {
        if token.kind != TokenKind::Comment {
            continue;
        }
        match blocks.last_mut() {
            Some(block) if continues_block(text, *block, token.range) => *block = block.cover(token.range),
            _ => blocks.push(token.range),
        }
    }
    blocks
}

fn continues_block(text: &str, block: TextRange, comment: TextRange) -> bool {
    let between = &text[TextRange::new(block.end(), comment.start())];
    let before_block = text[..block.start().into()].trim_end_matches([' ', '\t']);
    let starts_line = before_block.is_empty() || before_block.ends_with(is_line_end);
    starts_line && between.trim().is_empty() && between.matches('\n').count() <= 1
}

fn is_line_end(character: char) -> bool {
    matches!(character, '\n' | '\r')
}

fn tokens_in(text: &str, range: TextRange) -> impl Iterator<Item = Token> {
    tokenize(&text[range]).map(move |token| Token { range: token.range + range.start(), ..token })
}

/// The range of each pair of brackets, including the brackets.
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

/// Ever larger ranges around an offset, up to the whole script. Each range contains the one before it.
pub fn selection_ranges(analysis: &Analysis, offset: TextSize) -> Vec<TextRange> {
    let text = script(analysis);
    let mut ranges = Vec::from_iter(word_at(text, offset));
    ranges.extend(statement_ranges(analysis));
    ranges.push(TextRange::up_to(TextSize::of(text)));
    if let Some(placed) = Cursor::at(analysis, offset).placed {
        let tokens: Vec<Token> = tokens_in(text, placed.span().range).collect();
        for token in &tokens {
            if token.range.contains(offset) {
                ranges.push(token.range);
            }
        }
        let bracket = TextSize::of('(');
        for pair in brackets(text, &tokens) {
            ranges.extend([pair, TextRange::new(pair.start() + bracket, pair.end() - bracket)]);
        }
        for part in syntax_parts(placed) {
            ranges.push(placed.span_of(part).range);
        }
    }
    ranges.retain(|range| range.contains_inclusive(offset));
    ranges.sort_by_key(|range| (range.len(), !range.contains(offset)));
    ranges.dedup_by(|larger, smaller| larger == smaller || !larger.contains_range(*smaller));
    ranges
}

/// The ranges of a statement's expressions, clauses and operators.
fn syntax_parts(placed: &Placed) -> Vec<TextRange> {
    let mut parts = Vec::new();
    for mention in mentions(&placed.statement.syntax) {
        match mention {
            Mention::Expression(expr) => parts.push(expr.range),
            Mention::Load(load) => {
                if let Some(schema) = &load.schema {
                    parts.extend(schema.fields.iter().map(|field| field.range));
                }
                if let Some(using) = &load.using {
                    parts.push(using.range);
                }
            }
            Mention::Operator(operator) => {
                parts.push(operator.range);
                if let OperatorKind::Foreach { block, generate, .. } = &operator.kind {
                    parts.extend(block.iter().map(|nested| nested.range));
                    parts.extend(generate.iter().map(|item| item.range));
                }
            }
            _ => {}
        }
    }
    parts
}
