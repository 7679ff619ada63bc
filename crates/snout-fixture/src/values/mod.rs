//! Pig's values as a fixture spells them.

mod pig_text;
mod read;
mod same;
mod write;

use std::sync::Arc;

pub use pig_text::bracketed_items;
pub(crate) use read::{NULL_CELL, TOML_CELL, ValueReader};
pub(crate) use same::Tolerance;
use snout_analysis::{positions_named, unprefixed};
use snout_data::{Field, Schema, Tuple, Type, Unseen, Value};
pub(crate) use write::{Style, string};

/// A row that names its columns has `None` for those that it leaves out.
pub(crate) type Row = Vec<Option<Value>>;

pub(crate) fn filled(row: Row) -> Tuple {
    row.into_iter().map(Option::unwrap_or_default).collect()
}

pub(crate) fn whole(cells: &[Value]) -> Row {
    cells.iter().cloned().map(Some).collect()
}

/// The columns of a schema, unless it has unseen columns.
pub(crate) fn columns(schema: Option<&Schema>) -> Option<&[Field]> {
    let schema = schema?;
    if schema.unseen_columns().is_some() { None } else { Some(schema) }
}

/// Why the first type that is wholly or partly unseen is so.
pub(crate) fn first_unseen(columns: &[Field]) -> Option<&Arc<Unseen>> {
    columns.iter().find_map(|field| field.ty.unseen_within())
}

pub(crate) fn type_at(columns: Option<&[Field]>, index: usize) -> &Type {
    match columns.unwrap_or_default().get(index) {
        Some(field) => &field.ty,
        None => &Type::Bytearray,
    }
}

/// The column that a name or a position such as `$0` means, if it means just one.
pub(crate) fn column_of(columns: &[Field], name: &str) -> Option<usize> {
    if let Some(digits) = name.strip_prefix('$')
        && let Ok(position) = digits.parse()
        && position < columns.len()
    {
        return Some(position);
    }
    match positions_named(columns, name)[..] {
        [only] => Some(only),
        _ => None,
    }
}

/// The shortest name that tells a column from the others, or else its position.
pub(crate) fn column_name(columns: Option<&[Field]>, index: usize) -> String {
    let columns = columns.unwrap_or_default();
    let Some(name) = columns.get(index).and_then(Field::name) else { return format!("${index}") };
    let short = unprefixed(name);
    if column_of(columns, short) == Some(index) { short.to_owned() } else { name.to_string() }
}

fn value_type(map: &Type) -> &Type {
    if let Type::Map(Some(value)) = map { &value.ty } else { &Type::Bytearray }
}
