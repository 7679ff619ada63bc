//! `streaming_python`: as under Pig, each call site has a CPython child of its own.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{fs, io};

use jiff::tz::TimeZone;
use snout_data::{
    Bag, DateTime, Name, Tuple, Type, Value, java_double, java_float, parse_big_decimal, parse_big_integer,
};
use snout_storage::private_temp_dir;
use tempfile::TempDir;

use crate::error::Blame;
use crate::mirror::{Mirror, cached_by_properties};
use crate::wire::{Channel, Request};
use crate::{Adapter, Error, Facts, Function, Setup};

const COMMAND: &str = "pig.streaming.udf.python.command";
const HOST: &str = "snout_host.py";
const FILES: [(&str, &str); 2] =
    [(HOST, include_str!("../python/snout_host.py")), ("pig_util.py", include_str!("../python/pig_util.py"))];

pub(crate) struct PythonFunction {
    setup: Arc<Setup>,
    /// The name that the script calls, with its namespace.
    name: Name,
    python: PathBuf,
    file: PathBuf,
    function: Name,
    result: Type,
    /// The first row starts the child.
    child: Option<Interpreter>,
}

/// The folders are deleted after the child has ended.
struct Interpreter {
    channel: Channel,
    _host: TempDir,
    _mirror: Option<Mirror>,
}

/// Whether a file has a `def` of this name. Analysis has made sure that it is decorated.
pub(crate) fn defines(file: &Path, function: &str) -> bool {
    let text = fs::read(file).unwrap_or_default();
    String::from_utf8_lossy(&text).lines().any(|line| defined_name(line) == Some(function))
}

fn defined_name(line: &str) -> Option<&str> {
    let (name, _) = line.trim_start().strip_prefix("def ")?.split_once('(')?;
    Some(name.trim())
}

fn find_python(setup: &Setup) -> Result<PathBuf, Error> {
    let find = |name: &str| which::which_in(name, std::env::var_os("PATH"), &setup.working_folder);
    if let Some(command) = setup.properties.get(COMMAND) {
        return find(command)
            .map_err(|_| Error::unavailable(format!("{COMMAND} is `{command}`, which is not a program")));
    }
    for name in ["python", "python3"] {
        if let Ok(python) = find(name) {
            return Ok(python);
        }
    }
    Err(Error::unavailable(format!(
        "it needs Python; install it so that `python` or `python3` is on the PATH, or SET {COMMAND}"
    )))
}

fn write_host_files() -> io::Result<TempDir> {
    let folder = private_temp_dir("snout-python-")?;
    for (name, text) in FILES {
        fs::write(folder.path().join(name), text)?;
    }
    Ok(folder)
}
impl PythonFunction {
    pub(crate) fn new(
        setup: &Arc<Setup>,
        name: &str,
        file: PathBuf,
        function: &str,
        result: &Type,
    ) -> Result<Self, Error> {
        Ok(PythonFunction {
            setup: setup.clone(),
            name: name.into(),
            python: find_python(setup)?,
            file,
            function: function.into(),
            result: result.clone(),
            child: None,
        })
    }

    fn spawn(&self) -> Result<Interpreter, Error> {
        let folder =
            write_host_files().map_err(|error| Error::failed(format!("cannot write a temporary file: {error}")))?;
        let mut command = Command::new(&self.python);
        // Without `-u`, what the code prints would still be in a buffer when the process is killed.
        command.args(["-B", "-u"]).arg(folder.path().join(HOST)).env("PYTHONIOENCODING", "utf-8");
        let mirror = Mirror::if_needed(&self.setup, &cached_by_properties(&self.setup)?)?;
        command.current_dir(mirror.as_ref().map_or(self.setup.working_folder.clone(), Mirror::path));
        let mut channel = Channel::open("Python", command, &self.setup)?;
        // What the code finds beside its own file must come from the mirror too.
        let file = match &mirror {
            Some(mirror) if mirror.counterpart(&self.file).exists() => mirror.counterpart(&self.file),
            _ => self.file.clone(),
        };
        channel.ask(Request::new("load").texts([&*file.to_string_lossy(), &self.function]), &self.setup)?;
        Ok(Interpreter { channel, _host: folder, _mirror: mirror })
    }

    fn results(&mut self, arguments: &Bag) -> Result<Vec<Value>, Error> {
        let Interpreter { channel, .. } = match &mut self.child {
            Some(child) => child,
            None => self.child.insert(self.spawn()?),
        };
        let request = match as_json(arguments) {
            Some(json) => Request::new("json").text(&json),
            None => Request::new("call").rows(arguments.rows()),
        };
        let texts = with_runs_parted(channel.ask(request, &self.setup)?);
        let zone = self.setup.zone();
        let mut results = Vec::with_capacity(texts.len());
        for (row, text) in texts.iter().enumerate() {
            let Some(result) = declared(text, &self.result, &zone) else {
                let message = format!("it returned `{text}`, which is not the `{}` that it declares", self.result);
                return Err(Error { row: Some(row), ..Error::failed(message) });
            };
            results.push(result);
        }
        Ok(results)
    }
}

