//! Dates as the Joda-Time library reads, writes and counts them.

mod arithmetic;
mod parse;
mod part;
mod pattern;
mod print;

pub(crate) use arithmetic::{Period, Unit, floor};
pub(crate) use part::Part;
pub(crate) use pattern::Pattern;
