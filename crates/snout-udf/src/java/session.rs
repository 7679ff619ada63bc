//! A JVM in the service of one script.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use snout_data::{Bag, Value};
use snout_functions::is_in_piggybank;

use super::jvm::Jvm;
use super::locate::expand;
use crate::mirror::MirroredFiles;
use crate::wire::Request;
use crate::{Error, ErrorKind, Facts, Registration, Setup};

const NO_SUCH_CLASS: u16 = 1070;

pub(crate) struct Session {
    pub(super) setup: Arc<Setup>,
    /// It is there until the session is dropped.
    jvm: Mutex<Option<Jvm>>,
    /// For each registration, why it did not take effect.
    failures: Vec<Option<Error>>,
}

/// Something that the JVM has made for a session.
pub(super) struct Handle {
    pub(super) session: Arc<Session>,
    number: Value,
}

impl Session {
    /// `scripts` are the registrations that no other host runs.
    pub(crate) fn open(setup: Arc<Setup>, scripts: Vec<Registration>, links: &MirroredFiles) -> Result<Session, Error> {
        let mut jvm = Jvm::take(&setup, scripts.clone(), links)?;
        let mut jars = expand(setup.class_path.iter().cloned());
        jars.retain(|jar| !jvm.class_path.contains(jar));
        let mut failures = Vec::new();
        for Registration { path, language, .. } in &setup.registrations {
            let found = setup.matches(path);
            if found.is_empty() {
                failures.push(Some(Error::unavailable(format!("`{path}` is not on this machine"))));
            } else {
                failures.push(None);
            }
            if language.is_none() {
                jars.extend(found);
            }
        }
        // Each session loads its jars afresh, but a script engine remembers the classes that it has seen.
        if !scripts.is_empty() {
            for jar in &jars {
                jvm.watch(jar);
            }
        }
        let properties = setup.properties.iter().flat_map(|(name, value)| [name, value]);
        let request = Request::new("open").texts(properties).texts(jars.iter().map(|jar| jar.to_string_lossy()));
        jvm.channel.ask(with_overlay(request, &setup), &setup).map_err(|error| match error.kind {
            ErrorKind::Failed => Error::unavailable(error.message),
            _ => error,
        })?;
        for (registration, failure) in setup.registrations.iter().zip(&mut failures) {
            if failure.is_none() && scripts.contains(registration) {
                *failure = register(&mut jvm, &setup, registration).err();
            }
        }
        Ok(Session { setup, jvm: Mutex::new(Some(jvm)), failures })
    }

    pub(crate) fn registration(&self, index: usize) -> Result<(), Error> {
        match self.failures.get(index) {
            Some(Some(failure)) => Err(failure.clone()),
            _ => Ok(()),
        }
    }

    fn ask(&self, request: Request) -> Result<Vec<Value>, Error> {
        let mut jvm = self.jvm.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(jvm) = jvm.as_mut() else { return Err(Error::cancelled()) };
        jvm.channel.ask(request, &self.setup)
    }

    pub(crate) fn facts(&self, class: &str, options: &[String]) -> Result<Facts, Error> {
        let reply = self.ask(Request::new("class").text(class).texts(options));
        Ok(Facts::read(&reply.map_err(|error| self.explain(class, error))?))
    }

    /// The texts in a class's code, unless it opens files only through Hadoop. A script's function may open any file.
    pub(crate) fn constants_if_it_opens_files(&self, name: &str) -> Result<Option<Vec<String>>, Error> {
        match &self.ask(Request::new("constants").text(name))?[..] {
            [Value::Boolean(true), constants @ ..] => Ok(Some(constants.iter().map(Value::to_string).collect())),
            _ => Ok(None),
        }
    }

    /// Makes an instance of a class. `details` are what this kind of instance needs besides the constructor's options.
    pub(super) fn make(
        self: &Arc<Self>,
        kind: &str,
        name: &str,
        options: &[String],
        details: &[Value],
    ) -> Result<Handle, Error> {
        let reply = self.ask(Request::new(kind).text(name).texts(options).values(details));
        let number = reply.map_err(|error| self.explain(name, error))?.pop().unwrap_or_default();
        Ok(Handle { session: self.clone(), number })
    }

    /// A class that is not found is usually the result of a REGISTER that failed, so that failure is reported instead.
    fn explain(&self, name: &str, error: Error) -> Error {
        if error.pig_error != Some(NO_SUCH_CLASS) {
            return error;
        }
        if is_in_piggybank(name) {
            return Error::unavailable("piggybank's jar is not on the class path; REGISTER it");
        }
        for (registration, failure) in self.setup.registrations.iter().zip(&self.failures).rev() {
            if let Some(failure) = failure
                && registration.within(name).is_some()
            {
                return failure.clone();
            }
        }
        Error { message: format!("no registered jar or script has `{name}`"), ..error }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if let Some(jvm) = self.jvm.get_mut().unwrap_or_else(PoisonError::into_inner).take() {
            jvm.release(self.setup.echo.clone());
        }
    }
}

/// Adds what Hadoop's file system in the JVM must know in order to show the overlay.
fn with_overlay(request: Request, setup: &Setup) -> Request {
    if !setup.files.is_overlay() {
        return request.value(&Value::Null);
    }
    let mut request = request.text(&setup.working_folder.to_string_lossy());
    for (path, physical) in setup.files.changes() {
        request = request.text(&path.to_string_lossy());
        request = match physical {
            Some(physical) => request.text(&physical.to_string_lossy()),
            None => request.value(&Value::Null),
        };
    }
    request
}

fn register(jvm: &mut Jvm, setup: &Setup, registration: &Registration) -> Result<(), Error> {
    let Registration { path, language, namespace } = registration;
    let file = setup.local(path);
    jvm.watch(&file);
    let shown = setup.shown(&file);
    let namespace = namespace.as_ref().map_or(Value::Null, |namespace| Value::Chararray(namespace.as_str().into()));
    let language = language.as_deref().unwrap_or_default();
    let read = jvm.channel.ask(Request::new("register").text(&shown).text(language).value(&namespace), setup);
    let read = read.map_err(|error| match error.kind {
        ErrorKind::Unavailable => Error::unavailable(format!(
            "the class path lacks a jar that `{language}` needs; `snout setup java` fetches one that works\n{error}"
        )),
        _ => error.in_registration(&shown),
    })?;
    for file in read {
        jvm.watch(Path::new(&file.to_string()));
    }
    Ok(())
}

impl Handle {
    pub(super) fn ask(&self, verb: &str, details: &[Value]) -> Result<Vec<Value>, Error> {
        self.session.ask(Request::new(verb).value(&self.number).values(details))
    }

    pub(super) fn ask_with_rows(&self, verb: &str, rows: &Bag) -> Result<Vec<Value>, Error> {
        self.session.ask(Request::new(verb).value(&self.number).rows(rows.rows()))
    }

    pub(super) fn tell(&self, verb: &str) -> Result<Vec<Value>, Error> {
        self.ask(verb, &[])
    }
}
