//! The schemas of relations as JSON.

use std::io::{self, Write};

use serde::Serialize;
use snout_analysis::{Audience, UnseenAdvice};
use snout_data::{Field, FieldName, Schema, Type, Unseen};

use super::listing::write_json;

#[derive(Serialize)]
struct Relation<'a> {
    alias: &'a str,
    /// `None` where Pig knows no schema.
    fields: Option<Vec<Column<'a>>>,
}

#[derive(Serialize)]
pub(crate) struct Column<'a> {
    name: Option<&'a str>,
    #[serde(flatten)]
    ty: ListedType<'a>,
}

#[derive(Serialize)]
struct ListedType<'a> {
    #[serde(rename = "type")]
    keyword: &'static str,
    /// Those of a tuple, or of a bag's tuples.
    #[serde(skip_serializing_if = "Option::is_none")]
    fields: Option<Vec<Column<'a>>>,
    /// The type of a map's values.
    #[serde(skip_serializing_if = "Option::is_none")]
    values: Option<Box<ListedType<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<Cause<'a>>,
}

/// Why a type is unseen, in the words of `check --unseen`.
#[derive(Serialize)]
struct Cause<'a> {
    kind: String,
    name: Option<&'a str>,
}

pub(crate) fn schemas_as_json(relations: &[(&str, Option<Schema>)], out: &mut impl Write) -> io::Result<()> {
    let mut listed = Vec::new();
    for (alias, schema) in relations {
        listed.push(Relation { alias, fields: schema.as_ref().map(columns) });
    }
    write_json(&listed, out)?;
    out.flush()
}

pub(crate) fn columns(schema: &Schema) -> Vec<Column<'_>> {
    schema.iter().map(column).collect()
}

fn column(field: &Field) -> Column<'_> {
    let name = match &field.name {
        FieldName::Named(name) | FieldName::Late(name) => Some(name.as_str()),
        FieldName::Unnamed | FieldName::Numbered(_) | FieldName::Unseen(_) => None,
    };
    Column { name, ty: listed_type(&field.ty) }
}

fn listed_type(ty: &Type) -> ListedType<'_> {
    let keyword = match ty {
        Type::Unseen(_) => "unseen",
        Type::UnseenColumns(_) => "unseen-columns",
        _ => ty.keyword(),
    };
    let values = match ty {
        Type::Map(Some(value)) => Some(Box::new(listed_type(&value.ty))),
        _ => None,
    };
    ListedType { keyword, fields: ty.fields().map(columns), values, cause: ty.unseen_cause().map(|it| cause(it)) }
}

fn cause(unseen: &Unseen) -> Cause<'_> {
    match UnseenAdvice::of(unseen, Audience::CommandLine) {
        Some(advice) => Cause { kind: advice.kind(), name: advice.name },
        None => Cause { kind: "mistake".to_owned(), name: None },
    }
}
