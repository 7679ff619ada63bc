//! Tests of whether text is a number, and choices among labels.

use std::sync::LazyLock;

use snout_data::Value::{Boolean, Chararray, Null};
use snout_data::{Value, java_double, java_float};

use super::piggybank;
use crate::call::Outcome;
use crate::catalogue::Family;
use crate::regex::JavaRegex;
use crate::{Failure, Role, java};

#[rustfmt::skip]
pub(super) static FAMILY: Family = Family { title: "Piggybank: tests and choices", functions: &[
    piggybank!("", IsNumeric, "(text: chararray) -> boolean")
        .role(Role::IsNumeric)
        .doc("Whether the text is digits, perhaps with a minus and a fraction. Here and in the other tests, a null or \
              a value that is not a chararray gives false, so cast an untyped field first.")
        .example("IsNumeric('-1.5')", "true")
        .runs(|arguments| holds(arguments, is_numeric)),
    piggybank!("", IsInt, "(text: chararray) -> boolean")
        .role(Role::IsInt)
        .doc("Whether the text is a whole number in the range of an int.")
        .example("IsInt('3000000000')", "false")
        .runs(|arguments| holds(arguments, |text| matches!(whole_number(text).map(i32::try_from), Some(Ok(_))))),
    piggybank!("", IsLong, "(text: chararray) -> boolean")
        .role(Role::IsLong)
        .doc("Whether the text is a whole number in the range of a long.")
        .example("IsLong('3000000000')", "true")
        .runs(|arguments| holds(arguments, |text| whole_number(text).is_some())),
    piggybank!("", IsFloat, "(text: chararray) -> boolean")
        .role(Role::IsFloat)
        .doc("Whether Java can read the text as a float. That allows an exponent, `NaN`, and spaces around it.")
        .example("IsFloat('1e3')", "true")
        .runs(|arguments| holds(arguments, |text| java_float(text).is_some())),
    piggybank!("", IsDouble, "(text: chararray) -> boolean")
        .role(Role::IsDouble)
        .doc("Whether Java can read the text as a double, by the same rules as for `IsFloat`.")
        .example("IsDouble('1,5')", "false")
        .runs(|arguments| holds(arguments, |text| java_double(text).is_some())),
    piggybank!(".decode", Decode, "(value: any, case: any, label: chararray, otherwise: chararray, ...) -> chararray")
        .doc("The label after the first case that equals the value, or else the last argument. Cases and labels \
              alternate.")
        .example("Decode(2, 1, 'one', 2, 'two', 'many')", "two")
        .numbered().runs(decode),
    piggybank!(".decode", Bin, "(value: double, label: chararray, bound: double, last: chararray, ...) -> chararray")
        .doc("The label before the first bound that the value does not exceed, or else the last label. Labels and \
              bounds alternate.")
        .example("Bin(15, 'child', 12, 'teen', 19, 'adult')", "teen")
        .numbered().runs(bin),
    piggybank!(".decode", BinCond, "(condition: boolean, label: chararray, otherwise: chararray, ...) -> chararray")
        .doc("The label after the first true condition, or else the last argument. Conditions and labels alternate.")
        .example("BinCond(false, 'a', true, 'b', 'c')", "b")
        .numbered().runs(first_true),
]};

/// See the conformance case piggybank/isnumeric-and-isint-are-false-for-other-types.
fn holds(arguments: &[Value], test: fn(&str) -> bool) -> Outcome {
    Ok(Boolean(matches!(arguments, [Chararray(text), ..] if test(text))))
}

fn is_numeric(text: &str) -> bool {
    let mut parts = text.strip_prefix('-').unwrap_or(text).splitn(2, '.');
    parts.all(|digits| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Java's `Long.parseLong`, which reads the decimal digits of any script.
fn whole_number(text: &str) -> Option<i64> {
    static DIGIT: LazyLock<Result<JavaRegex, Failure>> = LazyLock::new(|| JavaRegex::new(r"\p{Nd}"));
    if text.is_ascii() {
        return text.parse().ok();
    }
    let digit = DIGIT.as_ref().ok()?;

    let mut plain = String::new();
    for character in text.chars() {
        plain.push(ascii_digit(character, digit).unwrap_or(character));
    }
    plain.parse().ok()
}

/// The ASCII digit with the same value as a digit of any script. Java sees no digit in a surrogate pair.
fn ascii_digit(character: char, digit: &JavaRegex) -> Option<char> {
    let is_digit = |character: &char| digit.matches_whole(character.encode_utf8(&mut [0; 4])) == Ok(true);
    // Each script's digits stand together in order, so a digit's value is its position in their run.
    let run_length = ('\0'..=character).rev().take_while(is_digit).count();
    if run_length == 0 || character.len_utf16() > 1 {
        return None;
    }
    Some(char::from(b'0' + (run_length as u8 - 1) % 10))
}

/// Splits the arguments after the first `skipped` into pairs and a last label.
fn pairs_and_last(arguments: &[Value], skipped: usize) -> Result<(&[[Value; 2]], &Value), Failure> {
    match arguments.get(skipped..).unwrap_or_default().as_chunks() {
        (pairs @ [_, ..], [last]) => Ok((pairs, last)),
        _ => Err(Failure(format!(
            "it takes pairs of arguments and then a last label, and got {} arguments",
            arguments.len()
        ))),
    }
}

/// A label that is not a chararray gives null.
fn as_label(label: &Value) -> Outcome {
    Ok(if matches!(label, Chararray(_)) { label.clone() } else { Null })
}

fn decode(arguments: &[Value]) -> Outcome {
    let (pairs, last) = pairs_and_last(arguments, 1)?;
    let value = &arguments[0];
    if value.is_null() {
        return Ok(Null);
    }
    for [case, label] in pairs {
        if case.is_null() {
            return Err(Failure::expected("a case to compare with", case));
        }
        if case == value {
            return as_label(label);
        }
    }
    match last {
        Chararray(_) | Null => Ok(last.clone()),
        _ => Err(Failure::expected("a chararray as the last label", last)),
    }
}

fn bin(arguments: &[Value]) -> Outcome {
    let (pairs, last) = pairs_and_last(arguments, 1)?;
    let Some(value) = java::double_value(&arguments[0]) else { return Ok(Null) };
    for [label, bound] in pairs {
        if bound.is_null() {
            return Err(Failure::expected("a bound", bound));
        }
        let Some(bound) = java::double_value(bound) else { return Ok(Null) };
        if value <= bound {
            return as_label(label);
        }
    }
    as_label(last)
}

fn first_true(arguments: &[Value]) -> Outcome {
    let (pairs, last) = pairs_and_last(arguments, 0)?;
    // Only the first condition may be null.
    if arguments[0].is_null() {
        return Ok(Null);
    }
    for [condition, label] in pairs {
        match condition {
            Boolean(true) => return as_label(label),
            Boolean(false) => {}
            Null => return Err(Failure::expected("a condition", condition)),
            _ => return Ok(Null),
        }
    }
    as_label(last)
}
