//! Tests of Pig scripts, in `*.pigtest.toml`. See docs/testing.md.

mod format;

pub use format::*;
