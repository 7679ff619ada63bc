//! One spelling for each path, so that paths can be compared.

use std::path::{Component, Path, PathBuf};

/// The path from the file system's root, without `.` and `..`. Links are not followed, as editors do not follow them.
pub fn absolute(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for component in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        match component {
            Component::ParentDir => _ = clean.pop(),
            other => clean.push(other),
        }
    }
    clean
}
