//! The field that a part's path leads to, and how a user would write the path.

use snout_analysis::{Analysis, Key, Part};
use snout_data::{Field, FieldName, Schema, Type};
use snout_plan::NodeId;

pub(super) fn field<'a>(analysis: &'a Analysis, part: &Part) -> Option<&'a Field> {
    field_in(analysis.schema(part.node), &part.path)
}

pub(crate) fn field_in<'a>(mut row: Option<&'a Schema>, path: &[Key]) -> Option<&'a Field> {
    let (last, outer) = path.split_last()?;
    for key in outer {
        row = field_at(row, key)?.ty.fields();
    }
    field_at(row, last)
}

fn field_at<'a>(row: Option<&'a Schema>, key: &Key) -> Option<&'a Field> {
    let Key::At(position) = key else { return None };
    row?.get(*position)
}

pub(super) fn has_unseen_name(field: &Field) -> bool {
    matches!(field.name, FieldName::Unseen(_))
}

pub(super) fn whole_row(node: NodeId) -> Part {
    Part { node, path: Vec::new() }
}

pub(super) fn inside(owner: &Part, key: Key) -> Part {
    Part { node: owner.node, path: [&owner.path[..], &[key]].concat() }
}

/// Such as `sales.price`, `$2`, `$2..`, or `*` for the whole row.
pub(crate) fn spelled_in(mut row: Option<&Schema>, path: &[Key]) -> String {
    if path.is_empty() {
        return "*".to_owned();
    }
    let mut words = Vec::new();
    for key in path {
        let field = field_at(row, key);
        words.push(spelled_key(key, field));
        row = field.and_then(|field| field.ty.fields());
    }
    words.join(".")
}

fn spelled_key(key: &Key, field: Option<&Field>) -> String {
    match (key, field) {
        (Key::At(_), Some(Field { ty: Type::UnseenColumns(_), .. })) => "(unseen)".to_owned(),
        (Key::At(position), _) => match field.and_then(Field::name) {
            Some(name) => name.to_string(),
            None => format!("${position}"),
        },
        (Key::Named(name), _) => name.to_string(),
        (Key::From(position), _) => format!("${position}.."),
        (Key::Rows, _) => "(rows)".to_owned(),
    }
}
