//! Changes that are remembered instead of made.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

/// A table of redirections. What it points to is never changed, so a copy or a move only adds entries.
#[derive(Debug, Default)]
pub(super) struct Overlay {
    /// `None` marks what has been deleted.
    redirections: BTreeMap<PathBuf, Option<PathBuf>>,
    scratch: Option<TempDir>,
}

impl Overlay {
    /// The temporary folder that holds what has been written.
    pub(super) fn scratch(&mut self) -> io::Result<&Path> {
        let scratch = self.scratch.take().map_or_else(|| TempDir::with_prefix("snout-overlay-"), Ok)?;
        Ok(self.scratch.insert(scratch).path())
    }

    /// Where the contents of a path really are.
    pub(super) fn physical(&self, path: &Path) -> Option<PathBuf> {
        match path.ancestors().find_map(|ancestor| self.redirections.get_key_value(ancestor)) {
            Some((from, to)) => Some(rebase(path, from, to.as_ref()?)),
            None => Some(path.to_owned()),
        }
    }

    /// The paths directly in a folder that have been made or deleted.
    pub(super) fn changed_in(&self, folder: &Path) -> Vec<PathBuf> {
        self.redirections.keys().filter(|path| path.parent() == Some(folder)).cloned().collect()
    }

    pub(super) fn redirect(&mut self, path: &Path, physical: Option<PathBuf>) {
        self.redirections.retain(|other, _| !other.starts_with(path));
        self.redirections.insert(path.to_owned(), physical);
    }

    pub(super) fn copy(&mut self, from: &Path, to: &Path) {
        let within = self.redirections.iter().filter(|(path, _)| path.starts_with(from));
        let copies: Vec<_> = within.map(|(path, physical)| (rebase(path, from, to), physical.clone())).collect();
        self.redirect(to, self.physical(from));
        self.redirections.extend(copies);
    }
}

/// Joining an empty path would add a slash, which makes a file unreadable.
fn rebase(path: &Path, from: &Path, to: &Path) -> PathBuf {
    to.components().chain(path.components().skip(from.components().count())).collect()
}
