//! A project as it was at a Git revision, in a temporary folder.
//!
//! Only the files that have changed are written. The others are links to the working tree, and so are the files that
//! Git does not track, such as jars and data, which both versions then share.

mod git;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use snout_analysis::ParameterSource;
use snout_project::{CONFIG_FILE, Options, has_script_name};
use tempfile::TempDir;

use crate::links::link;

const LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";

#[derive(Debug, thiserror::Error)]
pub enum RevisionError {
    #[error("`--since` needs the `git` program, which cannot be started: {0}")]
    NoGit(io::Error),
    #[error("git says: {0}")]
    Git(String),
    #[error("`{0}` is not a commit of this repository; a shallow clone may have to fetch it first")]
    Unknown(String),
    #[error("cannot lay out the old version in a temporary folder: {0}")]
    Io(#[from] io::Error),
}

#[derive(Debug)]
pub struct Revision {
    folder: TempDir,
    /// The real folder that the temporary one stands for.
    top: PathBuf,
    /// The files of the revision, by the paths that they had in the working tree.
    files: BTreeSet<PathBuf>,
    /// The old path of each file that has been renamed, by its new path.
    renamed: BTreeMap<PathBuf, PathBuf>,
}

/// A file of the revision.
struct Entry {
    mode: String,
    object: String,
    path: String,
}

impl Revision {
    /// `inside` is any folder of the repository, as an absolute path.
    pub fn lay_out(inside: &Path, name: &str) -> Result<Revision, RevisionError> {
        let repository =
            snout_project::absolute(&inside.join(git::output(inside, &["rev-parse", "--show-cdup"])?.trim_end()));
        let commit =
            git::output(&repository, &["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")]);
        let commit = commit.map_err(|_| RevisionError::Unknown(name.to_owned()))?;
        let commit = commit.trim_end();
        // The configuration may lie above the repository.
        let config_above = repository.ancestors().skip(1).find(|folder| folder.join(CONFIG_FILE).is_file());
        let mut revision = Revision {
            folder: snout_storage::private_temp_dir("snout-diff")?,
            top: config_above.unwrap_or(&repository).to_owned(),
            files: BTreeSet::new(),
            renamed: BTreeMap::new(),
        };
        fs::create_dir_all(revision.then(&repository).join(".git"))?;
        revision.link_surroundings(&repository)?;
        let changed = revision.find_changes(&repository, commit)?;
        revision.add_tracked_files(&repository, commit, &changed)?;
        revision.link_untracked_files(&repository)?;
        revision.find_unstaged_renames(&repository)?;
        Ok(revision)
    }

