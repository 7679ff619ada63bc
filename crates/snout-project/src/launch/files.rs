//! Finds the file in the project that a launcher names by its path on the cluster.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use ignore::WalkBuilder;
use rustc_hash::FxHashMap;

use super::symbols::is_known;
use crate::config::Patterns;
use crate::{absolute, read_text};

/// The files of a project. The folders are walked only if a question needs it.
#[derive(Debug)]
pub(crate) struct ProjectFiles {
    pub(crate) root: PathBuf,
    exclude: Patterns,
    all: OnceLock<Vec<PathBuf>>,
    by_name: OnceLock<FxHashMap<OsString, Vec<usize>>>,
}

/// Why no file was chosen.
#[derive(Debug)]
pub(crate) enum NotFound {
    UnknownName,
    Absent,
    Ambiguous(PathBuf, PathBuf),
}

impl ProjectFiles {
    pub(crate) fn new(root: PathBuf, exclude: Patterns) -> ProjectFiles {
        ProjectFiles { root, exclude, all: OnceLock::new(), by_name: OnceLock::new() }
    }

    /// Every file that is not hidden, ignored or excluded, in order.
    pub(crate) fn all(&self) -> &[PathBuf] {
        self.all.get_or_init(|| self.below(&self.root))
    }

    pub(super) fn below(&self, folder: &Path) -> Vec<PathBuf> {
        let (root, exclude) = (self.root.clone(), self.exclude.clone());
        let mut walk = WalkBuilder::new(folder);
        walk.require_git(false);
        walk.filter_entry(move |entry| !entry.path().strip_prefix(&root).is_ok_and(|path| exclude.cover(path)));
        let mut files = Vec::new();
        for entry in walk.build().flatten() {
            if entry.file_type().is_some_and(|kind| kind.is_file() || kind.is_symlink() && entry.path().is_file()) {
                files.push(entry.into_path());
            }
        }
        files.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        files
    }

    pub(super) fn named(&self, name: &str) -> Vec<&Path> {
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name = FxHashMap::<OsString, Vec<usize>>::default();
            for (index, path) in self.all().iter().enumerate() {
                by_name.entry(path.file_name().unwrap_or_default().to_owned()).or_default().push(index);
            }
            by_name
        });
        by_name.get(OsStr::new(name)).into_iter().flatten().map(|index| &*self.all()[*index]).collect()
    }

    /// The path as it is written, if that stays in the project or beside the launcher. A launcher never makes snout read
    /// anything else on this machine.
    pub(super) fn as_written(&self, written: &str, from: &Path) -> Option<PathBuf> {
        let path = absolute(&from.join(snout_paths::without_file_scheme(written)));
        (is_known(written) && (path.starts_with(&self.root) || path.starts_with(from))).then_some(path)
    }

    /// The file at a path, or else the one of that name whose folders are most like the path's. `from` is the launcher's
    /// folder.
    pub(crate) fn locate(&self, written: &str, from: &Path) -> Result<PathBuf, NotFound> {
        if let Some(path) = self.as_written(written, from)
            && path.is_file()
        {
            return Ok(path);
        }
        let (folder, name) = split_name(written);
        if !is_known(name) {
            return Err(NotFound::UnknownName);
        }
        self.likeliest(self.named(name), folder, from)
    }

    /// Candidates that are equally alike are told apart by how near they are to the launcher.
    pub(super) fn likeliest(&self, candidates: Vec<&Path>, folder: &str, from: &Path) -> Result<PathBuf, NotFound> {
        let mut ranked = Vec::new();
        for candidate in candidates {
            let shared_folders = candidate.iter().zip(from).take_while(|(a, b)| a == b).count();
            let is_beside = candidate.parent() == Some(from);
            ranked.push(((self.likeness(candidate, folder), shared_folders, is_beside), candidate));
        }
        let Some(best) = ranked.iter().map(|(rank, _)| *rank).max() else { return Err(NotFound::Absent) };
        ranked.retain(|(rank, _)| *rank == best);
        ranked.sort_by_key(|(_, path)| path.iter().count());
        let first = ranked[0].1;
        for (_, other) in &ranked[1..] {
            // A file in a folder below its namesake, such as `old/`, is a copy that was set aside.
            if !other.starts_with(folder_of(first)) && read_text(other).ok() != read_text(first).ok() {
                return Err(NotFound::Ambiguous(first.to_owned(), other.to_path_buf()));
            }
        }
        Ok(first.to_owned())
    }

    /// How many letters of a deployed folder's names are also in the folders above a file. Builds often put a prefix
    /// before a module's name, so a name also matches if more than its second half does.
    pub(super) fn likeness(&self, file: &Path, deployed_folder: &str) -> usize {
        let folders = file.strip_prefix(&self.root).unwrap_or(file).parent().unwrap_or(file);
        let mut letters = 0;
        for deployed in deployed_folder.split('/') {
            let mut longest = 0;
            for name in folders.iter().filter_map(OsStr::to_str) {
                if deployed.ends_with(name) && name.len() * 2 > deployed.len() {
                    longest = longest.max(name.len());
                }
            }
            letters += longest;
        }
        letters
    }

    /// A path for a message.
    pub(crate) fn relative(&self, path: &Path) -> String {
        let names = path.strip_prefix(&self.root).unwrap_or(path).iter().map(OsStr::to_string_lossy);
        names.collect::<Vec<_>>().join("/")
    }
}

/// The folder and the last name of a path.
pub(super) fn split_name(path: &str) -> (&str, &str) {
    let path = path.trim_end_matches('/');
    path.rsplit_once('/').unwrap_or(("", path))
}

pub(super) fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

pub(crate) fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}
