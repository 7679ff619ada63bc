//! Short names for the files of a trace, so that a long path is written once and not on every line.

use std::collections::BTreeMap;
use std::path::{MAIN_SEPARATOR, Path};

use rustc_hash::FxHashMap;

use super::{Paths, table};
use crate::{SourcePosition, Trace};

/// A longer file name loses its start, if the rest still tells the file from the others.
const LONGEST_NAME: usize = 28;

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
        let mut counts = FxHashMap::<String, usize>::default();
        for ending in spelled.values().flat_map(|path| endings(path)) {
            *counts.entry(ending).or_default() += 1;
        }
        let mut names = BTreeMap::new();
        for (file, path) in &spelled {
            let name = endings(path).into_iter().find(|ending| counts[ending] == 1).unwrap_or_else(|| path.clone());
            names.insert(*file, (name, path.clone()));
        }
        FileNames { names }
    }

    /// Such as `daily.pig:3`.
    pub(super) fn position(&self, at: &SourcePosition) -> String {
        let (name, _) = &self.names[&*at.file];
        format!("{name}:{}", at.line)
    }

    /// A line for each file whose name is not its whole path.
    pub(super) fn legend(&self) -> Vec<String> {
        let shortened = self.names.values().filter(|(name, path)| name != path);
        table(&shortened.map(|(name, path)| [name.clone(), path.clone()]).collect::<Vec<_>>())
    }
}

/// The end of a long file name, the file's name, that with its folder, and so on up to the whole path.
fn endings(path: &str) -> Vec<String> {
    let starts = path.rmatch_indices(['/', MAIN_SEPARATOR]).map(|(separator, _)| separator + 1).chain([0]);
    let mut endings: Vec<String> = starts.map(|start| path[start..].to_owned()).collect();
    let name = &endings[0];
    if name.len() > LONGEST_NAME {
        endings.insert(0, format!("…{}", &name[name.ceil_char_boundary(name.len() - LONGEST_NAME + 1)..]));
    }
    endings
}
