//! The places on disk that a written path can reach, so that two spellings of one place are seen to overlap.

use std::path::{Path, PathBuf};

use snout_paths::{before_glob, expand_braces, is_glob, normalize, split_list};

use super::FileSystem;
use super::input::is_visible;
use super::locate::LocalPattern;

impl FileSystem {
    /// Where a STORE writes, with mappings applied and links followed.
    pub fn written_place(&self, path: &str, folder: Option<&Path>) -> PathBuf {
        self.resolve(&self.locate_or_name(path, folder, false).path())
    }

    /// Resolved paths that hold all that a LOAD or file command could reach, now or after a STORE. They may hold more.
    pub fn reachable_places(&self, path: &str, folder: Option<&Path>) -> Vec<PathBuf> {
        let mut places = Vec::new();
        for entry in split_list(path).into_iter().map(str::trim) {
            for reading in [true, false] {
                self.add_reachable(&self.locate_or_name(entry, folder, reading), &mut places);
            }
        }
        places
    }

    /// The files that a LOAD would read now, even if it would then fail for a part of its path that is absent.
    pub fn present_inputs(&self, path: &str, folder: Option<&Path>) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for entry in split_list(path).into_iter().map(str::trim) {
            let local = self.locate_or_name(entry, folder, true);
            for root in self.matching(&local, &local.rest) {
                if is_visible(&root) || !is_glob(entry) {
                    files.extend(self.walk(&root, is_visible).flatten().filter(|path| !self.is_folder(path)));
                }
            }
        }
        files
    }

    /// A path that is not on this machine, such as a table's, still equals itself.
    fn locate_or_name(&self, path: &str, folder: Option<&Path>, reading: bool) -> LocalPattern {
        match self.locate(path, folder, reading) {
            Ok(local) => local,
            Err(_) => LocalPattern { base: self.working_folder.clone(), rest: path.to_owned(), mapped: false },
        }
    }

    fn add_reachable(&self, local: &LocalPattern, places: &mut Vec<PathBuf>) {
        // The path itself counts too, since the braces of an unset parameter are no glob.
        places.push(self.resolve(&local.path()));
        for pattern in expand_braces(&local.rest).unwrap_or_default() {
            places.push(self.resolve(&normalize(&local.base.join(before_glob(&pattern)))));
            // A wildcard on the way may match a link to a folder in which the rest has yet to be stored.
            for start in Path::new(&pattern).ancestors().skip(1) {
                let start = start.to_string_lossy();
                if is_glob(&start) {
                    self.add_link_targets(self.matching(local, &start), places);
                }
            }
            for root in self.matching(local, &pattern) {
                self.add_link_targets(self.walk(&root, is_visible).flatten(), places);
            }
        }
    }

    fn add_link_targets(&self, paths: impl IntoIterator<Item = PathBuf>, places: &mut Vec<PathBuf>) {
        for path in paths {
            if path.is_symlink() {
                places.push(self.resolve(&path));
            }
        }
    }

    fn matching(&self, local: &LocalPattern, pattern: &str) -> Vec<PathBuf> {
        self.matches(&LocalPattern { base: local.base.clone(), rest: pattern.to_owned(), mapped: false })
            .unwrap_or_default()
    }
}
