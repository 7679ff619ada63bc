//! Looking at and changing local paths, through the overlay if there is one.

use std::collections::BTreeSet;
use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Component, Path, PathBuf};

use snout_paths::{expand_braces, is_glob, name_matcher, normalize};

use super::locate::LocalPattern;
use super::staging::{self, Staging};
use super::{FileError, FileSystem};

impl FileSystem {
    /// Where the contents of a path really are, unless the overlay has deleted it.
    pub fn physical(&self, path: &Path) -> Option<PathBuf> {
        match self.overlaid() {
            Some(overlay) => overlay.physical(path),
            None => Some(path.to_owned()),
        }
    }

    /// What the overlay has changed: each path, with its links resolved, and where its contents are unless deleted.
    pub fn changes(&self) -> Vec<(PathBuf, Option<PathBuf>)> {
        match self.overlaid() {
            Some(overlay) => overlay.changes(),
            None => Vec::new(),
        }
    }

    /// Where a path leads, through the links that the overlay has not deleted or replaced.
    pub(crate) fn resolve(&self, path: &Path) -> PathBuf {
        match self.overlaid() {
            Some(overlay) => overlay.resolve(path),
            None => super::resolve(path),
        }
    }

    pub(crate) fn metadata(&self, path: &Path) -> Option<Metadata> {
        self.physical(path)?.metadata().ok()
    }

    /// A link exists even if what it points to does not.
    pub(crate) fn exists(&self, path: &Path) -> bool {
        self.physical(path).is_some_and(|physical| physical.symlink_metadata().is_ok())
    }

    pub(crate) fn is_folder(&self, path: &Path) -> bool {
        self.metadata(path).is_some_and(|metadata| metadata.is_dir())
    }

    /// What is directly in a folder, by name. Hadoop's checksum files and our staging folders are left out.
    pub fn children(&self, folder: &Path) -> Result<Vec<PathBuf>, FileError> {
        let Some(physical) = self.physical(folder) else {
            return Err(FileError::Missing(folder.display().to_string()));
        };
        let mut paths = BTreeSet::new();
        for entry in fs::read_dir(physical).map_err(FileError::at(folder))? {
            let name = entry.map_err(FileError::at(folder))?.file_name();
            if !is_bookkeeping(&name.to_string_lossy()) {
                paths.insert(folder.join(name));
            }
        }
        let changed = match self.overlaid() {
            Some(overlay) => overlay.changed_in(folder),
            None => Vec::new(),
        };
        for path in changed {
            if self.exists(&path) {
                paths.insert(path);
            } else {
                paths.remove(&path);
            }
        }
        Ok(paths.into_iter().collect())
    }

