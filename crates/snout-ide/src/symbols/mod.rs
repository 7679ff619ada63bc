//! What each written name stands for. Go to definition, references, highlights and rename all read this.

mod clauses;
mod fields;
mod parameters;
mod statements;
mod written;

pub(crate) use clauses::operators;
pub(crate) use fields::{Fields, Holder};
pub(crate) use parameters::{macros, name_of_use};
use rustc_hash::{FxHashMap, FxHashSet};
use snout_analysis::Analysis;
use snout_data::Name;
use snout_syntax::{FileId, Span, TextRange, TextSize};
pub(crate) use written::{text_at, words, written_call};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    Alias,
    NestedAlias,
    Field,
    /// A field that no AS names: an operator, a function or a stored schema does.
    GivenField,
    Macro,
    MacroParameter,
    Parameter,
    Define,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symbol {
    pub kind: SymbolKind,
    pub name: Name,
    /// Where it is defined. A parameter has no one place, and is known by its name.
    pub at: Option<Span>,
}

/// A name, or one part of a name with `::`, where the user wrote it.
#[derive(Clone, Debug)]
pub(crate) struct Occurrence {
    pub symbol: Symbol,
    pub at: Span,
    pub is_definition: bool,
}

/// The places that name one thing.
#[derive(Clone, Debug)]
pub struct References {
    pub kind: SymbolKind,
    pub name: Name,
    /// The one that was asked about.
    pub here: Span,
    /// In the order of files and text, each with whether it is a definition.
    pub places: Vec<(Span, bool)>,
    /// There are several where a UNION, or a macro's body, uses one name for them all.
    pub(crate) symbols: FxHashSet<Symbol>,
}

/// Where the name at a place is defined.
pub fn definitions(analysis: &Analysis, file: FileId, offset: TextSize) -> Vec<Span> {
    let mut fields = Fields::new(analysis);
    let here = occurrences_at(&mut fields, file, offset);
    let mut places: Vec<Span> = Vec::new();
    let symbols: FxHashSet<Symbol> =
        here.into_iter().map(|found| found.symbol).chain(fields.meetings.into_iter().flatten()).collect();
    for symbol in symbols {
        match symbol.at {
            Some(at) => places.push(at),
            None => places.extend(
                analysis.declarations.iter().filter(|found| found.name == symbol.name).map(|found| found.name_at),
            ),
        }
    }
    places.iter_mut().for_each(|at| *at = analysis.outside_jars(*at));
    places.sort_by_key(order);
    places.dedup();
    places
}

pub fn references(analysis: &Analysis, file: FileId, offset: TextSize) -> Option<References> {
    let mut fields = Fields::new(analysis);
    let Occurrence { symbol, at, .. } = occurrences_at(&mut fields, file, offset).into_iter().next()?;
    let all = occurrences(&mut fields, &symbol.name, None);
    fields.follow_unions(&symbol.name);
    let mut sharing = FxHashMap::<Span, Vec<Symbol>>::default();
    all.iter().for_each(|found| sharing.entry(found.at).or_default().push(found.symbol.clone()));
    let mut groups: Vec<Vec<Symbol>> = sharing.into_values().chain(fields.meetings).collect();
    // All that a parameter gives is written at one place, without being one thing.
    groups.iter_mut().for_each(|group| group.retain(|other| other.name == symbol.name && is_like(other, &symbol)));
    let symbols = connected(symbol.clone(), &groups);
    let own = all.iter().filter(|found| symbols.contains(&found.symbol));
    let mut places: Vec<(Span, bool)> = own.map(|found| (found.at, found.is_definition)).collect();
    places.sort_by_key(|(at, is_definition)| (order(at), !is_definition));
    places.dedup_by_key(|(at, _)| *at);
    Some(References { kind: symbol.kind, name: symbol.name, here: at, places, symbols })
}

fn is_like(one: &Symbol, other: &Symbol) -> bool {
    let is_parameter = |symbol: &Symbol| matches!(symbol.kind, SymbolKind::Parameter | SymbolKind::MacroParameter);
    is_parameter(one) == is_parameter(other)
}

/// The symbols that groups join to the first, however many lie between.
fn connected(first: Symbol, groups: &[Vec<Symbol>]) -> FxHashSet<Symbol> {
    let mut groups_of = FxHashMap::<&Symbol, Vec<usize>>::default();
    for (index, group) in groups.iter().enumerate() {
        group.iter().for_each(|symbol| groups_of.entry(symbol).or_default().push(index));
    }
    let (mut found, mut seen, mut pending) = (FxHashSet::default(), FxHashSet::default(), vec![&first]);
    while let Some(symbol) = pending.pop() {
        if found.insert(symbol.clone()) {
            let unseen = groups_of.get(symbol).into_iter().flatten().filter(|index| seen.insert(**index));
            pending.extend(unseen.flat_map(|index| &groups[*index]));
        }
    }
    found
}

pub(crate) fn order(at: &Span) -> (u32, TextSize, TextSize) {
    (at.file.0, at.range.start(), at.range.end())
}

fn occurrences_at(fields: &mut Fields<'_>, file: FileId, offset: TextSize) -> Vec<Occurrence> {
    let text = &*fields.analysis.files[file.0 as usize].text;
    let sigil = ["${", "$", "{"].iter().find(|sigil| text[offset.into()..].starts_with(**sigil));
    let Some(word) = word_at(text, offset).or_else(|| word_at(text, offset + TextSize::of(*sigil?))) else {
        return Vec::new();
    };
    let around = Span { file, range: word };
    // The alias may be only a part of the word, as in `rank_sales`.
    let mut found = occurrences(fields, &text[word], Some(around));
    found.retain(|found| found.at.file == file && word.contains_range(found.at.range));
    found
}

pub(crate) fn word_at(text: &str, offset: TextSize) -> Option<TextRange> {
    let (before, after) = text.split_at(offset.into());
    let start = TextSize::of(before.trim_end_matches(written::is_in_word));
    let end = TextSize::of(text) - TextSize::of(after.trim_start_matches(written::is_in_word));
    (start < end).then(|| TextRange::new(start, end))
}

/// At least the occurrences that hold a word: all of them, or those around one place.
fn occurrences(fields: &mut Fields<'_>, word: &str, around: Option<Span>) -> Vec<Occurrence> {
    let mut found = parameters::occurrences(fields.analysis, word);
    found.extend(statements::occurrences(fields, word, around));
    found
}
