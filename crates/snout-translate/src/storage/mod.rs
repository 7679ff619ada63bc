//! LOAD, STORE, DUMP and STREAM. Each is called with its node as the context's current one.

use snout_plan::{Load, Store, Stream};

use crate::Blocker;
use crate::context::Context;
use crate::finding::{Refusal, Result};
use crate::python::Py;
use crate::relation::Relation;

/// A DataFrame that is laid out as [`Relation::frame`] says.
pub(crate) fn load(_cx: &mut Context<'_>, _load: &Load) -> Result<Py> {
    Err(Refusal::of(Blocker::Feature("LOAD")))
}

/// The call that writes the rows.
pub(crate) fn store(_cx: &mut Context<'_>, _store: &Store, _input: &Relation) -> Result<Py> {
    Err(Refusal::of(Blocker::Feature("STORE")))
}

/// The call that prints the rows.
pub(crate) fn dump(_cx: &mut Context<'_>, _input: &Relation) -> Result<Py> {
    Err(Refusal::of(Blocker::Feature("DUMP")))
}

/// A DataFrame that is laid out as [`Relation::frame`] says.
pub(crate) fn stream(_cx: &mut Context<'_>, _stream: &Stream, _input: &Relation) -> Result<Py> {
    Err(Refusal::of(Blocker::Feature("STREAM")))
}
