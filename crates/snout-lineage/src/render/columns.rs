//! A short description of a relation's columns, for drawings and listings.

use snout_data::{Field, Schema, Type};

/// How many fields are named inside a tuple or bag.
const MOST_INNER_FIELDS: usize = 6;

/// Describes up to `most` columns, in time that does not depend on the schema's size.
pub(super) fn column_lines(schema: &Schema, most: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for (position, field) in schema.iter().enumerate().take(most) {
        let name = name_of(field, position);
        lines.push(match (&field.ty, field.ty.fields()) {
            (Type::UnseenColumns(_), _) => name,
            (Type::Bag(_), Some(fields)) => format!("{name}: {{({})}}", inner_names(fields)),
            (_, Some(fields)) => format!("{name}: ({})", inner_names(fields)),
            (ty, None) => format!("{name}: {}", ty.keyword()),
        });
    }
    if schema.len() > most {
        lines.push(format!("and {} more", schema.len() - most));
    }
    lines
}

fn inner_names(fields: &Schema) -> String {
    let mut names = Vec::new();
    for (position, field) in fields.iter().enumerate().take(MOST_INNER_FIELDS) {
        names.push(name_of(field, position));
    }
    if fields.len() > MOST_INNER_FIELDS {
        names.push("…".to_owned());
    }
    names.join(", ")
}

fn name_of(field: &Field, position: usize) -> String {
    match field.name() {
        Some(name) => name.to_string(),
        None if matches!(field.ty, Type::UnseenColumns(_)) => "…".to_owned(),
        None => format!("${position}"),
    }
}
