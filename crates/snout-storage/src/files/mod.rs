//! The files that a run sees.

mod compression;
mod error;
mod footprint;
mod guard;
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
use locate::{Place, mapped};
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
    pub fn target(&self, written: &str, folder: Option<&Path>) -> Result<PathBuf, FileError> {
        Ok(self.place(written, folder, false)?.path())
    }

    /// The files and folders that a glob matches, in the order of their paths.
    pub fn glob(&self, written: &str, folder: Option<&Path>, reading: bool) -> Result<Vec<PathBuf>, FileError> {
        self.matches(&self.place(written, folder, reading)?)
    }
}
