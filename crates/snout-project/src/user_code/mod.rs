//! Answers what analysis asks about the user's jars and script files.

mod class_path;
mod jar;
mod java_source;
mod questions;
mod scripts;

use std::hash::{BuildHasher, Hash};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub(crate) use class_path::{read_class, read_resource};
pub(crate) use questions::data_stamp;
use rustc_hash::FxBuildHasher;
use snout_analysis::Answer;

use crate::Context;
use crate::answer::answer_for;

/// What changes when a file does.
fn version(path: &Path) -> Option<(u64, Option<SystemTime>)> {
    path.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()))
}

/// A number that changes when any of the files does.
fn stamp(paths: impl IntoIterator<Item = impl AsRef<Path> + Hash>) -> u64 {
    let versions: Vec<_> = paths.into_iter().map(|path| (version(path.as_ref()), path)).collect();
    FxBuildHasher.hash_one(versions)
}

impl Context {
    /// What a path or glob names, in the first folder where it names anything. The error is the answer to give.
    pub fn locate(&self, path: &str, moved_to: Option<&Path>) -> Result<Vec<PathBuf>, Answer> {
        let places = self.data_folders().flat_map(|working| [None, moved_to].map(|start| (working, start)));
        let mut found = places.map(|(working, start)| match self.files(working).glob(path, start, true) {
            Ok(found) if found.is_empty() => Err(Answer::Absent),
            found => found.map_err(answer_for),
        });
        found.find(|found| *found != Err(Answer::Absent)).unwrap_or(Err(Answer::Absent))
    }
}
