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
    /// A STORE's path holds something that no option lets it replace.
    #[error(
        "`{path}` already exists, and snout will not replace it: {reason}\nstore into a folder of its own, or delete this one yourself"
    )]
    Irreplaceable { path: String, reason: String },
    #[error("snout will not delete, move or replace `{}`: {}", .0.path, .0.reason)]
    Protected(Protection),
    #[error(transparent)]
    Glob(#[from] snout_paths::GlobError),
    /// Something that Pig can do and snout cannot.
    #[error("{0}")]
    Unsupported(String),
    #[error("{0}")]
    Invalid(String),
    #[error("{path}: {source}")]
    Io { path: String, source: io::Error },
}

/// A path that only `--unconfined` lets a run change, and why.
#[derive(Debug)]
pub struct Protection {
    pub(super) path: String,
    pub(super) reason: &'static str,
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

    /// Without an option to overwrite, a protected output fails the job as it would in Pig.
    pub(crate) fn into_irreplaceable(self, written: &str) -> FileError {
        match self {
            FileError::Protected(Protection { reason, .. }) => {
                FileError::Irreplaceable { path: written.to_owned(), reason: reason.to_owned() }
            }
            other => other,
        }
    }

    /// For `map_err`.
    pub fn at(path: &Path) -> impl FnOnce(io::Error) -> FileError {
        move |source| FileError::Io { path: path.display().to_string(), source }
    }
}
