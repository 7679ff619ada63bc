//! A job's properties, and the `${…}` expressions that read them.

use std::collections::BTreeMap;

use crate::launch::symbols::{MAX_VALUE_BYTES, Symbols, is_known};

/// Hadoop's `Configuration` gives up at the same depth.
const MAX_DEPTH: usize = 20;

pub(super) type Properties = BTreeMap<String, String>;

/// What the expressions of one workflow, coordinator or bundle can read.
#[derive(Clone, Debug, Default)]
pub(super) struct Variables {
    pub values: Properties,
    /// The path of each `<data-in>` and `<data-out>` of a coordinator.
    pub datasets: Properties,
    /// The application's folder, as the job names it.
    pub application_path: String,
    pub application_name: String,
    /// Two applications share their unknown properties if one propagates its configuration to the other.
    pub family: String,
    /// Tells the calls of one application apart. Each has its own `wf:id()`.
    pub call: String,
}

impl Variables {
    /// Takes properties whose values may refer to each other, in any order.
    pub(super) fn define(&mut self, mut written: Properties, symbols: &mut Symbols) {
        while let Some(name) = written.keys().next().cloned() {
            self.resolve(&name, &mut written, symbols, 0);
        }
    }

    /// A property leaves `waiting` before its value is expanded, so one that refers to itself finds an unknown value.
    fn resolve(&mut self, name: &str, waiting: &mut Properties, symbols: &mut Symbols, depth: usize) {
        let Some(written) = waiting.remove(name) else { return };
        if is_build_template(&written) {
            return;
        }
        if depth < MAX_DEPTH {
            for (_, expression) in pieces(&written) {
                self.resolve(expression.unwrap_or_default().trim(), waiting, symbols, depth + 1);
            }
        }
        let value = self.expand(&written, symbols);
        symbols.note_assignment(name, &value);
        self.values.insert(name.to_owned(), value);
    }

    pub(super) fn expand(&self, text: &str, symbols: &mut Symbols) -> String {
        let mut expanded = String::new();
        for (literal, expression) in pieces(text) {
            expanded += literal;
            if let Some(expression) = expression {
                expanded += &self.evaluate(expression, symbols, 0);
            }
            if expanded.len() > MAX_VALUE_BYTES {
                return symbols.fresh("value");
            }
        }
        expanded
    }

    fn evaluate(&self, expression: &str, symbols: &mut Symbols, depth: usize) -> String {
        let expression = expression.trim();
        if let Some(literal) = string_literal(expression) {
            return literal;
        }
        if expression.parse::<i64>().is_ok() || matches!(expression, "true" | "false") {
            return expression.to_owned();
        }
        if self.values.contains_key(expression) || expression.chars().all(is_in_property_name) {
            return self.property(expression, symbols);
        }
        let mut meaning = format!("{} {expression}", self.call);
        if depth < MAX_DEPTH
            && let Some((function, written)) = function_call(expression)
        {
            let arguments: Vec<String> = written.iter().map(|it| self.evaluate(it, symbols, depth + 1)).collect();
            if let Some(value) = self.result_of(function, &arguments, symbols) {
                return value;
            }
            meaning = format!("{} {function} {arguments:?}", self.call);
        }
        symbols.expression(expression, meaning)
    }

    fn property(&self, name: &str, symbols: &mut Symbols) -> String {
        match self.values.get(name) {
            Some(value) => value.clone(),
            // Oozie's client adds the user's name to every job.
            None if name == "user.name" => symbols.variable(name, name.to_owned()),
            None => symbols.variable(name, format!("{} {name}", self.family)),
        }
    }

    fn result_of(&self, function: &str, arguments: &[String], symbols: &mut Symbols) -> Option<String> {
        match (function, arguments) {
            ("wf:conf" | "coord:conf" | "bundle:conf", [name]) if is_known(name) => Some(self.property(name, symbols)),
            ("wf:user" | "coord:user", []) => Some(self.property("user.name", symbols)),
            ("wf:appPath", []) => Some(self.application_path.clone()),
            ("wf:name" | "coord:name", []) => Some(self.application_name.clone()),
            ("coord:dataIn" | "coord:dataOut", [event]) => self.datasets.get(event).cloned(),
            ("concat", [first, second]) if first.len() < MAX_VALUE_BYTES => Some(format!("{first}{second}")),
            ("trim", [text]) => Some(text.trim().to_owned()),
            ("firstNotNull", [first, _]) if is_known(first) => Some(first.clone()),
            _ => None,
        }
    }
}

/// Whether a build fills the value in before Oozie sees it, as in `@queue@` or `{{ queue }}`.
fn is_build_template(value: &str) -> bool {
    let between_ats = value.strip_prefix('@').and_then(|rest| rest.strip_suffix('@'));
    between_ats.is_some_and(|name| name.chars().all(is_in_property_name))
        || value.contains("{{") && value.contains("}}")
}

fn is_in_property_name(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '.')
}

/// Each stretch of plain text, with the expression that follows it.
fn pieces(mut text: &str) -> Vec<(&str, Option<&str>)> {
    let mut pieces = Vec::new();
    while let Some((literal, rest)) = text.split_once("${")
        && let Some((end, _)) = outside_strings(rest).find(|(_, character)| *character == '}')
    {
        pieces.push((literal, Some(&rest[..end])));
        text = &rest[end + 1..];
    }
    pieces.push((text, None));
    pieces
}

/// The characters of an expression that are not part of a string, with their offsets.
fn outside_strings(expression: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut quote, mut is_escaped) = (None, false);
    expression.char_indices().filter(move |&(_, character)| {
        match quote {
            None if matches!(character, '\'' | '"') => quote = Some(character),
            None => return true,
            Some(_) if is_escaped => is_escaped = false,
            Some(_) if character == '\\' => is_escaped = true,
            Some(opening) if character == opening => quote = None,
            Some(_) => {}
        }
        false
    })
}

fn string_literal(expression: &str) -> Option<String> {
    if outside_strings(expression).next().is_some() {
        return None;
    }
    let inside = expression.strip_prefix(['\'', '"'])?.strip_suffix(['\'', '"'])?;
    Some(inside.replace("\\'", "'").replace("\\\"", "\"").replace("\\\\", "\\"))
}

/// The name and the arguments, if the expression is one call and nothing else.
fn function_call(expression: &str) -> Option<(&str, Vec<&str>)> {
    let (name, rest) = expression.split_once('(')?;
    let inside = rest.strip_suffix(')')?;
    let (mut arguments, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for (offset, character) in outside_strings(inside) {
        match character {
            '(' => depth += 1,
            ')' => depth = depth.checked_sub(1)?,
            ',' if depth == 0 => {
                arguments.push(&inside[start..offset]);
                start = offset + 1;
            }
            _ => {}
        }
    }
    if !inside.trim().is_empty() {
        arguments.push(&inside[start..]);
    }
    Some((name.trim(), arguments))
}
