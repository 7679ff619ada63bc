//! The occurrences of parameters, and of macros' parameters.

use snout_analysis::{Analysis, Placed};
use snout_syntax::ast::{MacroDefinition, Statement};
use snout_syntax::{Span, TextRange, TextSize};

use super::{Occurrence, Symbol, SymbolKind, order, text_at, words};

pub(crate) fn macros(analysis: &Analysis) -> impl Iterator<Item = (&Placed, &MacroDefinition)> {
    analysis.statements.iter().filter_map(|placed| match &placed.statement.syntax {
        Statement::Macro(definition) => Some((placed, definition)),
        _ => None,
    })
}

/// The name in a `$NAME` or `${NAME}`.
pub(crate) fn name_of_use(analysis: &Analysis, name: &str, at: Span) -> Span {
    Span { range: words(text_at(analysis, at), name).next().map_or(at.range, |name| name + at.range.start()), ..at }
}

pub(super) fn occurrences(analysis: &Analysis, word: &str) -> Vec<Occurrence> {
    let global = Symbol { kind: SymbolKind::Parameter, name: word.into(), at: None };
    let declared = analysis.declarations.iter().filter(|declaration| declaration.name == word);
    let mut found: Vec<Occurrence> =
        declared.map(|found| Occurrence { symbol: global.clone(), at: found.name_at, is_definition: true }).collect();
    let mut bodies = Vec::new();
    // The text of a body is searched, since that of an imported macro is read only if it is called.
    for (placed, definition) in macros(analysis) {
        let own = definition.parameters.iter().chain(&definition.results).filter(|name| name.text == word);
        let own: Vec<Span> = own.map(|name| placed.span_of(name.range)).collect();
        let local = |at: &Span| Symbol { kind: SymbolKind::MacroParameter, name: word.into(), at: Some(*at) };
        let symbol = own.first().map_or_else(|| global.clone(), local);
        found.extend(own.into_iter().map(|at| Occurrence { symbol: symbol.clone(), at, is_definition: true }));
        let body = placed.span_of(definition.body);
        let text = text_at(analysis, body);
        found.extend(words(text, word).filter(|range| follows_dollar(text, range.start())).map(|range| Occurrence {
            symbol: symbol.clone(),
            at: Span { range: range + body.range.start(), ..body },
            is_definition: false,
        }));
        bodies.push(body);
    }
    bodies.sort_by_key(order);
    let is_in_body = |at: &Span| {
        let before = &bodies
            [..bodies.partition_point(|body| (body.file.0, body.range.start()) <= (at.file.0, at.range.start()))];
        before.last().is_some_and(|body| body.file == at.file && body.range.contains_range(at.range))
    };
    let uses = analysis.parameter_uses.iter().filter(|(name, _, at)| name == word && !is_in_body(at));
    let uses = uses.map(|(name, _, at)| name_of_use(analysis, name, *at));
    found.extend(uses.map(|at| Occurrence { symbol: global.clone(), at, is_definition: false }));
    found
}

fn follows_dollar(text: &str, offset: TextSize) -> bool {
    let before = &text[TextRange::up_to(offset)];
    before.strip_suffix('{').unwrap_or(before).strip_suffix('$').is_some_and(|rest| !rest.ends_with('\\'))
}
