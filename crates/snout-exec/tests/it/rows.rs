//! Rows as text in which types show, so that a null is not an empty string and a long is not an int.

use snout_data::{Tuple, Value};

pub(crate) fn typed_rows(rows: &[Tuple], sorts_bags: bool) -> Vec<String> {
    rows.iter().map(|row| typed_row(row, sorts_bags)).collect()
}

fn typed_row(row: &[Value], sorts_bags: bool) -> String {
    format!("({})", row.iter().map(|cell| typed(cell, sorts_bags)).collect::<Vec<_>>().join(","))
}

fn typed(value: &Value, sorts_bags: bool) -> String {
    let joined = |mut parts: Vec<String>, sorts: bool| {
        if sorts {
            parts.sort();
        }
        parts.join(",")
    };
    match value {
        Value::Null => "null".into(),
        Value::Tuple(row) => typed_row(row, sorts_bags),
        Value::Bag(bag) => {
            format!("{{{}}}", joined(bag.rows().map(|row| typed_row(row, sorts_bags)).collect(), sorts_bags))
        }
        Value::Map(map) => {
            let entries = map.entries().map(|(key, value)| format!("{}#{}", &**key, typed(value, sorts_bags)));
            format!("[{}]", joined(entries.collect(), true))
        }
        _ => format!("{}'{value}'", value.type_name()),
    }
}
