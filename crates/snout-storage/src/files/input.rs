//! The files that a LOAD reads.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use snout_functions::properties::Properties;
use snout_paths::{file_uri, is_glob, split_list};

use super::{Compression, FileError, FileSystem};

/// A regular file, so opening it never blocks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputFile {
    /// Its absolute path as the script sees it, for messages and tags.
    pub path: PathBuf,
    /// Where its bytes are, which differs in an overlay.
    pub physical: PathBuf,
    /// Its size on disk.
    pub size: u64,
    pub compression: Option<Compression>,
    /// The properties of the job that reads it.
    pub properties: Properties,
}

impl InputFile {
    /// Its contents, decompressed.
    pub fn open(&self) -> io::Result<Box<dyn Read + Send>> {
        self.decompress(File::open(&self.physical)?)
    }

    /// As [`InputFile::open`], and the bytes that are read from disk are added to `bytes_read`.
    pub fn open_counting(&self, bytes_read: Arc<AtomicU64>) -> io::Result<Box<dyn Read + Send>> {
        self.decompress(CountedFile { file: File::open(&self.physical)?, bytes_read })
    }

    pub(crate) fn decompress(&self, bytes: impl Read + Send + 'static) -> io::Result<Box<dyn Read + Send>> {
        match self.compression {
            Some(compression) if self.size > 0 => compression.decoder(bytes),
            _ => Ok(Box::new(bytes)),
        }
    }

    /// What `-tagPath` gives.
    pub fn uri(&self) -> String {
        file_uri(&self.path)
    }
}

struct CountedFile {
    file: File,
    bytes_read: Arc<AtomicU64>,
}

impl Read for CountedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.bytes_read.fetch_add(count as u64, Relaxed);
        Ok(count)
    }
}

/// Whether a LOAD reads a file or folder. See the conformance case storage/load-folder-skips-hidden-files.
pub(super) fn is_visible(path: &Path) -> bool {
    !matches!(path.file_name().unwrap_or_default().as_encoded_bytes(), [b'_' | b'.', ..])
}

impl FileSystem {
    /// The files of a LOAD in the order in which they are read. The path may be a list of globs between commas.
    pub fn inputs(&self, path: &str, folder: Option<&Path>) -> Result<Vec<InputFile>, FileError> {
        let inputs: Vec<InputFile> = self.each_input(path, folder)?.collect::<Result<_, _>>()?;
        tracing::debug!(files = inputs.len(), "listed the files of a LOAD");
        Ok(inputs)
    }

    /// As [`FileSystem::inputs`], but it lists a folder only when it gets there.
    pub(crate) fn each_input(
        &self,
        path: &str,
        folder: Option<&Path>,
    ) -> Result<impl Iterator<Item = Result<InputFile, FileError>>, FileError> {
        let mut roots = Vec::new();
        for written in split_list(path) {
            roots.extend(self.input_roots(written.trim(), folder)?);
        }
        let paths = roots.into_iter().flat_map(|root| self.walk(&root, is_visible));
        Ok(paths.filter_map(|path| match path {
            Ok(path) if self.is_folder(&path) => None,
            Ok(path) => Some(self.loadable(&path)),
            Err(error) => Some(Err(error)),
        }))
    }

    /// The files and folders that one entry of a LOAD's list names. It is an error if there are none.
    fn input_roots(&self, written: &str, folder: Option<&Path>) -> Result<Vec<PathBuf>, FileError> {
        let local = self.locate(written, folder, true)?;
        let mut roots = self.matches(&local)?;
        let exists = !roots.is_empty();
        let is_sample = local.mapped && local.rest.is_empty();
        if !is_sample {
            roots.retain(|root| is_visible(root));
        }
        if !roots.is_empty() {
            return Ok(roots);
        }
        let shown = if local.mapped { local.path().display().to_string() } else { written.to_owned() };
        Err(if is_glob(written) {
            FileError::NoMatch(shown)
        } else if exists {
            FileError::Hidden(shown)
        } else {
            FileError::Missing(shown)
        })
    }

    fn loadable(&self, path: &Path) -> Result<InputFile, FileError> {
        match path.extension().unwrap_or_default().to_str() {
            Some(codec @ ("lzo" | "lzo_deflate" | "lz4")) => Err(FileError::Unsupported(format!(
                "snout cannot decompress `{}`: it reads gzip, bzip2, deflate, snappy and zstd, but not .{codec}",
                path.display()
            ))),
            _ => self.regular_file(path),
        }
    }

    pub(crate) fn regular_file(&self, path: &Path) -> Result<InputFile, FileError> {
        let Some(physical) = self.physical(path) else { return Err(FileError::Missing(path.display().to_string())) };
        let metadata = physical.metadata().map_err(FileError::at(path))?;
        if !metadata.is_file() {
            return Err(FileError::Invalid(format!("`{}` is not a regular file", path.display())));
        }
        Ok(InputFile {
            path: path.to_owned(),
            physical,
            size: metadata.len(),
            compression: Compression::of(path),
            properties: self.properties.clone(),
        })
    }
}
