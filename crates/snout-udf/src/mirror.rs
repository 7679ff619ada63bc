//! A private working folder for a child that must see other files than the real one holds.
//!
//! It is made of links to what the script sees, through the overlay if there is one, and to the files that are shipped
//! or cached. So no run puts anything in the user's folder, or finds another run's links there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use snout_storage::{FileSystem, private_temp_dir};
use tempfile::TempDir;

use crate::{Error, Setup, system};

/// What a mirror has under a name, whatever the working folder has there.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum MirroredFile {
    Link(PathBuf),
    ExecutableCopy(PathBuf),
    /// A file that the child does not find at its start, and that is deleted with the mirror.
    Scratch,
}

/// By path from the working folder.
pub(crate) type MirroredFiles = BTreeMap<PathBuf, MirroredFile>;

pub(crate) const CACHE_PROPERTIES: [&str; 2] = ["mapreduce.job.cache.files", "mapred.cache.files"];

/// The files that the job's properties put in the distributed cache, which every child gets.
pub(crate) fn cached_by_properties(setup: &Setup) -> Result<MirroredFiles, Error> {
    let mut entries = MirroredFiles::new();
    for property in CACHE_PROPERTIES {
        let list = setup.properties.get(property).map_or("", String::as_str);
        for written in list.split(',').map(str::trim).filter(|written| !written.is_empty()) {
            add_wanted(&mut entries, setup, written)?;
        }
    }
    Ok(entries)
}

/// Adds a file that is shipped or cached, written as `path#name` or a plain path, unless it is in its place already.
pub(crate) fn add_wanted(entries: &mut MirroredFiles, setup: &Setup, written: &str) -> Result<(), Error> {
    let (path, name) = written.rsplit_once('#').unwrap_or((written, written));
    let source = setup.files.source(path, None);
    let source = source.map_err(|error| Error::unavailable(format!("it needs a file, but {error}")))?;
    let (Some(file), Some(name)) = (setup.existing(&source), Path::new(name).file_name()) else {
        return Err(Error::failed(format!("it needs the file `{path}`, which does not exist")));
    };
    if setup.existing(&setup.working_folder.join(name)).as_ref() == Some(&file) {
        return Ok(());
    }
    let link = MirroredFile::Link(file);
    if *entries.entry(name.into()).or_insert(link.clone()) != link {
        return Err(Error::failed(format!("two different files are wanted under the name `{}`", name.display())));
    }
    Ok(())
}

pub(crate) struct Mirror {
    root: TempDir,
    /// The real working folder, with its links resolved as in the overlay.
    working_folder: PathBuf,
    /// `None` before [`Mirror::fill`] and after [`Mirror::empty`].
    contents: Option<Contents>,
}

struct Contents {
    files: FileSystem,
    /// By absolute path.
    entries: MirroredFiles,
    /// The folders that differ from the real ones, and so cannot be links.
    rebuilt: BTreeSet<PathBuf>,
}

impl Mirror {
    pub(crate) fn is_needed(setup: &Setup, entries: &MirroredFiles) -> bool {
        !entries.is_empty() || !setup.files.changes().is_empty()
    }

    /// A filled mirror, or `None` where the real working folder will do.
    pub(crate) fn if_needed(setup: &Setup, entries: &MirroredFiles) -> Result<Option<Mirror>, Error> {
        if !Mirror::is_needed(setup, entries) {
            return Ok(None);
        }
        let root = private_temp_dir("snout-work-").map_err(cannot_prepare)?;
        tracing::debug!(folder = %root.path().display(), "made a private working folder for a child process");
        let working_folder = dunce::canonicalize(&setup.working_folder).map_err(cannot_prepare)?;
        let mut mirror = Mirror { root, working_folder, contents: None };
        mirror.fill(setup, entries)?;
        Ok(Some(mirror))
    }

    /// What stands for the working folder.
    pub(crate) fn path(&self) -> PathBuf {
        self.counterpart(&self.working_folder)
    }

    pub(crate) fn counterpart(&self, path: &Path) -> PathBuf {
        let names = path.components().filter(|component| matches!(component, Component::Normal(_)));
        self.root.path().join(names.collect::<PathBuf>())
    }

