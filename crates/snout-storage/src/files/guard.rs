//! What a run may destroy. A script was written for a cluster, so its paths may mean something else on this machine.

use std::path::{Path, PathBuf};
use std::sync::PoisonError;

use snout_paths::{PathMap, before_glob, normalize};

use super::error::Protection;
use super::locate::local_root;
use super::{FileError, FileSystem, resolve, resolve_parent};

/// The empty file with which Hadoop marks the output of a job that succeeded.
pub(super) const SUCCESS: &str = "_SUCCESS";

/// Where a run may delete, move and replace files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Confinement {
    /// In the working folder and the mapped paths, as far as they lie in the project's root.
    Project(PathBuf),
    /// As `Project`, and in the whole working folder. It is for one that the user chose, and not the configuration.
    ProjectAndWorkingFolder(PathBuf),
    /// Anywhere. Only the command line can ask for this.
    None,
}

/// What a STORE may replace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overwrite {
    Never,
    /// The output of a job, as `--overwrite` allows.
    JobOutput,
    /// Also any folder of files, since the storer's own option names the folder as `rmf` would. See the conformance
    /// case storage/store-overwrite-true-replaces-the-folder.
    AsScriptAsks,
}

impl Overwrite {
    pub fn new(by_flag: bool, by_script: bool) -> Overwrite {
        match (by_flag, by_script) {
            (_, true) => Overwrite::AsScriptAsks,
            (true, false) => Overwrite::JobOutput,
            (false, false) => Overwrite::Never,
        }
    }
}

/// Whether a job named the file, as in `part-00000`, `part-r-00000.gz` or Tez's `part-v001-o000-r-00000`.
/// A document such as `part-list.txt` is not one.
pub(super) fn is_part_name(name: &str) -> bool {
    let Some(rest) = name.strip_prefix("part-") else { return false };
    let number = ["m-", "r-", "v"].into_iter().find_map(|phase| rest.strip_prefix(phase)).unwrap_or(rest);
    number.starts_with(|first: char| first.is_ascii_digit()) || !rest.contains('.')
}

impl FileSystem {
    /// The folder that changes must stay in. An overlay needs none, unless it rehearses a real run.
    fn project(&self) -> Option<&Path> {
        match &self.confinement {
            Confinement::Project(folder) | Confinement::ProjectAndWorkingFolder(folder)
                if !self.is_overlay() || self.is_rehearsal =>
            {
                Some(folder)
            }
            _ => None,
        }
    }

    pub fn is_confined(&self) -> bool {
        self.project().is_some()
    }

    /// Refuses to delete, move or replace a path that lies outside the project, or that the project rests on.
    pub(crate) fn guard(&self, path: &Path) -> Result<(), FileError> {
        let Some(project) = self.project() else { return Ok(()) };
        let refuse = |reason| Err(FileError::Protected(Protection { path: path.display().to_string(), reason }));
        // A link is itself deleted or replaced, but the links on the way to it are followed.
        let entry = resolve_parent(path);

        let (real_project, real_working_folder) = (resolve(project), resolve(&self.working_folder));
        let foundations = [real_project.clone(), real_working_folder.clone(), resolve_parent(&self.working_folder)];
        if PathMap::from_iter(foundations).within(&entry).is_some() {
            return refuse("it holds the project or the working folder");
        }
        if entry.iter().any(|name| name == ".git") {
            return refuse("it belongs to a Git repository");
        }

        let mut mapped = PathMap::default();
        for local in self.mappings.values() {
            let root = local_root(local);
            mapped.insert(resolve(root), ());
            mapped.insert(resolve_parent(root), ());
        }
        let is_mapped = mapped.holding(&entry).is_some();
        let in_working_folder = entry.starts_with(&real_working_folder);
        let is_chosen = matches!(self.confinement, Confinement::ProjectAndWorkingFolder(_));
        if entry.starts_with(&real_project) {
            if !in_working_folder && !is_mapped {
                return refuse("it is not inside the working folder or a mapped path");
            }
        } else if !(is_chosen && in_working_folder) || is_mapped {
            return refuse("it is outside the project");
        }
        Ok(())
    }

