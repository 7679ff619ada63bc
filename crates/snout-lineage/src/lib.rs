//! How data flows through a script, from column to column, and between scripts. See docs/lineage.md.
//!
//! This crate reads an [`Analysis`] and does no I/O. Nothing here recurses along a chain of statements.

#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]

mod contract;
mod data;
mod folder;
mod graph;
pub mod render;
mod trace;

use std::path::Path;
use std::sync::Arc;

pub use contract::Mismatch;
pub use data::data_paths;
pub use folder::{Crossing, FeedingStore, Folder, LaunchSummary, Summary, Turn};
pub use graph::Graph;
use snout_analysis::Analysis;
use snout_analysis::wording::excerpt;
use snout_syntax::Span;
pub use trace::{Crossings, QueryError, Trace};

/// Where something is written.
#[derive(Clone, Debug)]
pub struct SourcePosition {
    pub file: Arc<Path>,
    /// Counted from 1.
    pub line: u32,
    pub span: Span,
}

impl SourcePosition {
    fn new(analysis: &Analysis, span: Span) -> SourcePosition {
        SourcePosition { file: analysis.files[span.file.0 as usize].path.clone(), line: analysis.line_of(span), span }
    }
}

/// The start of what the user wrote at a span, on one line.
fn excerpt_at(analysis: &Analysis, span: Span) -> String {
    excerpt(&analysis.files[span.file.0 as usize].text[span.range])
}
