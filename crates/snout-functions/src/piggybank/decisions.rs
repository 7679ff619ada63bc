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
    let is_digit = |character: &char| digit.matches_whole(character.encode_utf8(&mut [0; 4])) == Ok(true);
    // Each script's digits stand together in order, so a digit's value is its place in their run.
    let plain = |character: char| match ('\0'..=character).rev().take_while(is_digit).count() {
        place @ 1.. if character.len_utf16() == 1 => char::from(b'0' + (place as u8 - 1) % 10),
        _ => character,
    };
    text.chars().map(plain).collect::<String>().parse().ok()
}

/// Picks a label from pairs of arguments, or else hands the last argument to `last`.
///
/// `skipped` arguments come before the pairs. `pick` gives `None` to go on, and a null for a value of the wrong type.
fn choose<'a>(
    arguments: &'a [Value],
    skipped: usize,
    last: fn(&'a Value) -> Result<&'a Value, Failure>,
    pick: impl Fn(&'a [Value; 2]) -> Option<Result<&'a Value, Failure>>,
) -> Outcome {
    let (pairs @ [_, ..], [otherwise]) = arguments.get(skipped..).unwrap_or_default().as_chunks() else {
        return Err(Failure(format!(
            "it takes pairs of arguments and then a last label, and got {} arguments",
            arguments.len()
        )));
    };
    if arguments[0].is_null() {
        return Ok(Null);
    }
    let label = pairs.iter().find_map(pick).unwrap_or_else(|| last(otherwise))?;
    Ok(if matches!(label, Chararray(_)) { label.clone() } else { Null })
}

fn decode(arguments: &[Value]) -> Outcome {
    let last = |label| match label {
        &Chararray(_) | &Null => Ok(label),
        _ => Err(Failure::expected("a chararray as the last label", label)),
    };
    choose(arguments, 1, last, |[case, label]| match case {
        Null => Some(Err(Failure::expected("a case to compare with", case))),
        _ => (*case == arguments[0]).then_some(Ok(label)),
    })
}

fn bin(arguments: &[Value]) -> Outcome {
    choose(arguments, 1, Ok, |[label, bound]| match (java::double_value(&arguments[0]), java::double_value(bound)) {
        (Some(value), Some(bound)) => (value <= bound).then_some(Ok(label)),
        (Some(_), None) if bound.is_null() => Some(Err(Failure::expected("a bound", bound))),
        _ => Some(Ok(&Null)),
    })
}

fn first_true(arguments: &[Value]) -> Outcome {
    choose(arguments, 0, Ok, |[condition, label]| match condition {
        Boolean(holds) => holds.then_some(Ok(label)),
        Null => Some(Err(Failure::expected("a condition", condition))),
        _ => Some(Ok(&Null)),
    })
}
