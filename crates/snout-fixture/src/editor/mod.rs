//! What an editor shows and offers in a fixture. Only the starter test may run the user's code.

mod complete;
mod cursor;
pub(crate) mod starter;

use std::collections::BTreeSet;
use std::path::PathBuf;

pub use complete::{Completion, CompletionKind, Completions, complete};
use rustc_hash::FxHashSet;
use snout_project::{Buffers, Workspace};
pub use starter::{Starter, starter};

use crate::engine::Engine;
use crate::{Case, FixtureFile, Mistake, RunOptions};

/// The mistakes that show without running a test, and the files that were looked at for them. The calling thread
/// needs the stack that analysis does.
pub fn check(workspace: &Workspace, file: &FixtureFile, buffers: &Buffers) -> (Vec<Mistake>, BTreeSet<PathBuf>) {
    let options = RunOptions { buffers: buffers.clone(), ..RunOptions::default() };
    let mut engine = Engine::new(workspace, &options);
    let mut mistakes: Vec<_> = file.fixture.all_mistakes().cloned().collect();
    let mut reads = BTreeSet::new();
    for test in &file.fixture.tests {
        mistakes.extend(engine.check(Case { file, test }, &mut reads));
    }
    // Each test finds the mistakes in the keys that the tests share.
    let mut seen = FxHashSet::default();
    mistakes.retain(|mistake| seen.insert((mistake.at, mistake.message.clone())));
    (mistakes, reads)
}
