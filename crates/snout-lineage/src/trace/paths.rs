//! What a part's path leads to, and how a user would write it.

use snout_analysis::{Analysis, Key, Part};
use snout_data::{Field, FieldName, Schema, Type};

/// The field at each step, as far as the schema reaches.
fn fields<'a>(analysis: &'a Analysis, part: &Part) -> impl Iterator<Item = Option<&'a Field>> {
    part.path.iter().scan(analysis.schema(part.node), |row: &mut Option<&Schema>, key| {
        let field = if let Key::At(at) = key { row.and_then(|row| row.get(*at)) } else { None };
        *row = field.and_then(|field| field.ty.fields());
        Some(field)
    })
}

pub(super) fn field<'a>(analysis: &'a Analysis, part: &Part) -> Option<&'a Field> {
    fields(analysis, part).last().flatten()
}

pub(super) fn is_nameless(field: &Field) -> bool {
    matches!(field.name, FieldName::Unseen(_))
}

/// Such as `sales.price`, `$2`, `$2..`, or `*` for the whole row.
pub(super) fn spelled(analysis: &Analysis, part: &Part) -> String {
    let word = |(key, field): (&Key, Option<&Field>)| match (key, field) {
        (Key::At(_), Some(Field { ty: Type::UnseenColumns(_), .. })) => "(hidden)".to_owned(),
        (Key::At(at), _) => field.and_then(Field::name).map_or_else(|| format!("${at}"), ToString::to_string),
        (Key::Named(name), _) => name.to_string(),
        (Key::From(at), _) => format!("${at}.."),
        (Key::Rows, _) => "(rows)".to_owned(),
    };
    let words: Vec<String> = part.path.iter().zip(fields(analysis, part)).map(word).collect();
    if words.is_empty() { "*".to_owned() } else { words.join(".") }
}
