//! How a test ended.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use snout_project::Finding;
use snout_syntax::TextRange;

use crate::{Coverage, Diff, Update};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    #[default]
    Passed,
    /// The script gave something else, failed, or took too long.
    Failed,
    /// The fixture has a mistake, or lacks something that the script needs.
    Invalid,
    /// `snout.toml` has a mistake.
    Misconfigured,
    /// The script needs something that snout cannot run.
    Unsupported,
    NeedsTrust,
}

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub status: Status,
    pub time: Duration,
    pub failures: Vec<Failure>,
    /// What Pig would have kept quiet about, which may explain a failure.
    pub warnings: Vec<Finding>,
    /// The commands, such as `sh`, that a run would have executed. They matter even if the test passes.
    pub skipped_commands: Vec<Finding>,
    /// This is empty unless `RunOptions::coverage` is set.
    pub coverage: Coverage,
    /// This is complete only if `RunOptions::update` is set.
    pub update: Update,
    /// The files on which the test depends, whether or not they are there.
    pub reads: BTreeSet<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct Failure {
    /// The finding may point into the fixture or into the script.
    pub finding: Finding,
    /// The part of the fixture that the failure belongs to.
    pub at: TextRange,
    pub diff: Option<Diff>,
}