    /// Where a path of the working tree lies in the temporary folder. A path outside the project stays as it is.
    pub fn then(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.top).map_or(path.to_owned(), |relative| self.folder.path().join(relative))
    }

    /// The path that a file had in the working tree at the revision, or `None` if the file is new.
    pub fn old_path<'a>(&'a self, path: &'a Path) -> Option<&'a Path> {
        let path = self.renamed.get(path).map_or(path, PathBuf::as_path);
        self.files.contains(path).then_some(path)
    }

    /// The scripts that have been deleted, and not renamed.
    pub fn deleted_scripts(&self) -> Vec<&Path> {
        let is_deleted =
            |path: &&PathBuf| has_script_name(path) && !path.exists() && !self.renamed.values().any(|old| old == *path);
        self.files.iter().filter(is_deleted).map(PathBuf::as_path).collect()
    }

    /// The same options, with their paths in the temporary folder.
    pub fn options(&self, options: &Options) -> Options {
        let mut options = options.clone();
        for folder in options.working_folder.iter_mut().chain(&mut options.open_folders) {
            *folder = self.then(folder);
        }
        for source in &mut options.parameters {
            if let ParameterSource::File(path) = source {
                // A file that is new must serve both versions.
                let old = self.old_path(Path::new(path)).map(|old| self.then(old));
                *path = old.map_or(path.clone(), |old| old.display().to_string());
            }
        }
        options
    }

    fn link_surroundings(&self, repository: &Path) -> io::Result<()> {
        for folder in repository.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.top)) {
            for entry in folder.read_dir()? {
                let path = entry?.path();
                if !repository.starts_with(&path) {
                    link(&path, &self.then(&path))?;
                }
            }
        }
        Ok(())
    }

    /// Notes the renames, and gives the old paths of the files that are no longer as they were.
    fn find_changes(&mut self, repository: &Path, commit: &str) -> Result<BTreeSet<String>, RevisionError> {
        let arguments =
            ["diff", "--name-status", "-z", "--find-renames", "--no-ext-diff", "--no-relative", commit, "--"];
        let mut entries = git::entries(repository, &arguments)?.into_iter();
        let mut changed = BTreeSet::new();
        while let (Some(status), Some(path)) = (entries.next(), entries.next()) {
            if status.starts_with('R')
                && let Some(new) = entries.next()
            {
                self.renamed.insert(repository.join(new), repository.join(&path));
            }
            changed.insert(path);
        }
        Ok(changed)
    }

    fn add_tracked_files(
        &mut self,
        repository: &Path,
        commit: &str,
        changed: &BTreeSet<String>,
    ) -> Result<(), RevisionError> {
        let mut written = Vec::new();
        for entry in
            git::entries(repository, &["ls-tree", "-r", "-z", commit])?.iter().filter_map(|line| Entry::parse(line))
        {
            let path = repository.join(&entry.path);
            // A link is made anew, so that a relative one leads to the old version of its target.
            if entry.mode == LINK_MODE || entry.mode != SUBMODULE_MODE && changed.contains(&entry.path) {
                written.push(entry);
            } else {
                link(&path, &self.then(&path))?;
            }
            self.files.insert(path);
        }
        let mut links = Vec::new();
        git::read_objects(
            repository,
            &Vec::from_iter(written.iter().map(|entry| &*entry.object)),
            |index, contents| {
                let path = self.then(&repository.join(&written[index].path));
                if written[index].mode == LINK_MODE {
                    links.push((io::read_to_string(contents)?, path));
                    return Ok(());
                }
                write_new(&path, contents, &written[index].mode)
            },
        )?;
        for (target, path) in links.iter().filter(|(_, path)| self.is_free(path)) {
            link(Path::new(target), path)?;
        }
        Ok(())
    }

    fn link_untracked_files(&self, repository: &Path) -> Result<(), RevisionError> {
        for entry in git::entries(repository, &["ls-files", "--others", "--directory", "-z"])? {
            let path = repository.join(entry.trim_end_matches('/'));
            let is_new_source = has_script_name(&path) || path.ends_with(CONFIG_FILE);
            let is_ignored = || git::output(repository, &["check-ignore", "--", &entry]).is_ok();
            if self.is_free(&self.then(&path)) && (!is_new_source || is_ignored()) {
                link(&path, &self.then(&path))?;
            }
        }
        Ok(())
    }

    /// Whether a path is unused, and lies behind no link through which something outside would be changed.
    fn is_free(&self, path: &Path) -> bool {
        let mut folders = path.ancestors().skip(1).take_while(|folder| *folder != self.folder.path());
        path.symlink_metadata().is_err() && !folders.any(|folder| folder.is_symlink() || folder.is_file())
    }

    /// Git sees a rename only once the new file is added. Until then, it is known by its unchanged text or name.
    fn find_unstaged_renames(&mut self, repository: &Path) -> Result<(), RevisionError> {
        for entry in git::entries(repository, &["ls-files", "--others", "--exclude-standard", "-z"])? {
            let new = repository.join(entry);
            if !has_script_name(&new) || self.files.contains(&new) {
                continue;
            }
            let text = fs::read(&new).ok();
            let is_same = |old: &&Path| old.file_name() == new.file_name() || fs::read(self.then(old)).ok() == text;
            if let Some(old) = self.deleted_scripts().into_iter().find(is_same).map(Path::to_owned) {
                self.renamed.insert(new, old);
            }
        }
        Ok(())
    }
}

impl Entry {
    /// Reads `MODE TYPE OBJECT<tab>PATH`.
    fn parse(line: &str) -> Option<Entry> {
        let (facts, path) = line.split_once('\t')?;
        let [mode, _, object] = Vec::from_iter(facts.split(' '))[..] else { return None };
        Some(Entry { mode: mode.into(), object: object.into(), path: path.into() })
    }
}

/// A program for a STREAM keeps its permission to run.
#[cfg_attr(windows, expect(unused_variables))]
fn write_new(path: &Path, contents: &mut dyn Read, mode: &str) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if mode.ends_with("755") { 0o755 } else { 0o644 });
    io::copy(contents, &mut options.write(true).create_new(true).open(path)?).map(drop)
}
