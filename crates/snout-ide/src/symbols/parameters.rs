//! The occurrences of parameters, and of macros' parameters.

use snout_analysis::{Analysis, Placed};
use snout_syntax::ast::{MacroDefinition, Statement};
use snout_syntax::{Span, parameter_references};

use super::{Occurrence, Symbol, SymbolKind, order, words};
use crate::script::text_at;

pub(crate) fn macros(analysis: &Analysis) -> impl Iterator<Item = (&Placed, &MacroDefinition)> {
    analysis.statements.iter().filter_map(|placed| match &placed.statement.syntax {
        Statement::Macro(definition) => Some((placed, definition)),
        _ => None,
    })
}

/// The span of the name in a use of a parameter. It is the whole use if the name is not written there.
pub(crate) fn name_of_use(analysis: &Analysis, name: &str, at: Span) -> Span {
    match words(text_at(analysis, at), name).next() {
        Some(range) => Span { file: at.file, range: range + at.range.start() },
        None => at,
    }
}

pub(super) fn occurrences(analysis: &Analysis, word: &str) -> Vec<Occurrence> {
    let global = Symbol::new(SymbolKind::Parameter, word, None);
    let mut found = Vec::new();
    for declared in &analysis.declarations {
        if declared.name == word {
            found.push(Occurrence { symbol: global.clone(), at: declared.name_at, is_definition: true });
        }
    }
    let mut bodies = Vec::new();
    for (placed, definition) in macros(analysis) {
        found.extend(in_macro(analysis, placed, definition, &global));
        bodies.push(placed.span_of(definition.body));
    }
    bodies.sort_by_key(order);
    for (name, _, at) in &analysis.parameter_uses {
        if name == word && !is_in_any(&bodies, *at) {
            let at = name_of_use(analysis, name, *at);
            found.push(Occurrence { symbol: global.clone(), at, is_definition: false });
        }
    }
    found
}

/// The occurrences of a script's parameter in a macro, or those of the macro's own parameter of the same name.
fn in_macro(analysis: &Analysis, placed: &Placed, definition: &MacroDefinition, global: &Symbol) -> Vec<Occurrence> {
    let word = global.name.as_str();
    let mut symbol = global.clone();
    let mut found = Vec::new();
    for name in definition.parameters.iter().chain(&definition.results) {
        if name.text != word {
            continue;
        }
        let at = placed.span_of(name.range);
        if found.is_empty() {
            symbol = Symbol::new(SymbolKind::MacroParameter, word, Some(at));
        }
        found.push(Occurrence { symbol: symbol.clone(), at, is_definition: true });
    }
    // Analysis records no uses in the body of an imported macro that is never called, so the text is searched.
    let body = placed.span_of(definition.body);
    for used in parameter_references(text_at(analysis, body)) {
        if used.name == word {
            let at = Span { file: body.file, range: used.name_range + body.range.start() };
            found.push(Occurrence { symbol: symbol.clone(), at, is_definition: false });
        }
    }
    found
}

/// `bodies` are sorted, and do not overlap.
fn is_in_any(bodies: &[Span], at: Span) -> bool {
    let earlier = bodies.partition_point(|body| (body.file.0, body.range.start()) <= (at.file.0, at.range.start()));
    let Some(body) = bodies[..earlier].last() else { return false };
    body.file == at.file && body.range.contains_range(at.range)
}
