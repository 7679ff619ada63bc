//! Compares two outputs, two versions of a script, or a script and its port. See docs/diff.md.

pub mod outputs;
