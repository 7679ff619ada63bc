//! Finds the host for each name that a script uses.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use snout_data::{Bag, Field, Schema, Type, Value};
use snout_plan::Stream;

use crate::absolute_paths::AbsolutePaths;
use crate::error::Blame;
use crate::java::{JavaLoader, JavaStorer, Session, StorageUse};
use crate::javascript::Script;
use crate::mirror::{MirroredFiles, add_wanted, cached_by_properties};
use crate::python::{self, PythonFunction};
use crate::{Error, Facts, Registration, Setup, Streamed};

/// The hosts of one run, or of one round of questions. Dropping it leaves the JVM warm for the next.
pub struct Hosts {
    setup: Arc<Setup>,
    java: Mutex<Java>,
    /// For each registration, the JavaScript that runs in this process.
    embedded: Vec<OnceLock<Result<Option<Arc<Script>>, Error>>>,
}

#[derive(Default)]
struct Java {
    /// The files that classes want in the JVM's working folder.
    links: MirroredFiles,
    session: Option<Result<Arc<Session>, Error>>,
}

/// How Pig calls a function.
///
/// Each list gives, for each argument, the input of the GROUP whose bag it is. Those arguments arrive in parts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Interface {
    #[default]
    Exec,
    Algebraic(Vec<Option<usize>>),
    Accumulator(Vec<Option<usize>>),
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
    fn facts(&self) -> Facts {
        Facts::default()
    }

    /// Comes before the first call.
    fn start(&mut self, _interface: &Interface) -> Result<(), Error> {
        Ok(())
    }

    /// Starts to watch the variables that it shares with other calls in its [`Facts::engine`].
    fn watch_variables(&mut self) -> Result<(), Error> {
        Ok(())
    }

    /// Whether a shared variable may have changed since then, other than in a function's first call.
    fn has_changed_variables(&self) -> bool {
        true
    }

    /// Tells a function that has asked for it that its next call is the one after the last row.
    fn end_input(&mut self) -> Result<(), Error> {
        Ok(())
    }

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
        Hosts { setup: Arc::new(setup), java: Mutex::default(), embedded }
    }

    fn java_state(&self) -> MutexGuard<'_, Java> {
        self.java.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The session in the JVM. It is opened on first use, and a failure to open it is remembered.
    pub(crate) fn java(&self) -> Result<Arc<Session>, Error> {
        let Java { links, session } = &mut *self.java_state();
        session.get_or_insert_with(|| self.open_session(links)).clone()
    }

    fn open_session(&self, links: &MirroredFiles) -> Result<Arc<Session>, Error> {
        let mut files = cached_by_properties(&self.setup)?;
        files.extend(links.clone());
        let mut scripts = Vec::new();
        for (index, registration) in self.setup.registrations.iter().enumerate() {
            if self.needs_java(index) {
                scripts.push(registration.clone());
            }
        }
        Session::open(self.setup.clone(), scripts, &files).map(Arc::new)
    }

    /// Puts the [`Facts::files`] of a class in the JVM's working folder.
    ///
    /// Returns true if that takes another JVM, in which case every function must be made again.
    pub fn provide(&self, class: &str, files: &[String]) -> Result<bool, Error> {
        let java = &mut *self.java_state();
        let known = java.links.len();
        for file in files {
            add_wanted(&mut java.links, &self.setup, file).blame(class)?;
        }
        let has_grown = java.links.len() > known;
        if has_grown {
            java.session = None;
        }
        Ok(has_grown)
    }

    /// The value of one of Pig's properties.
    pub fn property(&self, name: &str) -> Option<&str> {
        self.setup.properties.get(name).map(String::as_str)
    }

    /// Makes an instance of any class in order to ask it.
    pub fn facts(&self, class: &str, options: &[String]) -> Result<Facts, Error> {
        self.java().blame(class)?.facts(class, options).blame(class)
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
    pub fn loader_schema(&self, used: &StorageUse<'_>) -> Result<Option<Schema>, Error> {
        JavaLoader::new(&self.java()?, used)?.schema()
    }

    pub fn function(&self, call: &Call<'_>, result: &Type) -> Result<Box<dyn Function>, Error> {
        self.find_function(call, result).blame(call.name)
    }

    /// A later registration wins over an earlier one. What no Python or embedded JavaScript defines is left to the JVM.
    fn find_function(&self, call: &Call<'_>, result: &Type) -> Result<Box<dyn Function>, Error> {
        for (index, registration) in self.setup.registrations.iter().enumerate().rev() {
            let Some(own_name) = registration.within(call.name) else { continue };
            if own_name.contains('.') {
                continue;
            }
            let file = self.setup.local(&registration.path);
            if is_cpython(registration) && python::defines(&file, own_name) {
                let function = PythonFunction::new(&self.setup, call.name, file.clone(), own_name, result)?;
                let Some(paths) = AbsolutePaths::watch(&self.setup, &[]) else { return Ok(Box::new(function)) };
                paths.check_program(&file)?;
                return Ok(paths.guard(call.name, Box::new(function)));
            }
            if let Some(script) = self.embedded(index)?
                && let Some(function) = script.function(call, own_name, result)
            {
                return Ok(function);
            }
        }
        let function = self.java()?.function(call)?;
        match self.check_paths_of_class(call.name, call.options, &function.facts())? {
            Some(paths) => Ok(paths.guard(call.name, function)),
            None => Ok(function),
        }
    }

    /// Returns `None` if nothing that a class or a script's function is given can lead it round the overlay.
    fn check_paths_of_class(
        &self,
        name: &str,
        options: &[String],
        facts: &Facts,
    ) -> Result<Option<AbsolutePaths>, Error> {
        let Some(paths) = AbsolutePaths::watch(&self.setup, &facts.files) else { return Ok(None) };
        let Some(constants) = self.java()?.constants_if_it_opens_files(name)? else { return Ok(None) };
        for text in constants.iter().chain(options) {
            paths.check_text(text)?;
        }
        for registration in &self.setup.registrations {
            if registration.language.is_some() && registration.within(name).is_some_and(|own| !own.contains('.')) {
                paths.check_program(&self.setup.local(&registration.path))?;
            }
        }
        paths.check_properties()?;
        Ok(Some(paths))
    }

    pub fn stream(&self, stream: &Stream) -> Result<Streamed, Error> {
        Streamed::new(self, &self.setup, stream)
    }

    /// Casts its one argument with the LoadCaster of `owner`. Without an owner, it fails where it meets bytes.
    pub fn cast(
        &self,
        owner: Option<(&str, &[String])>,
        to: &Type,
        is_untyped: bool,
    ) -> Result<Box<dyn Function>, Error> {
        self.java()?.cast(owner, to, is_untyped)
    }

    /// Sorts its one argument, a bag whose tuples each begin with a tuple of keys, and leaves those out.
    pub fn comparator(&self, class: &str, key_column: Option<usize>) -> Result<Box<dyn Function>, Error> {
        self.java().blame(class)?.comparator(class, key_column).blame(class)
    }

    pub fn loader(&self, used: &StorageUse<'_>) -> Result<JavaLoader, Error> {
        let java = self.java().blame(used.class)?;
        self.check_paths_of_class(used.class, used.options, &self.facts(used.class, used.options)?)
            .blame(used.class)?;
        JavaLoader::new(&java, used).and_then(JavaLoader::started).blame(used.class)
    }

    pub fn storer(&self, used: &StorageUse<'_>) -> Result<JavaStorer, Error> {
        let java = self.java().blame(used.class)?;
        JavaStorer::new(&java, used).blame(used.class)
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
