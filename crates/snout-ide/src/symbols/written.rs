//! Finds where the user wrote a name that Pig sees only after macros and parameters.

use snout_analysis::{Analysis, CallSite};
use snout_syntax::ast::{self, MacroCall, Statement};
use snout_syntax::{Span, TextRange, TextSize};

use super::{Symbol, SymbolKind};

pub(crate) fn text_at(analysis: &Analysis, at: Span) -> &str {
    &analysis.files[at.file.0 as usize].text[at.range]
}

pub(super) fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The places where a text has a whole word.
pub(crate) fn words<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = TextRange> + 'a {
    let is_whole =
        move |at: &usize| !text[..*at].ends_with(is_in_word) && !text[at + word.len()..].starts_with(is_in_word);
    let starts = text.match_indices(word).map(|(at, _)| at).filter(is_whole);
    starts.map(move |at| TextRange::at(TextSize::of(&text[..at]), TextSize::of(word)))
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
    Symbol { kind, name: name.into(), at: Some(at) }
}

/// Where a part of a name, counted from its end, was written. What a macro is passed was written in its call.
pub(super) fn written(analysis: &Analysis, statement: usize, name: &ast::Name, part: usize) -> Span {
    let placed = &analysis.statements[statement];
    let own = parts(&name.text, name.range.start()).nth(part).filter(|_| placed.text()[name.range] == *name.text);
    let (text, range) = own.unwrap_or((&name.text, name.range));
    let mut at = placed.span_of(range);
    // A macro's own alias is replaced along with the rest of its name.
    if let Some((_, range)) = parts(text_at(analysis, at), at.range.start()).nth(part) {
        at.range = range;
    }
    let passed = || {
        let parameter = text_at(analysis, at).strip_prefix('$')?.trim_matches(['{', '}']);
        let (caller, value) = argument(analysis, statement, parameter)?;
        let into_value = (range.start() + placed.range.start()).checked_sub(placed.source.offset_of(at.range.start())?);
        let source = &analysis.statements[caller].text()[value.range];
        let quote = TextSize::from(u32::from(source != value.text));
        let found = words(source, text).min_by_key(|found| Some(found.start()) != into_value.map(|at| at + quote));
        let name = match found {
            Some(found) => ast::Name { text: text.into(), range: found + value.range.start() },
            None if source.chars().all(is_in_word) => value.clone(),
            None => return None,
        };
        Some(written(analysis, caller, &name, 0))
    };
    passed().unwrap_or(at)
}

/// The call that a statement comes from, and what that gives for a parameter or result.
fn argument<'a>(analysis: &'a Analysis, statement: usize, parameter: &str) -> Option<(usize, &'a ast::Name)> {
    let site = analysis.statements[statement].call.as_ref()?;
    let (called, call) = (&site.called, written_call(analysis, site)?);
    let mut pairs = called.parameters.iter().zip(&call.arguments).chain(called.results.iter().zip(&call.results));
    Some((site.statement, pairs.rfind(|(name, _)| *name == parameter)?.1))
}

pub(crate) fn written_call<'a>(analysis: &'a Analysis, site: &CallSite) -> Option<&'a MacroCall> {
    match &analysis.statements[site.statement].statement.syntax {
        Statement::MacroCall(call) => Some(call),
        _ => None,
    }
}
