//! Dates as the Joda-Time library reads, writes and counts them, and the older format that comes with Java.

mod arithmetic;
mod java_format;
mod java_zones;
mod parse;
mod part;
mod pattern;
mod print;

pub(crate) use arithmetic::{Period, Unit, floor};
pub(crate) use java_format::{JavaFormat, unquoted};
pub(crate) use java_zones::JavaZone;
pub(crate) use part::Part;
pub(crate) use pattern::Pattern;
