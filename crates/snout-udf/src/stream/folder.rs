//! Where a streamed command runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use snout_plan::Stream;
use tempfile::TempDir;

use crate::{Error, Setup, link};

pub(super) enum Folder {
    Working(PathBuf),
    /// Links to all that is in the working folder, and to the shipped files. INPUT and OUTPUT files come and go here.
    Mirror(TempDir),
}

impl Folder {
    pub(super) fn prepare(setup: &Setup, stream: &Stream) -> Result<Folder, Error> {
        let mut shipped = BTreeMap::new();
        for written in stream.ship.iter().chain(&stream.cache) {
            let (file, name) = link::wanted(setup, written).map_err(|error| error.of(&stream.command))?;
            if file.canonicalize().ok() != setup.working_folder.join(&name).canonicalize().ok() {
                shipped.insert(name, file);
            }
        }
        let ends = stream.inputs.iter().chain(&stream.outputs);
        let own_files: Vec<_> =
            ends.filter_map(|end| end.file.as_ref().map(|file| setup.working_folder.join(file))).collect();
        if shipped.is_empty() && own_files.is_empty() {
            return Ok(Folder::Working(setup.working_folder.clone()));
        }
        let mirror = TempDir::with_prefix("snout-stream-")
            .map_err(|error| Error::failed(format!("cannot make a temporary folder: {error}")))?;
        for entry in setup.working_folder.read_dir().into_iter().flatten().flatten() {
            if !own_files.contains(&entry.path()) {
                shipped.entry(entry.file_name().into()).or_insert(entry.path());
            }
        }
        shipped.iter().try_for_each(|(name, file)| link::create(file, &mirror.path().join(name)))?;
        Ok(Folder::Mirror(mirror))
    }

    pub(super) fn path(&self) -> &Path {
        match self {
            Folder::Working(path) => path,
            Folder::Mirror(folder) => folder.path(),
        }
    }
}
