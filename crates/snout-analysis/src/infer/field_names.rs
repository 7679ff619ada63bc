//! How a written name finds a column: an exact match first, then one that ends in `::name`.
//!
//! See the conformance cases schemas/join-exact-name-beats-prefixed and semantic-errors/prefix-skips-a-level.

use std::sync::Arc;

use rustc_hash::FxHashMap;
pub use snout_data::unprefixed;
use snout_data::{Field, FieldName, Name, Schema, Unseen};

/// Below this width a scan is quicker than an index.
const INDEXED_WIDTH: usize = 64;

#[derive(Debug)]
pub(super) enum Lookup {
    Found(usize),
    Ambiguous(Vec<usize>),
    /// It may be one of the columns that we cannot see.
    Unseen(Arc<Unseen>),
    Missing,
}

/// For each wide schema, its columns by the last part of their names.
#[derive(Default)]
pub(super) struct FieldIndexes(FxHashMap<Schema, FxHashMap<Name, Vec<usize>>>);

impl FieldIndexes {
    pub(super) fn find(&mut self, schema: &Schema, name: &str) -> Lookup {
        let matches = self.matches(schema, name);
        if let [only] = matches[..] {
            return Lookup::Found(only);
        }
        for field in schema.iter() {
            match (&field.name, field.ty.unseen_cause()) {
                (FieldName::Unseen(cause), _) => return Lookup::Unseen(cause.clone()),
                // An unseen column is known by the name that found it, and may have a prefix besides.
                (FieldName::Named(own), Some(cause)) if ends_in(name, own) => return Lookup::Unseen(cause.clone()),
                _ => {}
            }
        }
        if matches.is_empty() { Lookup::Missing } else { Lookup::Ambiguous(matches) }
    }

    /// The columns with exactly this name or, failing that, with this name after a prefix.
    pub(super) fn matches(&mut self, schema: &Schema, name: &str) -> Vec<usize> {
        if schema.len() < INDEXED_WIDTH {
            return best_matches(schema, 0..schema.len(), name);
        }
        let index = self.0.entry(schema.clone()).or_insert_with(|| index_of(schema));
        let Some(candidates) = index.get(unprefixed(name)) else { return Vec::new() };
        best_matches(schema, candidates.iter().copied(), name)
    }
}

/// The columns that a name finds: the one that has exactly that name, or else all that have it after a prefix.
pub fn positions_named(schema: &[Field], name: &str) -> Vec<usize> {
    let mut found = best_matches(schema, 0..schema.len(), name);
    // Several fields of a group key may have the same name. See the conformance case schemas/group-by-same-key-twice.
    if found.len() > 1 && is_exactly(&schema[found[0]], name) {
        found.truncate(1);
    }
    found
}

fn best_matches(schema: &[Field], candidates: impl Iterator<Item = usize>, name: &str) -> Vec<usize> {
    let mut exact = Vec::new();
    let mut prefixed = Vec::new();
    for position in candidates {
        match schema[position].name() {
            Some(own) if own == name => exact.push(position),
            Some(own) if ends_in(own, name) => prefixed.push(position),
            _ => {}
        }
    }
    if exact.is_empty() { prefixed } else { exact }
}

fn is_exactly(field: &Field, name: &str) -> bool {
    field.name().map(Name::as_str) == Some(name)
}

fn index_of(schema: &Schema) -> FxHashMap<Name, Vec<usize>> {
    let mut index = FxHashMap::<Name, Vec<usize>>::default();
    for (position, field) in schema.iter().enumerate() {
        if let Some(name) = field.name() {
            index.entry(unprefixed(name).into()).or_default().push(position);
        }
    }
    index
}

/// Whether a written name can find a field's full name, as `price` and `sales::price` both find `sales::price`.
pub fn is_found_by(full: &str, written: &str) -> bool {
    full == written || ends_in(full, written)
}

pub(crate) fn answers_to(field: &Field, name: &str) -> bool {
    field.name().is_some_and(|own| is_found_by(own, name))
}

pub(crate) fn has_field(row: Option<&Schema>, name: &str) -> bool {
    let Some(row) = row else { return false };
    row.iter().any(|field| answers_to(field, name))
}

/// Whether `long` is `short` after a prefix.
pub(super) fn ends_in(long: &str, short: &str) -> bool {
    long.strip_suffix(short).is_some_and(|prefix| prefix.ends_with("::"))
}

/// For each column, the shortest name that finds it and no other.
pub fn shortest_names(schema: &Schema) -> Vec<Option<&str>> {
    let mut shortest = vec![None; schema.len()];
    let mut undecided = Vec::with_capacity(schema.len());
    for (position, field) in schema.iter().enumerate() {
        if let Some(name) = field.name() {
            undecided.push(Candidate { position, name, ending: unprefixed(name) });
        }
    }
    // Each round adds one more prefix to the endings that do not tell their columns apart yet.
    while !undecided.is_empty() {
        let counts = count_endings(&undecided);
        for Candidate { position, name, ending } in std::mem::take(&mut undecided) {
            let EndingCount { whole, prefixed } = counts[ending];
            match name[..name.len() - ending.len()].strip_suffix("::") {
                None if whole == 1 => shortest[position] = Some(ending),
                None => {}
                Some(_) if whole == 0 && prefixed == 1 => shortest[position] = Some(ending),
                Some(prefixes) => {
                    let longer = &name[prefixes.len() - unprefixed(prefixes).len()..];
                    undecided.push(Candidate { position, name, ending: longer });
                }
            }
        }
    }
    shortest
}

/// An ending of a column's name that may be enough to find the column.
struct Candidate<'a> {
    position: usize,
    name: &'a str,
    ending: &'a str,
}

/// How many columns have an ending as their whole name, and how many have it after a prefix.
#[derive(Clone, Copy, Default)]
struct EndingCount {
    whole: usize,
    prefixed: usize,
}

fn count_endings<'a>(candidates: &[Candidate<'a>]) -> FxHashMap<&'a str, EndingCount> {
    let mut counts = FxHashMap::<&str, EndingCount>::default();
    for Candidate { name, ending, .. } in candidates {
        let count = counts.entry(ending).or_default();
        if name.len() == ending.len() {
            count.whole += 1;
        } else {
            count.prefixed += 1;
        }
    }
    counts
}

/// The field as JOIN and FLATTEN pass it on.
pub(super) fn prefixed(prefix: &str, field: &Field) -> Field {
    match &field.name {
        FieldName::Named(name) => Field::named(Name::from_iter([prefix, "::", name]), field.ty.clone()),
        FieldName::Late(name) => {
            Field { name: FieldName::Late(Name::from_iter([prefix, "::", name])), ty: field.ty.clone() }
        }
        _ => field.clone(),
    }
}
