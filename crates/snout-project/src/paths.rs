//! One spelling for each path, so that paths can be compared.

mod configured;
mod launched;
mod moves;

use std::path::{Path, PathBuf};

pub use configured::parameter_keys;
pub use moves::{MovedTarget, Moves, relative_to};

/// The path from the file system's root, without `.` and `..`. Links are not followed, as editors do not follow them.
pub fn absolute(path: &Path) -> PathBuf {
    snout_paths::normalize(std::path::absolute(path).as_deref().unwrap_or(path))
}

/// The one path that all spellings of a file share, with every link resolved. The file need not exist.
pub fn real_path(path: &Path) -> PathBuf {
    match (path.canonicalize(), path.parent(), path.file_name()) {
        (Ok(real), ..) => real,
        (Err(_), Some(folder), Some(name)) if path.is_absolute() => real_path(folder).join(name),
        _ => path.to_owned(),
    }
}
