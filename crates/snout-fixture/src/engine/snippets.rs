//! The bits of Pig Latin that a fixture holds: schemas, and the expressions of stubs.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use snout_analysis::{Answers, Database, Script, Settings, analyze};
use snout_data::{Field, FieldName, Schema, Type};
use snout_plan::{Foreach, Node, Operator};

use crate::format::invalid;
use crate::{Mistake, Word};

/// A schema cannot be written with `::` in a name, though a JOIN gives such names.
const QUALIFIER: &str = "_qualifies_";

/// It looks at no file.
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
        let schema = node.and_then(|node| node.schema.ok_or_else(|| "it has no column".into()));
        schema
            .map(|schema| qualified(&schema))
            .map_err(|cause| invalid(text.at, format!("this is not a Pig schema: {cause}")))
    }

    /// What GENERATE makes of a text, for rows with these columns.
    pub(super) fn generate(&mut self, text: &Word, input: Option<Schema>) -> Result<Foreach, Mistake> {
        let mut generate = |items: &str| {
            let script = format!("input_ = {LOAD};\nresult = FOREACH input_ GENERATE {items}\n;");
            self.last_node(script, input.clone())
        };
        // Pig Latin takes no condition as a value, but a stub for a FilterFunc is one.
        let node = generate(&text.value)
            .or_else(|cause| generate(&format!("(({}) ? true : false)", text.value)).map_err(|_| cause));
        match node.as_ref().map(|node| (&*node.operator, node.scalars.is_empty())) {
            Ok((Operator::Foreach(foreach), true)) => Ok(foreach.clone()),
            Ok(_) => Err(invalid(text.at, "this must be what can follow GENERATE")),
            Err(cause) => Err(invalid(text.at, format!("this expression has a mistake: {cause}"))),
        }
    }

    fn last_node(&mut self, text: String, input: Option<Schema>) -> Result<Node, String> {
        let db = self.db.get_or_insert_default();
        let checked = self.checked.entry((text, input)).or_insert_with_key(|(text, input)| {
            let mut settings = Settings { strict: true, ..Settings::default() };
            settings.replaced.schemas.extend(input.clone().map(|schema| (("input_".into(), 0), schema)));
            let script = Script::new(db, Path::new("").into(), text.as_str().into(), settings, Answers::default());
            let analysis = analyze(db, script);
            match analysis.diagnostics.iter().find(|found| found.is_error()) {
                Some(error) => Err(error.message.clone()),
                None => analysis.plan().nodes.pop().ok_or_else(|| "it is empty".to_owned()),
            }
        });
        checked.clone()
    }
}

/// The fields of a schema that may have the brackets of an AS or of DESCRIBE around it.
pub(super) fn columns(text: &str) -> &str {
    let text = text.trim();
    let inside = |open, close| {
        let inside = text.strip_prefix(open)?.strip_suffix(close)?;
        let mut depths = inside.chars().scan(0, |depth, char| {
            *depth += i32::from(char == open) - i32::from(char == close);
            Some(*depth)
        });
        depths.all(|depth| depth >= 0).then_some(inside)
    };
    inside('(', ')').or_else(|| inside('{', '}')).unwrap_or(text)
}

fn qualified(schema: &Schema) -> Schema {
    fn field(old: &Field) -> Field {
        let name = old.name().map_or(old.name.clone(), |name| FieldName::Named(name.replace(QUALIFIER, "::").into()));
        let ty = match &old.ty {
            Type::Tuple(Some(inner)) => Type::Tuple(Some(qualified(inner))),
            Type::Bag(Some(tuple)) => Type::Bag(Some(Arc::new(field(tuple)))),
            other => other.clone(),
        };
        Field { name, ty }
    }
    schema.iter().map(field).collect()
}

/// Whether a relation has the expected columns. A name may leave out its prefix, and that of a bag's tuple does not count.
pub(super) fn is_same_schema(expected: &Schema, actual: &Schema) -> bool {
    fn is_same_type(expected: &Type, actual: &Type) -> bool {
        match (expected, actual, expected.fields().zip(actual.fields())) {
            (Type::Map(Some(expected)), Type::Map(Some(actual)), _) => is_same_type(&expected.ty, &actual.ty),
            (.., Some((own, other))) => expected.same_kind(actual) && is_same_schema(own, other),
            (Type::Bag(_), Type::Bag(_), _) => expected.fields() == actual.fields(),
            _ => expected == actual || (expected, actual) == (&Type::Bytearray, &Type::Unset),
        }
    }
    let is_same_name = |expected: &str, actual: &Field| match (&actual.name, expected.rsplit_once('_')) {
        (FieldName::Named(name) | FieldName::Late(name), _) => {
            name.strip_suffix(expected).is_some_and(|prefix| prefix.is_empty() || prefix.ends_with("::"))
        }
        // Pig numbers a field that is written without a name.
        (_, made_up) => made_up.is_some_and(|(stem, number)| {
            ["val", actual.ty.keyword()].contains(&stem) && number.parse::<u32>().is_ok()
        }),
    };
    let is_same = |(own, other): (&Field, &Field)| {
        own.name().is_none_or(|name| is_same_name(name, other)) && is_same_type(&own.ty, &other.ty)
    };
    expected.len() == actual.len() && expected.iter().zip(actual.iter()).all(is_same)
}
