//! Changes that are remembered instead of made.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::{private_temp_dir, resolve};

/// A table of redirections. What it points to is never changed, so a copy or a move only adds entries.
#[derive(Debug, Default)]
pub(super) struct Overlay {
    /// The links above each key are resolved. `None` marks what has been deleted.
    redirections: BTreeMap<PathBuf, Option<PathBuf>>,
    scratch: Option<TempDir>,
}

impl Overlay {
    /// The temporary folder that holds what has been written.
    pub(super) fn scratch(&mut self) -> io::Result<&Path> {
        let scratch = match self.scratch.take() {
            Some(scratch) => scratch,
            None => private_temp_dir("snout-overlay-")?,
        };
        Ok(self.scratch.insert(scratch).path())
    }

    /// Where the contents of a path really are.
    pub(super) fn physical(&self, path: &Path) -> Option<PathBuf> {
        if self.redirections.is_empty() {
            return Some(path.to_owned());
        }
        let resolved = self.resolve(path);
        match self.redirection_of(&resolved) {
            Some((from, to)) => Some(rebase(&resolved, from, to.as_ref()?)),
            None => Some(path.to_owned()),
        }
    }

    fn redirection_of(&self, resolved: &Path) -> Option<(&PathBuf, &Option<PathBuf>)> {
        resolved.ancestors().find_map(|ancestor| self.redirections.get_key_value(ancestor))
    }

    /// Follows the links on disk, but not those that have been deleted or replaced here.
    pub(super) fn resolve(&self, path: &Path) -> PathBuf {
        let mut resolved = PathBuf::new();
        for component in path.components() {
            resolved.push(component);
            if resolved.is_symlink() && self.redirection_of(&resolved).is_none() {
                resolved = resolve(&resolved);
            }
        }
        resolved
    }

    /// A change to a link is a change to the link itself, so the last name is not followed.
    fn key(&self, path: &Path) -> PathBuf {
        match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) => self.resolve(parent).join(name),
            _ => path.to_owned(),
        }
    }

    pub(super) fn changes(&self) -> Vec<(PathBuf, Option<PathBuf>)> {
        self.redirections.clone().into_iter().collect()
    }

    /// The paths directly in a folder that have been made or deleted.
    pub(super) fn changed_in(&self, folder: &Path) -> Vec<PathBuf> {
        let resolved = self.resolve(folder);
        let changed = self.redirections.keys().filter(|path| path.parent() == Some(&resolved));
        changed.map(|path| rebase(path, &resolved, folder)).collect()
    }

    pub(super) fn redirect(&mut self, path: &Path, physical: Option<PathBuf>) {
        let key = self.key(path);
        self.redirections.retain(|other, _| !other.starts_with(&key));
        self.redirections.insert(key, physical);
    }

    pub(super) fn copy(&mut self, from: &Path, to: &Path) {
        let (from, to) = (&self.resolve(from), &self.key(to));
        let mut copies = Vec::new();
        for (path, physical) in &self.redirections {
            if path.starts_with(from) {
                copies.push((rebase(path, from, to), physical.clone()));
            }
        }
        self.redirect(to, self.physical(from));
        self.redirections.extend(copies);
    }
}

/// Replaces the prefix `from` by `to`.
/// `Path::join` would add a slash after a file's name if nothing follows the prefix.
fn rebase(path: &Path, from: &Path, to: &Path) -> PathBuf {
    to.components().chain(path.components().skip(from.components().count())).collect()
}
