//! Everything between a script and the world: configuration, file discovery, and answers to what analysis asks.
//!
//! A [`Workspace`] gives each script its [`Context`]. The context answers a [`snout_analysis::Need`] without touching
//! the database, and [`record`] writes answers without touching the disk, so that a server can do each where it suits.

mod answer;
mod check;
mod config;
mod context;
mod discover;
mod finding;
mod fix;
mod launch;
mod links;
mod need_log;
mod needs;
mod parallel;
mod paths;
mod proposal;
mod rewrite;
mod shell;
mod source;
mod start_up;
mod user_code;
mod workspace;
mod writing;

pub use check::{Checked, check};
pub use config::{CONFIG_FILE, ConfigError, json_schema};
pub use context::{Context, Options};
pub use discover::{DiscoveryError, FoundScript, SCRIPT_EXTENSIONS, discover, discover_files, has_script_name};
pub use finding::Finding;
pub use fix::{Fixed, fix};
pub use launch::{Launch, LaunchId};
pub use links::{ProjectLinks, SummarisedLaunch, is_quick_to_link};
pub use needs::{load, outdated, record, settle, unanswered};
pub use parallel::each_script;
pub use paths::{MovedTarget, Moves, absolute, parameter_keys, real_path, relative_to};
pub use proposal::{Proposal, propose};
pub use rewrite::{Rewrite, format};
pub use shell::backtick;
pub use source::{
    Buffers, MAX_SOURCE_BYTES, ReadError, buffer_or, read_exactly, read_exactly_from, read_source, read_source_from,
    read_text, read_undecoded,
};
pub use start_up::{PropertyFile, PropertyFileError, StartUp};
pub use workspace::Workspace;
pub use writing::{WriteError, write_file, write_private_file};

/// The stack of a thread that analyses. Expressions are checked by recursion, up to the stated limit of nesting.
pub const STACK_BYTES: usize = 64 << 20;
