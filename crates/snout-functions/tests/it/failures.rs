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

#[test]
fn any_group_can_be_repeated() {
    for pattern in ["(?=a)*a", "(?:)+(?=a)a", r"\G?a", "(?:(?!b)){2}a", r"a\b{1}"] {
        assert_eq!(call("REPLACE", &[text("a"), text(pattern), text("-")]), Ok(text("-")), "{pattern}");
    }
}

#[test]
fn patterns_work_up_to_the_limits_and_are_refused_by_name_past_them() {
    let replaced = |pattern: String| call("REPLACE", &[text("a"), text(&pattern), text("-")]);
    let nested = |open: &str, depth| format!("{}a{}", open.repeat(depth), ")+".repeat(depth));
    let check = move || {
        assert_eq!(replaced(nested("(b|", 200)), Ok(text("-")));
        assert_eq!(replaced(nested("(?>", 30)), Ok(text("-")));
        assert!(replaced(nested("(?>", 40)).unwrap_err().0.contains("limit of 30"));
    };
    std::thread::Builder::new().stack_size(64 << 20).spawn(check).unwrap().join().unwrap();
    assert!(call("SPRINTF", &[text("%1000001d"), Value::Int(1)]).unwrap_err().0.contains("limit of 1000000"));
}

#[test]
fn a_fraction_of_a_second_is_only_digits() {
    let start = Value::DateTime(DateTime { millis: 0, zone: jiff::tz::TimeZone::UTC });
    let added = |duration| call("AddDuration", &[start.clone(), text(duration)]).map(|time| time.to_string());
    assert_eq!(added("PT1.5009S").unwrap(), "1970-01-01T00:00:01.500Z");
    assert!(added("PT1.500xS").is_err() && added("PT.-5S").is_err());
}

#[test]
fn a_fixed_width_column_is_counted_by_an_int() {
    assert!(snout_functions::storage::options::column_ranges("1-5, 99999999999").is_err());
}
