//! Looking at and changing local paths, through the overlay if there is one.

use std::collections::BTreeSet;
use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Component, Path, PathBuf};

use snout_paths::{expand_braces, is_glob, name_matcher, normalize};

use super::locate::Place;
use super::staging::{self, Staging};
use super::{FileError, FileSystem};

impl FileSystem {
    /// Where the contents of a path really are, unless the overlay has deleted it.
    pub fn physical(&self, path: &Path) -> Option<PathBuf> {
        self.overlaid().map_or_else(|| Some(path.to_owned()), |overlay| overlay.physical(path))
    }

    /// What the overlay has changed: each path, with its links resolved, and where its contents are unless deleted.
    pub fn changes(&self) -> Vec<(PathBuf, Option<PathBuf>)> {
        self.overlaid().map(|overlay| overlay.changes()).unwrap_or_default()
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
        let physical = self.physical(folder).ok_or_else(|| FileError::Missing(folder.display().to_string()))?;
        let names = fs::read_dir(physical).and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
        let mut names: Vec<_> = names.map_err(FileError::at(folder))?;
        names.retain(|name: &std::ffi::OsString| {
            let name = name.to_string_lossy();
            !(name.starts_with(staging::PREFIX) || name.starts_with('.') && name.ends_with(".crc"))
        });
        let mut paths: BTreeSet<_> = names.iter().map(|name| folder.join(name)).collect();
        let changed = self.overlaid().map(|overlay| overlay.changed_in(folder)).unwrap_or_default();
        for path in changed {
            if self.exists(&path) {
                paths.insert(path);
            } else {
                paths.remove(&path);
            }
        }
        Ok(paths.into_iter().collect())
    }

    /// A path and all that is below it, depth first, without what `enter` refuses. It ends where a link leads back.
    pub(crate) fn walk(
        &self,
        root: &Path,
        enter: fn(&Path) -> bool,
    ) -> impl Iterator<Item = Result<PathBuf, FileError>> + use<'_> {
        let (mut pending, mut above) = (vec![(root.to_owned(), 0)], Vec::new());
        std::iter::from_fn(move || {
            let (path, depth) = pending.pop()?;
            if !self.is_folder(&path) {
                return Some(Ok(path));
            }
            above.truncate(depth);
            let physical = self.physical(&path).filter(|physical| physical.is_symlink() || !self.is_overlay());
            let real = physical.and_then(|physical| physical.canonicalize().ok());
            if real.is_some() && above.contains(&real) {
                return Some(Err(FileError::Invalid(format!("`{}` is a link to a folder above it", path.display()))));
            }
            above.push(real);
            Some(self.children(&path).map(|children| {
                pending.extend(children.into_iter().rev().filter(|child| enter(child)).map(|child| (child, depth + 1)));
                path
            }))
        })
    }

    pub(super) fn matches(&self, place: &Place) -> Result<Vec<PathBuf>, FileError> {
        let mut all = BTreeSet::new();
        for pattern in expand_braces(&place.rest)? {
            let mut found = vec![place.base.clone()];
            for component in Path::new(&pattern).components() {
                let name = component.as_os_str().to_string_lossy();
                if !matches!(component, Component::Normal(_)) || !(is_glob(&name) || name.contains('\\')) {
                    found.iter_mut().for_each(|path| *path = normalize(&path.join(component)));
                    continue;
                }
                let matcher = name_matcher(&name)?;
                let folders = found.iter().filter(|path| self.is_folder(path));
                found = folders.map(|folder| self.children(folder)).collect::<Result<Vec<_>, _>>()?.concat();
                found.retain(|path| path.file_name().is_some_and(|name| matcher.is_match(name)));
            }
            all.extend(found.into_iter().filter(|path| self.exists(path)));
        }
        Ok(all.into_iter().collect())
    }

    /// Makes a folder and those above it.
    pub(crate) fn make_folder(&self, folder: &Path) -> Result<(), FileError> {
        if !self.is_overlay() {
            return fs::create_dir_all(folder).map_err(FileError::at(folder));
        }
        if self.exists(folder) {
            let in_the_way = || FileError::Invalid(format!("`{}` is not a folder", folder.display()));
            return if self.is_folder(folder) { Ok(()) } else { Err(in_the_way()) };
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
        match self.overlaid() {
            Some(mut overlay) => overlay.scratch().and_then(Staging::new),
            None => Staging::new(nearest),
        }
        .map_err(FileError::at(target))
    }

    /// Puts what was staged in the place of `target`.
    pub(crate) fn install(&self, staging: Staging, target: &Path) -> Result<(), FileError> {
        self.make_room(target)?;
        if let Some(mut overlay) = self.overlaid() {
            let kept = staging.keep().map_err(FileError::at(target))?;
            overlay.redirect(target, Some(kept));
            return Ok(());
        }
        staging.replace(target).map_err(FileError::at(target))?;
        remove_checksum(target);
        self.note_written(target);
        Ok(())
    }

    fn make_room(&self, target: &Path) -> Result<(), FileError> {
        if self.exists(target) {
            self.guard(target)
        } else {
            target.parent().map_or(Ok(()), |parent| self.make_folder(parent))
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
        let removed = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
        remove_checksum(path);
        removed.map_err(FileError::at(path))
    }

    pub(crate) fn copy(&self, from: &Path, to: &Path) -> Result<(), FileError> {
        if self.is_overlay() {
            self.make_room(to)?;
            self.overlaid().iter_mut().for_each(|overlay| overlay.copy(from, to));
            return Ok(());
        }
        let to = &self.resolve(to);
        let staging = self.stage(to)?;
        for path in self.walk(from, |_| true) {
            let path = path?;
            let copy = normalize(&staging.path().join(path.strip_prefix(from).unwrap_or(&path)));
            match path.metadata() {
                Ok(metadata) if metadata.is_dir() => fs::create_dir(copy),
                Ok(metadata) if metadata.is_file() => fs::copy(&path, copy).map(drop),
                other => other.and(Err(io::Error::other("not a regular file"))),
            }
            .map_err(|error| {
                FileError::Invalid(format!("cannot copy {} to {}: {error}", path.display(), to.display()))
            })?;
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

/// A checksum that the real Pig left would make it refuse a later file of the same name.
fn remove_checksum(path: &Path) {
    if let Some(name) = path.file_name() {
        _ = fs::remove_file(path.with_file_name(format!(".{}.crc", name.display())));
    }
}