    pub(crate) fn fill(&mut self, setup: &Setup, entries: &MirroredFiles) -> Result<(), Error> {
        let entries: MirroredFiles =
            entries.iter().map(|(name, entry)| (self.working_folder.join(name), entry.clone())).collect();
        let mut rebuilt: BTreeSet<PathBuf> = self.working_folder.ancestors().map(Path::to_owned).collect();
        let changes = setup.files.changes();
        for path in changes.iter().map(|(path, _)| path).chain(entries.keys()) {
            rebuilt.extend(path.ancestors().skip(1).map(Path::to_owned));
        }
        let contents = Contents { files: setup.files.clone(), entries, rebuilt };
        let top = self.working_folder.ancestors().take(system::MIRRORED_LEVELS).last();
        fs::create_dir_all(self.path()).map_err(cannot_prepare)?;
        self.link_children(&contents, top.unwrap_or(&self.working_folder)).map_err(cannot_prepare)?;
        for (path, entry) in &contents.entries {
            // A file below another entry would be made inside the user's own folder, through that entry's link.
            if path.ancestors().skip(1).any(|folder| contents.entries.contains_key(folder)) {
                continue;
            }
            match entry {
                MirroredFile::Link(file) => system::link(file, &self.counterpart(path)),
                MirroredFile::ExecutableCopy(file) => system::copy_as_executable(file, &self.counterpart(path)),
                MirroredFile::Scratch => Ok(()),
            }
            .map_err(cannot_prepare)?;
        }
        self.contents = Some(contents);
        Ok(())
    }

    fn link_children(&self, contents: &Contents, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(self.counterpart(folder))?;
        // A folder above the working folder may be closed to this user, and the way down must be made all the same.
        let mut children: BTreeSet<PathBuf> = contents.files.children(folder).into_iter().flatten().collect();
        children.extend(self.working_folder.ancestors().find(|path| path.parent() == Some(folder)).map(Path::to_owned));
        for child in children {
            if contents.entries.contains_key(&child) {
                continue;
            }
            if contents.rebuilt.contains(&child) {
                self.link_children(contents, &child)?;
            } else if let Some(physical) = contents.files.physical(&child) {
                system::link(&physical, &self.counterpart(&child))?;
            }
        }
        Ok(())
    }

    /// Takes out everything but the working folder itself, in which a warm JVM goes on running.
    ///
    /// What the child has written moves to the real folder, where Pig would have left it, unless this is an overlay.
    pub(crate) fn empty(&mut self) -> io::Result<()> {
        let Some(contents) = self.contents.take() else { return Ok(()) };
        for folder in contents.rebuilt.iter().rev() {
            let counterpart = self.counterpart(folder);
            // What is behind a link is the user's own.
            if counterpart.ancestors().take_while(|path| *path != self.root.path()).any(Path::is_symlink) {
                continue;
            }
            for found in counterpart.read_dir().into_iter().flatten() {
                let found = found?;
                let real = folder.join(found.file_name());
                if self.working_folder.starts_with(&real) {
                    continue;
                }
                let is_ours = contents.entries.contains_key(&real) || contents.rebuilt.contains(&real);
                if !is_ours && !contents.files.is_overlay() {
                    copy_tree(&found.path(), &real)?;
                }
                if found.file_type()?.is_dir() {
                    fs::remove_dir_all(found.path())
                } else {
                    fs::remove_file(found.path())
                }?;
            }
        }
        Ok(())
    }
}

impl Drop for Mirror {
    fn drop(&mut self) {
        _ = self.empty();
    }
}

fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    if system::is_link(from, to) {
        return Ok(());
    }
    let kind = from.symlink_metadata()?.file_type();
    if kind.is_file() {
        fs::copy(from, to)?;
    } else if kind.is_dir() {
        fs::create_dir_all(to)?;
        for child in from.read_dir()? {
            let name = child?.file_name();
            copy_tree(&from.join(&name), &to.join(&name))?;
        }
    }
    Ok(())
}

fn cannot_prepare(error: io::Error) -> Error {
    Error::failed(format!("cannot prepare a temporary working folder: {error}"))
}
