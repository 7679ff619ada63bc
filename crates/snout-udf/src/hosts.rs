//! Finds the host for each name that a script uses.

use std::fmt;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use snout_data::{Bag, Field, Name, Schema, Type, Value};

use crate::java::{JavaLoader, JavaStorer, Session};
use crate::{Error, Setup};

/// The hosts of one run, or of one round of questions. Dropping it leaves the JVM warm for the next.
pub struct Hosts {
    setup: Arc<Setup>,
    java: OnceLock<Result<Arc<Session>, Error>>,
}

/// A call of a function, as far as it is fixed before any row is seen.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    /// A class, a script's function with its namespace, or an [`invocation`].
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

/// The name that stands for `INVOKE&Class.method(..)`, or for `INVOKE(receiver)method(..)` with the receiver as its
/// first argument.
pub fn invocation(method: &str, has_receiver: bool) -> Name {
    format!("INVOKE{}{method}", if has_receiver { "()" } else { "&" }).into()
}

impl Hosts {
    pub fn new(setup: Setup) -> Hosts {
        Hosts { setup: Arc::new(setup), java: OnceLock::new() }
    }

    fn java(&self) -> Result<&Arc<Session>, Error> {
        self.java.get_or_init(|| Session::open(self.setup.clone()).map(Arc::new)).as_ref().map_err(Error::clone)
    }

    /// Runs the script of the registration with this index, as REGISTER does.
    pub fn check_registration(&self, index: usize) -> Result<(), Error> {
        self.java()?.registration(index)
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
    pub fn function(&self, call: &Call<'_>, _result: &Type, grouped: bool) -> Result<Box<dyn Function>, Error> {
        self.java().and_then(|java| java.function(call, grouped)).map_err(|error| error.of(call.name))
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

    /// The storer makes `folder`, which must not exist. `reduces` chooses Pig's name for the part file.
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

impl fmt::Debug for Hosts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hosts").field("setup", &self.setup).finish_non_exhaustive()
    }
}
