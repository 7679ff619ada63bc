//! Finds the host for each name that a script uses.

use std::fmt;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use snout_data::{Bag, Field, Schema, Type, Value};
use snout_plan::Stream;

use crate::java::{JavaLoader, JavaStorer, Session};
use crate::javascript::Script;
use crate::python::{self, PythonFunction};
use crate::{Error, Registration, Setup, Streamed};

/// The hosts of one run, or of one round of questions. Dropping it leaves the JVM warm for the next.
pub struct Hosts {
    setup: Arc<Setup>,
    java: OnceLock<Result<Arc<Session>, Error>>,
    /// For each registration, the JavaScript that runs in this process.
    embedded: Vec<OnceLock<Result<Option<Arc<Script>>, Error>>>,
}

/// A call of a function, as far as it is fixed before any row is seen.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    /// A class, a script's function with its namespace, or the name of an `INVOKE`.
    pub name: &'a str,
    /// The constructor's arguments, from a DEFINE.
    pub options: &'a [String],
    /// `None` where they cannot be counted.
    pub arguments: Option<&'a [Field]>,
}

/// What Pig makes of a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// For each argument, the type that it must be cast to. It is empty where nothing is cast.
    pub casts: Vec<Option<Type>>,
    pub result: Field,
}

/// One call site, ready for rows.
pub trait Function: Send {
    /// Gives a result for each tuple of arguments. The function sees them in order.
    fn call(&mut self, arguments: &Bag) -> Result<Vec<Value>, Error>;

    /// Says that no more rows will come.
    fn finish(&mut self) -> Result<(), Error> {
        Ok(())
    }
}

impl Hosts {
    pub fn new(setup: Setup) -> Hosts {
        let embedded = setup.registrations.iter().map(|_| OnceLock::new()).collect();
        Hosts { setup: Arc::new(setup), java: OnceLock::new(), embedded }
    }

    pub(crate) fn java(&self) -> Result<&Arc<Session>, Error> {
        let open = || {
            let all = self.setup.registrations.iter().enumerate();
            let scripts = all.filter(|(index, _)| self.needs_java(*index)).map(|(_, script)| script.clone());
            Session::open(self.setup.clone(), scripts.collect()).map(Arc::new)
        };
        self.java.get_or_init(open).as_ref().map_err(Error::clone)
    }

    fn embedded(&self, index: usize) -> Result<Option<Arc<Script>>, Error> {
        let registration = &self.setup.registrations[index];
        if !registration.is_in("javascript", "js.JsScriptEngine") {
            return Ok(None);
        }
        self.embedded[index].get_or_init(|| Script::load(&self.setup, &registration.path)).clone()
    }

    fn needs_java(&self, index: usize) -> bool {
        let registration = &self.setup.registrations[index];
        registration.language.is_some() && !is_cpython(registration) && matches!(self.embedded(index), Ok(None))
    }

    /// Runs the script of the registration with this index, as REGISTER does.
    pub fn check_registration(&self, index: usize) -> Result<(), Error> {
        if self.needs_java(index) { self.java()?.registration(index) } else { self.embedded(index).map(drop) }
    }

    /// Asks Pig's own classes. A run picks the same overload again, so a plan needs only the casts and the result.
    pub fn signature(&self, call: &Call<'_>) -> Result<Signature, Error> {
        self.java()?.signature(call)
    }

    /// What a loader's `getSchema` gives for a location.
    pub fn loader_schema(&self, class: &str, options: &[String], location: &str) -> Result<Option<Schema>, Error> {
        JavaLoader::new(self.java()?, class, options, location)?.schema()
    }

    /// `grouped` says that the arguments are the bags of a GROUP, so that Pig could combine or accumulate.
    pub fn function(&self, call: &Call<'_>, result: &Type, grouped: bool) -> Result<Box<dyn Function>, Error> {
        let find = || {
            for (index, registration) in self.setup.registrations.iter().enumerate().rev() {
                let Some(own) = registration.within(call.name).filter(|own| !own.contains('.')) else { continue };
                let file = self.setup.local(&registration.path);
                if is_cpython(registration) && python::defines(&file, own) {
                    return Ok(Box::new(PythonFunction::new(&self.setup, call.name, file, own, result)?) as _);
                }
                if let Some(function) = self.embedded(index)?.and_then(|script| script.function(call, own, result)) {
                    return Ok(function);
                }
            }
            self.java()?.function(call, grouped)
        };
        find().map_err(|error| error.of(call.name))
    }

    pub fn stream(&self, stream: &Stream) -> Result<Streamed, Error> {
        Streamed::new(self, &self.setup, stream)
    }

    /// `schema` is that of the LOAD.
    pub fn loader(
        &self,
        class: &str,
        options: &[String],
        location: &str,
        schema: Option<&Schema>,
    ) -> Result<JavaLoader, Error> {
        let loader = self.java().and_then(|java| JavaLoader::new(java, class, options, location)?.started(schema));
        loader.map_err(|error| error.of(class))
    }

    /// The storer writes into `folder`. `reduces` chooses Pig's name for the part file.
    pub fn storer(
        &self,
        class: &str,
        options: &[String],
        folder: &Path,
        schema: Option<&Schema>,
        reduces: bool,
    ) -> Result<JavaStorer, Error> {
        let storer = self.java().and_then(|java| JavaStorer::new(java, class, options, folder, schema, reduces));
        storer.map_err(|error| error.of(class))
    }
}

fn is_cpython(registration: &Registration) -> bool {
    registration.is_in("streaming_python", "streaming.python.PythonScriptEngine")
}

impl fmt::Debug for Hosts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hosts").field("setup", &self.setup).finish_non_exhaustive()
    }
}
