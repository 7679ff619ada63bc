//! What every layer needs to report on a script: spans, lines and columns, diagnostics, edits and text tables.

#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]

mod code;
mod codes;
mod diagnostic;
mod edit;
mod line_index;
mod span;
mod table;

pub use code::codes_page;
pub use codes::Code;
pub use diagnostic::{Diagnostic, Fix, Label, MOST_REPEATS_SHOWN, Severity};
pub use edit::{Edit, apply_edits};
pub use line_index::{ColumnUnit, LineColumn, LineIndex};
pub use span::{FileId, Span};
pub use table::TableLayout;
