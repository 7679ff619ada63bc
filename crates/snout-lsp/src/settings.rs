//! The options that a client gives the server. One that is wrong is ignored, so that it cannot stop the server.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};
use serde_json::Value;

#[derive(Default)]
pub(crate) struct Settings {
    pub trust: bool,
    pub strict: bool,
    pub params: BTreeMap<String, String>,
    /// A sentence for each option that was ignored.
    pub problems: Vec<String>,
}

impl Settings {
    pub(crate) fn read(given: &Value) -> Settings {
        let mut problems = Vec::new();
        if !is_table(given) {
            problems.push("snout ignores its options, because they are not an object.".to_owned());
        }
        Settings {
            trust: switch(given, "trust", &mut problems),
            strict: switch(given, "strict", &mut problems),
            params: parameters(&given["params"], &mut problems),
            problems,
        }
    }
}

/// Reads the `params` of a command as those of the options are read, which have been complained of already.
pub(crate) fn lenient_parameters<'de, D: Deserializer<'de>>(from: D) -> Result<BTreeMap<String, String>, D::Error> {
    Ok(parameters(&Value::deserialize(from)?, &mut Vec::new()))
}

/// Lua has one kind of table, so Neovim sends an empty object as an empty array.
fn is_table(value: &Value) -> bool {
    value.is_object() || value.is_null() || value.as_array().is_some_and(Vec::is_empty)
}

fn switch(given: &Value, name: &str, problems: &mut Vec<String>) -> bool {
    let value = &given[name];
    if !value.is_boolean() && !value.is_null() {
        problems.push(format!("snout ignores the option `{name}`, because it is not true or false."));
    }
    *value == true
}

fn parameters(given: &Value, problems: &mut Vec<String>) -> BTreeMap<String, String> {
    if !is_table(given) {
        problems.push("snout ignores the option `params`, because it is not an object.".to_owned());
    }
    let mut values = BTreeMap::new();
    for (name, value) in given.as_object().into_iter().flatten() {
        match value {
            Value::String(text) => _ = values.insert(name.clone(), text.clone()),
            Value::Number(_) | Value::Bool(_) => _ = values.insert(name.clone(), value.to_string()),
            Value::Null => {}
            Value::Array(_) | Value::Object(_) => problems
                .push(format!("snout ignores `{name}` in `params`, because it is not a string, number or boolean.")),
        }
    }
    values
}
