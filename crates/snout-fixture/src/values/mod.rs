//! Pig's values as a fixture spells them.

mod pig_text;
mod read;
mod same;
mod write;

pub(crate) use read::{NULL_CELL, Reader, TOML_CELL, column_of};
pub(crate) use same::Tolerance;
use snout_data::{Field, Schema, Tuple, Type, Value};
pub(crate) use write::{Style, string};

/// A row that names its columns has `None` for those that it leaves out.
pub(crate) type Row = Vec<Option<Value>>;

pub(crate) fn filled(row: Row) -> Tuple {
    row.into_iter().map(Option::unwrap_or_default).collect()
}

pub(crate) fn whole(cells: &[Value]) -> Row {
    cells.iter().cloned().map(Some).collect()
}

/// The columns, where they can be counted.
pub(crate) fn columns(schema: Option<&Schema>) -> Option<&[Field]> {
    schema.filter(|schema| schema.unseen_columns().is_none()).map(|schema| &schema[..])
}

pub(crate) fn type_at(columns: Option<&[Field]>, index: usize) -> &Type {
    columns.and_then(|columns| columns.get(index)).map_or(&Type::Bytearray, |field| &field.ty)
}

/// The shortest name that tells a column from the others, or else its position.
pub(crate) fn column_name(columns: Option<&[Field]>, index: usize) -> String {
    let named = columns.and_then(|columns| {
        let name = columns.get(index)?.name()?;
        let short = name.rsplit("::").next().filter(|short| column_of(columns, short) == Some(index));
        Some(short.unwrap_or(name).to_owned())
    });
    named.unwrap_or_else(|| format!("${index}"))
}

fn value_type(map: &Type) -> &Type {
    if let Type::Map(Some(value)) = map { &value.ty } else { &Type::Bytearray }
}
