//! Looks for parts that we cannot see, and that may use a name.

use snout_analysis::{Analysis, Placed, Target};
use snout_data::Hidden;
use snout_syntax::ast::{MacroCall, Statement};
use snout_syntax::{Span, TokenKind, tokenize};

use super::Refusal;
use crate::site::line_of;
use crate::symbols::{Fields, References, SymbolKind, macros, text_at, words};

pub(super) fn check(analysis: &Analysis, found: &References) -> Result<(), Refusal> {
    if matches!(found.kind, SymbolKind::MacroParameter) {
        return Ok(());
    }
    let Some((at, why)) = unseen_use(analysis, found) else { return Ok(()) };
    Err(Refusal(format!("`{}` may be used on {}, {why}.", found.name, line_of(analysis, at))))
}

fn unseen_use(analysis: &Analysis, found: &References) -> Option<(Span, &'static str)> {
    let first = found.places.iter().find(|(_, is_definition)| *is_definition)?.0;
    let is_later = |at: &Span| at.file != first.file || at.range.end() > first.range.start();
    let absent = analysis.hidden.iter().find(|(cause, at)| matches!(**cause, Hidden::File(_)) && is_later(at));
    if let Some((_, at)) = absent.filter(|_| found.kind != SymbolKind::NestedAlias) {
        return Some((*at, "in a file that is not here"));
    }
    if found.kind == SymbolKind::Parameter {
        return None;
    }
    let mut fields = Fields::new(analysis);
    // Whether a relation, or one that it is made of, has a field that the name is a part of.
    let mut descends = Vec::with_capacity(analysis.nodes().len());
    for node in analysis.nodes() {
        let inherits = analysis.inputs(node).any(|input| descends[input.0 as usize]);
        descends.push(inherits || fields.carries(node, &found.symbols));
    }
    analysis.statements.iter().enumerate().find_map(|(index, placed)| {
        let why = match &placed.statement.syntax {
            Statement::Unreadable(unreadable) if is_later(&placed.span()) => {
                let is_known = |at: Span| found.places.iter().any(|(known, _)| *known == at);
                let mut mentions = words(placed.text(), &found.name).map(|range| placed.span_of(range));
                (unreadable.anything || mentions.any(|at| !is_known(at))).then_some("which cannot be read as it stands")
            }
            Statement::MacroCall(call) if found.kind == SymbolKind::Field && !is_seen(analysis, call) => {
                let mut passed = call.arguments.iter().filter_map(|name| analysis.alias_before(&name.text, index));
                passed.any(|node| fields.carries(node, &found.symbols)).then_some("by a macro that is not here")
            }
            Statement::Macro(definition) if found.kind == SymbolKind::Define => {
                let body = placed.span_of(definition.body);
                let is_read = |other: &Placed| other.source.file() == body.file && body.range.contains_range(other.span().range);
                let has_word = words(text_at(analysis, body), &found.name).next().is_some();
                (has_word && !analysis.statements.iter().any(is_read)).then_some("by a macro that this script does not call")
            }
            _ if reads_unresolved(placed, found, &descends) => Some("where it is not known which field it is"),
            _ if found.kind == SymbolKind::Field && has_open_expression(placed) => {
                let mut inputs = placed.checked.iter().flat_map(|checked| &checked.references);
                let reads = inputs.any(|reference| {
                    matches!(reference.target, Target::Relation(slot)
                        if analysis.statement_of(placed.node(slot)) != index && fields.carries(placed.node(slot), &found.symbols))
                });
                reads.then_some("in a parameter that has no value")
            }
            _ => None,
        };
        Some((placed.span(), why?))
    })
}

fn is_seen(analysis: &Analysis, call: &MacroCall) -> bool {
    macros(analysis).any(|(_, definition)| definition.name.text == call.name.text)
}

fn reads_unresolved(placed: &Placed, found: &References, descends: &[bool]) -> bool {
    placed.checked.iter().flat_map(|checked| &checked.references).any(|reference| {
        matches!(&reference.target, Target::Field(used) if used.index.is_none() && descends[placed.node(used.input).0 as usize])
            && words(&placed.text()[reference.range], &found.name).next().is_some()
    })
}

/// Whether a parameter without a value stands for a whole condition, key or item. An operand is taken for a constant.
fn has_open_expression(placed: &Placed) -> bool {
    let text = placed.text();
    let tokens: Vec<_> = tokenize(text).filter(|token| token.kind != TokenKind::Comment).collect();
    let starts = ["by", "generate", "if", "and", "or", "not", ","];
    let has_list = tokens.iter().any(|token| text[token.range].eq_ignore_ascii_case("in"));
    tokens.windows(2).any(|pair| {
        let before = &text[pair[0].range];
        pair[1].kind == TokenKind::Parameter
            && !placed.is_speculative
            && !(has_list && before == ",")
            && starts.iter().any(|start| start.eq_ignore_ascii_case(before))
    })
}
