//! JavaScript functions, run in this process by QuickJS.
//!
//! Pig shows the Java class of a number: Rhino makes a Double of whatever is computed, but an argument, a literal or a
//! string's length that is returned as it is keeps its type. QuickJS has one kind of number. So where a result might
//! be such a number, the call is repeated in a silent twin of the file, in which those numbers carry a tag. The twin
//! chooses only types, never values.

mod convert;
mod engine;
mod source;

use std::fs;
use std::sync::{Arc, OnceLock};

use convert::as_number;
use engine::{Engine, Site};
use snout_data::{Bag, Field, Name, Type, Value};
use source::Source;

use crate::{Call, Error, Facts, Function, Setup};

/// The twin may take a wrong turn, so each call of it gets a little more fuel than the real batch has burnt.
const SPARE_FUEL: u64 = 4;

/// A registered file. Its functions share its globals.
pub(crate) struct Script {
    setup: Arc<Setup>,
    text: String,
    engine: Engine,
    twin: OnceLock<Option<Engine>>,
}

struct JavaScriptFunction {
    name: Name,
    script: Arc<Script>,
    site: Site,
}

impl Script {
    /// `None` for a file that needs Rhino, since it uses Java or a syntax of Rhino's own.
    pub(crate) fn load(setup: &Arc<Setup>, path: &str) -> Result<Option<Arc<Script>>, Error> {
        let bytes = fs::read(setup.local(path))
            .map_err(|error| Error::unavailable(format!("cannot read `{path}`: {error}")))?;
        let (text, path) = (String::from_utf8_lossy(&bytes).into_owned(), &setup.shown(&setup.local(path)));
        if Source::parse(&text).is_some_and(|source| source.uses_java()) {
            return Ok(None);
        }
        match Engine::load(setup, path, &text, false) {
            Ok(engine) => Ok(Some(Arc::new(Script { setup: setup.clone(), text, engine, twin: OnceLock::new() }))),
            Err(error) if error.message.starts_with("SyntaxError") && text.contains("for each") => Ok(None),
            Err(error) => Err(error.in_registration(path)),
        }
    }

    pub(crate) fn function(
        self: &Arc<Self>,
        call: &Call<'_>,
        function: &str,
        result: &Type,
    ) -> Option<Box<dyn Function>> {
        if !self.engine.has(function) {
            return None;
        }
        let declared = self.engine.output_schema(function).unwrap_or_default();
        let unnamed = if matches!(result, Type::Map(_)) { "map_0" } else { "val_0" };
        let name = declared.split([':', '[']).next().map(str::trim).filter(|name| *name != result.keyword());
        let site = Site {
            function: function.into(),
            arguments: call.arguments.unwrap_or_default().to_vec(),
            result: Field::named(name.unwrap_or(unnamed), result.clone()),
        };
        Some(Box::new(JavaScriptFunction { name: call.name.into(), script: self.clone(), site }))
    }

    fn twin(&self) -> Option<&Engine> {
        let load = || Engine::load(&self.setup, "twin", &Source::parse(&self.text)?.twin(), true).ok();
        self.twin.get_or_init(load).as_ref()
    }
}

impl JavaScriptFunction {
    fn results(&self, arguments: &Bag) -> Result<Vec<Value>, Error> {
        let engine = &self.script.engine;
        let fuel = engine.fuel();
        let mut results: Vec<Value> = engine.with(&self.site, None, |call| {
            let numbered = |(row, cells)| call(cells).map_err(|error| Error { row: Some(row), ..error });
            arguments.rows().enumerate().map(numbered).collect()
        })?;
        let mut doubtful =
            results.iter_mut().zip(arguments.rows()).filter(|(result, row)| may_be_kept(result, row)).peekable();
        if let Some(twin) = doubtful.peek().and_then(|_| self.script.twin()) {
            twin.with(&self.site, Some((fuel - engine.fuel()) * 2 + SPARE_FUEL), |call| {
                doubtful.for_each(|(result, row)| *result = retyped(result, &call(row).unwrap_or_default(), row));
                Ok(())
            })?;
        }
        Ok(results)
    }
}

impl Function for JavaScriptFunction {
    fn facts(&self) -> Facts {
        Facts { may_share_variables: true, ..Facts::default() }
    }

    fn call(&mut self, arguments: &Bag) -> Result<Vec<Value>, Error> {
        self.results(arguments).map_err(|error| error.of(&self.name))
    }
}

fn find_within<'a>(value: &'a Value, test: &impl Fn(&Value) -> bool) -> Option<&'a Value> {
    match value {
        Value::Tuple(cells) => cells.iter().find_map(|cell| find_within(cell, test)),
        Value::Bag(bag) => bag.rows().flatten().find_map(|cell| find_within(cell, test)),
        Value::Map(map) => map.entries().find_map(|(_, value)| find_within(value, test)),
        _ => test(value).then_some(value),
    }
}

/// Whether a result holds a number that need not be a Double under Pig.
fn may_be_kept(result: &Value, row: &[Value]) -> bool {
    let is_inexact = |value: &Value| matches!(value, Value::Float(_) | Value::BigDecimal(_));
    find_within(result, &|value| matches!(value, Value::Double(number) if number.fract() == 0.0)).is_some()
        || find_within(result, &|value| matches!(value, Value::Double(_))).is_some()
            && row.iter().any(|cell| find_within(cell, &is_inexact).is_some())
}

/// Gives each number the type that it has in the twin's result. Where the two differ, a like argument decides.
fn retyped(real: &Value, twin: &Value, row: &[Value]) -> Value {
    let cells = |real: &[Value], twin: &[Value]| {
        let cell = |(index, cell)| retyped(cell, twin.get(index).unwrap_or(&Value::Null), row);
        real.iter().enumerate().map(cell).collect()
    };
    match (real, twin) {
        (Value::Double(number), _) => {
            let mut candidates = [twin].into_iter().chain(row);
            candidates.find(|candidate| as_number(candidate) == Some(*number)).unwrap_or(real).clone()
        }
        (Value::Tuple(real), Value::Tuple(twin)) => Value::Tuple(cells(real, twin)),
        (Value::Bag(real), Value::Bag(twin)) if real.len() == twin.len() => {
            Value::Bag(real.rows().zip(twin.rows()).map(|(real, twin)| cells(real, twin)).collect())
        }
        (Value::Map(real), Value::Map(twin)) => {
            let entry = |(key, value): (&snout_data::Text, _)| {
                (key.clone(), retyped(value, twin.get(key).unwrap_or(&Value::Null), row))
            };
            Value::Map(real.entries().map(entry).collect())
        }
        _ => real.clone(),
    }
}
