//! What every layer needs in order to point at a script and find fault with it.

#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]

mod code;
mod codes;
mod diagnostic;
mod span;

pub use code::codes_page;
pub use codes::Code;
pub use diagnostic::{Diagnostic, Edit, Fix, Label, MOST_REPEATS_SHOWN, Severity, apply_edits};
pub use span::{FileId, Span};
