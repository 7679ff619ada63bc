//! What every layer needs in order to point at a script and find fault with it.

#![deny(clippy::disallowed_methods, clippy::disallowed_types)]

mod diagnostic;
mod span;

pub use diagnostic::{Diagnostic, Edit, Fix, Label, MOST_REPEATS_SHOWN, Severity, apply_edits};
pub use span::{FileId, Span};
