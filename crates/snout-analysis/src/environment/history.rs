//! A map that remembers what each name meant before each statement.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use snout_data::Name;

#[derive(Debug)]
pub(crate) struct History<T> {
    /// In the order of their statements.
    entries: Vec<Entry<T>>,
    by_name: FxHashMap<Name, SmallVec<[u32; 2]>>,
}

#[derive(Debug)]
struct Entry<T> {
    name: Name,
    statement: usize,
    /// The statement that gives the name its next meaning.
    replaced_by: usize,
    value: T,
}

impl<T> Default for History<T> {
    fn default() -> Self {
        History { entries: Vec::new(), by_name: FxHashMap::default() }
    }
}

impl<T> History<T> {
    pub(crate) fn reserve(&mut self, names: usize) {
        self.entries.reserve(names);
        self.by_name.reserve(names);
    }

    /// Gives a name its meaning for the statements after this one.
    pub(crate) fn set(&mut self, name: Name, statement: usize, value: T) {
        let own = self.by_name.entry(name.clone()).or_default();
        if let Some(last) = own.last() {
            self.entries[*last as usize].replaced_by = statement;
        }
        own.push(self.entries.len() as u32);
        self.entries.push(Entry { name, statement, replaced_by: usize::MAX, value });
    }

    pub(crate) fn before(&self, name: &str, statement: usize) -> Option<&T> {
        Some(&self.entry_before(name, statement)?.value)
    }

    /// The statement that gave a name the meaning that it has before this one.
    pub(crate) fn setter(&self, name: &str, statement: usize) -> Option<usize> {
        Some(self.entry_before(name, statement)?.statement)
    }

    fn entry_before(&self, name: &str, statement: usize) -> Option<&Entry<T>> {
        let own = self.by_name.get(name)?;
        let earlier = own.partition_point(|index| self.entries[*index as usize].statement < statement);
        Some(&self.entries[*own[..earlier].last()? as usize])
    }

    /// Every name with its meaning, in the order in which they got them.
    pub(crate) fn all_before(&self, statement: usize) -> impl DoubleEndedIterator<Item = (&Name, &T)> {
        let entries = &self.entries[..self.entries.partition_point(|entry| entry.statement < statement)];
        entries.iter().filter(move |entry| entry.replaced_by >= statement).map(|entry| (&entry.name, &entry.value))
    }
}
