//! The one answer to "do these paths overlap?".

use std::collections::BTreeMap;
use std::ops::Bound;
use std::path::{Path, PathBuf};

/// Paths, each of which stands for a file or for a folder with all that is in it, and a value for each.
///
/// Paths are compared name by name, so they must be spelled alike. A run resolves their links first, with
/// `snout_storage::resolve`. Analysis cannot look at links, and only normalises them.
#[derive(Clone, Debug)]
pub struct PathMap<V = ()>(BTreeMap<PathBuf, V>);

impl<V> Default for PathMap<V> {
    fn default() -> Self {
        PathMap(BTreeMap::new())
    }
}

impl FromIterator<PathBuf> for PathMap {
    fn from_iter<I: IntoIterator<Item = PathBuf>>(paths: I) -> Self {
        PathMap(paths.into_iter().map(|path| (path, ())).collect())
    }
}

impl<V> PathMap<V> {
    /// A path that is there already keeps its first value.
    pub fn insert(&mut self, path: PathBuf, value: V) {
        self.0.entry(path).or_insert(value);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The value of this very path.
    pub fn get(&self, path: &Path) -> Option<&V> {
        self.0.get(path)
    }

    /// The nearest entry that is the path or a folder above it.
    pub fn holding(&self, path: &Path) -> Option<(&PathBuf, &V)> {
        path.ancestors().find_map(|ancestor| self.0.get_key_value(ancestor))
    }

    /// The first entry that is the path or lies below it.
    pub fn within(&self, path: &Path) -> Option<(&PathBuf, &V)> {
        // Paths sort name by name, so all that is in a folder comes straight after the folder.
        let (next, value) = self.0.range::<Path, _>((Bound::Included(path), Bound::Unbounded)).next()?;
        next.starts_with(path).then_some((next, value))
    }

    /// Whether a change to the path could change an entry, or the other way round.
    pub fn overlaps(&self, path: &Path) -> bool {
        self.holding(path).is_some() || self.within(path).is_some()
    }
}
