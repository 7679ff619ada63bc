//! One spelling for each place on disk, however a script or a mapping reaches it.

use std::path::{Path, PathBuf};

/// The most links that Linux follows in one path. Past it, they form a loop.
const MOST_LINKS: usize = 40;

/// Where an absolute path leads, with every link followed. The path, or what a link points to, need not exist yet.
pub fn resolve(path: &Path) -> PathBuf {
    resolve_with(path, &mut { MOST_LINKS })
}

/// As [`resolve`], but a link at the end stands for itself, as it does when it is deleted or moved.
pub fn resolve_parent(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => resolve(parent).join(name),
        _ => resolve(path),
    }
}

fn resolve_with(path: &Path, links_left: &mut usize) -> PathBuf {
    if let Ok(resolved) = dunce::canonicalize(path) {
        return resolved;
    }
    let (Some(parent), Some(last)) = (path.parent(), path.components().next_back()) else { return path.to_owned() };
    let parent = resolve_with(parent, links_left);
    let entry = snout_paths::normalize(&parent.join(last));
    match entry.read_link() {
        Ok(target) if *links_left > 0 => {
            *links_left -= 1;
            resolve_with(&parent.join(target), links_left)
        }
        _ => entry,
    }
}
