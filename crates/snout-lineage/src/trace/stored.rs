//! Matches the columns of a LOAD with those of the STORE that wrote its data.

use snout_analysis::{Analysis, Flow, Key, Part, positions_named};
use snout_plan::{Load, NodeId, Operator, Store};

use super::paths;
use crate::data::storage_facts;

/// The part of a STORE that a part of a LOAD reads back. Returns `None` if the formats do not determine it.
pub(super) fn source(analysis: &Analysis, loaded: &Part, store: NodeId) -> Option<(Part, Flow)> {
    let (column, inner_keys) = loaded.path.split_first()?;
    let column = stored_column(analysis, loaded.node, column, store)?;
    let stored = Part { node: store, path: [&[column], inner_keys].concat() };
    if let Some(loaded_field) = paths::field(analysis, loaded)
        && let Some(stored_field) = paths::field(analysis, &stored)
        && loaded_field.ty.unseen_cause().is_none()
        && !loaded_field.ty.same_kind(&stored_field.ty)
    {
        return Some((stored, Flow::Cast));
    }
    Some((stored, Flow::Copied))
}

fn stored_column(analysis: &Analysis, load: NodeId, column: &Key, store: NodeId) -> Option<Key> {
    let Operator::Load(Load { loader, .. }) = analysis.operator(load)? else { return None };
    let Operator::Store(Store { storer, .. }) = analysis.operator(store)? else { return None };
    let (loader, storer) = (storage_facts(loader), storage_facts(storer));
    let are_positions_known = !has_unseen_columns(analysis, load) && !has_unseen_columns(analysis, store);
    match column {
        Key::Rows => Some(Key::Rows),
        Key::At(_) | Key::From(_) if are_positions_known && loader.keeps_positions_of(&storer) => Some(column.clone()),
        Key::At(position) if loader.reads_by_name => {
            column_named(analysis, store, analysis.schema(load)?[*position].name()?)
        }
        Key::Named(name) => column_named(analysis, store, name),
        Key::At(_) | Key::From(_) => None,
    }
}

fn has_unseen_columns(analysis: &Analysis, node: NodeId) -> bool {
    analysis.schema(node).is_some_and(|row| row.unseen_columns().is_some())
}

fn column_named(analysis: &Analysis, store: NodeId, name: &str) -> Option<Key> {
    let row = analysis.schema(store)?;
    match positions_named(row, name)[..] {
        [only] => Some(Key::At(only)),
        _ if row.iter().any(paths::has_unseen_name) => Some(Key::Named(name.into())),
        _ => None,
    }
}
