//! A map that remembers what each name meant before each statement.

use rustc_hash::FxHashMap;
use snout_data::Name;

#[derive(Debug)]
pub(crate) struct History<T> {
    entries: Vec<Entry<T>>,
    latest: FxHashMap<Name, usize>,
}

#[derive(Debug)]
struct Entry<T> {
    name: Name,
    statement: usize,
    value: T,
    /// The entry that this one replaces.
    earlier: Option<usize>,
}

impl<T> Default for History<T> {
    fn default() -> Self {
        History { entries: Vec::new(), latest: FxHashMap::default() }
    }
}

impl<T> History<T> {
    /// Gives a name its meaning for the statements after this one.
    pub(crate) fn set(&mut self, name: Name, statement: usize, value: T) {
        let earlier = self.latest.insert(name.clone(), self.entries.len());
        self.entries.push(Entry { name, statement, value, earlier });
    }

    pub(crate) fn before(&self, name: &str, statement: usize) -> Option<&T> {
        Some(&self.entry_before(name, statement)?.value)
    }

    /// The statement that gave a name the meaning that it has before this one.
    pub(crate) fn setter(&self, name: &str, statement: usize) -> Option<usize> {
        Some(self.entry_before(name, statement)?.statement)
    }

    fn entry_before(&self, name: &str, statement: usize) -> Option<&Entry<T>> {
        let mut entry = &self.entries[*self.latest.get(name)?];
        while entry.statement >= statement {
            entry = &self.entries[entry.earlier?];
        }
        Some(entry)
    }

    /// Every name with its meaning, in the order in which they got them.
    pub(crate) fn all_before(&self, statement: usize) -> Vec<(&Name, &T)> {
        let entries = &self.entries[..self.entries.partition_point(|entry| entry.statement < statement)];
        let mut current = vec![true; entries.len()];
        entries.iter().filter_map(|entry| entry.earlier).for_each(|earlier| current[earlier] = false);
        entries
            .iter()
            .zip(current)
            .filter(|(_, current)| *current)
            .map(|(entry, _)| (&entry.name, &entry.value))
            .collect()
    }
}
