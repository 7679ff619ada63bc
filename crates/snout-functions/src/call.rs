//! What a function's body is given, and how it fails.

use std::fmt;
use std::sync::Arc;

use snout_data::{Bag, Field, Text, Value};

/// What is fixed about a call before any row is seen.
pub struct CallSite<'a> {
    /// The arguments given to the constructor in a DEFINE.
    pub options: &'a [String],
    /// `None` where `*` or an open range passes an unknown number of columns.
    pub arguments: Option<&'a [Field]>,
    pub environment: &'a Environment,
}

/// What is the same for all calls of a run.
#[derive(Clone)]
pub struct Environment {
    pub zone: jiff::tz::TimeZone,
    pub started_millis: i64,
    /// `None` outside a run, where no file may be read.
    pub read_file: Option<ReadFile>,
}

/// Reads the file at a path as a script writes it.
pub type ReadFile = Arc<dyn Fn(&str) -> Result<Vec<u8>, Failure> + Send + Sync>;

/// What fails the job.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Failure(pub String);

/// A function made ready for one call site. Each thread makes its own, so it may keep caches.
pub type Body = Box<dyn FnMut(&[Value]) -> Result<Value, Failure> + Send>;

pub(crate) type Outcome = Result<Value, Failure>;

impl Failure {
    /// Says which function failed.
    #[cold]
    pub(crate) fn of(self, function: &str) -> Failure {
        Failure(format!("`{function}` failed: {}", self.0))
    }

    /// The failure of a function that is handed values that it cannot take.
    #[cold]
    pub(crate) fn wrong_arguments(arguments: &[Value]) -> Failure {
        let described: Vec<String> = arguments.iter().map(describe).collect();
        match described[..] {
            [] => Failure("it needs arguments".into()),
            _ => Failure(format!("it cannot take {}", described.join(", "))),
        }
    }

    #[cold]
    pub(crate) fn expected(what: impl fmt::Display, found: &Value) -> Failure {
        Failure(format!("it expected {what} and got {}", describe(found)))
    }
}

/// Names a value's type and shows its start.
fn describe(value: &Value) -> String {
    const SHOWN_CHARACTERS: usize = 80;
    if value.is_null() {
        return "null".into();
    }
    let mut text = value.to_string();
    if let Some((cut, _)) = text.char_indices().nth(SHOWN_CHARACTERS) {
        text.replace_range(cut.., "…");
    }
    format!("the {} `{text}`", value.type_name())
}

/// The last arm of a body that gives null for a null or missing argument, and fails on one of the wrong type.
pub(crate) fn null_or_failure(arguments: &[Value]) -> Outcome {
    if arguments.is_empty() || has_null(arguments) { Ok(Value::Null) } else { Err(Failure::wrong_arguments(arguments)) }
}

pub(crate) fn has_null(arguments: &[Value]) -> bool {
    arguments.iter().any(Value::is_null)
}

pub(crate) fn chararray(text: impl Into<Text>) -> Value {
    Value::Chararray(text.into())
}

pub(crate) fn chararray_or_null(text: Option<impl Into<Text>>) -> Value {
    text.map_or(Value::Null, chararray)
}

/// A bag with a tuple of one field for each value.
pub(crate) fn bag_of_values(values: impl IntoIterator<Item = Value>) -> Value {
    Value::Bag(Bag::of_cells(values.into_iter().collect()))
}

/// Remembers what the last text compiled to, so that a constant pattern is compiled once for each call site.
pub(crate) struct Compiled<T>(Option<(String, Result<T, Failure>)>);

impl<T> Compiled<T> {
    pub(crate) fn new() -> Compiled<T> {
        Compiled(None)
    }

    pub(crate) fn get(&mut self, text: &str, compile: impl FnOnce(&str) -> Result<T, Failure>) -> Result<&T, Failure> {
        self.0.take_if(|(last, _)| last != text);
        let (_, compiled) = self.0.get_or_insert_with(|| (text.to_owned(), compile(text)));
        compiled.as_ref().map_err(Failure::clone)
    }
}
