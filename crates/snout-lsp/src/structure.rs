//! A script's symbols, folds and selection ranges.

use snout_data::Name;
use snout_ide::OutlineEntry;
use snout_syntax::TextRange;
use tower_lsp::lsp_types::*;

use crate::session::Session;

pub(crate) fn outline(session: &mut Session, uri: &Url) -> Option<DocumentSymbolResponse> {
    let (session, document) = session.analysed(uri)?;
    let (entries, range) = (snout_ide::outline(document.analysis()), |range| document.lines.range(range));
    if session.profile.client.nests_symbols {
        return Some(nested(entries, &range).into());
    }
    let symbols: Vec<_> = flat(&entries, None, &range).iter().map(|symbol| symbol.at(uri)).collect();
    Some(symbols.into())
}

#[expect(deprecated, reason = "the protocol's types still have a deprecated field")]
fn nested(entries: Vec<OutlineEntry>, range: &impl Fn(TextRange) -> Range) -> Vec<DocumentSymbol> {
    let mut symbols = Vec::with_capacity(entries.len());
    for entry in entries {
        let (name_range, whole) = (range(entry.name_range), entry.range.cover(entry.name_range));
        symbols.push(DocumentSymbol {
            name: entry.name,
            detail: (!entry.detail.is_empty()).then_some(entry.detail),
            kind: kind(entry.kind),
            range: if whole == entry.name_range { name_range } else { range(whole) },
            selection_range: name_range,
            children: (!entry.children.is_empty()).then(|| nested(entry.children, range)),
            tags: None,
            deprecated: None,
        });
    }
    symbols
}

pub(crate) struct FlatSymbol {
    pub name: Name,
    kind: SymbolKind,
    range: Range,
    outer: Option<Name>,
}

pub(crate) fn flat(
    entries: &[OutlineEntry],
    outer: Option<&str>,
    range: &impl Fn(TextRange) -> Range,
) -> Vec<FlatSymbol> {
    let mut symbols = Vec::new();
    for entry in entries {
        let (name, outer) = (entry.name.as_str().into(), outer.map(Name::from));
        symbols.push(FlatSymbol { name, kind: kind(entry.kind), range: range(entry.name_range), outer });
        symbols.extend(flat(&entry.children, Some(&entry.name), range));
    }
    symbols
}

impl FlatSymbol {
    #[expect(deprecated, reason = "the protocol's types still have a deprecated field")]
    pub(crate) fn at(&self, uri: &Url) -> SymbolInformation {
        SymbolInformation {
            name: self.name.to_string(),
            kind: self.kind,
            location: Location::new(uri.clone(), self.range),
            container_name: self.outer.as_deref().map(str::to_owned),
            tags: None,
            deprecated: None,
        }
    }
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

pub(crate) fn folds(session: &mut Session, uri: &Url) -> Option<Vec<FoldingRange>> {
    let (_, document) = session.analysed(uri)?;
    let mut folds = Vec::new();
    for fold in snout_ide::folds(document.analysis()) {
        let Range { start, end } = document.lines.range(fold.range);
        let kind = fold.is_comment.then_some(FoldingRangeKind::Comment);
        folds.push(FoldingRange { start_line: start.line, end_line: end.line, kind, ..FoldingRange::default() });
    }
    folds.dedup_by_key(|fold| fold.start_line);
    Some(folds)
}

pub(crate) fn selections(session: &mut Session, params: &SelectionRangeParams) -> Option<Vec<SelectionRange>> {
    /// A client's JSON parser takes only so much nesting.
    const MOST_LEVELS: usize = 64;
    let (_, document) = session.analysed(&params.text_document.uri)?;
    let mut selections = Vec::new();
    for position in &params.positions {
        let ranges = snout_ide::selection_ranges(document.analysis(), document.lines.offset(*position));
        let mut innermost = None;
        for range in ranges.into_iter().take(MOST_LEVELS).rev() {
            innermost = Some(SelectionRange { range: document.lines.range(range), parent: innermost.map(Box::new) });
        }
        selections.push(innermost?);
    }
    Some(selections)
}