    /// Refuses to let a STORE replace anything but a job's output.
    pub(super) fn guard_output(&self, written: &str, resolved: &Path, overwrite: Overwrite) -> Result<(), FileError> {
        if !self.is_confined() || !self.exists(resolved) {
            return Ok(());
        }
        let is_named_by_script = overwrite == Overwrite::AsScriptAsks && self.is_flat(resolved);
        let reason = if !self.is_folder(resolved) {
            "it is a file, and a job's output is a folder"
        } else if !self.is_job_output(resolved) && !is_named_by_script {
            "it is not a job's output, since it has no `_SUCCESS` or part files directly in it"
        } else if self.exists(&resolved.join(".git")) {
            "it holds a Git repository"
        } else {
            return Ok(());
        };
        Err(FileError::Irreplaceable { path: written.to_owned(), reason: reason.to_owned() })
    }

    /// Whether a folder is empty, or has `_SUCCESS` or part files directly in it.
    fn is_job_output(&self, folder: &Path) -> bool {
        let Ok(children) = self.children(folder) else { return false };
        for child in &children {
            let name = child.file_name().unwrap_or_default().to_string_lossy();
            if (name == SUCCESS || is_part_name(&name)) && !self.is_folder(child) {
                return true;
            }
        }
        children.is_empty()
    }

    fn is_flat(&self, folder: &Path) -> bool {
        let Ok(children) = self.children(folder) else { return false };
        children.iter().all(|child| !self.is_folder(child))
    }

    /// The outputs of other jobs that lie below a folder, and would go if it were replaced. Links are not followed.
    pub fn outputs_below(&self, folder: &Path) -> Vec<PathBuf> {
        let mut outputs = Vec::new();
        let mut pending = self.children(folder).unwrap_or_default();
        while let Some(path) = pending.pop() {
            if path.is_symlink() || !self.is_folder(&path) {
                continue;
            }
            if self.exists(&path.join(SUCCESS)) {
                outputs.push(path.clone());
            }
            pending.extend(self.children(&path).unwrap_or_default());
        }
        outputs
    }

    /// The local folder or file that a word of a file command reaches through a mapping, if it does.
    pub(crate) fn mapped_root(&self, word: &str, folder: Option<&Path>) -> Option<PathBuf> {
        let local = self.locate(word, folder, false).ok()?;
        if !local.mapped {
            return None;
        }
        Some(normalize(&local.base.join(before_glob(&local.rest))))
    }

    /// Refuses to delete, move or replace a mapped path unless a job wrote what is there. Otherwise it is a sample,
    /// which stands for the cluster's data and which the script cannot make again.
    pub(crate) fn guard_sample(&self, path: &Path) -> Result<(), FileError> {
        let in_output = path.parent().is_some_and(|parent| self.exists(&parent.join(SUCCESS)));
        let is_named_sample = self.mappings.values().any(|local| local == path);
        if !self.is_confined() || (in_output && !is_named_sample) || self.holds_only_outputs(path) {
            return Ok(());
        }
        let reason = "it is the local sample that stands for a mapped path, and not a job's output";
        Err(FileError::Protected(Protection { path: path.display().to_string(), reason }))
    }

    fn holds_only_outputs(&self, path: &Path) -> bool {
        if self.was_written(path) || (self.is_folder(path) && self.is_job_output(path)) {
            return true;
        }
        if path.is_symlink() || !self.is_folder(path) {
            return false;
        }
        let Ok(children) = self.children(path) else { return false };
        children.iter().all(|child| self.holds_only_outputs(child))
    }

    pub(super) fn note_written(&self, path: &Path) {
        self.written.lock().unwrap_or_else(PoisonError::into_inner).insert(resolve_parent(path), ());
    }

    fn was_written(&self, path: &Path) -> bool {
        self.written.lock().unwrap_or_else(PoisonError::into_inner).holding(&resolve_parent(path)).is_some()
    }
}
