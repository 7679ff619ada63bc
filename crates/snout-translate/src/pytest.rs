//! The text of pytest tests for a job. They call the helper package's `testing` module.

use snout_data::{Field, Type, Value};

use crate::python::{Function, Names, Parameter, Py, Statement, print_module};
use crate::{File, Held, types};

/// A row that leaves a column open has `None` there.
pub type TestRow = Vec<Option<Value>>;

pub struct Test {
    pub name: String,
    /// An error is the reason why the test is skipped.
    pub body: Result<TestBody, String>,
}

#[derive(Default)]
pub struct TestBody {
    pub parameters: Vec<(String, String)>,
    pub given: Vec<(Held, Vec<TestRow>)>,
    pub expected: Vec<(Held, Expected)>,
}

pub enum Expected {
    Rows {
        rows: Vec<TestRow>,
        is_ordered: bool,
        tolerance: Option<f64>,
    },
    Count(usize),
    Columns,
    /// A part of the message with which computing the relation fails.
    Failure(String),
}

/// The module with the tests of the job in the file `job`.
pub fn test_module(job: &str, tests: &[Test]) -> File {
    let mut writer = Writer { job, names: Names::default(), constants: Vec::new(), uses_any: false };
    writer.names.reserve("ANY");
    let functions: Vec<Statement> = tests.iter().map(|test| writer.function(test)).collect();
    let (skips, runs) = (tests.iter().any(|test| test.body.is_err()), tests.iter().any(|test| test.body.is_ok()));
    let mut imports = Vec::new();
    if skips {
        imports.push("import pytest");
    }
    if runs {
        let helpers = if writer.uses_any { "from pig.testing import ANY, Job" } else { "from pig.testing import Job" };
        imports.extend(["from pyspark.sql import SparkSession", "", "# isort: split", helpers]);
    }
    let line = |line: &str| if line.is_empty() { Statement::Blank } else { Statement::Import(line.to_owned()) };
    let mut module: Vec<Statement> = imports.into_iter().chain([""]).map(line).collect();
    module.extend(writer.constants.into_iter().map(|(name, columns)| Statement::assign(name, Py::str(columns))));
    module.extend(functions);
    let stem = job.trim_end_matches(".py").replace(|char: char| !char.is_alphanumeric(), "_");
    File { path: format!("tests/test_{stem}.py"), text: print_module(&module) }
}

struct Writer<'a> {
    job: &'a str,
    names: Names,
    /// The name of each constant, and the columns that it holds.
    constants: Vec<(String, String)>,
    uses_any: bool,
}

impl Writer<'_> {
    fn function(&mut self, test: &Test) -> Statement {
        let wanted = words(&test.name);
        let name = self.names.take(&format!("test_{}", wanted.strip_prefix("test_").unwrap_or(&wanted)));
        let (mut parameters, mut body) = (Vec::new(), Vec::new());
        if wanted.replace('_', " ") != test.name {
            body.push(Statement::Comment(test.name.clone()));
        }
        match &test.body {
            Ok(test) => {
                parameters.push(Parameter { name: "spark".into(), annotation: "SparkSession", default: None });
                body.extend(self.statements(test));
            }
            Err(reason) => body.push(Statement::Expression(Py::name("pytest").method("skip", [Py::str(reason)]))),
        }
        Statement::Function(Function { name, parameters, result: "None".into(), body })
    }

    fn statements(&mut self, test: &TestBody) -> Vec<Statement> {
        let mut arguments = vec![Py::name("spark"), Py::str(self.job)];
        if !test.parameters.is_empty() {
            let entries = test.parameters.iter().map(|(name, value)| (Py::str(name), Py::str(value)));
            arguments.push(Py::keyword("params", Py::Dict(entries.collect())));
        }
        let mut statements = vec![Statement::assign("job", Py::name("Job").call(arguments))];
        let mut call = |method: &str, held: &Held, arguments: Vec<Py>| {
            let arguments = [Py::str(&held.variable)].into_iter().chain(arguments);
            statements.push(Statement::Expression(Py::name("job").method(method, arguments)));
        };
        for (held, rows) in &test.given {
            call("give", held, vec![self.columns(held), self.rows(held, rows)]);
        }
        for (held, expected) in &test.expected {
            match expected {
                Expected::Rows { rows, is_ordered, tolerance } => {
                    let mut arguments = vec![self.rows(held, rows)];
                    arguments.extend(is_ordered.then(|| Py::keyword("ordered", Py::bool(true))));
                    arguments.extend(tolerance.map(|tolerance| Py::keyword("tolerance", Py::float(tolerance))));
                    call("expect", held, arguments);
                }
                Expected::Count(count) => call("expect_count", held, vec![Py::int(count)]),
                Expected::Columns => call("expect_columns", held, vec![self.columns(held)]),
                Expected::Failure(text) => call("expect_failure", held, vec![Py::str(text)]),
            }
        }
        statements
    }

    fn columns(&mut self, held: &Held) -> Py {
        let columns = held.columns();
        if let Some((name, _)) = self.constants.iter().find(|(_, known)| *known == columns) {
            return Py::name(name);
        }
        let name = self.names.take(&words(&held.variable).to_uppercase());
        self.constants.push((name.clone(), columns));
        Py::name(name)
    }

    fn rows(&mut self, held: &Held, rows: &[TestRow]) -> Py {
        self.uses_any |= rows.iter().flatten().any(Option::is_none);
        Py::list(rows.iter().map(|row| tuple(row.iter().map(Option::as_ref), held.fields())))
    }
}

fn tuple<'a>(cells: impl Iterator<Item = Option<&'a Value>>, fields: Option<&[Field]>) -> Py {
    let mut items = Vec::new();
    for (index, cell) in cells.enumerate() {
        let ty = fields.and_then(|fields| fields.get(index)).map_or(&Type::Bytearray, |field| &field.ty);
        items.push(cell.map_or_else(|| Py::name("ANY"), |cell| literal(cell, ty)));
    }
    Py::Tuple(items)
}

/// Spark holds an untyped value as its text. Datetimes and big numbers are written as text too.
fn literal(value: &Value, ty: &Type) -> Py {
    match value {
        Value::Null => Py::none(),
        _ if ty.is_untyped() => Py::str(value.to_string()),
        Value::Boolean(truth) => Py::bool(*truth),
        Value::Int(_) | Value::Long(_) | Value::BigInteger(_) => Py::int(value),
        Value::Float(number) => Py::float(number.to_string().parse().unwrap_or((*number).into())),
        Value::Double(number) => Py::float(*number),
        Value::Tuple(cells) => tuple(cells.iter().map(Some), types::fields(ty)),
        Value::Bag(bag) => Py::list(bag.rows().map(|row| tuple(row.iter().map(Some), types::fields(ty)))),
        Value::Map(map) => {
            let values = types::value_type(ty);
            Py::Dict(map.entries().map(|(key, value)| (Py::str(key.to_string()), literal(value, values))).collect())
        }
        _ => Py::str(value.to_string()),
    }
}

/// The words of a text in lower case, with underscores between them.
fn words(text: &str) -> String {
    let text = text.to_lowercase().replace('\'', "");
    let words: Vec<&str> = text.split(|char: char| !char.is_ascii_alphanumeric()).filter(|it| !it.is_empty()).collect();
    words.join("_")
}
