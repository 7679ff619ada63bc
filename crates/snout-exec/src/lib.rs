//! Runs a typed plan on local files, in batches across all cores. See docs/executor.md.

mod error;
mod options;
mod summary;

pub use error::{Error, ErrorKind, InputLine, Statement};
pub use options::{Options, Progress, Target};
use snout_plan::{NodeId, Plan};
use snout_storage::FileSystem;
pub use summary::{Collected, Notice, NoticeKind, Stored, Summary};

/// Produces all the targets, reading each input once. Outputs appear only if the whole run succeeds.
pub fn execute(
    plan: &Plan,
    targets: Vec<Target<'_>>,
    _files: &FileSystem,
    _options: &Options,
) -> Result<Summary, Error> {
    check(plan, &targets.iter().map(Target::node).collect::<Vec<_>>()).map(|()| Summary::default())
}

/// Refuses what [`execute`] would refuse as [`ErrorKind::Unsupported`], without touching a file.
pub fn check(plan: &Plan, nodes: &[NodeId]) -> Result<(), Error> {
    let statement = nodes.first().map(|&node| Box::new(Statement::new(node, &plan[node])));
    Err(Error { statement, ..Error::new(ErrorKind::Unsupported, "this build has no executor") })
}

/// Describes the steps that would compute the nodes, for EXPLAIN.
pub fn explain(plan: &Plan, nodes: &[NodeId]) -> Result<String, Error> {
    check(plan, nodes).map(|()| String::new())
}
