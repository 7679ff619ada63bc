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
use engine::{CallSchemas, Engine};
use snout_data::{Bag, Field, Name, Tuple, Type, Value};
use source::ParsedScript;

use crate::error::Blame;
use crate::{Adapter, Call, Error, Facts, Function, Setup};

/// The twin may take a wrong turn, so each call of it gets a little more fuel than the real batch has burnt.
const SPARE_FUEL: u64 = 4;

/// A registered file. Its functions share its globals.
pub(crate) struct Script {
    setup: Arc<Setup>,
    path: Name,
    text: String,
    engine: Engine,
    twin: OnceLock<Option<Engine>>,
}

struct JavaScriptFunction {
    name: Name,
    script: Arc<Script>,
    schemas: CallSchemas,
}

impl Script {
    /// `None` for a file that needs Rhino, since it uses Java or a syntax of Rhino's own.
    pub(crate) fn load(setup: &Arc<Setup>, path: &str) -> Result<Option<Arc<Script>>, Error> {
        let bytes = fs::read(setup.local(path))
            .map_err(|error| Error::unavailable(format!("cannot read `{path}`: {error}")))?;
        let (text, path) = (String::from_utf8_lossy(&bytes).into_owned(), &setup.shown(&setup.local(path)));
        if ParsedScript::parse(&text).is_some_and(|source| source.uses_java()) {
            return Ok(None);
        }
        match Engine::load(setup, path, &text, false) {
            Ok(engine) => {
                let path = path.as_str().into();
                Ok(Some(Arc::new(Script { setup: setup.clone(), path, text, engine, twin: OnceLock::new() })))
            }
            Err(failure) if failure.is_syntax_error && text.contains("for each") => Ok(None),
            Err(failure) => Err(failure.error.in_registration(path)),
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
        let schemas = CallSchemas {
            function: function.into(),
            arguments: call.arguments.unwrap_or_default().to_vec(),
            result: Field::named(name.unwrap_or(unnamed), result.clone()),
        };
        Some(Box::new(JavaScriptFunction { name: call.name.into(), script: self.clone(), schemas }))
    }

    fn twin(&self) -> Option<&Engine> {
        let load = || Engine::load(&self.setup, "twin", &ParsedScript::parse(&self.text)?.twin(), true).ok();
        self.twin.get_or_init(load).as_ref()
    }
}

impl JavaScriptFunction {
    fn results(&self, arguments: &Bag) -> Result<Vec<Value>, Error> {
        let engine = &self.script.engine;
        let fuel_before = engine.fuel();
        let mut results = Vec::with_capacity(arguments.len());
        engine.with(&self.schemas, None, |call| {
            for (row, cells) in arguments.rows().enumerate() {
                results.push(call(cells).map_err(|error| Error { row: Some(row), ..error })?);
            }
            Ok(())
        })?;
        self.restore_types(&mut results, arguments, fuel_before - engine.fuel())?;
        Ok(results)
    }

    /// Repeats in the twin each call whose result may hold a number that is not a Double under Pig.
    fn restore_types(&self, results: &mut [Value], arguments: &Bag, fuel_burnt: u64) -> Result<(), Error> {
        let mut doubtful = Vec::new();
        for (result, row) in results.iter_mut().zip(arguments.rows()) {
            if may_be_kept(result, row) {
                doubtful.push((result, row));
            }
        }
        if doubtful.is_empty() {
            return Ok(());
        }
        let Some(twin) = self.script.twin() else { return Ok(()) };
        twin.with(&self.schemas, Some(fuel_burnt * 2 + SPARE_FUEL), |call| {
            for (result, row) in doubtful {
                *result = retyped(result, &call(row).unwrap_or_default(), row);
            }
            Ok(())
        })
    }
}

impl Function for JavaScriptFunction {
    fn facts(&self) -> Facts {
        Facts { engine: Some(self.script.path.clone()), adapter: Some(Adapter::JavaScript), ..Facts::default() }
    }

    fn call(&mut self, arguments: &Bag) -> Result<Vec<Value>, Error> {
        self.results(arguments).blame(&self.name)
    }
}

/// Whether any scalar in a value passes the test.
fn has_scalar(value: &Value, test: fn(&Value) -> bool) -> bool {
    match value {
        Value::Tuple(cells) => cells.iter().any(|cell| has_scalar(cell, test)),
        Value::Bag(bag) => bag.rows().flatten().any(|cell| has_scalar(cell, test)),
        Value::Map(map) => map.entries().any(|(_, value)| has_scalar(value, test)),
        _ => test(value),
    }
}

/// Whether a result holds a number that need not be a Double under Pig.
fn may_be_kept(result: &Value, row: &[Value]) -> bool {
    if has_scalar(result, |value| matches!(value, Value::Double(number) if number.fract() == 0.0)) {
        return true;
    }
    // A fraction can only have kept its type if an argument has a fractional type other than double.
    has_scalar(result, |value| matches!(value, Value::Double(_)))
        && row.iter().any(|cell| has_scalar(cell, is_other_fraction))
}

fn is_other_fraction(value: &Value) -> bool {
    matches!(value, Value::Float(_) | Value::BigDecimal(_))
}

/// Gives each number the type that it has in the twin's result. Where the two numbers differ, an equal
/// argument decides.
fn retyped(real: &Value, twin: &Value, row: &[Value]) -> Value {
    match (real, twin) {
        (Value::Double(number), _) => {
            let mut candidates = [twin].into_iter().chain(row);
            candidates.find(|candidate| as_number(candidate) == Some(*number)).unwrap_or(real).clone()
        }
        (Value::Tuple(real), Value::Tuple(twin)) => Value::Tuple(retyped_cells(real, twin, row)),
        (Value::Bag(real), Value::Bag(twin)) if real.len() == twin.len() => {
            Value::Bag(real.rows().zip(twin.rows()).map(|(real, twin)| retyped_cells(real, twin, row)).collect())
        }
        (Value::Map(real), Value::Map(twin)) => {
            let mut entries = Vec::new();
            for (key, value) in real.entries() {
                entries.push((key.clone(), retyped(value, twin.get(key).unwrap_or(&Value::Null), row)));
            }
            Value::Map(entries.into_iter().collect())
        }
        _ => real.clone(),
    }
}

fn retyped_cells(real: &[Value], twin: &[Value], row: &[Value]) -> Tuple {
    let mut cells = Vec::new();
    for (index, cell) in real.iter().enumerate() {
        cells.push(retyped(cell, twin.get(index).unwrap_or(&Value::Null), row));
    }
    cells.into()
}
