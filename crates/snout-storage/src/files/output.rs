//! The folder that a STORE writes.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};

use super::staging::Staging;
use super::{Compression, FileError, FileSystem};
use crate::{Folder, PartFile};

/// An output that nobody sees until it is committed. Dropping it leaves no trace.
#[derive(Debug)]
pub struct Output {
    files: FileSystem,
    path: PathBuf,
    overwrite: bool,
    staging: Staging,
}

impl FileSystem {
    /// Refuses what [`FileSystem::output`] would refuse, without writing, and gives the output's local path.
    pub fn check_output(&self, path: &str, folder: Option<&Path>, overwrite: bool) -> Result<PathBuf, FileError> {
        let target = self.target(path, folder)?;
        match (self.exists(&target), overwrite) {
            (true, false) => Err(FileError::Exists(path.to_owned())),
            (true, true) => self.guard(&target).map(|()| target),
            (false, _) => Ok(target),
        }
    }

    /// Begins the output of a STORE. One that exists is refused, or with `overwrite` replaced at the commit.
    pub fn output(&self, path: &str, folder: Option<&Path>, overwrite: bool) -> Result<Output, FileError> {
        let path = self.check_output(path, folder, overwrite)?;
        let staging = self.stage(&path)?;
        fs::create_dir(staging.path()).map_err(FileError::at(&path))?;
        Ok(Output { files: self.clone(), path, overwrite, staging })
    }
}

impl Output {
    /// Where it will appear.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What a property asks text to be compressed with.
    pub(crate) fn requested_compression(&self) -> Option<Compression> {
        self.files.compression
    }

    /// Where it grows, for a storer that writes its files itself.
    pub fn staging_path(&self) -> PathBuf {
        self.staging.path()
    }

    /// What PigStorage compresses with, which a property or the folder's own ending chooses.
    pub fn compression(&self) -> Option<Compression> {
        self.files
            .compression
            .or(Compression::of(&self.path).filter(|compression| *compression != Compression::Deflate))
    }

    /// Pig's name for the first part file, which depends on whether the job that writes it has a reduce phase.
    pub fn part_name(reduces: bool) -> &'static str {
        if reduces { "part-r-00000" } else { "part-m-00000" }
    }

    /// Adds `_SUCCESS` and makes the folder appear. Its files must have been finished.
    pub fn commit(self) -> Result<(), FileError> {
        File::create(self.staging.path().join("_SUCCESS")).map_err(FileError::at(&self.path))?;
        if !self.overwrite && self.files.exists(&self.path) {
            return Err(FileError::Exists(self.path.display().to_string()));
        }
        self.files.install(self.staging, &self.path)
    }
}

impl Folder for Output {
    fn create(&mut self, name: &str) -> io::Result<Box<dyn PartFile>> {
        if !Path::new(name).components().all(|component| matches!(component, Component::Normal(_))) {
            return Err(io::Error::other(format!("`{name}` is not a path inside the output folder")));
        }
        let file = Appender { staged: self.staging.path().join(name), shown: self.path.join(name) };
        let created =
            file.staged.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create_new(&file.staged));
        created.map_err(|error| file.failed(error))?;
        let compression = Compression::of(&file.staged);
        let file = Box::new(BufWriter::with_capacity(1 << 16, file));
        Ok(match compression {
            Some(compression) => compression.encoder(file),
            None => file,
        })
    }
}

/// A file that is open only during a write, since MultiStorage may write more files than a process may hold open.
struct Appender {
    staged: PathBuf,
    shown: PathBuf,
}

impl Appender {
    fn failed(&self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("cannot write {}: {error}", self.shown.display()))
    }
}

impl Write for Appender {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = File::options().append(true).open(&self.staged).and_then(|mut file| file.write(bytes));
        written.map_err(|error| self.failed(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl PartFile for BufWriter<Appender> {
    fn finish(mut self: Box<Self>) -> io::Result<()> {
        self.flush()
    }
}
