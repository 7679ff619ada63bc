//! Runs a typed plan on local files, in batches across all cores. See docs/executor.md.

mod context;
mod encoding;
mod error;
mod evaluate;
mod execute;
mod fault;
mod graph;
mod hosted;
mod key_table;
mod load;
mod memory;
mod mishap;
mod notes;
mod optimise;
mod options;
mod pig_bugs;
mod pipeline;
mod product;
mod run;
mod sinks;
mod sort;
pub mod statistics;
mod summary;
mod task;
pub mod trace;
mod verdict;

pub use encoding::{decode_cells, encode_cells};
pub use error::{Error, ErrorKind, InputLine, LineUnit, Statement};
pub use execute::{check, execute, explain};
pub use hosted::Stubs;
pub use mishap::{FlattenedWidth, LineFault, Mishap, Occurrences, Searcher, Unmatched};
pub use options::{Options, Progress, RowWatcher, Target};
pub use pig_bugs::DataBug;
pub use summary::{Collected, Notice, NoticeKind, Stored, Summary};
