//! Finds the outputs that a glob surely reads, without looking at the others.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use snout_paths::{is_glob, name_matcher};

use super::location::{Location, is_symbol};

/// What a storer calls the first file of its folder.
const PART_FILES: [&str; 4] = ["part-m-00000", "part-r-00000", "part-m-00000.avro", "part-r-00000.avro"];

/// A tree of names, with the caller's numbers for the outputs at each.
#[derive(Debug, Default)]
pub(crate) struct Index {
    roots: FxHashMap<String, usize>,
    folders: Vec<Folder>,
}

#[derive(Debug, Default)]
struct Folder {
    children: BTreeMap<String, usize>,
    /// Each with whether it has folders of its own inside.
    outputs: Vec<(usize, bool)>,
}

impl Index {
    pub(crate) fn insert(&mut self, location: &Location, output: usize, has_folders: bool) {
        let mut at = *self.roots.entry(location.root.clone()).or_insert(self.folders.len());
        for name in &location.names {
            self.folders.resize_with(self.folders.len().max(at + 1), Folder::default);
            let next = self.folders.len();
            at = *self.folders[at].children.entry(name.clone()).or_insert(next);
        }
        self.folders.resize_with(self.folders.len().max(at + 1), Folder::default);
        self.folders[at].outputs.push((output, has_folders));
    }

    /// The outputs at or below a glob, and those whose own files it names.
    pub(crate) fn read_by(&self, glob: &Location) -> Vec<usize> {
        let mut found = Vec::new();
        let matched = self.walk(glob, |folder, rest| {
            let is_inside = |(_, has_folders): &&(usize, bool)| *has_folders || names_part_files(rest);
            found.extend(folder.outputs.iter().filter(is_inside).map(|(output, _)| *output));
        });
        let below = self.below(matched, |name| !is_passed_over(name));
        found.extend(below.into_iter().flat_map(|at| &self.folders[at].outputs).map(|(output, _)| *output));
        found
    }

    /// Takes out the outputs at or below a glob.
    pub(crate) fn remove(&mut self, glob: &Location) -> Vec<usize> {
        let below = self.below(self.walk(glob, |_, _| {}), |_| true);
        let removed = below.into_iter().flat_map(|at| std::mem::take(&mut self.folders[at]).outputs);
        removed.map(|(output, _)| output).collect()
    }

    /// The folders that a glob matches. `pass` sees each on the way, with the names that are left.
    fn walk(&self, glob: &Location, mut pass: impl FnMut(&Folder, &[String])) -> Vec<usize> {
        let mut matched = Vec::from_iter(self.roots.get(&glob.root).copied());
        for (depth, name) in glob.names.iter().enumerate() {
            let folders = matched.iter().map(|at| &self.folders[*at]);
            folders.clone().for_each(|folder| pass(folder, &glob.names[depth..]));
            matched = match is_glob(name) {
                false => folders.filter_map(|folder| folder.children.get(name).copied()).collect(),
                true => matching(folders, name),
            };
        }
        matched
    }

    fn below(&self, mut folders: Vec<usize>, enters: impl Fn(&str) -> bool) -> Vec<usize> {
        let mut next = 0;
        while let Some(at) = folders.get(next) {
            folders.extend(self.folders[*at].children.iter().filter(|(name, _)| enters(name)).map(|(_, at)| *at));
            next += 1;
        }
        folders
    }
}

fn matching<'a>(folders: impl Iterator<Item = &'a Folder>, pattern: &str) -> Vec<usize> {
    let start = &pattern[..pattern.find(['*', '?', '[', '\\']).unwrap_or_default()];
    let candidates = folders
        .flat_map(|folder| folder.children.range(start.to_owned()..).take_while(|(name, _)| name.starts_with(start)));
    let mut candidates = candidates.filter(|(name, _)| !is_passed_over(name)).peekable();
    let Some(matcher) = candidates.peek().and_then(|_| name_matcher(pattern).ok()) else { return Vec::new() };
    // Only `*` is sure to match a value that nobody has given.
    let is_sure = |name: &str| !pattern.contains(['?', '[']) || !name.contains(is_symbol) || name == pattern;
    candidates.filter(|(name, _)| is_sure(name) && matcher.is_match(name)).map(|(_, at)| *at).collect()
}

/// Hadoop's loaders skip these inside a folder.
fn is_passed_over(name: &str) -> bool {
    name.starts_with(['_', '.'])
}

fn names_part_files(names: &[String]) -> bool {
    let [name] = names else { return false };
    let matches = || name_matcher(name).is_ok_and(|matcher| PART_FILES.iter().any(|file| matcher.is_match(file)));
    name.starts_with("part-") || name == "*" || is_glob(name) && matches()
}
