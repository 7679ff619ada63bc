//! LOAD, STORE, DUMP and STREAM. Each is called with its node as the context's current one.

mod arguments;
mod loading;
mod paths;
mod schemas;
mod storing;
mod stream;

pub(crate) use loading::load;
pub(crate) use paths::Paths;
pub(crate) use schemas::exact_type;
pub(crate) use storing::store;
pub(crate) use stream::stream;

use crate::context::Context;
use crate::finding::Result;
use crate::python::{Py, pig};
use crate::relation::Relation;

/// The call that prints the rows.
pub(crate) fn dump(_cx: &mut Context<'_>, input: &Relation) -> Result<Py> {
    Ok(pig("dump", [input.frame.clone()]))
}
