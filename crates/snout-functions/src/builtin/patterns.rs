//! Functions that take one of Java's regular expressions.

use std::sync::Arc;

use snout_data::Value::{Chararray, Int, Null};
use snout_data::batch::{Bags, Batch, BatchBuilder, Cell, Column};
use snout_data::{Field, Schema, Type, Value};

use crate::call::{Compiled, Outcome, bag_of_values, chararray_or_null};
use crate::catalogue::Family;
use crate::columns::{each_row, int_of, null_or_failure_of};
use crate::declare::builtin;
use crate::regex::{Groups, JavaRegex};
use crate::resolve::Call;
use crate::{Body, CallSite, ColumnBody, Failure, Role, java};

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Regular expressions", functions: &[
    builtin!(REGEX_EXTRACT, "(text: chararray, pattern: chararray, group: int) -> chararray")
        .role(Role::RegexExtract).costly()
        .doc("One group of the first match, or null if there is none. Group 0 is the whole match. With `DEFINE f \
              REGEX_EXTRACT('true');` the pattern must match all of the text.")
        .example(r"REGEX_EXTRACT('order 66', '(\\d+)', 1)", "66")
        .typed().options(0, 1).numbered().prepares(extract),
    builtin!(REGEX_EXTRACT_ALL, "(text: chararray, pattern: chararray) -> tuple")
        .role(Role::RegexExtractAll).costly()
        .doc("A tuple of all the groups, if the pattern matches all of the text, and otherwise null. With `DEFINE f \
              REGEX_EXTRACT_ALL('false');` it may match anywhere.")
        .example("REGEX_EXTRACT_ALL('a=1', '(.*)=(.*)')", "(a,1)")
        .typed().options(0, 1).numbered().prepares(extract_all),
    builtin!(REGEX_SEARCH, "(text: chararray, pattern: chararray) -> {(chararray)}")
        .role(Role::RegexSearch).costly()
        .doc("A bag of group 1 of every match, in a field named `match`, or null if there is no match.")
        .example("REGEX_SEARCH('a1 b22', '([0-9]+)')", "{(1),(22)}")
        .result(search_result).prepares(|_| with_pattern(search)),
    builtin!(REPLACE, "(text: chararray, pattern: chararray, replacement: chararray) -> chararray")
        .role(Role::Replace).costly()
        .doc("Replaces every match of a regular expression. In the replacement, `$1` stands for group 1. A malformed \
              pattern gives null.")
        .example("REPLACE('a.b.c', '[.]', '/')", "a/b/c")
        .typed().prepares_on_columns(replace),
    builtin!(STRSPLIT,
        "(text: chararray) -> tuple",
        "(text: chararray, pattern: chararray) -> tuple",
        "(text: chararray, pattern: chararray, limit: int) -> tuple")
        .role(Role::StrSplit)
        .doc("Splits text at each match of a regular expression, by default at each whitespace character. A positive \
              limit caps the number of parts. Empty parts at the end are dropped unless the limit is negative.")
        .example("STRSPLIT('a:b:c', ':', 2)", "(a,b:c)")
        .typed().prepares_on_columns(split_to_tuple),
    builtin!(STRSPLITTOBAG,
        "(text: chararray) -> bag",
        "(text: chararray, pattern: chararray) -> bag",
        "(text: chararray, pattern: chararray, limit: int) -> bag")
        .role(Role::StrSplitToBag)
        .doc("Splits text as `STRSPLIT` does, into a bag with a tuple for each part.")
        .example("STRSPLITTOBAG('a,b', ',')", "{(a),(b)}")
        .typed().prepares_on_columns(split_to_bag),
]};

/// The body of a function of a text and a pattern, for which a null or malformed pattern fails the job.
pub(crate) fn with_pattern(
    body: impl Fn(&JavaRegex, &str, &[Value]) -> Outcome + Send + 'static,
) -> Result<Body, Failure> {
    let mut regex = Compiled::new();
    Ok(Box::new(move |arguments| match arguments {
        [Chararray(text), Chararray(pattern), rest @ ..] => body(regex.get(pattern, JavaRegex::new)?, text, rest),
        [] | [Null, ..] => Ok(Null),
        _ => Err(Failure::wrong_arguments(arguments)),
    }))
}

fn groups<'t>(regex: &JavaRegex, text: &'t str, whole: bool) -> Result<Option<Groups<'t>>, Failure> {
    if whole { regex.whole_groups(text) } else { regex.find_groups(text) }
}

pub(crate) fn extract(site: &CallSite<'_>) -> Result<Body, Failure> {
    let whole = java::flag(site.options.first(), false);
    with_pattern(move |regex, text, rest| {
        let [group @ Int(number)] = rest else {
            return Err(Failure::expected("a group", rest.first().unwrap_or(&Null)));
        };
        let Some(found) = groups(regex, text, whole)? else { return Ok(Null) };
        // See the conformance case builtins/regex-extract-negative-group-fails.
        let Ok(number) = usize::try_from(*number) else { return Err(Failure::expected("a group from 0 up", group)) };
        Ok(chararray_or_null(found.get(number)))
    })
}

