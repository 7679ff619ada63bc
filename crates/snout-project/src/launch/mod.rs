//! The Oozie workflows and shell scripts that start a project's Pig scripts. They are read, and never executed.

use std::path::Path;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LaunchId(usize);

/// One start of one script: a `<pig>` action, or a `pig` command.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    pub id: LaunchId,
    pub script: Arc<Path>,
    /// The file that holds the action or command.
    pub launcher: Arc<Path>,
    /// Counted from 1.
    pub line: usize,
    /// The action's name after those of the actions that call its workflow, or the command's file and line.
    pub name: String,
    /// The outermost file of the job. Among the launches of one flow, equal placeholders stand for equal values.
    pub flow: Arc<Path>,
    /// The launches that come directly before this one.
    pub after: Vec<LaunchId>,
}
