//! How statistics and traces spell numbers, values and relations.

use snout_data::{Name, Value};
use snout_plan::{NodeId, Plan};

use crate::mishap::excerpt;

/// Such as `1,234,567`.
pub fn grouped_digits(number: u64) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (index, digit) in digits.char_indices() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

pub fn counted_rows(rows: u64) -> String {
    format!("{} row{}", grouped_digits(rows), if rows == 1 { "" } else { "s" })
}

/// A percentage that is never rounded to nothing or to everything.
pub(crate) fn share(part: u64, whole: u64) -> String {
    match (part as f64 * 100.0 / whole as f64).round() {
        0.0 => "under 1%".to_owned(),
        100.0 if part < whole => "over 99%".to_owned(),
        percent => format!("{percent}%"),
    }
}

/// Text is quoted, so that spaces show and empty text differs from null.
pub(crate) fn value_text(value: &Value) -> String {
    match value {
        Value::Null => "null".to_owned(),
        Value::Chararray(_) | Value::Bytearray(_) => format!("'{}'", excerpt(value)),
        Value::Tuple(cells) => tuple_text(cells.iter().map(value_text)),
        _ => excerpt(value),
    }
}

pub(crate) fn tuple_text(cells: impl Iterator<Item = String>) -> String {
    format!("({})", Vec::from_iter(cells).join(", "))
}

pub(crate) fn key_text(key: &[Value]) -> String {
    match key {
        [only] => value_text(only),
        _ => tuple_text(key.iter().map(value_text)),
    }
}

/// Whether a key matches no key of another input.
pub(crate) fn has_null(key: &[Value]) -> bool {
    match key {
        [Value::Tuple(cells)] => cells.iter().any(Value::is_null),
        _ => key.iter().any(Value::is_null),
    }
}

/// The relation that the script names where the plan reads `input`, which may be a helper node.
pub fn written_input(plan: &Plan, mut input: NodeId) -> NodeId {
    while plan[input].written.form.is_helper() {
        input = plan[input].inputs[0];
    }
    input
}

/// The alias of an input, or its keyword if it is written in parentheses.
pub fn input_name(plan: &Plan, input: NodeId) -> Name {
    let node = &plan[written_input(plan, input)];
    match &node.written_alias {
        Some(alias) => alias.clone(),
        None => format!("({} …)", node.written.form.keyword().unwrap_or_default()).into(),
    }
}
