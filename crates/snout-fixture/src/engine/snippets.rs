//! The bits of Pig Latin that a fixture holds: schemas, and the expressions of stubs.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use snout_analysis::{Answers, Database, Script, Settings, analyze, is_found_by};
use snout_data::{Field, FieldName, Schema, Type};
use snout_plan::{Foreach, Node, Operator};

use crate::format::invalid;
use crate::{Mistake, Word};

/// This stands for `::` while a schema is parsed. An AS cannot have `::` in a name, but a JOIN gives such names.
const QUALIFIER: &str = "_qualifies_";

/// A LOAD for which analysis looks at no file.
const LOAD: &str = "LOAD 'given' USING PigStorage('\\t', '-noschema')";

pub(super) fn load(alias: &str, columns: &str) -> String {
    format!("{alias} = {LOAD} AS ({columns}\n);\n")
}

/// Checks each snippet once, in a script of its own.
#[derive(Default)]
pub(super) struct Snippets {
    db: Option<Database>,
    checked: FxHashMap<(String, Option<Schema>), Result<Node, String>>,
}

impl Snippets {
    pub(super) fn schema(&mut self, text: &Word) -> Result<Schema, Mistake> {
        let columns = columns(&text.value).replace("::", QUALIFIER);
        let node = match snout_syntax::parse_schema(&columns) {
            Ok(_) => self.last_node(load("given", &columns), None),
            Err(fault) => Err(fault.message),
        };
        let cause = match node {
            Ok(Node { schema: Some(schema), .. }) => return Ok(qualified(&schema)),
            Ok(_) => "it has no column".to_owned(),
            Err(cause) => cause,
        };
        Err(invalid(text.at, format!("this is not a Pig schema: {cause}")))
    }

    /// What GENERATE makes of a text, for rows with these columns.
    pub(super) fn generate(&mut self, text: &Word, input: Option<Schema>) -> Result<Foreach, Mistake> {
        let node = match self.foreach_node(&text.value, input.clone()) {
            Ok(node) => node,
            // Pig Latin takes no condition as a value, but a stub for a FilterFunc is a condition.
            Err(cause) => match self.foreach_node(&format!("(({}) ? true : false)", text.value), input) {
                Ok(node) => node,
                Err(_) => return Err(invalid(text.at, format!("this expression has a mistake: {cause}"))),
            },
        };
        match &*node.operator {
            Operator::Foreach(foreach) if node.scalars.is_empty() => Ok(foreach.clone()),
            _ => Err(invalid(text.at, "this must be what can follow GENERATE")),
        }
    }

    fn foreach_node(&mut self, items: &str, input: Option<Schema>) -> Result<Node, String> {
        self.last_node(format!("input_ = {LOAD};\nresult = FOREACH input_ GENERATE {items}\n;"), input)
    }

    fn last_node(&mut self, text: String, input: Option<Schema>) -> Result<Node, String> {
        let db = self.db.get_or_insert_default();
        self.checked.entry((text, input)).or_insert_with_key(|(text, input)| check(db, text, input.as_ref())).clone()
    }
}

/// Returns the last node of a script, or the message of its first error. `input` is the schema of `input_`.
fn check(db: &Database, text: &str, input: Option<&Schema>) -> Result<Node, String> {
    let mut settings = Settings { strict: true, ..Settings::default() };
    if let Some(schema) = input {
        settings.replaced.schemas.insert(("input_".into(), 0), schema.clone());
    }
    let analysis = analyze(db, Script::new(db, Path::new("").into(), text.into(), settings, Answers::default()));
    if let Some(error) = analysis.diagnostics.iter().find(|found| found.is_error()) {
        return Err(error.message.clone());
    }
    analysis.plan().nodes.pop().ok_or("it is empty".to_owned())
}

/// The fields of a schema that may have the brackets of an AS or of DESCRIBE around it.
pub(super) fn columns(text: &str) -> &str {
    let text = text.trim();
    inside_brackets(text, '(', ')').or(inside_brackets(text, '{', '}')).unwrap_or(text)
}

/// Returns `None` unless one pair of brackets encloses the whole text.
fn inside_brackets(text: &str, open: char, close: char) -> Option<&str> {
    let inside = text.strip_prefix(open)?.strip_suffix(close)?;
    let mut depth = 0usize;
    for char in inside.chars() {
        if char == open {
            depth += 1;
        } else if char == close {
            depth = depth.checked_sub(1)?;
        }
    }
    Some(inside)
}

/// Puts `::` back into the names.
fn qualified(schema: &Schema) -> Schema {
    schema.iter().map(qualified_field).collect()
}

fn qualified_field(field: &Field) -> Field {
    let name = match field.name() {
        Some(name) => FieldName::Named(name.replace(QUALIFIER, "::").into()),
        None => field.name.clone(),
    };
    let ty = match &field.ty {
        Type::Tuple(Some(inner)) => Type::Tuple(Some(qualified(inner))),
        Type::Bag(Some(tuple)) => Type::Bag(Some(Arc::new(qualified_field(tuple)))),
        other => other.clone(),
    };
    Field { name, ty }
}

/// Whether a relation has the expected columns. A name may leave out its prefix, and the name of a bag's tuple is ignored.
pub(super) fn is_same_schema(expected: &Schema, actual: &Schema) -> bool {
    expected.len() == actual.len()
        && expected
            .iter()
            .zip(actual.iter())
            .all(|(own, other)| is_same_name(own, other) && is_same_type(&own.ty, &other.ty))
}

fn is_same_name(expected: &Field, actual: &Field) -> bool {
    let Some(expected) = expected.name() else { return true };
    if let FieldName::Named(name) | FieldName::Late(name) = &actual.name {
        return is_found_by(name, expected);
    }
    // Pig gives a field that is written without a name one such as `val_0`. See its NumValCarrier.
    let Some((stem, number)) = expected.rsplit_once('_') else { return false };
    ["val", actual.ty.keyword()].contains(&stem) && number.parse::<u32>().is_ok()
}

fn is_same_type(expected: &Type, actual: &Type) -> bool {
    if let (Type::Map(Some(expected)), Type::Map(Some(actual))) = (expected, actual) {
        return is_same_type(&expected.ty, &actual.ty);
    }
    if let (Some(own), Some(other)) = (expected.fields(), actual.fields()) {
        return expected.same_kind(actual) && is_same_schema(own, other);
    }
    match (expected, actual) {
        (Type::Bag(_), Type::Bag(_)) => expected.fields() == actual.fields(),
        (Type::Bytearray, Type::Unset) => true,
        _ => expected == actual,
    }
}
