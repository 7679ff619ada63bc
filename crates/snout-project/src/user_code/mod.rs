//! Answers what analysis asks about the user's jars and script files.

mod class_path;
mod jar;
mod java_source;
mod questions;
mod scripts;

use std::path::{Path, PathBuf};

pub(crate) use class_path::{jars_of_entry, read_class, read_resource};
pub(crate) use jar::Table;
pub(crate) use questions::data_stamp;
use snout_analysis::Answer;

use crate::Context;
use crate::answer::answer_for;

impl Context {
    /// What a path or glob names, in the first folder where it names anything. The error is the answer to give.
    pub fn locate(&self, path: &str, moved_to: Option<&Path>) -> Result<Vec<PathBuf>, Answer> {
        if let Some(file) = self.launcher_file(path) {
            return Ok(vec![file]);
        }
        for working_folder in self.data_folders() {
            for start in [None, moved_to] {
                match self.files(working_folder).glob(path, start, true).map_err(answer_for) {
                    Ok(found) if found.is_empty() => {}
                    Err(Answer::Absent) => {}
                    found => return found,
                }
            }
        }
        Err(Answer::Absent)
    }
}

/// The paths in a folder. There are none if it is not a folder or cannot be read.
pub(crate) fn children(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = folder.read_dir() else { return vec![] };
    entries.flatten().map(|entry| entry.path()).collect()
}
