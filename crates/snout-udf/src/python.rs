//! `streaming_python`: as under Pig, each call site has a CPython child of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use jiff::tz::TimeZone;
use snout_data::{
    Bag, DateTime, Name, Tuple, Type, Value, java_double, java_float, parse_big_decimal, parse_big_integer,
};
use snout_storage::private_temp_dir;
use tempfile::TempDir;

use crate::mirror::{Mirror, cached_by_properties};
use crate::wire::{Channel, Request};
use crate::{Error, Function, Setup};

const COMMAND: &str = "pig.streaming.udf.python.command";
const HOST: &str = "snout_host.py";
const FILES: [(&str, &str); 2] =
    [(HOST, include_str!("../python/snout_host.py")), ("pig_util.py", include_str!("../python/pig_util.py"))];

pub(crate) struct PythonFunction {
    setup: Arc<Setup>,
    /// With its namespace.
    name: Name,
    python: PathBuf,
    file: PathBuf,
    function: Name,
    result: Type,
    /// It is started by the first row.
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
    let defined = |line: &str| Some(line.trim_start().strip_prefix("def ")?.split_once('(')?.0.trim() == function);
    String::from_utf8_lossy(&text).lines().any(|line| defined(line) == Some(true))
}

impl PythonFunction {
    pub(crate) fn new(
        setup: &Arc<Setup>,
        name: &str,
        file: PathBuf,
        function: &str,
        result: &Type,
    ) -> Result<Self, Error> {
        let find = |name: &str| which::which_in(name, std::env::var_os("PATH"), &setup.working_folder);
        let python = match setup.properties.get(COMMAND) {
            Some(command) => find(command).map_err(|_| format!("{COMMAND} is `{command}`, which is not a program")),
            None => find("python").or_else(|_| find("python3")).map_err(|_| {
                format!("it needs Python; install it so that `python` or `python3` is on the PATH, or SET {COMMAND}")
            }),
        };
        Ok(PythonFunction {
            setup: setup.clone(),
            name: name.into(),
            python: python.map_err(Error::unavailable)?,
            file,
            function: function.into(),
            result: result.clone(),
            child: None,
        })
    }

    fn spawn(&self) -> Result<Interpreter, Error> {
        let unpack = || {
            let folder = private_temp_dir("snout-python-")?;
            FILES.iter().try_for_each(|(name, text)| fs::write(folder.path().join(name), text)).map(|()| folder)
        };
        let folder = unpack().map_err(|error| Error::failed(format!("cannot write a temporary file: {error}")))?;
        let mut command = Command::new(&self.python);
        command.arg("-B").arg(folder.path().join(HOST)).env("PYTHONIOENCODING", "utf-8");
        let mirror = Mirror::if_needed(&self.setup, &cached_by_properties(&self.setup)?)?;
        command.current_dir(mirror.as_ref().map_or(self.setup.working_folder.clone(), Mirror::path));
        let mut channel = Channel::open("Python", command, &self.setup)?;
        channel.ask(Request::new("load").texts([&*self.file.to_string_lossy(), &self.function]), &self.setup)?;
        Ok(Interpreter { channel, _host: folder, _mirror: mirror })
    }

    fn results(&mut self, arguments: &Bag) -> Result<Vec<Value>, Error> {
        let Interpreter { channel, .. } = match &mut self.child {
            Some(child) => child,
            None => self.child.insert(self.spawn()?),
        };
        let texts = channel.ask(Request::new("call").rows(arguments.rows()), &self.setup)?;
        let zone = self.setup.zone();
        let read = |(row, text): (usize, Value)| {
            declared(&text, &self.result, &zone).ok_or_else(|| Error {
                row: Some(row),
                ..Error::failed(format!("it returned `{text}`, which is not the `{}` that it declares", self.result))
            })
        };
        texts.into_iter().enumerate().map(read).collect()
    }
}

impl Function for PythonFunction {
    fn call(&mut self, arguments: &Bag) -> Result<Vec<Value>, Error> {
        self.results(arguments).map_err(|error| error.of(&self.name))
    }
}

/// Reads a result, whose scalars are text, as its declared type. Unlike a cast, it forgives nothing.
fn declared(value: &Value, ty: &Type, zone: &TimeZone) -> Option<Value> {
    let row = |cells: &[Value]| -> Option<Tuple> {
        let field = |index| ty.fields().map_or(Some(&Type::Bytearray), |fields| Some(&fields.get::<usize>(index)?.ty));
        cells.iter().enumerate().map(|(index, cell)| declared(cell, field(index)?, zone)).collect()
    };
    Some(match (value, ty) {
        (Value::Null, _) | (_, Type::Bytearray | Type::Unset | Type::Unseen(_)) => value.clone(),
        (Value::Tuple(cells), Type::Tuple(_)) => Value::Tuple(row(cells)?),
        (Value::Bag(bag), Type::Bag(_)) => Value::Bag(bag.rows().map(row).collect::<Option<_>>()?),
        // Whatever a map declares, Pig reads its values as text.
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
