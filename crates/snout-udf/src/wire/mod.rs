//! How snout talks to a child that hosts functions.
//!
//! A request goes to the child's standard input: its length in four bytes, a verb, and more values. The reply comes
//! on standard output between two copies of a random marker, so that nothing which the user's code prints there can
//! be taken for it. It is a length, `true` and the results, or `false`, a message, Pig's error number, the index of
//! the row, and whether something that the code needs is missing.

mod channel;
mod schemas;
mod values;

pub(crate) use channel::Channel;
pub(crate) use schemas::{field_from, schema_from, schema_value};
pub(crate) use values::{Request, tuples_of};
