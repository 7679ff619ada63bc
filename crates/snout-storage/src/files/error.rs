//! Why a path cannot be used.

use std::io;
use std::path::Path;

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("`{0}` is not on this machine; map it to a local path under `[mappings]` in snout.toml")]
    Remote(String),
    #[error("`{0}` does not exist")]
    Missing(String),
    #[error("`{0}` matches no file")]
    NoMatch(String),
    #[error("`{0}` is hidden from Pig, which skips names that start with `_` or `.`")]
    Hidden(String),
    #[error("`{0}` already exists")]
    Exists(String),
    #[error("`{0}` is not inside the working folder or a mapped path, so snout will not delete, move or replace it")]
    Protected(String),
    /// Something that Pig can do and snout cannot.
    #[error("{0}")]
    Unsupported(String),
    #[error("{0}")]
    Invalid(String),
    #[error("{path}: {source}")]
    Io { path: String, source: io::Error },
}

impl FileError {
    /// Whether snout is what stands in the way, rather than a fault that would stop Pig too.
    pub fn is_unsupported(&self) -> bool {
        matches!(self, FileError::Remote(_) | FileError::Protected(_) | FileError::Unsupported(_))
    }

    /// Whether there is nothing at the local path.
    pub fn is_absent(&self) -> bool {
        matches!(self, FileError::Missing(_) | FileError::NoMatch(_) | FileError::Hidden(_))
    }

    /// For `map_err`.
    pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> FileError {
        move |source| FileError::Io { path: path.display().to_string(), source }
    }
}
