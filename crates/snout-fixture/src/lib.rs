//! Tests of Pig scripts, in `*.pigtest.toml`. See docs/testing.md.
//!
//! [`parse`] reads a fixture without its script. [`run`] fits each test to the script's plan, and judges its rows.

#![expect(clippy::result_large_err, reason = "a mistake is built up on its way out, and ends what it is in")]

pub mod comparing;
mod coverage;
mod diff;
mod editor;
mod engine;
mod file;
mod following;
mod format;
mod outcome;
mod recorder;
mod row_files;
mod runner;
mod update;
mod values;

pub use coverage::{Coverage, CoveragePoint, Covered, PointKind};
pub use diff::{Diff, RowMatcher, RowPair};
pub use editor::{Completion, CompletionKind, Completions, Starter, check, complete, starter};
pub use engine::query::Query;
pub use engine::resolved::{Expectation, PartialRow, ResolvedTest, with_resolved};
pub use file::{FixtureFile, is_fixture};
pub use following::{FixtureSearch, follow_moves};
pub use format::*;
pub use outcome::{Failure, Outcome, Status};
pub use recorder::{Objection, Recorder, Recording};
pub use runner::{Case, RunOptions, run};
pub use update::Update;
pub use values::bracketed_items;
