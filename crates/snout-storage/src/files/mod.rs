//! The files that a run sees.

mod compression;
mod error;
mod footprint;
mod guard;
mod hadoop_snappy;
mod input;
mod links;
mod locate;
mod output;
mod overlay;
mod staging;
mod tree;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use compression::Compression;
pub use error::{FileError, Protection};
pub use guard::{Confinement, Overwrite};
pub use input::InputFile;
pub use links::{resolve, resolve_parent};
use locate::{LocalPattern, mapped};
pub use output::{JobProperties, Output};
use overlay::Overlay;
use snout_functions::properties::Properties;
use snout_paths::{PathMap, normalize, segments, split_scheme, without_file_scheme};
pub use staging::{private_temp_dir, private_temp_dir_in};

/// The real files, or an overlay on them. Its clones share one overlay.
///
/// Its methods take a path as a script writes it, and the `folder` that `cd` had moved to, if any.
#[derive(Clone, Debug)]
pub struct FileSystem {
    working_folder: PathBuf,
    mappings: Arc<BTreeMap<String, PathBuf>>,
    confinement: Confinement,
    /// What this run has put on disk, with links resolved. None of it is a sample.
    written: Arc<Mutex<PathMap>>,
    properties: Properties,
    overlay: Option<Arc<Mutex<Overlay>>>,
    is_rehearsal: bool,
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
            confinement: Confinement::Project(working_folder.clone()),
            working_folder,
            mappings: Arc::default(),
            written: Arc::default(),
            properties: Properties::default(),
            overlay: None,
            is_rehearsal: false,
        }
    }

    /// Reads the real files, but keeps every change to itself until its last clone is dropped.
    pub fn overlay(working_folder: impl AsRef<Path>) -> FileSystem {
        FileSystem { overlay: Some(Arc::default()), ..FileSystem::real(working_folder) }
    }

    /// An overlay on these files that refuses what they would refuse.
    pub fn rehearsal(self) -> FileSystem {
        FileSystem { overlay: Some(Arc::default()), is_rehearsal: true, ..self }
    }

    /// Sets the local paths that stand for a script's prefixes, globs and table names.
    pub fn with_mappings(self, mappings: impl IntoIterator<Item = (String, PathBuf)>) -> FileSystem {
        let mut absolute = BTreeMap::new();
        for (remote, local) in mappings {
            absolute.insert(remote, normalize(&self.working_folder.join(local)));
        }
        FileSystem { mappings: Arc::new(absolute), ..self }
    }

    /// Says where it may delete, move and overwrite. By default that is the working folder.
    pub fn with_confinement(self, confinement: Confinement) -> FileSystem {
        FileSystem { confinement, ..self }
    }

    /// Sets the job's properties, which loaders and storers read.
    pub fn with_properties(self, properties: Properties) -> FileSystem {
        FileSystem { properties, ..self }
    }

    pub fn properties(&self) -> &Properties {
        &self.properties
    }

    pub fn working_folder(&self) -> &Path {
        &self.working_folder
    }

    pub fn is_overlay(&self) -> bool {
        self.overlay.is_some()
    }

    pub(crate) fn is_mapped(&self, path: &str, folder: Option<&Path>) -> bool {
        matches!(self.locate(path, folder, true), Ok(LocalPattern { mapped: true, .. }))
    }

    fn overlaid(&self) -> Option<MutexGuard<'_, Overlay>> {
        Some(self.overlay.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Where on this machine a script's path is read, or written if `reading` is false.
    fn locate(&self, written: &str, folder: Option<&Path>, reading: bool) -> Result<LocalPattern, FileError> {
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
        if split_scheme(&full).is_none() {
            let mapped = self.by_mapping(&full, path, reading);
            return Ok(mapped.unwrap_or(LocalPattern { base: self.working_folder.clone(), rest: full, mapped: false }));
        }
        if let Some(writable) = self.by_mapping(&full, path, false) {
            return Ok(writable);
        }
        // What a preview has stored at a remote path comes before a sample that stands for many paths.
        if let Some(in_overlay) = self.remote_in_overlay(&full)
            && (!reading || !self.matches(&in_overlay).unwrap_or_default().is_empty())
        {
            return Ok(in_overlay);
        }
        self.by_mapping(&full, path, reading).ok_or(FileError::Remote(full))
    }

    /// Tries the path with the folder that `cd` moved to, and then as it is written.
    fn by_mapping(&self, full: &str, written: &str, reading: bool) -> Option<LocalPattern> {
        mapped(&self.mappings, full, reading).or_else(|| mapped(&self.mappings, written, reading))
    }

    /// Where an overlay keeps what is stored at a remote path.
    fn remote_in_overlay(&self, remote: &str) -> Option<LocalPattern> {
        let base = self.overlaid()?.scratch().ok()?.join("remote");
        let rest = segments(remote).join("/").replace(':', "").replace("..", "_");
        Some(LocalPattern { base, rest, mapped: false })
    }

    /// The local path that is read for a path, which is not taken as a glob.
    pub fn source(&self, written: &str, folder: Option<&Path>) -> Result<PathBuf, FileError> {
        Ok(self.locate(written, folder, true)?.path())
    }

    /// The local path that is changed for a path, which is not taken as a glob.
    pub fn target(&self, written: &str, folder: Option<&Path>) -> Result<PathBuf, FileError> {
        Ok(self.locate(written, folder, false)?.path())
    }

    /// The files and folders that a glob matches, in the order of their paths.
    pub fn glob(&self, written: &str, folder: Option<&Path>, reading: bool) -> Result<Vec<PathBuf>, FileError> {
        self.matches(&self.locate(written, folder, reading)?)
    }
}
