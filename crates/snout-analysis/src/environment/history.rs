//! A map that remembers what each name meant before each statement.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use snout_data::Name;

#[derive(Debug)]
pub(crate) struct History<T> {
    /// In the order of their statements.
    meanings: Vec<Meaning<T>>,
    /// For each name, the indexes of its meanings.
    by_name: FxHashMap<Name, SmallVec<[u32; 2]>>,
}

#[derive(Debug)]
struct Meaning<T> {
    name: Name,
    statement: usize,
    /// The statement that gives the name its next meaning.
    replaced_by: usize,
    value: T,
}

impl<T> Default for History<T> {
    fn default() -> Self {
        History { meanings: Vec::new(), by_name: FxHashMap::default() }
    }
}

impl<T> History<T> {
    pub(crate) fn reserve(&mut self, names: usize) {
        self.meanings.reserve(names);
        self.by_name.reserve(names);
    }

    /// Gives a name its meaning for the statements after this one.
    pub(crate) fn set(&mut self, name: Name, statement: usize, value: T) {
        let own = self.by_name.entry(name.clone()).or_default();
        if let Some(last) = own.last() {
            self.meanings[*last as usize].replaced_by = statement;
        }
        own.push(self.meanings.len() as u32);
        self.meanings.push(Meaning { name, statement, replaced_by: usize::MAX, value });
    }

    pub(crate) fn before(&self, name: &str, statement: usize) -> Option<&T> {
        Some(&self.meaning_before(name, statement)?.value)
    }

    /// The statement that gave a name the meaning that it has before this one.
    pub(crate) fn setter(&self, name: &str, statement: usize) -> Option<usize> {
        Some(self.meaning_before(name, statement)?.statement)
    }

    fn meaning_before(&self, name: &str, statement: usize) -> Option<&Meaning<T>> {
        let own = self.by_name.get(name)?;
        let earlier = own.partition_point(|index| self.meanings[*index as usize].statement < statement);
        Some(&self.meanings[*own[..earlier].last()? as usize])
    }

    /// Every name with its meaning, in the order in which the meanings were given.
    pub(crate) fn all_before(&self, statement: usize) -> impl DoubleEndedIterator<Item = (&Name, &T)> {
        let meanings = &self.meanings[..self.meanings.partition_point(|meaning| meaning.statement < statement)];
        meanings
            .iter()
            .filter(move |meaning| meaning.replaced_by >= statement)
            .map(|meaning| (&meaning.name, &meaning.value))
    }
}
