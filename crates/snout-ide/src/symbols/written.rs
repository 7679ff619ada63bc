//! Finds where the user wrote a name that Pig sees only after macros and parameters.

use snout_analysis::{Analysis, CallSite};
use snout_syntax::ast::{self, MacroCall, Statement};
use snout_syntax::{Span, TextRange, TextSize, parameter_references};

use super::{Symbol, SymbolKind};
use crate::script::text_at;

pub(crate) fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The places where a text has a whole word.
pub fn words<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = TextRange> + 'a {
    text.match_indices(word).filter_map(move |(start, _)| {
        let (before, after) = (&text[..start], &text[start + word.len()..]);
        let is_whole = !before.ends_with(is_in_word) && !after.starts_with(is_in_word);
        is_whole.then_some(TextRange::at(TextSize::of(before), TextSize::of(word)))
    })
}

/// The parts between the `::` of a name that starts at an offset, last first.
pub(super) fn parts(name: &str, start: TextSize) -> impl Iterator<Item = (&str, TextRange)> {
    name.rsplit("::").scan(name.len() + 2, move |next, part| {
        *next -= part.len() + 2;
        Some((part, TextRange::at(start + TextSize::new(*next as u32), TextSize::of(part))))
    })
}

/// The symbol that a name in a statement defines.
pub(super) fn defined(
    analysis: &Analysis,
    statement: usize,
    kind: SymbolKind,
    name: &ast::Name,
    part: usize,
) -> Symbol {
    let at = written(analysis, statement, name, part);
    let text = text_at(analysis, at);
    let name = if text.chars().all(is_in_word) { text } else { name.text.rsplit("::").nth(part).unwrap_or(text) };
    Symbol::new(kind, name, Some(at))
}

/// Where a part of a name, counted from its end, was written. A macro's argument was written in the call.
pub(super) fn written(analysis: &Analysis, statement: usize, name: &ast::Name, part: usize) -> Span {
    let placed = &analysis.statements[statement];
    let (text, range) = match parts(&name.text, name.range.start()).nth(part) {
        Some(own) if placed.text()[name.range] == *name.text => own,
        _ => (name.text.as_str(), name.range),
    };
    let mut at = placed.span_of(range);
    // A macro's own alias is replaced along with the rest of its name.
    if let Some((_, range)) = parts(text_at(analysis, at), at.range.start()).nth(part) {
        at.range = range;
    }
    written_in_call(analysis, statement, text, range, at).unwrap_or(at)
}

/// Where a macro's call has a word, if the body writes one of the macro's parameters at `at`. `range` is where the
/// word is in the statement after substitution.
fn written_in_call(analysis: &Analysis, statement: usize, word: &str, range: TextRange, at: Span) -> Option<Span> {
    let placed = &analysis.statements[statement];
    let parameter = parameter_references(text_at(analysis, at)).next()?;
    if parameter.range.len() != at.range.len() {
        return None;
    }
    let (caller, value) = argument(analysis, statement, parameter.name)?;
    let source = &analysis.statements[caller].text()[value.range];

    // The argument may have the word more than once, and then the word's offset in the value tells which is meant.
    let value_start = placed.source.offset_of(at.range.start())?;
    let quote = TextSize::new(u32::from(source != value.text));
    let expected_start = (range.start() + placed.range.start() + quote).checked_sub(value_start);
    let name = match words(source, word).min_by_key(|found| Some(found.start()) != expected_start) {
        Some(found) => ast::Name { text: word.into(), range: found + value.range.start() },
        None if source.chars().all(is_in_word) => value.clone(),
        None => return None,
    };
    Some(written(analysis, caller, &name, 0))
}

/// The statement of the call that a statement comes from, and the call's value for a parameter or result.
fn argument<'a>(analysis: &'a Analysis, statement: usize, parameter: &str) -> Option<(usize, &'a ast::Name)> {
    let caller = analysis.statements[statement].call.as_ref()?;
    let call = written_call(analysis, caller)?;
    let arguments = caller.called.parameters.iter().zip(&call.arguments);
    let results = caller.called.results.iter().zip(&call.results);
    let (_, value) = arguments.chain(results).rfind(|(name, _)| *name == parameter)?;
    Some((caller.statement, value))
}

pub(crate) fn written_call<'a>(analysis: &'a Analysis, caller: &CallSite) -> Option<&'a MacroCall> {
    match &analysis.statements[caller.statement].statement.syntax {
        Statement::MacroCall(call) => Some(call),
        _ => None,
    }
}
