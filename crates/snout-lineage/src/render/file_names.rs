//! Short names for the files of a trace, so that a long path is written once and not on every line.

use std::collections::BTreeMap;
use std::path::{MAIN_SEPARATOR, Path};

use rustc_hash::FxHashMap;

use super::{Paths, table};
use crate::{SourcePosition, Trace};

/// A longer name is left out on a line that follows another line about the same file.
const LONGEST_REPEATED: usize = 24;

pub(super) struct FileNames<'a> {
    /// Each file's short name, and its path.
    names: BTreeMap<&'a Path, (String, String)>,
}

impl<'a> FileNames<'a> {
    /// Each file is named by the shortest ending of its path that no other file of the trace has.
    pub(super) fn of(trace: &'a Trace, paths: Paths<'_>) -> FileNames<'a> {
        let mut spelled = BTreeMap::new();
        for at in trace.positions() {
            spelled.entry(&*at.file).or_insert_with(|| paths(&at.file));
        }
        let mut counts = FxHashMap::<&str, usize>::default();
        for ending in spelled.values().flat_map(|path| endings(path)) {
            *counts.entry(ending).or_default() += 1;
        }
        let mut names = BTreeMap::new();
        for (file, path) in &spelled {
            let name = endings(path).find(|ending| counts[ending] == 1).unwrap_or(path);
            names.insert(*file, (name.to_owned(), path.clone()));
        }
        FileNames { names }
    }

    /// Such as `daily.pig:3`. `above` is the file of the line before.
    pub(super) fn position(&self, at: &SourcePosition, above: Option<&Path>) -> String {
        let (name, _) = &self.names[&*at.file];
        if name.len() > LONGEST_REPEATED && above == Some(&at.file) {
            return format!("line {}", at.line);
        }
        format!("{name}:{}", at.line)
    }

    /// A line for each file whose name is not its whole path.
    pub(super) fn legend(&self) -> Vec<String> {
        let shortened = self.names.values().filter(|(name, path)| name != path);
        table(&shortened.map(|(name, path)| [name.clone(), path.clone()]).collect::<Vec<_>>())
    }
}

/// The file's name, then that with its folder, and so on up to the whole path.
fn endings(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices(['/', MAIN_SEPARATOR]).map(|(separator, _)| &path[separator + 1..]).chain([path])
}
