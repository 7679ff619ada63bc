//! Finds the outputs that a glob certainly reads, without looking at the others.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use snout_paths::{is_glob, name_matcher};

use super::location::{Location, is_symbol};

/// The names that a storer gives the first file of its folder.
const PART_FILES: [&str; 4] = ["part-m-00000", "part-r-00000", "part-m-00000.avro", "part-r-00000.avro"];

/// A tree of folder names. Each folder holds the caller's numbers for the outputs that are stored there.
#[derive(Debug, Default)]
pub(crate) struct OutputIndex {
    roots: FxHashMap<String, usize>,
    folders: Vec<IndexedFolder>,
}

#[derive(Debug, Default)]
struct IndexedFolder {
    children: BTreeMap<String, usize>,
    outputs: Vec<IndexedOutput>,
}

#[derive(Debug)]
struct IndexedOutput {
    number: usize,
    has_subfolders: bool,
}

impl OutputIndex {
    pub(crate) fn insert(&mut self, location: &Location, number: usize, has_subfolders: bool) {
        let mut folder = *self.roots.entry(location.root.clone()).or_insert(self.folders.len());
        self.create_if_new(folder);
        for name in &location.names {
            let new_folder = self.folders.len();
            folder = *self.folders[folder].children.entry(name.clone()).or_insert(new_folder);
            self.create_if_new(folder);
        }
        self.folders[folder].outputs.push(IndexedOutput { number, has_subfolders });
    }

    fn create_if_new(&mut self, folder: usize) {
        if folder == self.folders.len() {
            self.folders.push(IndexedFolder::default());
        }
    }

    /// The outputs at or below a glob, and those whose own files the glob names.
    pub(crate) fn read_by(&self, glob: &Location) -> Vec<usize> {
        let mut found = Vec::new();
        let mut matched = self.root_of(glob);
        for (depth, name) in glob.names.iter().enumerate() {
            for folder in &matched {
                for output in &self.folders[*folder].outputs {
                    if output.has_subfolders || names_part_files(&glob.names[depth..]) {
                        found.push(output.number);
                    }
                }
            }
            matched = self.matching_children(&matched, name);
        }
        for folder in self.with_descendants(matched, HiddenFolders::Skip) {
            for output in &self.folders[folder].outputs {
                found.push(output.number);
            }
        }
        found
    }

    /// Takes out the outputs at or below a glob.
    pub(crate) fn remove(&mut self, glob: &Location) -> Vec<usize> {
        let mut matched = self.root_of(glob);
        for name in &glob.names {
            matched = self.matching_children(&matched, name);
        }
        let mut removed = Vec::new();
        for folder in self.with_descendants(matched, HiddenFolders::Include) {
            for output in std::mem::take(&mut self.folders[folder]).outputs {
                removed.push(output.number);
            }
        }
        removed
    }

    fn root_of(&self, glob: &Location) -> Vec<usize> {
        Vec::from_iter(self.roots.get(&glob.root).copied())
    }

    fn matching_children(&self, folders: &[usize], pattern: &str) -> Vec<usize> {
        let mut matched = Vec::new();
        if !is_glob(pattern) {
            for folder in folders {
                matched.extend(self.folders[*folder].children.get(pattern));
            }
            return matched;
        }
        let candidates = self.children_with_prefix_of(folders, pattern);
        // Compiling a pattern is the costly part, and most globs have no candidate.
        if candidates.is_empty() {
            return matched;
        }
        let Ok(matcher) = name_matcher(pattern) else { return matched };
        for (name, child) in candidates {
            // Only `*` is certain to match the value of an unset parameter.
            let is_uncertain = pattern.contains(['?', '[']) && name.contains(is_symbol) && name != pattern;
            if !is_uncertain && matcher.is_match(name) {
                matched.push(child);
            }
        }
        matched
    }

    /// The children that are not hidden, and whose names start with the text before a pattern's first wildcard.
    fn children_with_prefix_of(&self, folders: &[usize], pattern: &str) -> Vec<(&str, usize)> {
        let prefix = &pattern[..pattern.find(['*', '?', '[', '\\']).unwrap_or_default()];
        let mut children = Vec::new();
        for folder in folders {
            for (name, child) in self.folders[*folder].children.range(prefix.to_owned()..) {
                if !name.starts_with(prefix) {
                    break;
                }
                if !is_hidden(name) {
                    children.push((name.as_str(), *child));
                }
            }
        }
        children
    }

    fn with_descendants(&self, mut folders: Vec<usize>, hidden: HiddenFolders) -> Vec<usize> {
        let mut next = 0;
        while let Some(folder) = folders.get(next).copied() {
            for (name, child) in &self.folders[folder].children {
                if hidden == HiddenFolders::Include || !is_hidden(name) {
                    folders.push(*child);
                }
            }
            next += 1;
        }
        folders
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum HiddenFolders {
    Include,
    Skip,
}

/// Loaders skip such names inside a folder. See Pig's `MapRedUtil.hiddenFileFilter`.
fn is_hidden(name: &str) -> bool {
    name.starts_with(['_', '.'])
}

/// Whether the rest of a glob, below an output's folder, names the files that a storer writes.
fn names_part_files(names: &[String]) -> bool {
    let [name] = names else { return false };
    if name.starts_with("part-") || name == "*" {
        return true;
    }
    if !is_glob(name) {
        return false;
    }
    let Ok(matcher) = name_matcher(name) else { return false };
    PART_FILES.iter().any(|file| matcher.is_match(file))
}