impl Function for PythonFunction {
    fn facts(&self) -> Facts {
        Facts { adapter: Some(Adapter::StreamingPython), ..Facts::default() }
    }

    fn call(&mut self, arguments: &Bag) -> Result<Vec<Value>, Error> {
        self.results(arguments).blame(&self.name)
    }
}

/// The rows as JSON, which Python reads in C, if that gives each cell the type that it should have.
fn as_json(arguments: &Bag) -> Option<String> {
    let mut json = vec![b'['];
    for (index, row) in arguments.rows().enumerate() {
        json.extend_from_slice(if index == 0 { b"[" } else { b",[" });
        for (index, cell) in row.iter().enumerate() {
            if index > 0 {
                json.push(b',');
            }
            match cell {
                Value::Null => json.extend_from_slice(b"null"),
                Value::Boolean(_) | Value::Int(_) | Value::Long(_) => cell.write_text(&mut json),
                Value::Double(number) if number.is_finite() => serde_json::to_writer(&mut json, number).ok()?,
                Value::Chararray(text) => serde_json::to_writer(&mut json, &**text).ok()?,
                _ => return None,
            }
        }
        json.push(b']');
    }
    json.push(b']');
    String::from_utf8(json).ok()
}

/// The host sends a run of results as `true`, and then their texts with a NUL between each two.
fn with_runs_parted(reply: Vec<Value>) -> Vec<Value> {
    let (mut results, mut follows_mark) = (Vec::new(), false);
    for value in reply {
        let is_mark = matches!(value, Value::Boolean(true));
        match value {
            Value::Bytearray(run) if follows_mark => {
                results.extend(run.split(|byte| *byte == 0).map(|text| Value::Bytearray(text.into())));
            }
            _ if is_mark => {}
            other => results.push(other),
        }
        follows_mark = is_mark;
    }
    results
}

/// Reads a result, whose scalars are text, as its declared type. Unlike a cast, it forgives nothing.
fn declared(value: &Value, ty: &Type, zone: &TimeZone) -> Option<Value> {
    Some(match (value, ty) {
        (Value::Null, _) | (_, Type::Bytearray | Type::Unset | Type::Unseen(_)) => value.clone(),
        (Value::Tuple(cells), Type::Tuple(_)) => Value::Tuple(declared_row(cells, ty, zone)?),
        (Value::Bag(bag), Type::Bag(_)) => {
            Value::Bag(bag.rows().map(|row| declared_row(row, ty, zone)).collect::<Option<_>>()?)
        }
        // Whatever a map declares, Pig's PigStreamingUDF reads its values as text.
        (Value::Map(map), Type::Map(_)) => {
            let entries =
                map.entries().map(|(key, value)| Some((key.clone(), declared(value, &Type::Chararray, zone)?)));
            Value::Map(entries.collect::<Option<_>>()?)
        }
        (Value::Bytearray(bytes), _) => scalar(&String::from_utf8_lossy(bytes), ty, zone)?,
        (_, Type::Chararray) => Value::Chararray(value.to_string().into()),
        _ => return None,
    })
}

/// `ty` is that of the tuple, or of its bag. A row with more cells than the type has fields is refused.
fn declared_row(cells: &[Value], ty: &Type, zone: &TimeZone) -> Option<Tuple> {
    let Some(fields) = ty.fields() else { return Some(cells.into()) };
    cells.iter().enumerate().map(|(index, cell)| declared(cell, &fields.get(index)?.ty, zone)).collect()
}

fn scalar(text: &str, ty: &Type, zone: &TimeZone) -> Option<Value> {
    Some(match ty {
        Type::Chararray => Value::Chararray(text.into()),
        Type::Boolean => Value::Boolean(text.eq_ignore_ascii_case("true")),
        Type::Int => Value::Int(text.parse().ok()?),
        Type::Long => Value::Long(text.parse().ok()?),
        Type::Float => Value::Float(java_float(text)?),
        Type::Double => Value::Double(java_double(text)?),
        Type::BigInteger => Value::BigInteger(Arc::new(parse_big_integer(text)?)),
        Type::BigDecimal => Value::BigDecimal(Arc::new(parse_big_decimal(text)?)),
        Type::DateTime => Value::DateTime(DateTime::parse_iso(text, zone)?),
        _ => return None,
    })
}
