//! Functions that take one of Java's regular expressions, which Spark uses too.

use snout_data::{Behaviour, Type};
use snout_functions::regex::JavaRegex;

use super::site::{Site, cast, switch};
use super::{Family, entry};
use crate::expression;
use crate::finding::Result;
use crate::python::{Py, f, lit, pig};
use crate::types;

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Regular expressions and XPath", entries: &[
    entry("REGEX_EXTRACT .string.RegexExtract", "`pig.regex_extract`.", |site| {
        let whole = switch("whole", site.flag() == Some(true));
        Ok(pig("regex_extract", site.helper_arguments()?.into_iter().chain(whole)))
    }),
    entry("REGEX_EXTRACT_ALL .string.RegexExtractAll", "`pig.regex_extract_all`. The pattern must be a constant.",
        extract_all),
    entry("REGEX_SEARCH", "`pig.regex_search`.", |site| {
        let matches = pig("regex_search", [site.column_of(0, &Type::Chararray)?, site.value(1)?]);
        Ok(types::bag_of(matches, &site.expr.ty))
    }),
    entry("REPLACE .string.REPLACE",
        "`F.regexp_replace`, or `pig.replace` where the pattern or the replacement may be malformed.", replace),
    entry("STRSPLIT .string.Split", "`pig.split`.", split),
    entry("STRSPLITTOBAG", "`pig.split`, with a tuple for each part.", |site| {
        Ok(types::bag_of(split(site)?, &site.expr.ty))
    }),
    entry(".string.RegexMatch", "`pig.matches`, as an int.", |site| Ok(cast(site.helper("matches")?, &Type::Int))),
    entry(".string.REPLACE_MULTI", "`pig.replace_multi`. The map must hold chararrays.", |site| {
        if !expression::actual(site.cx, site.argument(1)?).is_all(&|ty| *ty == Type::Chararray) {
            return Err(site.wrong_arguments());
        }
        site.helper("replace_multi")
    }),
    entry(".xml.XPath", "`pig.xpath`, for Pig 0.17 and later. The path must be a constant.", |site| {
        if !site.cx.plan.release.has(Behaviour::XPathTakesAnyPath) || site.count() > 3 {
            return Err(site.wrong_arguments());
        }
        Ok(pig("xpath", [site.column(0)?, Py::str(site.constant_text(1, "path")?)]))
    }),
]};

fn extract_all(site: &mut Site<'_, '_>) -> Result<Py> {
    let pattern = site.constant_text(1, "pattern")?;
    let mut arguments = vec![site.column(0)?, Py::str(pattern)];
    if site.flag() == Some(false) {
        arguments.push(Py::keyword("whole", Py::bool(false)));
    }
    Ok(pig("regex_extract_all", arguments))
}

/// The number of groups, if the code is a pattern that is certainly well formed.
fn group_count(pattern: &Py) -> Option<usize> {
    let Py::Str(pattern) = pattern else { return None };
    Some(JavaRegex::new(pattern).ok()?.group_count())
}

fn replace(site: &mut Site<'_, '_>) -> Result<Py> {
    let (text, pattern, replacement) = (site.column(0)?, site.value(1)?, site.value(2)?);
    if let (Some(groups), Py::Str(written)) = (group_count(&pattern), &replacement)
        && is_well_formed(written, groups)
    {
        return Ok(f("regexp_replace", [text.or_name(), pattern, replacement]));
    }
    Ok(pig("replace", [text, pattern, replacement]))
}

fn is_well_formed(replacement: &str, groups: usize) -> bool {
    let mut characters = replacement.chars();
    while let Some(character) = characters.next() {
        let fits = match character {
            '\\' => characters.next().is_some(),
            '$' => characters.next().and_then(|digit| digit.to_digit(10)).is_some_and(|group| group as usize <= groups),
            _ => true,
        };
        if !fits {
            return false;
        }
    }
    true
}

fn split(site: &mut Site<'_, '_>) -> Result<Py> {
    let mut arguments = site.helper_arguments()?;
    // The helper checks a pattern only if it is a column.
    if let Some(pattern) = arguments.get_mut(1)
        && matches!(pattern, Py::Str(_) | Py::Format(_) | Py::Name(_))
        && group_count(pattern).is_none()
    {
        *pattern = lit(pattern.clone());
    }
    Ok(pig("split", arguments))
}
