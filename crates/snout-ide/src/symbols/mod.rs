//! What each written name stands for. Go to definition, references, highlights and rename all read this.

mod blocks;
mod clauses;
mod columns;
mod fields;
mod linked;
mod parameters;
mod statements;
mod written;

pub use clauses::inner_definitions;
pub(crate) use clauses::operators;
pub(crate) use columns::{name_of, used_name};
pub(crate) use fields::FieldTracer;
pub use linked::{KnownName, NameUses};
pub(crate) use parameters::{macros, name_of_use};
use rustc_hash::{FxHashMap, FxHashSet};
use snout_analysis::Analysis;
use snout_data::Name;
use snout_syntax::{FileId, Span, TextRange, TextSize, parameter_references};
pub use written::words;
pub(crate) use written::{is_in_word, written_call};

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

impl SymbolKind {
    pub(crate) fn is_parameter(self) -> bool {
        matches!(self, SymbolKind::Parameter | SymbolKind::MacroParameter)
    }
}

/// The operator that names a [`SymbolKind::GivenField`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum NameGiver {
    Load,
    Foreach,
    Operator { keyword: &'static str },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symbol {
    pub kind: SymbolKind,
    pub name: Name,
    /// Where the symbol is defined. A parameter may have many definitions, and is known by its name alone.
    pub at: Option<Span>,
    pub giver: Option<NameGiver>,
}

impl Symbol {
    fn new(kind: SymbolKind, name: &str, at: Option<Span>) -> Symbol {
        Symbol { kind, name: name.into(), at, giver: None }
    }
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
    /// The place that was asked about.
    pub here: Span,
    /// All the places, in the order of files and text, each with whether it is a definition.
    pub places: Vec<(Span, bool)>,
    /// There are several symbols where a UNION, or a macro's body, uses one name for them all.
    pub(crate) symbols: FxHashSet<Symbol>,
}

impl References {
    pub(crate) fn first_definition(&self) -> Option<Span> {
        let (at, _) = self.places.iter().find(|(_, is_definition)| *is_definition)?;
        Some(*at)
    }
}

/// Where the name at a place is defined.
pub fn definitions(analysis: &Analysis, file: FileId, offset: TextSize) -> Vec<Span> {
    let mut fields = FieldTracer::new(analysis);
    let mut symbols = FxHashSet::default();
    for found in occurrences_at(&mut fields, file, offset) {
        symbols.insert(found.symbol);
    }
    symbols.extend(fields.meetings.into_iter().flatten());
    let mut places = Vec::new();
    for symbol in symbols {
        if let Some(at) = symbol.at {
            places.push(analysis.outside_jars(at));
            continue;
        }
        for declared in &analysis.declarations {
            if declared.name == symbol.name {
                places.push(analysis.outside_jars(declared.name_at));
            }
        }
    }
    places.sort_by_key(order);
    places.dedup();
    places
}

/// The references in one script and the files that it reads. [`crate::project_references`] adds the other scripts.
pub fn references(analysis: &Analysis, file: FileId, offset: TextSize) -> Option<References> {
    let mut fields = FieldTracer::new(analysis);
    let Occurrence { symbol, at, .. } = occurrences_at(&mut fields, file, offset).into_iter().next()?;
    let all = occurrences(&mut fields, &symbol.name, None);
    fields.follow_unions(&symbol.name);
    let symbols = connected(&symbol, &groups_like(&symbol.name, symbol.kind, &all, fields.meetings));
    Some(References { kind: symbol.kind, name: symbol.name, here: at, places: places_of(&all, &symbols), symbols })
}

fn places_of(all: &[Occurrence], symbols: &FxHashSet<Symbol>) -> Vec<(Span, bool)> {
    let mut places = Vec::new();
    for found in all {
        if symbols.contains(&found.symbol) {
            places.push((found.at, found.is_definition));
        }
    }
    places.sort_by_key(|(at, is_definition)| (order(at), !is_definition));
    places.dedup_by_key(|(at, _)| *at);
    places
}

/// The groups of symbols that must keep one name, because they meet in a column or are written at one place.
fn groups_like(name: &str, kind: SymbolKind, all: &[Occurrence], meetings: Vec<Vec<Symbol>>) -> Vec<Vec<Symbol>> {
    let mut by_place = FxHashMap::<Span, Vec<Symbol>>::default();
    for found in all {
        by_place.entry(found.at).or_default().push(found.symbol.clone());
    }
    let mut groups: Vec<Vec<Symbol>> = by_place.into_values().chain(meetings).collect();
    // A parameter and all the names in its value are written at one place, but they are different things.
    for group in &mut groups {
        group.retain(|other| other.name == name && other.kind.is_parameter() == kind.is_parameter());
    }
    groups
}

/// The symbols that a chain of groups links to the first.
fn connected(first: &Symbol, groups: &[Vec<Symbol>]) -> FxHashSet<Symbol> {
    let mut groups_of = FxHashMap::<&Symbol, Vec<usize>>::default();
    for (index, group) in groups.iter().enumerate() {
        for symbol in group {
            groups_of.entry(symbol).or_default().push(index);
        }
    }
    let mut found = FxHashSet::default();
    let mut visited_groups = FxHashSet::default();
    let mut pending = vec![first];
    while let Some(symbol) = pending.pop() {
        found.insert(symbol.clone());
        for index in groups_of.remove(symbol).unwrap_or_default() {
            if visited_groups.insert(index) {
                pending.extend(&groups[index]);
            }
        }
    }
    found
}

pub(crate) fn order(at: &Span) -> (u32, TextSize, TextSize) {
    (at.file.0, at.range.start(), at.range.end())
}

fn occurrences_at(fields: &mut FieldTracer<'_>, file: FileId, offset: TextSize) -> Vec<Occurrence> {
    let text = &*fields.analysis.files[file.0 as usize].text;
    let Some(word) = word_at(text, offset).or_else(|| parameter_name_at(text, offset)) else {
        return Vec::new();
    };
    let around = Span { file, range: word };
    // The alias may be only a part of the word, as in `rank_sales`.
    let mut found = occurrences(fields, &text[word], Some(around));
    found.retain(|found| found.at.file == file && word.contains_range(found.at.range));
    found
}

/// The name of the parameter whose `$` or brace is at an offset.
fn parameter_name_at(text: &str, offset: TextSize) -> Option<TextRange> {
    Some(parameter_references(text).find(|used| used.range.contains(offset))?.name_range)
}

pub(crate) fn word_at(text: &str, offset: TextSize) -> Option<TextRange> {
    let (before, after) = text.split_at(offset.into());
    let start = TextSize::of(before.trim_end_matches(is_in_word));
    let end = TextSize::of(text) - TextSize::of(after.trim_start_matches(is_in_word));
    (start < end).then_some(TextRange::new(start, end))
}

/// The occurrences that contain a word, and perhaps others. With `around`, those far from that span may be left out.
fn occurrences(fields: &mut FieldTracer<'_>, word: &str, around: Option<Span>) -> Vec<Occurrence> {
    let mut found = parameters::occurrences(fields.analysis, word);
    found.extend(statements::occurrences(fields, word, around));
    found
}
