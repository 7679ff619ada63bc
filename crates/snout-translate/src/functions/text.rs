//! Functions of text that use no regular expression.

use snout_data::Type;

use super::site::{Site, java_text};
use super::{Family, entry};
use crate::expression;
use crate::finding::Result;
use crate::python::{Py, f, pig};
use crate::types;

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Text", entries: &[
    entry("CONCAT StringConcat", "`F.concat`.", concat),
    entry("SUBSTRING .string.SUBSTRING", "`pig.substring`.", |site| site.helper("substring")),
    entry("UPPER .string.UPPER", "`F.upper`.", |site| site.spark("upper")),
    entry("LOWER .string.LOWER", "`F.lower`.", |site| site.spark("lower")),
    entry("UCFIRST .string.UcFirst", "`pig.upper_first`.", |site| of_chararray(site, "upper_first")),
    entry("LCFIRST .string.LcFirst", "`pig.lower_first`.", |site| of_chararray(site, "lower_first")),
    entry("TRIM .string.Trim", "`pig.trim`.", |site| site.helper("trim")),
    entry("LTRIM", "`F.ltrim`.", |site| site.spark("ltrim")),
    entry("RTRIM", "`F.regexp_replace` of the spaces at the end.", |site| {
        Ok(f("regexp_replace", [site.column(0)?.or_name(), Py::str(" +$"), Py::str("")]))
    }),
    entry("INDEXOF .string.INDEXOF", "`pig.index_of`. As in Pig, it is null for an untyped field.", index_of),
    entry("LAST_INDEX_OF .string.LASTINDEXOF", "`pig.last_index_of`.", |site| site.helper("last_index_of")),
    entry("STARTSWITH", "`Column.startswith`.", |site| Ok(site.column(0)?.method("startswith", [site.value(1)?]))),
    entry("ENDSWITH", "`Column.endswith`.", |site| Ok(site.column(0)?.method("endswith", [site.value(1)?]))),
    entry("EqualsIgnoreCase", "`pig.equals_ignore_case`.", |site| {
        Ok(pig("equals_ignore_case", [site.java_text(0)?.or_value(), site.java_text(1)?.or_value()]))
    }),
    entry("TOKENIZE", "`pig.tokenize`.", |site| Ok(types::bag_of(site.helper("tokenize")?, &site.expr.ty))),
    entry("SPRINTF", "`pig.sprintf`. It is refused with `%t` and `%h`, and with a big number other than under `%s`.",
        sprintf),
    entry(".string.LENGTH", "`pig.length`.", |site| of_chararray(site, "length")),
    entry(".string.Reverse", "`pig.reverse`.", |site| of_chararray(site, "reverse")),
    entry(".string.Stuff", "`pig.stuff`.", |site| {
        let (text, replacement) = (site.column_of(0, &Type::Chararray)?, site.column_of(3, &Type::Chararray)?);
        let (start, count) = (site.column_of(1, &Type::Int)?, site.column_of(2, &Type::Int)?);
        Ok(pig("stuff", [text, start.or_value(), count.or_value(), replacement.or_value()]))
    }),
    entry(".string.HashFNV .string.HashFNV1 .string.HashFNV2", "`pig.hash_fnv`.", |site| site.helper("hash_fnv")),
    entry(".util.apachelogparser.HostExtractor", "`pig.url_host`.", |site| site.helper("url_host")),
    entry("UniqueID", "`F.monotonically_increasing_id`, with a warning that the texts are other ones.", |site| {
        site.warn("UniqueID gives other texts on Spark than in Pig, although they are unique too");
        Ok(pig("unique_id", []))
    }),
]};

fn of_chararray(site: &mut Site<'_, '_>, helper: &str) -> Result<Py> {
    Ok(pig(helper, [site.column_of(0, &Type::Chararray)?]))
}

fn concat(site: &mut Site<'_, '_>) -> Result<Py> {
    let mut parts = Vec::new();
    for index in 0..site.count().max(1) {
        let part = site.java_text(index)?;
        match part.arguments_of_f("concat") {
            Some(inner) => parts.extend(inner.iter().cloned()),
            None => parts.push(part.or_name()),
        }
    }
    Ok(f("concat", parts))
}

fn index_of(site: &mut Site<'_, '_>) -> Result<Py> {
    let mut arguments = Vec::new();
    for (index, ty) in [Type::Chararray, Type::Chararray, Type::Int].iter().enumerate().take(site.count().max(2)) {
        let Some(value) = site.column_if(index, ty)? else { return Ok(site.null()) };
        arguments.push(if index == 0 { value } else { value.or_value() });
    }
    Ok(pig("index_of", arguments))
}

fn sprintf(site: &mut Site<'_, '_>) -> Result<Py> {
    let format = expression::folded_text(site.cx, site.argument(0)?);
    let letters = format.as_deref().map(conversions);
    if letters.as_ref().is_some_and(|letters| letters.contains(['t', 'h'])) {
        return Err(site.refusal("with `%t` or `%h`"));
    }
    let is_all_text = letters.is_some_and(|letters| letters.chars().all(|letter| "s%n".contains(letter)));
    let mut arguments = vec![site.java_text(0)?.or_value()];
    for index in 1..site.count() {
        if is_all_text {
            arguments.push(site.java_text(index)?.or_value());
            continue;
        }
        let (value, ty) = site.revealed(index)?;
        arguments.push(match ty {
            Type::BigInteger | Type::BigDecimal => return Err(site.refusal("of a big number")),
            Type::DateTime if format.is_none() => return Err(site.refusal("of a datetime")),
            Type::Boolean | Type::Int | Type::Long | Type::Float | Type::Double => value.or_value(),
            _ => java_text(value, &ty).or_value(),
        });
    }
    Ok(pig("sprintf", arguments))
}

/// The letter of each conversion in a format, in lower case.
fn conversions(format: &str) -> String {
    let (mut letters, mut characters) = (String::new(), format.chars());
    while characters.any(|character| character == '%') {
        letters.extend(characters.find(|character| character.is_ascii_alphabetic() || *character == '%'));
    }
    letters.to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conversions_skip_flags_and_escaped_percent_signs() {
        assert_eq!(conversions("%1$-5s has 100%% of %,.2f at %tH"), "s%ft");
    }
}
