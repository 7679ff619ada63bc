//! What the checker, the executor and the editor know of a function.

use snout_data::{Field, Type, Value};

/// One of Pig's function classes. Two are equal when their classes are.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Function {
    /// The full Java name.
    pub class: &'static str,
    /// One line for each form, such as `SUBSTRING(text: chararray, start: int, end: int) -> chararray`.
    pub signatures: &'static [&'static str],
    /// Markdown.
    pub documentation: &'static str,
}

/// A call that has passed the type check.
#[derive(Clone, Debug)]
pub struct Resolved {
    /// The class that Pig picks among the overloads.
    pub function: &'static Function,
    /// For each argument, the type that it must be cast to first. Empty where nothing is cast.
    pub casts: Vec<Option<Type>>,
    pub result: Field,
}

/// Why Pig would refuse a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub message: String,
    pub pig_error: Option<u16>,
}

/// What is fixed about a call before any row is seen.
pub struct CallSite<'a> {
    /// The arguments given to the constructor in a DEFINE.
    pub options: &'a [String],
    /// `None` where `*` or an open range passes an unknown number of columns.
    pub arguments: Option<&'a [Field]>,
    /// For each argument, its value if that is the same for all rows. It may be shorter than the arguments.
    pub constants: &'a [Option<Value>],
    pub environment: &'a Environment,
}

/// What is the same for all calls of a run.
#[derive(Clone, Debug)]
pub struct Environment {
    pub zone: jiff::tz::TimeZone,
    pub started_millis: i64,
}

/// What fails the job.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Failure(pub String);

/// A function made ready for one call site. Each thread makes its own, so it may keep caches.
pub type Body = Box<dyn FnMut(&[Value]) -> Result<Value, Failure> + Send>;

/// A function of one bag that can be computed in parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Aggregate {}

/// An aggregate's state for one group.
#[derive(Clone, Debug)]
pub struct Accumulator {}

impl Aggregate {
    pub fn start(self) -> Accumulator {
        todo!()
    }
}

impl Accumulator {
    /// Takes the first field of the bag's next tuple.
    pub fn add(&mut self, _first_field: &Value) -> Result<(), Failure> {
        todo!()
    }

    /// Takes the state of a later part of the same bag.
    pub fn merge(&mut self, _later: Accumulator) -> Result<(), Failure> {
        todo!()
    }

    pub fn finish(self) -> Result<Value, Failure> {
        todo!()
    }
}

impl Function {
    /// The shortest name that finds it in a script.
    pub fn name(&self) -> &'static str {
        self.class.strip_prefix("org.apache.pig.builtin.").unwrap_or(self.class)
    }

    /// Checks a call, picks the overload, and gives the result's name and type.
    ///
    /// `arguments` is `None` where their number is unknown to Pig itself. A hidden type among them is never
    /// refused, and hides the result only where the result depends on it.
    pub fn resolve(&'static self, _options: &[String], _arguments: Option<&[Field]>) -> Result<Resolved, Refusal> {
        todo!()
    }

    /// `None` for a function that snout can check but not run.
    pub fn body(&self, _site: &CallSite<'_>) -> Option<Result<Body, Failure>> {
        todo!()
    }

    pub fn aggregate(&self) -> Option<Aggregate> {
        todo!()
    }

    /// Whether the same arguments always give the same result.
    pub fn is_deterministic(&self) -> bool {
        todo!()
    }
}
