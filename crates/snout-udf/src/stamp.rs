//! Tells whether a file has changed, without reading it.

use std::hash::BuildHasher;
use std::path::Path;
use std::time::SystemTime;

use rustc_hash::FxBuildHasher;

/// The size and modification time of a file or folder. Two stamps of one path differ if it was written in between.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileStamp {
    pub size: u64,
    /// `None` on a file system that keeps no times.
    pub modified: Option<SystemTime>,
}

impl FileStamp {
    /// Returns `None` if nothing is at the path. Symbolic links are followed.
    pub fn of(path: &Path) -> Option<FileStamp> {
        let metadata = path.metadata().ok()?;
        Some(FileStamp { size: metadata.len(), modified: metadata.modified().ok() })
    }

    /// A number that changes when any of the files changes, appears or disappears, and when the list changes.
    pub fn digest(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> u64 {
        let mut stamps = Vec::new();
        for path in paths {
            let path = path.as_ref();
            stamps.push((FileStamp::of(path), path.to_owned()));
        }
        FxBuildHasher.hash_one(stamps)
    }
}

#[cfg(test)]
mod tests {
    use std::fs::{self, File};

    use super::*;

    #[test]
    fn the_digest_changes_with_existence_size_and_time() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("udf.py");
        let mut digests = vec![FileStamp::digest([&path])];
        for (text, seconds) in [("a", 1), ("ab", 1), ("ab", 2)] {
            fs::write(&path, text).unwrap();
            let time = SystemTime::UNIX_EPOCH + std::time::Duration::from_secs(seconds);
            File::options().write(true).open(&path).unwrap().set_modified(time).unwrap();
            let digest = FileStamp::digest([&path]);
            assert!(!digests.contains(&digest), "{text} at {seconds}");
            assert_eq!(digest, FileStamp::digest([&path]));
            digests.push(digest);
        }
    }
}
