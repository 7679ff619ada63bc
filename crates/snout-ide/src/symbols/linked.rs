//! The uses of a name in one script, given places of that name which were found in other scripts.

use rustc_hash::FxHashSet;
use snout_analysis::{Analysis, Column};
use snout_data::{Field, FieldName, Name, Schema, Type};
use snout_plan::NodeId;
use snout_syntax::Span;

use super::columns::columns_with;
use super::fields::{NameOrigin, alias_of};
use super::statements::alias_in;
use super::{FieldTracer, References, Symbol, SymbolKind, connected, groups_like, occurrences, places_of};

/// A name, and some places where the files of one analysis have it.
#[derive(Clone, Debug)]
pub struct KnownName {
    pub kind: SymbolKind,
    pub name: Name,
    pub places: FxHashSet<Span>,
    /// Another script imports or runs this one, and may give it the relations that it seems to lack.
    pub is_in_fragment: bool,
}

/// What one analysis links to a [`KnownName`].
pub struct NameUses<'a> {
    fields: FieldTracer<'a>,
    /// `None` if no known place means anything in this analysis.
    pub(crate) found: Option<References>,
}

impl<'a> NameUses<'a> {
    pub fn new(analysis: &'a Analysis, known: &KnownName) -> NameUses<'a> {
        let mut fields = FieldTracer::new(analysis);
        let found = references_through(&mut fields, known);
        NameUses { fields, found }
    }

    pub fn places(&self) -> impl Iterator<Item = Span> {
        self.found.iter().flat_map(|found| &found.places).map(|(at, _)| *at)
    }

    /// Whether the name is the alias in one of [`Analysis::definitions`].
    pub fn is_alias(&self, alias: &Name, node: NodeId) -> bool {
        let (analysis, Some(found)) = (self.fields.analysis, &self.found) else { return false };
        if !alias.contains(&*found.name) {
            return false;
        }
        if analysis.alias(node) == Some(alias) {
            return matches!(alias_of(analysis, node), Some(NameOrigin::Here(own)) if found.symbols.contains(&own));
        }
        // After `b = a;`, the node keeps the alias `a`.
        for (index, placed) in analysis.statements.iter().enumerate() {
            if placed.bindings().any(|binding| binding == (alias, node)) {
                return alias_in(analysis, alias, index).is_some_and(|own| found.symbols.contains(&own));
            }
        }
        false
    }

    /// Has the columns of a stand-in share the name with those of the node that it replaces.
    pub fn link_columns(&mut self, replaced: NodeId, stand_in: NodeId) {
        let (analysis, Some(found)) = (self.fields.analysis, &mut self.found) else { return };
        for (column, part) in columns_with(analysis, stand_in, &found.name) {
            for (own, own_part) in columns_with(analysis, replaced, &found.name) {
                let is_namesake = own.path.len() == column.path.len() && own_part == part;
                if is_namesake && self.fields.origins((own, part)).iter().any(|origin| found.symbols.contains(origin)) {
                    found.symbols.extend(self.fields.origins((column.clone(), part)).iter().cloned());
                }
            }
        }
    }

    /// The schema that a node has after a rename. `None` if that does not change it.
    pub fn renamed_schema(&mut self, node: NodeId, new: &str) -> Option<Schema> {
        let (analysis, found) = (self.fields.analysis, self.found.as_ref()?);
        let mut renamed = None;
        for (column, part) in columns_with(analysis, node, &found.name) {
            if self.fields.origins((column.clone(), part)).iter().any(|origin| found.symbols.contains(origin)) {
                let Column { path, .. } = column;
                let schema = renamed.as_ref().or(analysis.schema(node))?;
                renamed = Some(with_name(schema, &path, &|name| with_part(name, part, &found.name, new)));
            }
        }
        renamed
    }
}

fn references_through(fields: &mut FieldTracer<'_>, known: &KnownName) -> Option<References> {
    let all = occurrences(fields, &known.name, None);
    fields.follow_unions(&known.name);
    let groups = groups_like(&known.name, known.kind, &all, std::mem::take(&mut fields.meetings));
    let (mut visited, mut symbols, mut first) = (FxHashSet::default(), FxHashSet::default(), None);
    for start in &all {
        let is_sought = start.symbol.name == known.name && is_same_sort(start.symbol.kind, known.kind);
        if !is_sought || !known.places.contains(&start.at) || visited.contains(&start.symbol) {
            continue;
        }
        let linked = connected(&start.symbol, &groups);
        if !linked.iter().any(|symbol| is_guessed(fields.analysis, symbol, known)) {
            symbols.extend(linked.iter().cloned());
            first.get_or_insert(start);
        }
        visited.extend(linked);
    }
    let (first, places) = (first?, places_of(&all, &symbols));
    Some(References { kind: first.symbol.kind, name: known.name.clone(), here: first.at, places, symbols })
}

/// A word in a macro may be an alias in one call and a field in another.
fn is_same_sort(one: SymbolKind, other: SymbolKind) -> bool {
    one == other || !one.is_parameter() && !other.is_parameter()
}

/// Without its caller's relations, a FOREACH seems to name the fields that it only passes on.
fn is_guessed(analysis: &Analysis, symbol: &Symbol, known: &KnownName) -> bool {
    let (Some(_), Some(at)) = (symbol.giver, symbol.at) else { return false };
    let is_written_there = |span: Span| span.file == at.file && span.range.contains_range(at.range);
    known.is_in_fragment || analysis.statements.iter().all(|own| own.is_speculative || !is_written_there(own.span()))
}

/// The schema with another name for the field at a path.
fn with_name(schema: &Schema, path: &[usize], rename: &dyn Fn(&str) -> String) -> Schema {
    let mut fields = schema.to_vec();
    let Field { name, ty } = &mut fields[path[0]];
    match (&path[1..], &*name) {
        ([], FieldName::Named(old)) => *name = FieldName::Named(rename(old).into()),
        ([], _) => {}
        (inner, _) => *ty = with_inner_name(ty, inner, rename),
    }
    fields.into_iter().collect()
}

fn with_inner_name(ty: &Type, path: &[usize], rename: &dyn Fn(&str) -> String) -> Type {
    match ty {
        Type::Tuple(Some(fields)) => Type::Tuple(Some(with_name(fields, path, rename))),
        Type::Bag(Some(tuple)) => {
            Type::Bag(Some(Field { name: tuple.name.clone(), ty: with_inner_name(&tuple.ty, path, rename) }.into()))
        }
        other => other.clone(),
    }
}

/// The part ends in the old name, and may start with `rank_`.
fn with_part(name: &str, part: usize, old: &str, new: &str) -> String {
    let mut parts: Vec<String> = name.split("::").map(str::to_owned).collect();
    if let Some(text) = parts.iter_mut().rev().nth(part) {
        text.replace_range(text.len() - old.len().., new);
    }
    parts.join("::")
}