pub(crate) fn extract_all(site: &CallSite<'_>) -> Result<Body, Failure> {
    let whole = java::flag(site.options.first(), true);
    with_pattern(move |regex, text, _| {
        let Some(found) = groups(regex, text, whole)? else { return Ok(Null) };
        Ok(Value::Tuple(found.captures().map(chararray_or_null).collect()))
    })
}

fn search_result(_: &Call<'_>) -> Result<Field, String> {
    Ok(Field::named("bag_0", Type::bag_of(Some(Schema::from_iter([Field::named("match", Type::Chararray)])))))
}

fn search(regex: &JavaRegex, text: &str, _: &[Value]) -> Outcome {
    let mut firsts = Vec::new();
    for found in regex.find_all(text, regex.group_count().min(1)) {
        firsts.push(chararray_or_null(found?.get(1)));
    }
    if firsts.is_empty() {
        return Ok(Null);
    }
    if regex.group_count() == 0 {
        return Err(Failure("its pattern needs a group in parentheses to collect".into()));
    }
    Ok(bag_of_values(firsts))
}

pub(crate) fn replace(_: &CallSite<'_>) -> ColumnBody {
    let (mut regex, mut replaced) = (Compiled::new(), String::new());
    Box::new(move |arguments| {
        each_row(arguments, |cells, results| {
            let (text, pattern, replacement) = match *cells {
                [Cell::Chararray(text), Cell::Chararray(pattern), Cell::Chararray(with), ..] => (text, pattern, with),
                // Java looks at the replacement only on a match, so a null one acts as a malformed one does.
                [Cell::Chararray(text), Cell::Chararray(pattern), Cell::Other(Null), ..] => (text, pattern, "$"),
                _ => return null_or_failure_of(cells).map(|null| results.push_value(null)),
            };
            replaced.clear();
            // See the conformance case builtins/replace-gives-null-for-bad-pattern-or-replacement.
            match regex.get(pattern, JavaRegex::new) {
                Ok(regex) if regex.replace_all(text, replacement, &mut replaced)? => {
                    results.push_chararray(replaced.as_bytes());
                }
                _ => results.push_null(),
            }
            Ok(())
        })
    })
}

pub(crate) fn split_to_tuple(_: &CallSite<'_>) -> ColumnBody {
    let mut regex = Compiled::new();
    Box::new(move |arguments| {
        let mut tuples = BatchBuilder::default();
        let places = split_each(arguments, &mut regex, |parts| {
            for (index, part) in parts.iter().enumerate() {
                tuples.column(index).push_chararray(part.as_bytes());
            }
            tuples.end_row(parts.len());
        })?;
        Ok(with_nulls(tuples.len(), Column::Tuples(Arc::new(tuples.finish())), &places))
    })
}

fn split_to_bag(_: &CallSite<'_>) -> ColumnBody {
    let mut regex = Compiled::new();
    Box::new(move |arguments| {
        let (mut rows, mut offsets) = (BatchBuilder::default(), vec![0]);
        let places = split_each(arguments, &mut regex, |parts| {
            for part in parts {
                rows.column(0).push_chararray(part.as_bytes());
                rows.end_row(1);
            }
            offsets.push(rows.len() as u32);
        })?;
        Ok(with_nulls(offsets.len() - 1, Bags { offsets: offsets.into(), rows: rows.finish() }.into(), &places))
    })
}

/// Visits the parts of each text. It returns the number of each row's visit, or `u32::MAX` where the result is null.
fn split_each(
    arguments: &Batch,
    regex: &mut Compiled<JavaRegex>,
    mut visit: impl FnMut(&[&str]),
) -> Result<Vec<u32>, Failure> {
    let (mut places, mut visits) = (Vec::with_capacity(arguments.len()), 0);
    each_row(arguments, |cells, _| {
        let call = match *cells {
            [Cell::Chararray(text)] => Some((text, r"\s", 0)),
            [Cell::Chararray(text), Cell::Chararray(pattern)] => Some((text, pattern, 0)),
            [_, _, Cell::Other(Null)] => return Err(Failure::expected("a limit", &Null)),
            [Cell::Chararray(text), Cell::Chararray(pattern), limit] => {
                int_of(limit).map(|limit| (text, pattern, limit))
            }
            _ => None,
        };
        if let Some((text, pattern, limit)) = call
            && let Ok(regex) = regex.get(pattern, JavaRegex::new)
        {
            let most_cuts = if limit > 0 { limit as usize - 1 } else { usize::MAX };
            visit(&regex.split(&regex.with_pairs_cut(text, most_cuts)?, limit)?);
            places.push(visits);
            visits += 1;
        } else {
            places.push(u32::MAX);
        }
        Ok(())
    })?;
    Ok(places)
}

fn with_nulls(len: usize, results: Column, places: &[u32]) -> Column {
    if len == places.len() { results } else { results.take_or_null(places, len) }
}