    /// A path and all that is below it, depth first, without what `enter` refuses.
    /// A link that leads back up is an error.
    pub(crate) fn walk(&self, root: &Path, enter: fn(&Path) -> bool) -> Walk<'_> {
        Walk { files: self, enter, pending: vec![(root.to_owned(), 0)], above: Vec::new() }
    }

    pub(super) fn matches(&self, local: &LocalPattern) -> Result<Vec<PathBuf>, FileError> {
        let mut all = BTreeSet::new();
        for pattern in expand_braces(&local.rest)? {
            let mut found = vec![local.base.clone()];
            for component in Path::new(&pattern).components() {
                let name = component.as_os_str().to_string_lossy();
                if matches!(component, Component::Normal(_)) && (is_glob(&name) || name.contains('\\')) {
                    found = self.matching_children(&found, &name)?;
                    continue;
                }
                for path in &mut found {
                    *path = normalize(&path.join(component));
                }
            }
            all.extend(found.into_iter().filter(|path| self.exists(path)));
        }
        Ok(all.into_iter().collect())
    }

    fn matching_children(&self, parents: &[PathBuf], glob: &str) -> Result<Vec<PathBuf>, FileError> {
        let matcher = name_matcher(glob)?;
        let mut found = Vec::new();
        for parent in parents {
            if !self.is_folder(parent) {
                continue;
            }
            for child in self.children(parent)? {
                if matcher.is_match(child.file_name().unwrap_or_default()) {
                    found.push(child);
                }
            }
        }
        Ok(found)
    }

    /// Makes a folder and those above it.
    pub(crate) fn make_folder(&self, folder: &Path) -> Result<(), FileError> {
        if !self.is_overlay() {
            return fs::create_dir_all(folder).map_err(FileError::at(folder));
        }
        if self.is_folder(folder) {
            return Ok(());
        }
        if self.exists(folder) {
            return Err(FileError::Invalid(format!("`{}` is not a folder", folder.display())));
        }
        let staging = self.stage(folder)?;
        fs::create_dir(staging.path()).map_err(FileError::at(folder))?;
        self.install(staging, folder)
    }

    /// Makes room for what will become `target`, on the same disk, without making the folders above it yet.
    pub(crate) fn stage(&self, target: &Path) -> Result<Staging, FileError> {
        let nearest = target.ancestors().skip(1).find(|ancestor| self.exists(ancestor)).unwrap_or(target);
        if !self.is_folder(nearest) {
            return Err(FileError::Invalid(format!("`{}` is not a folder", nearest.display())));
        }
        let staging = match self.overlaid() {
            Some(mut overlay) => overlay.scratch().and_then(Staging::new),
            None => Staging::new(nearest),
        };
        staging.map_err(FileError::at(target))
    }

    /// Puts what was staged in the place of `target`.
    pub(crate) fn install(&self, staging: Staging, target: &Path) -> Result<(), FileError> {
        self.make_room(target)?;
        if let Some(mut overlay) = self.overlaid() {
            let kept = staging.keep().map_err(FileError::at(target))?;
            overlay.redirect(target, Some(kept));
            return Ok(());
        }
        tracing::debug!(replaces = target.exists(), "moving a staged file or folder into place");
        staging.replace(target).map_err(FileError::at(target))?;
        remove_checksum(target);
        self.note_written(target);
        Ok(())
    }

    /// Checks that `target` may be replaced, or else makes the folders above it.
    fn make_room(&self, target: &Path) -> Result<(), FileError> {
        if self.exists(target) {
            return self.guard(target);
        }
        match target.parent() {
            Some(parent) => self.make_folder(parent),
            None => Ok(()),
        }
    }

    /// Makes or replaces a file in one step. A link stays, and what it leads to is replaced.
    pub fn write_file(
        &self,
        path: &Path,
        fill: impl FnOnce(&mut File) -> Result<(), FileError>,
    ) -> Result<(), FileError> {
        let path = self.resolve(path);
        if self.is_folder(&path) {
            return Err(FileError::Invalid(format!("`{}` is a folder", path.display())));
        }
        let staging = self.stage(&path)?;
        fill(&mut File::create(staging.path()).map_err(FileError::at(&path))?)?;
        self.install(staging, &path)
    }

    pub fn remove(&self, path: &Path) -> Result<(), FileError> {
        self.guard(path)?;
        if let Some(mut overlay) = self.overlaid() {
            overlay.redirect(path, None);
            return Ok(());
        }
        tracing::debug!(is_folder = path.is_dir(), "deleting a path");
        let removed = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
        remove_checksum(path);
        removed.map_err(FileError::at(path))
    }

    pub(crate) fn copy(&self, from: &Path, to: &Path) -> Result<(), FileError> {
        if self.is_overlay() {
            self.make_room(to)?;
            if let Some(mut overlay) = self.overlaid() {
                overlay.copy(from, to);
            }
            return Ok(());
        }
        let to = &self.resolve(to);
        let staging = self.stage(to)?;
        for path in self.walk(from, |_| true) {
            let path = path?;
            let copy = normalize(&staging.path().join(path.strip_prefix(from).unwrap_or(&path)));
            if let Err(error) = copy_entry(&path, &copy) {
                return Err(FileError::Invalid(format!("cannot copy {} to {}: {error}", path.display(), to.display())));
            }
        }
        self.install(staging, to)
    }

    pub(crate) fn rename(&self, from: &Path, to: &Path) -> Result<(), FileError> {
        self.guard(from)?;
        if !self.is_overlay() {
            self.make_room(to)?;
            match fs::rename(from, to) {
                Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {}
                Err(error) => return Err(FileError::at(from)(error)),
                Ok(()) => {
                    remove_checksum(from);
                    remove_checksum(to);
                    self.note_written(to);
                    return Ok(());
                }
            }
        }
        self.copy(from, to)?;
        self.remove(from)
    }
}

/// See [`FileSystem::walk`].
pub(crate) struct Walk<'a> {
    files: &'a FileSystem,
    enter: fn(&Path) -> bool,
    /// The paths that are still to come, last first, each with its depth.
    pending: Vec<(PathBuf, usize)>,
    /// The real path of each folder above the next path, where a link could lead back to it.
    above: Vec<Option<PathBuf>>,
}

impl Walk<'_> {
    fn open_folder(&mut self, folder: &Path, depth: usize) -> Result<(), FileError> {
        self.above.truncate(depth);
        let real = match self.files.physical(folder) {
            Some(physical) if physical.is_symlink() || !self.files.is_overlay() => physical.canonicalize().ok(),
            _ => None,
        };
        if real.is_some() && self.above.contains(&real) {
            return Err(FileError::Invalid(format!("`{}` is a link to a folder above it", folder.display())));
        }
        self.above.push(real);
        for child in self.files.children(folder)?.into_iter().rev() {
            if (self.enter)(&child) {
                self.pending.push((child, depth + 1));
            }
        }
        Ok(())
    }
}

impl Iterator for Walk<'_> {
    type Item = Result<PathBuf, FileError>;

    fn next(&mut self) -> Option<Self::Item> {
        let (path, depth) = self.pending.pop()?;
        if self.files.is_folder(&path)
            && let Err(error) = self.open_folder(&path, depth)
        {
            return Some(Err(error));
        }
        Some(Ok(path))
    }
}

/// Whether a name is that of one of snout's staging folders or Hadoop's checksum files.
fn is_bookkeeping(name: &str) -> bool {
    name.starts_with(staging::PREFIX) || (name.starts_with('.') && name.ends_with(".crc"))
}

/// Copies one file, or makes one empty folder.
fn copy_entry(from: &Path, to: &Path) -> io::Result<()> {
    let metadata = from.metadata()?;
    if metadata.is_dir() {
        return fs::create_dir(to);
    }
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    fs::copy(from, to)?;
    Ok(())
}

/// A checksum that the real Pig left would make it refuse a later file of the same name.
fn remove_checksum(path: &Path) {
    if let Some(name) = path.file_name() {
        _ = fs::remove_file(path.with_file_name(format!(".{}.crc", name.display())));
    }
}
