//! Symbols, folds and selection ranges.

use snout_analysis::{Answers, Database, Script, Settings, analyze};
use snout_ide::OutlineEntry;
use snout_syntax::TextRange;
use tower_lsp::lsp_types::*;

use crate::navigation::{all_scripts, ranges_in};
use crate::session::Session;

/// The editor asks again as the query grows.
const MOST_FOUND: usize = 500;

pub(crate) fn outline(session: &mut Session, uri: &Url) -> Option<DocumentSymbolResponse> {
    let (session, document) = session.analysed(uri)?;
    let (entries, range) = (snout_ide::outline(document.analysis()), |range| document.lines.range(range));
    Some(match session.profile.nests_symbols {
        true => nested(entries, &range).into(),
        false => flat(&entries, None, uri, &range).into(),
    })
}

#[expect(deprecated, reason = "the protocol's types keep a field that it has given up")]
fn nested(entries: Vec<OutlineEntry>, range: &impl Fn(TextRange) -> Range) -> Vec<DocumentSymbol> {
    let symbols = entries.into_iter().map(|entry| DocumentSymbol {
        name: entry.name,
        detail: Some(entry.detail),
        kind: kind(entry.kind),
        range: range(entry.range.cover(entry.name_range)),
        selection_range: range(entry.name_range),
        children: Some(nested(entry.children, range)),
        tags: None,
        deprecated: None,
    });
    symbols.collect()
}

#[expect(deprecated, reason = "the protocol's types keep a field that it has given up")]
fn flat(
    entries: &[OutlineEntry],
    outer: Option<&str>,
    uri: &Url,
    range: &impl Fn(TextRange) -> Range,
) -> Vec<SymbolInformation> {
    let mut symbols = Vec::new();
    for entry in entries {
        symbols.push(SymbolInformation {
            name: entry.name.clone(),
            kind: kind(entry.kind),
            location: Location::new(uri.clone(), range(entry.name_range)),
            container_name: outer.map(str::to_owned),
            tags: None,
            deprecated: None,
        });
        symbols.extend(flat(&entry.children, Some(&entry.name), uri, range));
    }
    symbols
}

fn kind(kind: snout_ide::SymbolKind) -> SymbolKind {
    use snout_ide::SymbolKind::*;
    match kind {
        Alias | NestedAlias => SymbolKind::VARIABLE,
        Field | GivenField => SymbolKind::FIELD,
        Macro | Define => SymbolKind::FUNCTION,
        Parameter | MacroParameter => SymbolKind::CONSTANT,
    }
}

/// The symbols of all scripts that have the query's letters in order. A script is read alone, without its imports.
pub(crate) fn search(session: &Session, query: &str) -> Vec<SymbolInformation> {
    let matches = |name: &str| {
        let mut letters = name.bytes();
        query.bytes().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted)))
    };
    let is_in_word = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let scripts = all_scripts(session).filter(|(_, text)| text.split(|character| !is_in_word(character)).any(matches));
    let symbols = scripts.filter_map(|(path, text)| {
        let (db, uri, range) = (Database::default(), session.uri_of(&path)?, ranges_in(session, &text));
        let script = Script::new(&db, path, text, Settings::default(), Answers::default());
        Some(flat(&snout_ide::outline(analyze(&db, script)), None, &uri, &range))
    });
    symbols.flatten().filter(|symbol| matches(&symbol.name)).take(MOST_FOUND).collect()
}

pub(crate) fn folds(session: &mut Session, uri: &Url) -> Option<Vec<FoldingRange>> {
    let (_, document) = session.analysed(uri)?;
    let folds = snout_ide::folds(document.analysis()).into_iter().map(|fold| {
        let Range { start, end } = document.lines.range(fold.range);
        let kind = fold.is_comment.then_some(FoldingRangeKind::Comment);
        FoldingRange { start_line: start.line, end_line: end.line, kind, ..FoldingRange::default() }
    });
    let mut folds: Vec<_> = folds.collect();
    folds.dedup_by_key(|fold| fold.start_line);
    Some(folds)
}

pub(crate) fn selections(session: &mut Session, params: &SelectionRangeParams) -> Option<Vec<SelectionRange>> {
    /// A client's JSON reader takes only so much nesting.
    const MOST_STEPS: usize = 64;
    let (_, document) = session.analysed(&params.text_document.uri)?;
    let chain = |position: &Position| {
        let ranges = snout_ide::selection_ranges(document.analysis(), document.lines.offset(*position));
        ranges.into_iter().take(MOST_STEPS).rev().fold(None, |parent, range| {
            Some(SelectionRange { range: document.lines.range(range), parent: parent.map(Box::new) })
        })
    };
    params.positions.iter().map(chain).collect()
}
