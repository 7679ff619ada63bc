//! The files that a LOAD reads.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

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
    /// Those of the job that reads it.
    pub properties: Properties,
}

impl InputFile {
    /// Its contents, decompressed.
    pub fn open(&self) -> io::Result<Box<dyn Read + Send>> {
        Ok(self.decompress(File::open(&self.physical)?))
    }

    /// Decompresses the file's bytes, for a caller that counts them as they are read.
    pub fn decompress(&self, bytes: impl Read + Send + 'static) -> Box<dyn Read + Send> {
        match self.compression {
            Some(compression) if self.size > 0 => compression.decoder(bytes),
            _ => Box::new(bytes),
        }
    }

    /// What `-tagPath` gives.
    pub fn uri(&self) -> String {
        file_uri(&self.path)
    }
}

pub(super) fn is_visible(path: &Path) -> bool {
    !path.file_name().is_some_and(|name| matches!(name.as_encoded_bytes(), [b'_' | b'.', ..]))
}

impl FileSystem {
    /// The files of a LOAD in the order in which they are read. The path may be a list of globs between commas.
    pub fn inputs(&self, path: &str, folder: Option<&Path>) -> Result<Vec<InputFile>, FileError> {
        self.each_input(path, folder)?.collect()
    }

    /// As [`FileSystem::inputs`], but it lists a folder only when it gets there.
    pub(crate) fn each_input(
        &self,
        path: &str,
        folder: Option<&Path>,
    ) -> Result<impl Iterator<Item = Result<InputFile, FileError>>, FileError> {
        let mut roots = Vec::new();
        for written in split_list(path).into_iter().map(str::trim) {
            let place = self.place(written, folder, true)?;
            let matches = self.matches(&place)?;
            let shown = if place.mapped { place.path().display().to_string() } else { written.to_owned() };
            let is_sample = place.mapped && place.rest.is_empty();
            let (before, is_hidden) = (roots.len(), !matches.is_empty());
            roots.extend(matches.into_iter().filter(|root| is_sample || is_visible(root)));
            if roots.len() == before {
                let cause = if is_hidden { FileError::Hidden } else { FileError::Missing };
                return Err(if is_glob(written) { FileError::NoMatch(shown) } else { cause(shown) });
            }
        }
        let paths = roots.into_iter().flat_map(|root| self.walk(&root, is_visible));
        Ok(paths.filter(|path| !path.as_ref().is_ok_and(|path| self.is_folder(path))).map(|path| self.loadable(&path?)))
    }

    fn loadable(&self, path: &Path) -> Result<InputFile, FileError> {
        match path.extension().and_then(|extension| extension.to_str()) {
            Some(codec @ ("snappy" | "lzo" | "lzo_deflate" | "lz4" | "zst")) => Err(FileError::Unsupported(format!(
                "snout cannot decompress `{}`: it reads gzip, bzip2 and deflate, but not .{codec}",
                path.display()
            ))),
            _ => self.regular_file(path),
        }
    }

    pub(crate) fn regular_file(&self, path: &Path) -> Result<InputFile, FileError> {
        let physical = self.physical(path).ok_or_else(|| FileError::Missing(path.display().to_string()))?;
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
