//! One spelling for each path, so that paths can be compared.

use std::path::{Path, PathBuf};

/// The path from the file system's root, without `.` and `..`. Links are not followed, as editors do not follow them.
pub fn absolute(path: &Path) -> PathBuf {
    snout_paths::normalize(std::path::absolute(path).as_deref().unwrap_or(path))
}
