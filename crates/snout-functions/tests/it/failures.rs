use snout_data::{Bag, DateTime, Value};
use snout_functions::{CallSite, Environment, functions};

use crate::{body, call, text};

#[test]
fn a_failure_names_the_function_and_the_value() {
    let junk = Value::Bag(Bag::of_cells(vec![Value::Bytearray(b"n/a"[..].into())]));
    for (name, arguments, message) in [
        ("SUM", vec![junk], "`SUM` failed: it expected a number and got the bytearray `n/a`"),
        ("UCFIRST", vec![Value::Int(3)], "`UCFIRST` failed: it cannot take the int `3`"),
        (
            "SPRINTF",
            vec![text("%f"), Value::Int(3)],
            "`SPRINTF` failed: it expected a value that suits `%f` and got the int `3`",
        ),
        (
            "ToDate2ARGS",
            vec![text("4 May"), text("d/M")],
            "`ToDate` failed: `4 May` does not fit the date pattern `d/M`",
        ),
        (
            "REGEX_SEARCH",
            vec![text("a"), text("(a")],
            "`REGEX_SEARCH` failed: the regular expression `(a` is malformed: a `(` is never closed",
        ),
    ] {
        assert_eq!(call(name, &arguments).unwrap_err().0, message);
    }
}

#[test]
fn a_body_follows_a_pattern_that_changes_from_row_to_row() {
    let mut replace = body("REPLACE");
    let results = ["a", "(", "b", "b"].map(|pattern| replace(&[text("ab"), text(pattern), text("-")]).unwrap());
    assert_eq!(results, [text("-b"), Value::Null, text("a-"), text("a-")]);
}

#[test]
fn nesting_past_the_limits_is_refused() {
    let xml = "org.apache.pig.piggybank.evaluation.xml.XPath";
    for (name, arguments) in [
        ("REGEX_SEARCH", [text("a"), text(&"(".repeat(100_000))]),
        ("REGEX_SEARCH", [text("a"), text(&"[".repeat(100_000))]),
        (xml, [text(&"<a>".repeat(100_000)), text("a")]),
    ] {
        assert!(call(name, &arguments).unwrap_err().0.contains("200"));
    }
}

/// A bytearray column can hold anything, so every body must answer any values with a result or a failure.
#[test]
fn every_body_answers_any_arguments() {
    let environment = Environment { zone: jiff::tz::TimeZone::UTC, started_millis: 0, read_file: None };
    let site = CallSite { options: &[], arguments: None, environment: &environment };
    let values = [
        Value::Null,
        Value::Int(i32::MIN),
        Value::Int(i32::MAX),
        Value::Long(i64::MIN),
        Value::Double(f64::NAN),
        text(""),
        text("é%("),
        text("xxxx ww"),
        Value::DateTime(DateTime { millis: i64::MIN, zone: jiff::tz::TimeZone::UTC }),
        Value::Bag(Bag::of_cells(vec![Value::Null, Value::Int(1)])),
    ];
    for function in functions() {
        let Some(Ok(mut body)) = function.body(&site) else { continue };
        for count in 0..=3 {
            for choice in 0..values.len().pow(count) {
                let pick = |place| values[choice / values.len().pow(place) % values.len()].clone();
                if let Err(failure) = body(&(0..count).map(pick).collect::<Vec<_>>()) {
                    assert!(failure.0.contains("` failed: "), "{function:?}: {failure}");
                }
            }
        }
    }
}
