//! The files that a run sees.

mod compression;
mod error;
mod glob;
mod input;
mod locate;
mod output;
mod overlay;
mod staging;
mod tree;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use compression::Compression;
pub use error::FileError;
pub(crate) use glob::split_list;
pub use input::InputFile;
pub use locate::without_file_scheme;
use locate::{Place, local_root, mapped, normalize, split_scheme};
pub(crate) use locate::{file_uri, segments};
pub use output::Output;
use overlay::Overlay;

/// How Hadoop reads the text of a path. None of these looks at a file.
pub mod spelling {
    pub use super::glob::{expand_braces, is_glob, name_matcher, split_list};
    pub use super::locate::{segments, split_scheme};
}

/// The real files, or an overlay on them. Its clones share one overlay.
///
/// Its methods take a path as a script writes it, and the `folder` that `cd` had moved to, if any.
#[derive(Clone, Debug)]
pub struct FileSystem {
    working_folder: PathBuf,
    mappings: Arc<BTreeMap<String, PathBuf>>,
    changes_anywhere: bool,
    compression: Option<Compression>,
    overlay: Option<Arc<Mutex<Overlay>>>,
}

/// The real files, seen from the process's own folder.
impl Default for FileSystem {
    fn default() -> FileSystem {
        FileSystem::real(".")
    }
}

impl FileSystem {
    /// Relative paths begin in `working_folder`.
    pub fn real(working_folder: impl AsRef<Path>) -> FileSystem {
        let folder = working_folder.as_ref();
        let working_folder = normalize(&std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned()));
        FileSystem {
            working_folder,
            mappings: Arc::default(),
            changes_anywhere: false,
            compression: None,
            overlay: None,
        }
    }

    /// Reads the real files, but keeps every change to itself until its last clone is dropped.
    pub fn overlay(working_folder: impl AsRef<Path>) -> FileSystem {
        FileSystem { overlay: Some(Arc::default()), ..FileSystem::real(working_folder) }
    }

    /// Sets the local paths that stand for a script's prefixes, globs and table names.
    pub fn with_mappings(self, mappings: impl IntoIterator<Item = (String, PathBuf)>) -> FileSystem {
        let absolute = |(remote, local)| (remote, normalize(&self.working_folder.join::<PathBuf>(local)));
        FileSystem { mappings: Arc::new(mappings.into_iter().map(absolute).collect()), ..self }
    }

    /// Says whether it may delete, move and overwrite outside the working folder and the mapped paths.
    pub fn with_changes_anywhere(self, changes_anywhere: bool) -> FileSystem {
        FileSystem { changes_anywhere, ..self }
    }

    /// Sets the compression that Pig's properties ask for, which wins over the ending of an output's name.
    pub fn with_compression(self, compression: Option<Compression>) -> FileSystem {
        FileSystem { compression, ..self }
    }

    pub fn working_folder(&self) -> &Path {
        &self.working_folder
    }

    pub fn is_overlay(&self) -> bool {
        self.overlay.is_some()
    }

    pub(crate) fn is_mapped(&self, path: &str, folder: Option<&Path>) -> bool {
        self.place(path, folder, true).is_ok_and(|place| place.mapped)
    }

    fn overlaid(&self) -> Option<MutexGuard<'_, Overlay>> {
        self.overlay.as_ref().map(|overlay| overlay.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn place(&self, written: &str, folder: Option<&Path>, reading: bool) -> Result<Place, FileError> {
        let path = without_file_scheme(written);
        if path.is_empty() {
            return Err(FileError::Invalid("the path is empty".into()));
        }
        let full = match folder {
            Some(folder) if split_scheme(path).is_none() && !Path::new(path).has_root() => {
                format!("{}/{path}", without_file_scheme(&folder.to_string_lossy()))
            }
            _ => path.to_owned(),
        };
        let by_mapping = |reading| [&full, path].into_iter().find_map(|text| mapped(&self.mappings, text, reading));
        // What a preview has stored at a remote path comes before a sample that stands for many paths.
        let in_overlay = || {
            let rest = segments(&full).join("/").replace(':', "").replace("..", "_");
            Some(Place { base: self.overlaid()?.scratch().ok()?.join("remote"), rest, mapped: false })
        };
        if split_scheme(&full).is_none() {
            return Ok(by_mapping(reading).unwrap_or(Place {
                base: self.working_folder.clone(),
                rest: full,
                mapped: false,
            }));
        }
        by_mapping(false)
            .or_else(|| {
                in_overlay().filter(|place| !reading || self.matches(place).is_ok_and(|found| !found.is_empty()))
            })
            .or_else(|| by_mapping(reading))
            .ok_or(FileError::Remote(full))
    }

    /// The local path that is read for a path, which is not taken as a glob.
    pub fn source(&self, written: &str, folder: Option<&Path>) -> Result<PathBuf, FileError> {
        Ok(self.place(written, folder, true)?.path())
    }

    /// The local path that is changed for a path, which is not taken as a glob.
    pub(crate) fn target(&self, written: &str, folder: Option<&Path>) -> Result<PathBuf, FileError> {
        Ok(self.place(written, folder, false)?.path())
    }

    /// The files and folders that a glob matches, in the order of their paths.
    pub fn glob(&self, written: &str, folder: Option<&Path>, reading: bool) -> Result<Vec<PathBuf>, FileError> {
        self.matches(&self.place(written, folder, reading)?)
    }

    /// Refuses to delete, move or replace what the script's author may not have meant on this machine.
    pub(crate) fn guard(&self, path: &Path) -> Result<(), FileError> {
        if self.changes_anywhere || self.is_overlay() {
            return Ok(());
        }
        // A link is itself deleted or replaced, but the links on the way to it are followed.
        let followed = |path: &Path| path.canonicalize().ok();
        let unfollowed = |path: &Path| Some(followed(path.parent()?)?.join(path.file_name()?));
        let allowed = || {
            let (real, working) = (unfollowed(path)?, followed(&self.working_folder)?);
            let roots = self.mappings.values().map(|local| local_root(local));
            let mut roots = roots.flat_map(|root| [followed(root), unfollowed(root)]).flatten();
            let holds_working_folder = working.starts_with(&real) || self.working_folder.starts_with(path);
            Some(!holds_working_folder && (real.starts_with(&working) || roots.any(|root| real.starts_with(root))))
        };
        if allowed() == Some(true) { Ok(()) } else { Err(FileError::Protected(path.display().to_string())) }
    }
}
