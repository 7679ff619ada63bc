//! InvokeForString and its relatives, for the static methods of Java that every JVM has.

use snout_data::Type;

use super::site::{Site, cast};
use super::{Family, entry};
use crate::finding::Result;
use crate::python::{Py, pig};

/// Their static methods never return null, which Spark would turn into the text `null`.
const CLASSES: [&str; 9] = [
    "java.lang.Double",
    "java.lang.Float",
    "java.lang.Integer",
    "java.lang.Long",
    "java.lang.Math",
    "java.lang.StrictMath",
    "java.lang.String",
    "java.net.URLDecoder",
    "java.net.URLEncoder",
];

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Calling Java", entries: &[
    entry("InvokeForInt InvokeForLong InvokeForFloat InvokeForDouble InvokeForString",
        "`pig.java_method`, for a static method of `Integer`, `Long`, `Float`, `Double`, `Math`, `StrictMath`, \
         `String`, `URLDecoder` or `URLEncoder` that takes no array. Other methods are refused.", invoke),
]};

fn invoke(site: &mut Site<'_, '_>) -> Result<Py> {
    let options = &site.call.options;
    let Some(method) = options.first() else { return Err(site.wrong_arguments()) };
    let is_static = options.get(2).is_none_or(|word| word == "true" || word.eq_ignore_ascii_case("static"));
    let is_known = |(class, name): (&str, &str)| CLASSES.contains(&class) && !matches!(name, "getInteger" | "getLong");
    if !is_static || !method.rsplit_once('.').is_some_and(is_known) {
        return Err(site.refusal(&format!("of `{method}`")));
    }
    if method.ends_with(".random") {
        site.warn("this method gives other numbers on Spark than in Pig");
    }
    let mut arguments = vec![Py::str(method)];
    for (index, parameter) in options.get(1).map_or("", String::as_str).split_whitespace().enumerate() {
        let ty = match &*parameter.to_lowercase() {
            "string" => Type::Chararray,
            "int" => Type::Int,
            "long" => Type::Long,
            "float" => Type::Float,
            "double" => Type::Double,
            _ => return Err(site.refusal("of an array")),
        };
        arguments.push(site.column_of(index, &ty)?.or_value());
    }
    let text = pig("java_method", arguments);
    Ok(if site.expr.ty == Type::Chararray { text } else { cast(text, &site.expr.ty) })
}
