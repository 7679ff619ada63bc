//! How Pig's types are held in Spark. A column's Spark type follows from its type in the plan, inner names included.

use snout_data::{Field, FieldName, Type, outdated_zone_warning, unprefixed};
use snout_functions::properties::TIME_ZONE;

use crate::context::Context;
use crate::finding::{Refusal, Result};
use crate::python::{Py, f, lit, pig};
use crate::relation::{ColumnNames, count_names};
use crate::{Blocker, settings};

const DATETIME: &str = "struct<epoch_millis: bigint, time_zone: string>";
const BIGDECIMAL: &str = "struct<unscaled_value: decimal(38,0), scale: int>";
/// The helpers tell a datetime or bigdecimal from a tuple by these names of its first field.
const RESERVED_FIELDS: [&str; 2] = ["epoch_millis", "unscaled_value"];

/// The type in Spark's DDL.
pub(crate) fn spark_type(ty: &Type) -> String {
    let simple = match ty {
        Type::Boolean => "boolean",
        Type::Int => "int",
        Type::Long => "bigint",
        Type::Float => "float",
        Type::Double => "double",
        Type::BigInteger => "decimal(38,0)",
        Type::BigDecimal => BIGDECIMAL,
        Type::DateTime => DATETIME,
        Type::Chararray | Type::Bytearray | Type::Unset | Type::Unseen(_) | Type::UnseenColumns(_) => "string",
        Type::Tuple(_) => match fields(ty) {
            Some(fields) => return format!("struct<{}>", listed(fields, ": ", spark_type)),
            None => "array<string>",
        },
        Type::Bag(_) => return format!("array<{}>", spark_type(&row_type(ty))),
        Type::Map(_) => return format!("map<string, {}>", spark_type(value_type(ty))),
    };
    simple.to_owned()
}

/// The columns of a relation in Spark's DDL, such as `id int, name string`.
pub(crate) fn columns_type(fields: &[Field]) -> String {
    listed(fields, " ", spark_type)
}

/// Each field's name and type, which `spell` writes.
pub(crate) fn listed(fields: &[Field], separator: &str, spell: fn(&Type) -> String) -> String {
    let mut listed = Vec::new();
    for (name, field) in field_names(fields).iter().zip(fields) {
        listed.push(format!("{name}{separator}{}", spell(&field.ty)));
    }
    listed.join(", ")
}

/// The fields of a tuple or of a bag's tuples. Without them, each tuple is an array of text.
pub(crate) fn fields(ty: &Type) -> Option<&[Field]> {
    let fields = ty.fields()?;
    if fields.is_empty() { None } else { Some(fields) }
}

/// The type of a bag's tuples.
pub(crate) fn row_type(bag: &Type) -> Type {
    Type::Tuple(bag.fields().cloned())
}

/// The type of a map's values.
pub(crate) fn value_type(map: &Type) -> &Type {
    match map {
        Type::Map(Some(value)) => &value.ty,
        _ => &Type::Bytearray,
    }
}

/// The type of one field of a tuple, or of a bag's tuples.
pub(crate) fn field_type(ty: &Type, index: usize) -> &Type {
    match fields(ty).and_then(|fields| fields.get(index)) {
        Some(field) => &field.ty,
        None => &Type::Bytearray,
    }
}

/// A name for each field that needs no backticks, and that differs from the others in more than letter case.
pub(crate) fn field_names(fields: &[Field]) -> Vec<String> {
    let full_names: Vec<Option<&str>> = fields.iter().map(shown_name).collect();
    let namesakes = count_names(full_names.iter().flatten().map(|name| unprefixed(name)));
    let (mut names, mut taken) = (Vec::new(), ColumnNames::default());
    for (index, full_name) in full_names.iter().enumerate() {
        let stem = match full_name {
            None => format!("_{index}"),
            Some(full_name) => {
                let short = unprefixed(full_name);
                let is_unique = namesakes[&short.to_ascii_lowercase()] == 1;
                if is_unique { plain_name(short) } else { plain_name(&without_macro_marks(full_name)) }
            }
        };
        names.push(taken.take(&stem));
    }
    names
}

fn shown_name(field: &Field) -> Option<&str> {
    match &field.name {
        FieldName::Named(name) | FieldName::Late(name) => Some(name),
        _ => None,
    }
}

/// Shortens Pig's name for a macro's own alias, as in `macro_top_sorted_0::id`, so that all calls have the same names.
fn without_macro_marks(name: &str) -> String {
    let mut parts = Vec::new();
    for mut part in name.split("::") {
        while let Some((inner, number)) = part.strip_prefix("macro_").and_then(|rest| rest.rsplit_once('_'))
            && number.parse::<u32>().is_ok()
        {
            part = inner;
        }
        parts.push(part);
    }
    parts.join("::")
}

fn plain_name(name: &str) -> String {
    let mut plain = name.replace("::", "_").replace(|char: char| !char.is_ascii_alphanumeric(), "_");
    if !plain.starts_with(|first: char| first.is_ascii_alphabetic()) {
        plain.insert_str(0, "field_");
    }
    if RESERVED_FIELDS.iter().any(|reserved| reserved.eq_ignore_ascii_case(&plain)) {
        plain.push('_');
    }
    plain
}

