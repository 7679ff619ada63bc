//! The occurrences of parameters, and of macros' parameters.

use std::path::Path;

use snout_analysis::{Analysis, FileRole, Need, Placed, SourceFile};
use snout_syntax::ast::{Command, Inspect, MacroDefinition, Statement};
use snout_syntax::{FileId, Span, TextRange, parameter_references};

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
    for at in assigned_by_commands(analysis, word) {
        found.push(Occurrence { symbol: global.clone(), at, is_definition: true });
    }
    for (file, source) in (0..).map(FileId).zip(&analysis.files) {
        if is_parameter_file(analysis, source) {
            for (range, is_definition) in in_parameter_file(&source.text, word) {
                found.push(Occurrence { symbol: global.clone(), at: Span { file, range }, is_definition });
            }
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

/// Where `run` and its like give a parameter a value with `-param`.
fn assigned_by_commands(analysis: &Analysis, word: &str) -> Vec<Span> {
    let mut found = Vec::new();
    for placed in &analysis.statements {
        let Statement::Command(
            Command::Script { script, .. }
            | Command::Explain(Inspect { script, .. })
            | Command::Illustrate(Inspect { script, .. }),
        ) = &placed.statement.syntax
        else {
            continue;
        };
        for assignment in &script.parameters {
            if assignment.text.split('=').next().map(str::trim) == Some(word) {
                found.push(name_of_use(analysis, word, placed.span_of(assignment.range)));
            }
        }
    }
    found
}

fn is_parameter_file(analysis: &Analysis, file: &SourceFile) -> bool {
    let is_it = |path: &str| Path::new(path).file_name() == file.path.file_name();
    analysis.needs.iter().any(|need| matches!(need, Need::File { role: FileRole::Parameters, path, .. } if is_it(path)))
}

/// The places of a name in a parameter file, each with whether it is given a value there.
fn in_parameter_file(text: &str, word: &str) -> Vec<(TextRange, bool)> {
    let mut found = Vec::new();
    for range in words(text, word) {
        let before = text[..range.start().into()].trim_end_matches([' ', '\t']);
        if (before.is_empty() || before.ends_with('\n')) && text[range.end().into()..].trim_start().starts_with('=') {
            found.push((range, true));
        }
    }
    found.extend(parameter_references(text).filter(|used| used.name == word).map(|used| (used.name_range, false)));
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
