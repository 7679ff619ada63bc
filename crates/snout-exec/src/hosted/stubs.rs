//! Closures that stand in for the user's functions.

use std::fmt;
use std::sync::Arc;

use snout_data::{Bag, Name, Value};
use snout_udf::{Error, ErrorKind, Function};

type Body = dyn Fn(&[Value]) -> Result<Value, String> + Send + Sync;

/// Stubs need no host, and so no trust.
#[derive(Clone, Default)]
pub struct Stubs(Vec<Stub>);

#[derive(Clone)]
struct Stub(Arc<Body>);

/// No name in a script begins with this character.
const MARK: char = '#';

impl Stubs {
    /// Gives the name by which a plan calls the closure. It gets the arguments, and its error fails the job.
    pub fn add(&mut self, body: impl Fn(&[Value]) -> Result<Value, String> + Send + Sync + 'static) -> Name {
        self.0.push(Stub(Arc::new(body)));
        format!("{MARK}{}", self.0.len() - 1).into()
    }

    /// Whether a name is one that [`Stubs::add`] gives.
    pub fn names(name: &str) -> bool {
        name.starts_with(MARK)
    }

    pub(super) fn function(&self, name: &str) -> Option<Box<dyn Function>> {
        Some(Box::new(self.0.get(name.strip_prefix(MARK)?.parse::<usize>().ok()?)?.clone()))
    }
}

impl Function for Stub {
    fn call(&mut self, arguments: &Bag) -> Result<Vec<Value>, Error> {
        let failed = |message| Error { kind: ErrorKind::Failed, message, pig_error: None, row: None };
        arguments.rows().map(|row| self.0(row).map_err(failed)).collect()
    }
}

impl fmt::Debug for Stubs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Stubs").field(&self.0.len()).finish()
    }
}
