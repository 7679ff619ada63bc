//! What an editor shows and offers in a fixture. None of it runs the user's code, but for the starter.

mod complete;
mod cursor;
mod starter;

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
    let (mut mistakes, mut reads) = (file.fixture.all_mistakes().cloned().collect::<Vec<_>>(), BTreeSet::new());
    file.fixture.tests.iter().for_each(|test| mistakes.extend(engine.check(Case { file, test }, &mut reads)));
    // What the tests share, each of them finds.
    let mut seen = FxHashSet::default();
    mistakes.retain(|mistake| seen.insert((mistake.at, mistake.message.clone())));
    (mistakes, reads)
}
