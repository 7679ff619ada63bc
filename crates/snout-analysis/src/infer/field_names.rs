//! How a written name finds a column: an exact match first, then one that ends in `::name`.

use std::sync::Arc;

use rustc_hash::FxHashMap;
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
        let hidden = schema.iter().find_map(|field| match &field.name {
            FieldName::Unseen(cause) => Some(cause.clone()),
            // A hidden column is known by the name that found it, and may have a prefix besides.
            FieldName::Named(own) if ends_in(name, own) => field.ty.unseen_cause().cloned(),
            _ => None,
        });
        match hidden {
            Some(cause) => Lookup::Unseen(cause),
            None if matches.is_empty() => Lookup::Missing,
            None => Lookup::Ambiguous(matches),
        }
    }

    /// The columns with exactly this name or, failing that, with this name after a prefix.
    pub(super) fn matches(&mut self, schema: &Schema, name: &str) -> Vec<usize> {
        let mut found: Vec<usize> = if schema.len() < INDEXED_WIDTH {
            (0..schema.len()).filter(|&index| answers_to(&schema[index], name)).collect()
        } else {
            let index = self.0.entry(schema.clone()).or_insert_with(|| index_of(schema));
            let candidates = index.get(last_part(name)).into_iter().flatten().copied();
            candidates.filter(|&index| answers_to(&schema[index], name)).collect()
        };
        let is_exact = |index: &usize| schema[*index].name().is_some_and(|own| own == name);
        if found.iter().any(is_exact) {
            found.retain(is_exact);
        }
        found
    }
}

fn index_of(schema: &Schema) -> FxHashMap<Name, Vec<usize>> {
    let mut index = FxHashMap::<Name, Vec<usize>>::default();
    for (position, field) in schema.iter().enumerate() {
        if let Some(name) = field.name() {
            index.entry(last_part(name).into()).or_default().push(position);
        }
    }
    index
}

pub(crate) fn answers_to(field: &Field, name: &str) -> bool {
    field.name().is_some_and(|own| own == name || ends_in(own, name))
}

/// Whether `long` is `short` after a prefix.
pub(super) fn ends_in(long: &str, short: &str) -> bool {
    long.strip_suffix(short).is_some_and(|prefix| prefix.ends_with("::"))
}

pub(super) fn last_part(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or(name)
}

/// For each column, the shortest name that finds it and no other.
pub fn shortest_names(schema: &Schema) -> Vec<Option<&str>> {
    /// How many columns have an ending as their whole name, and how many after a prefix.
    #[derive(Default)]
    struct Bearers {
        whole: usize,
        prefixed: usize,
    }

    let mut shortest = vec![None; schema.len()];
    let named = schema.iter().enumerate().filter_map(|(position, field)| Some((position, field.name()?.as_str())));
    let mut open: Vec<_> = named.map(|(position, name)| (position, name, last_part(name))).collect();
    // Each round gives one more part to the endings that do not tell their columns apart yet.
    while !open.is_empty() {
        let mut bearers = FxHashMap::<&str, Bearers>::default();
        for (_, name, ending) in &open {
            let Bearers { whole, prefixed } = bearers.entry(ending).or_default();
            *(if name.len() == ending.len() { whole } else { prefixed }) += 1;
        }
        open.retain_mut(|(position, name, ending)| {
            let Bearers { whole, prefixed } = bearers[*ending];
            let prefix = name[..name.len() - ending.len()].strip_suffix("::");
            if prefix.map_or(whole == 1, |_| (whole, prefixed) == (0, 1)) {
                shortest[*position] = Some(*ending);
                return false;
            }
            prefix.inspect(|prefix| *ending = &name[prefix.len() - last_part(prefix).len()..]).is_some()
        });
    }
    shortest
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
