//! Schemas as the helpers take them: Spark's DDL, in which `binary` marks a bytearray.

use snout_data::{Field, Type};

use crate::context::Context;
use crate::finding::Result;
use crate::python::Py;
use crate::{expression, types};

/// A schema of up to this many characters is written in the call.
const SHORT: usize = 32;

/// As [`types::spark_type`], but it tells a bytearray from a chararray at any depth.
pub(crate) fn exact_type(ty: &Type) -> String {
    match ty {
        _ if ty.is_untyped() => "binary".to_owned(),
        Type::Tuple(_) => match types::fields(ty) {
            Some(fields) => format!("struct<{}>", types::listed(fields, ": ", exact_type)),
            None => "array<binary>".to_owned(),
        },
        Type::Bag(_) => format!("array<{}>", exact_type(&types::row_type(ty))),
        Type::Map(_) => format!("map<string, {}>", exact_type(types::value_type(ty))),
        _ => types::spark_type(ty),
    }
}

pub(crate) fn exact_columns(fields: &[Field]) -> String {
    types::listed(fields, " ", exact_type)
}

/// Refuses the fields that cannot be seen, and warns of those that Spark holds only in part.
pub(super) fn check(cx: &mut Context<'_>, fields: &[Field]) -> Result<()> {
    for (column, field) in fields.iter().enumerate() {
        types::check(cx, &field.ty)?;
        if cx.node.is_none_or(|node| cx.usage.may_read(cx.plan, node, column)) {
            expression::warn_of_digits(cx, &field.ty);
        }
    }
    Ok(())
}

/// The text itself if it is short, or else a constant that is named after the current relation.
pub(super) fn argument(cx: &mut Context<'_>, schema: String) -> Py {
    if schema.len() <= SHORT {
        return Py::str(schema);
    }
    let mut node = cx.current_node();
    if let Some(store) = node.filter(|node| node.alias.is_none()) {
        node = store.inputs.first().map(|input| &cx.plan[*input]);
    }
    let alias = node.and_then(|node| node.written_alias.as_deref().or(node.alias.as_deref())).unwrap_or("rows");
    // A relation that is named in capitals needs the plain name for itself.
    let is_taken = alias.len() < 3 || !alias.contains(char::is_lowercase);
    let name = if is_taken { format!("{alias}_schema") } else { alias.to_owned() };
    cx.constant(&name, Py::str(schema))
}
