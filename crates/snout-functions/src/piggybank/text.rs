//! The package `string`.

use rustc_hash::FxHashSet;
use snout_data::Value;
use snout_data::Value::{Chararray, Int, Long, Null};
use snout_data::batch::{Batch, Number};

use super::{OUTDATED, piggybank};
use crate::builtin::{patterns, text};
use crate::call::{Compiled, Outcome, chararray, has_null, null_or_failure};
use crate::catalogue::Family;
use crate::columns::{ColumnOutcome, each_text};
use crate::regex::JavaRegex;
use crate::{Body, CallSite, Failure, ReadFile, Role, java};

macro_rules! string {
    ($($declaration:tt)+) => { piggybank!(".string", $($declaration)+) };
}

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Piggybank: text", functions: &[
    string!(LENGTH, "(text: chararray) -> int")
        .role(Role::Length)
        .doc("The number of UTF-16 units in a text. Unlike `SIZE` it gives an int, which `SUBSTRING` accepts.")
        .example("LENGTH('hello')", "5")
        .runs_on_columns(length),
    string!(Reverse, "(text: chararray) -> chararray")
        .doc("The text backwards. It breaks characters that take two UTF-16 units, such as emoji.")
        .example("Reverse('stressed')", "desserts")
        .runs_on_columns(reverse),
    string!(Stuff, "(text: chararray, start: int, length: int, replacement: chararray) -> chararray")
        .doc("Replaces a stretch of the text, counted from 0. A null replacement deletes it. A start outside the text \
              fails the job.")
        .example("Stuff('abcdef', 1, 3, '-')", "a-ef")
        .runs(stuff),
    string!(REPLACE_MULTI, "(text: chararray, replacements: map) -> chararray")
        .doc("Does a `REPLACE` for each entry of a map from patterns to replacements, in the order of Java's hash \
              table.")
        .example("REPLACE_MULTI('cat and dog', ['cat'#'tea', 'dog'#'cake'])", "tea and cake")
        .typed().prepares(replace_many),
    string!(RegexMatch, "(text: chararray, pattern: chararray) -> int")
        .role(Role::RegexMatch)
        .doc("1 if a regular expression matches all of the text, and otherwise 0.")
        .example("RegexMatch('piglet', 'pig.*')", "1")
        .typed().numbered()
        .prepares(|_| null_on_null(patterns::with_pattern(matches))),
    string!(HashFNV, "(text: chararray) -> long" => HashFNV1, "(text: chararray, modulus: int) -> long" => HashFNV2)
        .doc("A 32-bit Fowler–Noll–Vo hash of the text, made positive. With a modulus, its remainder.")
        .example("HashFNV('pig', 1)", "0")
        .typed().numbered().runs(hash),
    string!(HashFNV1, "(text: chararray) -> long", "(text: chararray, modulus: int) -> long" => HashFNV2).typed()
        .numbered().runs(hash),
    string!(HashFNV2, "(text: chararray) -> long" => HashFNV1, "(text: chararray, modulus: int) -> long").typed()
        .numbered().runs(hash),
    string!(LookupInFiles, "(value: any, file: chararray, ...) -> int")
        .doc("1 if the value is a line of one of the files, and otherwise 0. A replicated JOIN does the same job.")
        .example("LookupInFiles('alice', 'names.txt')", "1")
        .numbered().nondeterministic().prepares(look_up),
    string!(INDEXOF, "(text: chararray, sought: chararray, from: int) -> int")
        .role(Role::IndexOf).unlisted(OUTDATED).runs_on_columns(text::index_of),
    string!(LASTINDEXOF, "(text: chararray, sought: chararray) -> int").unlisted(OUTDATED).typed()
        .runs_on_columns(text::last_index_of),
    string!(LOWER, "(text: chararray) -> chararray")
        .role(Role::Lower).unlisted(OUTDATED).typed().numbered().runs_on_columns(text::lower),
    string!(UPPER, "(text: chararray) -> chararray")
        .role(Role::Upper).unlisted(OUTDATED).typed().numbered().runs_on_columns(text::upper),
    string!(LcFirst, "(text: chararray) -> chararray").unlisted(OUTDATED).runs_on_columns(text::lower_first),
    string!(UcFirst, "(text: chararray) -> chararray").unlisted(OUTDATED).runs_on_columns(text::upper_first),
    string!(Trim, "(text: chararray) -> chararray").unlisted(OUTDATED).typed().runs_on_columns(text::trim),
    string!(SUBSTRING, "(text: chararray, start: int, end: int) -> chararray")
        .role(Role::Substring).unlisted(OUTDATED).typed()
        .runs_on_columns(text::substring),
    string!(REPLACE, "(text: chararray, pattern: chararray, replacement: chararray) -> chararray")
        .role(Role::Replace).unlisted(OUTDATED)
        .typed().prepares_on_columns(patterns::replace),
    string!(Split,
        "(text: chararray) -> tuple",
        "(text: chararray, pattern: chararray) -> tuple",
        "(text: chararray, pattern: chararray, limit: int) -> tuple")
        .unlisted(OUTDATED).typed().prepares_on_columns(patterns::split_to_tuple),
    string!(RegexExtract, "(text: chararray, pattern: chararray, group: int) -> chararray")
        .role(Role::RegexExtract)
        .unlisted(OUTDATED).typed().numbered().prepares(|site| null_on_null(patterns::extract(site))),
    string!(RegexExtractAll, "(text: chararray, pattern: chararray) -> tuple")
        .role(Role::RegexExtractAll)
        .unlisted(OUTDATED).typed().numbered().prepares(|site| null_on_null(patterns::extract_all(site))),
]};

