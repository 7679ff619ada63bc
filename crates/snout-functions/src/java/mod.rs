//! The parts of Java's standard library whose exact behaviour shows in Pig's results.

mod format;
mod numbers;
mod text;

pub(crate) use format::Format;
pub(crate) use numbers::*;
pub(crate) use text::*;
