//! Finds the source of one of the user's classes.

use std::path::PathBuf;

use snout_analysis::{Answer, SourceFile};

use crate::answer::read;
use crate::{Buffers, Context};

/// The search gives up after this many files and folders, since the user is waiting.
const MAX_VISITED: usize = 50_000;

impl Context {
    /// The file in the project whose path ends as a class's `source_path` does.
    pub fn java_source(&self, source_path: &str, buffers: &Buffers) -> Option<SourceFile> {
        let ending: PathBuf = source_path.split('/').collect();
        let mut walk = ignore::WalkBuilder::new(&self.root);
        for entry in walk.sort_by_file_name(Ord::cmp).build().flatten().take(MAX_VISITED) {
            if entry.path().ends_with(&ending)
                && let Answer::File(file) = read(entry.into_path(), buffers)
            {
                return Some(file);
            }
        }
        None
    }
}
