//! Follows a part through stored data, from a LOAD to the STORE that wrote it or the other way.

use snout_analysis::{Flow, Key};
use snout_data::Type;

use super::paths::field_in;
use crate::data::{Counterpart, Pairing, RowFormat};

/// The path in a STORE's row that a path in a LOAD's row reads back. Where the formats do not determine the column,
/// that is possibly any part of the row.
pub(crate) fn stored_path(load: &RowFormat, store: &RowFormat, loaded: &[Key]) -> Option<(Vec<Key>, Flow)> {
    let stored = other_end(loaded, |column| Pairing::new(load, store).stored(column))?;
    let flow = flow_between(load, loaded, store, &stored);
    Some((stored, flow))
}

/// The path in a LOAD's row at which a path in a STORE's row arrives.
pub(crate) fn loaded_path(load: &RowFormat, store: &RowFormat, stored: &[Key]) -> Option<(Vec<Key>, Flow)> {
    let loaded = other_end(stored, |column| Pairing::new(load, store).loaded(column))?;
    let flow = flow_between(load, &loaded, store, stored);
    Some((loaded, flow))
}

fn other_end(path: &[Key], counterpart: impl Fn(&Key) -> Counterpart) -> Option<Vec<Key>> {
    let Some((column, inner_keys)) = path.split_first() else { return Some(Vec::new()) };
    match counterpart(column) {
        Counterpart::Column(column) => Some([&[column], inner_keys].concat()),
        Counterpart::Unknown => Some(Vec::new()),
        Counterpart::Absent => None,
    }
}

fn flow_between(load: &RowFormat, loaded: &[Key], store: &RowFormat, stored: &[Key]) -> Flow {
    if loaded.is_empty() || stored.is_empty() {
        return Flow::Possible;
    }
    if let Some(loaded_field) = field_in(load.schema.as_ref(), loaded)
        && let Some(stored_field) = field_in(store.schema.as_ref(), stored)
        && !matches!(loaded_field.ty, Type::Unseen(_) | Type::UnseenColumns(_))
        && !loaded_field.ty.same_kind(&stored_field.ty)
    {
        return Flow::Cast;
    }
    Flow::Copied
}