/// Refuses a type that cannot be seen, and warns of a datetime in a default zone whose rules have changed.
pub(crate) fn check(cx: &mut Context<'_>, ty: &Type) -> Result<()> {
    if ty.unseen_within().is_some() {
        let message = "snout cannot see the type of this value, so it has no translation to Spark";
        return Err(Refusal::new(Blocker::Unseen("a type that snout cannot see".into()), message));
    }
    if contains(ty, &|ty| *ty == Type::DateTime) {
        check_default_zone(cx);
    }
    Ok(())
}

pub(crate) fn check_default_zone(cx: &mut Context<'_>) {
    if let Some(zone) = settings::of_job(cx).get(TIME_ZONE) {
        check_zone(cx, zone);
    }
}

/// Warns of a region that has changed its rules since those inside Pig were made.
pub(crate) fn check_zone(cx: &mut Context<'_>, zone: &str) {
    if outdated_zone_warning(zone).is_some() {
        cx.warn_once(None, &format!("Pig's rules for the time zone `{zone}` date from 2016; Spark has today's"));
    }
}

/// Whether the type, or one inside it, passes a test. The fields of a tuple with no schema count as bytearrays.
pub(crate) fn contains(ty: &Type, test: &dyn Fn(&Type) -> bool) -> bool {
    if test(ty) {
        return true;
    }
    match (ty, fields(ty)) {
        (_, Some(fields)) => fields.iter().any(|field| contains(&field.ty, test)),
        (Type::Tuple(_) | Type::Bag(_), None) => test(&Type::Bytearray),
        (Type::Map(_), None) => contains(value_type(ty), test),
        _ => false,
    }
}

/// The argument that names a type in the generated code.
pub(crate) fn argument(ty: &Type) -> Py {
    match ty {
        Type::DateTime => Py::name("pig").attribute("DATETIME"),
        Type::BigDecimal => Py::name("pig").attribute("BIGDECIMAL"),
        _ => Py::str(spark_type(ty)),
    }
}

pub(crate) fn null(ty: &Type) -> Py {
    lit(Py::none()).method("cast", [argument(ty)])
}

/// One field of a tuple. `ty` may also be the type of the bag that the tuple is in.
pub(crate) fn field(tuple: Py, ty: &Type, index: usize) -> Py {
    let Some(fields) = fields(ty) else { return f("get", [tuple, Py::int(index)]) };
    match field_names(fields).get(index) {
        Some(name) => tuple.index(Py::str(name)),
        None => null(&Type::Bytearray),
    }
}

/// An array of one field of a bag's tuples.
pub(crate) fn field_values(bag: Py, ty: &Type, index: usize) -> Py {
    if let (Some([values, ..]), 0) = (helper_arguments(&bag, "bag_of"), index) {
        return values.clone();
    }
    if let Some([whole, names @ ..]) = helper_arguments(&bag, "project")
        && let Some(name) = names.get(index)
    {
        return whole.clone().index(name.clone());
    }
    match fields(ty) {
        Some(fields) if index < fields.len() => field(bag, ty, index),
        _ => f("transform", [bag, Py::lambda(&["row"], field(Py::name("row"), ty, index))]),
    }
}

/// A bag of the type, with a tuple for each value of an array.
pub(crate) fn bag_of(values: Py, ty: &Type) -> Py {
    let name = fields(ty).and_then(|fields| field_names(fields).into_iter().next());
    pig("bag_of", [values].into_iter().chain(name.map(Py::str)))
}

/// A tuple of the type, or one of the bag's. Each value has the type of its field already.
pub(crate) fn tuple_of(values: Vec<Py>, ty: &Type) -> Py {
    let Some(fields) = fields(ty) else {
        if values.is_empty() {
            return f("array", []).method("cast", [Py::str("array<string>")]);
        }
        return f("array", values.into_iter().map(Py::or_name));
    };
    let mut named = Vec::new();
    for (value, name) in values.into_iter().zip(field_names(fields)) {
        let has_the_name = value.column_name() == Some(&name);
        named.push(if has_the_name { value.or_name() } else { value.method("alias", [Py::str(name)]) });
    }
    f("struct", named)
}

/// The arguments, if the code is a call of `pig.name`.
pub(crate) fn helper_arguments<'a>(code: &'a Py, name: &str) -> Option<&'a [Py]> {
    let Py::Call(function, arguments) = code else { return None };
    (**function == Py::name("pig").attribute(name)).then_some(arguments)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_plain_and_differ_in_more_than_case() {
        let mut fields = vec![Field::unnamed(Type::Int)];
        for name in ["a::id", "b::id", "a::city", "Total", "total", "114-14", "epoch_millis", "a_id"] {
            fields.push(Field::named(name, Type::Int));
        }
        let names = "_0 a_id b_id city Total total_2 field_114_14 epoch_millis_ a_id_2";
        assert_eq!(field_names(&fields).join(" "), names);
    }

    #[test]
    fn a_tuple_with_no_fields_is_an_array_of_text() {
        let row = vec![Field::named("n", Type::Long), Field::named("rest", Type::Tuple(Some(Vec::new().into())))];
        assert_eq!(spark_type(&Type::bag_of(Some(row.into()))), "array<struct<n: bigint, rest: array<string>>>");
        assert_eq!(spark_type(&Type::map_of(Type::Bag(None))), "map<string, array<array<string>>>");
    }
}