fn null_on_null(body: Result<Body, Failure>) -> Result<Body, Failure> {
    let mut body = body?;
    Ok(Box::new(move |arguments| if has_null(arguments) { Ok(Null) } else { body(arguments) }))
}

fn matches(regex: &JavaRegex, text: &str, _: &[Value]) -> Outcome {
    Ok(Int(regex.matches_whole(text)?.into()))
}

fn units(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}

fn reverse(arguments: &Batch) -> ColumnOutcome {
    text::each_changed(arguments, |text| java::from_units(units(text).into_iter().rev()).into())
}

fn length(arguments: &Batch) -> ColumnOutcome {
    each_text(arguments, |text, results| results.push_number(Number::int(java::length(text) as i32)))
}

fn stuff(arguments: &[Value]) -> Outcome {
    let (text, start, count, replacement) = match arguments {
        [] | [Null, ..] => return Ok(Null),
        [Chararray(text), start, count, replacement @ (Chararray(_) | Null)] if !has_null(&arguments[1..3]) => {
            (units(text), start, count, replacement.to_string())
        }
        _ => return Err(Failure::wrong_arguments(arguments)),
    };
    let (Some(first), Some(removed)) = (java::long_value(start), java::long_value(count)) else { return Ok(Null) };
    let first = match usize::try_from(first) {
        Ok(first) if first < text.len() => first,
        _ => return Err(Failure::expected(format_args!("a start inside `{}`", arguments[0]), start)),
    };
    let Ok(removed) = usize::try_from(removed) else { return Err(Failure::expected("a length from 0 up", count)) };
    // With nothing to replace, piggybank's `Stuff` inserts nothing.
    let inserted = if removed > 0 { replacement.as_str() } else { "" }.encode_utf16();
    let rest = text[first..].iter().skip(removed).copied();
    Ok(chararray(java::from_units(text[..first].iter().copied().chain(inserted).chain(rest))))
}

fn replace_many(_: &CallSite<'_>) -> Result<Body, Failure> {
    let mut regexes: Vec<Compiled<JavaRegex>> = Vec::new();
    Ok(Box::new(move |arguments| {
        let (mut text, replacements) = match arguments {
            [Chararray(text), Value::Map(map)] if !java::trim(text).is_empty() => (text.to_string(), map),
            _ => return Ok(arguments.first().cloned().unwrap_or_default()),
        };
        regexes.resize_with(regexes.len().max(replacements.len()), Compiled::new);
        for ((pattern, replacement), regex) in replacements.in_java_order().into_iter().zip(&mut regexes) {
            let (Ok(regex), Chararray(replacement)) = (regex.get(pattern, JavaRegex::new), replacement) else {
                return Ok(Null);
            };
            if !regex.replace_all(&std::mem::take(&mut text), replacement, &mut text)? {
                return Ok(Null);
            }
        }
        Ok(chararray(text))
    }))
}

fn look_up(site: &CallSite<'_>) -> Result<Body, Failure> {
    let read_file = site.environment.read_file.clone();
    // The first row's files serve for all rows.
    let mut lines = None;
    Ok(Box::new(move |arguments| {
        let Some((value, paths)) = arguments.split_first() else { return Ok(Null) };
        let lines =
            lines.get_or_insert_with(|| read_lines(paths, read_file.as_ref())).as_ref().map_err(Failure::clone)?;
        Ok(if value.is_null() { Null } else { Int(lines.contains(&*java::string_of(value)).into()) })
    }))
}

fn read_lines(paths: &[Value], read_file: Option<&ReadFile>) -> Result<FxHashSet<String>, Failure> {
    let mut lines = FxHashSet::default();
    for path in paths {
        let (Chararray(path), Some(read_file)) = (path, read_file) else {
            return Err(Failure::expected("a file that it can read", path));
        };
        lines.extend(String::from_utf8_lossy(&read_file(path)?).lines().map(String::from));
    }
    Ok(lines)
}

/// See the conformance case piggybank/hashfnv-with-and-without-modulus.
fn hash(arguments: &[Value]) -> Outcome {
    let (text, modulus) = match arguments {
        [Chararray(text), Int(modulus @ 1..)] => (text, i64::from(*modulus)),
        [Chararray(text)] | [Chararray(text), Int(_)] => (text, i64::MAX),
        _ => return null_or_failure(arguments),
    };
    let mut hash = 0x0200_0023_i32;
    for byte in text.bytes() {
        hash = hash.wrapping_mul(0x0100_0193) ^ i32::from(byte.cast_signed());
    }
    Ok(Long(i64::from(hash).abs() % modulus))
}
